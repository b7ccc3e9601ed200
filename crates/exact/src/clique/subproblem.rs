//! A set of nodes as a bit matrix: the form in which every search runs.

use graphsieve_graph::{Graph, Node};

use crate::bits::{BitMatrix, count_shared, toggle};
use crate::monitor::Monitor;
use crate::simd::Simd;

/// The worth of a clique: its size, or its weight as an exact integer.
pub(crate) type Value = u128;

/// The worth of one node. Without weights, each counts as one.
#[inline(always)]
pub(crate) fn value_of(weights: &[Value], node: usize) -> Value {
    weights.get(node).copied().unwrap_or(1)
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Subproblem {
    /// Row `v` holds the other nodes that are *not* joined to `v`.
    pub conflicts: BitMatrix,
    /// The input graph's id of each row.
    pub ids: Vec<Node>,
    /// The weight of each row, or nothing in an unweighted search.
    pub weights: Vec<Value>,
    /// The order comes from a partition into stable sets, which sorting would destroy.
    pub keeps_order: bool,
    /// Nodes have so few conflicts that reductions pay at every branch.
    pub nearly_complete: bool,
}

impl Subproblem {
    /// The subproblem whose conflicts are `graph`'s edges: its cliques are `graph`'s stable sets.
    pub fn of_stable_sets(graph: &Graph, monitor: &Monitor) -> Option<Self> {
        let mut conflicts = BitMatrix::default();
        conflicts.reset(graph.node_count());
        for u in graph.nodes() {
            if u % 256 == 255 && monitor.must_stop() {
                return None;
            }
            let row = conflicts.row_mut(u as usize);
            graph.neighbors(u).iter().for_each(|&v| toggle(row, v as usize));
        }
        Some(Self { conflicts, ids: graph.nodes().collect(), ..Self::default() })
    }

    pub fn of_cliques(graph: &Graph, weights: &[Value], monitor: &Monitor) -> Option<Self> {
        let mut whole = Self::of_stable_sets(graph, monitor)?;
        whole.conflicts.complement();
        whole.weights = weights.to_vec();
        Some(whole)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn is_weighted(&self) -> bool {
        !self.weights.is_empty()
    }

    /// Becomes the part of `source` on its rows `order`, in that order.
    #[inline(always)]
    pub fn select(
        &mut self,
        simd: Simd,
        source: &Self,
        order: &[u32],
        blocks: &mut Vec<[u64; 64]>,
    ) {
        self.conflicts.select(simd, &source.conflicts, order, blocks);
        self.ids.clear();
        self.ids.extend(order.iter().map(|&v| source.ids[v as usize]));
        self.weights.clear();
        if source.is_weighted() {
            self.weights.extend(order.iter().map(|&v| source.weights[v as usize]));
        }
        self.keeps_order = source.keeps_order;
        self.nearly_complete = self.conflict_count() <= 8 * self.len();
    }

    /// The number of ordered pairs in conflict.
    #[inline(always)]
    pub fn conflict_count(&self) -> usize {
        count_shared(self.conflicts.words(), self.conflicts.words())
    }
}

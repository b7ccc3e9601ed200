//! A graph with each edge stored once, at its outer end.
//!
//! Nodes are renumbered by *rank*, the reverse of a degeneracy order, so rank 0 is in the innermost
//! core and the busiest nodes lie together in the cache. Every clique lies in the *inner
//! neighbourhood* of its highest rank: the neighbours of lower rank, which are no more than its
//! core number.

use super::{read_ahead, rows_ahead};
use crate::{Budget, Graph, Node};

/// The rank of each of `node_count` nodes, or `u32::MAX` for one that `order` leaves out.
pub fn ranks(node_count: usize, order: &[Node]) -> Vec<u32> {
    let mut ranks = vec![u32::MAX; node_count];
    order.iter().rev().zip(0..).for_each(|(&node, rank)| ranks[node as usize] = rank);
    ranks
}

/// The inner neighbourhood of each rank.
#[derive(Debug, Default)]
pub struct Oriented {
    /// The node of each rank.
    pub ids: Vec<Node>,
    offsets: Vec<usize>,
    inner: Vec<u32>,
}

impl Oriented {
    /// `order` is the end of a degeneracy order, or all of it, and `ranks` covers at least that.
    /// Gives `None` once the budget has run out.
    pub fn new(graph: &Graph, order: &[Node], ranks: &[u32], budget: &Budget) -> Option<Self> {
        let ids: Vec<Node> = order.iter().rev().copied().collect();
        // Pages that stay unwritten cost nothing. The spare slot lets the loop write first.
        let mut inner = vec![0; graph.edge_count() + 1];
        let (mut offsets, mut end) = (Vec::with_capacity(ids.len() + 1), 0);
        offsets.push(end);
        for (rank, &node) in ids.iter().enumerate() {
            if rank % 1024 == 1023 && budget.exhausted().is_some() {
                return None;
            }
            read_ahead(graph, &ids[rank..]);
            for &neighbor in graph.neighbors(node) {
                let other = ranks[neighbor as usize];
                inner[end] = other;
                end += usize::from(other < rank as u32);
            }
            offsets.push(end);
        }
        inner.truncate(end);
        inner.shrink_to_fit();
        Some(Self { ids, offsets, inner })
    }

    /// The number of ranks.
    #[inline(always)]
    pub fn rank_count(&self) -> usize {
        self.ids.len()
    }

    /// The neighbours of lower rank, in the order of their nodes.
    #[inline(always)]
    pub fn inner(&self, rank: usize) -> &[u32] {
        &self.inner[self.offsets[rank]..self.offsets[rank + 1]]
    }

    /// The number of edges among the ranks below `rank`.
    pub fn edges_below(&self, rank: usize) -> usize {
        self.offsets[rank]
    }

    /// Call this once for each rank of a queue whose inner neighbourhoods will be read.
    #[inline(always)]
    pub fn read_ahead(&self, upcoming: &[u32]) {
        rows_ahead(&self.offsets, &self.inner, upcoming);
    }

    /// Asks for the inner neighbourhoods that the next few roots will read.
    #[inline(always)]
    pub fn read_beyond(&self, root: usize) {
        const CACHED_EDGES: usize = 1 << 15;
        if self.inner.len() > CACHED_EDGES {
            let arcs = self.offsets[root]..self.offsets[root + 1];
            arcs.for_each(|at| self.read_ahead(&self.inner[at..]));
        }
    }
}

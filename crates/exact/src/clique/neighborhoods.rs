//! A sparse graph cut into one small neighbourhood a node.
//!
//! Nodes are renumbered by *rank*, the reverse of a degeneracy order, so rank 0 is in the
//! innermost core. Every clique lies in the *inner neighbourhood* of its highest rank: the
//! neighbours of lower rank, of which there are at most as many as its core number.

use std::ops::Deref;

use graphsieve_graph::{Degeneracy, Graph, Mapped, Node};

use crate::bits::BitMatrix;
use crate::monitor::Monitor;
use crate::simd::Simd;

/// The nodes of at least some degree, peeled.
pub(crate) struct Peeled<'g> {
    whole: &'g Graph,
    part: Option<Mapped<Node>>,
    pub degeneracy: Degeneracy,
}

impl<'g> Peeled<'g> {
    /// Peels what is left after dropping nodes under `min_degree`, if dropping them pays.
    pub fn new(whole: &'g Graph, min_degree: usize, monitor: &Monitor) -> Option<Self> {
        let kept: Vec<Node> = whole.nodes().filter(|&v| whole.degree(v) >= min_degree).collect();
        let kept_arcs: usize = kept.iter().map(|&v| whole.degree(v)).sum();
        let pays = kept_arcs * 8 < whole.targets().len() * 7;
        let part = if pays { Some(whole.induced_within(kept, &monitor.budget)?) } else { None };
        let degeneracy = part.as_deref().unwrap_or(whole).degeneracy_within(&monitor.budget)?;
        Some(Self { whole, part, degeneracy })
    }

    pub fn input_id(&self, node: Node) -> Node {
        self.part.as_ref().map_or(node, |part| part.id(node))
    }

    /// One node for each core number from the highest down to `min_core`. The innermost core can
    /// be dense without holding a large clique.
    pub fn shell_members(&self, min_core: usize) -> impl Iterator<Item = Node> {
        let Degeneracy { order, core_numbers } = &self.degeneracy;
        let core_of = |node: Node| core_numbers[node as usize] as usize;
        let mut rest = &order[order.partition_point(|&node| core_of(node) < min_core)..];
        std::iter::from_fn(move || {
            let core = core_of(*rest.last()?);
            let shell;
            (rest, shell) = rest.split_at(rest.partition_point(|&node| core_of(node) < core));
            Some(shell[0])
        })
    }

    /// The rank of every node.
    pub fn ranks(&self) -> Vec<u32> {
        let mut ranks = vec![0; self.node_count()];
        for (&node, rank) in self.degeneracy.order.iter().rev().zip(0..) {
            ranks[node as usize] = rank;
        }
        ranks
    }
}

impl Deref for Peeled<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.part.as_deref().unwrap_or(self.whole)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Neighborhoods {
    /// The input graph's id of each rank.
    pub ids: Vec<Node>,
    offsets: Vec<usize>,
    inner: Vec<u32>,
}

impl Neighborhoods {
    /// The inner neighbourhoods within the `min_core`-core.
    pub fn new(peeled: &Peeled, ranks: &[u32], min_core: usize, monitor: &Monitor) -> Option<Self> {
        let Degeneracy { order, core_numbers } = &peeled.degeneracy;
        let core_of = |node: Node| core_numbers[node as usize] as usize;
        let core = &order[order.partition_point(|&node| core_of(node) < min_core)..];
        let most_arcs: usize = core.iter().map(|&node| core_of(node)).sum();
        let mut inner = vec![0; most_arcs.min(peeled.edge_count()) + 1];
        let mut offsets = Vec::with_capacity(core.len() + 1);
        let mut end = 0;
        offsets.push(end);
        for (&node, rank) in core.iter().rev().zip(0u32..) {
            if rank % 1024 == 1023 && monitor.must_stop() {
                return None;
            }
            for &neighbor in peeled.neighbors(node) {
                let other = ranks[neighbor as usize];
                inner[end] = other;
                end += usize::from(other < rank);
            }
            offsets.push(end);
        }
        let ids = core.iter().rev().map(|&node| peeled.input_id(node)).collect();
        Some(Self { ids, offsets, inner })
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// The neighbours of lower rank, in no particular order.
    #[inline(always)]
    pub fn inner(&self, rank: usize) -> &[u32] {
        &self.inner[self.offsets[rank]..self.offsets[rank + 1]]
    }

    /// The number of edges among the ranks below `rank`.
    pub fn edges_below(&self, rank: usize) -> usize {
        self.offsets[rank]
    }

    /// A greedy colouring in rank order.
    pub fn colors(&self, monitor: &Monitor) -> Option<Vec<u32>> {
        let mut colors = vec![0; self.len()];
        let mut seen_at = vec![usize::MAX; self.len() + 1];
        for rank in 0..self.len() {
            if rank % 1024 == 1023 && monitor.must_stop() {
                return None;
            }
            for &other in self.inner(rank) {
                seen_at[colors[other as usize] as usize] = rank;
            }
            colors[rank] = seen_at.iter().take_while(|&&seen| seen == rank).count() as u32;
        }
        Some(colors)
    }
}

/// Turns inner neighbourhoods into bit rows over a chosen list of ranks.
#[derive(Debug, Default)]
pub(crate) struct RowWriter {
    /// For each rank, its column plus one, or 0.
    slots: Vec<u32>,
    flags: Vec<u8>,
    columns: Vec<u32>,
}

impl RowWriter {
    /// Chooses the columns: distinct ranks, which get sorted.
    pub fn choose(&mut self, rank_count: usize, ranks: impl IntoIterator<Item = u32>) {
        if self.slots.is_empty() {
            self.slots = vec![0; rank_count];
        }
        self.columns.drain(..).for_each(|rank| self.slots[rank as usize] = 0);
        self.columns.extend(ranks);
        self.columns.sort_unstable();
        for (&rank, slot) in self.columns.iter().zip(1..) {
            self.slots[rank as usize] = slot;
        }
        self.flags.resize(1 + self.columns.len().next_multiple_of(64), 0);
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    /// Makes `matrix` the adjacency matrix of the columns.
    #[inline(always)]
    pub fn fill(&mut self, simd: Simd, neighborhoods: &Neighborhoods, matrix: &mut BitMatrix) {
        matrix.reset(self.columns.len());
        for row in 1..self.columns.len() {
            let inner = neighborhoods.inner(self.columns[row] as usize);
            self.write(inner, &mut matrix.row_mut(row)[..row.div_ceil(64)]);
        }
        matrix.mirror(simd);
    }

    /// Sets `row` to the columns among `ranks`, all of which lie within `row`.
    #[inline(always)]
    pub fn write(&mut self, ranks: &[u32], row: &mut [u64]) {
        // Bytes need no test for absent ranks, and no read before the write.
        for &rank in ranks {
            self.flags[self.slots[rank as usize] as usize] = 1;
        }
        for (word, flags) in row.iter_mut().zip(self.flags[1..].as_chunks_mut::<64>().0) {
            *word = 0;
            for (at, &eight) in flags.as_chunks::<8>().0.iter().enumerate() {
                let packed = u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                *word |= packed << (8 * at);
            }
            *flags = [0; 64];
        }
    }
}

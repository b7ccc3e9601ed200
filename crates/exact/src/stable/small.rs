//! Graphs of at most 64 nodes, where a set is one word.

use graphsieve_graph::{Graph, Node};

use crate::SimdLevel;
use crate::bits::{low_bits, members};
use crate::clique::bounds::Classes;
use crate::clique::coloring::take_class;
use crate::simd::Simd;

/// On fewer nodes, a search is over sooner than a sort.
const NODES_TO_SORT: u32 = 24;

/// Finds a largest stable set of a graph of at most 64 nodes, proven, in microseconds.
///
/// Keep one for each thread: it holds the scratch space, so that solving allocates nothing.
///
/// ```
/// # use graphsieve_exact::stable::SmallSolver;
/// let path = [0b010, 0b101, 0b010];
/// assert_eq!(SmallSolver::new().solve_rows(&path), Some(0b101));
/// ```
#[derive(Debug)]
pub struct SmallSolver {
    simd: Simd,
    rows: [u64; 64],
    levels: [Level; 65],
    classes: Classes,
}

#[derive(Debug, Clone, Copy, Default)]
struct Level {
    set: u64,
    settled: u64,
    waiting: u64,
}

impl Default for SmallSolver {
    fn default() -> Self {
        Self::new()
    }
}

impl SmallSolver {
    /// A solver that uses the processor's best instructions.
    pub fn new() -> Self {
        Self::with_simd(Simd::at_most(SimdLevel::Avx512))
    }

    /// Uses no instructions beyond `level`.
    pub fn simd(self, level: SimdLevel) -> Self {
        Self { simd: Simd::at_most(level), ..self }
    }

    pub(crate) fn with_simd(simd: Simd) -> Self {
        Self { simd, rows: [0; 64], levels: [Level::default(); 65], classes: Classes::default() }
    }

    /// A largest stable set, sorted, or `None` for a graph of more than 64 nodes.
    pub fn solve(&mut self, graph: &Graph) -> Option<Vec<Node>> {
        let mut rows = [0; 64];
        let rows = rows.get_mut(..graph.node_count())?;
        for (row, node) in rows.iter_mut().zip(0..) {
            *row = graph.neighbors(node).iter().fold(0, |row, v| row | 1 << v);
        }
        let set = self.solve_rows(rows)?;
        let mut nodes = Vec::with_capacity(set.count_ones() as usize);
        nodes.extend(members(&[set]).map(|node| node as Node));
        Some(nodes)
    }

    /// A largest stable set as a bit mask, or `None` for more than 64 rows.
    ///
    /// Bit `v` of `rows[u]` joins `u` and `v`. Loops and bits past the last row are ignored. The
    /// rows must be symmetric, or the answer means nothing.
    pub fn solve_rows(&mut self, rows: &[u64]) -> Option<u64> {
        let all = low_bits(rows.len());
        for (node, (own, row)) in self.rows.get_mut(..rows.len())?.iter_mut().zip(rows).enumerate()
        {
            *own = row & all & !(1 << node);
        }
        Some(self.simd.run(
            #[inline(always)]
            |simd| {
                let (forced, rest) = self.take_leaves(all);
                if rest.count_ones() < NODES_TO_SORT {
                    return forced | self.search(simd, rest, false);
                }
                let (order, is_sparse) = self.sort_by_degree(simd, rest);
                let set = self.search(simd, low_bits(rest.count_ones() as usize), is_sparse);
                members(&[set]).fold(forced, |set, node| set | 1 << order[node])
            },
        ))
    }

    /// Takes nodes with at most one neighbour while there are any. Gives those, and what is left.
    #[inline(always)]
    fn take_leaves(&self, mut rest: u64) -> (u64, u64) {
        let mut taken = 0;
        loop {
            let (mut once, mut twice) = (0, 0);
            for node in members(&[rest]) {
                twice |= once & self.rows[node % 64];
                once |= self.rows[node % 64];
            }
            let mut leaves = rest & !twice;
            if leaves == 0 {
                return (taken, rest);
            }
            while leaves != 0 {
                let leaf = leaves & leaves.wrapping_neg();
                taken |= leaf;
                rest &= !(leaf | self.rows[leaves.trailing_zeros() as usize % 64]);
                leaves &= rest;
            }
        }
    }

    /// Renumbers `nodes` from 0 by rising degree. Gives their old numbers, and whether few pairs
    /// are joined.
    #[inline(always)]
    fn sort_by_degree(&mut self, simd: Simd, nodes: u64) -> ([u8; 64], bool) {
        let mut keys = [u16::MAX; 64];
        let mut arcs = 0;
        for (node, key) in keys.iter_mut().enumerate() {
            let degree = (self.rows[node] & nodes).count_ones();
            let is_kept = nodes >> node & 1 != 0;
            *key = (if is_kept { degree as u16 } else { 64 }) << 6 | node as u16;
            arcs += if is_kept { degree } else { 0 };
        }
        let mut order = [0; 64];
        for (node, &key) in keys.iter().enumerate() {
            order[keys.iter().map(|&other| u16::from(other < key)).sum::<u16>() as usize % 64] =
                node as u8;
        }
        let mut columns = order.map(|node| self.rows[node as usize % 64]);
        simd.transpose(&mut columns);
        self.rows = order.map(|node| columns[node as usize % 64]);
        (order, arcs * 10 < 3 * nodes.count_ones().pow(2))
    }

    #[inline(always)]
    fn search(&mut self, simd: Simd, mut candidates: u64, is_sparse: bool) -> u64 {
        let (mut best, mut set, mut depth) = (0u64, 0u64, 0);
        let mut free = candidates;
        while free != 0 {
            best |= free & free.wrapping_neg();
            free &= (free - 1) & !self.rows[free.trailing_zeros() as usize % 64];
        }
        loop {
            if is_sparse {
                let (forced, rest) = self.take_leaves(candidates);
                (set, candidates) = (set | forced, rest);
            }
            if set.count_ones() > best.count_ones() {
                best = set;
            }
            let colors = (best.count_ones() - set.count_ones()) as usize;
            let mut waiting = [candidates];
            if candidates.count_ones() as usize <= colors {
                waiting = [0];
            } else if is_sparse {
                waiting = self.classes.branches(simd, &self.rows, &mut waiting, colors, false);
            } else {
                (0..colors).for_each(|_| _ = take_class(&self.rows, &mut waiting));
            }
            self.levels[depth] =
                Level { set, settled: candidates & !waiting[0], waiting: waiting[0] };

            while self.levels[depth].waiting == 0 {
                let Some(above) = depth.checked_sub(1) else { return best };
                depth = above;
            }
            let level = &mut self.levels[depth];
            let node = level.waiting & level.waiting.wrapping_neg();
            candidates = level.settled & !self.rows[level.waiting.trailing_zeros() as usize % 64];
            set = level.set | node;
            level.waiting ^= node;
            level.settled |= node;
            depth += 1;
        }
    }
}

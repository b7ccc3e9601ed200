//! Cascades on a bit matrix. Bit p of every node's count lies in plane p, so a few vector
//! operations credit 512 nodes.

use graphsieve_graph::{Graph, Node};

use super::Shape;
use super::block::{Block, COUNT_PLANES, vectorized};

const MOST_NODES: usize = 1 << 14;
const THRESHOLD_PLANES: usize = 3;

pub(super) fn fits(graph: &Graph, shape: Shape) -> bool {
    let counts_fit = match shape.threshold {
        Some(threshold) => threshold <= 1 << THRESHOLD_PLANES,
        None => shape.start + shape.length <= 1 << COUNT_PLANES,
    };
    counts_fit && (1..=MOST_NODES).contains(&graph.node_count())
}

pub(crate) struct Matrix {
    blocks: usize,
    rows: Vec<Block>,
    /// For each threshold from 1, counts that overflow just when a node reaches its own.
    head_starts: Vec<Vec<[Block; THRESHOLD_PLANES]>>,
}

impl Matrix {
    pub(super) fn new(graph: &Graph, shape: Shape) -> Self {
        let blocks = graph.node_count().div_ceil(512);
        let mut rows = vec![Block::default(); blocks * graph.node_count()];
        for (row, u) in rows.chunks_exact_mut(blocks).zip(graph.nodes()) {
            graph.neighbors(u).iter().for_each(|&v| row[v as usize / 512].insert(v as usize));
        }
        let head_start = |threshold: u32| {
            let mut planes = vec![[Block::default(); THRESHOLD_PLANES]; blocks];
            for v in 0..graph.node_count() {
                let count =
                    (1 << THRESHOLD_PLANES) - graph.degree(v as Node).min(threshold as usize);
                let set = (0..THRESHOLD_PLANES).filter(|plane| count >> plane & 1 == 1);
                set.for_each(|plane| planes[v / 512][plane].insert(v));
            }
            planes
        };
        let head_starts = (1..=shape.threshold.unwrap_or(0)).map(head_start).collect();
        Self { blocks, rows, head_starts }
    }

    #[inline(always)]
    fn row(&self, node: Node) -> &[Block] {
        &self.rows[node as usize * self.blocks..][..self.blocks]
    }
}

pub(crate) struct Counters<'a> {
    matrix: &'a Matrix,
    arch: pulp::Arch,
    counts: Vec<[Block; COUNT_PLANES]>,
    active: Vec<Block>,
    best: Vec<Block>,
}

impl<'a> Counters<'a> {
    pub(super) fn new(matrix: &'a Matrix) -> Self {
        let empty = vec![Block::default(); matrix.blocks];
        let counts = vec![Default::default(); matrix.blocks];
        Self { matrix, arch: pulp::Arch::new(), counts, active: empty.clone(), best: empty }
    }

    #[cfg(test)]
    pub(super) fn with_arch(self, arch: pulp::Arch) -> Self {
        Self { arch, ..self }
    }

    pub(super) fn spread(&mut self, active: &mut Vec<Node>, length: usize, threshold: Option<u32>) {
        active.iter().for_each(|&v| self.active[v as usize / 512].insert(v as usize));
        vectorized(
            self.arch,
            #[inline(always)]
            || match threshold {
                Some(threshold) => self.by_threshold(active, length, threshold),
                None => self.by_maximum(active, length),
            },
        );
        active.iter().for_each(|&v| self.active[v as usize / 512] = Block::default());
    }

    #[inline(always)]
    fn by_maximum(&mut self, active: &mut Vec<Node>, length: usize) {
        self.counts.fill(Default::default());
        let mut credited = 0;
        for _ in 0..length {
            for &node in &active[credited..] {
                for (planes, block) in self.counts.iter_mut().zip(self.matrix.row(node)) {
                    block.credit(planes);
                }
            }
            credited = active.len();
            self.keep_highest_counts(credited);
            let Some(next) = self.first_discovered(active) else { return };
            self.active[next / 512].insert(next);
            active.push(next as Node);
        }
    }

    /// Narrows the inactive nodes down to those with the highest count, bit by bit from the top.
    #[inline(always)]
    fn keep_highest_counts(&mut self, most: usize) {
        for (best, active) in self.best.iter_mut().zip(&self.active) {
            *best = Block(active.0.map(|word| !word));
        }
        for plane in (0..COUNT_PLANES).rev().filter(|plane| most >> plane > 0) {
            let mut kept = Block::default();
            for (best, planes) in self.best.iter().zip(&self.counts) {
                kept = kept.with(best.with(planes[plane], |a, b| a & b), |a, b| a | b);
            }
            let spared = if kept.any() { 0 } else { u64::MAX };
            for (best, planes) in self.best.iter_mut().zip(&self.counts) {
                *best = best.with(planes[plane], |best, bit| best & (bit | spared));
            }
        }
    }

    /// Of the best nodes, the smallest neighbour of the earliest active node that has one.
    #[inline(always)]
    fn first_discovered(&self, active: &[Node]) -> Option<usize> {
        for &node in active {
            for (at, (best, &row)) in self.best.iter().zip(self.matrix.row(node)).enumerate() {
                let shared = best.with(row, |a, b| a & b);
                if shared.any() {
                    return Some(at * 512 + shared.first());
                }
            }
        }
        None
    }

    #[inline(always)]
    fn by_threshold(&mut self, queue: &mut Vec<Node>, length: usize, threshold: u32) {
        let head_start = &self.matrix.head_starts[threshold as usize - 1];
        for (planes, head_start) in self.counts.iter_mut().zip(head_start) {
            planes[..THRESHOLD_PLANES].copy_from_slice(head_start);
        }
        let mut popped = 0;
        while let Some(&node) = queue.get(popped) {
            popped += 1;
            let blocks = self.matrix.row(node).iter().zip(&mut self.counts).zip(&mut self.active);
            for (at, ((row, planes), queued)) in blocks.enumerate() {
                let mut ready =
                    row.credit(&mut planes[..THRESHOLD_PLANES]).with(*queued, |a, b| a & !b);
                if !ready.any() {
                    continue;
                }
                *queued = queued.with(ready, |a, b| a | b);
                let mut words = (0..8).fold(0u32, |mask, w| mask | u32::from(ready.0[w] != 0) << w);
                while words != 0 {
                    let word = words.trailing_zeros() as usize % 8;
                    let bits = &mut ready.0[word];
                    queue.push((at * 512 + word * 64) as Node + bits.trailing_zeros());
                    if queue.len() == length {
                        return;
                    }
                    *bits &= *bits - 1;
                    words &= !(u32::from(*bits == 0) << word);
                }
            }
        }
    }
}

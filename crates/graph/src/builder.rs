mod rows;

use rayon::prelude::*;

use crate::memory::check_node_count;
use crate::{Graph, GraphError, Node};

/// Chunks this long (32 MiB) are mapped straight from the system, so each gives its memory back
/// as soon as the build has used it.
const CHUNK_ARCS: usize = 1 << 22;

/// Below this many arcs, threads cost more than they save.
const PARALLEL_ARCS: usize = 1 << 16;

/// When directed arcs make an undirected edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Direction {
    /// An arc in either direction is enough.
    #[default]
    Either,
    /// Both arcs must be present.
    Both,
}

/// What was removed to make a graph simple.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cleaning {
    /// Arcs from a node to itself.
    pub loops_dropped: usize,
    /// Arcs that repeat an edge, in either direction.
    pub repeats_merged: usize,
    /// Arcs without a reverse, under [`Direction::Both`].
    pub one_way_dropped: usize,
}

/// Collects arcs, then cleans and sorts them into a [`Graph`].
///
/// ```
/// # use graphsieve_graph::{Direction, GraphBuilder};
/// let mut builder = GraphBuilder::new();
/// builder.push_chunk(vec![[0, 1], [1, 0], [1, 2], [2, 2]]);
/// let (graph, cleaning) = builder.build(3, Direction::Both)?;
/// assert_eq!((graph.edge_count(), cleaning.one_way_dropped, cleaning.loops_dropped), (1, 1, 1));
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct GraphBuilder {
    full: Vec<Vec<[Node; 2]>>,
    open: Vec<[Node; 2]>,
}

impl GraphBuilder {
    /// A builder without arcs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the arc from `u` to `v`.
    #[inline]
    pub fn push(&mut self, u: Node, v: Node) {
        if self.open.len() >= CHUNK_ARCS {
            self.start_chunk(Vec::with_capacity(CHUNK_ARCS));
        }
        self.open.push([u, v]);
    }

    /// Adds many arcs. The first chunk, and any large one, is kept without copying.
    pub fn push_chunk(&mut self, arcs: Vec<[Node; 2]>) {
        if self.open.is_empty() || arcs.len() >= CHUNK_ARCS {
            return self.start_chunk(arcs);
        }
        if self.open.len() + arcs.len() > CHUNK_ARCS {
            self.start_chunk(Vec::with_capacity(CHUNK_ARCS));
        } else if self.open.len() >= PARALLEL_ARCS {
            // Untouched capacity costs nothing, and spares the copies of growing.
            self.open.reserve_exact(CHUNK_ARCS - self.open.len());
        }
        self.open.extend(arcs);
    }

    #[cold]
    fn start_chunk(&mut self, arcs: Vec<[Node; 2]>) {
        let closed = std::mem::replace(&mut self.open, arcs);
        if !closed.is_empty() {
            self.full.push(closed);
        }
    }

    /// The arcs so far, in order, as a few long slices.
    pub fn chunks(&self) -> impl Iterator<Item = &[[Node; 2]]> {
        self.full.iter().chain([&self.open]).map(Vec::as_slice)
    }

    /// The number of arcs so far.
    pub fn arc_count(&self) -> usize {
        self.chunks().map(<[_]>::len).sum()
    }

    /// Replaces both ends of every arc so far, in parallel if there are many.
    pub fn rename(&mut self, new_id: impl Fn(Node) -> Node + Sync) {
        let rename = |arcs: &mut [[Node; 2]]| {
            arcs.as_flattened_mut().iter_mut().for_each(|node| *node = new_id(*node));
        };
        for chunk in self.full.iter_mut().chain([&mut self.open]) {
            map_each(chunk.chunks_mut(PARALLEL_ARCS).collect(), rename);
        }
    }

    /// Builds the graph on the nodes `0..node_count`.
    ///
    /// Takes O(n + m) time if the arcs came in sorted order, and otherwise also sorts each row.
    /// The peak is about 13 bytes an arc, the arcs included, and 8 bytes a node. Large builds run
    /// in the caller's rayon pool.
    pub fn build(
        mut self,
        node_count: usize,
        direction: Direction,
    ) -> Result<(Graph, Cleaning), GraphError> {
        check_node_count(node_count)?;
        let given = self.arc_count();
        self.start_chunk(Vec::new());
        let mut cleaning = Cleaning::default();
        let mut chunks = self.full;
        if direction == Direction::Both {
            let arcs = rows::sort::<false>(chunks.clone(), node_count)?;
            let drop_one_way = |chunk: &mut Vec<[Node; 2]>| {
                chunk.retain(|&[u, v]| u == v || arcs.row(v).binary_search(&u).is_ok());
                chunk.len()
            };
            let kept: usize = map_each(chunks.iter_mut().collect(), drop_one_way).iter().sum();
            cleaning.one_way_dropped = given - kept;
        }
        let rows = rows::sort::<true>(chunks, node_count)?;
        cleaning.loops_dropped = rows.loops;
        cleaning.repeats_merged =
            given - cleaning.one_way_dropped - rows.loops - rows.targets.len() / 2;
        Ok((Graph::from_rows(rows.offsets, rows.targets), cleaning))
    }
}

/// Maps the jobs in order. A single job never touches the thread pool.
fn map_each<Job: Send, Done: Send>(jobs: Vec<Job>, work: impl Fn(Job) -> Done + Sync) -> Vec<Done> {
    if jobs.len() <= 1 {
        jobs.into_iter().map(work).collect()
    } else {
        jobs.into_par_iter().with_max_len(1).map(&work).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn builds_agree_with_sets_of_pairs() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        for (nodes, count) in [(1, 3), (9, 0), (9, 60), (700, 150_000), (200_000, 90_000)] {
            let arcs: Vec<[Node; 2]> =
                (0..count).map(|_| [(); 2].map(|()| rng.random_range(0..nodes))).collect();
            let given: BTreeSet<[Node; 2]> = arcs.iter().copied().collect();
            for direction in [Direction::Either, Direction::Both] {
                let mut builder = GraphBuilder::new();
                arcs.chunks(7000).for_each(|chunk| builder.push_chunk(chunk.to_vec()));
                let (graph, cleaning) = builder.build(nodes as usize, direction).unwrap();

                let proper = arcs.iter().filter(|[u, v]| u != v);
                let (kept, one_way): (Vec<&[Node; 2]>, _) = proper.partition(|&&[u, v]| {
                    direction == Direction::Either || given.contains(&[v, u])
                });
                let entries: BTreeSet<_> =
                    kept.iter().flat_map(|&&[u, v]| [(u, v), (v, u)]).collect();
                let row = |u| graph.neighbors(u).iter().map(move |&v| (u, v));
                assert!(graph.nodes().flat_map(row).eq(entries.iter().copied()));
                assert_eq!(cleaning.one_way_dropped, one_way.len());
                assert_eq!(cleaning.repeats_merged, kept.len() - entries.len() / 2);
                assert_eq!(cleaning.loops_dropped, count - kept.len() - one_way.len());
            }
        }
    }

    #[test]
    fn an_unknown_node_is_refused_even_in_a_loop() {
        let error = GraphError::UnknownNode { node: 3, node_count: 3 };
        assert_eq!(Graph::from_edges(3, [(0, 1), (3, 3)]), Err(error));
    }
}

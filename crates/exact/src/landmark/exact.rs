//! Exact distances, by a search that the index cuts short.

use std::sync::Arc;

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Label, Labels, Node};
use rayon::prelude::*;

use super::bfs::{Meeting, Rows};
use super::error::require;
use super::index::TASK_PAIRS;
use super::{LandmarkError, LandmarkIndex, Result};

/// A search of up to this many steps costs less than the lower bound that might spare it.
const SHORT_SEARCH: u32 = 5;

/// A graph's edges, less those that touch some nodes.
#[derive(Debug)]
struct Remainder {
    offsets: Vec<usize>,
    targets: Vec<Node>,
}

impl Remainder {
    fn new(graph: &Graph, removed: &[bool]) -> Self {
        let mut offsets = Vec::with_capacity(graph.node_count() + 1);
        let (mut targets, mut len) = (vec![0; graph.targets().len()], 0);
        for u in graph.nodes() {
            offsets.push(len);
            for &v in if removed[u as usize] { &[] } else { graph.neighbors(u) } {
                targets[len] = v;
                len += usize::from(!removed[v as usize]);
            }
        }
        offsets.push(len);
        targets.truncate(len);
        Self { offsets, targets }
    }

    #[inline(always)]
    fn rows(&self) -> Rows<'_> {
        Rows { offsets: &self.offsets, targets: &self.targets }
    }
}

/// Proven distances. [`LandmarkIndex::exact`] makes one; a clone serves another thread.
///
/// The upper bound is the shortest path through a single landmark, so a shorter one avoids them
/// all. A bidirectional search looks for it in the graph without the landmarks, which has lost its
/// hubs, and stops one level before the bound. A query takes O(D + n + m) time at worst.
///
/// ```
/// # use graphsieve_exact::landmark::IndexBuilder;
/// let cycle = graphsieve_graph::generate::grid(&[10], true)?;
/// let index = IndexBuilder::new(&cycle).dimension(1).build()?;
/// assert_eq!(index.exact(&cycle)?.distances(&[(4, 6), (1, 9)])?, [Some(2), Some(2)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ExactDistances<'a> {
    index: &'a LandmarkIndex,
    remainder: Arc<Remainder>,
    meeting: Meeting,
}

impl LandmarkIndex {
    /// Prepares exact queries in O(n + m) time and space. `graph` must be the index's own.
    pub fn exact(&self, graph: &Graph) -> Result<ExactDistances<'_>> {
        let sizes = (graph.node_count(), graph.edge_count() as u64);
        if sizes != (self.node_count(), self.edge_count) {
            return Err(LandmarkError::OtherGraph(format!(
                "that had {} nodes and {} edges, and this has {} and {}",
                self.node_count(),
                self.edge_count,
                sizes.0,
                sizes.1
            )));
        } else if graph.fingerprint() != self.fingerprint {
            let cause = "the sizes agree, but the edges or the order of the nodes differ";
            return Err(LandmarkError::OtherGraph(cause.into()));
        }
        let places = self.table.places.iter();
        let removed: Vec<bool> = places.map(|at| at.base == 0 && self.nearest.is_none()).collect();
        let remainder = Arc::new(Remainder::new(graph, &removed));
        Ok(ExactDistances { index: self, remainder, meeting: Meeting::new(graph.node_count()) })
    }

    /// Like [`exact`](Self::exact), for a graph read from a file. Its labels must be the index's
    /// too, but may come in another order, as they do once the file's rows are sorted.
    pub fn exact_labelled(&self, graph: &Graph, labels: &Labels) -> Result<ExactDistances<'_>> {
        if *labels == self.labels || graph.node_count() != self.node_count() {
            return self.exact(graph);
        }
        let own_id = |label: Label<'_>| {
            let label = label.to_string();
            let cause = || LandmarkError::OtherGraph(format!("that had no node {label:?}"));
            self.labels.node(&label).ok_or_else(cause)
        };
        let ids: Vec<Node> = labels.iter().map(own_id).collect::<Result<_>>()?;
        require(ids.len() == graph.node_count(), "labels", "expected one for each node")?;
        let edges = graph.edges().map(|(u, v)| (ids[u as usize], ids[v as usize]));
        self.exact(&Graph::from_edges(ids.len(), edges)?)
    }
}

impl ExactDistances<'_> {
    /// The number of edges on a shortest path, or `None` if there is no path.
    #[inline]
    pub fn distance(&mut self, u: Node, v: Node) -> Result<Option<u32>> {
        let (index, rows) = (self.index, self.remainder.rows());
        index.check_pairs(&[(u, v)])?;
        [u, v].into_iter().for_each(|end| prefetch(rows.targets, rows.offsets[end as usize]));
        index.read_ahead(Some(&(u, v)));
        if !index.connects(u, v) {
            return Ok(None);
        }
        let mut upper = None;
        let limit = || {
            let bound = *upper.insert(index.connected_bounds::<false, true>(u, v).upper);
            let lower = || index.connected_bounds::<true, false>(u, v).lower;
            if bound > SHORT_SEARCH && lower() == bound { 0 } else { bound }
        };
        // A path of one or two edges that avoids the landmarks is a shortest one.
        let found = self.meeting.distance_under(rows, [u, v], limit).or(upper);
        Ok(Some(found.unwrap_or_else(|| index.connected_bounds::<false, true>(u, v).upper)))
    }

    /// [`distance`](Self::distance) for many pairs, in parallel and reading ahead.
    pub fn distances(&self, pairs: &[(Node, Node)]) -> Result<Vec<Option<u32>>> {
        self.index.check_pairs(pairs)?;
        let mut answers = vec![None; pairs.len()];
        let task = TASK_PAIRS / 16;
        let tasks = answers.par_chunks_mut(task).zip(pairs.par_chunks(task));
        let answer = |search: &mut Self, (answers, pairs): (&mut [_], &[(Node, Node)])| {
            for (at, &(u, v)) in pairs.iter().enumerate() {
                self.index.read_ahead(pairs.get(at + 1));
                answers[at] = search.distance(u, v)?;
            }
            Ok::<_, LandmarkError>(())
        };
        tasks.try_for_each_init(|| self.clone(), answer)?;
        Ok(answers)
    }
}

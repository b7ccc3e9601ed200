use std::ops::ControlFlow;

use graphsieve_graph::{Graph, Node, Status};

use super::portfolio;
use super::small::SmallSolver;
use crate::clique::CliqueSearch;
use crate::monitor::{Controls, Monitor, control_setters};
use crate::stream::{Callback, collect_sorted};
use crate::{Count, Decision, Enumeration, SearchError, Solution, Stats};

/// The most nodes for which all largest stable sets are listed, as that builds the complement.
pub const MAX_LISTING_NODES: usize = 5000;

/// An exact search for a largest stable set: nodes of which no two are joined.
///
/// Every result holds a valid set and a proven upper bound, and the two meet unless the search
/// was stopped. Under a time limit the set comes from iterated local search. Which of several
/// largest sets is returned may vary.
///
/// Time is exponential in what the reductions leave. They solve most sparse real networks
/// outright, in close to O(m); a random graph of a few hundred nodes can be out of reach. Space is
/// O(n + m) for each level of branching.
///
/// ```
/// # use graphsieve_exact::{Decision, stable::StableSearch};
/// let path = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
/// let search = StableSearch::new(&path).time_limit(std::time::Duration::from_secs(60));
///
/// let best = search.maximum();
/// assert_eq!((best.size(), best.upper_bound), (2, 2));
/// assert_eq!(search.has_size(3), Decision::No);
/// assert_eq!(search.all_maximum()?.0, [[0, 2], [0, 3], [1, 3]]);
/// # Ok::<(), graphsieve_exact::SearchError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct StableSearch<'a> {
    pub(super) graph: &'a Graph,
    limit: Option<u64>,
    pub(super) controls: Controls<'a>,
}

/// The smallest vertex cover found, and how far from the optimum it can be.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexCover {
    /// Nodes that touch every edge, sorted. They do so whatever the status.
    pub nodes: Vec<Node>,
    /// No cover is smaller. Under [`Status::Optimal`] this is the cover's size.
    pub lower_bound: usize,
    /// Whether the cover is proven to be a smallest one, and if not, why.
    pub status: Status,
    /// The effort.
    pub stats: Stats,
}

impl VertexCover {
    /// The nodes of `graph` outside a stable set.
    pub fn complementing(graph: &Graph, stable: &Solution) -> Self {
        let mut inside = stable.nodes.iter().peekable();
        Self {
            nodes: graph.nodes().filter(|node| inside.next_if_eq(&node).is_none()).collect(),
            lower_bound: graph.node_count().saturating_sub(stable.upper_bound),
            status: stable.status,
            stats: stable.stats,
        }
    }
}

impl<'a> StableSearch<'a> {
    /// A search of `graph` without limits.
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, limit: None, controls: Controls::default() }
    }

    control_setters!('a);

    /// Lists or counts at most `limit` sets. If there are more, the status is
    /// [`Status::Truncated`].
    pub fn limit(mut self, limit: impl Into<Option<u64>>) -> Self {
        self.limit = limit.into();
        self
    }

    /// One largest stable set.
    pub fn maximum(&self) -> Solution {
        self.solve(None, &self.controls.start())
    }

    /// One smallest set of nodes that touches every edge: the rest of a largest stable set.
    ///
    /// ```
    /// let star = graphsieve_graph::Graph::from_edges(4, [(0, 1), (0, 2), (0, 3)])?;
    /// let cover = graphsieve_exact::stable::StableSearch::new(&star).minimum_vertex_cover();
    /// assert_eq!((cover.nodes, cover.lower_bound), (vec![0], 1));
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn minimum_vertex_cover(&self) -> VertexCover {
        VertexCover::complementing(self.graph, &self.maximum())
    }

    /// Is there a stable set of `size` nodes? This can be much quicker than finding the largest.
    pub fn has_size(&self, size: usize) -> Decision {
        let Solution { mut nodes, upper_bound, status, .. } =
            self.solve(Some(size), &self.controls.start());
        if nodes.len() >= size {
            nodes.truncate(size);
            Decision::Yes(nodes)
        } else if upper_bound < size {
            Decision::No
        } else {
            Decision::Unknown(status)
        }
    }

    fn solve(&self, question: Option<usize>, monitor: &Monitor) -> Solution {
        let (nodes, upper_bound) = match SmallSolver::with_simd(monitor.simd).solve(self.graph) {
            Some(nodes) => (nodes.clone(), nodes.len()),
            None => portfolio::solve(self.graph, question, monitor),
        };
        let status = if nodes.len() == upper_bound { Status::Optimal } else { monitor.status() };
        Solution { nodes, upper_bound, status, stats: monitor.stats() }
    }

    /// Calls `visit` once with each largest stable set, sorted, until it breaks.
    ///
    /// A graph of more than [`MAX_LISTING_NODES`] nodes is refused, as this takes O(n²) space.
    /// Calls never overlap, but may come from any thread of the pool, in any order.
    pub fn for_each_maximum(
        &self,
        mut visit: impl FnMut(&[Node]) -> ControlFlow<()> + Send,
    ) -> Result<Enumeration, SearchError> {
        self.enumerate(Some(&mut visit))
    }

    /// Every largest stable set, in sorted order, and whether that list is complete.
    pub fn all_maximum(&self) -> Result<(Vec<Vec<Node>>, Enumeration), SearchError> {
        let (sets, enumeration) = collect_sorted(|callback| self.for_each_maximum(callback));
        Ok((sets, enumeration?))
    }

    /// Counts the largest stable sets without storing them.
    pub fn count_maximum(&self) -> Result<Enumeration, SearchError> {
        self.enumerate(None)
    }

    fn enumerate(&self, callback: Option<Callback>) -> Result<Enumeration, SearchError> {
        if self.graph.node_count() > MAX_LISTING_NODES {
            return Err(SearchError::TooLargeToList(self.graph.node_count()));
        }
        let monitor = self.controls.start();
        let best = self.solve(None, &monitor);
        if best.status != Status::Optimal {
            let (count, status, stats) = (Count::AtLeast(0), best.status, best.stats);
            return Ok(Enumeration { best, count, status, stats });
        }
        let complement = self.graph.complement()?;
        let search = CliqueSearch::new(&complement).limit(self.limit).proven(&best.nodes);
        Ok(Enumeration { best, ..search.enumerate(callback, &monitor) })
    }
}

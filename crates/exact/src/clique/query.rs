use std::ops::ControlFlow;

use graphsieve_graph::{Graph, Node, Status};

use super::plan::{Plan, Wanted};
use super::scope::Scope;
use super::shard::Shard;
use super::subproblem::Value;
use super::team::{Goal, Pass};
use crate::monitor::{Controls, Monitor, control_setters};
use crate::stream::{Batch, Callback, Stream, collect_sorted};
use crate::weights::Grid;
use crate::{
    Count, Decision, Enumeration, SearchError, Solution, Weight, WeightedSolution, verify_clique,
};

/// An exact search for the largest or heaviest cliques of a graph.
///
/// Every result holds a valid clique and a proven upper bound, and the two meet unless the search
/// was stopped. Sizes, counts and the sorted list of all maximum cliques are the same on every
/// machine. Which clique [`maximum`](Self::maximum) returns, and the order of a stream, may vary.
///
/// With degeneracy d, time is O(m + n · d² · 2ᵈ) at worst, and close to O(m) on real networks.
/// Space is O(n + m). A search that takes more than a moment uses the current rayon pool.
///
/// ```
/// # use graphsieve_exact::clique::CliqueSearch;
/// # use graphsieve_graph::{Graph, Status};
/// let two_triangles = Graph::from_edges(4, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)])?;
/// let search = CliqueSearch::new(&two_triangles).time_limit(std::time::Duration::from_secs(60));
///
/// let best = search.maximum();
/// assert_eq!((best.size(), best.upper_bound, best.status), (3, 3, Status::Optimal));
/// assert_eq!(search.all_maximum().0, [[0, 1, 2], [1, 2, 3]]);
/// assert_eq!(search.heaviest(&[1u64, 1, 1, 5])?.weight, 7);
/// assert_eq!(search.containing(&[3])?.maximum().nodes, [1, 2, 3]);
/// # Ok::<(), graphsieve_exact::SearchError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct CliqueSearch<'a> {
    pub(super) graph: &'a Graph,
    pub(super) required: Vec<Node>,
    warm_start: Vec<Node>,
    /// The warm start is known to be a largest clique.
    is_proven: bool,
    limit: Option<u64>,
    pub(crate) controls: Controls<'a>,
}

/// The question behind a public method.
#[derive(Default)]
pub(super) struct Request<'r> {
    pub weights: &'r [Value],
    pub shown: Option<&'r (dyn Fn(Value) -> f64 + Sync)>,
    /// Cliques of fewer nodes are of no interest.
    pub min_size: usize,
    /// Stop at the first clique of interest.
    pub any: bool,
    pub shard: Option<Shard>,
    pub list: bool,
    pub callback: Option<Callback<'r>>,
}

pub(super) struct Answer {
    pub nodes: Vec<Node>,
    pub value: Value,
    /// Bounds the whole graph.
    pub upper_bound: Value,
    /// Bounds the part that was searched.
    pub shard_bound: Value,
    pub proof: Status,
    pub found: u64,
    pub listing: Status,
}

impl Answer {
    fn solution(self, monitor: &Monitor) -> Solution {
        let upper_bound = self.upper_bound as usize;
        Solution { nodes: self.nodes, upper_bound, status: self.proof, stats: monitor.stats() }
    }
}

impl<'a> CliqueSearch<'a> {
    /// A search of `graph` without limits.
    pub fn new(graph: &'a Graph) -> Self {
        let (required, warm_start) = Default::default();
        Self {
            graph,
            required,
            warm_start,
            is_proven: false,
            limit: None,
            controls: Controls::default(),
        }
    }

    control_setters!('a);

    /// Considers only cliques that contain all of `nodes`, which must be a clique themselves.
    /// Sizes and bounds then refer to those cliques.
    pub fn containing(mut self, nodes: &[Node]) -> Result<Self, SearchError> {
        verify_clique(self.graph, nodes)?;
        self.required = nodes.to_vec();
        Ok(self)
    }

    /// Starts from a known clique, which can shorten the search but changes nothing that it proves.
    pub fn warm_start(mut self, clique: &[Node]) -> Result<Self, SearchError> {
        verify_clique(self.graph, clique)?;
        self.warm_start = clique.to_vec();
        Ok(self)
    }

    /// Starts from a clique that was proven largest by other means.
    pub(crate) fn proven(self, clique: &[Node]) -> Self {
        Self { warm_start: clique.to_vec(), is_proven: true, ..self }
    }

    /// Lists or counts at most `limit` cliques. If there are more, the status is
    /// [`Status::Truncated`].
    pub fn limit(mut self, limit: impl Into<Option<u64>>) -> Self {
        self.limit = limit.into();
        self
    }

    /// One largest clique. In the graph without nodes, it is empty.
    pub fn maximum(&self) -> Solution {
        let monitor = self.controls.start();
        self.answer(Request::default(), &monitor).solution(&monitor)
    }

    /// Is there a clique of `size` nodes? This can be much quicker than finding the largest.
    pub fn has_size(&self, size: usize) -> Decision {
        if size < self.required.len() {
            return Decision::No;
        }
        let request = Request { min_size: size, any: true, ..Request::default() };
        let Answer { mut nodes, shard_bound, proof, .. } =
            self.answer(request, &self.controls.start());
        if nodes.len() >= size {
            nodes.sort_by_key(|node| !self.required.contains(node));
            nodes.truncate(size);
            nodes.sort_unstable();
            Decision::Yes(nodes)
        } else if shard_bound < size as Value {
            Decision::No
        } else {
            Decision::Unknown(proof)
        }
    }

    /// One clique of greatest total weight, given a weight for each node.
    ///
    /// Equal weights give a largest clique. Otherwise, nodes of weight zero are left out.
    /// A negative or non-finite weight is an error.
    ///
    /// ```
    /// # use graphsieve_exact::clique::CliqueSearch;
    /// let path = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
    /// let degrees: Vec<usize> = path.nodes().map(|node| path.degree(node)).collect();
    /// let best = CliqueSearch::new(&path).heaviest(&degrees)?;
    /// assert_eq!((best.nodes, best.weight, best.upper_bound), (vec![1, 2], 4, 4));
    /// # Ok::<(), graphsieve_exact::SearchError>(())
    /// ```
    pub fn heaviest<W: Weight>(
        &self,
        weights: &[W],
    ) -> Result<WeightedSolution<W::Total>, SearchError> {
        let monitor = self.controls.start();
        let grid = Grid::new(self.graph, weights)?;
        let shown = |value| grid.real::<W>(value);
        let request = Request { weights: &grid.values, shown: Some(&shown), ..Request::default() };
        let answer = self.answer(request, &monitor);
        Ok(WeightedSolution {
            nodes: answer.nodes,
            weight: grid.total::<W>(answer.value),
            upper_bound: grid.total::<W>(answer.upper_bound),
            status: answer.proof,
            stats: monitor.stats(),
        })
    }

    /// Calls `visit` once with each largest clique, sorted, until it breaks. Nothing is stored.
    ///
    /// Calls never overlap, but may come from any thread of the pool.
    pub fn for_each_maximum(
        &self,
        mut visit: impl FnMut(&[Node]) -> ControlFlow<()> + Send,
    ) -> Enumeration {
        self.enumerate(Some(&mut visit), &self.controls.start())
    }

    /// Every largest clique, in sorted order, and whether that list is complete.
    pub fn all_maximum(&self) -> (Vec<Vec<Node>>, Enumeration) {
        collect_sorted(|callback| self.for_each_maximum(callback))
    }

    /// Counts the largest cliques without storing them.
    pub fn count_maximum(&self) -> Enumeration {
        self.enumerate(None, &self.controls.start())
    }

    pub(crate) fn enumerate(&self, callback: Option<Callback>, monitor: &Monitor) -> Enumeration {
        let callback = callback.map(|callback| callback as Callback);
        let answer = self.answer(Request { list: true, callback, ..Request::default() }, monitor);
        let (count, status) = (Count::new(answer.found, answer.listing), answer.listing);
        Enumeration { best: answer.solution(monitor), count, status, stats: monitor.stats() }
    }

    pub(super) fn answer(&self, request: Request, monitor: &Monitor) -> Answer {
        let Request { weights, shown, min_size, any, shard, list, callback } = request;
        let scope = Scope::new(self.graph, &self.required, weights, monitor);
        let floor = scope.needed(min_size);
        let warm_start: Vec<Node> = scope.lower(&self.warm_start).collect();
        let mut plan = match shard {
            None => Plan::new(
                &scope,
                &scope.weights,
                &warm_start,
                Wanted { floor, ties: list },
                monitor,
            ),
            // Shards must share one plan, so what only this one knows comes in afterwards.
            Some(_) => {
                Plan::new(&scope, &scope.weights, &[], Wanted { floor: 0, ties: true }, monitor)
            }
        };
        plan.offer(warm_start);
        plan.upper_bound =
            if self.is_proven { plan.best_value } else { plan.upper_bound + scope.unsearched };

        let shown =
            |value| shown.map_or(scope.total(value) as f64, |show| show(scope.total(value)));
        let enough = if any { floor } else { plan.upper_bound };
        let goal = Goal::Improve { enough };
        let pass = Pass { plan: &plan, monitor, goal, target: floor, shard, shown: &shown };
        let outcome = pass.run();
        let proof = if outcome.complete { Status::Optimal } else { monitor.status() };
        let proven = outcome.best_value.max(floor.saturating_sub(1)).min(plan.upper_bound);
        let shard_bound = if outcome.complete { proven } else { plan.upper_bound };
        let mut answer = Answer {
            nodes: scope.lift(&outcome.best),
            value: scope.total(outcome.best_value),
            upper_bound: scope.total(if shard.is_some() { plan.upper_bound } else { shard_bound }),
            shard_bound: scope.total(shard_bound),
            proof,
            found: 0,
            listing: proof,
        };
        if !list || !outcome.complete || answer.nodes.len() < min_size.max(1) {
            return answer;
        }

        let scope = &scope;
        let mut lifted = callback.map(|visit| {
            move |nodes: &[Node]| {
                if scope.is_whole() { visit(nodes) } else { visit(&scope.lift(nodes)) }
            }
        });
        let stream = Stream::new(lifted.as_mut().map(|visit| visit as Callback), self.limit);
        if outcome.best_value >= 2 {
            let (best, best_value) = (outcome.best, outcome.best_value);
            let plan = Plan { best, best_value, upper_bound: best_value, ..plan };
            let goal = Goal::List(&stream);
            Pass { plan: &plan, monitor, goal, target: best_value, shard, shown: &shown }.run();
        } else if shard.is_none_or(|shard| shard.index() == 1) {
            list_single_nodes(scope, &stream, monitor);
        }
        (answer.found, answer.listing) = (stream.found(), monitor.status());
        answer
    }
}

/// Lists the cliques of a graph without edges, which have no pair to assign to a shard.
fn list_single_nodes(graph: &Graph, stream: &Stream, monitor: &Monitor) {
    let mut batch = Batch::default();
    if graph.node_count() == 0 {
        // Only the required nodes are left.
        batch.push([]);
    }
    for node in graph.nodes() {
        batch.push([node]);
        if batch.is_full() {
            stream.deliver(&mut batch, monitor);
            if monitor.must_stop() {
                return;
            }
        }
    }
    stream.deliver(&mut batch, monitor);
}

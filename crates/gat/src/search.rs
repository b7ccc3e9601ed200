//! Clique search on the pruned graph, with or without the exact finish.

use std::ops::ControlFlow;
use std::time::Duration;

use graphsieve_exact::clique::CliqueSearch;
use graphsieve_exact::{Enumeration, Progress, SimdLevel};
use graphsieve_graph::{Budget, CancelToken, Graph, Node, Status};
use graphsieve_nn::Result;

use crate::scores::check_threshold;
use crate::{Pruned, Scores, descent};

/// A step of the descent counts no further, and takes this many to mean that more will come.
const MOST_COUNTED: u64 = 1 << 20;

/// A search for the largest cliques that begins with the nodes that score highest.
///
/// By default the threshold [descends](crate::descend). Time and space are those of
/// [`CliqueSearch`]: on the pruned graphs, and in certified mode on the whole one too.
///
/// ```
/// use graphsieve_gat::{PrunedSearch, Scores};
///
/// // These scores favour the wrong edge. Only certified mode makes up for that.
/// let graph = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// let scores = Scores::new(vec![0.1, 0.1, 0.9, 0.9])?;
/// let search = PrunedSearch::new(&graph, &scores)?.threshold(0.5)?;
/// assert_eq!(search.count_heuristic().clique, [2, 3]);
/// assert_eq!(search.certified().search.maximum().nodes, [0, 1, 2]);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct PrunedSearch<'a> {
    graph: &'a Graph,
    scores: &'a Scores,
    threshold: Option<f32>,
    time_limit: Option<Duration>,
    cancel: CancelToken,
    observer: Option<&'a (dyn Fn(Progress) + Sync)>,
    limit: Option<u64>,
    seed: u64,
    simd: SimdLevel,
}

/// What pruning found, and the exact search that finishes the job.
#[non_exhaustive]
pub struct Certified<'a> {
    /// The last pruned graph.
    pub pruned: Pruned,
    /// The largest clique that pruning found, which is a lower bound.
    pub clique: Vec<Node>,
    /// A search of the whole graph in the time that is left. It starts from that clique, and drops
    /// only nodes that cannot match it, so its answers are those of any other [`CliqueSearch`].
    pub search: CliqueSearch<'a>,
}

/// The largest cliques of a pruned graph. The whole graph may have more, or larger ones.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HeuristicCliques {
    /// The graph that was searched.
    pub pruned: Pruned,
    /// One of the cliques, sorted, in the whole graph's ids.
    pub clique: Vec<Node>,
    /// How many of that size were listed or counted.
    pub found: u64,
    /// Proven for the whole graph: its largest core number plus one.
    pub upper_bound: usize,
    /// [`Status::Heuristic`], or why the search ended even sooner. It is never optimal.
    pub status: Status,
}

impl<'a> PrunedSearch<'a> {
    /// A search without limits. Fails unless there is one score for each node.
    pub fn new(graph: &'a Graph, scores: &'a Scores) -> Result<Self> {
        scores.check(graph)?;
        Ok(Self {
            graph,
            scores,
            threshold: None,
            time_limit: None,
            cancel: CancelToken::new(),
            observer: None,
            limit: None,
            seed: 0,
            simd: SimdLevel::best(),
        })
    }

    /// Prunes once, at this threshold from 0 to 1.
    pub fn threshold(self, threshold: f32) -> Result<Self> {
        check_threshold(threshold)?;
        Ok(Self { threshold: Some(threshold), ..self })
    }

    /// Stops after `limit`, counted from the start of each run.
    pub fn time_limit(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { time_limit: limit.into(), ..self }
    }

    /// Stops soon after `cancel` is cancelled.
    pub fn cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Shows `observer` the progress of each search, with an upper bound for the whole graph.
    pub fn progress(self, observer: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Lists or counts at most `limit` cliques.
    pub fn limit(self, limit: impl Into<Option<u64>>) -> Self {
        Self { limit: limit.into(), ..self }
    }

    /// Seeds the local search.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Uses no instructions beyond `simd` in the search.
    pub fn simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Finds a large clique by pruning, in at most half the time, and prepares the exact finish.
    pub fn certified(&self) -> Certified<'a> {
        let budget = self.budget();
        let first_half = budget.at_most(self.time_limit.map(|limit| limit / 2));
        let (mut clique, degree_bound) = (Vec::new(), self.graph.max_degree() + 1);
        let pruned = self.prune(|pruned| {
            // With most of the graph, a step would cost as much as the finish.
            if self.threshold.is_none() && 2 * pruned.graph.edge_count() > self.graph.edge_count() {
                return None;
            }
            let best = self.step(pruned, &clique, degree_bound, &first_half, |step| step.maximum());
            clique = pruned.graph.ids(&best.nodes);
            (best.status == Status::Optimal).then_some(best.size())
        });
        let search = self.search(self.graph, &clique, &budget).limit(self.limit);
        let search = self.observer.into_iter().fold(search, CliqueSearch::progress);
        Certified { pruned, clique, search }
    }

    /// Calls `visit` with each largest clique of the pruned graph, sorted and in the whole graph's
    /// ids, until it breaks.
    pub fn for_each_heuristic(
        &self,
        mut visit: impl FnMut(&[Node]) -> ControlFlow<()> + Send,
    ) -> HeuristicCliques {
        self.heuristic(|search, pruned| {
            search.for_each_maximum(|nodes| visit(&pruned.graph.ids(nodes)))
        })
    }

    /// Counts the largest cliques of the pruned graph.
    pub fn count_heuristic(&self) -> HeuristicCliques {
        self.heuristic(|search, _| search.count_maximum())
    }

    fn heuristic(
        &self,
        list: impl FnOnce(CliqueSearch, &Pruned) -> Enumeration,
    ) -> HeuristicCliques {
        let (budget, mut clique) = (self.budget(), Vec::new());
        let degree = match self.graph.degeneracy_within(&budget) {
            Some(degeneracy) => degeneracy.max_core(),
            None => self.graph.max_degree(),
        };
        let upper_bound = self.graph.node_count().min(degree + 1);
        let mut stopped = None;
        let pruned = self.prune(|pruned| {
            self.threshold.is_none().then_some(())?;
            let count = |step: CliqueSearch| step.limit(MOST_COUNTED).count_maximum();
            let listing = self.step(pruned, &clique, upper_bound, &budget, count);
            clique = pruned.graph.ids(&listing.best.nodes);
            stopped = budget.exhausted();
            let unsettled =
                (listing.status == Status::Truncated).then(|| pruned.graph.node_count());
            stopped.is_none().then_some((clique.len(), listing.count, unsettled))
        });
        let last = |step: CliqueSearch| list(step.limit(self.limit), &pruned);
        let listing = self.step(&pruned, &clique, upper_bound, &budget, last);
        let status = match listing.status {
            Status::Optimal => stopped.unwrap_or(Status::Heuristic),
            other => other,
        };
        let clique = pruned.graph.ids(&listing.best.nodes);
        HeuristicCliques { pruned, clique, found: listing.count.found(), upper_bound, status }
    }

    fn budget(&self) -> Budget {
        Budget::start(self.time_limit, Some(self.cancel.clone()))
    }

    fn prune<A: PartialEq>(&self, mut solve: impl FnMut(&Pruned) -> Option<A>) -> Pruned {
        let Some(threshold) = self.threshold else {
            return descent::run(self.graph, self.scores, solve);
        };
        let pruned = self.scores.cut(self.graph, threshold);
        solve(&pruned);
        pruned
    }

    /// Asks `question` of a pruned graph, from the `known` clique of a smaller one.
    fn step<R>(
        &self,
        pruned: &Pruned,
        known: &[Node],
        upper_bound: usize,
        budget: &Budget,
        question: impl FnOnce(CliqueSearch) -> R,
    ) -> R {
        let ids = pruned.graph.id_map();
        let known: Vec<Node> =
            known.iter().flat_map(|id| ids.binary_search(id)).map(|at| at as Node).collect();
        let observer = |mut progress: Progress| {
            progress.upper_bound = upper_bound as f64;
            self.observer.inspect(|observer| observer(progress));
        };
        question(self.search(&pruned.graph, &known, budget).progress(&observer))
    }

    fn search<'g>(&self, graph: &'g Graph, known: &[Node], budget: &Budget) -> CliqueSearch<'g> {
        let search = CliqueSearch::new(graph).seed(self.seed).simd(self.simd);
        let search = search.time_limit(budget.remaining()).cancel(self.cancel.clone());
        search.warm_start(known).expect("a clique of a subgraph is a clique")
    }
}

//! Everything before the search: a first clique, safe reductions, orders and an upper bound.
//!
//! A plan depends only on the graph, the weights and the floor that it is given, never on threads
//! or timing. Shards rely on that.

use std::sync::Arc;

use graphsieve_graph::scan::{Columns, Oriented};
use graphsieve_graph::{Graph, Node};

use super::coloring::take_class;
use super::greedy::{greedy_clique, hubs, trial_degree};
use super::local_search::LocalSearch;
use super::neighborhoods::{Peeled, color_by_rank, fill_matrix};
use super::ordering::Sorter;
use super::partition::stable_partition;
use super::subproblem::{Subproblem, Value, value_of};
use crate::bits::{Bits, members, with_width};
use crate::monitor::Monitor;
use crate::simd::Simd;

/// From this density on, a set of nodes is searched as one matrix.
const MATRIX_DENSITY: f64 = 0.2;
const GREEDY_SEEDS: usize = 8;

/// What a plan must preserve.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Wanted {
    /// Cliques worth less than this are of no interest.
    pub floor: Value,
    /// Cliques that tie with the best one are wanted too.
    pub ties: bool,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub weights: &'a [Value],
    pub heaviest_node: Value,
    /// The best clique that the heuristics found.
    pub best: Vec<Node>,
    pub best_value: Value,
    /// No clique is worth more.
    pub upper_bound: Value,
    /// The dense part: the whole graph, or the lowest ranks of a sparse one.
    pub head: Arc<Subproblem>,
    /// Each rank beyond the head is the root of its own subproblem.
    pub neighborhoods: Oriented,
    /// A proper colouring, by rank.
    pub colors: Vec<u32>,
    pub color_count: usize,
}

impl<'a> Plan<'a> {
    /// If the monitor stops it, only `best` and `upper_bound` are valid.
    pub fn new(
        graph: &Graph,
        weights: &'a [Value],
        known: &[Node],
        wanted: Wanted,
        monitor: &Monitor,
    ) -> Self {
        let heaviest_node = weights.iter().copied().max().unwrap_or(1);
        let most_nodes = graph.node_count().min(graph.max_degree() + 1);
        let upper_bound = most_nodes as Value * heaviest_node;
        let mut plan = Self { weights, heaviest_node, upper_bound, ..Self::default() };
        plan.offer(known.iter().copied());
        let finished = if graph.node_count() <= 64 || graph.density() >= MATRIX_DENSITY {
            let whole = Subproblem::of_cliques(graph, weights, monitor);
            whole.map(|whole| plan.adopt_head(whole, wanted, monitor))
        } else {
            plan.reduce_sparse(graph, wanted, monitor)
        };
        if finished.is_none() && monitor.must_stop() {
            plan.offer(graph.edges().take(1).flat_map(|(u, v)| [u, v]));
        }
        plan
    }

    /// The plan for an unweighted problem that is already a matrix.
    pub fn of_matrix(whole: Subproblem, wanted: Wanted, monitor: &Monitor) -> Self {
        let upper_bound = whole.len() as Value;
        let mut plan = Self { heaviest_node: 1, upper_bound, ..Self::default() };
        plan.adopt_head(whole, wanted, monitor);
        plan
    }

    pub fn offer(&mut self, clique: impl IntoIterator<Item = Node>) {
        let clique: Vec<Node> = clique.into_iter().collect();
        let value = clique.iter().map(|&node| value_of(self.weights, node as usize)).sum();
        if value > self.best_value {
            (self.best, self.best_value) = (clique, value);
        }
    }

    fn target(&self, wanted: Wanted) -> Value {
        wanted.floor.max(self.best_value + Value::from(!wanted.ties))
    }

    /// Every node of a clique worth `value` has at least this many neighbours in it.
    pub fn min_degree(&self, value: Value) -> usize {
        let size = value.div_ceil(self.heaviest_node);
        usize::try_from(size.saturating_sub(1)).unwrap_or(usize::MAX)
    }

    /// Takes a bound that was computed after dropping nodes that lie in no wanted clique.
    fn tighten(&mut self, bound: Value, wanted: Wanted) {
        let dropped = self.target(wanted).saturating_sub(1).max(self.best_value);
        self.upper_bound = self.upper_bound.min(bound.max(dropped));
    }

    fn reduce_sparse(&mut self, graph: &Graph, wanted: Wanted, monitor: &Monitor) -> Option<()> {
        self.offer(greedy_clique(graph, hubs(graph, GREEDY_SEEDS), |v| graph.degree(v), monitor));
        // The nodes of highest degree tend to hold a much larger clique, which rules out more of
        // the others. Peeling ends once it has covered every degree that is not ruled out.
        let mut min_degree = trial_degree(graph, self.min_degree(self.target(wanted)));
        let (peeled, ranks) = loop {
            let peeled = Peeled::new(graph, min_degree, monitor)?;
            let ranks = peeled.ranks();
            let innermost = peeled.degeneracy.order.iter().rev().take(GREEDY_SEEDS).copied();
            let seeds = innermost.chain(peeled.shell_members(self.min_degree(self.target(wanted))));
            let priority = |v: Node| !ranks[v as usize] as usize;
            let clique = greedy_clique(&peeled, seeds, priority, monitor);
            self.offer(clique.into_iter().map(|node| peeled.input_id(node)));
            let needed = self.min_degree(self.target(wanted));
            if needed >= min_degree {
                break (peeled, ranks);
            }
            min_degree = needed;
        };
        self.tighten((peeled.degeneracy.max_core() as Value + 1) * self.heaviest_node, wanted);
        if self.upper_bound < self.target(wanted) {
            return Some(());
        }

        let min_core = self.min_degree(self.target(wanted));
        self.neighborhoods = peeled.orient(&ranks, min_core, monitor)?;
        drop(peeled);
        self.colors = color_by_rank(&self.neighborhoods, monitor)?;
        self.color_count = self.colors.iter().max().map_or(0, |&last| last as usize + 1);
        let mut heaviest = vec![0; self.color_count];
        for (&color, &id) in self.colors.iter().zip(&self.neighborhoods.ids) {
            let heaviest = &mut heaviest[color as usize];
            *heaviest = value_of(self.weights, id as usize).max(*heaviest);
        }
        self.tighten(heaviest.iter().sum(), wanted);

        let is_dense = |&len: &usize| {
            2.0 * self.neighborhoods.edges_below(len) as f64 >= MATRIX_DENSITY * (len * len) as f64
        };
        let longest = self.neighborhoods.rank_count().min(1 << 15);
        let head_len = (1..=longest).rev().find(is_dense).unwrap_or(0);
        let (mut head, ranks) = (Subproblem::default(), Vec::from_iter(0..head_len as u32));
        self.fill(&mut head, &ranks, &mut Columns::default(), monitor);
        self.adopt_head(head, wanted, monitor);
        Some(())
    }

    /// Whether the colours in `root`'s inner neighbourhood allow a clique worth `target`.
    pub fn may_reach(&self, root: usize, target: Value, by_color: &mut Vec<Value>) -> bool {
        let inner = self.neighborhoods.inner(root);
        if (inner.len() as Value + 1) * self.heaviest_node < target {
            return false;
        }
        by_color.clear();
        by_color.resize(self.color_count, 0);
        for rank in inner.iter().map(|&rank| rank as usize).chain([root]) {
            let value = value_of(self.weights, self.neighborhoods.ids[rank] as usize);
            let heaviest = &mut by_color[self.colors[rank] as usize];
            *heaviest = value.max(*heaviest);
        }
        by_color.iter().sum::<Value>() >= target
    }

    /// Makes `problem` the subproblem on `ranks`.
    pub fn fill(
        &self,
        problem: &mut Subproblem,
        ranks: &[u32],
        columns: &mut Columns,
        monitor: &Monitor,
    ) {
        monitor.simd.run(
            #[inline(always)]
            |simd| fill_matrix(simd, &self.neighborhoods, ranks, columns, &mut problem.conflicts),
        );
        problem.conflicts.complement();
        problem.ids.clear();
        problem.ids.extend(columns.nodes().iter().map(|&v| self.neighborhoods.ids[v as usize]));
        (problem.keeps_order, problem.nearly_complete) = (false, false);
        problem.weights.clear();
        problem.weights.extend(problem.ids.iter().filter_map(|&v| self.weights.get(v as usize)));
    }

    fn adopt_head(&mut self, unordered: Subproblem, wanted: Wanted, monitor: &Monitor) {
        if unordered.len() > 0 {
            let head = with_width!(unordered.conflicts.stride(), S => monitor.simd.run(
                #[inline(always)]
                |simd| self.order_head::<S>(simd, &unordered, wanted, monitor)
            ));
            self.head = Arc::new(head);
        }
    }

    /// Chooses between the degeneracy order and the order of a partition into stable sets.
    #[inline(always)]
    fn order_head<S: Bits>(
        &mut self,
        simd: Simd,
        unordered: &Subproblem,
        wanted: Wanted,
        monitor: &Monitor,
    ) -> Subproblem {
        let len = unordered.len();
        let all = S::full(len);
        let (mut sorter, mut blocks, mut head) =
            (Sorter::default(), Vec::new(), Subproblem::default());
        sorter.by_degeneracy(unordered, &all);
        head.select(simd, unordered, &sorter.order, &mut blocks);

        let mut candidates = all.clone();
        let mut clique = Vec::new();
        while let Some(node) = candidates.pop_lowest() {
            clique.push(head.ids[node]);
            candidates.subtract(head.conflicts.row(node));
        }
        self.offer(clique);
        let is_whole = self.neighborhoods.rank_count() <= len;
        let colors = color_bound(&head, all.clone());
        if is_whole {
            self.tighten(colors, wanted);
        }

        let is_dense = head.conflict_count() as f64 <= 0.55 * (len * len) as f64;
        if len <= 64 || !is_dense || colors < self.target(wanted) || monitor.must_stop() {
            return head;
        }
        let mut local_search = LocalSearch::new(&head, 0);
        local_search.advance(simd, &head, (8 * len).min(1 << 13));
        self.offer(local_search.best.iter().map(|&node| head.ids[node]));
        if head.is_weighted() || colors < self.target(wanted) {
            return head;
        }

        // A partition tightens the upper bound, but its order pays only if it is nearly as small
        // as the clique.
        let most_classes = (2 * self.target(wanted)).min(colors) as usize;
        let Some(classes) = stable_partition::<S>(&head, most_classes, monitor) else {
            return head;
        };
        if is_whole {
            self.tighten(classes.len() as Value, wanted);
        }
        if classes.len() as f64 > 1.3 * self.target(wanted) as f64 {
            return head;
        }
        let mut partitioned = Subproblem::default();
        partitioned.select(simd, &head, &classes.concat(), &mut blocks);
        partitioned.keeps_order = true;
        partitioned
    }
}

/// The sum, over the classes of a greedy colouring, of the heaviest member.
#[inline(always)]
fn color_bound<S: Bits>(problem: &Subproblem, mut uncolored: S) -> Value {
    let mut bound = 0;
    while !uncolored.is_clear() {
        let class = take_class(problem.conflicts.words(), &mut uncolored);
        bound += members(class.as_ref()).map(|v| value_of(&problem.weights, v)).max().unwrap_or(0);
    }
    bound
}

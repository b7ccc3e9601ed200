//! Solving a kernel's components side by side, so that a time limit leaves good bounds on all.
//!
//! Each round gives every open component time for the heuristics, and then for a proof. Proofs
//! start afresh each round, so after a few quick ones, the last gets all the time that is left.

use std::time::Duration;

use graphsieve_graph::{Graph, Mapped, Node};

use super::branching::{MOST_MATRIX_NODES, by_branching, by_matrix, suits_matrix};
use super::cover::Cover;
use super::greedy::first_fit;
use super::kernel::Kernel;
use super::local_search::LocalSearch;
use crate::monitor::Monitor;

const FIRST_SLICE: Duration = Duration::from_millis(2);
const LAST_SLICE: Duration = Duration::from_secs(1);

struct Part {
    graph: Mapped<Node>,
    best: Vec<Node>,
    upper_bound: usize,
    heuristics: Option<(LocalSearch, Cover)>,
}

/// The best stable set, sorted, and an upper bound.
///
/// With a `question`, it stops once the set is that large or the bound is smaller.
pub(crate) fn solve(
    graph: &Graph,
    question: Option<usize>,
    monitor: &Monitor,
) -> (Vec<Node>, usize) {
    let kernel = Kernel::new(graph, monitor);
    let part = |graph: Mapped<Node>| {
        let best = first_fit(&graph, graph.nodes());
        Part { best, upper_bound: degree_bound(&graph), graph, heuristics: None }
    };
    if monitor.must_stop() {
        let best = first_fit(&kernel.graph, kernel.graph.nodes());
        return (kernel.lift(best), kernel.offset + degree_bound(&kernel.graph));
    }
    let mut parts: Vec<Part> = kernel.components().into_iter().map(part).collect();
    let mut lower = kernel.offset + parts.iter().map(|part| part.best.len()).sum::<usize>();
    let mut upper = kernel.offset + parts.iter().map(|part| part.upper_bound).sum::<usize>();

    let mut slice = FIRST_SLICE;
    'rounds: while lower < upper {
        let mut open_count = parts.iter().filter(|part| part.is_open()).count();
        let is_only = open_count == 1;
        for part in parts.iter_mut().filter(|part| part.is_open()) {
            if question.is_some_and(|size| lower >= size || upper < size) || monitor.must_stop() {
                break 'rounds;
            }
            let others = (lower - part.best.len(), upper - part.upper_bound);
            // With the other parts settled, a question says exactly what this one must reach.
            let needed = question.filter(|_| is_only).map(|size| size - others.0);
            let share = monitor.budget.remaining().map(|left| left / open_count as u32);
            let report = |best: usize, bound: usize| {
                monitor.report(|| ((others.0 + best) as f64, (others.1 + bound) as f64, 0))
            };
            part.advance(slice, share, needed, &report, monitor);
            (lower, upper) = (others.0 + part.best.len(), others.1 + part.upper_bound);
            open_count -= 1;
        }
        slice = slice.saturating_mul(4);
    }
    let set = parts.iter().flat_map(|part| part.graph.ids(&part.best)).collect();
    (kernel.lift(set), upper)
}

/// The nodes outside a stable set must cover all edges.
fn degree_bound(graph: &Graph) -> usize {
    graph.node_count() - graph.edge_count().div_ceil(graph.max_degree().max(1))
}

impl Part {
    fn is_open(&self) -> bool {
        self.best.len() < self.upper_bound
    }

    /// One round, of about `slice` for each method, within a `share` of the time limit.
    fn advance(
        &mut self,
        slice: Duration,
        share: Option<Duration>,
        needed: Option<usize>,
        report: &(dyn Fn(usize, usize) + Sync),
        monitor: &Monitor,
    ) {
        let (size, as_matrix) = (self.graph.node_count(), suits_matrix(&self.graph));
        if size <= 64 {
            return self.prove(true, needed, report, monitor, None);
        }
        // With only one method to try, short attempts serve only to clear the easy parts first.
        let last_slice = if as_matrix { FIRST_SLICE } else { LAST_SLICE };
        let is_last = slice > last_slice || share.is_some_and(|share| slice * 8 > share);
        // A proof for a large kernel is unlikely, so there the time is better spent on the bounds.
        let heuristic_time = match share {
            Some(share) if is_last && size > MOST_MATRIX_NODES && !as_matrix => share * 3 / 4,
            Some(share) if is_last => (share / 8).min(slice),
            _ if as_matrix => slice / 8,
            _ => slice / 2,
        };
        let round = monitor.within(share, None);
        self.tighten(needed, report, &monitor.within(Some(heuristic_time), None));
        if !is_last && !as_matrix && size <= MOST_MATRIX_NODES {
            self.prove(true, needed, report, &round, Some(slice));
        }
        self.prove(as_matrix, needed, report, &round, (!is_last).then_some(slice));
        monitor.add_branches(round.stats().branches);
    }

    /// Runs the heuristics until time is up, or they have had a fair try at a small graph.
    fn tighten(&mut self, needed: Option<usize>, report: &dyn Fn(usize, usize), timer: &Monitor) {
        let graph = &self.graph;
        let (search, cover) = self
            .heuristics
            .get_or_insert_with(|| (LocalSearch::new(graph, timer.seed), Cover::new(graph)));
        'time: loop {
            for _ in 0..graph.node_count().div_ceil(64) {
                self.upper_bound = self.upper_bound.min(cover.len());
                let best = search.best_size().max(self.best.len());
                report(best, self.upper_bound);
                if best >= self.upper_bound.min(needed.unwrap_or(usize::MAX)) || timer.must_stop() {
                    break 'time;
                }
                (0..64).for_each(|_| search.step(graph));
            }
            cover.improve(graph);
        }
        if search.best_size() > self.best.len() {
            self.best = search.best();
        }
    }

    fn prove(
        &mut self,
        as_matrix: bool,
        needed: Option<usize>,
        report: &(dyn Fn(usize, usize) + Sync),
        monitor: &Monitor,
        time: Option<Duration>,
    ) {
        let floor = needed.unwrap_or(self.best.len() + 1).max(self.best.len() + 1);
        let ceiling = self.upper_bound.min(needed.unwrap_or(usize::MAX));
        if floor > ceiling || monitor.must_stop() {
            return;
        }
        let bounds = (self.best.len(), self.upper_bound);
        let observer = |_| report(bounds.0, bounds.1);
        let attempt = monitor.within(time, Some(&observer));
        let found = if as_matrix {
            let (found, bound) = by_matrix(&self.graph, floor, ceiling, &attempt);
            self.upper_bound = self.upper_bound.min(bound);
            found
        } else {
            let is_long = time.is_none_or(|time| time > 4 * FIRST_SLICE);
            // Branches are uneven, so split far more finely than there are threads.
            let threads = if is_long { (rayon::current_num_threads() - 1) << 10 } else { 1 };
            let (_, cover) = self.heuristics.as_ref().expect("the heuristics run before any proof");
            by_branching(&self.graph, cover, &[], floor, ceiling, threads, &attempt)
        };
        monitor.add_branches(attempt.stats().branches);
        self.best = found.unwrap_or(std::mem::take(&mut self.best));
        if attempt.status() == graphsieve_graph::Status::Optimal && self.best.len() < ceiling {
            self.upper_bound = self.upper_bound.min(self.best.len().max(floor - 1));
        }
    }
}

//! The two ways to a proof: branch and reduce, and the clique search on a bit matrix.

use std::cmp::Reverse;

use graphsieve_graph::{Graph, Node};

use super::cover::Cover;
use super::kernel::Kernel;
use super::shrinking::Marks;
use super::small::SmallSolver;
use crate::clique::plan::{Plan, Wanted};
use crate::clique::subproblem::{Subproblem, Value};
use crate::clique::team::{Goal, Pass};
use crate::monitor::Monitor;

/// Whether the clique search is the better way for this graph.
pub(crate) fn suits_matrix(graph: &Graph) -> bool {
    graph.node_count() <= crate::tune(25, 150)
        || graph.density() >= crate::tune(26, 100) as f64 / 1000.0
}

/// The best stable set of at least `floor` nodes that the clique search finds, and a bound on all
/// sets. Unless the monitor stopped it, no set of at least `floor` nodes is better.
pub(crate) fn by_matrix(
    graph: &Graph,
    floor: usize,
    ceiling: usize,
    monitor: &Monitor,
) -> (Option<Vec<Node>>, usize) {
    if let Some(best) = SmallSolver::with_simd(monitor.simd).solve(graph) {
        let size = best.len();
        return ((size >= floor).then_some(best), size);
    }
    let (target, whole) = (floor as Value, Subproblem::of_stable_sets(graph));
    let plan = Plan::of_matrix(whole, Wanted { floor: target, ties: false }, monitor);
    let goal = Goal::Improve { enough: plan.upper_bound.min(ceiling as Value) };
    let outcome =
        Pass { plan: &plan, monitor, goal, target, shard: None, shown: &|size| size as f64 }.run();
    ((outcome.best_value >= target).then_some(outcome.best), plan.upper_bound as usize)
}

/// A largest stable set of a connected kernel if it has at least `floor` nodes; a set of `ceiling`
/// nodes is good enough. If the monitor stops it, a set returned is valid but may not be largest.
///
/// `threads` is how many threads this call may keep busy.
pub(crate) fn by_branching(
    graph: &Graph,
    floor: usize,
    ceiling: usize,
    threads: usize,
    monitor: &Monitor,
) -> Option<Vec<Node>> {
    if suits_matrix(graph) {
        return by_matrix(graph, floor, ceiling, monitor).0;
    }
    monitor.add_branches(1);
    monitor.report(|| (floor as f64, ceiling as f64, 0));
    // Case i takes hub i and drops those before it; the last case drops all. One hub is the usual
    // two-way branch, and more keep the recursion on a large graph shallow.
    let hubs = branching_nodes(graph, 1 + (graph.edge_count() / 8192).min(graph.node_count() / 8));
    let case = |at: usize, floor: usize| {
        let kernel = match hubs.get(at) {
            Some(&hub) => Kernel::new(graph, &[hub], &hubs[..at], monitor),
            None if at == 1 => Kernel::new(graph, &[], &with_mirrors(graph, hubs[0]), monitor),
            None => Kernel::new(graph, &[], &hubs, monitor),
        };
        solve_kernel(&kernel, floor, threads / 2, monitor)
    };
    if threads > 1 && hubs.len() == 1 {
        let (without, with) = rayon::join(|| case(1, floor), || case(0, floor));
        return without.into_iter().chain(with).max_by_key(Vec::len);
    }
    let mut best: Option<Vec<Node>> = None;
    for at in (0..=hubs.len()).rev() {
        let floor = best.as_ref().map_or(floor, |best| best.len() + 1);
        if floor > ceiling || monitor.must_stop() {
            break;
        }
        best = case(at, floor).or(best);
    }
    best
}

fn solve_kernel(
    kernel: &Kernel,
    floor: usize,
    threads: usize,
    monitor: &Monitor,
) -> Option<Vec<Node>> {
    let parts = kernel.components();
    let mut covers: Vec<Cover> = parts.iter().map(|part| Cover::new(part)).collect();
    let spare = |covers: &[Cover]| {
        (kernel.offset + covers.iter().map(Cover::len).sum::<usize>()).checked_sub(floor)
    };
    for _ in 0..crate::tune(27, 3) {
        spare(&covers)?;
        covers.iter_mut().zip(&parts).for_each(|(cover, part)| cover.improve(part));
    }
    // How far the parts together may fall short of their bounds.
    let mut spare = spare(&covers)?;
    let mut set = Vec::new();
    for (part, bound) in parts.iter().zip(covers.iter().map(Cover::len)) {
        let found = by_branching(part, bound.saturating_sub(spare), bound, threads, monitor)?;
        spare -= bound - found.len();
        set.extend(part.ids(&found));
    }
    Some(kernel.lift(set))
}

/// Nodes of highest degree. A single one is the one with fewest edges among its neighbours.
fn branching_nodes(graph: &Graph, count: usize) -> Vec<Node> {
    let mut nodes: Vec<Node> = graph.nodes().collect();
    if count > 1 {
        nodes.sort_by_key(|&node| Reverse(graph.degree(node)));
        nodes.truncate(count);
        return nodes;
    }
    let (top, mut marks) = (graph.max_degree(), Marks::default());
    let inner_arcs = |&node: &Node| {
        marks.clear(graph.node_count());
        marks.extend(graph.neighbors(node));
        graph
            .neighbors(node)
            .iter()
            .flat_map(|&v| graph.neighbors(v))
            .filter(|&&v| marks.has(v))
            .count()
    };
    nodes
        .into_iter()
        .filter(|&node| graph.degree(node) == top)
        .min_by_key(inner_arcs)
        .into_iter()
        .collect()
}

/// `node` and its mirrors: those at distance two that miss only a clique of its neighbours.
///
/// If no largest set has `node`, each has two of its neighbours, and so none of the mirrors.
fn with_mirrors(graph: &Graph, node: Node) -> Vec<Node> {
    let neighbors = graph.neighbors(node);
    let mut near: Vec<Node> = neighbors.iter().flat_map(|&v| graph.neighbors(v)).copied().collect();
    near.sort_unstable();
    near.dedup();
    let mut missed: Vec<Node> = Vec::new();
    near.retain(|&other| {
        missed.clear();
        let extends_clique = |&v: &Node| {
            missed.push(v);
            missed.iter().all(|&u| u == v || graph.has_edge(u, v))
        };
        !graph.has_edge(node, other)
            && neighbors.iter().filter(|&&v| !graph.has_edge(other, v)).all(extends_clique)
    });
    near
}

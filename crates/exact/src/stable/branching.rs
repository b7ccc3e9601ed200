//! The two ways to a proof: branch and reduce, and the clique search on a bit matrix.

use std::cmp::Reverse;

use graphsieve_graph::{Graph, Mapped, Node};

use super::cover::Cover;
use super::demand::Demand;
use super::kernel::Kernel;
use super::reduction::Reducer;
use super::shrinking::Marks;
use super::small::SmallSolver;
use crate::clique::plan::{Plan, Wanted};
use crate::clique::subproblem::{Subproblem, Value};
use crate::clique::team::{Goal, Pass};
use crate::monitor::Monitor;

/// Up to this size, a bit matrix is cheap even for a sparse graph.
pub(crate) const MOST_MATRIX_NODES: usize = 2048;
const COVER_PASSES: usize = 5;

/// Whether the clique search is the better way for this graph.
///
/// Reductions feed on uneven degrees, so a graph with even ones suits a matrix at a lower density.
pub(crate) fn suits_matrix(graph: &Graph) -> bool {
    let (nodes, arcs) = (graph.node_count() as f64, graph.targets().len() as f64);
    let squares: f64 = graph.nodes().map(|node| (graph.degree(node) as f64).powi(2)).sum();
    let has_even_degrees = squares * nodes <= 1.15 * arcs * arcs;
    graph.node_count() <= 100 || graph.density() >= if has_even_degrees { 0.04 } else { 0.4 }
}

/// The best stable set of at least `floor` nodes that the clique search finds, and a bound on all
/// sets. Unless the monitor stopped it, no set of at least `floor` nodes is better.
#[inline(never)]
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
    let Some(whole) = Subproblem::of_stable_sets(graph, monitor) else {
        return (None, graph.node_count());
    };
    let target = floor as Value;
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
    cover: &Cover,
    demands: &[Demand],
    floor: usize,
    ceiling: usize,
    threads: usize,
    monitor: &Monitor,
) -> Option<Vec<Node>> {
    if suits_matrix(graph) {
        return by_matrix(graph, floor, ceiling, monitor).0;
    }
    if graph.node_count() <= MOST_MATRIX_NODES && cover.refutes(graph, floor, monitor.simd) {
        return None;
    }
    monitor.add_branches(1);
    monitor.report(|| (floor as f64, ceiling as f64, 0));
    // Case i takes hub i and drops those before it; the last case drops all. One hub is the usual
    // two-way branch, and more keep the recursion on a large graph shallow.
    let size = graph.node_count();
    let hubs = branching_nodes(
        graph,
        1 + ((size / 1500).pow(2) + graph.edge_count() / 200_000).min(size / 8),
    );
    let mirrors = if let [hub] = hubs[..] { mirrors(graph, hub) } else { Vec::new() };
    let case = |at: usize, floor: usize| {
        let mut reducer = Reducer::new(graph, demands.to_vec());
        for &hub in &hubs[..at] {
            let count = if mirrors.is_empty() { 1 } else { 2 };
            reducer.demands.push(Demand::new(graph.neighbors(hub).to_vec(), count));
            mirrors.iter().chain([&hub]).for_each(|&node| reducer.graph.remove(node));
        }
        if let Some(&hub) = hubs.get(at) {
            // With mirrors, ties go to this case instead of the later ones.
            if mirrors.is_empty() {
                reducer.demands.extend(Demand::against_swaps(graph, hub));
            }
            reducer.take(hub);
        }
        solve_kernel(&Kernel::of_branch(reducer, monitor)?, cover, floor, threads / 2, monitor)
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

/// `outer` covers the graph that the kernel came from, and passes its gains on.
fn solve_kernel(
    kernel: &Kernel,
    outer: &Cover,
    floor: usize,
    threads: usize,
    monitor: &Monitor,
) -> Option<Vec<Node>> {
    let parts = kernel.components();
    let inherit = |part: &Mapped<Node>| {
        let origin = |node| kernel.origin(part.id(node));
        Cover::guided(part, |node| origin(node).map_or(usize::MAX, |id| outer.clique_of(id)))
    };
    let mut covers: Vec<Cover> = parts.iter().map(inherit).collect();
    let spare = |covers: &[Cover]| {
        (kernel.offset + covers.iter().map(Cover::len).sum::<usize>()).checked_sub(floor)
    };
    for _ in 0..COVER_PASSES {
        spare(&covers)?;
        covers.iter_mut().zip(&parts).for_each(|(cover, part)| cover.improve(part));
    }
    // How far the parts together may fall short of their bounds.
    let mut spare = spare(&covers)?;
    let mut set = Vec::new();
    for (part, cover) in parts.iter().zip(&covers) {
        let bound = cover.len();
        let demands: Vec<_> =
            kernel.demands.iter().filter_map(|demand| demand.within(part.id_map())).collect();
        let found = by_branching(
            part,
            cover,
            &demands,
            bound.saturating_sub(spare),
            bound,
            threads,
            monitor,
        )?;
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

/// The nodes at distance two that miss only a clique of `node`'s neighbours.
///
/// If no largest set has `node`, each has two of its neighbours, and so none of the mirrors.
fn mirrors(graph: &Graph, node: Node) -> Vec<Node> {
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
        other != node
            && !graph.has_edge(node, other)
            && neighbors.iter().filter(|&&v| !graph.has_edge(other, v)).all(extends_clique)
    });
    near
}

#[cfg(test)]
mod tests {
    use graphsieve_graph::generate;

    use super::*;
    use crate::monitor::Controls;
    use crate::verify_stable_set;

    /// The public search often settles a graph before it branches, so this calls both ways directly.
    #[test]
    fn branching_agrees_with_the_matrix_search() {
        for seed in 0..12 {
            let graph = match seed % 3 {
                0 => generate::gnm(170, 450, seed),
                1 => generate::watts_strogatz(190, 8, 0.05, seed),
                _ => generate::random_geometric(200, 0.15, seed).map(|(graph, _)| graph),
            };
            let (graph, monitor) = (graph.unwrap(), Controls::default().start());
            let alpha = by_matrix(&graph, 0, usize::MAX, &monitor).0.unwrap().len();
            for threads in [1, 8] {
                let set = by_branching(
                    &graph,
                    &Cover::new(&graph),
                    &[],
                    alpha - 2,
                    usize::MAX,
                    threads,
                    &monitor,
                )
                .unwrap();
                assert_eq!((set.len(), verify_stable_set(&graph, &set)), (alpha, Ok(())));
                assert_eq!(
                    by_branching(
                        &graph,
                        &Cover::new(&graph),
                        &[],
                        alpha + 1,
                        usize::MAX,
                        threads,
                        &monitor
                    ),
                    None
                );
            }
        }
    }
}

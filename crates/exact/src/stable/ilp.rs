//! The stable set as an integer program.

use graphsieve_graph::{Graph, Node, Status};

use super::StableSearch;
use super::greedy::first_fit;
use super::highs_run::{self, Packing};
use super::kernel::Kernel;
use super::local_search::improve_stable_set;
use crate::clique::greedy::keep_common;
use crate::monitor::Monitor;
use crate::weights::Grid;
use crate::{SearchError, Solution, Weight, WeightedSolution, verify_stable_set};

/// Which integer program to solve. Both have a binary variable for each node.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Formulation {
    /// The textbook model: one constraint for each edge, and nothing else.
    Edges,
    /// One constraint for each clique of a cover of the edges, after the reductions, from a warm
    /// start. Its relaxation is never weaker.
    #[default]
    Cliques,
}

/// A stable set, and an upper bound in the units of the weights that were passed.
struct Outcome {
    set: Vec<Node>,
    /// `None` if the set is optimal.
    dual_bound: Option<f64>,
}

impl StableSearch<'_> {
    /// One largest stable set, by integer programming with HiGHS on one thread.
    ///
    /// The set is verified. The upper bound is HiGHS's dual bound, so unlike the search's it rests
    /// on floating-point arithmetic. Time is exponential at worst.
    ///
    /// ```
    /// # use graphsieve_exact::stable::{Formulation, StableSearch};
    /// let pentagon = graphsieve_graph::Graph::from_edges(5, (0..5).map(|v| (v, (v + 1) % 5)))?;
    /// assert_eq!(StableSearch::new(&pentagon).ilp(Formulation::Edges)?.size(), 2);
    /// # Ok::<(), graphsieve_exact::SearchError>(())
    /// ```
    pub fn ilp(&self, formulation: Formulation) -> Result<Solution, SearchError> {
        let best = self.heaviest_by_ilp(&vec![1u32; self.graph.node_count()], formulation)?;
        let WeightedSolution { nodes, upper_bound, status, stats, .. } = best;
        Ok(Solution { nodes, upper_bound: upper_bound as usize, status, stats })
    }

    /// One stable set of greatest total weight, like [`ilp`](Self::ilp).
    ///
    /// A negative or non-finite weight is an error. Sets whose weights differ by less than about
    /// 10⁻⁹ of the largest weight may be taken as equal.
    pub fn heaviest_by_ilp<W: Weight>(
        &self,
        weights: &[W],
        formulation: Formulation,
    ) -> Result<WeightedSolution<W::Total>, SearchError> {
        let monitor = self.controls.start();
        let grid = Grid::new(self.graph, weights)?;
        // Small integers go in as they are, which lets HiGHS round its bounds.
        let unit =
            grid.values.iter().max().map_or(1, |&largest| (largest >> 40).next_power_of_two());
        let shown = |cost: f64| grid.real::<W>((cost * unit as f64) as u128);
        let outcome = solve(self.graph, &grid.values, unit as f64, formulation, &shown, &monitor)?;
        verify_stable_set(self.graph, &outcome.set)?;

        let weight = outcome.set.iter().map(|&node| grid.values[node as usize]).sum();
        let bound = outcome
            .dual_bound
            .map_or(weight, |bound| ((bound * (1.0 + 1e-9) + 1e-6) * unit as f64) as u128);
        let bound = bound.clamp(weight, grid.values.iter().sum());
        Ok(WeightedSolution {
            nodes: outcome.set,
            weight: grid.total::<W>(weight),
            upper_bound: grid.total::<W>(bound),
            status: if bound == weight { Status::Optimal } else { monitor.status() },
            stats: monitor.stats(),
        })
    }
}

/// Reduces if the formulation says so, and solves the rest.
fn solve(
    graph: &Graph,
    weights: &[u128],
    unit: f64,
    formulation: Formulation,
    shown: &dyn Fn(f64) -> f64,
    monitor: &Monitor,
) -> Result<Outcome, SearchError> {
    let costs = |nodes: &[Node]| -> Vec<f64> {
        nodes.iter().map(|&v| weights[v as usize] as f64 / unit).collect()
    };
    let all: Vec<Node> = graph.nodes().collect();
    if formulation == Formulation::Edges {
        return solve_model(graph, costs(&all), 0.0, formulation, shown, monitor);
    }
    if weights.windows(2).all(|pair| pair[0] == pair[1]) && !all.is_empty() {
        let (kernel, cost) = (Kernel::new(graph, monitor), costs(&[0])[0]);
        let (costs, base) = (vec![cost; kernel.graph.node_count()], cost * kernel.offset as f64);
        let outcome = solve_model(&kernel.graph, costs, base, formulation, shown, monitor)?;
        return Ok(Outcome { set: kernel.lift(outcome.set), ..outcome });
    }
    let (mut set, rest) = take_heavy_nodes(graph, weights);
    let base = costs(&set).iter().sum();
    let part = graph.induced(&rest)?;
    let outcome = solve_model(&part, costs(&rest), base, formulation, shown, monitor)?;
    set.extend(part.ids(&outcome.set));
    set.sort_unstable();
    Ok(Outcome { set, ..outcome })
}

/// Takes nodes that weigh as much as all their remaining neighbours. Gives those, and what is left.
fn take_heavy_nodes(graph: &Graph, weights: &[u128]) -> (Vec<Node>, Vec<Node>) {
    let weight = |node: Node| weights[node as usize];
    let mut around: Vec<u128> =
        graph.nodes().map(|v| graph.neighbors(v).iter().copied().map(weight).sum()).collect();
    let mut gone = vec![false; graph.node_count()];
    let (mut taken, mut unchecked): (Vec<Node>, Vec<Node>) = (Vec::new(), graph.nodes().collect());
    while let Some(node) = unchecked.pop() {
        if gone[node as usize] || weight(node) < around[node as usize] {
            continue;
        }
        taken.push(node);
        for &leaving in graph.neighbors(node).iter().chain([&node]) {
            if !std::mem::replace(&mut gone[leaving as usize], true) {
                graph
                    .neighbors(leaving)
                    .iter()
                    .for_each(|&v| around[v as usize] -= weight(leaving));
                unchecked.extend(graph.neighbors(leaving));
            }
        }
    }
    (taken, graph.nodes().filter(|&node| !gone[node as usize]).collect())
}

/// `base` is the worth of what the reductions took, which the bound includes.
fn solve_model(
    graph: &Graph,
    costs: Vec<f64>,
    base: f64,
    formulation: Formulation,
    shown: &dyn Fn(f64) -> f64,
    monitor: &Monitor,
) -> Result<Outcome, SearchError> {
    let worth = |set: &Vec<Node>| set.iter().map(|&node| costs[node as usize]).sum::<f64>();
    let better = |first: Vec<Node>, second: Vec<Node>| {
        if worth(&first) >= worth(&second) { first } else { second }
    };
    let merit = |node: Node| costs[node as usize] / (graph.degree(node) + 1) as f64;
    let mut order: Vec<Node> = graph.nodes().collect();
    order.sort_by(|&u, &v| merit(v).total_cmp(&merit(u)));
    let mut start = first_fit(graph, order);

    let is_strong = formulation == Formulation::Cliques && !monitor.must_stop();
    let cliques = if is_strong {
        let steps = (20 * graph.node_count()).min((1 << 21) / (1 + graph.max_degree()));
        start = better(start, improve_stable_set(graph, steps, monitor.seed));
        cover_edges(graph, monitor)
    } else {
        graph.edges().map(|(u, v)| vec![u, v]).collect()
    };
    let total: f64 = costs.iter().sum();
    let packing =
        Packing { weights: costs.clone(), cliques, warm_start: is_strong.then(|| start.clone()) };
    let findings = highs_run::run(packing, monitor, |findings| {
        let bounds = [findings.objective.max(worth(&start)), findings.dual_bound.min(total)];
        monitor.report(|| (shown(base + bounds[0]), shown(base + bounds[1]), 0));
    })?;
    monitor.add_branches(findings.branches);
    let mut set = better(findings.set, start);
    set.sort_unstable();
    Ok(Outcome {
        set,
        dual_bound: (!findings.is_optimal).then_some(base + findings.dual_bound.min(total)),
    })
}

/// Maximal cliques that cover every edge, unless the monitor stops it.
fn cover_edges(graph: &Graph, monitor: &Monitor) -> Vec<Vec<Node>> {
    let place = |u: Node, v: Node| {
        graph.offsets()[u as usize] + graph.neighbors(u).partition_point(|&w| w < v)
    };
    let mut covered = vec![false; graph.targets().len()];
    let mut cliques = Vec::new();
    for (u, v) in graph.edges() {
        if covered[place(u, v)] {
            continue;
        }
        if monitor.must_stop() {
            break;
        }
        let (short, long) = if graph.degree(u) < graph.degree(v) { (u, v) } else { (v, u) };
        let (mut clique, mut candidates) = (vec![u, v], graph.neighbors(short).to_vec());
        keep_common(&mut candidates, graph.neighbors(long));
        while let Some(&next) =
            candidates.iter().find(|&&w| !covered[place(u, w)]).or(candidates.first())
        {
            clique.push(next);
            keep_common(&mut candidates, graph.neighbors(next));
        }
        for &first in &clique {
            clique
                .iter()
                .filter(|&&second| second != first)
                .for_each(|&second| covered[place(first, second)] = true);
        }
        cliques.push(clique);
    }
    cliques
}

//! Scores that say how central each node is.

use graphsieve_graph::{Budget, Graph, Node};
use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::Result;
use super::bfs::{Context, Distances, Queue};
use super::error::check_budget;

/// Fewer nodes than this are not worth a thread.
const TASK_NODES: usize = 1 << 12;

const UNLIMITED: &str = "an unlimited budget never runs out";

/// PageRank with damping 0.85, to within 10⁻⁴ in total. The scores sum to 1.
///
/// It takes O(n + m) time for each of at most 70 rounds, and O(n) space.
///
/// ```
/// let star = graphsieve_graph::Graph::from_edges(4, [(0, 1), (0, 2), (0, 3)])?;
/// assert!((graphsieve_exact::landmark::pagerank(&star)[0] - 0.4797).abs() < 1e-3);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn pagerank(graph: &Graph) -> Vec<f64> {
    pagerank_within(graph, &Budget::unlimited()).expect(UNLIMITED)
}

pub(super) fn pagerank_within(graph: &Graph, budget: &Budget) -> Result<Vec<f64>> {
    const DAMPING: f64 = 0.85;
    const TOLERANCE: f64 = 1e-4;
    // Isolated nodes restart uniformly, which only scales the scores.
    let mut scores = vec![1.0; graph.node_count()];
    loop {
        check_budget(budget)?;
        let share = |(score, v)| score / graph.degree(v).max(1) as f64;
        let shares: Vec<f64> = scores.iter().zip(graph.nodes()).map(share).collect();
        let received = |v| graph.neighbors(v).iter().map(|&u| shares[u as usize]).sum::<f64>();
        let nodes = graph.nodes().into_par_iter().with_min_len(TASK_NODES);
        let next: Vec<f64> = nodes.map(|v| 1.0 - DAMPING + DAMPING * received(v)).collect();
        let change: f64 = next.iter().zip(&scores).map(|(new, old)| (new - old).abs()).sum();
        let total: f64 = next.iter().sum();
        if change * DAMPING / (1.0 - DAMPING) <= TOLERANCE * total {
            return Ok(next.into_iter().map(|score| score / total).collect());
        }
        scores = next;
    }
}

fn sample_nodes(graph: &Graph, samples: usize, seed: u64) -> Vec<Node> {
    let (mut random, nodes) = (Xoshiro256PlusPlus::seed_from_u64(seed), graph.node_count());
    index::sample(&mut random, nodes, samples.min(nodes)).iter().map(|v| v as Node).collect()
}

/// An estimate of harmonic closeness: the mean of 1 / distance to `samples` random nodes, with 0
/// for the node itself and those that it cannot reach. It is exact with n samples.
///
/// It takes O(samples × (n + m)) time and O(samples × n) space.
///
/// ```
/// let path = graphsieve_graph::generate::grid(&[3], false)?;
/// assert_eq!(graphsieve_exact::landmark::sampled_closeness(&path, 3, 0)?[0], 0.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sampled_closeness(graph: &Graph, samples: usize, seed: u64) -> Result<Vec<f64>> {
    closeness_within(graph, samples, seed, &Budget::unlimited())
}

pub(super) fn closeness_within(
    graph: &Graph,
    samples: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Vec<f64>> {
    let sources = sample_nodes(graph, samples, seed);
    let context = Context { budget: budget.clone(), ..Context::new(graph) };
    let distances = Distances::search(&context, &sources)?;
    let closeness = |v| {
        let reached = (0..sources.len()).filter_map(|at| distances.get(v, at).filter(|&d| d > 0));
        reached.fold(0.0, |sum, d| sum + 1.0 / f64::from(d)) / sources.len().max(1) as f64
    };
    Ok(graph.nodes().into_par_iter().with_min_len(TASK_NODES).map(closeness).collect())
}

/// An estimate of betweenness, the number of pairs whose shortest paths pass through each node, by
/// Brandes's method from `samples` random nodes. It is exact with n samples.
///
/// It takes O(samples × (n + m)) time, and O(n) space for each thread.
///
/// ```
/// let path = graphsieve_graph::generate::grid(&[4], false)?;
/// assert_eq!(graphsieve_exact::landmark::sampled_betweenness(&path, 4, 0), [0.0, 2.0, 2.0, 0.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn sampled_betweenness(graph: &Graph, samples: usize, seed: u64) -> Vec<f64> {
    betweenness_within(graph, samples, seed, &Budget::unlimited()).expect(UNLIMITED)
}

pub(super) fn betweenness_within(
    graph: &Graph,
    samples: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Vec<f64>> {
    let sources = sample_nodes(graph, samples, seed);
    let scale = graph.node_count() as f64 / (2 * sources.len()) as f64;
    let mut scores = vec![0.0; graph.node_count()];
    // Adding in the order of the sources gives the same sums at any thread count.
    for sources in sources.chunks(rayon::current_num_threads()) {
        check_budget(budget)?;
        let each: Vec<_> = sources.par_iter().map(|&source| dependencies(graph, source)).collect();
        for dependencies in each {
            scores.iter_mut().zip(dependencies).for_each(|(score, d)| *score += scale * d);
        }
    }
    Ok(scores)
}

/// For each node, how many others reach `source` through it.
fn dependencies(graph: &Graph, source: Node) -> Vec<f64> {
    let mut queue = Queue::new(graph);
    queue.search([source].into_iter());
    let distances = &queue.distances;
    let parents = |v: Node| {
        let neighbors = graph.neighbors(v).iter().map(|&u| u as usize);
        neighbors.filter(move |&u| distances[u] < distances[v as usize])
    };
    let levels =
        || queue.order[1..].chunk_by(|&u, &v| distances[u as usize] == distances[v as usize]);
    // Path counts overflow on grids, so each level is scaled to a largest count of 1.
    let mut paths = vec![1.0; graph.node_count()];
    let mut inflow = paths.clone();
    for level in levels() {
        level.iter().for_each(|&v| inflow[v as usize] = parents(v).map(|u| paths[u]).sum());
        let largest = level.iter().map(|&v| inflow[v as usize]).fold(0.0, f64::max);
        level.iter().for_each(|&v| paths[v as usize] = (inflow[v as usize] / largest).max(1e-290));
    }
    let mut dependencies = vec![0.0; graph.node_count()];
    for &v in queue.order[1..].iter().rev() {
        let share = (1.0 + dependencies[v as usize]) / inflow[v as usize];
        parents(v).for_each(|u| dependencies[u] += paths[u] * share);
    }
    dependencies[source as usize] = 0.0;
    dependencies
}

#[cfg(test)]
mod tests {
    use graphsieve_graph::{CancelToken, generate};

    use super::*;
    use crate::landmark::LandmarkError;

    #[test]
    fn every_score_stops_when_cancelled() {
        let (graph, token) = (generate::gnm(50, 200, 1).unwrap(), CancelToken::new());
        token.cancel();
        let budget = Budget::start(None, Some(token));
        for outcome in [
            pagerank_within(&graph, &budget),
            closeness_within(&graph, 8, 0, &budget),
            betweenness_within(&graph, 8, 0, &budget),
        ] {
            assert!(matches!(outcome, Err(LandmarkError::Cancelled)));
        }
    }
}

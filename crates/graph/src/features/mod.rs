//! Numbers that describe each node's surroundings, as the input of a learned model.
//!
//! None needs exact search, and all are the same at any thread count. `survey` copies the inner
//! neighbours of each node, in a degeneracy order, into a small bit matrix (`neighborhood`), and
//! reads triangles, local cores and greedy cliques from it. `truss` peels edges.
//!
//! ```
//! use graphsieve_graph::Graph;
//! use graphsieve_graph::features::{Feature, node_features};
//!
//! let triangle_with_tail = Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
//! let table = node_features(&triangle_with_tail, &[Feature::Clustering, Feature::Core]);
//! assert_eq!(table.column(0).to_vec(), [1.0, 1.0, 1.0 / 3.0, 0.0]);
//! assert_eq!(table.column(1).to_vec(), [1.0, 1.0, 1.0, 0.5]);
//! # Ok::<(), graphsieve_graph::GraphError>(())
//! ```

mod names;
mod neighborhood;
mod survey;
mod truss;

pub use names::{Feature, UnknownFeature};
use ndarray::Array2;
use rayon::prelude::*;
use survey::{Depth, Survey};

use crate::{Budget, Graph, Node};

const UNLIMITED: &str = "an unlimited budget never runs out";

/// A row for each node and a column for each of `features`. Every value is finite.
///
/// With degeneracy d it takes O(n + m · d) time, times a logarithm with [`Feature::Truss`], and
/// O(n + m) space beside the result. It uses the current rayon pool.
pub fn node_features(graph: &Graph, features: &[Feature]) -> Array2<f32> {
    node_features_within(graph, features, &Budget::unlimited()).expect(UNLIMITED)
}

/// Like [`node_features`], but gives `None` once the budget has run out.
pub fn node_features_within(
    graph: &Graph,
    features: &[Feature],
    budget: &Budget,
) -> Option<Array2<f32>> {
    let depth = features.iter().map(|&feature| depth_of(feature)).max();
    let survey = Survey::new(graph, depth.unwrap_or(Depth::Cores), budget)?;
    let mut table = Array2::zeros((graph.node_count(), features.len()));
    for (&feature, mut cells) in features.iter().zip(table.columns_mut()) {
        let values = column(graph, feature, &survey, budget)?;
        cells.iter_mut().zip(values).for_each(|(cell, value)| *cell = value as f32);
    }
    Some(table)
}

/// The number of triangles through each node, in O(n + m · d) time for degeneracy d.
pub fn triangle_counts(graph: &Graph) -> Vec<u64> {
    survey(graph, Depth::Triangles).triangles
}

/// The share of each node's pairs of neighbours that are joined, or 0 without such a pair.
pub fn clustering_coefficients(graph: &Graph) -> Vec<f64> {
    clustering(graph, &triangle_counts(graph))
}

/// For each node, the largest k such that it has an edge in a subgraph whose every edge lies in
/// k − 2 triangles, or 1 without an edge. No clique through the node is larger.
///
/// O(n + m · d · log n) time for degeneracy d, and O(n + m) space.
///
/// ```
/// # use graphsieve_graph::{Graph, features::truss_numbers};
/// let graph = Graph::from_edges(5, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(truss_numbers(&graph), [3, 3, 3, 2, 1]);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn truss_numbers(graph: &Graph) -> Vec<u32> {
    truss::truss_numbers(graph, &triangle_counts(graph), &Budget::unlimited()).expect(UNLIMITED)
}

/// Each node's highest core number within any one node and the neighbours after it in a degeneracy
/// order. No clique through the node has more nodes than this plus one.
///
/// O(n + m · d) time for degeneracy d, and O(n + m) space.
pub fn neighborhood_cores(graph: &Graph) -> Vec<u32> {
    survey(graph, Depth::Cliques).local_cores
}

/// For each node, the size of the largest clique through it that greedy search finds.
///
/// Such a clique exists, but there may be a larger one. O(n + m · d) time for degeneracy d, and
/// O(n + m) space.
///
/// ```
/// # use graphsieve_graph::{Graph, features::greedy_clique_sizes};
/// let graph = Graph::from_edges(5, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(greedy_clique_sizes(&graph), [3, 3, 3, 2, 1]);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn greedy_clique_sizes(graph: &Graph) -> Vec<u32> {
    survey(graph, Depth::Restarts).clique_sizes
}

/// The size of one clique that exists, found among the innermost nodes at about a sixteenth of the
/// cost of [`greedy_clique_sizes`], and the core numbers. Gives `None` once the budget has run out.
pub fn quick_clique_size_and_cores(graph: &Graph, budget: &Budget) -> Option<(usize, Vec<u32>)> {
    survey::innermost_clique(graph, budget)
}

fn survey(graph: &Graph, depth: Depth) -> Survey {
    Survey::new(graph, depth, &Budget::unlimited()).expect(UNLIMITED)
}

fn depth_of(feature: Feature) -> Depth {
    use Feature::*;
    match feature {
        Degree | DegreeChiSquare | Core => Depth::Cores,
        Clustering | ClusteringChiSquare | Triangles | Truss => Depth::Triangles,
        NeighborhoodCore => Depth::Cliques,
        GreedyClique | GreedyGap | GreedyVotes | CoreSlack => Depth::Restarts,
    }
}

fn column(graph: &Graph, feature: Feature, survey: &Survey, budget: &Budget) -> Option<Vec<f64>> {
    if budget.exhausted().is_some() {
        return None;
    }
    let degrees = || over_largest(graph.nodes().map(|node| graph.degree(node) as f64));
    let shares = |counts: &[u32]| over_largest(counts.iter().map(|&count| count.into()));
    let best = || f64::from(survey.clique_sizes.iter().copied().max().unwrap_or(0));
    Some(match feature {
        Feature::Degree => degrees(),
        Feature::Clustering => clustering(graph, &survey.triangles),
        Feature::DegreeChiSquare => chi_square(graph, &degrees()),
        Feature::ClusteringChiSquare => chi_square(graph, &clustering(graph, &survey.triangles)),
        Feature::Core => shares(&survey.cores),
        Feature::Triangles => over_largest(survey.triangles.iter().map(|&count| count as f64)),
        Feature::Truss => shares(&truss::truss_numbers(graph, &survey.triangles, budget)?),
        Feature::NeighborhoodCore => shares(&survey.local_cores),
        Feature::GreedyClique => shares(&survey.clique_sizes),
        Feature::GreedyGap => {
            let best = best();
            survey.clique_sizes.iter().map(|&size| 1.0 / (1.0 + best - f64::from(size))).collect()
        }
        Feature::GreedyVotes => {
            over_largest(survey.votes.iter().map(|&votes| libm::log1p(votes as f64)))
        }
        Feature::CoreSlack => {
            let best = best();
            let slacks = survey.local_cores.iter().map(|&core| f64::from(core) + 1.5 - best);
            slacks.map(|slack| 0.5 + 0.5 * slack / (1.0 + slack.abs())).collect()
        }
    })
}

fn over_largest(values: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let largest = values.clone().fold(f64::MIN_POSITIVE, f64::max);
    values.map(|value| value / largest).collect()
}

fn clustering(graph: &Graph, triangles: &[u64]) -> Vec<f64> {
    let share = |(node, &triangles): (Node, &u64)| {
        let degree = graph.degree(node) as f64;
        if triangles == 0 { 0.0 } else { 2.0 * triangles as f64 / (degree * (degree - 1.0)) }
    };
    graph.nodes().zip(triangles).map(share).collect()
}

/// (o − e)²/e, where e is the mean over the node's neighbours, and 0 where that is 0.
fn chi_square(graph: &Graph, observed: &[f64]) -> Vec<f64> {
    let of_node = |node: Node| {
        let sum: f64 = graph.neighbors(node).iter().map(|&other| observed[other as usize]).sum();
        let expected = sum / graph.degree(node) as f64;
        if sum > 0.0 { (observed[node as usize] - expected).powi(2) / expected } else { 0.0 }
    };
    graph.nodes().into_par_iter().with_min_len(1 << 12).map(of_node).collect()
}

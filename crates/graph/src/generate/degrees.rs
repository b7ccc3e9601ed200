//! Models with uneven degrees.

use rand::RngExt;

use super::sampling::{failures, seeded};
use super::{Result, check_edges, check_nodes, check_non_negative, finish, require};
use crate::{Graph, GraphBuilder, Node};

/// The Chung–Lu graph: `u` and `v` are joined with probability
/// `min(1, weights[u] * weights[v] / total)`, so a weight is about the node's expected degree.
///
/// Skips through the nodes by falling weight (Miller and Hagberg), in O(n + m) time and space
/// after sorting the weights.
///
/// ```
/// # use graphsieve_graph::generate::{chung_lu, power_law_weights};
/// let graph = chung_lu(&power_law_weights(1000, 2.5, 8.0).unwrap(), 0).unwrap();
/// assert!(graph.degree(0) > 50);
/// ```
pub fn chung_lu(weights: &[f64], seed: u64) -> Result<Graph> {
    let nodes = weights.len();
    check_nodes("weights", nodes)?;
    weights.iter().try_for_each(|&weight| check_non_negative("weights", weight))?;
    let total: f64 = weights.iter().sum();
    check_non_negative("weights", total)?;
    check_edges("weights", weights.iter().map(|weight| weight.min(nodes as f64) / 2.0).sum())?;

    let mut falling: Vec<(f64, Node)> = weights.iter().copied().zip(0..).collect();
    falling.retain(|&(weight, _)| weight > 0.0);
    falling.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut rng, mut builder) = (seeded(seed), GraphBuilder::new());
    for (position, &(weight, u)) in falling.iter().enumerate() {
        let chance = |other: f64| (weight / total * other).min(1.0);
        let mut rest = &falling[position + 1..];
        // No later pair is likelier than the last one looked at: skip at its rate, then thin.
        let mut bound = rest.first().map_or(0.0, |next| chance(next.0));
        while bound > 0.0 {
            let skip = failures(&mut rng, libm::log1p(-bound)).min(rest.len() as u64) as usize;
            let Some((&(other, v), later)) = rest[skip..].split_first() else { break };
            if rng.random::<f64>() * bound < chance(other) {
                builder.push(u, v);
            }
            (bound, rest) = (chance(other), later);
        }
    }
    drop(falling);
    finish(builder, nodes)
}

/// Falling weights for [`chung_lu`] with the given mean, whose tail follows a power law.
///
/// `exponent` must exceed 1; real networks mostly have between 2 and 3. Near 2 and below, the
/// hubs' chances are capped at 1, and the graph's mean degree falls short. O(n) time and space.
pub fn power_law_weights(nodes: usize, exponent: f64, mean_degree: f64) -> Result<Vec<f64>> {
    check_nodes("nodes", nodes)?;
    require(exponent > 1.0, "exponent", || format!("{exponent} is not above 1"))?;
    check_non_negative("mean_degree", mean_degree)?;
    require(mean_degree <= nodes.saturating_sub(1) as f64, "mean_degree", || {
        format!("{mean_degree} is more than {nodes} nodes allow")
    })?;
    let power = -1.0 / (exponent - 1.0);
    let mut weights: Vec<f64> = (1..=nodes).map(|rank| libm::pow(rank as f64, power)).collect();
    let scale = mean_degree * nodes as f64 / weights.iter().sum::<f64>();
    weights.iter_mut().for_each(|weight| *weight *= scale);
    Ok(weights)
}

/// The Barabási–Albert graph: from a star on `attach + 1` nodes, each further node joins
/// `attach` distinct earlier ones, chosen in proportion to their degrees.
///
/// It has exactly `attach * (nodes - attach)` edges. O(n + m) expected time and space while
/// `attach` is small beside `nodes`.
///
/// ```
/// let graph = graphsieve_graph::generate::barabasi_albert(100, 3, 0).unwrap();
/// assert_eq!(graph.edge_count(), 3 * 97);
/// ```
pub fn barabasi_albert(nodes: usize, attach: usize, seed: u64) -> Result<Graph> {
    check_nodes("nodes", nodes)?;
    require((1..nodes).contains(&attach), "attach", || {
        format!("{attach} must be at least 1 and less than the {nodes} nodes")
    })?;
    check_edges("attach", attach as f64 * (nodes - attach) as f64)?;
    let mut edges = Vec::with_capacity(attach * (nodes - attach));
    edges.extend((1..=attach as Node).map(|leaf| [0, leaf]));
    let mut rng = seeded(seed);
    let mut last_chosen_by = vec![0; nodes];
    let mut drawn = Vec::with_capacity(attach);
    for node in attach as Node + 1..nodes as Node {
        // A uniform end of a uniform edge is a node in proportion to its degree.
        let ends = 2 * edges.len() as u64;
        let goal = edges.len() + attach;
        while edges.len() < goal {
            // Drawing all before testing any lets the cache misses overlap.
            let draw = |_| edges.as_flattened()[rng.random_range(0..ends) as usize];
            drawn.extend((edges.len()..goal).map(draw));
            for target in drawn.drain(..) {
                if std::mem::replace(&mut last_chosen_by[target as usize], node) != node {
                    edges.push([target, node]);
                }
            }
        }
    }
    let mut builder = GraphBuilder::new();
    builder.push_chunk(edges);
    finish(builder, nodes)
}

//! Models that treat all pairs alike.

use super::sampling::{Pairs, each_of_subset, each_pair_with_probability, pair_count, seeded};
use super::{Result, check_edges, check_nodes, check_probability, finish, require};
use crate::{Graph, GraphBuilder, Node};

/// The Erdős–Rényi graph G(n, p): each pair is an edge with the given probability.
///
/// Skips from edge to edge (Batagelj and Brandes), in O(n + m) time and space.
///
/// ```
/// let complete = graphsieve_graph::generate::gnp(5, 1.0, 0).unwrap();
/// assert_eq!(complete.edge_count(), 10);
/// ```
pub fn gnp(nodes: usize, probability: f64, seed: u64) -> Result<Graph> {
    Ok(planted_clique(nodes, probability, 0, seed)?.0)
}

/// The Erdős–Rényi graph G(n, m): uniform among the graphs with exactly `edges` edges.
///
/// Takes O(n + m) space, and that time plus one sort of the edges.
///
/// ```
/// assert_eq!(graphsieve_graph::generate::gnm(10, 44, 0).unwrap().edge_count(), 44);
/// ```
pub fn gnm(nodes: usize, edges: usize, seed: u64) -> Result<Graph> {
    check_nodes("nodes", nodes)?;
    let total = pair_count(nodes);
    require(edges as u64 <= total, "edges", || {
        format!("{nodes} nodes have room for {total} edges, not {edges}")
    })?;
    check_edges("edges", edges as f64)?;
    let (mut builder, mut pairs) = (GraphBuilder::new(), Pairs::default());
    each_of_subset(&mut seeded(seed), total, edges, |index| {
        let (u, v) = pairs.at(index);
        builder.push(u, v);
    });
    finish(builder, nodes)
}

/// G(n, p) with `size` random nodes joined into a clique. Returns those nodes too, sorted.
///
/// A small planted clique need not be a maximum one. O(n + m) time and space.
///
/// ```
/// let (graph, clique) = graphsieve_graph::generate::planted_clique(50, 0.1, 8, 0).unwrap();
/// assert!(graph.has_edge(clique[0], clique[7]));
/// ```
pub fn planted_clique(
    nodes: usize,
    probability: f64,
    size: usize,
    seed: u64,
) -> Result<(Graph, Vec<Node>)> {
    check_nodes("nodes", nodes)?;
    check_probability("probability", probability)?;
    require(size <= nodes, "size", || format!("a clique of {size} does not fit in {nodes} nodes"))?;
    check_edges("probability", pair_count(nodes) as f64 * probability)?;
    check_edges("size", pair_count(size) as f64)?;
    let (mut rng, mut builder) = (seeded(seed), GraphBuilder::new());
    each_pair_with_probability(&mut rng, nodes, probability, |u, v| builder.push(u, v));
    let mut clique = Vec::with_capacity(size);
    each_of_subset(&mut rng, nodes as u64, size, |node| clique.push(node as Node));
    for (position, &v) in clique.iter().enumerate() {
        clique[..position].iter().for_each(|&u| builder.push(u, v));
    }
    Ok((finish(builder, nodes)?, clique))
}

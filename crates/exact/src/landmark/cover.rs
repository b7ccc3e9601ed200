//! The default choice of landmarks: a greedy guess at which nodes cover the most shortest paths.
//!
//! The upper bound is exact if any shortest path meets a landmark, so the landmarks should cut up
//! the graph. A node scores for each neighbour, and more for one with few other ways out, which
//! sets true hubs above the members of cliques. A neighbour that is already a landmark counts for
//! nothing, since paths through it are covered.

use std::collections::BinaryHeap;

use graphsieve_graph::Node;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::bfs::Context;

/// What a neighbour of degree 1 counts for. Whole numbers keep the sums exact.
const LEAF_WORTH: f32 = 65536.0;

/// Scores that put the first `wanted` picks of each component in order.
pub(super) fn scores(context: &Context<'_>, wanted: usize, seed: u64) -> Vec<f64> {
    let graph = context.graph;
    // On a grid, low degrees only mark the rim, which is the worst place for a landmark.
    let is_regular = 2 * graph.max_degree() * graph.node_count() <= 3 * graph.targets().len();
    let ways_out = |v| if is_regular { 1 } else { graph.degree(v).max(1) };
    let worth = |v| (LEAF_WORTH / (ways_out(v) as f32).sqrt()) as u32;
    let worths: Vec<u32> = graph.nodes().map(worth).collect();
    let gain = |v| graph.neighbors(v).iter().map(|&u| u64::from(worths[u as usize])).sum();
    let mut gains: Vec<u64> = graph.nodes().map(gain).collect();

    // Random ties spread the landmarks over a regular graph.
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut scores = vec![0.0; graph.node_count()];
    let mut heap = BinaryHeap::<(u64, u32, Node)>::new();
    for members in context.components.iter() {
        heap.clear();
        heap.extend(members.iter().map(|&v| (gains[v as usize], random.random(), v)));
        let mut left = wanted;
        while let Some((gain, tie, v)) = heap.pop().filter(|_| left > 0) {
            if gain > gains[v as usize] {
                heap.push((gains[v as usize], tie, v));
                continue;
            }
            scores[v as usize] = left as f64;
            left -= 1;
            let loss = u64::from(worths[v as usize]);
            graph.neighbors(v).iter().for_each(|&u| gains[u as usize] -= loss);
        }
    }
    scores
}

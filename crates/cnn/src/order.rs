//! The node order of the sorted encoding.
//!
//! Saved models have learned to read exactly this order, so it is part of their file format. That
//! is why it has its own greedy search: the solvers' heuristics are free to change, and it is not.

use std::cmp::Reverse;

use graphsieve_graph::{Graph, Node};

const RUNS: usize = 16;

// A key orders nodes by, from the top bit: removed, remaining degree, a tie-breaker, the id.
const ID_BITS: u32 = 10;
const TIE_BITS: u32 = 11;
const ONE_NEIGHBOR: u32 = 1 << (ID_BITS + TIE_BITS);
const REMOVED: u32 = 1 << 31;

/// The most nodes that any model can cover.
pub const MAX_MODEL_NODES: usize = 1 << ID_BITS;

/// A greedy stable set and then the other nodes, each part by falling degree, with the set's size.
///
/// The set shows as an empty square in the image's corner, and ends where the diagonal jumps from
/// a low degree to the highest. The graph has at most [`MAX_MODEL_NODES`] nodes.
pub(crate) fn stable_first(graph: &Graph) -> (Vec<Node>, usize) {
    let mut order: Vec<Node> = graph.nodes().collect();
    order.sort_unstable_by_key(|&node| Reverse(key(graph, node, 0)));
    let starts = order.iter().rev().take(RUNS).enumerate();
    let sets = starts.map(|(run, &start)| greedy_from(graph, start, run as u32));
    let best = sets.min_by_key(|set| Reverse(set.len())).unwrap_or_default();
    let mut is_outside = vec![true; order.len()];
    best.iter().for_each(|&node| is_outside[node as usize] = false);
    order.sort_by_key(|&node| is_outside[node as usize]);
    (order, best.len())
}

/// Ties are scrambled, so that the order in which a graph was numbered does not show.
fn key(graph: &Graph, node: Node, run: u32) -> u32 {
    let mixed = (node + (run << ID_BITS)).wrapping_mul(0x9e37_79b9);
    let tie = (mixed ^ (mixed >> 15)).wrapping_mul(0x85eb_ca6b) >> (32 - TIE_BITS);
    graph.degree(node) as u32 * ONE_NEIGHBOR + (tie << ID_BITS) + node
}

/// Takes `start`, and then always a node with the fewest neighbours left.
fn greedy_from(graph: &Graph, start: Node, run: u32) -> Vec<Node> {
    let mut keys: Vec<u32> = graph.nodes().map(|node| key(graph, node, run)).collect();
    let (mut set, mut chosen) = (Vec::new(), start);
    loop {
        set.push(chosen);
        keys[chosen as usize] |= REMOVED;
        for &neighbor in graph.neighbors(chosen) {
            if keys[neighbor as usize] < REMOVED {
                keys[neighbor as usize] |= REMOVED;
                graph.neighbors(neighbor).iter().for_each(|&v| keys[v as usize] -= ONE_NEIGHBOR);
            }
        }
        match keys.iter().fold(REMOVED, |least, &key| least.min(key)) {
            REMOVED => return set,
            least => chosen = least % MAX_MODEL_NODES as u32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_starts_with_a_maximal_stable_set() {
        for (node_count, modulus) in [(0, 2), (1, 2), (40, 1), (70, 3), (MAX_MODEL_NODES, 29)] {
            let graph = Graph::from_predicate(node_count, |u, v| (u * v + u + v) % modulus == 0);
            let graph = graph.unwrap();
            let (mut order, size) = stable_first(&graph);
            let touches_set = |node| order[..size].iter().any(|&v| graph.has_edge(node, v));
            assert!(order.iter().enumerate().all(|(i, &node)| touches_set(node) == (i >= size)));
            order.sort_unstable();
            assert!(order.into_iter().eq(graph.nodes()));
        }
    }
}

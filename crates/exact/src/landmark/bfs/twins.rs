//! Nodes that a search can skip, because their rows repeat another node's.
//!
//! A leaf's distances are its neighbour's plus one, and twins, which have the same neighbours
//! apart from each other, have the same distances. Cells are relative to a row's least distance, so
//! in both cases the cells are equal. No shortest path needs a leaf, or more than one of some twins.
//! On web graphs this spares most nodes.

use graphsieve_graph::{Graph, Node};

use super::Seed;

/// Pairs of a node to skip, and a node that is not skipped and has the same cells. No source is
/// skipped or stands for a twin, since it differs from them in its own column.
pub(super) fn copies(graph: &Graph, seeds: &[Seed]) -> Vec<(Node, Node)> {
    let mut is_source = vec![false; graph.node_count()];
    seeds.iter().for_each(|seed| is_source[seed.node as usize] = true);
    let scramble = |node: Node| {
        let product = u64::from(node).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (product ^ product >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    // Twins are almost always found among the latest nodes of their slot. A miss only costs time.
    let slot_bits = graph.node_count().clamp(2, MOST_SLOTS).ilog2();
    let mut latest = vec![[(0u32, Node::MAX); 2]; 1 << slot_bits];
    let mut copies = Vec::new();
    for node in graph.nodes().filter(|&node| !is_source[node as usize]) {
        let neighbors = graph.neighbors(node);
        if let &[parent] = neighbors {
            copies.extend((graph.degree(parent) > 1).then_some((node, parent)));
            continue;
        }
        let apart = neighbors.iter().fold(0u64, |sum, &v| sum.wrapping_add(scramble(v)));
        let hashes = [apart, apart.wrapping_add(scramble(node))];
        let slot = |hash: u64| (hash >> (64 - slot_bits)) as usize;
        let twin = (0..2).find_map(|kind| {
            let (tag, other) = latest[slot(hashes[kind])][kind];
            let is_likely = tag == hashes[kind] as u32 && other != Node::MAX;
            (is_likely && are_twins(graph, node, other)).then_some(other)
        });
        match twin {
            Some(twin) => copies.push((node, twin)),
            None => (0..2).for_each(|kind| {
                latest[slot(hashes[kind])][kind] = (hashes[kind] as u32, node);
            }),
        }
    }
    copies
}

/// This many slots stay in the cache.
const MOST_SLOTS: usize = 1 << 16;

fn are_twins(graph: &Graph, u: Node, v: Node) -> bool {
    let without = |node, other| graph.neighbors(node).iter().filter(move |&&next| next != other);
    without(u, v).eq(without(v, u))
}

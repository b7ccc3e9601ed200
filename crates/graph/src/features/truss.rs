//! Truss numbers: triangles are counted in parallel, and edges are peeled one level at a time.

use rayon::prelude::*;

use crate::{Budget, Graph, Node};

/// Marks an edge that has been peeled.
const GONE: u32 = u32::MAX;
const EDGES_BETWEEN_CHECKS: usize = 1 << 10;

/// `triangles` counts those through each node.
pub(super) fn truss_numbers(graph: &Graph, triangles: &[u64], budget: &Budget) -> Option<Vec<u32>> {
    // Most nodes of a sparse graph are in no triangle, which is far quicker to see than to peel.
    let kept = graph.nodes().filter(|&node| triangles[node as usize] > 0).collect();
    let part = graph.induced_within(kept, budget)?;
    let mut numbers: Vec<u32> = graph.nodes().map(|v| 1 + u32::from(graph.degree(v) > 0)).collect();
    for (&node, number) in part.id_map().iter().zip(peel(&part, budget)?) {
        numbers[node as usize] = number;
    }
    Some(numbers)
}

fn peel(graph: &Graph, budget: &Budget) -> Option<Vec<u32>> {
    let ends: Vec<(Node, Node)> = graph.edges().collect();
    // In sorted order, the edges reach each node in the order of its row.
    let (mut edge_of_arc, mut next) = (vec![0; 2 * ends.len()], graph.offsets().to_vec());
    for (edge, &(u, v)) in ends.iter().enumerate() {
        for end in [u as usize, v as usize] {
            edge_of_arc[next[end]] = edge;
            next[end] += 1;
        }
    }

    let mut support = vec![0u32; ends.len()];
    let chunks = support.par_chunks_mut(EDGES_BETWEEN_CHECKS);
    chunks.zip(ends.par_chunks(EDGES_BETWEEN_CHECKS)).try_for_each(|(support, ends)| {
        for (support, &ends) in support.iter_mut().zip(ends) {
            each_triangle(graph, ends, |_| *support += 1);
        }
        budget.exhausted().is_none().then_some(())
    })?;

    let mut numbers = vec![1; graph.node_count()];
    let (mut remaining, mut queue): (Vec<usize>, _) = ((0..ends.len()).collect(), Vec::new());
    let (mut level, mut peeled) = (0, 0);
    while !remaining.is_empty() {
        // An edge is rescanned once for each level up to its own, which its triangles pay for.
        queue.extend(remaining.iter().filter(|&&edge| support[edge] == level));
        while let Some(edge) = queue.pop() {
            peeled += 1;
            if peeled % EDGES_BETWEEN_CHECKS == 0 && budget.exhausted().is_some() {
                return None;
            }
            let (u, v): (Node, Node) = ends[edge];
            (numbers[u as usize], numbers[v as usize]) = (level + 2, level + 2);
            support[edge] = GONE;
            if level == 0 {
                continue;
            }
            each_triangle(graph, (u, v), |arcs| {
                let sides = arcs.map(|arc| edge_of_arc[arc]);
                if sides.iter().any(|&side| support[side] == GONE) {
                    return;
                }
                for side in sides {
                    if support[side] == level + 1 {
                        queue.push(side);
                    }
                    support[side] = level.max(support[side] - 1);
                }
            });
        }
        remaining.retain(|&edge| support[edge] != GONE);
        level += 1;
    }
    Some(numbers)
}

/// Calls `visit` with the arcs from the two ends to each of their common neighbours.
fn each_triangle(graph: &Graph, (u, v): (Node, Node), mut visit: impl FnMut([usize; 2])) {
    let (u, v) = if graph.degree(u) <= graph.degree(v) { (u, v) } else { (v, u) };
    let (short, long) = (graph.neighbors(u), graph.neighbors(v));
    let mut found =
        |at, other| visit([graph.offsets()[u as usize] + at, graph.offsets()[v as usize] + other]);
    if long.len() > 8 * short.len() {
        for (at, node) in short.iter().enumerate() {
            long.binary_search(node).into_iter().for_each(|other| found(at, other));
        }
        return;
    }
    let (mut at, mut other) = (0, 0);
    while let (Some(first), Some(second)) = (short.get(at), long.get(other)) {
        if first == second {
            found(at, other);
        }
        (at, other) = (at + usize::from(first <= second), other + usize::from(second <= first));
    }
}

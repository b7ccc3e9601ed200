//! The first clique of a sparse graph, found before anything is sorted or copied.

use graphsieve_graph::{Graph, Node};

use crate::monitor::Monitor;

/// Grows a clique from each seed, always adding the candidate of highest `priority`, and returns
/// the largest. It reads O(m) neighbours beyond those for the first seed.
pub(crate) fn greedy_clique(
    graph: &Graph,
    seeds: impl IntoIterator<Item = Node>,
    priority: impl Fn(Node) -> usize,
    monitor: &Monitor,
) -> Vec<Node> {
    let mut best = Vec::new();
    let (mut clique, mut candidates) = (Vec::new(), Vec::new());
    let mut work = 0;
    for seed in seeds {
        clique.clear();
        clique.push(seed);
        candidates.clear();
        candidates.extend(graph.neighbors(seed).iter().filter(|&&v| graph.degree(v) >= best.len()));
        while clique.len() + candidates.len() > best.len()
            && let Some(&next) = candidates.iter().max_by_key(|&&v| priority(v))
            && !(clique.len() % 64 == 0 && monitor.must_stop())
        {
            work += candidates.len();
            clique.push(next);
            keep_common(&mut candidates, graph.neighbors(next));
        }
        if clique.len() > best.len() {
            best.clone_from(&clique);
        }
        if work > graph.edge_count() / 16 {
            break;
        }
    }
    best
}

/// Keeps those of the sorted `nodes` that are in the sorted `row`.
pub(crate) fn keep_common(nodes: &mut Vec<Node>, row: &[Node]) {
    if row.len() > 8 * nodes.len() {
        return nodes.retain(|node| row.binary_search(node).is_ok());
    }
    let (mut read, mut kept, mut at) = (0, 0, 0);
    while let (Some(&node), Some(&other)) = (nodes.get(read), row.get(at)) {
        nodes[kept] = node;
        kept += usize::from(node == other);
        read += usize::from(node <= other);
        at += usize::from(other <= node);
    }
    nodes.truncate(kept);
}

/// Up to `count` nodes of highest degree, highest first.
pub(crate) fn hubs(graph: &Graph, count: usize) -> Vec<Node> {
    let mut hubs: Vec<Node> = Vec::with_capacity(count + 1);
    let mut least_degree = 0;
    for node in graph.nodes() {
        let degree = graph.degree(node);
        if degree >= least_degree {
            hubs.insert(hubs.partition_point(|&hub| graph.degree(hub) >= degree), node);
            if hubs.len() > count {
                hubs.pop();
                least_degree = graph.degree(hubs[count - 1]) + 1;
            }
        }
    }
    hubs
}

/// A degree that only the best-connected nodes reach, if they are far less work to peel than all
/// nodes of `min_degree`. Otherwise `min_degree`.
pub(crate) fn trial_degree(graph: &Graph, min_degree: usize) -> usize {
    const TOP_DEGREE: usize = 255;
    let wanted = (graph.node_count() / 64).max(512);
    if graph.node_count() < 8 * wanted || min_degree >= TOP_DEGREE {
        return min_degree;
    }
    // Nodes and arcs, by degree and then from each degree up.
    let mut totals = [(0, 0); TOP_DEGREE + 1];
    for degree in graph.nodes().map(|node| graph.degree(node)).filter(|&d| d >= min_degree) {
        let total = &mut totals[degree.min(TOP_DEGREE)];
        *total = (total.0 + 1, total.1 + degree);
    }
    for degree in (min_degree..TOP_DEGREE).rev() {
        let above = totals[degree + 1];
        totals[degree] = (totals[degree].0 + above.0, totals[degree].1 + above.1);
    }
    let (nodes, arcs) = totals[min_degree];
    let trial = (min_degree..=TOP_DEGREE).find(|&degree| totals[degree].0 <= wanted);
    let pays = |&degree: &usize| 4 * totals[degree].0 <= nodes && 2 * totals[degree].1 <= arcs;
    trial.filter(pays).unwrap_or(min_degree)
}

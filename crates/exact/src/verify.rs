//! Checks of an answer against the graph, which share no code with the solvers.
//!
//! Each takes time linear in the set's degrees, up to a logarithm, and names a witness on failure.

use graphsieve_graph::{Graph, Node};

use crate::SearchError;

fn sorted_set(graph: &Graph, nodes: &[Node]) -> Result<Vec<Node>, SearchError> {
    graph.check_nodes(nodes)?;
    let mut sorted = nodes.to_vec();
    sorted.sort_unstable();
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(SearchError::RepeatedNode(pair[0])),
        None => Ok(sorted),
    }
}

/// Checks that `nodes` are distinct and all joined to one another.
///
/// ```
/// # use graphsieve_exact::{SearchError, verify_clique};
/// let path = graphsieve_graph::Graph::from_edges(3, [(0, 1), (1, 2)])?;
/// assert_eq!(verify_clique(&path, &[1, 2]), Ok(()));
/// assert_eq!(verify_clique(&path, &[0, 1, 2]), Err(SearchError::NotAClique(0, 2)));
/// # Ok::<(), SearchError>(())
/// ```
pub fn verify_clique(graph: &Graph, nodes: &[Node]) -> Result<(), SearchError> {
    let nodes = sorted_set(graph, nodes)?;
    for (at, &u) in nodes.iter().enumerate() {
        if let Some(&v) = nodes[at + 1..].iter().find(|&&v| !graph.has_edge(u, v)) {
            return Err(SearchError::NotAClique(u, v));
        }
    }
    Ok(())
}

/// Checks that `nodes` are a clique that no other node extends.
pub fn verify_maximal_clique(graph: &Graph, nodes: &[Node]) -> Result<(), SearchError> {
    verify_clique(graph, nodes)?;
    let extends = |&v: &Node| nodes.iter().all(|&u| graph.has_edge(u, v));
    let extension = match nodes.first() {
        Some(&first) => graph.neighbors(first).iter().copied().find(extends),
        None => graph.nodes().next(),
    };
    extension.map_or(Ok(()), |node| Err(SearchError::NotMaximal(node)))
}

/// Checks that `nodes` are distinct and that no two are joined.
pub fn verify_stable_set(graph: &Graph, nodes: &[Node]) -> Result<(), SearchError> {
    let nodes = sorted_set(graph, nodes)?;
    for &u in &nodes {
        if let Some(&v) = graph.neighbors(u).iter().find(|v| nodes.binary_search(v).is_ok()) {
            return Err(SearchError::NotStable(u, v));
        }
    }
    Ok(())
}

/// Checks that `nodes` are distinct and touch every edge. This one reads the whole graph.
pub fn verify_vertex_cover(graph: &Graph, nodes: &[Node]) -> Result<(), SearchError> {
    let mut covered = vec![false; graph.node_count()];
    for node in sorted_set(graph, nodes)? {
        covered[node as usize] = true;
    }
    let missed = graph.edges().find(|&(u, v)| !covered[u as usize] && !covered[v as usize]);
    missed.map_or(Ok(()), |(u, v)| Err(SearchError::NotACover(u, v)))
}

//! A first stable set.

use graphsieve_graph::{Graph, Node};

/// A maximal stable set, sorted, from always taking a node of least remaining degree.
///
/// It proves a lower bound on the stability number, in O(n + m) time and space.
///
/// ```
/// let star = graphsieve_graph::Graph::from_edges(4, [(0, 1), (0, 2), (0, 3)])?;
/// assert_eq!(graphsieve_exact::stable::greedy_stable_set(&star), [1, 2, 3]);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn greedy_stable_set(graph: &Graph) -> Vec<Node> {
    const GONE: u32 = u32::MAX;
    let mut degrees: Vec<u32> = graph.nodes().map(|v| graph.degree(v) as u32).collect();
    // A node is listed again whenever its degree drops; old entries are skipped.
    let mut by_degree = vec![Vec::new(); graph.max_degree() + 1];
    graph.nodes().for_each(|v| by_degree[graph.degree(v)].push(v));
    let (mut set, mut leaving, mut least) = (Vec::new(), Vec::new(), 0);
    let mut remaining = graph.node_count();
    while remaining > 0 {
        let Some(node) = by_degree[least].pop() else {
            least += 1;
            continue;
        };
        if degrees[node as usize] == GONE {
            continue;
        }
        set.push(node);
        leaving.clear();
        leaving.extend(
            graph.neighbors(node).iter().chain([&node]).filter(|&&v| degrees[v as usize] != GONE),
        );
        leaving.iter().for_each(|&v: &Node| degrees[v as usize] = GONE);
        remaining -= leaving.len();
        for &v in leaving.iter().flat_map(|&v| graph.neighbors(v)) {
            if degrees[v as usize] != GONE {
                degrees[v as usize] -= 1;
                least = least.min(degrees[v as usize] as usize);
                by_degree[degrees[v as usize] as usize].push(v);
            }
        }
    }
    set.sort_unstable();
    set
}

/// A maximal stable set from one pass over `order`, for when there is no time for a better one.
pub(crate) fn first_fit(graph: &Graph, order: impl IntoIterator<Item = Node>) -> Vec<Node> {
    let mut blocked = vec![false; graph.node_count()];
    let take = |&node: &Node| {
        let is_free = !blocked[node as usize];
        if is_free {
            graph.neighbors(node).iter().for_each(|&v| blocked[v as usize] = true);
        }
        is_free
    };
    order.into_iter().filter(take).collect()
}

//! The labels: which nodes lie in a maximum clique.

use std::ops::ControlFlow;

use graphsieve_exact::Decision;
use graphsieve_exact::clique::CliqueSearch;
use graphsieve_graph::{Budget, CancelToken, Graph, Status};

/// Beyond this many cliques, it is quicker to ask about each node that is still in doubt.
const MOST_LISTED: u64 = 1 << 16;

/// The clique number, and whether each node lies in some clique of that size, both proven.
///
/// It costs an exact search, and one more for each node if there are very many maximum cliques.
/// It lists no more than 65,536 of them, and stores none. The error says why it stopped first.
///
/// ```
/// # use graphsieve_graph::{CancelToken, Graph};
/// let graph = Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// let members = graphsieve_gat::maximum_clique_members(&graph, None, &CancelToken::new());
/// assert_eq!(members, Ok((3, vec![true, true, true, false])));
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub fn maximum_clique_members(
    graph: &Graph,
    time_limit: Option<std::time::Duration>,
    cancel: &CancelToken,
) -> Result<(usize, Vec<bool>), Status> {
    let budget = Budget::start(time_limit, None);
    let search = || CliqueSearch::new(graph).time_limit(budget.remaining()).cancel(cancel.clone());
    let mut is_member = vec![false; graph.node_count()];
    let listing = search().limit(MOST_LISTED).for_each_maximum(|clique| {
        clique.iter().for_each(|&node| is_member[node as usize] = true);
        ControlFlow::Continue(())
    });
    let size = listing.best.size();
    match listing.status {
        Status::Optimal => return Ok((size, is_member)),
        Status::Truncated => {}
        stopped => return Err(stopped),
    }
    for (node, core) in graph.nodes().zip(graph.core_numbers()) {
        if is_member[node as usize] || core as usize + 1 < size {
            continue;
        }
        match search().containing(&[node]).expect("one node is a clique").has_size(size) {
            Decision::Yes(clique) => clique.iter().for_each(|&v| is_member[v as usize] = true),
            Decision::No => {}
            Decision::Unknown(stopped) => return Err(stopped),
        }
    }
    Ok((size, is_member))
}

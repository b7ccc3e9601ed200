//! Maximum, heaviest and maximal cliques.
//!
//! [`CliqueSearch`] works in steps, each in a file of its name:
//!
//! 1. `plan` finds a first clique (`greedy`, `local_search`) and drops the nodes whose degree or
//!    core number is too low for a clique that large. A dense graph then becomes one bit matrix.
//!    A sparse one becomes a matrix for its dense core and a small one for each other node
//!    (`neighborhoods`). Rows are put in a good order (`ordering`, `partition`).
//! 2. `search` branches on those nodes that the bounds cannot rule out (`coloring`, `bounds`,
//!    `weighted_bound`), and takes nodes without branching where that is safe (`reduction`). A
//!    subproblem with many branches is copied into a narrower matrix, freshly sorted.
//! 3. `team` shares the best clique among threads and hands branches to idle ones. `shard` cuts
//!    the same search among machines.
//!
//! Listing first proves the clique number, then searches again with that fixed target and without
//! the reductions that lose ties. [`MaximalCliques`] is the Bron–Kerbosch algorithm.

pub(crate) mod bounds;
pub(crate) mod coloring;
pub(crate) mod greedy;
mod local_search;
mod maximal;
mod neighborhoods;
mod ordering;
mod partition;
pub(crate) mod plan;
mod query;
mod reduction;
mod scope;
mod search;
mod shard;
pub(crate) mod subproblem;
pub(crate) mod team;
mod weighted_bound;

use graphsieve_graph::{Graph, Node};
pub use maximal::{MaximalCliques, MaximalSummary};
pub use query::CliqueSearch;
pub use shard::{Merged, Question, Shard, ShardError, ShardResult, merge_shards};

/// The size of a largest clique, proven. See [`CliqueSearch`] for the cost and for limits.
///
/// ```
/// # use graphsieve_exact::clique::clique_number;
/// let triangle_with_tail = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(clique_number(&triangle_with_tail), 3);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn clique_number(graph: &Graph) -> usize {
    maximum_clique(graph).len()
}

/// One largest clique, sorted. Which of several is returned may vary from run to run.
pub fn maximum_clique(graph: &Graph) -> Vec<Node> {
    CliqueSearch::new(graph).maximum().nodes
}

/// Every largest clique, sorted. There can be millions; [`CliqueSearch`] can stream or count them.
pub fn maximum_cliques(graph: &Graph) -> Vec<Vec<Node>> {
    CliqueSearch::new(graph).all_maximum().0
}

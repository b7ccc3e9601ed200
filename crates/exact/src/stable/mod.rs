//! Maximum stable (independent) sets and minimum vertex covers.
//!
//! [`StableSearch`] works in steps, each in a file of its name:
//!
//! 1. `kernel` shrinks the graph with rules that keep the stability number (`reduction`, `crown`),
//!    on a graph that can be edited (`shrinking`), and remembers how to lift a set back.
//! 2. `portfolio` takes each component that is left. It closes in from below (`local_search`) and
//!    from above (`cover`), and tries for a proof with ever more time.
//! 3. A proof comes from `branching`, which reduces again after every branch, or from the clique
//!    search with edges as conflicts. That needs a bit matrix, so it serves only small or dense
//!    parts, and no large complement is ever built.
//!
//! Graphs of up to 64 nodes skip all that: see [`SmallSolver`], and [`solve_in_order`] for many.
//! With the feature `ilp`, `StableSearch::ilp` solves an integer program instead.

mod batch;
mod branching;
mod cover;
mod crown;
mod demand;
mod greedy;
#[cfg(feature = "ilp")]
mod highs_run;
#[cfg(feature = "ilp")]
mod ilp;
mod kernel;
mod local_search;
mod portfolio;
mod query;
mod reduction;
mod shrinking;
mod small;

pub use batch::{for_each_stable_set, solve_in_order};
pub use cover::clique_cover_bound;
use graphsieve_graph::{Graph, Node};
pub use greedy::greedy_stable_set;
#[cfg(feature = "ilp")]
pub use ilp::Formulation;
pub use local_search::improve_stable_set;
pub use query::{MAX_LISTING_NODES, StableSearch, VertexCover};
pub use small::SmallSolver;

/// The size of a largest stable set, proven. See [`StableSearch`] for the cost and for limits.
///
/// ```
/// # use graphsieve_exact::stable::stability_number;
/// let pentagon = graphsieve_graph::Graph::from_edges(5, (0..5).map(|v| (v, (v + 1) % 5)))?;
/// assert_eq!(stability_number(&pentagon), 2);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn stability_number(graph: &Graph) -> usize {
    maximum_stable_set(graph).len()
}

/// One largest stable set, sorted. Which of several is returned may vary from run to run.
pub fn maximum_stable_set(graph: &Graph) -> Vec<Node> {
    StableSearch::new(graph).maximum().nodes
}

/// One smallest set of nodes that touches every edge, sorted.
pub fn minimum_vertex_cover(graph: &Graph) -> Vec<Node> {
    StableSearch::new(graph).minimum_vertex_cover().nodes
}

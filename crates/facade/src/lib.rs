//! Hard structural questions about graphs, with every answer saying what is proven.
//!
//! ```
//! use graphsieve::petgraph::graphmap::UnGraphMap;
//! use graphsieve::{Graph, clique_number, maximum_cliques};
//!
//! let friends = [("Ada", "Bo"), ("Bo", "Cy"), ("Cy", "Ada"), ("Cy", "Di")];
//! let graph = Graph::from_petgraph(&UnGraphMap::<_, ()>::from_edges(friends));
//! assert_eq!(clique_number(&graph), 3);
//! assert_eq!(graph.ids(&maximum_cliques(&graph)[0]), ["Ada", "Bo", "Cy"]);
//! ```
//!
//! A question is one function call, with a builder behind it for time limits, cancellation and
//! progress. A search that is stopped returns its best set, a proven bound and a [`Status`].
//!
//! | Question | Call | Builder |
//! |---|---|---|
//! | Largest cliques | [`clique_number`], [`maximum_cliques`] | [`CliqueSearch`] |
//! | Maximal cliques | | [`MaximalCliques`] |
//! | Largest stable set | [`stability_number`], [`maximum_stable_set`] | [`StableSearch`] |
//! | Distances between nodes | [`landmark::LandmarkIndex::new`] | [`landmark::IndexBuilder`] |
//! | Far-apart nodes that belong together | [`rewire::rewire`] | [`rewire::Cascades`] |
//! | A picture of a graph | [`image::heat_map`] | [`image::HeatMap`] |
//! | A graph from a file | [`io::read`] | [`io::ReadOptions`] |
//! | A random graph | [`generate`] | |
//!
//! The default feature `learn` adds the models: `cnn` estimates the stability number, `gat` prunes
//! before a clique search, and `gnn` classifies nodes and imitates distances. The feature `ilp`
//! adds integer programs for stable sets.

#[cfg(feature = "learn")]
pub use graphsieve_cnn::{self as cnn, estimate_stability};
pub use graphsieve_exact::clique::{
    CliqueSearch, MaximalCliques, clique_number, maximum_clique, maximum_cliques,
};
pub use graphsieve_exact::stable::{
    StableSearch, maximum_stable_set, minimum_vertex_cover, stability_number,
};
pub use graphsieve_exact::*;
#[cfg(feature = "learn")]
pub use graphsieve_gat as gat;
#[cfg(feature = "learn")]
pub use graphsieve_gnn as gnn;
pub use graphsieve_graph::*;
pub use graphsieve_image as image;
pub use graphsieve_io as io;
#[cfg(feature = "learn")]
pub use graphsieve_nn as nn;
pub use graphsieve_rewire as rewire;

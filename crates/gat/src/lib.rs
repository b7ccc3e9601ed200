//! Learned pruning for clique enumeration, with a proof at the end.
//!
//! A [`Model`] gives [`Scores`]: how likely each node is to lie in a maximum clique. A
//! [`PrunedSearch`] drops the unlikely nodes and searches the rest. Its
//! [certified](PrunedSearch::certified) mode then finishes exactly, so the answer is right whatever
//! the scores. Its [heuristic](PrunedSearch::for_each_heuristic) mode stops there, and can miss.
//!
//! ```
//! use graphsieve_gat::{Model, PrunedSearch};
//! use graphsieve_nn::candle::Device;
//!
//! let (graph, planted) = graphsieve_graph::generate::planted_clique(500, 0.05, 10, 1)?;
//! let scores = Model::shipped(&Device::Cpu)?.scores(&graph)?;
//! let search = PrunedSearch::new(&graph, &scores)?;
//! assert_eq!(search.certified().search.all_maximum().0, [planted]);
//! assert!(search.count_heuristic().pruned.graph.node_count() < 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Any other solver can take the graph from [`Scores::prune`] or [`descend`]. To train another
//! model, fill a [`Dataset`] and run a [`Training`].
//!
//! The method, [`Encoding::published`] and [`Design::published`] are from Carchiolo, Grassia,
//! Malgeri and Mangioni, "Geometric Deep Learning sub-network extraction for Maximum Clique
//! Enumeration".

mod dataset;
mod descent;
mod encoding;
mod families;
mod members;
mod model;
mod network;
mod scores;
mod search;
mod training;

pub use dataset::{Dataset, Part, Skipped};
pub use descent::descend;
pub use encoding::Encoding;
pub use families::training_graph;
pub use members::maximum_clique_members;
pub use model::{Model, certified_maximum_cliques};
pub use network::Design;
pub use scores::{Pruned, Scores, excess, safe_reduction};
pub use search::{Certified, HeuristicCliques, PrunedSearch};
pub use training::{Quality, Trained, Training, Trial};

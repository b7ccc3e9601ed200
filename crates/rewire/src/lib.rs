//! Graph Cascades: join the nodes that activate together, and judge whether that helps.
//!
//! Short contagions start at every node. Each node is then joined to the few that its cascades
//! reached most often, which uses neither labels nor features. [`Diagnosis`] says whether the new
//! graph joins more nodes of one class than the old.
//!
//! ```
//! use graphsieve_graph::generate;
//! use graphsieve_rewire::{Diagnosis, Rule, rewire};
//!
//! let graph = generate::stochastic_block_model(&[50, 50], &[[0.4, 0.1], [0.1, 0.4]], 1)?;
//! let rewired = rewire(&graph, Rule::Mas);
//! let classes: Vec<u32> = graph.nodes().map(|node| node / 50).collect();
//! let diagnosis = Diagnosis::new(&graph, &rewired, &classes)?;
//! assert!(diagnosis.after.edge > diagnosis.before.edge);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `spread` runs one cascade, `cascades` runs them all into `counts`, `selection` picks the
//! partners, and `export` writes the result.

mod cascades;
mod circuit;
mod counts;
mod diagnostics;
mod error;
mod export;
mod labelled;
mod npz;
mod resistance;
mod rewired;
mod selection;
mod spread;

pub use cascades::{Cascades, MAX_CASCADE_NODES, Rule, rewire};
pub use counts::Counts;
pub use diagnostics::{Connectivity, Diagnosis, Homophily};
pub use error::RewireError;
pub use export::EdgeArrays;
pub use labelled::{LabelledGraph, Split, UNLABELLED};
pub use resistance::effective_resistance;
pub use rewired::Rewired;
pub use selection::Normalization;

type Result<T> = std::result::Result<T, RewireError>;

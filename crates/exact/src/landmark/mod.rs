//! Hop distances: proven bounds in nanoseconds, and exact answers on request.
//!
//! A [`LandmarkIndex`] holds each node's distance to a few thousand landmarks. By the triangle
//! inequality, `|d(u, l) − d(v, l)| ≤ d(u, v) ≤ d(u, l) + d(v, l)` for every landmark `l`, so two
//! rows of the index bound a distance whichever landmarks were chosen. The choice affects only
//! how tight the bounds are.
//!
//! ```
//! use graphsieve_exact::landmark::{IndexBuilder, LandmarkIndex};
//!
//! let graph = graphsieve_graph::generate::grid(&[30, 30], false)?;
//! let index = LandmarkIndex::new(&graph)?;
//! let bounds = index.bounds(0, 899)?.expect("a grid is connected");
//! assert!(bounds.lower <= 58 && 58 <= bounds.upper);
//!
//! let small = IndexBuilder::new(&graph).dimension(4).build()?;
//! assert_eq!(small.exact(&graph)?.distance(0, 899)?, Some(58));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `selection` ranks the nodes, and `build` turns the ranking into the columns of a `table`, which
//! one of the searches in `bfs` fills. `bounds` compares two rows, `exact` closes the gap between
//! the bounds, and `file` saves the index. Each component has its own landmarks in every column,
//! so all bounds within a component are finite, and small components are known exactly.

mod bfs;
mod bounds;
mod build;
mod centrality;
mod cover;
pub mod dimension;
mod distortion;
mod error;
mod exact;
mod file;
mod index;
mod memory;
mod selection;
mod sets;
mod table;

pub use bfs::{BidirectionalBfs, Distances, Nearest, UNREACHABLE, distances_from, nearest_source};
pub use bounds::Bounds;
pub use build::{DEFAULT_BYTES, DEFAULT_BYTES_PER_NODE, IndexBuilder};
pub use centrality::{pagerank, sampled_betweenness, sampled_closeness};
pub use distortion::{Distortion, DistortionReport, KnownDistance, sample_distances};
pub use error::LandmarkError;
pub use exact::ExactDistances;
pub use index::LandmarkIndex;
pub use selection::Selection;

type Result<T> = std::result::Result<T, LandmarkError>;

//! The immutable graph that every graphsieve solver sees, and the small pieces they share.

mod budget;
mod builder;
mod components;
mod cores;
mod csr;
mod error;
pub mod features;
pub mod generate;
mod labels;
mod mapped;
mod memory;
mod petgraph_bridge;
pub mod save;
#[doc(hidden)]
pub mod scan;
mod subgraph;

pub use budget::{Budget, CancelToken, Status};
pub use builder::{Cleaning, Direction, GraphBuilder};
pub use components::Components;
pub use cores::Degeneracy;
pub use csr::{Graph, MAX_NODES, Node};
pub use error::GraphError;
pub use labels::{Label, Labels};
pub use mapped::Mapped;
pub use {ndarray, petgraph};

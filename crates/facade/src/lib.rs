//! Hard structural questions about graphs, with every answer saying what is proven.

pub use graphsieve_graph::*;

//! Hard structural questions about graphs, with every answer saying what is proven.

pub use graphsieve_exact::clique::{CliqueSearch, clique_number};
pub use graphsieve_exact::*;
pub use graphsieve_graph::*;
pub use graphsieve_io as io;

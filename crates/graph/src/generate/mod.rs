//! Seeded random graphs, in time and space proportional to their nodes and edges.
//!
//! One seed gives one graph, on every platform and at any thread count: the draws come from
//! ChaCha, and logarithms and powers from a portable library.
//!
//! ```
//! use graphsieve_graph::generate;
//!
//! let graph = generate::gnm(100, 300, 7)?;
//! assert_eq!(graph, generate::gnm(100, 300, 7)?);
//! assert_eq!(generate::gnp(100, 1.5, 7).unwrap_err().name, "probability");
//! # Ok::<(), generate::ParameterError>(())
//! ```

mod blocks;
mod degrees;
mod sampling;
mod spatial;
#[cfg(test)]
mod tests;
mod uniform;

pub use blocks::{inhomogeneous, inhomogeneous_kernel, perron_eigenvalue, stochastic_block_model};
pub use degrees::{barabasi_albert, chung_lu, power_law_weights};
pub use spatial::{grid, random_geometric, watts_strogatz};
pub use uniform::{gnm, gnp, planted_clique};

use crate::memory::can_allocate;
use crate::{Direction, Graph, GraphBuilder, MAX_NODES};

/// A parameter for which the model has no graph, or none that fits in memory.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("invalid `{name}`: {problem}")]
#[non_exhaustive]
pub struct ParameterError {
    /// The parameter's name, as in the generator's signature.
    pub name: &'static str,
    /// What is wrong with it.
    pub problem: String,
}

type Result<T> = std::result::Result<T, ParameterError>;

fn require(holds: bool, parameter: &'static str, problem: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(ParameterError { name: parameter, problem: problem() }) }
}

fn check_probability(parameter: &'static str, value: f64) -> Result<()> {
    require((0.0..=1.0).contains(&value), parameter, || format!("{value} is not between 0 and 1"))
}

fn check_non_negative(parameter: &'static str, value: f64) -> Result<()> {
    require(value.is_finite() && value >= 0.0, parameter, || {
        format!("{value} is not a finite number of at least 0")
    })
}

/// Whether there is working space for so many nodes or edges.
fn fits_in_memory(items: f64) -> bool {
    const ITEM_BYTES: f64 = 16.0;
    can_allocate((items * ITEM_BYTES) as usize)
}

fn check_nodes(parameter: &'static str, nodes: usize) -> Result<()> {
    require(nodes <= MAX_NODES, parameter, || format!("a graph has at most {MAX_NODES} nodes"))?;
    require(fits_in_memory(nodes as f64), parameter, || {
        format!("{nodes} nodes do not fit in memory")
    })
}

fn check_edges(parameter: &'static str, edges: f64) -> Result<()> {
    require(fits_in_memory(edges), parameter, || {
        format!("it gives about {edges:.0} edges, which do not fit in memory")
    })
}

fn finish(edges: GraphBuilder, nodes: usize) -> Result<Graph> {
    match edges.build(nodes, Direction::Either) {
        Ok((graph, _)) => Ok(graph),
        Err(error) => Err(ParameterError { name: "nodes", problem: error.to_string() }),
    }
}

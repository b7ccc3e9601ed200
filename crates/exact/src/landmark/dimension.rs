//! How many coordinates the theory asks for.
//!
//! These are orders of growth with the constant set to 1, sufficient as n grows. They guarantee
//! nothing at a given n, and usually ask for far more than is needed:
//! [`LandmarkIndex::distortion`](super::LandmarkIndex::distortion) measures what an index achieves.
//!
//! ```
//! use graphsieve_exact::landmark::dimension;
//!
//! let any_graph = dimension::worst_case_lower(1_000_000, 0.5)?;
//! let random_graph = dimension::random_graph_lower(1_000_000, 0.5, 10.0)?;
//! assert_eq!((any_graph.round(), random_graph.round()), (199_316.0, 6_000.0));
//! # Ok::<(), graphsieve_exact::landmark::LandmarkError>(())
//! ```

use super::Result;
use super::error::require;

fn power_times_log(nodes: usize, exponent: f64, base: f64) -> f64 {
    let nodes = nodes.max(1) as f64;
    (nodes.powf(exponent) * nodes.log(base)).max(1.0)
}

fn check_fraction(epsilon: f64) -> Result<()> {
    require(epsilon > 0.0 && epsilon < 1.0, "epsilon", "it must be between 0 and 1")
}

/// n^(1/c) log₂ n, for bounds within a factor `stretch` = 2c − 1 on every pair of any graph.
pub fn worst_case(nodes: usize, stretch: f64) -> Result<f64> {
    require(stretch > 1.0, "stretch", "it must be above 1")?;
    Ok(power_times_log(nodes, 2.0 / (stretch + 1.0), 2.0))
}

/// n^(2(1−ε)/(2−ε)) log₂ n, for a lower bound of at least (1 − ε) d on any graph.
pub fn worst_case_lower(nodes: usize, epsilon: f64) -> Result<f64> {
    check_fraction(epsilon)?;
    Ok(power_times_log(nodes, 2.0 * (1.0 - epsilon) / (2.0 - epsilon), 2.0))
}

/// n^(2/(2+ε)) log₂ n, for an upper bound of at most (1 + ε) d on any graph.
pub fn worst_case_upper(nodes: usize, epsilon: f64) -> Result<f64> {
    require(epsilon > 0.0, "epsilon", "it must be above 0")?;
    Ok(power_times_log(nodes, 2.0 / (2.0 + epsilon), 2.0))
}

/// n^(1−ε) log_λ n, for a lower bound of at least (1 − ε) d on typical pairs of an inhomogeneous
/// random graph. λ is the [Perron eigenvalue](graphsieve_graph::generate::perron_eigenvalue).
pub fn random_graph_lower(nodes: usize, epsilon: f64, lambda: f64) -> Result<f64> {
    check_fraction(epsilon)?;
    typical_distance(nodes, lambda)?;
    Ok(power_times_log(nodes, 1.0 - epsilon, lambda))
}

/// n^(1−ε) single landmarks, for an upper bound of at most (1 + ε) d on typical pairs of a random
/// graph. This one is a heuristic: balls of radius (1 + ε) d / 2 around the two nodes share about
/// n^ε nodes, and one of those must be a landmark.
pub fn random_graph_upper(nodes: usize, epsilon: f64) -> Result<f64> {
    check_fraction(epsilon)?;
    Ok((nodes.max(1) as f64).powf(1.0 - epsilon))
}

/// log_λ n, where the distances of an inhomogeneous random graph concentrate.
pub fn typical_distance(nodes: usize, lambda: f64) -> Result<f64> {
    require(lambda > 1.0, "lambda", "it must be above 1 for a giant component")?;
    Ok((nodes.max(1) as f64).log(lambda))
}

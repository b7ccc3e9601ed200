//! Graph neural networks, on top of [`graphsieve_nn`].
//!
//! [`classify`] has the node classifiers that show whether a rewiring helps. [`surrogate`] has
//! the network that imitates breadth-first search.

pub mod classify;
pub mod surrogate;

//! Graph neural networks, on top of [`graphsieve_nn`].
//!
//! [`classify`] has the node classifiers that show whether a rewiring helps.

pub mod classify;

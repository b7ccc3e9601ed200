//! Weighted sums over neighbours, and the graph convolution that is built on them.
//!
//! Every such sum is a [`SparseMatrix`] times a dense one. So is the first layer of a network on
//! sparse [`Features`], and so is picking rows. `kernel` is that product on the CPU.

mod features;
mod gcn;
mod kernel;
mod sparse;

pub use features::Features;
pub use gcn::GcnLayer;
pub use sparse::SparseMatrix;

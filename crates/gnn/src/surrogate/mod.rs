//! A network that imitates breadth-first search from landmarks, after Le, Ruiz and Dhara.
//!
//! A [`Surrogate`] guesses each node's distance to a few landmarks at a time. An [`Embedding`]
//! gathers those guesses for sets of landmarks, and applies Bourgain's formula to them. With true
//! distances that formula is a lower bound. With guesses it is an [`Estimate`], which can err either
//! way. The exact [landmark index](graphsieve_exact::landmark) is faster, and proves its bounds.
//!
//! ```
//! use graphsieve_gnn::surrogate::{Embedder, Training, random_graphs};
//!
//! let graphs = random_graphs(12, 25..=50, &[4.0], 1)?;
//! let trained = Training::new(&graphs).epochs(2).run(|epoch| println!("{epoch:?}"))?;
//! let embedding = Embedder::new(&trained.model).embed(&graphs[0])?;
//! assert!(embedding.estimate(0, 1)?.is_some_and(|guess| guess.hops >= 1.0));
//! # Ok::<(), graphsieve_nn::ModelError>(())
//! ```

mod embedding;
mod network;
mod training;

pub use embedding::{Embedder, Embedding, Estimate};
pub use network::{Design, LayerKind, Surrogate};
pub use training::{Trained, Training, random_graphs};

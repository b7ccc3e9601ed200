//! A convolutional network that estimates a graph's stability number from its heat map.
//!
//! [`estimate_stability`] uses the model shipped in this crate. Its [`Estimate`] is a guess, held
//! between proven bounds. On small graphs, exact search is both right and faster.
//!
//! To train another model, choose a [`Design`], make a [`Dataset`] from [`RandomGraphs`] or from
//! your own, and run a [`Training`]:
//!
//! ```
//! use graphsieve_cnn::{DatasetBuilder, Design, RandomGraphs, Training};
//!
//! let graphs = RandomGraphs::uniform(8..=12, 1)?;
//! let design = Design { image_size: 12, filters: vec![16], ..Design::default() };
//! let data = DatasetBuilder::new(design).generate(&graphs, 200)?;
//! let trained = Training::new(&data).epochs(2).run(|epoch| println!("{epoch:?}"))?;
//! assert_eq!(trained.model.node_range(), 8..=12);
//! # Ok::<(), graphsieve_cnn::CnnError>(())
//! ```
//!
//! The method and [`Design::published`] are from Davila, "Estimating the stability number of a
//! random graph using convolutional neural networks".

mod calibration;
mod dataset;
mod design;
mod error;
mod estimator;
mod families;
mod input;
mod label;
mod network;
mod order;
mod training;

pub use dataset::{Dataset, DatasetBuilder, MAX_GRAPHS};
pub use design::{Design, Encoding};
pub use error::CnnError;
pub use estimator::{Estimate, Estimator, estimate_stability};
pub use families::{Family, RandomGraphs};
pub use label::{Label, Labeller};
pub use order::MAX_MODEL_NODES;
pub use training::{Trained, Training};

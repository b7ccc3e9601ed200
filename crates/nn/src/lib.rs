//! What graphsieve's networks share, on top of [candle](candle_core).
//!
//! A model asks [`Parameters`] for its weights, which come from a seed or from a [`ModelFile`].
//! Its forward function takes a [`Pass`], which says whether to track gradients and drop units.
//! A [`Task`] ties the model to data and a [`loss`], and a [`Trainer`] fits it.
//!
//! Layers run fused operators on the CPU and plain candle operations on other devices.
//! [`Pass::plain`] runs the plain ones anywhere, so that tests can compare the two, and
//! [`gradient_error`] checks either against finite differences.
//!
//! The fused operators run in the caller's rayon pool. Candle's elementwise operations on 65,536
//! values or more, which include its sums of gradients, use a spinning pool that only the
//! environment can size. That costs nothing on an idle machine, and slows training several times on
//! a busy one, where a program should be started with `CANDLE_NUM_THREADS=1`.
//!
//! ```
//! use graphsieve_nn::candle::{Device, Tensor};
//! use graphsieve_nn::{Linear, Parameters, Pass, Result, Schedule, Task, Trainer, loss};
//!
//! struct Doubling(Parameters, Linear);
//!
//! impl Task for Doubling {
//!     fn parameters(&self) -> &Parameters {
//!         &self.0
//!     }
//!     fn example_count(&self) -> usize {
//!         4
//!     }
//!     fn identity(&self) -> String {
//!         "doubling".into()
//!     }
//!     fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor> {
//!         let x = Tensor::from_iter(batch.iter().map(|&i| i as f32), &Device::Cpu)?.unsqueeze(1)?;
//!         loss::squared(&(self.1.forward(&x, pass)? - (x * 2.0)?)?)
//!     }
//! }
//!
//! let mut parameters = Parameters::seeded(1, &Device::Cpu);
//! let line = Linear::new(&mut parameters, "line", 1, 1)?;
//! let trainer = Trainer::new(200).schedule(Schedule::Constant(0.1));
//! let history = trainer.fit(&Doubling(parameters, line), |_| {})?;
//! assert!(history.epochs[199].training_loss < 1e-3);
//! # Ok::<(), graphsieve_nn::ModelError>(())
//! ```

mod adam;
mod aggregate;
pub mod check;
mod checkpoint;
mod conv;
mod cpu;
mod error;
mod exp;
mod file;
mod gat;
mod gradient_check;
mod linear;
pub mod loss;
pub mod metrics;
mod parameters;
mod pass;
mod product;
mod propagate;
mod run;
mod schedule;
mod train;
mod transformer;

pub use adam::{Adam, WeightDecay};
pub use aggregate::{GinLayer, SageLayer};
pub use candle_core as candle;
pub use conv::{ConvShape, ConvStack};
pub use error::{ModelError, Result};
pub use file::ModelFile;
pub use gat::{GatLayer, GatShape, append_row, max_over_nodes};
pub use gradient_check::gradient_error;
pub use linear::Linear;
pub use parameters::{Init, Parameters, Tensors};
pub use pass::Pass;
pub use propagate::{Features, GcnLayer, SparseMatrix};
pub use run::Run;
pub use schedule::Schedule;
pub use train::{Epoch, History, Stop, Task, Trainer, Validation};
pub use transformer::{LayerNorm, Readout, SelfAttention, TransformerLayer, gelu, softmax};

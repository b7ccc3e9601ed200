//! The settings that every model's training has, so that they are named and act alike.

use std::path::PathBuf;

use candle_core::Device;
use graphsieve_graph::CancelToken;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Schedule, Trainer, WeightDecay};

/// How long and where a model trains. A builder holds it as `run`, and calls [`run_setters!`].
///
/// [`run_setters!`]: crate::run_setters
#[derive(Debug, Clone)]
pub struct Run {
    /// The most epochs.
    pub epochs: usize,
    /// The number of graphs in an update.
    pub batch_size: usize,
    /// The epochs without gain before stopping. Without it, the last weights are kept.
    pub patience: Option<usize>,
    /// Seeds everything that is random.
    pub seed: u64,
    /// Where the run is saved after each epoch.
    pub checkpoint: Option<PathBuf>,
    /// Ends the run early.
    pub cancel: CancelToken,
    /// Where the network runs.
    pub device: Device,
}

impl Run {
    /// A run from seed 0, on the CPU.
    pub fn new(epochs: usize, batch_size: usize, patience: Option<usize>) -> Self {
        let (cancel, device) = (CancelToken::new(), Device::Cpu);
        Self { epochs, batch_size, patience, seed: 0, checkpoint: None, cancel, device }
    }

    /// Shuffles examples before they are split.
    pub fn shuffle<T>(&self, examples: &mut [T]) {
        // The first weights come from stream 0 of the same seed, and the epochs from the next ones.
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(u64::MAX);
        examples.shuffle(&mut random);
    }

    /// The training loop for these settings.
    pub fn trainer(&self, schedule: Schedule, decay: WeightDecay) -> Trainer {
        let trainer = Trainer::new(self.epochs).batch_size(self.batch_size).seed(self.seed);
        let trainer = trainer.schedule(schedule).weight_decay(decay).cancel(self.cancel.clone());
        let trainer = self.checkpoint.iter().fold(trainer, Trainer::checkpoint);
        match self.patience {
            Some(epochs) => trainer.patience(epochs),
            None => trainer.keep_last(),
        }
    }
}

/// The setters of a builder whose field `run` is a [`Run`].
#[macro_export]
macro_rules! run_setters {
    () => {
        /// Sets the most epochs.
        pub fn epochs(mut self, epochs: usize) -> Self {
            self.run.epochs = epochs;
            self
        }

        /// Sets the number of graphs in an update.
        pub fn batch_size(mut self, batch_size: usize) -> Self {
            self.run.batch_size = batch_size;
            self
        }

        /// Stops after this many epochs without a lower validation loss, and keeps the best epoch.
        pub fn patience(mut self, epochs: usize) -> Self {
            self.run.patience = Some(epochs);
            self
        }

        /// Seeds the split, the first weights, the batches and all else that is random.
        pub fn seed(mut self, seed: u64) -> Self {
            self.run.seed = seed;
            self
        }

        /// Saves the run there after each epoch, and resumes from that file if it exists.
        pub fn checkpoint(mut self, path: impl Into<std::path::PathBuf>) -> Self {
            self.run.checkpoint = Some(path.into());
            self
        }

        /// Ends the run early, with the model so far, once `cancel` is cancelled.
        pub fn cancel(mut self, cancel: graphsieve_graph::CancelToken) -> Self {
            self.run.cancel = cancel;
            self
        }

        /// Sets where the network runs.
        pub fn device(mut self, device: $crate::candle::Device) -> Self {
            self.run.device = device;
            self
        }
    };
}

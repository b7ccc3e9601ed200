//! The one training loop.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use candle_core::Tensor;
use graphsieve_graph::CancelToken;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::check::require;
use crate::checkpoint::RunState;
use crate::{Adam, ModelError, Parameters, Pass, Result, Schedule, WeightDecay};

/// A model, its data and its loss. An example may be an image, a node or a whole graph.
pub trait Task {
    /// The weights to fit.
    fn parameters(&self) -> &Parameters;

    /// The number of training examples.
    fn example_count(&self) -> usize;

    /// Describes the model and the data. A checkpoint resumes only a task of the same identity.
    fn identity(&self) -> String;

    /// The mean loss of the training examples with these indices, as a scalar.
    fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor>;

    /// Scores the present weights on held-out data, if there is any.
    fn validate(&self) -> Result<Option<Validation>> {
        Ok(None)
    }
}

/// Scores on held-out data.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    /// What early stopping minimises.
    pub loss: f64,
    /// Other scores, by name. Those that are not finite are left out of the history.
    pub metrics: BTreeMap<String, f64>,
}

impl Validation {
    /// A loss with named scores.
    pub fn new<'a>(loss: f64, metrics: impl IntoIterator<Item = (&'a str, f64)>) -> Self {
        Self { loss, metrics: metrics.into_iter().map(|(name, x)| (name.into(), x)).collect() }
    }
}

/// What one pass over the training examples achieved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Its number, from 1.
    pub number: usize,
    /// The mean loss of its batches, each taken before its update.
    pub training_loss: f64,
    /// The scores at its end.
    pub validation: Option<Validation>,
    /// The time that it took.
    pub seconds: f64,
}

/// Why training ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Every epoch ran.
    Finished,
    /// The validation loss stopped falling.
    NoGain,
    /// The run was cancelled.
    Cancelled,
}

/// The record of a run.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct History {
    /// Every whole epoch, those before a resumption included.
    pub epochs: Vec<Epoch>,
    /// The number of the epoch whose weights were kept, or 0 if none was completed.
    pub kept_epoch: usize,
    /// Why it ended.
    pub stop: Stop,
}

/// Fits a [`Task`] with Adam. The same seed gives the same weights on one machine.
///
/// Besides the task's own needs, it keeps three more copies of the weights and the order of the
/// examples. The [crate](crate) has an example.
#[derive(Debug, Clone)]
#[must_use]
pub struct Trainer {
    epochs: usize,
    batch_size: usize,
    schedule: Schedule,
    decay: WeightDecay,
    patience: Option<usize>,
    keep_last: bool,
    seed: u64,
    checkpoint: Option<PathBuf>,
    cancel: CancelToken,
}

impl Trainer {
    /// At most `epochs` epochs, in batches of 64, at a rate of 0.001, without decay, from seed 0.
    /// The weights of least validation loss are kept.
    pub fn new(epochs: usize) -> Self {
        Self {
            epochs,
            batch_size: 64,
            schedule: Schedule::Constant(0.001),
            decay: WeightDecay::None,
            patience: None,
            keep_last: false,
            seed: 0,
            checkpoint: None,
            cancel: CancelToken::new(),
        }
    }

    /// Sets the number of examples in an update.
    pub fn batch_size(self, batch_size: usize) -> Self {
        Self { batch_size, ..self }
    }

    /// Sets the learning rate.
    pub fn schedule(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Sets the weight decay.
    pub fn weight_decay(self, decay: WeightDecay) -> Self {
        Self { decay, ..self }
    }

    /// Stops after this many epochs in a row without a new least validation loss.
    pub fn patience(self, epochs: usize) -> Self {
        Self { patience: Some(epochs), ..self }
    }

    /// Keeps the last weights, whatever their validation loss.
    pub fn keep_last(self) -> Self {
        Self { keep_last: true, ..self }
    }

    /// Seeds the order of the examples and the dropout.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Saves the run to `path` after each epoch, and resumes from that file if it exists.
    /// A resumed run ends with the same weights as an unbroken one.
    pub fn checkpoint(self, path: impl Into<PathBuf>) -> Self {
        Self { checkpoint: Some(path.into()), ..self }
    }

    /// Stops before the next batch once `cancel` is cancelled.
    pub fn cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Whether the settings are usable, which can be asked before there is a task.
    pub fn check(&self) -> Result<()> {
        require(self.epochs > 0, "epochs", "expected at least 1")?;
        require(self.batch_size > 0, "batch_size", "expected at least 1")?;
        require(self.patience != Some(0), "patience", "expected at least 1")?;
        if let Schedule::Constant(rate) | Schedule::OneCycle(rate) = self.schedule {
            let problem = format_args!("expected a finite number over 0, not {rate}");
            require(rate.is_finite() && rate > 0.0, "learning_rate", problem)?;
        }
        if let WeightDecay::L2(decay) | WeightDecay::Decoupled(decay) = self.decay {
            let problem = format_args!("expected a finite number from 0, not {decay}");
            require(decay.is_finite() && decay >= 0.0, "weight_decay", problem)?;
        }
        Ok(())
    }

    /// Trains the task's parameters in place, and shows each new epoch to `observe`.
    pub fn fit(&self, task: &impl Task, mut observe: impl FnMut(&Epoch)) -> Result<History> {
        self.check()?;
        require(task.example_count() > 0, "task", "it has no example to train on")?;
        let parameters = task.parameters();
        let mut state = RunState {
            identity: String::new(),
            optimiser: Adam::new(parameters, self.decay)?,
            epochs: Vec::new(),
            best: None,
        };
        if let Some(path) = &self.checkpoint {
            state.identity = self.identity(task);
            state.resume(path, parameters)?;
        }
        let stop = loop {
            let done = state.epochs.len();
            let stale = best_epoch(&state.epochs).map(|best| done - best);
            if done >= self.epochs {
                break Stop::Finished;
            }
            if stale.zip(self.patience).is_some_and(|(stale, patience)| stale >= patience) {
                break Stop::NoGain;
            }
            let Some(epoch) = self.run_epoch(task, &mut state.optimiser, done + 1)? else {
                break Stop::Cancelled;
            };
            state.epochs.push(epoch);
            if !self.keep_last && best_epoch(&state.epochs) == Some(done + 1) {
                state.best = Some(parameters.snapshot()?);
            }
            if let Some(path) = &self.checkpoint {
                state.save(path, parameters)?;
            }
            observe(&state.epochs[done]);
        };
        let mut kept_epoch = state.epochs.len();
        if let Some((weights, number)) = state.best.zip(best_epoch(&state.epochs)) {
            parameters.restore(&weights)?;
            kept_epoch = number;
        }
        // Without validation, no loss has seen the last update.
        if !parameters.are_finite()? {
            return Err(ModelError::Diverged { epoch: kept_epoch });
        }
        Ok(History { epochs: state.epochs, kept_epoch, stop })
    }

    /// Gives `None` if it was cancelled.
    fn run_epoch(&self, task: &impl Task, adam: &mut Adam, number: usize) -> Result<Option<Epoch>> {
        let start = Instant::now();
        // Each epoch has its own stream, so a checkpoint needs no generator state.
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number as u64);
        let mut order: Vec<usize> = (0..task.example_count()).collect();
        order.shuffle(&mut random);
        let mut pass = Pass::training(random.next_u64());
        let finite = |loss: f64| match loss.is_finite() {
            true => Ok(loss),
            false => Err(ModelError::Diverged { epoch: number }),
        };
        let mut total = 0.0;
        for batch in order.chunks(self.batch_size) {
            if self.cancel.is_cancelled() {
                return Ok(None);
            }
            let loss = task.loss(batch, &mut pass)?;
            total += finite(loss.to_scalar::<f32>()?.into())? * batch.len() as f64;
            let rate = self.schedule.rate(adam.steps, self.step_count(task));
            adam.step(task.parameters(), &loss.backward()?, rate)?;
        }
        let mut validation = task.validate()?;
        if let Some(validation) = &mut validation {
            finite(validation.loss)?;
            validation.metrics.retain(|_, value| value.is_finite());
        }
        let training_loss = total / order.len() as f64;
        Ok(Some(Epoch {
            number,
            training_loss,
            validation,
            seconds: start.elapsed().as_secs_f64(),
        }))
    }

    fn step_count(&self, task: &impl Task) -> usize {
        self.epochs.saturating_mul(task.example_count().div_ceil(self.batch_size))
    }

    /// Two rates stand for the schedule, so a run at a constant rate can be given more epochs.
    fn identity(&self, task: &impl Task) -> String {
        let rates = [0, 100].map(|step| self.schedule.rate(step, self.step_count(task)));
        let settings = (self.batch_size, rates, self.decay, self.keep_last, self.seed);
        format!("{} {} {settings:?}", task.identity(), task.example_count())
    }
}

/// The number of the first epoch of least validation loss.
fn best_epoch(epochs: &[Epoch]) -> Option<usize> {
    let losses = epochs.iter().filter_map(|e| Some((e.validation.as_ref()?.loss, e.number)));
    losses.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, number)| number)
}

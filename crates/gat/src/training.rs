//! Fitting, early stopping and the grid search.

use graphsieve_graph::save::Checksum;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::check::{require, require_dropout};
use graphsieve_nn::metrics::{Separation, mean};
use graphsieve_nn::{
    Epoch, History, Parameters, Pass, Result, Run, Schedule, Stop, Task, Trainer, Validation,
    WeightDecay, loss,
};
use serde::Serialize;

use crate::dataset::Example;
use crate::{Dataset, Design, Model, excess};

/// Trains models on a [`Dataset`], and picks the best on its validation graphs.
///
/// The defaults are the shipped model's: 60 epochs of one cycle of Adam up to 0.01, with weight
/// decay 0.0001, 8 graphs a batch, no dropout, and a cross-entropy of [balance](Self::balance) ½.
/// An epoch's time is linear in the nodes and edges of all graphs, and its space in those of a batch.
///
/// ```
/// use graphsieve_gat::{Dataset, Encoding, Training, training_graph};
///
/// let mut data = Dataset::new(Encoding::default());
/// for index in 0..4 {
///     data.add(&training_graph(1, index)?, None).expect("there are no limits");
/// }
/// let trained = Training::new(&data).epochs(2).run(|_, epoch| println!("{epoch:?}"))?;
/// assert!(trained.test.is_some_and(|test| test.excess >= 1.0));
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Training<'a> {
    data: &'a Dataset,
    grid: Vec<Design>,
    learning_rate: f64,
    anneal: bool,
    dropout: f32,
    balance: f64,
    run: Run,
}

/// Scores on held-out graphs, over the nodes that the network sees. Each is a mean over the graphs
/// for which it is defined, or NaN if there are none.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// The weighted cross-entropy.
    pub loss: f64,
    /// The mean of the two classes' recalls at a threshold of ½.
    pub balanced_accuracy: f64,
    /// The share of the members of maximum cliques that score ½ or more.
    pub recall: f64,
    /// The chance that a member outscores another node.
    pub roc_auc: f64,
    /// The geometric mean of the [`excess`].
    pub excess: f64,
}

/// One design's run.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// Its sizes.
    pub design: Design,
    /// Its epochs.
    pub history: History,
    /// The scores of the weights that were kept, if there are validation graphs.
    pub validation: Option<Quality>,
}

/// The best model of a grid, and the record of the search.
#[non_exhaustive]
pub struct Trained {
    /// The model of the highest sum of balanced accuracy and ROC AUC in validation.
    pub model: Model,
    /// Every design that was tried. If the search was cancelled, the last history says so.
    pub trials: Vec<Trial>,
    /// The model's place among the trials.
    pub chosen: usize,
    /// Its scores on the test graphs, if there are any.
    pub test: Option<Quality>,
}

impl<'a> Training<'a> {
    /// Trains the default design, from seed 0, on the CPU.
    pub fn new(data: &'a Dataset) -> Self {
        Self {
            data,
            grid: vec![Design::default()],
            learning_rate: 0.01,
            anneal: true,
            dropout: 0.0,
            balance: 0.5,
            run: Run::new(60, 8, Some(50)),
        }
    }

    graphsieve_nn::run_setters!();

    /// Follows the published protocol: a constant rate of 0.003, the two classes weighed equally,
    /// dropout 0.3, and 200 epochs, stopping after 50 without gain.
    pub fn published(self) -> Self {
        let published =
            Self { learning_rate: 0.003, anneal: false, dropout: 0.3, balance: 1.0, ..self };
        published.epochs(200).patience(50)
    }

    /// Sets the designs to try. The second adds `.2` to the name of a checkpoint, and so on.
    pub fn grid(self, grid: Vec<Design>) -> Self {
        Self { grid, ..self }
    }

    /// Sets the learning rate, or the peak of its cycle.
    pub fn learning_rate(self, learning_rate: f64) -> Self {
        Self { learning_rate, ..self }
    }

    /// Sets the share of values that are dropped between attention layers.
    pub fn dropout(self, dropout: f32) -> Self {
        Self { dropout, ..self }
    }

    /// Weighs a member of a maximum clique (other nodes / members)^`balance` times. 1 weighs the
    /// classes equally, and less sharpens the top of the ranking.
    pub fn balance(self, balance: f64) -> Self {
        Self { balance, ..self }
    }

    /// Whether the settings are usable, which can be asked before there are any graphs.
    pub fn check(&self) -> Result<()> {
        self.data.encoding.check()?;
        self.grid.iter().try_for_each(Design::check)?;
        require(!self.grid.is_empty(), "grid", "expected at least one design")?;
        require((0.0..=1.0).contains(&self.balance), "balance", "expected a number from 0 to 1")?;
        require_dropout(self.dropout)?;
        self.trainer(0).check()
    }

    /// Trains each design, shows each epoch to `observe`, and tests the best model.
    pub fn run(&self, mut observe: impl FnMut(&Design, &Epoch)) -> Result<Trained> {
        self.check()?;
        let [training, validation, test] = self.data.split(&self.run);
        require(!training.is_empty(), "graphs", "there is no graph to train on")?;
        let can_choose = self.grid.len() == 1 || !validation.is_empty();
        require(can_choose, "graphs", "a choice among designs needs a validation graph")?;
        let (mut trials, mut best) = (Vec::new(), None::<(f64, usize, Model)>);
        for (index, design) in self.grid.iter().enumerate() {
            let encoding = self.data.encoding.clone();
            let model =
                Model::untrained(encoding, design.clone(), self.run.seed, &self.run.device)?;
            let task = Fitting {
                settings: self,
                model: &model,
                training: &training,
                validation: &validation,
            };
            let history = self.trainer(index).fit(&task, |epoch| observe(design, epoch))?;
            let (validation, stop) = (self.quality(&model, &validation)?, history.stop);
            let merit = validation.map_or(0.0, |scores| {
                // These are undefined where every node that the network sees is a member.
                let merit = scores.balanced_accuracy + scores.roc_auc;
                if merit.is_nan() { -scores.loss } else { merit }
            });
            trials.push(Trial { design: design.clone(), history, validation });
            if best.as_ref().is_none_or(|(best, ..)| merit > *best) {
                best = Some((merit, index, model));
            }
            if stop == Stop::Cancelled {
                break;
            }
        }
        let (_, chosen, model) = best.expect("the grid was checked not to be empty");
        Ok(Trained { test: self.quality(&model, &test)?, model, trials, chosen })
    }

    fn trainer(&self, index: usize) -> Trainer {
        let schedule = if self.anneal { Schedule::OneCycle } else { Schedule::Constant };
        let trainer = self.run.trainer(schedule(self.learning_rate), WeightDecay::L2(1e-4));
        let suffix = if index == 0 { String::new() } else { (index + 1).to_string() };
        let path = self.run.checkpoint.iter().map(|path| path.with_added_extension(&suffix));
        path.fold(trainer, Trainer::checkpoint)
    }

    /// One graph's loss, scaled so that its members count alike in every graph, and its logits.
    fn loss(&self, model: &Model, example: &Example, pass: &mut Pass) -> Result<[Tensor; 2]> {
        let logits = model.network.logits(&example.input, self.dropout, pass)?;
        let labels = example.is_member.iter().map(|&is_member| f32::from(is_member));
        let nodes = example.is_member.len() as f64;
        let members = example.is_member.iter().filter(|is_member| **is_member).count() as f64;
        let weight = (nodes / members - 1.0).max(1.0).powf(self.balance);
        let labels = Tensor::from_iter(labels, logits.device())?;
        let loss = loss::binary_cross_entropy(&logits, &labels, weight)?;
        Ok([(loss * (nodes / (2.0 * weight * members)))?, logits])
    }

    fn quality(&self, model: &Model, examples: &[&Example]) -> Result<Option<Quality>> {
        let mut rows = Vec::new();
        for example in examples {
            let [loss, logits] = self.loss(model, example, &mut Pass::inference())?;
            let (loss, logits) = (loss.to_scalar::<f32>()?.into(), logits.to_vec1::<f32>()?);
            let cases = logits.iter().copied().zip(example.is_member.iter().copied());
            let Separation { recall, balanced_accuracy, roc_auc } = Separation::of(cases, 0.0);
            let log_excess = excess(&logits, &example.is_member).ln();
            rows.push([loss, balanced_accuracy, recall, roc_auc, log_excess]);
        }
        let defined = |at: usize| mean(rows.iter().map(|row| row[at]).filter(|x| !x.is_nan()));
        let [loss, balanced_accuracy, recall, roc_auc, log_excess] = std::array::from_fn(defined);
        let quality =
            Quality { loss, balanced_accuracy, recall, roc_auc, excess: log_excess.exp() };
        Ok((!rows.is_empty()).then_some(quality))
    }
}

struct Fitting<'a> {
    settings: &'a Training<'a>,
    model: &'a Model,
    training: &'a [&'a Example],
    validation: &'a [&'a Example],
}

impl Task for Fitting<'_> {
    fn parameters(&self) -> &Parameters {
        &self.model.network.parameters
    }

    fn example_count(&self) -> usize {
        self.training.len()
    }

    fn identity(&self) -> String {
        let mut graphs = Checksum::new();
        for example in self.training.iter().chain(self.validation) {
            graphs.update(&example.input.graph.fingerprint().to_le_bytes());
        }
        let Training { dropout, balance, .. } = self.settings;
        let (encoding, design) = (self.model.encoding(), self.model.design());
        format!("{encoding:?} {design} {dropout} {balance} {}", graphs.finalize())
    }

    fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor> {
        let mut losses = Vec::new();
        for &index in batch {
            let [loss, _] = self.settings.loss(self.model, self.training[index], pass)?;
            losses.push(loss);
        }
        Ok(Tensor::stack(&losses, 0)?.mean_all()?)
    }

    fn validate(&self) -> Result<Option<Validation>> {
        Ok(self.settings.quality(self.model, self.validation)?.map(|quality| {
            let Quality { loss, balanced_accuracy, recall, roc_auc, excess } = quality;
            let names = ["balanced_accuracy", "recall", "roc_auc", "excess"];
            Validation::new(
                loss,
                names.into_iter().zip([balanced_accuracy, recall, roc_auc, excess]),
            )
        }))
    }
}

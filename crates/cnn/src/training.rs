use graphsieve_nn::candle::Tensor;
use graphsieve_nn::check::require;
use graphsieve_nn::metrics::Regression;
use graphsieve_nn::{
    Epoch, History, Parameters, Pass, Run, Schedule, Task, Trainer, Validation, WeightDecay,
};

use crate::calibration::{Calibration, Group, HeldOut};
use crate::dataset::Example;
use crate::error::Result;
use crate::network::{INFERENCE_BATCH, Network};
use crate::{Dataset, Encoding, Estimator};

/// Enough for two test graphs, a validation graph and something to learn from.
const MIN_GRAPHS: usize = 20;

/// Trains the design that a [`Dataset`] was encoded for.
///
/// The published encoding follows the published protocol: a fifth of the graphs for testing and a
/// fifth of the rest for validation, and 15 epochs of Adam at 0.001 on the squared error.
/// The sorted encoding holds out tenths, and runs one cycle of AdamW on a Huber loss.
/// The test graphs also calibrate the interval.
///
/// An epoch's time is linear in the graphs, and only one batch is held as tensors. The
/// [crate](crate) has an example.
#[derive(Debug, Clone)]
#[must_use]
pub struct Training<'a> {
    data: &'a Dataset,
    learning_rate: Option<f64>,
    run: Run,
}

/// A model and the record of its training.
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Estimator,
    /// Each epoch's losses, and the raw output's validation `mae`.
    pub history: History,
    /// The raw output and the label of each test graph.
    pub test_pairs: Vec<(f64, f64)>,
    /// The scores of those pairs.
    pub test: Regression,
}

impl<'a> Training<'a> {
    /// 15 epochs in batches of 64, from seed 0, on the CPU.
    pub fn new(data: &'a Dataset) -> Self {
        Self { data, learning_rate: None, run: Run::new(15, 64, None) }
    }

    graphsieve_nn::run_setters!();

    /// Sets the learning rate, or the peak of its cycle.
    pub fn learning_rate(self, rate: f64) -> Self {
        Self { learning_rate: Some(rate), ..self }
    }

    /// Trains, shows each epoch to `observe`, and then tests and calibrates the model.
    pub fn run(&self, observe: impl FnMut(&Epoch)) -> Result<Trained> {
        let mut examples: Vec<&Example> = self.data.examples.iter().collect();
        let count = examples.len();
        let problem = format_args!("training needs {MIN_GRAPHS} or more, not {count}");
        require(count >= MIN_GRAPHS, "graphs", problem)?;
        let design = self.data.design.clone();
        let held_out_part = if design.encoding == Encoding::Published { 5 } else { 10 };
        self.run.shuffle(&mut examples);
        let (test, rest) = examples.split_at(examples.len() / held_out_part);
        let (validation, training) = rest.split_at(rest.len() / held_out_part);

        let network = Network::new(design, Parameters::seeded(self.run.seed, &self.run.device))?;
        let task = Fitting { network: &network, data: self.data, training, validation };
        let history = self.trainer().fit(&task, observe)?;

        let outputs = network.predict(&test.iter().map(|e| &e.input).collect::<Vec<_>>())?;
        let held_out = test.iter().zip(outputs).map(|(example, outputs)| HeldOut {
            group: Group::of(&example.input, &network.design),
            raw: outputs.raw,
            truth: example.label.size as f64,
        });
        let held_out: Vec<_> = held_out.collect();
        let test_pairs: Vec<_> = held_out.iter().map(|case| (case.raw, case.truth)).collect();
        let sizes = || examples.iter().map(|example| example.input.node_count);
        let nodes = sizes().min().unwrap_or(0)..=sizes().max().unwrap_or(0);
        Ok(Trained {
            model: Estimator { network, nodes, calibration: Calibration::new(&held_out) },
            history,
            test: Regression::of(test_pairs.iter().copied()),
            test_pairs,
        })
    }

    fn trainer(&self) -> Trainer {
        let (schedule, decay) = match self.data.design.encoding {
            Encoding::Published => {
                (Schedule::Constant(self.learning_rate.unwrap_or(0.001)), WeightDecay::None)
            }
            Encoding::Sorted => (
                Schedule::OneCycle(self.learning_rate.unwrap_or(0.002)),
                WeightDecay::Decoupled(0.05),
            ),
        };
        self.run.trainer(schedule, decay)
    }
}

struct Fitting<'a> {
    network: &'a Network,
    data: &'a Dataset,
    training: &'a [&'a Example],
    validation: &'a [&'a Example],
}

impl Fitting<'_> {
    fn loss_and_outputs<'e>(
        &self,
        examples: impl Iterator<Item = &'e Example>,
        pass: &Pass,
    ) -> graphsieve_nn::Result<[Tensor; 2]> {
        let (inputs, labels): (Vec<_>, Vec<_>) =
            examples.map(|example| (&example.input, example.label.size as f32)).unzip();
        self.network.loss(&inputs, &labels, pass)
    }
}

impl Task for Fitting<'_> {
    fn parameters(&self) -> &Parameters {
        &self.network.parameters
    }

    fn example_count(&self) -> usize {
        self.training.len()
    }

    fn identity(&self) -> String {
        format!("{:?} {}", self.network.design, self.data.checksum())
    }

    fn loss(&self, batch: &[usize], pass: &mut Pass) -> graphsieve_nn::Result<Tensor> {
        let [loss, _] = self.loss_and_outputs(batch.iter().map(|&i| self.training[i]), pass)?;
        Ok(loss)
    }

    fn validate(&self) -> graphsieve_nn::Result<Option<Validation>> {
        let (mut total, mut pairs) = (0.0, Vec::new());
        for batch in self.validation.chunks(INFERENCE_BATCH) {
            let [loss, raw] = self.loss_and_outputs(batch.iter().copied(), &Pass::inference())?;
            total += f64::from(loss.to_scalar::<f32>()?) * batch.len() as f64;
            let raw = raw.flatten_all()?.to_vec1::<f32>()?.into_iter().map(f64::from);
            pairs.extend(raw.zip(batch.iter().map(|example| example.label.size as f64)));
        }
        let loss = total / pairs.len() as f64;
        Ok(Some(Validation::new(loss, [("mae", Regression::of(pairs).mae)])))
    }
}

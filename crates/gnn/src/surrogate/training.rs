//! Fitting a surrogate to breadth-first search.

use std::f64::consts::PI;
use std::ops::RangeInclusive;

use graphsieve_exact::landmark::nearest_source;
use graphsieve_graph::save::Checksum;
use graphsieve_graph::{Graph, Node, generate};
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::check::{require, require_dropout};
use graphsieve_nn::metrics::Regression;
use graphsieve_nn::{
    Epoch, History, Parameters, Pass, Result, Run, Schedule, Task, Validation, WeightDecay, loss,
};
use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::network::Prepared;
use super::{Design, Surrogate};

/// The largest components of `count` graphs G(n, λ/n), with n uniform in `nodes`, and each λ of
/// `mean_degrees` in turn. The time and space are linear in their sizes.
pub fn random_graphs(
    count: usize,
    nodes: RangeInclusive<usize>,
    mean_degrees: &[f64],
    seed: u64,
) -> Result<Vec<Graph>> {
    require(*nodes.start() >= 2 && !nodes.is_empty(), "nodes", "expected a range from 2 or more")?;
    let fits = count.saturating_mul(*nodes.end()) <= 100_000_000;
    require(fits, "nodes", "the graphs can have 100 million in all")?;
    let is_usable =
        !mean_degrees.is_empty() && mean_degrees.iter().all(|x| (1.0..=100.0).contains(x));
    require(is_usable, "degrees", "expected numbers from 1 to 100")?;
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let draw = |degree: &f64| {
        let nodes = random.random_range(nodes.clone());
        let probability = (degree / nodes as f64).min(1.0);
        largest_component(&generate::gnp(nodes, probability, random.next_u64())?)
    };
    mean_degrees.iter().cycle().take(count).map(draw).collect()
}

fn largest_component(graph: &Graph) -> Result<Graph> {
    let components = graph.components();
    let largest = components.iter().max_by_key(|members| members.len()).unwrap_or_default();
    Ok(graph.induced(largest)?.into_parts().0)
}

/// Trains a [`Surrogate`] on the largest component of each graph, by the squared error.
///
/// An update takes one graph and fresh random landmarks. A sixth of the graphs are for validation
/// and a sixth for testing. At least three graphs must have an edge.
///
/// An epoch takes O(n + m) time for each graph and landmark, and every graph is copied once. The
/// [module](super) has an example.
#[derive(Debug, Clone)]
#[must_use]
pub struct Training<'a> {
    graphs: &'a [Graph],
    design: Design,
    schedule: Schedule,
    dropout: f32,
    run: Run,
}

/// A surrogate and the record of its training.
#[non_exhaustive]
pub struct Trained {
    /// The model, with the weights of least validation loss.
    pub model: Surrogate,
    /// Each epoch's losses.
    pub history: History,
    /// Its guesses against the true distances to landmarks, on the test graphs. `r_squared` is its
    /// gain over the best constant.
    pub test: Regression,
}

impl<'a> Training<'a> {
    /// The default design, for 60 epochs of one cycle up to a rate of 0.003, without dropout.
    pub fn new(graphs: &'a [Graph]) -> Self {
        Self {
            graphs,
            design: Design::default(),
            schedule: Schedule::OneCycle(0.003),
            dropout: 0.0,
            run: Run::new(60, 1, Some(100)),
        }
    }

    graphsieve_nn::run_setters!();

    /// Follows the publication: 1,000 epochs, stopping after 100 without gain, dropout 0.5, and a
    /// rate that cycles between 0.001 and 0.1 while a cosine lowers it.
    pub fn published(self) -> Self {
        fn cyclic(step: usize, step_count: usize) -> f64 {
            const HALF_CYCLE: f64 = 2000.0;
            let height = 1.0 - ((step as f64 / HALF_CYCLE) % 2.0 - 1.0).abs();
            0.001 + 0.099 * height * (1.0 + (PI * step as f64 / step_count as f64).cos()) / 2.0
        }
        Self { dropout: 0.5, schedule: Schedule::Custom(cyclic), ..self }.epochs(1000).patience(100)
    }

    /// Sets the network's sizes.
    pub fn design(self, design: Design) -> Self {
        Self { design, ..self }
    }

    /// Runs one cycle up to this learning rate.
    pub fn learning_rate(self, peak: f64) -> Self {
        Self { schedule: Schedule::OneCycle(peak), ..self }
    }

    /// Sets the share of values that are dropped between layers.
    pub fn dropout(self, dropout: f32) -> Self {
        Self { dropout, ..self }
    }

    /// Trains, shows each epoch to `observe`, and then tests the model.
    pub fn run(&self, observe: impl FnMut(&Epoch)) -> Result<Trained> {
        let trainer = self.run.trainer(self.schedule, WeightDecay::L2(1e-4));
        trainer.check()?;
        require_dropout(self.dropout)?;
        let parameters = Parameters::seeded(self.run.seed, &self.run.device);
        let surrogate = Surrogate::new(self.design.clone(), parameters)?;
        let with_edges = self.graphs.iter().filter(|graph| graph.edge_count() > 0);
        let prepare = |graph| surrogate.prepare(largest_component(graph)?);
        let mut graphs: Vec<Prepared> = with_edges.map(prepare).collect::<Result<_>>()?;
        let problem = "it takes three graphs with an edge to train, validate and test";
        require(graphs.len() >= 3, "graphs", problem)?;
        self.run.shuffle(&mut graphs);
        let held_out = (graphs.len() / 6).max(1);
        let (test, rest) = graphs.split_at(held_out);
        let (validation, training) = rest.split_at(held_out);

        let task = Fitting { surrogate: &surrogate, dropout: self.dropout, training, validation };
        let history = trainer.fit(&task, observe)?;
        let test = task.score(test, u64::MAX / 2)?;
        Ok(Trained { model: surrogate, history, test })
    }
}

struct Fitting<'a> {
    surrogate: &'a Surrogate,
    dropout: f32,
    training: &'a [Prepared],
    validation: &'a [Prepared],
}

impl Fitting<'_> {
    /// Random landmarks, distinct while the nodes last, and every node's distance to each.
    fn draw(&self, graph: &Graph, seed: u64) -> (Vec<Node>, Vec<f32>) {
        let (nodes, width) = (graph.node_count(), self.surrogate.design().landmarks);
        let distinct =
            rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(seed), nodes, width.min(nodes));
        let landmarks: Vec<Node> =
            (0..width).map(|at| distinct.index(at % nodes) as Node).collect();
        let mut truth = vec![0.0; nodes * width];
        for (column, &landmark) in landmarks.iter().enumerate() {
            let search = nearest_source(graph, &[landmark]).expect("the landmark is a node");
            let cells = truth[column..].iter_mut().step_by(width);
            cells.zip(search.distances).for_each(|(cell, distance)| *cell = distance as f32);
        }
        (landmarks, truth)
    }

    fn score(&self, graphs: &[Prepared], first_seed: u64) -> Result<Regression> {
        let mut pairs = Vec::new();
        for (prepared, seed) in graphs.iter().zip(first_seed..) {
            let (landmarks, truth) = self.draw(&prepared.graph, seed);
            let guesses = self.surrogate.predict(prepared, &landmarks)?;
            pairs.extend(guesses.into_iter().map(f64::from).zip(truth.into_iter().map(f64::from)));
        }
        Ok(Regression::of(pairs))
    }
}

impl Task for Fitting<'_> {
    fn parameters(&self) -> &Parameters {
        &self.surrogate.parameters
    }

    fn example_count(&self) -> usize {
        self.training.len()
    }

    fn identity(&self) -> String {
        let mut graphs = Checksum::new();
        for prepared in self.training.iter().chain(self.validation) {
            graphs.update(&prepared.graph.fingerprint().to_le_bytes());
        }
        format!("{:?} {} {}", self.surrogate.design(), self.dropout, graphs.finalize())
    }

    fn loss(&self, batch: &[usize], pass: &mut Pass) -> Result<Tensor> {
        let mut residuals = Vec::new();
        for prepared in batch.iter().map(|&index| &self.training[index]) {
            let (landmarks, truth) = self.draw(&prepared.graph, pass.next_seed().unwrap_or(0));
            let guesses = self.surrogate.forward(prepared, &landmarks, self.dropout, pass)?;
            let truth = Tensor::from_vec(truth, guesses.shape(), guesses.device())?;
            residuals.push((guesses - truth)?);
        }
        loss::squared(&Tensor::cat(&residuals, 0)?)
    }

    fn validate(&self) -> Result<Option<Validation>> {
        let Regression { mse, mae, .. } = self.score(self.validation, 0)?;
        Ok(Some(Validation::new(mse, [("mae", mae)])))
    }
}

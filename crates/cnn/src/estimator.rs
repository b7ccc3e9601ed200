use std::borrow::Borrow;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::OnceLock;

use graphsieve_graph::Graph;
use graphsieve_nn::candle::Device;
use graphsieve_nn::{ModelError, ModelFile, Parameters};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, Group};
use crate::error::{CnnError, Result};
use crate::input::Input;
use crate::label::cheap_bounds;
use crate::network::{INFERENCE_BATCH, Network, Outputs};
use crate::{Design, MAX_MODEL_NODES};

const KIND: &str = "a stability-number estimator";
const SHIPPED: &[u8] = include_bytes!("../model/stability.safetensors");

/// A guess at a stability number, with what is proven about it.
///
/// `lower_bound ≤ interval.0 ≤ estimate ≤ interval.1 ≤ upper_bound` always holds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The best guess, which also draws on the bounds. It is not proven unless they meet.
    pub estimate: usize,
    /// The network's output from the image, the number of nodes and the density alone.
    pub raw_estimate: f64,
    /// The whole numbers in the raw estimate's 95% prediction interval, cut to the bounds and
    /// stretched to hold the estimate. The 95% holds for graphs like those the model learned from.
    pub interval: (usize, usize),
    /// Proven: the size of a greedy stable set.
    pub lower_bound: usize,
    /// Proven: from a greedy cover by cliques.
    pub upper_bound: usize,
}

/// Estimates the stability number with the shipped model, for a graph of up to 256 nodes.
///
/// Only the bounds are proven. It runs no exact search, and takes O(n² + m) time and space beside
/// the network's fixed cost.
///
/// ```
/// # use graphsieve_graph::Graph;
/// let cycle = Graph::from_edges(9, (0..9).map(|node| (node, (node + 1) % 9)))?;
/// let guess = graphsieve_cnn::estimate_stability(&cycle)?;
/// assert!(guess.lower_bound <= 4 && 4 <= guess.upper_bound);
/// assert_eq!(guess.estimate, 4);
/// # Ok::<(), graphsieve_cnn::CnnError>(())
/// ```
pub fn estimate_stability(graph: &Graph) -> Result<Estimate> {
    static SHARED: OnceLock<Estimator> = OnceLock::new();
    if let Some(estimator) = SHARED.get() {
        return estimator.estimate(graph);
    }
    let loaded = Estimator::shipped(&Device::Cpu)?;
    SHARED.get_or_init(|| loaded).estimate(graph)
}

#[derive(Serialize, Deserialize)]
struct Config {
    design: Design,
    nodes: RangeInclusive<usize>,
    calibration: Calibration,
}

/// A trained network, the graph sizes that it covers, and its calibration.
pub struct Estimator {
    pub(crate) network: Network,
    pub(crate) nodes: RangeInclusive<usize>,
    pub(crate) calibration: Calibration,
}

impl Estimator {
    /// The model inside this crate.
    pub fn shipped(device: &Device) -> Result<Self> {
        Self::from_file(ModelFile::from_bytes(SHIPPED, KIND)?, device)
    }

    /// Reads a saved model, or says that the file is damaged, newer or of another kind.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        Self::from_file(ModelFile::load(path, KIND)?, device)
    }

    fn from_file(file: ModelFile<Config>, device: &Device) -> Result<Self> {
        let Config { design, nodes, calibration } = file.config;
        let network = Network::new(design, Parameters::saved(file.tensors, device))?;
        Ok(Self { network, nodes: *nodes.start()..=MAX_MODEL_NODES.min(*nodes.end()), calibration })
    }

    /// Writes the model atomically, as a safetensors file that carries its configuration.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (design, nodes) = (self.design().clone(), self.node_range());
        let config = Config { design, nodes, calibration: self.calibration };
        Ok(ModelFile { config, tensors: self.network.parameters.snapshot()? }.save(path, KIND)?)
    }

    /// The network's input and layers.
    pub fn design(&self) -> &Design {
        &self.network.design
    }

    /// The numbers of nodes that it was trained on. It refuses others, but for the empty graph.
    pub fn node_range(&self) -> RangeInclusive<usize> {
        self.nodes.clone()
    }

    /// Whether it can estimate this graph.
    pub fn check(&self, graph: &Graph) -> Result<()> {
        match graph.node_count() {
            node_count if node_count == 0 || self.nodes.contains(&node_count) => Ok(()),
            node_count => Err(CnnError::OutOfRange { node_count, range: self.node_range() }),
        }
    }

    /// Estimates one graph, as [`estimate_stability`] does.
    pub fn estimate(&self, graph: &Graph) -> Result<Estimate> {
        Ok(self.estimate_all(&[graph])?[0])
    }

    /// Estimates many graphs, in parallel and in batches.
    pub fn estimate_all(&self, graphs: &[impl Borrow<Graph> + Sync]) -> Result<Vec<Estimate>> {
        graphs.iter().try_for_each(|graph| self.check(graph.borrow()))?;
        let mut estimates = Vec::with_capacity(graphs.len());
        for graphs in graphs.chunks(INFERENCE_BATCH) {
            let prepare =
                |graph: &Graph| Ok((Input::new(graph, self.design())?, cheap_bounds(graph)));
            let (inputs, bounds): (Vec<_>, Vec<_>) =
                graphs.par_iter().map(|graph| prepare(graph.borrow())).collect::<Result<_>>()?;
            let outputs = self.network.predict(&inputs.iter().collect::<Vec<_>>())?;
            for ((input, bounds), outputs) in inputs.iter().zip(bounds).zip(outputs) {
                estimates.push(self.confine(input, outputs, bounds)?);
            }
        }
        Ok(estimates)
    }

    fn confine(
        &self,
        input: &Input,
        Outputs { raw, refined }: Outputs<f64>,
        (lower_bound, upper_bound): (usize, usize),
    ) -> Result<Estimate> {
        if !raw.is_finite() || !refined.is_finite() {
            return Err(ModelError::NotFinite.into());
        }
        let lower_bound = lower_bound.max(input.greedy_size);
        let confined = |value: f64| (value as usize).clamp(lower_bound, upper_bound);
        let estimate = confined(refined.round());
        let (low, high) = self.calibration.interval(raw, Group::of(input, self.design()));
        let interval = (confined(low.ceil()).min(estimate), confined(high.floor()).max(estimate));
        let raw_estimate = if input.node_count == 0 { 0.0 } else { raw };
        Ok(Estimate { estimate, raw_estimate, interval, lower_bound, upper_bound })
    }
}

//! The layers: attention, the pooled embedding of the graph, and a perceptron for each node.

use std::fmt;

use graphsieve_graph::Budget;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{GatLayer, GatShape, Linear, Parameters, Pass, append_row, max_over_nodes};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::encoding::Input;
use crate::error::{Result, require};

const MAX_LAYERS: usize = 8;
const MAX_WIDTH: usize = 1024;
/// In inference the perceptron takes this many nodes at a time, which stay in the cache.
const NODES_AT_ONCE: usize = 256;

/// The sizes of a network.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Architecture {
    /// The number of attention layers. Each has a linear skip connection and ends with an ELU.
    pub layers: usize,
    /// The heads of each layer.
    pub heads: usize,
    /// The outputs of each head.
    pub units: usize,
    /// The widths of the perceptron's hidden layers.
    pub dense: Vec<usize>,
}

impl Default for Architecture {
    /// The shipped model's.
    fn default() -> Self {
        Self { layers: 2, heads: 4, units: 4, dense: vec![32, 16, 8] }
    }
}

impl Architecture {
    /// Two layers of 5 heads and 10 units, and a perceptron that narrows from 100.
    pub fn published() -> Self {
        Self { layers: 2, heads: 5, units: 10, dense: vec![100, 50, 25] }
    }

    /// Whether a network of these sizes can be built.
    pub fn check(&self) -> Result<()> {
        let mut widths = self.dense.iter().copied().chain([self.heads.saturating_mul(self.units)]);
        let is_shallow = (1..=MAX_LAYERS).contains(&self.layers) && self.dense.len() <= MAX_LAYERS;
        require(is_shallow && widths.all(|width| (1..=MAX_WIDTH).contains(&width)), || {
            format!(
                "a network has 1 to {MAX_LAYERS} layers of each kind, each 1 to {MAX_WIDTH} wide"
            )
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { layers, heads, units, dense } = self;
        write!(formatter, "{layers} × ({heads} heads of {units} units), then {dense:?}")
    }
}

pub(crate) struct Network {
    pub parameters: Parameters,
    pub architecture: Architecture,
    inputs: usize,
    attention: Vec<GatLayer>,
    dense: Vec<Linear>,
}

impl Network {
    pub fn new(
        inputs: usize,
        architecture: Architecture,
        mut parameters: Parameters,
    ) -> Result<Self> {
        architecture.check()?;
        let Architecture { layers, heads, units, .. } = architecture;
        let (mut attention, mut dense, mut width) = (Vec::new(), Vec::new(), inputs);
        for index in 0..layers {
            let shape = GatShape { inputs: width, heads, units, skip: true, elu: true };
            attention.push(GatLayer::new(&mut parameters, &format!("attention.{index}"), shape)?);
            width = shape.outputs();
        }
        width *= 2;
        for (index, &outputs) in architecture.dense.iter().chain(&[1]).enumerate() {
            dense.push(Linear::new(&mut parameters, &format!("dense.{index}"), width, outputs)?);
            width = outputs;
        }
        Ok(Self { parameters, architecture, inputs, attention, dense })
    }

    /// A logit for each of at least one node, with dropout between the attention layers.
    pub fn logits(
        &self,
        input: &Input,
        dropout: f32,
        pass: &mut Pass,
    ) -> graphsieve_nn::Result<Tensor> {
        let mut embeddings = self.features(input.values.clone())?;
        for (index, layer) in self.attention.iter().enumerate() {
            embeddings = pass.dropout(&embeddings, if index == 0 { 0.0 } else { dropout })?;
            embeddings = layer.forward(&input.graph, &embeddings, pass)?;
        }
        self.perceptron(&embeddings, &max_over_nodes(&embeddings, pass)?, pass)
    }

    /// The same logits in less memory, or `None` once the budget has run out.
    pub fn infer(&self, input: &mut Input, budget: &Budget) -> Result<Option<Vec<f32>>> {
        let (pass, nodes) = (Pass::inference(), input.ids.len());
        if nodes == 0 {
            return Ok(Some(Vec::new()));
        }
        let mut embeddings = self.features(std::mem::take(&mut input.values))?;
        for layer in &self.attention {
            if budget.exhausted().is_some() {
                return Ok(None);
            }
            embeddings = layer.forward(&input.graph, &embeddings, &pass)?;
        }
        let (pooled, mut logits) = (max_over_nodes(&embeddings, &pass)?, vec![0.0; nodes]);
        let step = if embeddings.device().is_cpu() { NODES_AT_ONCE } else { NODES_AT_ONCE << 8 };
        logits.par_chunks_mut(step).enumerate().try_for_each(|(index, logits)| -> Result<()> {
            if budget.exhausted().is_none() {
                let rows = embeddings.narrow(0, index * step, logits.len())?;
                logits.copy_from_slice(&self.perceptron(&rows, &pooled, &pass)?.to_vec1()?);
            }
            Ok(())
        })?;
        Ok(budget.exhausted().is_none().then_some(logits))
    }

    fn features(&self, values: Vec<f32>) -> graphsieve_nn::Result<Tensor> {
        let shape = (values.len() / self.inputs, self.inputs);
        Ok(Tensor::from_vec(values, shape, self.parameters.device())?)
    }

    fn perceptron(
        &self,
        embeddings: &Tensor,
        pooled: &Tensor,
        pass: &Pass,
    ) -> graphsieve_nn::Result<Tensor> {
        let mut values = self.dense[0].forward(&append_row(embeddings, pooled, pass)?, pass)?;
        for layer in &self.dense[1..] {
            values = layer.forward(&pass.relu(&values)?, pass)?;
        }
        Ok(values.flatten_all()?)
    }
}

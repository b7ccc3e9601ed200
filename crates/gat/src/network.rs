//! The layers: attention, the pooled embedding of the graph, and a perceptron for each node.

use std::fmt;

use graphsieve_graph::Budget;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::check::{require, require_within};
use graphsieve_nn::{
    GatLayer, GatShape, Linear, Parameters, Pass, Result, append_row, max_over_nodes,
};
use rayon::prelude::*;
use serde::Serialize;

use crate::encoding::Input;

const MAX_LAYERS: usize = 8;
const MAX_WIDTH: usize = 1024;
/// In inference the perceptron takes this many nodes at a time, which stay in the cache.
const NODES_AT_ONCE: usize = 256;

/// The sizes of a network.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Design {
    /// The number of attention layers. Each has a linear skip connection and ends with an ELU.
    pub layers: usize,
    /// The heads of each layer.
    pub heads: usize,
    /// The width of each layer, which the heads must divide.
    pub width: usize,
    /// The widths of the perceptron's hidden layers.
    pub dense_widths: Vec<usize>,
}

impl Default for Design {
    /// The shipped model's.
    fn default() -> Self {
        Self { layers: 2, heads: 4, width: 16, dense_widths: vec![32, 16, 8] }
    }
}

impl Design {
    /// Two layers of 5 heads, 50 wide, and a perceptron that narrows from 100.
    pub fn published() -> Self {
        Self { layers: 2, heads: 5, width: 50, dense_widths: vec![100, 50, 25] }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self { layers, heads, width, ref dense_widths } = *self;
        require_within("layers", layers, 1..=MAX_LAYERS)?;
        require_within("heads", heads, 1..=MAX_WIDTH)?;
        require_within("width", width, 1..=MAX_WIDTH)?;
        let problem = format_args!("{heads} heads do not divide a width of {width}");
        require(width.is_multiple_of(heads), "heads", problem)?;
        let problem = format_args!("expected at most {MAX_LAYERS} layers");
        require(dense_widths.len() <= MAX_LAYERS, "dense_widths", problem)?;
        dense_widths
            .iter()
            .try_for_each(|&width| require_within("dense_widths", width, 1..=MAX_WIDTH))
    }
}

impl fmt::Display for Design {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { layers, heads, width, dense_widths } = self;
        write!(formatter, "{layers} × ({heads} heads, {width} wide), then {dense_widths:?}")
    }
}

pub(crate) struct Network {
    pub parameters: Parameters,
    pub design: Design,
    inputs: usize,
    attention: Vec<GatLayer>,
    dense: Vec<Linear>,
}

impl Network {
    pub fn new(inputs: usize, design: Design, mut parameters: Parameters) -> Result<Self> {
        design.check()?;
        let (layers, heads, units) = (design.layers, design.heads, design.width / design.heads);
        let (mut attention, mut dense, mut width) = (Vec::new(), Vec::new(), inputs);
        for index in 0..layers {
            let shape = GatShape { inputs: width, heads, units, skip: true, elu: true };
            attention.push(GatLayer::new(&mut parameters, &format!("attention.{index}"), shape)?);
            width = shape.outputs();
        }
        width *= 2;
        for (index, &outputs) in design.dense_widths.iter().chain(&[1]).enumerate() {
            dense.push(Linear::new(&mut parameters, &format!("dense.{index}"), width, outputs)?);
            width = outputs;
        }
        Ok(Self { parameters, design, inputs, attention, dense })
    }

    /// A logit for each of at least one node, with dropout between the attention layers.
    pub fn logits(&self, input: &Input, dropout: f32, pass: &mut Pass) -> Result<Tensor> {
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

    fn features(&self, values: Vec<f32>) -> Result<Tensor> {
        let shape = (values.len() / self.inputs, self.inputs);
        Ok(Tensor::from_vec(values, shape, self.parameters.device())?)
    }

    fn perceptron(&self, embeddings: &Tensor, pooled: &Tensor, pass: &Pass) -> Result<Tensor> {
        let mut values = self.dense[0].forward(&append_row(embeddings, pooled, pass)?, pass)?;
        for layer in &self.dense[1..] {
            values = layer.forward(&pass.relu(&values)?, pass)?;
        }
        Ok(values.flatten_all()?)
    }
}

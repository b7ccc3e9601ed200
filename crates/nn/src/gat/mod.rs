//! Graph attention, and the pooling of node embeddings into one for the graph.
//!
//! On the CPU a layer is one operator (`fused`) that stores nothing for an edge. `panel` lays the
//! heads out across vector lanes, so that one exponential serves them all, and `kernels` walks the
//! rows of the graph. `plain` is the same layer in candle's own operations.

mod fused;
mod kernels;
mod panel;
mod plain;
mod pool;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use candle_core::Tensor;
use graphsieve_graph::Graph;
pub use pool::{append_row, max_over_nodes};
use pulp::Arch;

use crate::{Init, ModelError, Parameters, Pass, Result};

/// The slope of the leaky ReLU on negative attention scores.
const LEAK: f32 = 0.2;

/// The sizes and options of a [`GatLayer`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct GatShape {
    /// The number of values that a node brings.
    pub inputs: usize,
    /// The number of attention heads, whose outputs are put side by side.
    pub heads: usize,
    /// The number of outputs of each head.
    pub units: usize,
    /// Whether to add a linear map of the node's own input, which attention alone would blur.
    pub skip: bool,
    /// Whether to end with an ELU.
    pub elu: bool,
}

impl GatShape {
    /// The number of values that a node gets.
    pub fn outputs(self) -> usize {
        self.heads * self.units
    }

    /// The columns of the joint weights: values, source scores, target scores, and any skip.
    fn columns(self) -> usize {
        self.skip_column() + if self.skip { self.outputs() } else { 0 }
    }

    fn skip_column(self) -> usize {
        self.outputs() + 2 * self.heads
    }
}

/// The attention layer of Veličković and others, with self-loops: PyTorch Geometric's `GATConv`.
///
/// Besides the dense products, either pass takes O((n + m) × width) time. On the CPU it takes
/// O(n × width) space, and each node's sum has one order at any thread count.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{GatLayer, GatShape, Parameters, Pass};
///
/// let grid = std::sync::Arc::new(graphsieve_graph::generate::grid(&[3, 3], false)?);
/// let shape = GatShape { inputs: 4, heads: 5, units: 2, skip: false, elu: true };
/// let layer = GatLayer::new(&mut Parameters::seeded(0, &Device::Cpu), "gat", shape)?;
/// let input = Tensor::ones((9, 4), DType::F32, &Device::Cpu)?;
/// assert_eq!(layer.forward(&grid, &input, &Pass::inference())?.dims(), [9, 10]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GatLayer {
    shape: GatShape,
    weight: Tensor,
    source: Tensor,
    target: Tensor,
    skip: Option<Tensor>,
    bias: Tensor,
    arch: Arch,
}

impl GatLayer {
    /// Adds `name.weight` and any `name.skip`, of shape `(inputs, outputs)`, and `name.source` and
    /// `name.target`, of shape `(heads, units)`, all by Glorot's rule, and a zero `name.bias`.
    pub fn new(parameters: &mut Parameters, name: &str, shape: GatShape) -> Result<Self> {
        let GatShape { inputs, heads, units, .. } = shape;
        if inputs == 0 || heads.checked_mul(units).is_none_or(|outputs| outputs == 0) {
            return Err(ModelError::Invalid(format!("the layer {name} has an impossible width")));
        }
        let outputs = shape.outputs();
        let mut glorot = |part: &str, rows: usize, columns: usize| {
            parameters.add(&format!("{name}.{part}"), (rows, columns), Init::glorot(rows, columns))
        };
        Ok(Self {
            shape,
            weight: glorot("weight", inputs, outputs)?,
            source: glorot("source", heads, units)?,
            target: glorot("target", heads, units)?,
            skip: shape.skip.then(|| glorot("skip", inputs, outputs)).transpose()?,
            bias: parameters.add(&format!("{name}.bias"), outputs, Init::Constant(0.0))?,
            arch: Arch::new(),
        })
    }

    /// Maps `(nodes, inputs)` to `(nodes, outputs)`. The graph is shared because the backward pass
    /// needs it later.
    pub fn forward(&self, graph: &Arc<Graph>, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        let expected = [graph.node_count(), self.shape.inputs];
        if input.dims() != expected {
            let shape = input.shape();
            return Err(ModelError::Invalid(format!(
                "a layer for {expected:?} was given {shape:?}"
            )));
        }
        if !pass.fuses(input.device()) {
            return plain::forward(self, graph, input, pass);
        }
        // A score is linear in the input, so it is one more column of the weights.
        let GatShape { inputs, heads, units, .. } = self.shape;
        let weight = pass.read(&self.weight);
        let by_head = weight.reshape((inputs, heads, units))?;
        let scores = |attention| by_head.broadcast_mul(&pass.read(attention))?.sum(2);
        let mut columns = vec![weight.clone(), scores(&self.source)?, scores(&self.target)?];
        columns.extend(self.skip.iter().map(|skip| pass.read(skip)));
        let operator = fused::Attention::new(graph.clone(), self.shape, self.arch);
        let weights = Tensor::cat(&columns, 1)?.contiguous()?;
        Ok(input.contiguous()?.apply_op3(&weights, &pass.read(&self.bias), operator)?)
    }
}

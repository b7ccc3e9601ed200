//! Blocks of 3×3 convolution, ReLU and 2×2 max-pooling.
//!
//! On the CPU the whole stack is one operator (`fused`) that takes an image through every block
//! while it is in cache. `forward` uses Winograd's method, whose 2×2 tiles are the pooling windows.
//! `backward` visits only the outputs that won their window and passed the ReLU.

mod backward;
mod forward;
mod fused;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use candle_core::{D, Tensor};
use pulp::Arch;

use crate::{Init, ModelError, Parameters, Pass, Result};
use fused::{FusedStack, Plan};

/// The fused operator needs filter counts that fill the widest vectors.
const MAX_LANES: usize = 16;

/// The size of an image or feature map. Channels are stored last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ConvShape {
    /// The number of rows.
    pub height: usize,
    /// The number of columns.
    pub width: usize,
    /// The number of values in a pixel.
    pub channels: usize,
}

impl ConvShape {
    /// The number of values.
    pub fn value_count(self) -> usize {
        self.height * self.width * self.channels
    }
}

/// The geometry of one block.
#[derive(Debug, Clone, Copy)]
struct Block {
    input: ConvShape,
    output: ConvShape,
    pool: bool,
    /// Where its weights, and then its biases, start among those of the stack.
    offset: usize,
}

impl Block {
    fn weight_count(&self) -> usize {
        self.output.channels * 9 * self.input.channels
    }

    fn parameter_range(&self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.weight_count() + self.output.channels
    }
}

/// Blocks of unpadded 3×3 convolution and ReLU, each followed by 2×2 max-pooling if asked.
///
/// Pooling drops an odd last row or column, and a tie goes to the first value of the window.
/// The fused CPU operator serves filter counts that are multiples of 16. A block takes
/// O(pixels × channels × filters) time for each image, and training keeps every block's output.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{ConvShape, ConvStack, Parameters, Pass};
///
/// let shape = ConvShape { height: 10, width: 10, channels: 1 };
/// let stack = ConvStack::new(&mut Parameters::seeded(0, &Device::Cpu), "conv", shape, &[16], true)?;
/// let images = Tensor::ones((2, 10, 10, 1), DType::F32, &Device::Cpu)?;
/// assert_eq!(stack.forward(&images, &Pass::inference())?.dims(), [2, 4, 4, 16]);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub struct ConvStack {
    /// Weights of shape `(filters, 3, 3, channels)` and biases, by block.
    layers: Vec<[Tensor; 2]>,
    plan: Arc<Plan>,
    input: ConvShape,
    output: ConvShape,
    arch: Arch,
}

impl ConvStack {
    /// Adds `name.i.weight`, by Glorot's rule, and a zero `name.i.bias` for each entry of `filters`.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        input: ConvShape,
        filters: &[usize],
        pool: bool,
    ) -> Result<Self> {
        let (mut layers, mut blocks) = (Vec::new(), Vec::new());
        let (mut shape, mut offset) = (input, 0);
        for (index, &channels) in filters.iter().enumerate() {
            let side = |side: usize| side.saturating_sub(2) / if pool { 2 } else { 1 };
            let output =
                ConvShape { height: side(shape.height), width: side(shape.width), channels };
            if shape.value_count() == 0 || output.value_count() == 0 {
                return Err(ModelError::Invalid(format!("block {index} of {name} has no output")));
            }
            let init = Init::glorot(9 * shape.channels, 9 * channels);
            let weight_shape = (channels, 3, 3, shape.channels);
            layers.push([
                parameters.add(&format!("{name}.{index}.weight"), weight_shape, init)?,
                parameters.add(&format!("{name}.{index}.bias"), channels, Init::Constant(0.0))?,
            ]);
            let block = Block { input: shape, output, pool, offset };
            (shape, offset) = (output, block.parameter_range().end);
            blocks.push(block);
        }
        let plan = Arc::new(Plan::new(blocks));
        Ok(Self { layers, plan, input, output: shape, arch: Arch::new() })
    }

    /// The shape of one image's output.
    pub fn output_shape(&self) -> ConvShape {
        self.output
    }

    /// Maps `(batch, height, width, channels)` to the same layout in the output's shape.
    pub fn forward(&self, images: &Tensor, pass: &Pass) -> Result<Tensor> {
        let (_, height, width, channels) = images.dims4()?;
        if (ConvShape { height, width, channels }) != self.input {
            let (input, shape) = (self.input, images.shape());
            return Err(ModelError::Invalid(format!("a stack for {input:?} was given {shape:?}")));
        }
        let blocks = &self.plan.blocks;
        let fills_vectors = blocks.iter().all(|b| b.output.channels.is_multiple_of(MAX_LANES));
        if blocks.is_empty() || !fills_vectors || !pass.fuses(images.device()) {
            return self.plain_forward(images, pass);
        }
        let parts = self.layers.iter().flatten().map(|part| pass.read(part).flatten_all());
        let parameters = Tensor::cat(&parts.collect::<candle_core::Result<Vec<_>>>()?, 0)?;
        let keeps_traces = parameters.track_op() || images.track_op();
        let fused = FusedStack::new(self.plan.clone(), self.arch, keeps_traces);
        Ok(images.contiguous()?.apply_op2(&parameters, fused)?)
    }

    fn plain_forward(&self, images: &Tensor, pass: &Pass) -> Result<Tensor> {
        let channels_first = |tensor: &Tensor| tensor.permute((0, 3, 1, 2))?.contiguous();
        let mut maps = channels_first(images)?;
        for ([weight, bias], block) in self.layers.iter().zip(&self.plan.blocks) {
            maps = maps.conv2d(&channels_first(&pass.read(weight))?, 0, 1, 1, 1)?;
            maps = maps.broadcast_add(&pass.read(bias).reshape((1, (), 1, 1))?)?;
            if block.pool {
                maps = max_pool(&maps, block.output)?;
            }
            maps = pass.relu(&maps)?;
        }
        Ok(maps.permute((0, 2, 3, 1))?.contiguous()?)
    }
}

/// Pools by `argmax` and `gather`, because the gradient of candle's `max_pool2d` is wrong.
fn max_pool(maps: &Tensor, output: ConvShape) -> Result<Tensor> {
    let (batch, ConvShape { height, width, channels }) = (maps.dim(0)?, output);
    let windows = maps
        .narrow(2, 0, 2 * height)?
        .narrow(3, 0, 2 * width)?
        .reshape((batch * channels, height, 2, width, 2))?
        .transpose(2, 3)?
        .reshape((batch, channels, height, width, 4))?;
    Ok(windows.gather(&windows.argmax_keepdim(D::Minus1)?, D::Minus1)?.squeeze(D::Minus1)?)
}

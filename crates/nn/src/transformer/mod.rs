//! The parts of a transformer. Candle's own layer normalisation and last-dimension softmax cut the
//! gradient, so none of these uses them.

mod attention;
mod gelu;
mod heads;
mod norm;
mod readout;

use candle_core::{D, Tensor};

pub use attention::SelfAttention;
pub use gelu::gelu;
pub use norm::LayerNorm;
pub use readout::Readout;

use crate::{Linear, Parameters, Pass, Result};

/// The softmax over the last dimension, finite and differentiable at any finite input.
pub fn softmax(scores: &Tensor) -> Result<Tensor> {
    let powers = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
    Ok(powers.broadcast_div(&powers.sum_keepdim(D::Minus1)?)?)
}

/// A pre-norm transformer layer: self-attention, then a GELU feed-forward block of double width.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{Parameters, Pass, TransformerLayer};
///
/// let layer = TransformerLayer::new(&mut Parameters::seeded(0, &Device::Cpu), "layer", 16, 2)?;
/// let tokens = Tensor::ones((10, 3, 16), DType::F32, &Device::Cpu)?;
/// assert_eq!(layer.forward(&tokens, 0.1, &mut Pass::training(0))?.dims(), [10, 3, 16]);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub struct TransformerLayer {
    attention_norm: LayerNorm,
    attention: SelfAttention,
    feed_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl TransformerLayer {
    /// Adds the parameters under `name`. The number of heads must divide the width.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        width: usize,
        heads: usize,
    ) -> Result<Self> {
        let part = |part| format!("{name}.{part}");
        Ok(Self {
            attention_norm: LayerNorm::new(parameters, &part("attention_norm"), width)?,
            attention: SelfAttention::new(parameters, &part("attention"), width, heads)?,
            feed_norm: LayerNorm::new(parameters, &part("feed_norm"), width)?,
            widen: Linear::new(parameters, &part("widen"), width, 2 * width)?,
            narrow: Linear::new(parameters, &part("narrow"), 2 * width, width)?,
        })
    }

    /// Maps `(groups, tokens, width)` to the same shape, with dropout on both branches.
    pub fn forward(&self, input: &Tensor, dropout: f32, pass: &mut Pass) -> Result<Tensor> {
        let attended = self.attention.forward(&self.attention_norm.forward(input, pass)?, pass)?;
        let middle = (input + pass.dropout(&attended, dropout)?)?;
        let wide = self.widen.forward(&self.feed_norm.forward(&middle, pass)?, pass)?;
        let fed = self.narrow.forward(&gelu(&wide, pass)?, pass)?;
        Ok((middle + pass.dropout(&fed, dropout)?)?)
    }
}

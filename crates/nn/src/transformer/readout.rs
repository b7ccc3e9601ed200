use candle_core::{CpuStorage, CustomOp2, DType, Layout, Shape, Tensor};

use super::softmax;
use crate::cpu::{Locked, floats, gradient_of};
use crate::{Linear, ModelError, Parameters, Pass, Result};

/// NAGphormer's summary of a group of tokens: the first, plus a mean of the others that is weighted
/// by the softmax of a linear score.
///
/// The published score also takes the first token, but that adds the same to each score and cancels.
pub struct Readout(Linear);

impl Readout {
    /// Adds the parameters of a [`Linear`] layer with one output.
    pub fn new(parameters: &mut Parameters, name: &str, width: usize) -> Result<Self> {
        Linear::new(parameters, name, width, 1).map(Self)
    }

    /// Maps `(groups, tokens, width)` to `(groups, width)`.
    pub fn forward(&self, tokens: &Tensor, pass: &Pass) -> Result<Tensor> {
        let (groups, count, _) = tokens.dims3()?;
        if count < 2 {
            return Err(ModelError::Invalid("a readout needs at least two tokens".into()));
        }
        let scores = self.0.forward(tokens, pass)?.squeeze(2)?.narrow(1, 1, count - 1)?;
        let first = Tensor::ones((groups, 1), DType::F32, tokens.device())?;
        let shares = Tensor::cat(&[first, softmax(&scores)?], 1)?;
        Ok(if pass.fuses(tokens.device()) {
            tokens.contiguous()?.apply_op2(&shares.contiguous()?, WeightedSum)?
        } else {
            tokens.broadcast_mul(&shares.unsqueeze(2)?)?.sum(1)?
        })
    }
}

struct WeightedSum;

impl CustomOp2 for WeightedSum {
    fn name(&self) -> &'static str {
        "weighted-sum"
    }

    fn cpu_fwd(
        &self,
        tokens: &CpuStorage,
        token_layout: &Layout,
        shares: &CpuStorage,
        share_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let (groups, count, width) = token_layout.shape().dims3()?;
        let mut sums = vec![0.0; groups * width];
        let tokens = floats(tokens, token_layout)?.chunks_exact(width);
        for (at, (token, share)) in tokens.zip(floats(shares, share_layout)?).enumerate() {
            let sum = &mut sums[at / count * width..][..width];
            sum.iter_mut().zip(token).for_each(|(sum, value)| *sum += share * value);
        }
        Ok((CpuStorage::F32(sums), (groups, width).into()))
    }

    fn bwd(
        &self,
        tokens: &Tensor,
        shares: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>)> {
        let ((_, count, width), gradient) = (tokens.dims3()?, gradient.contiguous()?);
        let locks = [tokens, shares, &gradient].map(Locked::new);
        let (values, weights, slopes) =
            (locks[0].floats()?, locks[1].floats()?, locks[2].floats()?);
        let (mut of_tokens, mut of_shares) = (Vec::with_capacity(values.len()), Vec::new());
        for (at, (token, share)) in values.chunks_exact(width).zip(weights).enumerate() {
            let slopes = &slopes[at / count * width..][..width];
            of_tokens.extend(slopes.iter().map(|slope| share * slope));
            of_shares.push(slopes.iter().zip(token).map(|(slope, value)| slope * value).sum());
        }
        Ok((gradient_of(tokens, || of_tokens)?, gradient_of(shares, || of_shares)?))
    }
}

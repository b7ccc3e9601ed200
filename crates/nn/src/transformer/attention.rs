use candle_core::{CpuStorage, CustomOp1, Layout, Shape, Tensor};
use pulp::Arch;

use super::heads::Heads;
use super::softmax;
use crate::cpu::{Locked, floats, gradient_of};
use crate::{Linear, ModelError, Parameters, Pass, Result};

/// Multi-head self-attention among the tokens of each group.
///
/// It takes O(groups × tokens² × width) time. On the CPU its memory is linear in the tokens, since
/// the attention weights are never stored.
pub struct SelfAttention {
    /// Gives each token's query, key and value, side by side.
    project: Linear,
    output: Linear,
    heads: usize,
}

impl SelfAttention {
    /// Adds the layers `name.project` and `name.output`. The heads must divide the width.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        width: usize,
        heads: usize,
    ) -> Result<Self> {
        if heads == 0 || !width.is_multiple_of(heads) {
            return Err(ModelError::Invalid(format!(
                "{heads} heads do not divide a width of {width}"
            )));
        }
        Ok(Self {
            project: Linear::new(parameters, &format!("{name}.project"), width, 3 * width)?,
            output: Linear::new(parameters, &format!("{name}.output"), width, width)?,
            heads,
        })
    }

    /// Maps `(groups, tokens, width)` to the same shape.
    pub fn forward(&self, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        let (groups, tokens, width) = input.dims3()?;
        if input.elem_count() == 0 {
            return Err(ModelError::Invalid("attention needs at least one token".into()));
        }
        let projected = self.project.forward(input, pass)?;
        let depth = width / self.heads;
        let mixed = if pass.fuses(input.device()) {
            projected.apply_op1(Heads { arch: Arch::new(), tokens, count: self.heads, depth })?
        } else {
            let parts = projected.reshape((groups, tokens, 3, self.heads, depth))?;
            let part = |index| parts.get_on_dim(2, index)?.transpose(1, 2)?.contiguous();
            let scores = (part(0)?.matmul(&part(1)?.t()?)? / (depth as f64).sqrt())?;
            softmax(&scores)?.matmul(&part(2)?)?.transpose(1, 2)?.reshape(input.shape())?
        };
        self.output.forward(&mixed, pass)
    }
}

impl CustomOp1 for Heads {
    fn name(&self) -> &'static str {
        "attention"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let (groups, tokens, parts) = layout.shape().dims3()?;
        let mixed = self.run(floats(storage, layout)?, None);
        Ok((CpuStorage::F32(mixed), (groups, tokens, parts / 3).into()))
    }

    fn bwd(
        &self,
        projected: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<Option<Tensor>> {
        let gradient = gradient.contiguous()?;
        let (parts, slopes) = (Locked::new(projected), Locked::new(&gradient));
        let (parts, slopes) = (parts.floats()?, slopes.floats()?);
        gradient_of(projected, || self.run(parts, Some(slopes)))
    }
}

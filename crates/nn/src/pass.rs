use candle_core::{CpuStorage, CustomOp1, Device, Layout, Shape, Tensor};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Result;
use crate::check::require_dropout;
use crate::cpu::{Locked, floats};

/// How a forward pass runs: for training or for inference, on fused or on plain operators.
pub struct Pass {
    /// Present in training only.
    random: Option<ChaCha8Rng>,
    plain: bool,
}

impl Pass {
    /// Tracks no gradients and drops no units.
    pub fn inference() -> Self {
        Self { random: None, plain: false }
    }

    /// Tracks gradients, and draws dropout from `seed`.
    pub fn training(seed: u64) -> Self {
        Self { random: Some(ChaCha8Rng::seed_from_u64(seed)), plain: false }
    }

    /// Uses plain candle operations on the CPU too.
    pub fn plain(self) -> Self {
        Self { plain: true, ..self }
    }

    /// Whether layers on `device` should use their fused operators.
    pub fn fuses(&self, device: &Device) -> bool {
        device.is_cpu() && !self.plain
    }

    /// A seed for other random choices of a training step, or `None` in inference.
    pub fn next_seed(&mut self) -> Option<u64> {
        self.random.as_mut().map(Rng::next_u64)
    }

    /// A parameter as this pass should use it. In inference it is detached, so that candle frees
    /// each intermediate result at once.
    pub fn read(&self, parameter: &Tensor) -> Tensor {
        if self.random.is_some() { parameter.clone() } else { parameter.detach() }
    }

    /// max(x, 0), with derivative 0 at 0. Candle's own has derivative 1 there.
    pub fn relu(&self, input: &Tensor) -> Result<Tensor> {
        Ok(if self.fuses(input.device()) {
            input.contiguous()?.apply_op1(Relu)?
        } else {
            (input * input.gt(0.0)?.to_dtype(input.dtype())?)?
        })
    }

    /// In training, zeroes each value with probability `rate` and scales the rest to keep the mean.
    pub fn dropout(&mut self, input: &Tensor, rate: f32) -> Result<Tensor> {
        require_dropout(rate)?;
        let Some(random) = self.random.as_mut().filter(|_| rate > 0.0) else {
            return Ok(input.clone());
        };
        // Sixteen bits a value resolve any useful rate, at half the generator's cost.
        let mut draws = vec![[0u8; 2]; input.elem_count()];
        random.fill_bytes(draws.as_flattened_mut());
        let threshold = (rate * 65536.0) as u16;
        let dropout = Dropout { draws, threshold };
        if self.fuses(input.device()) {
            return Ok(input.contiguous()?.apply_op1(dropout)?);
        }
        let mask = dropout.apply(&vec![1.0; input.elem_count()]);
        Ok((input * Tensor::from_vec(mask, input.shape(), input.device())?)?)
    }
}

/// Keeps the values whose draws reach the threshold. Unlike a product with a mask, it computes no
/// gradient for the mask.
struct Dropout {
    draws: Vec<[u8; 2]>,
    threshold: u16,
}

impl Dropout {
    fn apply(&self, values: &[f32]) -> Vec<f32> {
        let (threshold, scale) = (self.threshold, 65536.0 / (65536.0 - f32::from(self.threshold)));
        let factor = move |&draw| scale * f32::from(u16::from_le_bytes(draw) >= threshold);
        values.iter().zip(&self.draws).map(|(value, draw)| value * factor(draw)).collect()
    }
}

impl CustomOp1 for Dropout {
    fn name(&self) -> &'static str {
        "dropout"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(self.apply(floats(storage, layout)?)), layout.shape().clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<Option<Tensor>> {
        let passed = self.apply(Locked::new(&gradient.contiguous()?).floats()?);
        Tensor::from_vec(passed, input.shape(), input.device()).map(Some)
    }
}

struct Relu;

impl CustomOp1 for Relu {
    fn name(&self) -> &'static str {
        "relu"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        // Unlike `max`, the comparison lets a NaN through, so divergence shows in the loss.
        let output = floats(storage, layout)?.iter().map(|&x| if x < 0.0 { 0.0 } else { x });
        Ok((CpuStorage::F32(output.collect()), layout.shape().clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<Option<Tensor>> {
        let gradient = gradient.contiguous()?;
        let (inputs, gradients) = (Locked::new(input), Locked::new(&gradient));
        let pairs = inputs.floats()?.iter().zip(gradients.floats()?);
        let passed = pairs.map(|(&x, &slope)| if x > 0.0 { slope } else { 0.0 }).collect();
        Tensor::from_vec(passed, input.shape(), input.device()).map(Some)
    }
}

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, InplaceOp3, Layout, Tensor, bail};

use crate::cpu::floats;
use crate::{ModelError, Parameters, Result, Tensors};

const MEAN_MEMORY: f64 = 0.9;
const SQUARE_MEMORY: f64 = 0.999;
const EPSILON: f64 = 1e-8;

/// How the optimiser pulls weights towards zero.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum WeightDecay {
    /// Not at all.
    #[default]
    None,
    /// Adds this multiple of each weight to its gradient, as PyTorch's `Adam` does.
    L2(f64),
    /// Shrinks each weight by this multiple of the learning rate, as `AdamW` does.
    Decoupled(f64),
}

/// The Adam optimiser, with PyTorch's constants.
pub struct Adam {
    decay: WeightDecay,
    plain: bool,
    pub(crate) steps: usize,
    /// The running means of the gradients, by parameter.
    pub(crate) means: Tensors,
    /// The running means of their squares.
    pub(crate) squares: Tensors,
}

impl Adam {
    /// An optimiser for `parameters` that has taken no step.
    pub fn new(parameters: &Parameters, decay: WeightDecay) -> Result<Self> {
        let zeros = || -> Result<Tensors> {
            parameters.iter().map(|(name, value)| Ok((name.into(), value.zeros_like()?))).collect()
        };
        Ok(Self { decay, plain: false, steps: 0, means: zeros()?, squares: zeros()? })
    }

    /// Uses plain candle operations on the CPU too.
    pub fn plain(self) -> Self {
        Self { plain: true, ..self }
    }

    /// Updates every parameter.
    ///
    /// A parameter without a gradient is an error, as some candle operations cut it silently.
    pub fn step(&mut self, parameters: &Parameters, slopes: &GradStore, rate: f64) -> Result<()> {
        self.steps += 1;
        let mean_scale = rate / (1.0 - MEAN_MEMORY.powf(self.steps as f64));
        let square_scale = 1.0 / (1.0 - SQUARE_MEMORY.powf(self.steps as f64));
        let (penalty, kept) = match self.decay {
            WeightDecay::None => (0.0, 1.0),
            WeightDecay::L2(decay) => (decay, 1.0),
            WeightDecay::Decoupled(decay) => (0.0, 1.0 - rate * decay),
        };
        for (name, variable) in parameters.iter() {
            let (Some(slope), Some(mean), Some(square)) =
                (slopes.get(variable), self.means.get_mut(name), self.squares.get_mut(name))
            else {
                return Err(ModelError::Invalid(format!("the parameter {name} got no gradient")));
            };
            let (value, slope) = (variable.detach(), slope.detach().contiguous()?);
            if value.device().is_cpu() && !self.plain {
                let [penalty, kept, mean_scale, square_scale] =
                    [penalty, kept, mean_scale, square_scale].map(|factor| factor as f32);
                let blend = |old: f32, new: f32, memory: f64| {
                    memory as f32 * old + (1.0 - memory) as f32 * new
                };
                let new_mean = |old, slope, value| blend(old, slope + penalty * value, MEAN_MEMORY);
                let new_square = |old, slope: f32, value: f32| {
                    blend(old, (slope + penalty * value).powi(2), SQUARE_MEMORY)
                };
                let new_value = |old: f32, mean: f32, square: f32| {
                    kept * old
                        - mean_scale * mean / ((square_scale * square).sqrt() + EPSILON as f32)
                };
                mean.inplace_op3(&slope, &value, &Update(new_mean))?;
                square.inplace_op3(&slope, &value, &Update(new_square))?;
                value.inplace_op3(mean, square, &Update(new_value))?;
            } else {
                let blend = |old: &Tensor, new: &Tensor, memory: f64| {
                    (old * memory)? + (new * (1.0 - memory))?
                };
                let slope = (slope + (&value * penalty)?)?;
                *mean = blend(mean, &slope, MEAN_MEMORY)?;
                *square = blend(square, &slope.sqr()?, SQUARE_MEMORY)?;
                let spread = ((&*square * square_scale)?.sqrt()? + EPSILON)?;
                variable.set(&((value * kept)? - ((&*mean * mean_scale)? / spread)?)?)?;
            }
        }
        Ok(())
    }
}

/// Replaces each value of a tensor by a function of it and of two other tensors' values.
struct Update<F>(F);

impl<F: Fn(f32, f32, f32) -> f32> InplaceOp3 for Update<F> {
    fn name(&self) -> &'static str {
        "adam"
    }

    fn cpu_fwd(
        &self,
        target: &mut CpuStorage,
        layout: &Layout,
        first: &CpuStorage,
        first_layout: &Layout,
        second: &CpuStorage,
        second_layout: &Layout,
    ) -> candle_core::Result<()> {
        let (CpuStorage::F32(target), Some((start, end))) = (target, layout.contiguous_offsets())
        else {
            bail!("Adam needs contiguous f32 parameters");
        };
        let sources = floats(first, first_layout)?.iter().zip(floats(second, second_layout)?);
        for (value, (&first, &second)) in target[start..end].iter_mut().zip(sources) {
            *value = self.0(*value, first, second);
        }
        Ok(())
    }
}

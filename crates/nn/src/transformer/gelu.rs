use candle_core::{CpuStorage, CustomOp1, Layout, Shape, Tensor};
use pulp::{Arch, Simd, WithSimd};

use crate::cpu::{Locked, floats, gradient_of};
use crate::exp::exp;
use crate::{Pass, Result};

/// The tanh form of GELU is x σ(LINEAR x + CUBIC x³).
const LINEAR: f32 = 1.595_769;
const CUBIC: f32 = LINEAR * 0.044_715;

/// The Gaussian error linear unit, in its usual tanh form.
pub fn gelu(input: &Tensor, pass: &Pass) -> Result<Tensor> {
    Ok(if pass.fuses(input.device()) {
        input.contiguous()?.apply_op1(Gelu)?
    } else {
        input.gelu()?
    })
}

struct Gelu;

impl CustomOp1 for Gelu {
    fn name(&self) -> &'static str {
        "gelu"
    }

    fn cpu_fwd(
        &self,
        storage: &CpuStorage,
        layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let output =
            Arch::new().dispatch(Kernel { inputs: floats(storage, layout)?, slopes: None });
        Ok((CpuStorage::F32(output), layout.shape().clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<Option<Tensor>> {
        let gradient = gradient.contiguous()?;
        let (inputs, slopes) = (Locked::new(input), Locked::new(&gradient));
        let kernel = Kernel { inputs: inputs.floats()?, slopes: Some(slopes.floats()?) };
        gradient_of(input, || Arch::new().dispatch(kernel))
    }
}

/// Gives the function's values, or with `slopes` its derivatives times those.
struct Kernel<'a> {
    inputs: &'a [f32],
    slopes: Option<&'a [f32]>,
}

impl WithSimd for Kernel<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let exponent = |&x: &f32| -x * (LINEAR + CUBIC * x * x);
        let mut values: Vec<f32> = self.inputs.iter().map(exponent).collect();
        let (vectors, rest) = S::as_mut_simd_f32s(&mut values);
        for vector in vectors {
            *vector = exp(simd, *vector);
        }
        simd.partial_store_f32s(rest, exp(simd, simd.partial_load_f32s(rest)));
        let pairs = values.iter_mut().zip(self.inputs);
        match self.slopes {
            None => pairs.for_each(|(value, x)| *value = x / (1.0 + *value)),
            Some(slopes) => {
                for ((value, x), slope) in pairs.zip(slopes) {
                    let gate = 1.0 / (1.0 + *value);
                    let steepness = LINEAR + 3.0 * CUBIC * x * x;
                    *value = slope * gate * (1.0 + x * (1.0 - gate) * steepness);
                }
            }
        }
        values
    }
}

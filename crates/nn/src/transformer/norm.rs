use candle_core::{CpuStorage, CustomOp3, D, Layout, Shape, Tensor};
use pulp::{Arch, Simd, WithSimd};

use crate::cpu::{Locked, column_sums, floats, gradient_of};
use crate::{Init, ModelError, Parameters, Pass, Result};

const EPSILON: f32 = 1e-5;

/// Layer normalisation: each row is given mean 0 and variance 1, then a learned gain and bias.
pub struct LayerNorm {
    gain: Tensor,
    bias: Tensor,
}

impl LayerNorm {
    /// Adds `name.gain`, all ones, and `name.bias`, all zeros.
    pub fn new(parameters: &mut Parameters, name: &str, width: usize) -> Result<Self> {
        if width == 0 {
            return Err(ModelError::Invalid(format!("the layer {name} has a width of 0")));
        }
        Ok(Self {
            gain: parameters.add(&format!("{name}.gain"), width, Init::Constant(1.0))?,
            bias: parameters.add(&format!("{name}.bias"), width, Init::Constant(0.0))?,
        })
    }

    /// Maps `(..., width)` to the same shape.
    pub fn forward(&self, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        let (width, shape) = (self.gain.elem_count(), input.shape());
        if input.dims().last() != Some(&width) {
            return Err(ModelError::Invalid(format!(
                "a layer of {width} inputs was given {shape:?}"
            )));
        }
        let (gain, bias) = (pass.read(&self.gain), pass.read(&self.bias));
        if pass.fuses(input.device()) {
            return Ok(input.contiguous()?.apply_op3(&gain, &bias, FusedNorm)?);
        }
        let centred = input.broadcast_sub(&input.mean_keepdim(D::Minus1)?)?;
        let spread = (centred.sqr()?.mean_keepdim(D::Minus1)? + f64::from(EPSILON))?.sqrt()?;
        Ok(centred.broadcast_div(&spread)?.broadcast_mul(&gain)?.broadcast_add(&bias)?)
    }
}

struct FusedNorm;

impl CustomOp3 for FusedNorm {
    fn name(&self) -> &'static str {
        "layer-norm"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        gain: &CpuStorage,
        gain_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let output = Arch::new().dispatch(Forward {
            inputs: floats(input, input_layout)?,
            gain: floats(gain, gain_layout)?,
            bias: floats(bias, bias_layout)?,
        });
        Ok((CpuStorage::F32(output), input_layout.shape().clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        gain: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = gradient.contiguous()?;
        let (inputs, gains, slopes) =
            (Locked::new(input), Locked::new(gain), Locked::new(&gradient));
        let slopes = slopes.floats()?;
        let backward = Backward { inputs: inputs.floats()?, gain: gains.floats()?, slopes };
        let (of_input, of_gain) = Arch::new().dispatch(backward);
        Ok((
            gradient_of(input, || of_input)?,
            gradient_of(gain, || of_gain)?,
            gradient_of(bias, || column_sums(slopes, bias.elem_count()))?,
        ))
    }
}

/// The mean of the products of two rows.
#[inline(always)]
fn mean_product<S: Simd>(simd: S, left: &[f32], right: &[f32]) -> f32 {
    let ((lefts, left_rest), (rights, right_rest)) =
        (S::as_simd_f32s(left), S::as_simd_f32s(right));
    let mut sums = simd.splat_f32s(0.0);
    for (&left, &right) in lefts.iter().zip(rights) {
        sums = simd.mul_add_e_f32s(left, right, sums);
    }
    let rest: f32 = left_rest.iter().zip(right_rest).map(|(left, right)| left * right).sum();
    (simd.reduce_sum_f32s(sums) + rest) * (1.0 / left.len() as f32)
}

/// Gives each row mean 0, and returns the factors that would then give it variance 1. Each step
/// goes over all rows, so that the processor can overlap their sums.
#[inline(always)]
fn centre<S: Simd>(simd: S, rows: &mut [f32], width: usize) -> Vec<f32> {
    let (ones, mut factors) = (vec![1.0; width], vec![0.0; rows.len() / width]);
    for (row, mean) in rows.chunks_exact(width).zip(&mut factors) {
        *mean = mean_product(simd, row, &ones);
    }
    for (row, mean) in rows.chunks_exact_mut(width).zip(&factors) {
        map_row(
            simd,
            row,
            &ones,
            &ones,
            #[inline(always)]
            |x, _, _| simd.sub_f32s(x, simd.splat_f32s(*mean)),
        );
    }
    for (row, variance) in rows.chunks_exact(width).zip(&mut factors) {
        *variance = mean_product(simd, row, row);
    }
    factors.iter_mut().for_each(|variance| *variance = 1.0 / (*variance + EPSILON).sqrt());
    factors
}

/// Replaces a row by a function of it and of two other rows.
#[inline(always)]
fn map_row<S: Simd>(
    simd: S,
    row: &mut [f32],
    first: &[f32],
    second: &[f32],
    map: impl Fn(S::f32s, S::f32s, S::f32s) -> S::f32s,
) {
    let ((row, rest), first, second) =
        (S::as_mut_simd_f32s(row), S::as_simd_f32s(first), S::as_simd_f32s(second));
    for ((value, &first), &second) in row.iter_mut().zip(first.0).zip(second.0) {
        *value = map(*value, first, second);
    }
    if !rest.is_empty() {
        let (first, second) = (simd.partial_load_f32s(first.1), simd.partial_load_f32s(second.1));
        simd.partial_store_f32s(rest, map(simd.partial_load_f32s(rest), first, second));
    }
}

struct Forward<'a> {
    inputs: &'a [f32],
    gain: &'a [f32],
    bias: &'a [f32],
}

impl WithSimd for Forward<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f32> {
        let (width, mut output) = (self.gain.len(), self.inputs.to_vec());
        let factors = centre(simd, &mut output, width);
        for (row, factor) in output.chunks_exact_mut(width).zip(factors) {
            let factor = simd.splat_f32s(factor);
            map_row(
                simd,
                row,
                self.gain,
                self.bias,
                #[inline(always)]
                |x, gain, bias| simd.mul_add_e_f32s(simd.mul_f32s(x, factor), gain, bias),
            );
        }
        output
    }
}

struct Backward<'a> {
    inputs: &'a [f32],
    gain: &'a [f32],
    slopes: &'a [f32],
}

impl WithSimd for Backward<'_> {
    /// The gradients of the input and of the gain.
    type Output = (Vec<f32>, Vec<f32>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (width, mut of_input) = (self.gain.len(), self.inputs.to_vec());
        let factors = centre(simd, &mut of_input, width);
        let (mut of_gain, mut products) = (vec![0.0; width], vec![0.0; width]);
        let rows = of_input.chunks_exact_mut(width).zip(self.slopes.chunks_exact(width));
        for ((row, slopes), factor) in rows.zip(factors) {
            let scale = simd.splat_f32s(factor);
            map_row(
                simd,
                &mut products,
                row,
                slopes,
                #[inline(always)]
                |_, x, slope| simd.mul_f32s(x, slope),
            );
            map_row(
                simd,
                &mut of_gain,
                &products,
                slopes,
                #[inline(always)]
                |sum, product, _| simd.mul_add_e_f32s(product, scale, sum),
            );
            // The output ignores moves along the mean and along the row itself, so both go.
            let along_mean = simd.splat_f32s(mean_product(simd, slopes, self.gain));
            let along_row =
                simd.splat_f32s(mean_product(simd, &products, self.gain) * factor * factor);
            map_row(
                simd,
                row,
                slopes,
                self.gain,
                #[inline(always)]
                |x, slope, gain| {
                    let lost = simd.mul_add_e_f32s(x, along_row, along_mean);
                    simd.mul_f32s(scale, simd.sub_f32s(simd.mul_f32s(slope, gain), lost))
                },
            );
        }
        (of_input, of_gain)
    }
}

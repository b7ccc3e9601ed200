use candle_core::{CpuStorage, CustomOp3, Layout, Shape, Tensor};

use crate::cpu::{Locked, column_sums, floats, gradient_of};
use crate::product::Matrix;
use crate::{Features, Init, ModelError, Parameters, Pass, Result};

/// A dense layer: `input × weight + bias` over the last dimension.
pub struct Linear {
    pub(crate) weight: Tensor,
    pub(crate) bias: Tensor,
}

impl Linear {
    /// Adds `name.weight`, of shape `(inputs, outputs)` by Glorot's rule, and a zero `name.bias`.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        Self::with_init(parameters, name, inputs, outputs, Init::glorot(inputs, outputs))
    }

    /// Like [`Linear::new`], with another rule for the weights.
    pub fn with_init(
        parameters: &mut Parameters,
        name: &str,
        inputs: usize,
        outputs: usize,
        init: Init,
    ) -> Result<Self> {
        if inputs == 0 || outputs == 0 {
            return Err(ModelError::Invalid(format!("the layer {name} has a width of 0")));
        }
        Ok(Self {
            weight: parameters.add(&format!("{name}.weight"), (inputs, outputs), init)?,
            bias: parameters.add(&format!("{name}.bias"), outputs, Init::Constant(0.0))?,
        })
    }

    /// Maps `(..., inputs)` to `(..., outputs)`.
    pub fn forward(&self, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        affine(input, &pass.read(&self.weight), &pass.read(&self.bias), pass)
    }

    /// Like [`Linear::forward`], for an input that may be sparse.
    pub fn embed(&self, input: &Features, pass: &Pass) -> Result<Tensor> {
        input.times(&self.weight, Some(&self.bias), pass)
    }
}

/// `input × weight + bias` over the last dimension.
pub(crate) fn affine(
    input: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    pass: &Pass,
) -> Result<Tensor> {
    let (inputs, outputs) = weight.dims2()?;
    let Some((_, leading)) = input.dims().split_last().filter(|(last, _)| **last == inputs) else {
        let shape = input.shape();
        return Err(ModelError::Invalid(format!("a layer of {inputs} inputs was given {shape:?}")));
    };
    let rows = leading.iter().product();
    let shape = Shape::from([leading, &[outputs]].concat());
    Ok(if pass.fuses(input.device()) {
        let fused = FusedLinear { rows, inputs, outputs, shape };
        input.contiguous()?.apply_op3(weight, bias, fused)?
    } else {
        input.reshape((rows, inputs))?.matmul(weight)?.broadcast_add(bias)?.reshape(shape)?
    })
}

/// Unlike candle's product, it computes no gradient for an input that is plain data.
struct FusedLinear {
    rows: usize,
    inputs: usize,
    outputs: usize,
    shape: Shape,
}

impl CustomOp3 for FusedLinear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn cpu_fwd(
        &self,
        input: &CpuStorage,
        input_layout: &Layout,
        weight: &CpuStorage,
        weight_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let input = Matrix::new(floats(input, input_layout)?, self.rows, self.inputs);
        let weight = Matrix::new(floats(weight, weight_layout)?, self.inputs, self.outputs);
        let mut output = floats(bias, bias_layout)?.repeat(self.rows);
        input.add_product(weight, &mut output);
        Ok((CpuStorage::F32(output), self.shape.clone()))
    }

    fn bwd(
        &self,
        input: &Tensor,
        weight: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = gradient.contiguous()?;
        let (inputs, weights, slopes) =
            (Locked::new(input), Locked::new(weight), Locked::new(&gradient));
        let inputs = Matrix::new(inputs.floats()?, self.rows, self.inputs);
        let weights = Matrix::new(weights.floats()?, self.inputs, self.outputs);
        let values = slopes.floats()?;
        let slopes = Matrix::new(values, self.rows, self.outputs);
        Ok((
            gradient_of(input, || slopes.times(weights.transposed()))?,
            gradient_of(weight, || inputs.transposed().times(slopes))?,
            gradient_of(bias, || column_sums(values, self.outputs))?,
        ))
    }
}

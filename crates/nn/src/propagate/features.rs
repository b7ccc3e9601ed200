use candle_core::{DType, Device, Tensor};

use super::SparseMatrix;
use crate::linear::affine;
use crate::{ModelError, Pass, Result};

/// A layer's input: a row of numbers for each node.
#[derive(Debug, Clone)]
pub enum Features {
    /// Any tensor of shape `(nodes, width)`, which may carry gradients.
    Dense(Tensor),
    /// Constant values that are mostly zero, such as bags of words.
    Sparse(SparseMatrix),
}

impl Features {
    /// Takes rows of `width` values, one after another, in the form that multiplies faster.
    pub fn new(values: &[f32], width: usize, device: &Device) -> Result<Self> {
        /// A sparse product costs about this many times more for each value that it keeps.
        const SPARSE_COST: usize = 4;
        if width == 0 || !values.len().is_multiple_of(width) {
            return Err(ModelError::Invalid(format!(
                "{} values are no rows of {width}",
                values.len()
            )));
        }
        let nonzero = values.iter().filter(|&&value| value != 0.0).count();
        if !device.is_cpu() || SPARSE_COST * nonzero > values.len() {
            let shape = (values.len() / width, width);
            return Ok(Self::Dense(Tensor::from_slice(values, shape, device)?));
        }
        let rows = values.chunks_exact(width);
        let rows = rows.map(|row| (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
        SparseMatrix::from_rows(width, rows).map(Self::Sparse)
    }

    /// The number of values in a row.
    pub fn width(&self) -> usize {
        match self {
            Self::Dense(values) => values.dims().last().copied().unwrap_or(0),
            Self::Sparse(values) => values.shape().1,
        }
    }

    /// `self × weight`, plus any bias.
    pub(crate) fn times(
        &self,
        weight: &Tensor,
        bias: Option<&Tensor>,
        pass: &Pass,
    ) -> Result<Tensor> {
        let bias = match bias {
            Some(bias) => pass.read(bias),
            None => Tensor::zeros(weight.dim(1)?, DType::F32, weight.device())?,
        };
        match self {
            Self::Dense(values) => affine(values, &pass.read(weight), &bias, pass),
            Self::Sparse(values) => values.multiply_add(&pass.read(weight), &bias, pass),
        }
    }
}

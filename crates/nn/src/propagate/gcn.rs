use candle_core::Tensor;

use super::{Features, SparseMatrix};
use crate::{Linear, Parameters, Pass, Result};

/// Kipf and Welling's graph convolution: `matrix × input × weight + bias`.
///
/// With a [`normalized`](SparseMatrix::normalized) matrix, it is PyTorch Geometric's `GCNConv`.
/// Besides the dense product, it takes O((n + m) × width) time for the narrower of its two widths.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{GcnLayer, Parameters, Pass, SparseMatrix};
///
/// let grid = graphsieve_graph::generate::grid(&[3, 3], false)?;
/// let matrix = SparseMatrix::adjacency(&grid).normalized()?;
/// let layer = GcnLayer::new(&mut Parameters::seeded(0, &Device::Cpu), "gcn", 4, 2)?;
/// let input = Tensor::ones((9, 4), DType::F32, &Device::Cpu)?;
/// assert_eq!(layer.forward(&matrix, &input, &Pass::inference())?.dims(), [9, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GcnLayer(Linear);

impl GcnLayer {
    /// Adds the same parameters as [`Linear::new`].
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        Linear::new(parameters, name, inputs, outputs).map(Self)
    }

    /// Maps `(nodes, inputs)` to `(nodes, outputs)`.
    pub fn forward(&self, matrix: &SparseMatrix, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        self.embed(matrix, &Features::Dense(input.clone()), pass)
    }

    /// Like [`forward`](Self::forward), for an input that may be sparse.
    pub fn embed(&self, matrix: &SparseMatrix, input: &Features, pass: &Pass) -> Result<Tensor> {
        let Linear { weight, bias } = &self.0;
        match input {
            Features::Dense(narrow) if input.width() < bias.elem_count() => {
                self.0.forward(&matrix.multiply(narrow, pass)?, pass)
            }
            _ => matrix.multiply_add(&input.times(weight, None, pass)?, &pass.read(bias), pass),
        }
    }
}

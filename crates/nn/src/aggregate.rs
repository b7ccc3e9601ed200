//! GraphSAGE and GIN layers, which sum each node's neighbours without scaling.

use candle_core::Tensor;

use crate::{Features, GcnLayer, Init, Linear, Parameters, Pass, Result, SparseMatrix};

/// The layer of Hamilton, Ying and Leskovec: `(matrix × input) × weight + input × root + bias`.
///
/// With the [adjacency](SparseMatrix::adjacency) matrix, it is PyTorch Geometric's `SAGEConv` with
/// sums. Besides the dense products, it takes O((n + m) × width) time.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{Parameters, Pass, SageLayer, SparseMatrix};
///
/// let matrix = SparseMatrix::adjacency(&graphsieve_graph::generate::grid(&[3, 3], false)?);
/// let layer = SageLayer::new(&mut Parameters::seeded(0, &Device::Cpu), "sage", 4, 2)?;
/// let input = Tensor::ones((9, 4), DType::F32, &Device::Cpu)?;
/// assert_eq!(layer.forward(&matrix, &input, &Pass::inference())?.dims(), [9, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SageLayer {
    neighbors: GcnLayer,
    root: Tensor,
}

impl SageLayer {
    /// Adds the parameters of [`Linear::new`], and `name.root` in the shape of its weight.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let neighbors = GcnLayer::new(parameters, name, inputs, outputs)?;
        let init = Init::glorot(inputs, outputs);
        Ok(Self {
            neighbors,
            root: parameters.add(&format!("{name}.root"), (inputs, outputs), init)?,
        })
    }

    /// Maps `(nodes, inputs)` to `(nodes, outputs)`.
    pub fn forward(&self, matrix: &SparseMatrix, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        let own = Features::Dense(input.clone()).times(&self.root, None, pass)?;
        Ok((self.neighbors.forward(matrix, input, pass)? + own)?)
    }
}

/// The layer of Xu, Hu, Leskovec and Jegelka: two dense layers on `matrix × input + input`.
///
/// With the [adjacency](SparseMatrix::adjacency) matrix, it is PyTorch Geometric's `GINConv` with
/// ε = 0. Besides the dense products, it takes O((n + m) × inputs) time.
///
/// ```
/// use graphsieve_nn::candle::{DType, Device, Tensor};
/// use graphsieve_nn::{GinLayer, Parameters, Pass, SparseMatrix};
///
/// let matrix = SparseMatrix::adjacency(&graphsieve_graph::generate::grid(&[4], true)?);
/// let layer = GinLayer::new(&mut Parameters::seeded(0, &Device::Cpu), "gin", 3, 5)?;
/// let input = Tensor::ones((4, 3), DType::F32, &Device::Cpu)?;
/// let rows = layer.forward(&matrix, &input, &Pass::inference())?.to_vec2::<f32>()?;
/// assert_eq!(rows[0], rows[2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct GinLayer([Linear; 2]);

impl GinLayer {
    /// Adds the dense layers `name.0` and `name.1`, both with `outputs` outputs.
    pub fn new(
        parameters: &mut Parameters,
        name: &str,
        inputs: usize,
        outputs: usize,
    ) -> Result<Self> {
        let mut dense =
            |at, inputs| Linear::new(parameters, &format!("{name}.{at}"), inputs, outputs);
        Ok(Self([dense(0, inputs)?, dense(1, outputs)?]))
    }

    /// Maps `(nodes, inputs)` to `(nodes, outputs)`.
    pub fn forward(&self, matrix: &SparseMatrix, input: &Tensor, pass: &Pass) -> Result<Tensor> {
        let [first, second] = &self.0;
        let sums = (matrix.multiply(input, pass)? + input)?;
        second.forward(&pass.relu(&first.forward(&sums, pass)?)?, pass)
    }
}

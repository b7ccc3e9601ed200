use std::sync::{Arc, OnceLock};

use candle_core::{CpuStorage, CustomOp2, DType, Layout, Shape, Tensor};
use graphsieve_graph::Graph;
use pulp::Arch;

use super::kernel::Rows;
use crate::cpu::{Locked, column_sums, floats, gradient_of};
use crate::{ModelError, Pass, Result};

/// A constant sparse matrix that multiplies tensors, with gradients. Clones share the entries.
///
/// A product takes O((entries + rows) × width) time and stores only its result. Each row is summed
/// in one order, so the result is the same at any thread count and on any instruction set.
///
/// ```
/// use graphsieve_nn::candle::{Device, Tensor};
/// use graphsieve_nn::{Pass, SparseMatrix};
///
/// let path = graphsieve_graph::generate::grid(&[3], false)?;
/// let values = Tensor::new(&[[1.0f32], [10.0], [100.0]], &Device::Cpu)?;
/// let sums = SparseMatrix::adjacency(&path).multiply(&values, &Pass::inference())?;
/// assert_eq!(sums.to_vec2::<f32>()?, [[10.0], [101.0], [10.0]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct SparseMatrix(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    rows: Rows,
    is_symmetric: bool,
    /// Made by the first backward pass that needs it.
    transposed: OnceLock<Rows>,
}

impl SparseMatrix {
    fn new(rows: Rows, is_symmetric: bool) -> Self {
        Self(Arc::new(Shared { rows, is_symmetric, transposed: OnceLock::new() }))
    }

    /// A matrix from each row's pairs of a column and a value. Repeated columns add up.
    pub fn from_rows<R: IntoIterator<Item = (u32, f32)>>(
        column_count: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Result<Self> {
        let rows = Rows::new(column_count, rows);
        if u32::try_from(rows.row_count()).is_err() {
            return Err(ModelError::Invalid("a sparse matrix has fewer than 2³² rows".into()));
        }
        match rows.entries.iter().find(|entry| entry.0 as usize >= column_count) {
            Some((column, _)) => Err(ModelError::Invalid(format!(
                "a matrix of {column_count} columns has no column {column}"
            ))),
            None => Ok(Self::new(rows, false)),
        }
    }

    /// The adjacency matrix A, which sums each node's neighbours.
    pub fn adjacency(graph: &Graph) -> Self {
        let rows = graph.nodes().map(|node| graph.neighbors(node).iter().map(|&to| (to, 1.0)));
        Self::new(Rows::new(graph.node_count(), rows), true)
    }

    /// D^(−1/2) (M + I) D^(−1/2) for this matrix M, where D holds the row sums of M + I.
    ///
    /// Fails unless M is square, with finite entries that are not negative.
    pub fn normalized(&self) -> Result<Self> {
        let (size, column_count) = self.shape();
        let is_weight = |entry: &(u32, f32)| entry.1.is_finite() && entry.1 >= 0.0;
        if size != column_count || !self.0.rows.entries.iter().all(is_weight) {
            let reason = "only a square matrix of finite weights, none negative, can be normalised";
            return Err(ModelError::Invalid(reason.into()));
        }
        let with_loop = |row: usize| self.row(row).iter().copied().chain([(row as u32, 1.0)]);
        let scale = |row| with_loop(row).map(|entry| f64::from(entry.1)).sum::<f64>().powf(-0.5);
        let scales: &Vec<f64> = &(0..size).map(scale).collect();
        let scaled = |row: usize| {
            with_loop(row).map(move |(column, value)| {
                (column, (scales[row] * scales[column as usize] * f64::from(value)) as f32)
            })
        };
        Ok(Self::new(Rows::new(size, (0..size).map(scaled)), self.0.is_symmetric))
    }

    /// The numbers of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.0.rows.row_count(), self.0.rows.column_count)
    }

    /// One row's pairs of a column and a value. Like indexing, it panics past the last row.
    pub fn row(&self, row: usize) -> &[(u32, f32)] {
        self.0.rows.row(row)
    }

    /// This matrix times `dense`, which maps `(columns, width)` to `(rows, width)`.
    pub fn multiply(&self, dense: &Tensor, pass: &Pass) -> Result<Tensor> {
        let zeros = Tensor::zeros(dense.dims2()?.1, DType::F32, dense.device())?;
        self.multiply_add(dense, &zeros, pass)
    }

    /// Like [`multiply`](Self::multiply), and adds `bias` to every row.
    pub fn multiply_add(&self, dense: &Tensor, bias: &Tensor, pass: &Pass) -> Result<Tensor> {
        let ((row_count, column_count), width) = (self.shape(), bias.dims1()?);
        if dense.dims() != [column_count, width] || width == 0 {
            return Err(ModelError::Invalid(format!(
                "a matrix of {column_count} columns, with a bias of {width}, was given {:?}",
                dense.shape()
            )));
        }
        let device = dense.device();
        if pass.fuses(device) {
            return Ok(dense
                .contiguous()?
                .apply_op2(&bias.contiguous()?, Product(self.clone()))?);
        }
        let entries = &self.0.rows.entries;
        let rows = (0..row_count).flat_map(|row| self.row(row).iter().map(move |_| row as u32));
        let columns = Tensor::from_iter(entries.iter().map(|entry| entry.0), device)?;
        let values = Tensor::from_iter(entries.iter().map(|entry| entry.1), device)?;
        let terms = dense.contiguous()?.index_select(&columns, 0)?;
        let terms = terms.broadcast_mul(&values.unsqueeze(1)?)?;
        let sums = Tensor::zeros((row_count, width), DType::F32, device)?;
        Ok(sums.index_add(&Tensor::from_iter(rows, device)?, &terms, 0)?.broadcast_add(bias)?)
    }

    fn transposed(&self) -> &Rows {
        let Shared { rows, is_symmetric, transposed } = &*self.0;
        if *is_symmetric { rows } else { transposed.get_or_init(|| rows.transposed()) }
    }
}

struct Product(SparseMatrix);

impl CustomOp2 for Product {
    fn name(&self) -> &'static str {
        "sparse-product"
    }

    fn cpu_fwd(
        &self,
        dense: &CpuStorage,
        dense_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let (rows, bias) = (&self.0.0.rows, floats(bias, bias_layout)?);
        let product = rows.times(Arch::new(), floats(dense, dense_layout)?, bias);
        Ok((CpuStorage::F32(product), (rows.row_count(), bias.len()).into()))
    }

    fn bwd(
        &self,
        dense: &Tensor,
        bias: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>)> {
        let (gradient, width) = (gradient.contiguous()?, bias.elem_count());
        let slopes = Locked::new(&gradient);
        let slopes = slopes.floats()?;
        let of_dense = || self.0.transposed().times(Arch::new(), slopes, &vec![0.0; width]);
        Ok((gradient_of(dense, of_dense)?, gradient_of(bias, || column_sums(slopes, width))?))
    }
}

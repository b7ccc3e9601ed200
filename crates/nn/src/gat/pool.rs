//! The embedding of a whole graph, and its return to each node.

use candle_core::{CpuStorage, CustomOp2, Layout, Shape, Tensor};

use crate::cpu::{Locked, column_sums, floats, gradient_of};
use crate::{ModelError, Pass, Result};

/// Each column's maximum, which maps `(nodes, width)` to `(1, width)`. On a tie the gradient goes
/// to the first node alone; candle's `max` would give all of it to each.
pub fn max_over_nodes(embeddings: &Tensor, pass: &Pass) -> Result<Tensor> {
    let width = embeddings.dims2()?.1;
    if embeddings.elem_count() == 0 {
        return Err(ModelError::Invalid("there is no maximum over no nodes".into()));
    }
    let embeddings = embeddings.contiguous()?;
    if !pass.fuses(embeddings.device()) {
        return Ok(embeddings.gather(&embeddings.argmax_keepdim(0)?, 0)?);
    }
    let (mut largest, mut winners) = (vec![f32::NEG_INFINITY; width], vec![0u32; width]);
    for (row, node) in Locked::new(&embeddings).floats()?.chunks_exact(width).zip(0..) {
        for ((largest, winner), &value) in largest.iter_mut().zip(&mut winners).zip(row) {
            *winner = if value > *largest { node } else { *winner };
            *largest = if value > *largest { value } else { *largest };
        }
    }
    Ok(embeddings.gather(&Tensor::from_vec(winners, (1, width), embeddings.device())?, 0)?)
}

/// Puts `row`, of shape `(1, extra)`, after each row of `embeddings`.
pub fn append_row(embeddings: &Tensor, row: &Tensor, pass: &Pass) -> Result<Tensor> {
    let ((nodes, width), extra) = (embeddings.dims2()?, row.dims2()?.1);
    let repeated = row.broadcast_as((nodes, extra))?;
    Ok(if pass.fuses(embeddings.device()) && width > 0 && extra > 0 && row.dim(0)? == 1 {
        embeddings.contiguous()?.apply_op2(&row.contiguous()?, AppendRow)?
    } else {
        Tensor::cat(&[embeddings, &repeated], 1)?
    })
}

struct AppendRow;

impl CustomOp2 for AppendRow {
    fn name(&self) -> &'static str {
        "append-row"
    }

    fn cpu_fwd(
        &self,
        embeddings: &CpuStorage,
        layout: &Layout,
        row: &CpuStorage,
        row_layout: &Layout,
    ) -> candle_core::Result<(CpuStorage, Shape)> {
        let ((nodes, width), row) = (layout.shape().dims2()?, floats(row, row_layout)?);
        let mut joined = Vec::with_capacity(nodes * (width + row.len()));
        for own in floats(embeddings, layout)?.chunks_exact(width) {
            joined.extend_from_slice(own);
            joined.extend_from_slice(row);
        }
        Ok((CpuStorage::F32(joined), (nodes, width + row.len()).into()))
    }

    fn bwd(
        &self,
        embeddings: &Tensor,
        row: &Tensor,
        joined: &Tensor,
        gradient: &Tensor,
    ) -> candle_core::Result<(Option<Tensor>, Option<Tensor>)> {
        let (width, gradient) = (embeddings.dim(1)?, gradient.contiguous()?);
        let sums = column_sums(Locked::new(&gradient).floats()?, joined.dim(1)?);
        Ok((Some(gradient.narrow(1, 0, width)?), gradient_of(row, || sums[width..].to_vec())?))
    }
}

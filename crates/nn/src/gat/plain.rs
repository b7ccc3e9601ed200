//! The layer in candle's own operations, which store a message for every edge.

use candle_core::{DType, Tensor};
use graphsieve_graph::{Graph, Node};

use super::{GatLayer, GatShape, LEAK};
use crate::{Pass, Result};

pub(super) fn forward(
    layer: &GatLayer,
    graph: &Graph,
    input: &Tensor,
    pass: &Pass,
) -> Result<Tensor> {
    let (GatShape { heads, units, .. }, nodes) = (layer.shape, graph.node_count());
    let device = input.device();
    let senders = |node: Node| graph.neighbors(node).iter().copied().chain([node]);
    let sources = Tensor::from_iter(graph.nodes().flat_map(senders), device)?;
    let receivers = graph.nodes().flat_map(|node| senders(node).map(move |_| node));
    let targets = Tensor::from_iter(receivers.clone(), device)?;

    let values = input.matmul(&pass.read(&layer.weight))?.reshape((nodes, heads, units))?;
    let scores = |attention, ends| {
        values.broadcast_mul(&pass.read(attention))?.sum(2)?.index_select(ends, 0)
    };
    let scores = (scores(&layer.source, &sources)? + scores(&layer.target, &targets)?)?;
    let slopes = scores.gt(0.0)?.to_dtype(DType::F32)?.affine((1.0 - LEAK).into(), LEAK.into())?;
    let scores = (scores * slopes)?;

    // Candle has no maximum by index. The shift needs no gradient, so the host can find it.
    let mut shifts = vec![f32::NEG_INFINITY; nodes * heads];
    for (node, scores) in receivers.zip(scores.flatten_all()?.to_vec1::<f32>()?.chunks(heads)) {
        let shifts = &mut shifts[node as usize * heads..];
        shifts.iter_mut().zip(scores).for_each(|(shift, &score)| *shift = shift.max(score));
    }
    let shifts = Tensor::from_vec(shifts, (nodes, heads), device)?.index_select(&targets, 0)?;
    let weights = (scores - shifts)?.exp()?.unsqueeze(2)?;
    let sum_by_node = |terms: &Tensor| {
        let zeros = Tensor::zeros((nodes, heads, terms.dim(2)?), DType::F32, device)?;
        zeros.index_add(&targets, terms, 0)
    };
    let sums = sum_by_node(&values.index_select(&sources, 0)?.broadcast_mul(&weights)?)?;
    let means = sums.broadcast_div(&sum_by_node(&weights)?)?.reshape((nodes, heads * units))?;

    let mut output = means.broadcast_add(&pass.read(&layer.bias))?;
    if let Some(skip) = &layer.skip {
        output = (output + input.matmul(&pass.read(skip))?)?;
    }
    Ok(if layer.shape.elu { output.elu(1.0)? } else { output })
}

//! GraphGPS: each layer is a graph convolution, and then attention between all pairs of nodes.

use graphsieve_graph::Node;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{
    Features, GcnLayer, LayerNorm, Linear, Parameters, Pass, Result, SelfAttention, SparseMatrix,
};

use super::{Network, Settings, rows_of};

/// The most nodes that [`Model::Gps`](super::Model::Gps) accepts, as its time is quadratic.
pub const MAX_DENSE_NODES: usize = 20_000;

struct Layer {
    convolution: GcnLayer,
    local_norm: LayerNorm,
    attention: SelfAttention,
    global_norm: LayerNorm,
}

pub(super) struct Gps<'a> {
    features: &'a Features,
    matrix: &'a SparseMatrix,
    embedding: Linear,
    layers: Vec<Layer>,
    output: Linear,
    dropout: f32,
}

impl<'a> Gps<'a> {
    pub(super) fn new(
        parameters: &mut Parameters,
        features: &'a Features,
        matrix: &'a SparseMatrix,
        settings: &Settings,
        class_count: usize,
    ) -> Result<Self> {
        let &Settings { width, heads, dropout, .. } = settings;
        let embedding = Linear::new(parameters, "embedding", features.width(), width)?;
        let layer = |index| {
            let part = |part| format!("layer{index}.{part}");
            Ok(Layer {
                convolution: GcnLayer::new(parameters, &part("convolution"), width, width)?,
                local_norm: LayerNorm::new(parameters, &part("local_norm"), width)?,
                attention: SelfAttention::new(parameters, &part("attention"), width, heads)?,
                global_norm: LayerNorm::new(parameters, &part("global_norm"), width)?,
            })
        };
        let layers = (0..settings.layers).map(layer).collect::<Result<_>>()?;
        let output = Linear::new(parameters, "output", width, class_count)?;
        Ok(Self { features, matrix, embedding, layers, output, dropout })
    }
}

impl Network for Gps<'_> {
    fn logits(&self, nodes: &[Node], pass: &mut Pass) -> Result<Tensor> {
        let mut values = self.embedding.embed(self.features, pass)?;
        for layer in &self.layers {
            values = pass.dropout(&values, self.dropout)?;
            let local = layer.convolution.forward(self.matrix, &values, pass)?;
            values = layer.local_norm.forward(&(values + local)?, pass)?;
            let global = layer.attention.forward(&values.unsqueeze(0)?, pass)?.squeeze(0)?;
            values = layer.global_norm.forward(&(values + global)?, pass)?;
        }
        let values = pass.dropout(&rows_of(&values, nodes)?, self.dropout)?;
        self.output.forward(&values, pass)
    }
}

//! The one network of the token models. It attends within each node's own tokens.

use graphsieve_graph::Node;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{
    Features, Init, LayerNorm, Linear, Parameters, Pass, Readout, Result, SparseMatrix,
    TransformerLayer,
};

use super::tokens::Tokens;
use super::{Network, Settings};

pub(super) struct TokenTransformer<'a> {
    features: &'a Features,
    tokens: Tokens,
    embedding: Linear,
    /// The embedding's row for a token's weight.
    weight_row: Tensor,
    layers: Vec<TransformerLayer>,
    norm: LayerNorm,
    readout: Readout,
    hidden: Linear,
    output: Linear,
    dropout: f32,
}

impl<'a> TokenTransformer<'a> {
    pub(super) fn new(
        parameters: &mut Parameters,
        features: &'a Features,
        tokens: Tokens,
        settings: &Settings,
        class_count: usize,
    ) -> Result<Self> {
        let (&Settings { width, heads, dropout, .. }, inputs) = (settings, features.width());
        let layer =
            |index| TransformerLayer::new(parameters, &format!("layer{index}"), width, heads);
        Ok(Self {
            features,
            tokens,
            layers: (0..settings.layers).map(layer).collect::<Result<_>>()?,
            embedding: Linear::new(parameters, "embedding", inputs, width)?,
            weight_row: parameters.add("weight_row", (1, width), Init::glorot(inputs, width))?,
            norm: LayerNorm::new(parameters, "norm", width)?,
            readout: Readout::new(parameters, "readout", width)?,
            hidden: Linear::new(parameters, "hidden", width, width.div_ceil(2))?,
            output: Linear::new(parameters, "output", width.div_ceil(2), class_count)?,
            dropout,
        })
    }

    /// The embedded tokens of `nodes`, as `(nodes, tokens, width)`. The embedding is linear, so it
    /// is applied once to each node's features, before they are summed or repeated.
    fn embed(&self, nodes: &[Node], pass: &mut Pass) -> Result<Tensor> {
        let mut table = vec![self.embedding.embed(self.features, pass)?];
        for hop in 0..self.tokens.hops {
            table.push(self.tokens.step.multiply(&table[hop], pass)?);
        }
        table.push(pass.read(&self.weight_row));
        let table = Tensor::cat(&table, 0)?;
        let (rows, width) = table.dims2()?;
        let tokens = nodes.iter().flat_map(|&node| self.tokens.of(node));
        let terms = tokens.map(|(row, weight)| [(row, 1.0), (rows as u32 - 1, weight)]);
        let embedded = SparseMatrix::from_rows(rows, terms)?.multiply(&table, pass)?;
        pass.dropout(&embedded.reshape((nodes.len(), (), width))?, self.dropout)
    }
}

impl Network for TokenTransformer<'_> {
    fn logits(&self, nodes: &[Node], pass: &mut Pass) -> Result<Tensor> {
        let mut tokens = self.embed(nodes, pass)?;
        for layer in &self.layers {
            tokens = layer.forward(&tokens, self.dropout, pass)?;
        }
        let summary = self.readout.forward(&self.norm.forward(&tokens, pass)?, pass)?;
        self.output.forward(&pass.relu(&self.hidden.forward(&summary, pass)?)?, pass)
    }
}

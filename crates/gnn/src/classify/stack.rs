//! The MLP and the GCN: layers with ReLU and dropout between them.

use graphsieve_graph::Node;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{Features, GcnLayer, Linear, Parameters, Pass, Result, SparseMatrix};

use super::{Network, Settings, rows_of};

enum Layer<'a> {
    Dense(Linear),
    Convolution(GcnLayer, &'a SparseMatrix),
}

impl Layer<'_> {
    fn apply(&self, input: &Features, pass: &Pass) -> Result<Tensor> {
        match self {
            Self::Dense(layer) => layer.embed(input, pass),
            Self::Convolution(layer, matrix) => layer.embed(matrix, input, pass),
        }
    }
}

pub(super) struct Stack<'a> {
    features: &'a Features,
    layers: Vec<Layer<'a>>,
    dropout: f32,
}

impl<'a> Stack<'a> {
    /// A GCN over `matrix`, or an MLP without one.
    pub(super) fn new(
        parameters: &mut Parameters,
        features: &'a Features,
        matrix: Option<&'a SparseMatrix>,
        settings: &Settings,
        class_count: usize,
    ) -> Result<Self> {
        let mut widths = vec![settings.width; settings.layers + 1];
        (widths[0], widths[settings.layers]) = (features.width(), class_count);
        let layer = |(index, widths): (usize, &[usize])| {
            let (name, inputs, outputs) = (format!("layer{index}"), widths[0], widths[1]);
            Ok(match matrix {
                None => Layer::Dense(Linear::new(parameters, &name, inputs, outputs)?),
                Some(matrix) => {
                    Layer::Convolution(GcnLayer::new(parameters, &name, inputs, outputs)?, matrix)
                }
            })
        };
        let layers = widths.windows(2).enumerate().map(layer).collect::<Result<_>>()?;
        Ok(Self { features, layers, dropout: settings.dropout })
    }
}

impl Network for Stack<'_> {
    fn logits(&self, nodes: &[Node], pass: &mut Pass) -> Result<Tensor> {
        let mut values = self.layers[0].apply(self.features, pass)?;
        for layer in &self.layers[1..] {
            let hidden = pass.dropout(&pass.relu(&values)?, self.dropout)?;
            values = layer.apply(&Features::Dense(hidden), pass)?;
        }
        rows_of(&values, nodes)
    }
}

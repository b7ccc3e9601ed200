//! The layers, and the model's file.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use graphsieve_graph::{Graph, Node};
use graphsieve_nn::candle::{Device, Tensor};
use graphsieve_nn::check::{require, require_within};
use graphsieve_nn::{
    GatLayer, GatShape, GcnLayer, GinLayer, ModelError, ModelFile, Parameters, Pass, Result,
    SageLayer, SparseMatrix,
};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

const KIND: &str = "a distance surrogate";
const MAX_LAYERS: usize = 32;
const MAX_WIDTH: usize = 1024;
/// Scales the sums over neighbours, which would otherwise grow by the degree in every layer of a
/// new network and stall its training.
const NEIGHBOR_WEIGHT: f32 = 0.2;
/// Added to every output, so that a new network starts near the truth.
const TYPICAL_DISTANCE: f64 = 3.0;

/// How a layer combines a node's neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LayerKind {
    /// A [`GcnLayer`].
    Gcn,
    /// A [`SageLayer`].
    Sage,
    /// A [`GinLayer`].
    Gin,
    /// A [`GatLayer`] with one head.
    Gat,
}

impl LayerKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Gcn, Self::Sage, Self::Gin, Self::Gat];
}

impl fmt::Display for LayerKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for LayerKind {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(name));
        let problem = "expected gcn, sage, gin or gat".into();
        known.ok_or(ModelError::Parameter { name: "layer", problem })
    }
}

/// The sizes of a surrogate. It sees one hop for each layer, and no farther.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    /// The kind of every layer.
    pub layer: LayerKind,
    /// How many landmarks it takes at a time, which is the width of its input and output.
    pub landmarks: usize,
    /// The widths between the layers.
    #[serde(rename = "hidden")]
    pub widths: Vec<usize>,
}

impl Default for Design {
    /// The published sizes for graphs of 100 nodes, with GraphSAGE layers.
    fn default() -> Self {
        Self { layer: LayerKind::Sage, landmarks: 10, widths: vec![128, 64, 32, 16] }
    }
}

enum Layer {
    Gcn(GcnLayer),
    Sage(SageLayer),
    Gin(GinLayer),
    Gat(GatLayer),
}

/// A graph in the forms that the layers read.
pub(super) struct Prepared {
    pub graph: Arc<Graph>,
    matrix: SparseMatrix,
}

/// A network that guesses distances to landmarks. Nothing about its output is proven.
pub struct Surrogate {
    design: Design,
    pub(super) parameters: Parameters,
    layers: Vec<Layer>,
}

impl Surrogate {
    pub(super) fn new(design: Design, mut parameters: Parameters) -> Result<Self> {
        require_within("landmarks", design.landmarks, 1..=MAX_WIDTH)?;
        let problem = format_args!("expected at most {MAX_LAYERS} of them");
        require(design.widths.len() <= MAX_LAYERS, "widths", problem)?;
        design
            .widths
            .iter()
            .try_for_each(|&width| require_within("width", width, 1..=MAX_WIDTH))?;
        let widths = [&[design.landmarks], &design.widths[..], &[design.landmarks]].concat();
        let mut layers = Vec::new();
        for (index, &[inputs, outputs]) in widths.array_windows().enumerate() {
            let (weights, name) = (&mut parameters, &format!("layer.{index}"));
            layers.push(match design.layer {
                LayerKind::Gcn => Layer::Gcn(GcnLayer::new(weights, name, inputs, outputs)?),
                LayerKind::Sage => Layer::Sage(SageLayer::new(weights, name, inputs, outputs)?),
                LayerKind::Gin => Layer::Gin(GinLayer::new(weights, name, inputs, outputs)?),
                LayerKind::Gat => {
                    let shape =
                        GatShape { inputs, heads: 1, units: outputs, skip: false, elu: false };
                    Layer::Gat(GatLayer::new(weights, name, shape)?)
                }
            });
        }
        Ok(Self { design, parameters, layers })
    }

    /// Reads a saved model, or says that the file is damaged, newer or of another kind.
    pub fn load(path: impl AsRef<Path>, device: &Device) -> Result<Self> {
        let ModelFile { config, tensors } = ModelFile::load(path, KIND)?;
        Self::new(config, Parameters::saved(tensors, device))
    }

    /// Writes the model atomically, as a safetensors file that carries its design.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        ModelFile { config: &self.design, tensors: self.parameters.snapshot()? }.save(path, KIND)
    }

    /// Its sizes.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// Its guess at each node's distance to each landmark, with a row for each node. A landmark's
    /// own entry is 0. Every [`Design::landmarks`] landmarks cost one pass of O(n + m) time and
    /// space, besides the table.
    pub fn distances(&self, graph: &Graph, landmarks: &[Node]) -> Result<Array2<f32>> {
        graph.check_nodes(landmarks)?;
        let (prepared, width) = (self.prepare(graph.clone())?, self.design.landmarks);
        let mut table = Array2::zeros((graph.node_count(), landmarks.len()));
        let parts = table.axis_chunks_iter_mut(ndarray::Axis(1), width);
        for (mut part, landmarks) in parts.zip(landmarks.chunks(width)) {
            let guesses = self.predict(&prepared, landmarks)?;
            part.indexed_iter_mut()
                .for_each(|((node, at), cell)| *cell = guesses[node * width + at]);
        }
        Ok(table)
    }

    pub(super) fn prepare(&self, graph: Graph) -> Result<Prepared> {
        let row = |node| graph.neighbors(node).iter().map(|&other| (other, NEIGHBOR_WEIGHT));
        let matrix = match self.design.layer {
            LayerKind::Gcn => SparseMatrix::adjacency(&graph).normalized()?,
            _ => SparseMatrix::from_rows(graph.node_count(), graph.nodes().map(row))?,
        };
        Ok(Prepared { graph: Arc::new(graph), matrix })
    }

    /// Full rows of guesses, after the final ReLU.
    pub(super) fn predict(&self, prepared: &Prepared, landmarks: &[Node]) -> Result<Vec<f32>> {
        let mut pass = Pass::inference();
        let outputs = self.forward(prepared, landmarks, 0.0, &mut pass)?;
        let guesses: Vec<f32> = pass.relu(&outputs)?.flatten_all()?.to_vec1()?;
        if !guesses.iter().all(|guess| guess.is_finite()) {
            return Err(ModelError::NotFinite);
        }
        Ok(guesses)
    }

    /// The output before the final ReLU, which would leave a negative guess without a gradient.
    pub(super) fn forward(
        &self,
        Prepared { graph, matrix }: &Prepared,
        landmarks: &[Node],
        dropout: f32,
        pass: &mut Pass,
    ) -> Result<Tensor> {
        let (nodes, width) = (graph.node_count(), self.design.landmarks);
        let mut marks = vec![0.0f32; nodes * width];
        landmarks
            .iter()
            .enumerate()
            .for_each(|(at, &node)| marks[node as usize * width + at] = 1.0);
        let marks = Tensor::from_vec(marks, (nodes, width), self.parameters.device())?;
        let mut values = marks.clone();
        for (index, layer) in self.layers.iter().enumerate() {
            if index > 0 {
                values = pass.dropout(&pass.relu(&values)?, dropout)?;
            }
            values = match layer {
                Layer::Gcn(layer) => layer.forward(matrix, &values, pass),
                Layer::Sage(layer) => layer.forward(matrix, &values, pass),
                Layer::Gin(layer) => layer.forward(matrix, &values, pass),
                Layer::Gat(layer) => layer.forward(graph, &values, pass),
            }?;
        }
        Ok(((values + TYPICAL_DISTANCE)? * marks.affine(-1.0, 1.0)?)?)
    }
}

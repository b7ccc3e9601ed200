//! Node classifiers, each of which runs on a graph as it is or on its rewiring.
//!
//! A [`Classifier`] prepares what no label affects. [`Classifier::fit`] then trains on one split,
//! keeps the epoch that does best on its validation nodes, and predicts every node's class.
//!
//! ```
//! use graphsieve_gnn::classify::{Classifier, Model};
//! use graphsieve_rewire::{LabelledGraph, Rule, Split, rewire};
//!
//! // Two communities, and features that say nothing but which node is which.
//! let chances = [[0.4, 0.02], [0.02, 0.4]];
//! let every_third = |first| (first..90).step_by(3).collect();
//! let data = LabelledGraph {
//!     graph: graphsieve_graph::generate::stochastic_block_model(&[45, 45], &chances, 1)?,
//!     features: ndarray::Array2::eye(90),
//!     classes: (0..90).map(|node| node / 45).collect(),
//!     splits: vec![Split { train: every_third(0), validation: every_third(1), test: every_third(2) }],
//!     cleaning: Default::default(),
//! };
//! let classifier = Classifier::new(&data, &rewire(&data.graph, Rule::Tas), Model::Gcn.settings())?;
//! assert!(classifier.fit(&data.splits[0])?.test_accuracy > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod classifier;
mod gps;
mod positions;
mod settings;
mod stack;
mod task;
mod tokens;
mod transformer;

pub use classifier::{Classifier, Fit};
pub use gps::MAX_DENSE_NODES;
pub use positions::laplacian_positions;
pub use settings::{Model, Settings};

use graphsieve_graph::Node;
use graphsieve_nn::candle::Tensor;
use graphsieve_nn::{Pass, Result, SparseMatrix};
use graphsieve_rewire::Rewired;

/// A network that is bound to its graph and features.
trait Network {
    /// A row of class scores for each of `nodes`.
    fn logits(&self, nodes: &[Node], pass: &mut Pass) -> Result<Tensor>;
}

/// The rows of `nodes`, from a tensor that has one for every node.
fn rows_of(all: &Tensor, nodes: &[Node]) -> Result<Tensor> {
    Ok(all.index_select(&Tensor::new(nodes, all.device())?, 0)?)
}

fn weight_matrix(graph: &Rewired) -> Result<SparseMatrix> {
    let row = |node| graph.neighbors(node).map(|(other, weight)| (other, weight as f32));
    SparseMatrix::from_rows(graph.graph().node_count(), graph.graph().nodes().map(row))
}

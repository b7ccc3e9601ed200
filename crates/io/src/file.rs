use graphsieve_graph::{Cleaning, Direction, Graph, GraphBuilder, Labels, Node};

use crate::Format;
use crate::error::Result;

/// A graph, with what its file said about it and what the reader did to it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GraphFile {
    /// The simple undirected graph.
    pub graph: Graph,
    /// The file's name for each node.
    pub labels: Labels,
    /// The node weights, if the file has any. A node without one weighs 1.
    pub weights: Option<NodeWeights>,
    /// The format that was read.
    pub format: Format,
    /// The loops, repeats and one-way arcs that were removed.
    pub cleaning: Cleaning,
    /// The edges left out for scoring under the threshold.
    pub below_threshold: usize,
    /// What the reader assumed, one phrase each, for a person to check.
    pub assumptions: Vec<String>,
}

/// One weight for each node, in order of id.
#[derive(Debug, Clone, PartialEq)]
pub enum NodeWeights {
    /// Every weight is a whole number from 0 to 2⁶⁴ − 1, kept exactly.
    Integer(Vec<u64>),
    /// Any other weights. They may be negative or not finite; a solver that minds says so.
    Real(Vec<f64>),
}

impl GraphFile {
    pub(crate) fn build(
        format: Format,
        arcs: GraphBuilder,
        labels: Labels,
        direction: Direction,
    ) -> Result<Self> {
        let (graph, cleaning) = arcs.build(labels.len(), direction)?;
        let assumptions = Vec::new();
        Ok(Self { graph, labels, weights: None, format, cleaning, below_threshold: 0, assumptions })
    }

    pub(crate) fn assume(&mut self, assumption: impl Into<String>) {
        self.assumptions.push(assumption.into());
    }
}

impl NodeWeights {
    /// The weights of a subgraph on `nodes`, in that order. Unknown nodes are skipped.
    pub fn select(&self, nodes: &[Node]) -> Self {
        fn pick<T: Copy>(weights: &[T], nodes: &[Node]) -> Vec<T> {
            nodes.iter().filter_map(|&node| weights.get(node as usize).copied()).collect()
        }
        match self {
            Self::Integer(weights) => Self::Integer(pick(weights, nodes)),
            Self::Real(weights) => Self::Real(pick(weights, nodes)),
        }
    }
}

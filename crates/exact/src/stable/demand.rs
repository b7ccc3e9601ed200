//! Packing constraints (Akiba and Iwata): what earlier branches have shown about a largest set.
//!
//! Once a node is dropped, a set without any of its neighbours could be extended. Once a node is
//! taken, a set in which it can be swapped for a neighbour is matched in the other branch. So in a
//! branch that matters, every largest set meets all demands, and the others may be pruned.

use graphsieve_graph::{Graph, Node};

/// A set must hold at least `count` of `nodes`.
#[derive(Debug, Clone)]
pub(crate) struct Demand {
    pub nodes: Vec<Node>,
    pub count: usize,
    /// How many nodes there were when consequences were last drawn.
    pub checked_len: usize,
}

impl Demand {
    pub fn new(nodes: Vec<Node>, count: usize) -> Self {
        Self { nodes, count, checked_len: usize::MAX }
    }

    /// The demands that keep `taken` from being swapped for a neighbour.
    pub fn against_swaps(graph: &Graph, taken: Node) -> impl Iterator<Item = Self> {
        graph.neighbors(taken).iter().map(move |&neighbor| {
            let others = graph.neighbors(neighbor).iter().copied().filter(|&v| v != taken);
            Self::new(others.collect(), 1)
        })
    }

    /// The same demand within the part whose nodes are the sorted `ids`, if it lies there whole.
    pub fn within(&self, ids: &[Node]) -> Option<Self> {
        let nodes = self.nodes.iter().map(|node| ids.binary_search(node).ok().map(|at| at as Node));
        Some(Self { nodes: nodes.collect::<Option<_>>()?, ..*self })
    }
}

//! The weighted graph that a rewiring gives.

use graphsieve_graph::petgraph::graph::UnGraph;
use graphsieve_graph::{Graph, Node};

/// A graph on the original's nodes, with a symmetric weight on each edge.
///
/// A weight is the mean of how often each end's cascades reached the other. So an edge that was only
/// kept, or added to connect the result, may weigh 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Rewired {
    pub(crate) graph: Graph,
    pub(crate) weights: Vec<f64>,
    /// The graph before edges were added to connect it, if any were.
    pub(crate) unconnected: Option<Graph>,
}

impl Rewired {
    /// A graph as it is, with the weight 1 on every edge, for code that takes either.
    pub fn unchanged(graph: Graph) -> Self {
        Self { weights: vec![1.0; graph.targets().len()], graph, unconnected: None }
    }

    /// All the edges, without weights.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The edges less those added just to connect the result. Statistics should use these.
    pub fn without_connectors(&self) -> &Graph {
        self.unconnected.as_ref().unwrap_or(&self.graph)
    }

    /// One weight for each of the graph's [`targets`](Graph::targets).
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The neighbours of `node` in increasing order, with the weights of the edges to them.
    ///
    /// # Panics
    ///
    /// Like [`Graph::neighbors`], if there is no such node.
    pub fn neighbors(&self, node: Node) -> impl ExactSizeIterator<Item = (Node, f64)> + '_ {
        let weights = &self.weights[self.graph.offsets()[node as usize]..];
        self.graph.neighbors(node).iter().copied().zip(weights.iter().copied())
    }

    /// The weight of the edge between `u` and `v`, if there is one.
    pub fn weight(&self, u: Node, v: Node) -> Option<f64> {
        self.graph.check_nodes(&[u]).ok()?;
        let at = self.graph.neighbors(u).binary_search(&v).ok()?;
        Some(self.weights[self.graph.offsets()[u as usize] + at])
    }

    /// Every edge once, as `(u, v, weight)` with `u < v`, in sorted order.
    pub fn edges(&self) -> impl Iterator<Item = (Node, Node, f64)> + '_ {
        let later = |u| self.neighbors(u).filter(move |&(v, _)| u < v).map(move |(v, w)| (u, v, w));
        self.graph.nodes().flat_map(later)
    }

    /// Copies the graph into petgraph, where node `v` has the index `v`.
    ///
    /// # Panics
    ///
    /// With 2³² − 1 edges or more, which is petgraph's limit.
    pub fn to_petgraph(&self) -> UnGraph<(), f64> {
        self.to_petgraph_with(|_| ())
    }

    /// Like [`to_petgraph`](Self::to_petgraph), with a weight on each node, such as its label or
    /// its id in the petgraph that it came from.
    pub fn to_petgraph_with<N>(&self, node_weight: impl FnMut(Node) -> N) -> UnGraph<N, f64> {
        let mut copy = UnGraph::with_capacity(self.graph.node_count(), self.graph.edge_count());
        self.graph.nodes().map(node_weight).for_each(|weight| _ = copy.add_node(weight));
        self.edges().for_each(|(u, v, weight)| _ = copy.add_edge(u.into(), v.into(), weight));
        copy
    }
}

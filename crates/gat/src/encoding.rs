//! From a graph to the network's input.

use std::sync::Arc;

use graphsieve_graph::features::{Feature, node_features_within, quick_clique_size_and_cores};
use graphsieve_graph::{Budget, Graph, Node};
use graphsieve_nn::Result;
use graphsieve_nn::check::require;

/// What a model sees of a graph.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Encoding {
    /// The columns of its input.
    pub features: Vec<Feature>,
    /// Whether a greedy clique of k nodes first rules out the nodes of core number under k − 1.
    /// They lie in no maximum clique, so they score 0 and cost the network nothing.
    pub screen: bool,
}

impl Default for Encoding {
    /// Screening, and the features that see cliques. Truss numbers are left out, as they cost more
    /// than all the others together.
    fn default() -> Self {
        use Feature::*;
        let cheap = [Degree, Clustering, Core, Triangles, NeighborhoodCore, CoreSlack];
        Self {
            features: [&cheap[..], &[GreedyClique, GreedyGap, GreedyVotes]].concat(),
            screen: true,
        }
    }
}

/// The nodes that a network scores.
pub(crate) struct Input {
    pub graph: Arc<Graph>,
    /// Their ids in the whole graph.
    pub ids: Vec<Node>,
    /// Their features, row by row.
    pub values: Vec<f32>,
}

impl Encoding {
    /// The five published features of every node.
    pub fn published() -> Self {
        Self { features: Feature::PUBLISHED.to_vec(), screen: false }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let is_new = |(at, feature)| !self.features[..at].contains(feature);
        require(!self.features.is_empty(), "features", "expected at least one")?;
        require(self.features.iter().enumerate().all(is_new), "features", "one is listed twice")
    }

    /// Gives `None` once the budget has run out.
    pub(crate) fn encode(&self, graph: &Graph, budget: &Budget) -> Option<Input> {
        let mut ids: Vec<Node> = graph.nodes().collect();
        if self.screen {
            let (size, cores) = quick_clique_size_and_cores(graph, budget)?;
            ids.retain(|&node| cores[node as usize] as usize + 1 >= size);
        }
        let (graph, ids) = graph.induced_within(ids, budget)?.into_parts();
        let mut table = node_features_within(&graph, &self.features, budget)?;
        // The logarithm tames χ², which has no upper limit. The shift centres the rest.
        table.mapv_inplace(|x| 2.0 * if x > 1.0 { 1.0 + x.ln() / 4.0 } else { x } - 1.0);
        Some(Input { graph: Arc::new(graph), ids, values: table.into_raw_vec_and_offset().0 })
    }
}

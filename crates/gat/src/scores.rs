//! Scores, and the graphs that are left after pruning by them.

use graphsieve_graph::{Budget, Graph, Mapped, Node};
use graphsieve_nn::Result;
use graphsieve_nn::check::require;

/// A number from 0 to 1 for each node, higher where it is likelier to lie in a maximum clique.
#[derive(Debug, Clone, PartialEq)]
pub struct Scores(Vec<f32>);

/// The nodes that reach a threshold, and the edges among them. It may lack maximum cliques.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Pruned {
    /// The subgraph, which maps its nodes back to the whole graph's.
    pub graph: Mapped<Node>,
    /// The least score that was kept.
    pub threshold: f32,
}

impl Scores {
    /// Scores from any source, by node. Each must lie from 0 to 1.
    pub fn new(values: Vec<f32>) -> Result<Self> {
        for (node, value) in values.iter().enumerate() {
            let problem = format_args!("node {node} has {value}; expected a number from 0 to 1");
            require((0.0..=1.0).contains(value), "scores", problem)?;
        }
        Ok(Self(values))
    }

    /// The scores, by node.
    pub fn values(&self) -> &[f32] {
        &self.0
    }

    /// Keeps the nodes that score at least `threshold`, in O(n + m) time and space.
    ///
    /// ```
    /// # use graphsieve_gat::Scores;
    /// let path = graphsieve_graph::Graph::from_edges(3, [(0, 1), (1, 2)])?;
    /// let pruned = Scores::new(vec![0.1, 0.9, 0.5])?.prune(&path, 0.5)?;
    /// assert_eq!((pruned.graph.id_map(), pruned.graph.edge_count()), (&[1, 2][..], 1));
    /// # Ok::<(), graphsieve_nn::ModelError>(())
    /// ```
    pub fn prune(&self, graph: &Graph, threshold: f32) -> Result<Pruned> {
        self.check(graph)?;
        check_threshold(threshold)?;
        Ok(self.cut(graph, threshold))
    }

    pub(crate) fn check(&self, graph: &Graph) -> Result<()> {
        let (scores, nodes) = (self.0.len(), graph.node_count());
        require(scores == nodes, "scores", format_args!("there are {scores} for {nodes} nodes"))
    }

    /// The scores must be this graph's.
    pub(crate) fn cut(&self, graph: &Graph, threshold: f32) -> Pruned {
        Pruned { graph: keep(graph, |node| self.0[node] >= threshold), threshold }
    }
}

pub(crate) fn check_threshold(threshold: f32) -> Result<()> {
    let problem = format_args!("expected a number from 0 to 1, not {threshold}");
    require((0.0..=1.0).contains(&threshold), "threshold", problem)
}

fn keep(graph: &Graph, is_kept: impl Fn(usize) -> bool) -> Mapped<Node> {
    let kept = graph.nodes().filter(|&node| is_kept(node as usize)).collect();
    graph.induced_within(kept, &Budget::unlimited()).expect("the nodes are valid and sorted")
}

/// The (`size` − 1)-core, which holds every clique of `size` nodes or more, in O(n + m) time and
/// space.
///
/// ```
/// let graph = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2), (2, 0), (2, 3)])?;
/// assert_eq!(graphsieve_gat::safe_reduction(&graph, 3).id_map(), [0, 1, 2]);
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
pub fn safe_reduction(graph: &Graph, size: usize) -> Mapped<Node> {
    let cores = graph.core_numbers();
    keep(graph, |node| cores[node] as usize + 1 >= size)
}

/// How many nodes must be kept for each one that lies in a maximum clique: those that rank at least
/// as high as the lowest member, over the members. 1 is perfect. It takes O(n) time.
///
/// It is NaN without members, or if the two slices differ in length.
///
/// ```
/// assert_eq!(graphsieve_gat::excess(&[0.9, 0.7, 0.5, 0.1], &[true, false, true, false]), 1.5);
/// ```
pub fn excess(ranking: &[f32], is_member: &[bool]) -> f64 {
    if ranking.len() != is_member.len() || !is_member.contains(&true) {
        return f64::NAN;
    }
    let members = || ranking.iter().zip(is_member).filter(|(_, is_member)| **is_member);
    let lowest = members().fold(f32::INFINITY, |lowest, (&value, _)| lowest.min(value));
    ranking.iter().filter(|&&value| value >= lowest).count() as f64 / members().count() as f64
}

use graphsieve_graph::{GraphError, Node};

/// Why a question could not be asked, or a set failed verification.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SearchError {
    /// A node is not in the graph.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A set names a node twice.
    #[error("node {0} is listed twice")]
    RepeatedNode(Node),
    /// Two nodes of a supposed clique are not joined.
    #[error("nodes {0} and {1} are not joined, so the set is not a clique")]
    NotAClique(Node, Node),
    /// A supposed maximal clique can be extended.
    #[error("node {0} is joined to the whole clique, so the clique is not maximal")]
    NotMaximal(Node),
    /// Two nodes of a supposed stable set are joined.
    #[error("nodes {0} and {1} are joined, so the set is not stable")]
    NotStable(Node, Node),
    /// A supposed vertex cover misses an edge.
    #[error("the edge between nodes {0} and {1} is not covered")]
    NotACover(Node, Node),
    /// Listing stable sets needs the complement, which is too large.
    #[error(
        "all maximum stable sets are listed only for graphs of up to {limit} nodes, and this one has {0}",
        limit = crate::stable::MAX_LISTING_NODES
    )]
    TooLargeToList(usize),
    /// The integer-programming solver failed.
    #[error("HiGHS failed: {0}")]
    Solver(String),
    /// There is not exactly one weight for each node.
    #[error("there are {weights} weights for {nodes} nodes")]
    WeightCount {
        /// How many weights were given.
        weights: usize,
        /// How many nodes the graph has.
        nodes: usize,
    },
    /// A weight is negative, infinite or not a number.
    #[error("node {node} has the weight {weight}, but weights must be finite and not negative")]
    InvalidWeight {
        /// The node with that weight.
        node: Node,
        /// The weight.
        weight: f64,
    },
}

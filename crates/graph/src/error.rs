use crate::{MAX_NODES, Node};

/// Why a graph could not be built, or a node could not be used.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GraphError {
    /// A node id is not below the number of nodes.
    #[error("node {node} is not in a graph of {node_count} nodes")]
    UnknownNode {
        /// The offending id.
        node: Node,
        /// The number of nodes in the graph.
        node_count: usize,
    },
    /// The graph has more nodes than ids can name.
    #[error("{0} nodes are more than the limit of {MAX_NODES}")]
    TooManyNodes(usize),
    /// The system refused the memory.
    #[error("there is not enough memory for a graph of {0} bytes")]
    OutOfMemory(u64),
}

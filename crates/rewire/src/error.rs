use graphsieve_graph::GraphError;

/// Why a graph could not be rewired, measured, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RewireError {
    /// A node is not in the graph.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A setting or argument has no meaning.
    #[error("invalid `{name}`: {problem}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A `.npz` file lacks an array.
    #[error("the array `{name}` is missing; the file has {found:?}")]
    MissingArray {
        /// The array that was wanted.
        name: &'static str,
        /// The arrays that are there.
        found: Vec<String>,
    },
    /// An array has the wrong shape, type or content.
    #[error("the array `{name}` {problem}")]
    Array {
        /// The array.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// A file is no `.npz` archive.
    #[error("not a readable .npz file: {0}")]
    Archive(String),
    /// The linear solver failed.
    #[error("the Laplacian solve failed: {0}")]
    Solver(String),
    /// The work was cancelled.
    #[error("the rewiring was cancelled")]
    Cancelled,
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(crate) fn require(holds: bool, name: &'static str, problem: &str) -> crate::Result<()> {
    if holds { Ok(()) } else { Err(RewireError::Parameter { name, problem: problem.into() }) }
}

use graphsieve_graph::save::Refusal;
use graphsieve_graph::{Budget, GraphError};

/// Why a distance index could not be built, opened or used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LandmarkError {
    /// A node is not in the graph.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// No node of the index has this label.
    #[error("the index has no node labelled {0:?}")]
    UnknownLabel(String),
    /// The graph is not the one that the index was built from.
    #[error("the index was built from another graph: {0}")]
    OtherGraph(String),
    /// The index would be larger than its memory budget. It was not allocated.
    #[error("the index needs at least {needed} bytes, but the memory budget is {budget} bytes")]
    OverBudget {
        /// The size of the smallest index with the other settings.
        needed: u64,
        /// The budget.
        budget: u64,
    },
    /// The system refused the memory.
    #[error("there is not enough memory for {0} bytes of distances")]
    OutOfMemory(u64),
    /// A setting has no meaning.
    #[error("invalid `{name}`: {problem}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The build was cancelled.
    #[error("the build was cancelled")]
    Cancelled,
    /// A saved index is damaged, newer than this release, or no index at all.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(super) fn check_budget(budget: &Budget) -> super::Result<()> {
    budget.exhausted().map_or(Ok(()), |_| Err(LandmarkError::Cancelled))
}

pub(super) fn require(holds: bool, name: &'static str, problem: &str) -> super::Result<()> {
    if holds { Ok(()) } else { Err(LandmarkError::Parameter { name, problem: problem.into() }) }
}

use graphsieve_graph::GraphError;
use graphsieve_graph::generate::ParameterError;
use graphsieve_graph::save::Refusal;

/// Why a model could not be built, trained, run, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A model file is damaged, too new, or of another kind.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A node is not in the graph, or a graph could not be built.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A random graph could not be made.
    #[error(transparent)]
    Generator(#[from] ParameterError),
    /// A setting or argument has no meaning.
    #[error("invalid `{name}`: {problem}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// What is wrong with it.
        problem: String,
    },
    /// The layers do not fit each other or their input.
    #[error("{0}")]
    Invalid(String),
    /// The model gave NaN or an infinity.
    #[error("the model's output is not a finite number")]
    NotFinite,
    /// The work was cancelled before it had any result.
    #[error("cancelled")]
    Cancelled,
    /// The checkpoint cannot be resumed, and is left as it is.
    #[error("cannot resume from {}: {reason}; remove it or name another file", path.display())]
    Checkpoint {
        /// The checkpoint's file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The loss or a weight stopped being a finite number.
    #[error("training diverged in epoch {epoch}; lower the learning rate")]
    Diverged {
        /// The epoch, from 1.
        epoch: usize,
    },
}

impl ModelError {
    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Refusal::Damaged(reason.to_string()).into()
    }
}

/// A result with this crate's [`ModelError`].
pub type Result<T> = std::result::Result<T, ModelError>;

use graphsieve_graph::save::Refusal;

/// Why a model could not be built, trained, saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A tensor operation failed.
    #[error(transparent)]
    Tensor(#[from] candle_core::Error),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// A model file is damaged, too new, or of another kind.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// A setting or an input is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The checkpoint cannot be resumed, and is left as it is.
    #[error("cannot resume from {}: {reason}; remove it or name another file", path.display())]
    Checkpoint {
        /// The checkpoint's file.
        path: std::path::PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The loss stopped being a finite number.
    #[error("the loss is not finite in epoch {epoch}; lower the learning rate")]
    Diverged {
        /// The epoch, from 1.
        epoch: usize,
    },
}

impl Error {
    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Refusal::Damaged(reason.to_string()).into()
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

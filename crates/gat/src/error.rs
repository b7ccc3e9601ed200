use graphsieve_graph::GraphError;
use graphsieve_graph::generate::ParameterError;
use graphsieve_nn::candle;

/// Why there are no scores, or no model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GatError {
    /// A setting, a score or a data set is unusable.
    #[error("{0}")]
    Invalid(String),
    /// Training, saving or loading failed.
    #[error(transparent)]
    Model(#[from] graphsieve_nn::Error),
    /// A graph could not be built.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A random graph could not be made.
    #[error(transparent)]
    Generator(#[from] ParameterError),
}

impl From<candle::Error> for GatError {
    fn from(error: candle::Error) -> Self {
        Self::Model(error.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, GatError>;

pub(crate) fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(GatError::Invalid(fault())) }
}

use std::ops::RangeInclusive;

use graphsieve_exact::SearchError;
use graphsieve_graph::GraphError;
use graphsieve_graph::generate::ParameterError;
use graphsieve_image::ImageError;
use graphsieve_nn::{ModelError, candle};

/// Why there is no estimate, data set or model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CnnError {
    /// The model was not trained on graphs of this size.
    #[error(
        "the model covers graphs of {} to {} nodes, and this one has {node_count}; \
         `stable --time-limit` gives proven bounds at any size",
        range.start(),
        range.end()
    )]
    OutOfRange {
        /// The graph's number of nodes.
        node_count: usize,
        /// The sizes that the model covers.
        range: RangeInclusive<usize>,
    },
    /// The data set was cancelled before it was complete.
    #[error("cancelled")]
    Cancelled,
    /// A setting is unusable, or the model could not be trained, run, saved or loaded.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// A graph could not be built.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A random graph could not be made.
    #[error(transparent)]
    Generator(#[from] ParameterError),
    /// The integer program failed.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// An image could not be made.
    #[error(transparent)]
    Image(#[from] ImageError),
}

impl From<candle::Error> for CnnError {
    fn from(error: candle::Error) -> Self {
        Self::Model(error.into())
    }
}

pub(crate) type Result<T> = std::result::Result<T, CnnError>;

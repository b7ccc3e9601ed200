//! Labels and bounds, from the solvers.

use graphsieve_exact::stable::{
    StableSearch, clique_cover_bound, greedy_stable_set, improve_stable_set,
};
use graphsieve_graph::{CancelToken, Graph, Status};

use crate::error::{CnnError, Result};

const COVER_ROUNDS: usize = 2;

/// The size of the best stable set found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Label {
    /// A lower bound on the stability number.
    pub size: usize,
    /// Whether it is the stability number for certain.
    pub is_proven: bool,
}

/// How a graph's stability number is found. No choice depends on a clock, so labels repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Labeller {
    /// Exact search on graphs of up to 96 nodes or with small stable sets, where it is quick.
    /// Iterated local search elsewhere.
    Auto {
        /// The steps of the local search: 6,000 by default.
        steps: usize,
    },
    /// Exact search, however long it takes.
    Exact,
    /// The integer program with one constraint for each edge, as published.
    #[cfg(feature = "ilp")]
    Ilp,
}

impl Default for Labeller {
    fn default() -> Self {
        Self::Auto { steps: 6000 }
    }
}

impl Labeller {
    /// [`Labeller::Auto`] with a longer local search, for scoring a model.
    pub const THOROUGH: Self = Self::Auto { steps: 60_000 };

    /// Labels one graph. Only [`Labeller::Auto`] has a bounded time; the others can take
    /// exponential time, and always prove the label.
    ///
    /// ```
    /// let grid = graphsieve_graph::generate::grid(&[3, 3], false)?;
    /// let label = graphsieve_cnn::Labeller::default().label(&grid)?;
    /// assert_eq!((label.size, label.is_proven), (5, true));
    /// # Ok::<(), graphsieve_cnn::CnnError>(())
    /// ```
    pub fn label(self, graph: &Graph) -> Result<Label> {
        self.label_unless(graph, &CancelToken::new())
    }

    pub(crate) fn label_unless(self, graph: &Graph, cancel: &CancelToken) -> Result<Label> {
        if cancel.is_cancelled() {
            return Err(CnnError::Cancelled);
        }
        let search = StableSearch::new(graph).cancel(cancel.clone());
        let best = match self {
            Self::Auto { steps } if !is_quick(graph) => return Ok(search_locally(graph, steps)),
            Self::Auto { .. } | Self::Exact => search.maximum(),
            #[cfg(feature = "ilp")]
            Self::Ilp => search.ilp(graphsieve_exact::stable::Formulation::Edges)?,
        };
        match best.status {
            Status::Cancelled => Err(CnnError::Cancelled),
            status => Ok(Label { size: best.size(), is_proven: status == Status::Optimal }),
        }
    }
}

/// Exact search grows with nᵏ for stable sets of size k. At these limits it takes milliseconds.
fn is_quick(graph: &Graph) -> bool {
    let n = graph.node_count();
    n <= 96 || greedy_stable_set(graph).len() as f64 * (n as f64).log2() <= 90.0
}

fn search_locally(graph: &Graph, steps: usize) -> Label {
    let (lower, upper) = cheap_bounds(graph);
    let size = if lower == upper { lower } else { improve_stable_set(graph, steps, 0).len() };
    Label { size, is_proven: size == upper }
}

/// A greedy stable set's size and a greedy clique cover's, which bound the stability number.
pub(crate) fn cheap_bounds(graph: &Graph) -> (usize, usize) {
    (greedy_stable_set(graph).len(), clique_cover_bound(graph, COVER_ROUNDS))
}

//! Graphs with their features and exact labels.

use std::fmt;
use std::time::Duration;

use graphsieve_graph::{Budget, CancelToken, Graph, Status};
use graphsieve_nn::Run;

use crate::encoding::Input;
use crate::{Encoding, maximum_clique_members};

/// What a graph is used for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Fitting the weights.
    Training,
    /// Early stopping and the choice among designs.
    Validation,
    /// The final scores alone.
    Test,
}

/// Why a graph was left out of a data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Skipped {
    /// Its clique number, which is too small.
    SmallCliques(usize),
    /// Its number of edges after any screening, which is too large.
    TooManyEdges(usize),
    /// Exact search did not finish, for this reason.
    Unlabelled(Status),
}

impl fmt::Display for Skipped {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SmallCliques(size) => write!(formatter, "its clique number is only {size}"),
            Self::TooManyEdges(edges) => write!(formatter, "the network would see {edges} edges"),
            Self::Unlabelled(Status::Cancelled) => write!(formatter, "labelling was cancelled"),
            Self::Unlabelled(_) => write!(formatter, "exact search ran out of time"),
        }
    }
}

pub(crate) struct Example {
    pub input: Input,
    pub is_member: Vec<bool>,
    part: Option<Part>,
}

/// Graphs whose nodes are labelled, by exact search, with whether they lie in a maximum clique.
///
/// Adding a graph costs its features and [`maximum_clique_members`]. The set keeps what the network
/// sees of each, in O(n × features + m) space.
///
/// ```
/// use graphsieve_gat::{Dataset, Encoding, Skipped};
/// use graphsieve_graph::generate;
///
/// let mut data = Dataset::new(Encoding::published()).min_clique(4);
/// assert_eq!(data.add(&generate::gnp(40, 0.5, 1)?, None), Ok(()));
/// assert_eq!(data.add(&generate::grid(&[5, 5], false)?, None), Err(Skipped::SmallCliques(2)));
/// # Ok::<(), graphsieve_nn::ModelError>(())
/// ```
#[must_use]
pub struct Dataset {
    pub(crate) encoding: Encoding,
    examples: Vec<Example>,
    min_clique: usize,
    max_edges: usize,
    time_limit: Option<Duration>,
    cancel: CancelToken,
}

impl Dataset {
    /// An empty set that takes any graph with a node.
    pub fn new(encoding: Encoding) -> Self {
        Self {
            encoding,
            examples: Vec::new(),
            min_clique: 1,
            max_edges: usize::MAX,
            time_limit: None,
            cancel: CancelToken::new(),
        }
    }

    /// Leaves out graphs whose clique number is under `size`.
    pub fn min_clique(self, size: usize) -> Self {
        Self { min_clique: size.max(1), ..self }
    }

    /// Leaves out graphs of which the network would see more than `max_edges`.
    pub fn max_edges(self, max_edges: usize) -> Self {
        Self { max_edges, ..self }
    }

    /// Leaves out graphs that take longer than `limit` to label.
    pub fn time_limit(self, limit: impl Into<Option<Duration>>) -> Self {
        Self { time_limit: limit.into(), ..self }
    }

    /// Leaves out every graph once `cancel` is cancelled.
    pub fn cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Labels a graph and keeps it for `part`.
    ///
    /// Graphs without a part are for training. If no graph is for validation, a random fifth of
    /// them are, and if none is for testing, a random tenth. Near copies should share one part.
    pub fn add(&mut self, graph: &Graph, part: Option<Part>) -> Result<(), Skipped> {
        let budget = Budget::start(self.time_limit, Some(self.cancel.clone()));
        let stopped = || Skipped::Unlabelled(budget.exhausted().unwrap_or(Status::TimeLimit));
        let input = self.encoding.encode(graph, &budget).ok_or_else(stopped)?;
        if input.graph.edge_count() > self.max_edges {
            return Err(Skipped::TooManyEdges(input.graph.edge_count()));
        }
        let members = maximum_clique_members(&input.graph, budget.remaining(), &self.cancel);
        let (size, is_member) = members.map_err(Skipped::Unlabelled)?;
        if size < self.min_clique {
            return Err(Skipped::SmallCliques(size));
        }
        self.examples.push(Example { input, is_member, part });
        Ok(())
    }

    /// The number of graphs that were kept.
    pub fn graph_count(&self) -> usize {
        self.examples.len()
    }

    /// The examples for training, validation and testing.
    pub(crate) fn split(&self, run: &Run) -> [Vec<&Example>; 3] {
        let of = |part| self.examples.iter().filter(move |example| example.part == part);
        let [mut training, mut validation, mut test] =
            [Part::Training, Part::Validation, Part::Test]
                .map(|part| of(Some(part)).collect::<Vec<_>>());
        let mut free: Vec<&Example> = of(None).collect();
        run.shuffle(&mut free);
        let free_count = free.len();
        for (held_out, share) in [(&mut validation, 5), (&mut test, 10)] {
            if held_out.is_empty() && free.len() > 1 {
                *held_out = free.split_off(free.len() - (free_count / share).max(1));
            }
        }
        training.append(&mut free);
        [training, validation, test]
    }
}

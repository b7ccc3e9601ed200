//! What searches for cliques and stable sets return.

use graphsieve_graph::{Node, Status};

use crate::{Count, Stats};

/// The best set found, and how far from the optimum it can be.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// The set, sorted. It is valid whatever the status.
    pub nodes: Vec<Node>,
    /// No set is larger. Under [`Status::Optimal`] this is the set's size.
    pub upper_bound: usize,
    /// Whether the set is proven to be a largest one, and if not, why.
    pub status: Status,
    /// The effort.
    pub stats: Stats,
}

impl Solution {
    /// The number of nodes in the set.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }
}

/// The heaviest set found, and how far from the optimum it can be.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct WeightedSolution<Total> {
    /// The set, sorted. It is valid whatever the status.
    pub nodes: Vec<Node>,
    /// The sum of the set's weights.
    pub weight: Total,
    /// No set is heavier. Under [`Status::Optimal`] this is the set's weight.
    pub upper_bound: Total,
    /// Whether the set is proven to be a heaviest one, and if not, why.
    pub status: Status,
    /// The effort.
    pub stats: Stats,
}

/// How a listing or count of all largest sets ended.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Enumeration {
    /// One best set. Listing starts only once its status is [`Status::Optimal`].
    pub best: Solution,
    /// How many largest sets were listed or counted.
    pub count: Count,
    /// Whether the enumeration is complete, and if not, why.
    pub status: Status,
    /// The effort for the proof and the enumeration together.
    pub stats: Stats,
}

/// The answer to "is there a set of this size?".
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    /// Yes: this sorted set has exactly that size.
    Yes(Vec<Node>),
    /// No, proven.
    No,
    /// The search was stopped first, for this reason.
    Unknown(Status),
}

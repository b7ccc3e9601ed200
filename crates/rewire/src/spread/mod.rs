//! One cascade at a time, by three methods with the same results.
//!
//! `dense` adds whole rows of a bit matrix to bit-sliced counters, which suits small graphs with
//! long rows. `sparse` scans adjacency lists, with those of hubs cut down by `hubs`. Maximum
//! adjacency search climbs to the hubs of a skewed graph, so there `skewed` gives only them rows.

mod block;
mod dense;
mod hubs;
mod skewed;
mod slots;
mod sparse;
#[cfg(test)]
mod tests;

use graphsieve_graph::{Graph, Node};

/// What the cascades of one run have in common.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    /// The most nodes in a start set.
    pub start: usize,
    /// The cascade budget.
    pub length: usize,
    /// The largest threshold, or `None` for maximum adjacency search.
    pub threshold: Option<u32>,
}

/// A graph, prepared for cascades.
pub(crate) enum Medium<'a> {
    Dense(dense::Matrix),
    Skewed(skewed::HubRows<'a>),
    Sparse(hubs::Lists<'a>),
}

/// One thread's working space.
pub(crate) enum Spreader<'a> {
    Dense(dense::Counters<'a>),
    Skewed(Box<skewed::Climber<'a>>),
    Sparse(sparse::Tally<'a>),
}

impl<'a> Medium<'a> {
    pub fn new(graph: &'a Graph, shape: Shape) -> Self {
        /// A step over this many nodes of a row costs as much as one list entry.
        const NODES_PER_ENTRY: usize = 200;
        let lists = hubs::Lists::new(graph, shape);
        let scan = lists.typical_scan();
        let by_matrix = dense::fits(graph, shape).then(|| graph.node_count() / NODES_PER_ENTRY);
        let by_matrix = by_matrix.filter(|&cost| cost < scan);
        if let Some(rows) = skewed::HubRows::if_quicker(graph, shape, by_matrix.unwrap_or(scan)) {
            Self::Skewed(rows)
        } else if by_matrix.is_some() {
            Self::Dense(dense::Matrix::new(graph, shape))
        } else {
            Self::Sparse(lists)
        }
    }

    /// For a few cascades, which would not repay any preparation.
    pub fn plain(graph: &'a Graph) -> Self {
        Self::Sparse(hubs::Lists::whole(graph))
    }

    pub fn spreader(&self) -> Spreader<'_> {
        match self {
            Self::Dense(matrix) => Spreader::Dense(dense::Counters::new(matrix)),
            Self::Sparse(lists) => Spreader::Sparse(sparse::Tally::new(lists, lists.slots())),
            Self::Skewed(rows) => Spreader::Skewed(Box::new(skewed::Climber::new(rows))),
        }
    }
}

impl Spreader<'_> {
    /// Extends a start set by the nodes that its cascade activates, in order: by threshold
    /// adjacency search if there is a threshold, and otherwise by maximum adjacency search.
    #[inline]
    pub fn spread(&mut self, active: &mut Vec<Node>, length: usize, threshold: Option<u32>) {
        match (self, threshold) {
            (_, Some(_)) if active.len() >= length => {}
            (Self::Dense(counters), _) => counters.spread(active, length, threshold),
            (Self::Skewed(climber), _) => climber.spread(active, length),
            (Self::Sparse(tally), None) => tally.by_maximum(active, length),
            (Self::Sparse(tally), Some(threshold)) => tally.by_threshold(active, length, threshold),
        }
    }
}

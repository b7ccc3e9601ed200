use graphsieve_graph::Node;

use crate::NodeWeights;
use crate::error::{ReadError, Result};
use crate::text::{integer, real};

/// A node weight as the file spelled it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Weight {
    Integer(u64),
    Real(f64),
}

impl Weight {
    pub fn parse(word: &[u8]) -> Result<Self> {
        match (integer(word), real(word)) {
            (Some(value), _) => Ok(Self::Integer(value)),
            // As a real, it would silently lose its last digits.
            (None, Some(_)) if word.iter().all(u8::is_ascii_digit) => {
                Err(ReadError::expected("a whole weight that fits in 64 bits", word))
            }
            (None, Some(value)) => Ok(Self::Real(value)),
            (None, None) => Err(ReadError::expected("a node weight", word)),
        }
    }
}

/// One weight for each node from those that were listed, or `None` if none were.
pub(super) fn gather(listed: &[(Node, Weight)], node_count: usize) -> Option<NodeWeights> {
    let mut weights = listed.first().map(|_| vec![Weight::Integer(1); node_count])?;
    listed.iter().for_each(|&(node, weight)| weights[node as usize] = weight);
    let integers = weights.iter().map(|weight| match *weight {
        Weight::Integer(value) => Some(value),
        Weight::Real(_) => None,
    });
    let reals = weights.iter().map(|weight| match *weight {
        Weight::Integer(value) => value as f64,
        Weight::Real(value) => value,
    });
    Some(match integers.collect() {
        Some(integers) => NodeWeights::Integer(integers),
        None => NodeWeights::Real(reals.collect()),
    })
}

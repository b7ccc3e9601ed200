//! The bound of the weighted search: colouring with split weights.
//!
//! Each class has a capacity, and covers that much of each member's weight. A clique meets a class
//! at most once, so nodes whose weights are fully covered hold no clique heavier than the sum of
//! the capacities.

use super::coloring::take_class;
use super::subproblem::{Subproblem, Value};
use crate::bits::{Bits, members};

/// Reusable space for [`Residues::branches`].
#[derive(Debug, Default)]
pub(crate) struct Residues(Vec<Value>);

impl Residues {
    /// Some of `candidates`, such that every clique heavier than `allowance` contains one.
    #[inline(always)]
    pub fn branches<S: Bits>(
        &mut self,
        problem: &Subproblem,
        candidates: &S,
        mut allowance: Value,
    ) -> S {
        if self.0.len() < problem.len() {
            self.0.resize(problem.len(), 0);
        }
        for node in members(candidates.as_ref()) {
            self.0[node] = problem.weights[node];
        }
        let mut uncovered = candidates.clone();
        while allowance > 0 && !uncovered.is_clear() {
            let class = take_class(problem.conflicts.words(), &mut uncovered.clone());
            let mut capacity = allowance;
            for node in members(class.as_ref()) {
                capacity = capacity.min(self.0[node]);
            }
            allowance -= capacity;
            for (at, &word) in class.as_ref().iter().enumerate() {
                let mut covered = 0;
                for bit in members(&[word]) {
                    let residue = &mut self.0[at * 64 + bit];
                    covered |= u64::from(*residue == capacity) << bit;
                    *residue -= capacity;
                }
                uncovered.as_mut()[at] ^= covered;
            }
        }
        uncovered
    }
}

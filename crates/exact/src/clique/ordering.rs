//! Orders for a subproblem's rows. Low rows are coloured first and branched on last, so a good
//! order puts the well-connected nodes first.

use super::subproblem::Subproblem;
use crate::bits::{Bits, members};

/// Reusable space for sorting.
#[derive(Debug, Default)]
pub(crate) struct Sorter {
    pub order: Vec<u32>,
    keys: Vec<u32>,
    starts: Vec<u32>,
}

impl Sorter {
    /// Keeps the order that the candidates have.
    #[inline(always)]
    pub fn unchanged<S: Bits>(&mut self, candidates: &S) {
        self.order.clear();
        self.order.extend(members(candidates.as_ref()).map(|node| node as u32));
    }

    /// Sorts by falling degree among the candidates.
    #[inline(always)]
    pub fn by_degree<S: Bits>(&mut self, problem: &Subproblem, candidates: &S) {
        let count = candidates.count();
        self.keys.clear();
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        for node in members(candidates.as_ref()) {
            let rivals =
                candidates.count_shared(candidates.row_in(problem.conflicts.words(), node));
            self.keys.push(rivals as u32);
            self.starts[rivals + 1] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.order.resize(count, 0);
        for (node, &rivals) in members(candidates.as_ref()).zip(&self.keys) {
            self.order[self.starts[rivals as usize] as usize] = node as u32;
            self.starts[rivals as usize] += 1;
        }
    }

    /// Fills the order from the back with a node of least degree among those that remain.
    /// Ties go to the higher row.
    #[inline(always)]
    pub fn by_degeneracy<S: Bits>(&mut self, problem: &Subproblem, candidates: &S) {
        // A key is the number of conflicts plus one, above the row; 0 marks a placed node.
        const ROW_BITS: u32 = 16;
        if problem.len() >= 1 << ROW_BITS {
            return self.by_degree(problem, candidates);
        }
        let conflicts = problem.conflicts.words();
        self.keys.clear();
        self.keys.resize(problem.len().next_multiple_of(32), 0);
        let mut highest = 0;
        for node in members(candidates.as_ref()) {
            let rivals = candidates.count_shared(candidates.row_in(conflicts, node));
            self.keys[node] = (rivals as u32 + 1) << ROW_BITS | node as u32;
            highest = highest.max(self.keys[node]);
        }
        let used = members(candidates.as_ref()).last().map_or(0, |last| last / 32 + 1);
        let keys = &mut self.keys.as_chunks_mut::<32>().0[..used];
        self.order.resize(candidates.count(), 0);
        for place in self.order.iter_mut().rev() {
            *place = highest & ((1 << ROW_BITS) - 1);
            let row = candidates.row_in(conflicts, *place as usize);
            let mut maxima = [0; 32];
            for (half, keys) in keys.iter_mut().enumerate() {
                let bits = (row[half / 2] >> (half % 2 * 32)) as u32;
                for lane in 0..32 {
                    let key = if keys[lane] == highest { 0 } else { keys[lane] };
                    let lost = if bits & 1 << lane != 0 { 1 << ROW_BITS } else { 0 };
                    keys[lane] = key.max(lost) - lost;
                    maxima[lane] = maxima[lane].max(keys[lane]);
                }
            }
            highest = maxima.into_iter().fold(0, u32::max);
        }
    }
}

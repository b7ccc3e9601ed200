//! The order from a partition into large stable sets.
//!
//! Graphs that encode constraints (codes, planted colourings, covering designs) have a colouring
//! close to the clique number, which greedy colouring finds only if each class is contiguous.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::subproblem::Subproblem;
use crate::bits::{Bits, contains, members};
use crate::monitor::Monitor;

/// Covers the rows with stable sets, largest first. Gives up beyond `most_classes` of them.
///
/// A set is grown from every node. The largest is taken, and a set that has lost a member is
/// grown again when its turn comes.
#[inline(always)]
pub(crate) fn stable_partition<S: Bits>(
    problem: &Subproblem,
    most_classes: usize,
    monitor: &Monitor,
) -> Option<Vec<Vec<u32>>> {
    let mut remaining = S::full(problem.len());
    let mut queue = BinaryHeap::new();
    let mut unseeded = remaining.clone();
    while let Some(seed) = unseeded.pop_lowest() {
        if monitor.must_stop() {
            return None;
        }
        let class = grow(problem, &remaining, seed);
        // The other members of a large set would only find it again.
        for &member in class.iter().filter(|_| class.len() >= 16) {
            if contains(unseeded.as_ref(), member as usize) {
                unseeded.toggle(member as usize);
                queue.push((class.len(), Reverse(0), member as usize, class.clone()));
            }
        }
        queue.push((class.len(), Reverse(0), seed, class));
    }
    let mut classes = Vec::new();
    while let Some((size, _, seed, class)) = queue.pop() {
        if !contains(remaining.as_ref(), seed) {
            continue;
        }
        if class.iter().all(|&node| contains(remaining.as_ref(), node as usize)) {
            if classes.len() + remaining.count().div_ceil(size) > most_classes {
                return None;
            }
            class.iter().for_each(|&node| remaining.toggle(node as usize));
            classes.push(class);
        } else if monitor.must_stop() {
            return None;
        } else {
            let class = grow(problem, &remaining, seed);
            queue.push((class.len(), Reverse(classes.len()), seed, class));
        }
    }
    Some(classes)
}

/// Adds to `seed`, again and again, the node that leaves the most nodes eligible.
#[inline(always)]
fn grow<S: Bits>(problem: &Subproblem, remaining: &S, seed: usize) -> Vec<u32> {
    let conflicts = problem.conflicts.words();
    let mut class = vec![seed as u32];
    let mut eligible = remaining.and(remaining.row_in(conflicts, seed));
    while !eligible.is_clear() {
        let mut best = (0, 0);
        for node in members(eligible.as_ref()) {
            best = best.max((eligible.count_shared(eligible.row_in(conflicts, node)), node));
        }
        class.push(best.1 as u32);
        eligible.intersect(remaining.row_in(conflicts, best.1));
    }
    class.sort_unstable();
    class
}

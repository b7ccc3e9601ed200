//! Nodes that can be taken or dropped without branching.

use super::subproblem::Subproblem;
use crate::bits::{Bits, contains, members};

/// Moves nodes from `candidates` to `taken` while a best clique is known to contain them.
///
/// A node without conflicts is in every maximal clique. If a node's conflicts all conflict with
/// one another, a clique has at most one of them, and the node can replace it unless it is
/// heavier. That loses ties, so it is skipped under `keep_ties`.
#[inline(always)]
pub(crate) fn take_dominant<S: Bits>(
    problem: &Subproblem,
    candidates: &mut S,
    keep_ties: bool,
    mut taken: impl FnMut(usize),
) {
    let conflicts = problem.conflicts.words();
    let most_rivals = if keep_ties { 0 } else { 2 };
    let mut unchecked = candidates.clone();
    while !unchecked.is_clear() {
        let round = std::mem::replace(&mut unchecked, candidates.cleared());
        for node in members(round.as_ref()) {
            let row = round.row_in(conflicts, node);
            let rival_count = candidates.count_shared(row);
            if rival_count > most_rivals || !contains(candidates.as_ref(), node) {
                continue;
            }
            let rivals = candidates.and(row);
            if rival_count == 2 && !rivals.meets(round.row_in(conflicts, rivals.lowest())) {
                continue;
            }
            let heavier = |rival: usize| problem.weights[rival] > problem.weights[node];
            if problem.is_weighted() && members(rivals.as_ref()).any(heavier) {
                continue;
            }
            taken(node);
            candidates.toggle(node);
            candidates.subtract(row);
            for rival in members(rivals.as_ref()) {
                unchecked.unite(round.row_in(conflicts, rival));
            }
        }
        unchecked.intersect(candidates.as_ref());
    }
}

/// Drops nodes with too few neighbours to lie in a clique of `size` nodes, while that pays.
#[inline(always)]
pub(crate) fn drop_low_degrees<S: Bits>(problem: &Subproblem, candidates: &mut S, size: usize) {
    let mut count = candidates.count();
    while count >= size {
        let (round, before) = (candidates.clone(), count);
        for node in members(round.as_ref()) {
            let rivals = candidates.count_shared(round.row_in(problem.conflicts.words(), node));
            if count - rivals < size {
                candidates.toggle(node);
                count -= 1;
            }
        }
        if (before - count) * 16 <= before {
            break;
        }
    }
}

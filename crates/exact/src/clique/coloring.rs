//! Greedy colouring on bit sets. A colour class is a stable set, so a clique meets it at most once.

use crate::bits::Bits;

/// Moves a maximal class out of `uncolored`, preferring low rows.
#[inline(always)]
pub(crate) fn take_class<S: Bits>(conflicts: &[u64], uncolored: &mut S) -> S {
    let mut class = uncolored.cleared();
    let mut eligible = uncolored.clone();
    if matches!(S::WORDS, Some(..=2)) {
        // One loop for all words: a mispredicted exit costs more than the extra instructions.
        while !eligible.is_clear() {
            let node = eligible.lowest();
            class.toggle(node);
            eligible.intersect(class.row_in(conflicts, node));
        }
    } else {
        let width = class.width();
        for at in 0..width {
            let mut word = eligible.as_ref()[at];
            let mut taken = 0;
            while word != 0 {
                let row = class.row_in(conflicts, at * 64 + word.trailing_zeros() as usize);
                taken |= word & word.wrapping_neg();
                word &= row[at];
                eligible.intersect(row);
            }
            class.as_mut()[at] = taken;
        }
    }
    uncolored.subtract(class.as_ref());
    class
}

//! Sets of small integers as slices of words. Everything is inlined, so that it is compiled for
//! the instruction set of the calling kernel.

/// Adds `member` if it is absent, and removes it otherwise.
#[inline(always)]
pub fn toggle(words: &mut [u64], member: usize) {
    words[member / 64] ^= 1 << (member % 64);
}

/// Whether `member` is in the set.
#[inline(always)]
pub fn contains(words: &[u64], member: usize) -> bool {
    words[member / 64] >> (member % 64) & 1 != 0
}

/// The number of members that are also in `other`, which is at least as wide.
#[inline(always)]
pub fn count_shared(words: &[u64], other: &[u64]) -> usize {
    let mut count = 0;
    for (word, other) in words.iter().zip(&other[..words.len()]) {
        count += (word & other).count_ones() as usize;
    }
    count
}

/// The members of a set, in increasing order.
#[inline(always)]
pub fn members(words: &[u64]) -> Members<'_> {
    Members { words, word: 0, next_word: 0 }
}

/// See [`members`].
pub struct Members<'a> {
    words: &'a [u64],
    word: u64,
    next_word: usize,
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            self.word = *self.words.get(self.next_word)?;
            self.next_word += 1;
        }
        let member = (self.next_word - 1) * 64 + self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(member)
    }
}

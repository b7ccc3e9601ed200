//! Bit sets and bit matrices for the search kernels.
//!
//! A kernel is generic over [`Bits`]. Arrays of 1 to 16 words give it rows of a fixed width that
//! stay in registers, and `Vec<u64>` serves every larger width.

mod matrix;

pub(crate) use graphsieve_graph::scan::words::{contains, count_shared, members, toggle};
pub(crate) use matrix::BitMatrix;

/// The number of words in a row of `len` bits.
pub(crate) fn stride_for(len: usize) -> usize {
    match len.div_ceil(64) {
        words @ ..=16 => words.next_power_of_two(),
        words => words.next_multiple_of(8),
    }
}

/// Evaluates `$body` with `$set` naming the [`Bits`] type for rows of `$stride` words.
macro_rules! with_width {
    ($stride:expr, $set:ident => $body:expr) => {
        with_width!(@ $stride, $set, $body, 1 2 4 8 16)
    };
    (@ $stride:expr, $set:ident, $body:expr, $($words:literal)*) => {
        match $stride {
            $($words => {
                type $set = [u64; $words];
                $body
            })*
            _ => {
                type $set = Vec<u64>;
                $body
            }
        }
    };
}
pub(crate) use with_width;

/// A set of small integers. Slices given to its methods have at least its width.
pub(crate) trait Bits: Clone + AsRef<[u64]> + AsMut<[u64]> {
    /// The width in words, if the type fixes it.
    const WORDS: Option<usize>;

    fn from_words(words: &[u64]) -> Self;

    /// The set `0..len`, at the width of a matrix of that size.
    fn full(len: usize) -> Self;

    #[inline(always)]
    fn width(&self) -> usize {
        self.as_ref().len()
    }

    /// Row `index` of a table whose rows are as wide as this set.
    #[inline(always)]
    fn row_in<'a>(&self, table: &'a [u64], index: usize) -> &'a [u64] {
        &table[index * self.width()..(index + 1) * self.width()]
    }

    #[inline(always)]
    fn combine(&mut self, other: &[u64], operation: impl Fn(u64, u64) -> u64) {
        let other = &other[..self.width()];
        for (word, &other) in self.as_mut().iter_mut().zip(other) {
            *word = operation(*word, other);
        }
    }

    #[inline(always)]
    fn intersect(&mut self, other: &[u64]) {
        self.combine(other, |a, b| a & b);
    }

    #[inline(always)]
    fn subtract(&mut self, other: &[u64]) {
        self.combine(other, |a, b| a & !b);
    }

    #[inline(always)]
    fn unite(&mut self, other: &[u64]) {
        self.combine(other, |a, b| a | b);
    }

    #[inline(always)]
    fn and(&self, other: &[u64]) -> Self {
        let mut result = self.clone();
        result.intersect(other);
        result
    }

    #[inline(always)]
    fn minus(&self, other: &[u64]) -> Self {
        let mut result = self.clone();
        result.subtract(other);
        result
    }

    /// The empty set of the same width.
    #[inline(always)]
    fn cleared(&self) -> Self {
        self.minus(self.as_ref())
    }

    #[inline(always)]
    fn is_clear(&self) -> bool {
        !self.meets(self.as_ref())
    }

    #[inline(always)]
    fn meets(&self, other: &[u64]) -> bool {
        let mut shared = 0;
        for (word, other) in self.as_ref().iter().zip(&other[..self.width()]) {
            shared |= word & other;
        }
        shared != 0
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.count_shared(self.as_ref())
    }

    #[inline(always)]
    fn count_shared(&self, other: &[u64]) -> usize {
        count_shared(self.as_ref(), other)
    }

    /// The least member of a set that is not empty.
    #[inline(always)]
    fn lowest(&self) -> usize {
        let mut lowest = 0;
        for (at, word) in self.as_ref().iter().enumerate().rev() {
            let here = at * 64 + word.trailing_zeros() as usize;
            lowest = std::hint::select_unpredictable(*word != 0, here, lowest);
        }
        lowest
    }

    /// Adds `member` if it is absent, and removes it otherwise.
    #[inline(always)]
    fn toggle(&mut self, member: usize) {
        if matches!(Self::WORDS, Some(..=4)) {
            // An index that is not constant would force the set out of its registers.
            for (at, word) in self.as_mut().iter_mut().enumerate() {
                *word ^= u64::from(at == member / 64) << (member % 64);
            }
        } else {
            toggle(self.as_mut(), member);
        }
    }

    #[inline(always)]
    fn pop_lowest(&mut self) -> Option<usize> {
        if self.is_clear() {
            return None;
        }
        let lowest = self.lowest();
        self.toggle(lowest);
        Some(lowest)
    }
}

impl<const N: usize> Bits for [u64; N] {
    const WORDS: Option<usize> = Some(N);

    #[inline(always)]
    fn from_words(words: &[u64]) -> Self {
        *words.first_chunk().expect("the row has this set's width")
    }

    #[inline(always)]
    fn full(len: usize) -> Self {
        std::array::from_fn(|at| low_bits(len.saturating_sub(at * 64)))
    }
}

impl Bits for Vec<u64> {
    const WORDS: Option<usize> = None;

    #[inline(always)]
    fn from_words(words: &[u64]) -> Self {
        words.to_vec()
    }

    fn full(len: usize) -> Self {
        (0..stride_for(len)).map(|at| low_bits(len.saturating_sub(at * 64))).collect()
    }
}

/// The word whose lowest `count` bits are set; all of them from 64 on.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

use super::{low_bits, members, stride_for, toggle};
use crate::simd::Simd;

/// A square bit matrix whose rows are padded to a kernel width.
#[derive(Debug, Clone, Default)]
pub(crate) struct BitMatrix {
    len: usize,
    stride: usize,
    words: Vec<u64>,
}

impl BitMatrix {
    /// Makes this the zero matrix of `len` rows, keeping its allocation.
    pub fn reset(&mut self, len: usize) {
        self.len = len;
        self.stride = stride_for(len);
        self.words.clear();
        self.words.resize(len * self.stride, 0);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.stride..][..self.stride]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [u64] {
        &mut self.words[row * self.stride..][..self.stride]
    }

    /// Flips every entry off the diagonal.
    pub fn complement(&mut self) {
        let len = self.len;
        for row in 0..len {
            let words = self.row_mut(row);
            for (at, word) in words.iter_mut().enumerate() {
                *word ^= low_bits(len.saturating_sub(at * 64));
            }
            toggle(words, row);
        }
    }

    /// Copies the lower triangle onto the upper one.
    #[inline(always)]
    pub fn mirror(&mut self, simd: Simd) {
        const FEW_ROWS: usize = 8;
        if self.len <= FEW_ROWS {
            for row in 1..self.len {
                members(&[self.words[row]]).for_each(|column| self.words[column] |= 1 << row);
            }
            return;
        }
        for high in 0..self.len.div_ceil(64) {
            for low in 0..=high {
                let mut block = [0; 64];
                for (word, row) in block.iter_mut().zip(high * 64..self.len) {
                    *word = self.words[row * self.stride + low];
                }
                simd.transpose(&mut block);
                for (word, row) in block.iter().zip(low * 64..self.len) {
                    self.words[row * self.stride + high] |= word;
                }
            }
        }
    }

    /// Becomes the rows and columns `order` of the symmetric matrix `source`.
    ///
    /// Columns are costly to pick, so it picks rows, transposes, and picks rows again.
    #[inline(always)]
    pub fn select(
        &mut self,
        simd: Simd,
        source: &Self,
        order: &[u32],
        blocks: &mut Vec<[u64; 64]>,
    ) {
        self.reset(order.len());
        let used = order.iter().max().map_or(0, |&last| last as usize / 64 + 1);
        if blocks.len() < used {
            blocks.resize(used, [0; 64]);
        }
        for (column, picked) in order.chunks(64).enumerate() {
            for (at, block) in blocks[..used].iter_mut().enumerate() {
                for (word, &row) in block.iter_mut().zip(picked) {
                    *word = source.words[row as usize * source.stride + at];
                }
                simd.transpose(block);
            }
            let (columns, valid) = (blocks.as_flattened(), low_bits(picked.len()));
            for (row, &old) in order.iter().enumerate() {
                self.words[row * self.stride + column] = columns[old as usize] & valid;
            }
        }
    }
}

//! A sparse matrix times a dense one. A block of each output row stays in registers while the
//! row's entries are added to it.

use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::cpu::Aligned;

/// Dense rows are padded to a multiple of this, so that a narrow product is still one pass.
const NARROWEST_BLOCK: usize = 8;
/// The multiplications that are worth handing to another thread.
const WORK_PER_JOB: usize = 1 << 20;

/// Compressed sparse rows.
#[derive(Debug)]
pub(super) struct Rows {
    pub(super) column_count: usize,
    offsets: Vec<usize>,
    pub(super) entries: Vec<(u32, f32)>,
}

impl Rows {
    pub(super) fn new<R: IntoIterator<Item = (u32, f32)>>(
        column_count: usize,
        rows: impl IntoIterator<Item = R>,
    ) -> Self {
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row);
            offsets.push(entries.len());
        }
        Self { column_count, offsets, entries }
    }

    pub(super) fn row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub(super) fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.offsets[row]..self.offsets[row + 1]]
    }

    pub(super) fn transposed(&self) -> Self {
        let mut offsets = vec![0; self.column_count + 1];
        self.entries.iter().for_each(|entry| offsets[entry.0 as usize + 1] += 1);
        (0..self.column_count).for_each(|column| offsets[column + 1] += offsets[column]);
        let (mut next, mut entries) = (offsets.clone(), vec![(0, 0.0); self.entries.len()]);
        for row in 0..self.row_count() {
            for &(column, value) in self.row(row) {
                entries[next[column as usize]] = (row as u32, value);
                next[column as usize] += 1;
            }
        }
        Self { column_count: self.row_count(), offsets, entries }
    }

    /// `self × dense + bias`, where the rows of `dense` are as long as `bias`.
    pub(super) fn times(&self, arch: Arch, dense: &[f32], bias: &[f32]) -> Vec<f32> {
        let width = bias.len();
        let stride = width.next_multiple_of(NARROWEST_BLOCK);
        let pad = |values: &[f32]| {
            let mut padded = Aligned::zeros(values.len() / width * stride);
            for (to, from) in padded.chunks_exact_mut(stride).zip(values.chunks_exact(width)) {
                to[..width].copy_from_slice(from);
            }
            padded
        };
        // Where each dense row is read many times, aligning it repays the copy.
        let is_reused = self.entries.len() > 8 * self.column_count;
        let (padded, bias) = ((stride != width || is_reused).then(|| pad(dense)), &pad(bias));
        let dense = padded.as_deref().unwrap_or(dense);

        let mut output = vec![0.0; self.row_count() * width];
        let job_count = (self.entries.len() * stride).div_ceil(WORK_PER_JOB);
        let job_rows = self.row_count().div_ceil(job_count.max(1)).max(1);
        let run = |(job, output): (usize, &mut [f32])| {
            arch.dispatch(Job { rows: self, first: job * job_rows, dense, bias, width, output });
        };
        match job_count > 1 && rayon::current_num_threads() > 1 {
            true => output.par_chunks_mut(job_rows * width).enumerate().for_each(run),
            false => run((0, &mut output)),
        }
        output
    }
}

struct Job<'a> {
    rows: &'a Rows,
    first: usize,
    dense: &'a [f32],
    /// Padded like a row of `dense`.
    bias: &'a [f32],
    width: usize,
    output: &'a mut [f32],
}

impl Job<'_> {
    /// Fills as many blocks of `BLOCK` columns as fit from `start`, and returns where they end.
    #[inline(always)]
    fn fill<const BLOCK: usize>(&mut self, mut start: usize) -> usize {
        let stride = self.bias.len();
        while let Some(bias) = self.bias[start..].first_chunk::<BLOCK>() {
            for (output, row) in self.output.chunks_exact_mut(self.width).zip(self.first..) {
                let mut sums = *bias;
                for &(column, value) in self.rows.row(row) {
                    let terms = &self.dense[column as usize * stride + start..][..BLOCK];
                    for lane in 0..BLOCK {
                        sums[lane] += value * terms[lane];
                    }
                }
                match output[start..].first_chunk_mut() {
                    Some(block) => *block = sums,
                    None => output[start..].copy_from_slice(&{ sums }[..self.width - start]),
                }
            }
            start += BLOCK;
        }
        start
    }
}

impl WithSimd for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, _: S) {
        let done = self.fill::<64>(0);
        let done = self.fill::<32>(done);
        let done = self.fill::<16>(done);
        self.fill::<NARROWEST_BLOCK>(done);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::every_arch;

    #[test]
    fn every_width_matches_the_definition_on_every_instruction_set() {
        let row = |row: u32| (0..row % 23).map(move |at| ((row + 5 * at) % 17, at as f32 - 3.0));
        let rows = Rows::new(17, (0..900).map(row));
        for width in [1, 7, 8, 20, 64, 123, 136] {
            let dense: Vec<f32> = (0..17 * width).map(|at| (at % 13) as f32).collect();
            let bias: Vec<f32> = (0..width).map(|at| at as f32).collect();
            let cell = |at: usize| {
                let term =
                    |&(from, value): &(u32, f32)| value * dense[from as usize * width + at % width];
                bias[at % width] + rows.row(at / width).iter().map(term).sum::<f32>()
            };
            let expected: Vec<f32> = (0..900 * width).map(cell).collect();
            for arch in every_arch() {
                assert_eq!(rows.times(arch, &dense, &bias), expected, "{width}, {arch:?}");
            }
        }
    }
}

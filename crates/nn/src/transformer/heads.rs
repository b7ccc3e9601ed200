//! Scaled dot-product attention on the CPU, forwards and backwards.
//!
//! A vector's lanes hold consecutive tokens, and the tokens that they attend to are broadcast, so
//! no step adds across lanes. The backward pass computes the weights again: once with queries in
//! the lanes, for their gradient, and once with keys in the lanes, for those of keys and values.

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;

use crate::exp::exp;

/// How many of a head's coordinates are held in registers at once.
const STRIP: usize = 8;
/// The pairs of tokens that are worth handing to another thread.
const PAIRS_PER_JOB: usize = 1 << 16;

/// The shape of the work: in each group, `count` heads of `depth` coordinates for each token.
#[derive(Clone, Copy)]
pub(super) struct Heads {
    pub(super) arch: Arch,
    pub(super) tokens: usize,
    pub(super) count: usize,
    pub(super) depth: usize,
}

impl Heads {
    /// The mixed values, or with `slopes` of those, the gradient of `parts`. A token's row of
    /// `parts` is its query, key and value.
    pub(super) fn run(self, parts: &[f32], slopes: Option<&[f32]>) -> Vec<f32> {
        let Self { tokens, count, depth, .. } = self;
        let results = if slopes.is_some() { 3 } else { 1 };
        let (head_length, group_length) =
            (results * tokens * depth, results * tokens * depth * count);
        let mut by_head = vec![0.0; parts.len() / 3 * results];
        let job_heads = PAIRS_PER_JOB.div_ceil(tokens * tokens.max(16));
        let run = |(job, output): (usize, &mut [f32])| {
            self.arch.dispatch(Job { shape: self, first: job * job_heads, parts, slopes, output });
        };
        match rayon::current_num_threads() > 1 && by_head.len() > job_heads * head_length {
            true => by_head.par_chunks_mut(job_heads * head_length).enumerate().for_each(run),
            false => run((0, &mut by_head)),
        }
        let mut by_token = vec![0.0; by_head.len()];
        let groups =
            by_token.chunks_exact_mut(group_length).zip(by_head.chunks_exact(group_length));
        for (to, from) in groups {
            for (head, from) in from.chunks_exact(head_length).enumerate() {
                for (to, from) in to.chunks_exact_mut(count * depth).zip(from.chunks_exact(depth)) {
                    copy(&mut to[head * depth..][..depth], from);
                }
            }
        }
        by_token
    }
}

/// Copies a few values, without the call that a length unknown to the compiler would cost.
#[inline(always)]
fn copy(to: &mut [f32], from: &[f32]) {
    match (<&mut [f32; STRIP]>::try_from(&mut *to), from.try_into()) {
        (Ok(to), Ok(from)) => *to = from,
        _ => to.copy_from_slice(from),
    }
}

/// One head's queries, keys, values or slopes: strip after strip, each with a row for every token.
/// Coordinates past the head's depth stay zero.
struct Strips(Vec<[f32; STRIP]>);

impl Strips {
    #[inline(always)]
    fn new(shape: Heads) -> Self {
        Self(vec![[0.0; STRIP]; shape.depth.div_ceil(STRIP) * shape.tokens])
    }

    #[inline(always)]
    fn load(&mut self, shape: Heads, values: &[f32], stride: usize) {
        for (strip, rows) in self.0.chunks_exact_mut(shape.tokens).enumerate() {
            let length = STRIP.min(shape.depth - strip * STRIP);
            for (token, row) in rows.iter_mut().enumerate() {
                copy(&mut row[..length], &values[token * stride + strip * STRIP..][..length]);
            }
        }
    }
}

/// The tokens from `first` that fill a vector's lanes. A tile has a vector for every token.
#[derive(Clone, Copy)]
struct Lanes<S> {
    simd: S,
    shape: Heads,
    first: usize,
}

impl<S: Simd> Lanes<S> {
    /// Fills `tile` with `scale` times the dot products of these tokens of `own` with all `others`.
    #[inline(always)]
    fn dot(self, tile: &mut [S::f32s], own: &Strips, others: &Strips, scale: f32) {
        let (simd, tokens) = (self.simd, self.shape.tokens);
        let strips = own.0.chunks_exact(tokens).zip(others.0.chunks_exact(tokens));
        for (strip, (own, others)) in strips.enumerate() {
            let mut panel = [simd.splat_f32s(0.0); STRIP];
            let cells: &mut [f32] = cast_slice_mut(&mut panel);
            for (lane, row) in own[self.first..].iter().take(S::F32_LANES).enumerate() {
                for at in 0..STRIP {
                    cells[at * S::F32_LANES + lane] = row[at];
                }
            }
            for vector in &mut panel {
                *vector = simd.mul_f32s(*vector, simd.splat_f32s(scale));
            }
            for (cell, other) in tile.iter_mut().zip(others) {
                let mut sum = if strip == 0 { simd.splat_f32s(0.0) } else { *cell };
                for at in 0..STRIP {
                    sum = simd.mul_add_e_f32s(panel[at], simd.splat_f32s(other[at]), sum);
                }
                *cell = sum;
            }
        }
    }

    /// Writes `scale` times the sum of `others`, weighted by `tile`, into these tokens' rows of
    /// `output`, which start `stride` apart.
    #[inline(always)]
    fn mix(
        self,
        output: &mut [f32],
        stride: usize,
        tile: &[S::f32s],
        others: &Strips,
        scale: S::f32s,
    ) {
        let (simd, Heads { tokens, depth, .. }) = (self.simd, self.shape);
        for (strip, others) in others.0.chunks_exact(tokens).enumerate() {
            let mut sums = [simd.splat_f32s(0.0); STRIP];
            for (&weight, other) in tile.iter().zip(others) {
                for at in 0..STRIP {
                    sums[at] = simd.mul_add_e_f32s(weight, simd.splat_f32s(other[at]), sums[at]);
                }
            }
            let mut scaled = sums;
            for vector in &mut scaled {
                *vector = simd.mul_f32s(*vector, scale);
            }
            let (cells, length) = (cast_slice::<_, f32>(&scaled), STRIP.min(depth - strip * STRIP));
            for (lane, token) in (0..S::F32_LANES).zip(self.first..tokens) {
                let row: [f32; STRIP] = std::array::from_fn(|at| cells[at * S::F32_LANES + lane]);
                copy(&mut output[token * stride + strip * STRIP..][..length], &row[..length]);
            }
        }
    }

    /// Replaces scores by e^(score − peak). Returns the peak, and 1 over the sum of the results.
    #[inline(always)]
    fn exponentiate(self, tile: &mut [S::f32s]) -> (S::f32s, S::f32s) {
        let simd = self.simd;
        let (mut peak, mut total) = (tile[0], simd.splat_f32s(0.0));
        for &score in tile.iter() {
            peak = simd.max_f32s(peak, score);
        }
        for cell in tile {
            *cell = exp(simd, simd.sub_f32s(*cell, peak));
            total = simd.add_f32s(total, *cell);
        }
        (peak, simd.div_f32s(simd.splat_f32s(1.0), total))
    }
}

/// Consecutive heads, counted through all groups.
struct Job<'a> {
    shape: Heads,
    first: usize,
    parts: &'a [f32],
    slopes: Option<&'a [f32]>,
    output: &'a mut [f32],
}

impl WithSimd for Job<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let shape @ Heads { tokens, count, depth, .. } = self.shape;
        let (width, scale) = (count * depth, 1.0 / (depth as f32).sqrt());
        let stride = if self.slopes.is_some() { 3 * depth } else { depth };
        let [mut queries, mut keys, mut values, mut slopes] = [(); 4].map(|()| Strips::new(shape));
        let zeros = |length| vec![simd.splat_f32s(0.0); length];
        let [mut weights, mut pulls] = [tokens; 2].map(zeros);
        // For each query: its peak score, its weights' normaliser, and its mean pull under them.
        let [mut peaks, mut shares, mut means] = [tokens.div_ceil(S::F32_LANES); 3].map(zeros);
        let blocks = || (0..tokens).step_by(S::F32_LANES).map(|first| Lanes { simd, shape, first });

        for (output, head) in self.output.chunks_exact_mut(tokens * stride).zip(self.first..) {
            let (group_start, offset) = (head / count * tokens * width, head % count * depth);
            for (index, part) in [&mut queries, &mut keys, &mut values].into_iter().enumerate() {
                part.load(
                    shape,
                    &self.parts[3 * group_start + index * width + offset..],
                    3 * width,
                );
            }
            let Some(all_slopes) = self.slopes else {
                for lanes in blocks() {
                    lanes.dot(&mut weights, &queries, &keys, scale);
                    let (_, share) = lanes.exponentiate(&mut weights);
                    lanes.mix(output, stride, &weights, &values, share);
                }
                continue;
            };
            slopes.load(shape, &all_slopes[group_start + offset..], width);
            let (one, scales) = (simd.splat_f32s(1.0), simd.splat_f32s(scale));
            for (block, lanes) in blocks().enumerate() {
                lanes.dot(&mut weights, &queries, &keys, scale);
                let (peak, share) = lanes.exponentiate(&mut weights);
                lanes.dot(&mut pulls, &slopes, &values, 1.0);
                let mut mean = simd.splat_f32s(0.0);
                for (&weight, &pull) in weights.iter().zip(&pulls) {
                    mean = simd.mul_add_e_f32s(weight, pull, mean);
                }
                mean = simd.mul_f32s(mean, share);
                for (&weight, pull) in weights.iter().zip(&mut pulls) {
                    *pull = simd.mul_f32s(weight, simd.sub_f32s(*pull, mean));
                }
                lanes.mix(output, stride, &pulls, &keys, simd.mul_f32s(share, scales));
                (peaks[block], shares[block], means[block]) = (peak, share, mean);
            }
            let [peaks, shares, means] =
                [&peaks, &shares, &means].map(|by| cast_slice::<_, f32>(by));
            for lanes in blocks() {
                lanes.dot(&mut weights, &keys, &queries, scale);
                lanes.dot(&mut pulls, &values, &slopes, 1.0);
                for (query, (weight, pull)) in weights.iter_mut().zip(&mut pulls).enumerate() {
                    let power = exp(simd, simd.sub_f32s(*weight, simd.splat_f32s(peaks[query])));
                    *weight = simd.mul_f32s(power, simd.splat_f32s(shares[query]));
                    *pull =
                        simd.mul_f32s(*weight, simd.sub_f32s(*pull, simd.splat_f32s(means[query])));
                }
                lanes.mix(&mut output[depth..], stride, &pulls, &queries, scales);
                lanes.mix(&mut output[2 * depth..], stride, &weights, &slopes, one);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cpu::every_arch;

    #[test]
    fn every_instruction_set_agrees() {
        let wave = |length: usize| (0..length).map(|at| (at as f32).sin()).collect::<Vec<_>>();
        let (parts, slopes) = (wave(2 * 19 * 3 * 22), wave(2 * 19 * 22));
        for slopes in [None, Some(&slopes[..])] {
            let run = |arch| Heads { arch, tokens: 19, count: 2, depth: 11 }.run(&parts, slopes);
            let expected = run(Arch::Scalar);
            for found in every_arch().into_iter().map(run) {
                assert!(found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4));
            }
        }
    }
}

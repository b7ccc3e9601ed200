//! One block's backward pass on one image.
//!
//! Pooling passes a gradient to one output in four, and the ReLU to about half of those. Each
//! survivor adds a multiple of its input patch to its filter's gradient, and a multiple of its
//! filter to that patch's gradient. Grouping them by filter, and by patch, keeps both sums in
//! registers.

#![allow(clippy::needless_range_loop)] // Constant ranges unroll, which keeps sums in registers.

use pulp::{Scalar, Simd, WithSimd};

use super::fused::Activation;
use super::{Block, MAX_LANES};

/// Output pixels between two updates of the filters, few enough that their patches stay in cache.
const BAND: usize = 56;

/// A 3×3 patch or filter, by the index of its first value, and its factor.
type Term = (u32, f32);

/// Scratch lists of surviving outputs.
#[derive(Default)]
pub(super) struct Routes {
    /// The patches that each filter fired on, within a band.
    by_filter: Vec<Vec<Term>>,
    /// The filters that fired on each corner of one pooling window.
    by_corner: [Vec<Term>; 4],
}

pub(super) struct Backward<'a> {
    pub(super) block: &'a Block,
    pub(super) weights: &'a [f32],
    pub(super) input: &'a [f32],
    pub(super) result: &'a Activation,
    /// The gradient of the block's output.
    pub(super) slopes: &'a [f32],
    /// Is added to.
    pub(super) of_parameters: &'a mut [f32],
    /// Is overwritten.
    pub(super) of_input: Option<&'a mut [f32]>,
    pub(super) routes: &'a mut Routes,
}

impl WithSimd for Backward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let channels = self.block.input.channels;
        if channels == 1 && self.of_input.is_none() {
            self.masked(simd);
        } else if channels.is_multiple_of(S::F32_LANES) {
            self.sparse(simd);
        } else {
            self.sparse(Scalar);
        }
    }
}

impl Backward<'_> {
    /// The general case, with vectors along the input channels.
    #[inline(always)]
    fn sparse<S: Simd>(self, simd: S) {
        let Self { block, weights, input, result, slopes, of_parameters, mut of_input, routes } =
            self;
        let (channels, filters) = (block.input.channels, block.output.channels);
        let (of_weights, of_biases) = of_parameters.split_at_mut(block.weight_count());
        let (filter_row, image_row) = (3 * channels, block.input.width * channels);
        let step = if block.pool { 2 } else { 1 };
        let corner_offsets = [0, channels, image_row, image_row + channels];
        let pixels = block.output.height * block.output.width;
        routes.by_filter.resize_with(filters.max(routes.by_filter.len()), Vec::new);
        if let Some(of_input) = &mut of_input {
            of_input.fill(0.0);
        }
        for pixel in 0..pixels {
            let (y, x) = (pixel / block.output.width, pixel % block.output.width);
            let origin = step * (y * image_row + x * channels);
            let values = &result.values[pixel * filters..][..filters];
            let corners = &result.corners[pixel * filters..][..filters];
            let slopes = &slopes[pixel * filters..][..filters];
            for filter in 0..filters {
                of_biases[filter] += if values[filter] > 0.0 { slopes[filter] } else { 0.0 };
            }
            for (word, values) in values.chunks(64).enumerate() {
                let mut active = positive_bits(values);
                while active != 0 {
                    let filter = 64 * word + active.trailing_zeros() as usize;
                    active &= active - 1;
                    let (corner, slope) = (usize::from(corners[filter] % 4), slopes[filter]);
                    routes.by_filter[filter]
                        .push(((origin + corner_offsets[corner]) as u32, slope));
                    routes.by_corner[corner].push(((filter * 9 * channels) as u32, slope));
                }
            }
            for (terms, offset) in routes.by_corner.iter_mut().zip(corner_offsets) {
                if let Some(of_input) = &mut of_input {
                    let target = (&mut of_input[origin + offset..], image_row);
                    add_terms(simd, target, (weights, filter_row), filter_row, terms);
                }
                terms.clear();
            }
            if (pixel + 1).is_multiple_of(BAND) || pixel + 1 == pixels {
                for (target, terms) in
                    of_weights.chunks_mut(9 * channels).zip(&mut routes.by_filter)
                {
                    add_terms(simd, (target, filter_row), (input, image_row), filter_row, terms);
                    terms.clear();
                }
            }
        }
    }

    /// A first block on one channel. Its patches are too short for vectors, so these run along
    /// the filters, and masks take the place of the lists.
    #[inline(always)]
    fn masked<S: Simd>(self, simd: S) {
        let Self { block, input, result, slopes, of_parameters, .. } = self;
        let (of_weights, of_biases) = of_parameters.split_at_mut(block.weight_count());
        let (values, slopes) = (S::as_simd_f32s(&result.values).0, S::as_simd_f32s(slopes).0);
        let (vectors, width) = (block.output.channels / S::F32_LANES, block.input.width);
        let zero = simd.splat_f32s(0.0);
        for (vector, of_bias) in S::as_mut_simd_f32s(of_biases).0.iter_mut().enumerate() {
            let (mut taps, mut bias) = ([zero; 9], zero);
            for y in 0..block.output.height {
                for x in 0..block.output.width {
                    let at = (y * block.output.width + x) * vectors + vector;
                    let fired = simd.greater_than_f32s(values[at], zero);
                    let slope = simd.select_f32s(fired, slopes[at], zero);
                    bias = simd.add_f32s(bias, slope);
                    if !block.pool {
                        add_patch(simd, &mut taps, &input[y * width + x..], width, slope);
                        continue;
                    }
                    let mut lanes = [0u32; MAX_LANES];
                    let corners = &result.corners[at * S::F32_LANES..][..S::F32_LANES];
                    for lane in 0..S::F32_LANES {
                        lanes[lane] = corners[lane].into();
                    }
                    let winners = S::as_simd_u32s(&lanes).0[0];
                    let window = &input[2 * (y * width + x)..][..3 * width + 4];
                    for corner in 0..4 {
                        let won = simd.equal_u32s(winners, simd.splat_u32s(corner as u32));
                        let patch = &window[corner / 2 * width + corner % 2..];
                        add_patch(
                            simd,
                            &mut taps,
                            patch,
                            width,
                            simd.select_f32s(won, slope, zero),
                        );
                    }
                }
            }
            *of_bias = simd.add_f32s(*of_bias, bias);
            for tap in 0..9 {
                let mut lanes = [0.0; MAX_LANES];
                S::as_mut_simd_f32s(&mut lanes).0[0] = taps[tap];
                for lane in 0..S::F32_LANES {
                    of_weights[(vector * S::F32_LANES + lane) * 9 + tap] += lanes[lane];
                }
            }
        }
    }
}

/// One bit for each positive value among at most 64, a multiple of [`MAX_LANES`].
#[inline(always)]
fn positive_bits(values: &[f32]) -> u64 {
    let mut bits = 0;
    for (group, values) in values.as_chunks::<MAX_LANES>().0.iter().enumerate() {
        let mut group_bits = 0u16;
        for lane in 0..MAX_LANES {
            group_bits |= u16::from(values[lane] > 0.0) << lane;
        }
        bits |= u64::from(group_bits) << (group * MAX_LANES);
    }
    bits
}

#[inline(always)]
fn add_patch<S: Simd>(simd: S, taps: &mut [S::f32s; 9], patch: &[f32], width: usize, by: S::f32s) {
    for y in 0..3 {
        let row = &patch[y * width..][..3];
        for x in 0..3 {
            taps[3 * y + x] = simd.mul_add_e_f32s(simd.splat_f32s(row[x]), by, taps[3 * y + x]);
        }
    }
}

/// Adds the sum of `terms` to `target`. A term is three rows of `row_length` values in `source`.
/// Target and source each come with the distance between their rows.
#[inline(always)]
fn add_terms<S: Simd>(
    simd: S,
    (target, target_stride): (&mut [f32], usize),
    (source, source_stride): (&[f32], usize),
    row_length: usize,
    terms: &[Term],
) {
    if terms.is_empty() {
        return;
    }
    let lanes = S::F32_LANES;
    let (target, source) = (S::as_mut_simd_f32s(target).0, S::as_simd_f32s(source).0);
    for start in (0..row_length / lanes).step_by(3) {
        let mut sums = [[simd.splat_f32s(0.0); 3]; 3];
        // Rows of one length let a single bounds check serve all three.
        let last = &source[start + 2 * source_stride / lanes..];
        let middle = &source[start + source_stride / lanes..][..last.len()];
        let rows = [&source[start..][..last.len()], middle, last];
        for &(first, factor) in terms {
            let (first, factor) = (first as usize / lanes, simd.splat_f32s(factor));
            for y in 0..3 {
                let row = &rows[y][first..first + 3];
                for x in 0..3 {
                    sums[y][x] = simd.mul_add_e_f32s(factor, row[x], sums[y][x]);
                }
            }
        }
        for y in 0..3 {
            let row = &mut target[start + y * target_stride / lanes..][..3];
            for x in 0..3 {
                row[x] = simd.add_f32s(row[x], sums[y][x]);
            }
        }
    }
}

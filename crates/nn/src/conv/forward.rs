//! One block's forward pass on one image, by Winograd's F(2×2, 3×3).
//!
//! A 4×4 patch d and a filter g give a 2×2 tile of outputs as Aᵀ[(G g Gᵀ) ⊙ (Bᵀ d B)]A: 16 products
//! in place of 36. Summed over channels, each of the 16 terms is a matrix product. Vectors run
//! along the channels. There are no closures here, as they would lose the target features.

#![allow(clippy::needless_range_loop)] // Constant ranges unroll, which keeps sums in registers.

use pulp::{Scalar, Simd, WithSimd};

use super::fused::Activation;
use super::{Block, ConvShape, MAX_LANES};
use crate::cpu::Aligned;

const TERMS: usize = 16;
/// Tiles whose sums the product kernel holds in registers.
const KERNEL_TILES: usize = 6;
/// Tiles transformed at a time.
const GROUP: usize = 3 * KERNEL_TILES;
/// Room for the terms. One more than needed spreads each term over all cache sets.
const TERM_SLOTS: usize = TERMS + 1;

/// The terms of one tile, for one vector of channels.
type Terms<S> = [<S as Simd>::f32s; TERM_SLOTS];

/// Scratch space for a group of tiles, each part laid out by tile, vector and term.
pub(super) struct Tiles {
    patches: Aligned,
    products: Aligned,
}

impl Tiles {
    pub(super) fn new(blocks: &[Block]) -> Self {
        let room = |channels: fn(&Block) -> usize| {
            Aligned::zeros(TERM_SLOTS * GROUP * blocks.iter().map(channels).max().unwrap_or(0))
        };
        Self { patches: room(|b| b.input.channels), products: room(|b| b.output.channels) }
    }
}

/// G g Gᵀ for every filter, laid out by term, channel and filter, and then the biases.
pub(super) fn transform_filters(block: &Block, parameters: &[f32]) -> Aligned {
    let (channels, filters) = (block.input.channels, block.output.channels);
    let (weights, biases) = parameters.split_at(block.weight_count());
    let mut transformed = Aligned::zeros((TERMS * channels + 1) * filters);
    let (terms, bias_copy) = transformed.split_at_mut(TERMS * channels * filters);
    bias_copy.copy_from_slice(biases);
    for (group, weights) in weights.chunks(MAX_LANES * 9 * channels).enumerate() {
        for channel in 0..channels {
            let mut taps = [[0.0; MAX_LANES]; 9];
            for (lane, filter) in weights.chunks(9 * channels).take(MAX_LANES).enumerate() {
                for tap in 0..9 {
                    taps[tap][lane] = filter[tap * channels + channel];
                }
            }
            let [a, b, c, d, e, f, g, h, i] = taps;
            let rows = [widen(a, b, c), widen(d, e, f), widen(g, h, i)];
            for x in 0..4 {
                for (y, term) in widen(rows[0][x], rows[1][x], rows[2][x]).iter().enumerate() {
                    let start = ((4 * y + x) * channels + channel) * filters + group * MAX_LANES;
                    terms[start..][..MAX_LANES].copy_from_slice(term);
                }
            }
        }
    }
    transformed
}

type Lanes = [f32; MAX_LANES];

/// G along one axis.
#[inline(always)]
fn widen(a: Lanes, b: Lanes, c: Lanes) -> [Lanes; 4] {
    let mut wide = [a, b, b, c];
    for lane in 0..MAX_LANES {
        wide[1][lane] = 0.5 * (a[lane] + c[lane] + b[lane]);
        wide[2][lane] = 0.5 * (a[lane] + c[lane] - b[lane]);
    }
    wide
}

pub(super) struct Forward<'a> {
    pub(super) block: &'a Block,
    /// From [`transform_filters`].
    pub(super) filters: &'a [f32],
    pub(super) input: &'a [f32],
    pub(super) result: &'a mut Activation,
    pub(super) tiles: &'a mut Tiles,
}

impl WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // A literal count lets the compiler drop the loops over it.
        match self.block.input.channels {
            1 => self.run(simd, Scalar, 1),
            channels if channels.is_multiple_of(S::F32_LANES) => self.run(simd, simd, channels),
            channels => self.run(simd, Scalar, channels),
        }
    }
}

impl Forward<'_> {
    /// `simd` runs along the filters, and `input_simd` along the input's channels.
    #[inline(always)]
    fn run<S: Simd, I: Simd>(self, simd: S, input_simd: I, channels: usize) {
        let Self { block, filters, input, result, tiles } = self;
        let (shape, output) = (ConvShape { channels, ..block.input }, block.output);
        let (input_vectors, vectors) = (channels / I::F32_LANES, output.channels / S::F32_LANES);
        let (filters, biases) = S::as_simd_f32s(filters).0.split_at(TERMS * channels * vectors);
        let products: &mut [Terms<S>] =
            S::as_mut_simd_f32s(&mut tiles.products).0.as_chunks_mut().0;
        let values = S::as_mut_simd_f32s(&mut result.values).0;
        let span = if block.pool { 1 } else { 2 };
        let (down, across) = (output.height.div_ceil(span), output.width.div_ceil(span));
        for first in (0..down * across).step_by(GROUP) {
            let count = GROUP.min(down * across - first);
            let mut origins = [(0, 0); GROUP];
            let (mut y, mut x) = (first / across, first % across);
            let patches = I::as_mut_simd_f32s(&mut tiles.patches).0.as_chunks_mut().0;
            for slot in 0..count {
                origins[slot] = (2 * y, 2 * x);
                let patch = &mut patches[slot * input_vectors..][..input_vectors];
                transform_patch(input_simd, shape, input, origins[slot], patch);
                (y, x) = if x + 1 == across { (y + 1, 0) } else { (y, x + 1) };
            }
            // With one channel a term is a single product, cheaper to make than to store.
            if channels > 1 {
                multiply_terms::<S, I>(simd, &tiles.patches, filters, products, count, channels);
            }
            for vector in 0..vectors {
                let mut only_channel = [biases[vector]; TERMS];
                for term in 0..TERMS {
                    only_channel[term] = filters[term * vectors + vector];
                }
                for slot in 0..count {
                    let mut terms = products[slot * vectors + vector];
                    if channels == 1 {
                        let patch = &tiles.patches[slot * TERM_SLOTS..][..TERMS];
                        for term in 0..TERMS {
                            terms[term] =
                                simd.mul_f32s(simd.splat_f32s(patch[term]), only_channel[term]);
                        }
                    }
                    let tile = tile_outputs(simd, &terms);
                    if block.pool {
                        let at = (first + slot) * vectors + vector;
                        let corners = &mut result.corners[at * S::F32_LANES..][..S::F32_LANES];
                        values[at] = activate(simd, pool(simd, tile, corners), biases[vector]);
                        continue;
                    }
                    for corner in 0..4 {
                        let (y, x) = (origins[slot].0 + corner / 2, origins[slot].1 + corner % 2);
                        if y < output.height && x < output.width {
                            values[(y * output.width + x) * vectors + vector] =
                                activate(simd, tile[corner], biases[vector]);
                        }
                    }
                }
            }
        }
    }
}

/// Stores Bᵀ d B for the patch whose top left pixel is `(top, left)`.
#[inline(always)]
fn transform_patch<S: Simd>(
    simd: S,
    shape: ConvShape,
    input: &[f32],
    (top, left): (usize, usize),
    patch: &mut [Terms<S>],
) {
    let (input, vectors) = (S::as_simd_f32s(input).0, patch.len());
    // A patch may overhang by one pixel, which reaches only outputs that are discarded.
    let last = if left + 3 < shape.width { 3 } else { 2 };
    let mut rows = [&input[..(last + 1) * vectors]; 4];
    for y in 0..4 {
        let start = ((top + y).min(shape.height - 1) * shape.width + left) * vectors;
        rows[y] = &input[start..][..(last + 1) * vectors];
    }
    for (vector, terms) in patch.iter_mut().enumerate() {
        let [a, b, c, d] =
            [vector, vector + vectors, vector + 2 * vectors, vector + last * vectors];
        let mut mixed = [[simd.splat_f32s(0.0); 4]; 4];
        for y in 0..4 {
            mixed[y] = mix(simd, [rows[y][a], rows[y][b], rows[y][c], rows[y][d]]);
        }
        for x in 0..4 {
            let column = mix(simd, [mixed[0][x], mixed[1][x], mixed[2][x], mixed[3][x]]);
            for y in 0..4 {
                terms[4 * y + x] = column[y];
            }
        }
    }
}

/// Bᵀ along one axis.
#[inline(always)]
fn mix<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 4] {
    [simd.sub_f32s(a, c), simd.add_f32s(b, c), simd.sub_f32s(c, b), simd.sub_f32s(b, d)]
}

/// Aᵀ along one axis.
#[inline(always)]
fn unmix<S: Simd>(simd: S, [a, b, c, d]: [S::f32s; 4]) -> [S::f32s; 2] {
    [simd.add_f32s(a, simd.add_f32s(b, c)), simd.sub_f32s(simd.sub_f32s(b, c), d)]
}

/// For each term, multiplies `count` patches by all filters.
#[inline(always)]
fn multiply_terms<S: Simd, I: Simd>(
    simd: S,
    patches: &[f32],
    filters: &[S::f32s],
    products: &mut [Terms<S>],
    count: usize,
    channels: usize,
) {
    let vectors = filters.len() / (TERMS * channels);
    for term in 0..TERMS {
        let filters = &filters[term * channels * vectors..][..channels * vectors];
        for slot in (0..count).step_by(KERNEL_TILES) {
            let patches = &patches[slot * channels * TERM_SLOTS..];
            let products = &mut products[slot * vectors..][..KERNEL_TILES * vectors];
            if S::REGISTER_COUNT >= 32 && vectors.is_multiple_of(4) {
                multiply::<S, I, 4>(simd, patches, filters, products, term, channels);
            } else if vectors.is_multiple_of(2) {
                multiply::<S, I, 2>(simd, patches, filters, products, term, channels);
            } else {
                multiply::<S, I, 1>(simd, patches, filters, products, term, channels);
            }
        }
    }
}

/// The product kernel: one term of [`KERNEL_TILES`] patches, by `WIDTH` vectors of filters at a time.
#[inline(always)]
fn multiply<S: Simd, I: Simd, const WIDTH: usize>(
    simd: S,
    patches: &[f32],
    filters: &[S::f32s],
    products: &mut [Terms<S>],
    term: usize,
    channels: usize,
) {
    let (vectors, lanes) = (products.len() / KERNEL_TILES, I::F32_LANES);
    for start in (0..vectors).step_by(WIDTH) {
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; KERNEL_TILES];
        for first in (0..channels).step_by(lanes) {
            let mut rows = [&patches[..lanes]; KERNEL_TILES];
            for tile in 0..KERNEL_TILES {
                rows[tile] =
                    &patches[(tile * channels + first) * TERM_SLOTS + term * lanes..][..lanes];
            }
            for lane in 0..lanes {
                let weights = &filters[(first + lane) * vectors + start..][..WIDTH];
                for tile in 0..KERNEL_TILES {
                    let value = simd.splat_f32s(rows[tile][lane]);
                    for i in 0..WIDTH {
                        sums[tile][i] = simd.mul_add_e_f32s(value, weights[i], sums[tile][i]);
                    }
                }
            }
        }
        for tile in 0..KERNEL_TILES {
            let row = &mut products[tile * vectors + start..][..WIDTH];
            for i in 0..WIDTH {
                row[i][term] = sums[tile][i];
            }
        }
    }
}

/// Aᵀ m A: the tile's four outputs, row by row.
#[inline(always)]
fn tile_outputs<S: Simd>(simd: S, m: &Terms<S>) -> [S::f32s; 4] {
    let [a, e] = unmix(simd, [m[0], m[1], m[2], m[3]]);
    let [b, f] = unmix(simd, [m[4], m[5], m[6], m[7]]);
    let [c, g] = unmix(simd, [m[8], m[9], m[10], m[11]]);
    let [d, h] = unmix(simd, [m[12], m[13], m[14], m[15]]);
    let (left, right) = (unmix(simd, [a, b, c, d]), unmix(simd, [e, f, g, h]));
    [left[0], right[0], left[1], right[1]]
}

/// The largest of the four outputs. Notes in `corners` which one it was.
#[inline(always)]
fn pool<S: Simd>(simd: S, tile: [S::f32s; 4], corners: &mut [u8]) -> S::f32s {
    let (mut largest, mut winner) = (tile[0], simd.splat_u32s(0));
    for corner in 1..4 {
        let wins = simd.greater_than_f32s(tile[corner], largest);
        winner = simd.select_u32s(wins, simd.splat_u32s(corner as u32), winner);
        largest = simd.max_f32s(tile[corner], largest);
    }
    let mut lanes = [0u32; MAX_LANES];
    S::as_mut_simd_u32s(&mut lanes).0[0] = winner;
    let bytes: [u8; MAX_LANES] = std::array::from_fn(|lane| lanes[lane] as u8);
    corners.copy_from_slice(&bytes[..S::F32_LANES]);
    largest
}

#[inline(always)]
fn activate<S: Simd>(simd: S, value: S::f32s, bias: S::f32s) -> S::f32s {
    simd.max_f32s(simd.splat_f32s(0.0), simd.add_f32s(value, bias))
}

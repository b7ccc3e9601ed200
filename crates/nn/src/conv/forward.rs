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
/// Tiles transformed at a time. Not a power of two, so that the terms fall in different cache sets.
const GROUP: usize = 3 * KERNEL_TILES;

/// Scratch space for a group of tiles, each part laid out by term, tile and channel.
pub(super) struct Tiles {
    patches: Aligned,
    products: Aligned,
}

impl Tiles {
    pub(super) fn new(blocks: &[Block]) -> Self {
        let room = |channels: fn(&Block) -> usize| {
            Aligned::zeros(TERMS * GROUP * blocks.iter().map(channels).max().unwrap_or(0))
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
    type Lanes = [f32; MAX_LANES];
    let widen = |a: Lanes, b: Lanes, c: Lanes| -> [Lanes; 4] {
        let mixed = |sign: f32| std::array::from_fn(|i| 0.5 * (a[i] + c[i] + sign * b[i]));
        [a, mixed(1.0), mixed(-1.0), c]
    };
    for (group, weights) in weights.chunks(MAX_LANES * 9 * channels).enumerate() {
        for channel in 0..channels {
            let tap =
                |tap: usize| std::array::from_fn(|i| weights[(i * 9 + tap) * channels + channel]);
            let rows = [0, 3, 6].map(|row| widen(tap(row), tap(row + 1), tap(row + 2)));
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
        let Self { block, filters, input, result, tiles } = self;
        let (channels, output) = (block.input.channels, block.output);
        let vectors = output.channels / S::F32_LANES;
        let (filters, biases) = S::as_simd_f32s(filters).0.split_at(TERMS * channels * vectors);
        let patches = &mut tiles.patches[..TERMS * GROUP * channels];
        let products = &mut S::as_mut_simd_f32s(&mut tiles.products).0[..TERMS * GROUP * vectors];
        let values = S::as_mut_simd_f32s(&mut result.values).0;
        let span = if block.pool { 1 } else { 2 };
        let (down, across) = (output.height.div_ceil(span), output.width.div_ceil(span));
        for first in (0..down * across).step_by(GROUP) {
            let count = GROUP.min(down * across - first);
            let mut origins = [(0, 0); GROUP];
            let (mut y, mut x) = (first / across, first % across);
            for slot in 0..count {
                origins[slot] = (2 * y, 2 * x);
                if channels.is_multiple_of(S::F32_LANES) {
                    transform_patch(simd, block.input, input, origins[slot], patches, slot);
                } else {
                    transform_patch(Scalar, block.input, input, origins[slot], patches, slot);
                }
                (y, x) = if x + 1 == across { (y + 1, 0) } else { (y, x + 1) };
            }
            // With one channel a term is a single product, cheaper to make than to store.
            if channels > 1 {
                multiply_terms(simd, patches, filters, products, count);
            }
            for vector in 0..vectors {
                for slot in 0..count {
                    let mut terms = [biases[vector]; TERMS];
                    if channels == 1 {
                        for term in 0..TERMS {
                            let patch = simd.splat_f32s(patches[term * GROUP + slot]);
                            terms[term] = simd.mul_f32s(patch, filters[term * vectors + vector]);
                        }
                    } else {
                        for term in 0..TERMS {
                            terms[term] = products[(term * GROUP + slot) * vectors + vector];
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
    patches: &mut [f32],
    slot: usize,
) {
    let vectors = shape.channels / S::F32_LANES;
    let (input, patches) = (S::as_simd_f32s(input).0, S::as_mut_simd_f32s(patches).0);
    // A patch may overhang by one pixel, which reaches only outputs that are discarded.
    let columns = [left, left + 1, left + 2, (left + 3).min(shape.width - 1)];
    let rows = [top, top + 1, top + 2, (top + 3).min(shape.height - 1)];
    for vector in 0..vectors {
        let mut mixed = [[simd.splat_f32s(0.0); 4]; 4];
        for y in 0..4 {
            for x in 0..4 {
                mixed[y][x] = input[(rows[y] * shape.width + columns[x]) * vectors + vector];
            }
            mixed[y] = mix(simd, mixed[y]);
        }
        for x in 0..4 {
            let column = mix(simd, [mixed[0][x], mixed[1][x], mixed[2][x], mixed[3][x]]);
            for y in 0..4 {
                patches[((4 * y + x) * GROUP + slot) * vectors + vector] = column[y];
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
fn multiply_terms<S: Simd>(
    simd: S,
    patches: &[f32],
    filters: &[S::f32s],
    products: &mut [S::f32s],
    count: usize,
) {
    let (channels, vectors) = (patches.len() / (TERMS * GROUP), products.len() / (TERMS * GROUP));
    for term in 0..TERMS {
        let filters = &filters[term * channels * vectors..][..channels * vectors];
        for slot in (0..count).step_by(KERNEL_TILES) {
            let patches = &patches[(term * GROUP + slot) * channels..];
            let products = &mut products[(term * GROUP + slot) * vectors..];
            if S::REGISTER_COUNT >= 32 && vectors.is_multiple_of(4) {
                multiply::<S, 4>(simd, patches, filters, products, channels, vectors);
            } else if vectors.is_multiple_of(2) {
                multiply::<S, 2>(simd, patches, filters, products, channels, vectors);
            } else {
                multiply::<S, 1>(simd, patches, filters, products, channels, vectors);
            }
        }
    }
}

/// The product kernel: [`KERNEL_TILES`] patches by `WIDTH` vectors of filters at a time.
#[inline(always)]
fn multiply<S: Simd, const WIDTH: usize>(
    simd: S,
    patches: &[f32],
    filters: &[S::f32s],
    products: &mut [S::f32s],
    channels: usize,
    vectors: usize,
) {
    let mut rows = [&patches[..channels]; KERNEL_TILES];
    for tile in 0..KERNEL_TILES {
        rows[tile] = &patches[tile * channels..][..channels];
    }
    for start in (0..vectors).step_by(WIDTH) {
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; KERNEL_TILES];
        for channel in 0..channels {
            let weights = &filters[channel * vectors + start..][..WIDTH];
            for tile in 0..KERNEL_TILES {
                let value = simd.splat_f32s(rows[tile][channel]);
                for i in 0..WIDTH {
                    sums[tile][i] = simd.mul_add_e_f32s(value, weights[i], sums[tile][i]);
                }
            }
        }
        for tile in 0..KERNEL_TILES {
            let row = &mut products[tile * vectors + start..][..WIDTH];
            for i in 0..WIDTH {
                row[i] = sums[tile][i];
            }
        }
    }
}

/// Aᵀ m A: the tile's four outputs, row by row.
#[inline(always)]
fn tile_outputs<S: Simd>(simd: S, m: &[S::f32s; TERMS]) -> [S::f32s; 4] {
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

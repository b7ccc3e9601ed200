//! The exponential of a vector.

use std::f32::consts::{LN_2, LOG2_E};

use pulp::Simd;

/// eˣ in each lane, to about five digits. Inputs are clamped to ±40, so that neither the result
/// nor its products with gradients become denormal, which is very slow.
#[inline(always)]
pub(crate) fn exp<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    const LIMIT: f32 = 40.0;
    /// Adding this rounds to a whole number k, and leaves k + 127 in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = simd.min_f32s(simd.splat_f32s(LIMIT), simd.max_f32s(simd.splat_f32s(-LIMIT), x));
    let rounded = simd.mul_add_e_f32s(x, simd.splat_f32s(LOG2_E), simd.splat_f32s(ROUNDER));
    let whole = simd.sub_f32s(rounded, simd.splat_f32s(ROUNDER));
    let rest = simd.mul_add_e_f32s(whole, simd.splat_f32s(-LN_2), x);
    let mut series = simd.splat_f32s(1.0 / 120.0);
    for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = simd.mul_add_e_f32s(series, rest, simd.splat_f32s(coefficient));
    }
    let power = simd.wrapping_dyn_shl_u32s(simd.transmute_u32s_f32s(rounded), simd.splat_u32s(23));
    simd.mul_f32s(series, simd.transmute_f32s_u32s(power))
}

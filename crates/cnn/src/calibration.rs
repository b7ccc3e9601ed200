//! Split conformal prediction: the interval's width is a quantile of held-out errors.
//!
//! Each group of similar graphs has its own quantile. A single one would cover sparse graphs too
//! often, and dense ones too seldom.

use serde::{Deserialize, Serialize};

use crate::Design;
use crate::input::Input;

const COVERAGE: f64 = 0.95;

/// Where one band of densities ends and the next begins.
const DENSITY_LIMITS: [f64; 3] = [0.05, 0.2, 0.5];
const BANDS: usize = DENSITY_LIMITS.len() + 1;

/// A band with fewer held-out graphs borrows those of the other bands.
const MIN_BAND_SIZE: usize = 100;

/// Graphs that share a quantile.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Group {
    is_shrunken: bool,
    band: usize,
}

impl Group {
    pub(crate) fn of(input: &Input, design: &Design) -> Self {
        let band = DENSITY_LIMITS.partition_point(|&limit| limit <= input.density);
        Self { is_shrunken: input.node_count > design.image_size, band }
    }
}

/// The interval's half-width over the root of the raw output, for padded and then for shrunken
/// images, by band. It is `None` where too few graphs were held out to tell.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration([[Option<f64>; BANDS]; 2]);

/// The network's output for a graph that it was neither trained nor selected on.
pub(crate) struct HeldOut {
    pub(crate) group: Group,
    pub(crate) raw: f64,
    pub(crate) truth: f64,
}

fn scale(raw: f64) -> f64 {
    raw.max(1.0).sqrt()
}

impl Calibration {
    pub(crate) fn new(cases: &[HeldOut]) -> Self {
        let quantile = |is_shrunken: bool, band: usize| {
            let alike = || cases.iter().filter(move |case| case.group.is_shrunken == is_shrunken);
            let borrows = alike().filter(|case| case.group.band == band).count() < MIN_BAND_SIZE;
            let mut errors: Vec<f64> = alike()
                .filter(|case| borrows || case.group.band == band)
                .map(|case| (case.raw - case.truth).abs() / scale(case.raw))
                .collect();
            errors.sort_unstable_by(f64::total_cmp);
            let rank = (COVERAGE * (errors.len() + 1) as f64).ceil() as usize;
            errors.get(rank - 1).copied()
        };
        Self([false, true].map(|shrunken| std::array::from_fn(|band| quantile(shrunken, band))))
    }

    /// The real interval around `raw`, which is unbounded if it could not be calibrated.
    pub(crate) fn interval(&self, raw: f64, group: Group) -> (f64, f64) {
        let quantile = self.0[usize::from(group.is_shrunken)][group.band];
        let half_width = quantile.unwrap_or(f64::INFINITY) * scale(raw);
        (raw - half_width, raw + half_width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_width_is_the_bands_quantile_or_a_borrowed_one_or_unbounded() {
        let group = |is_shrunken, band| Group { is_shrunken, band };
        let cases = |group, errors: std::ops::Range<u32>| {
            errors.map(move |error| HeldOut { group, raw: 1.0, truth: 1.0 + f64::from(error) })
        };
        let cases: Vec<_> = cases(group(false, 0), 1..200)
            .chain(cases(group(false, 1), 200..220))
            .chain(cases(group(true, 0), 1..19))
            .collect();
        let half_width = |group| Calibration::new(&cases).interval(4.0, group).1 - 4.0;
        assert_eq!(half_width(group(false, 0)), 2.0 * 190.0);
        assert_eq!(half_width(group(false, 1)), 2.0 * 209.0);
        assert_eq!(half_width(group(true, 0)), f64::INFINITY);
    }
}

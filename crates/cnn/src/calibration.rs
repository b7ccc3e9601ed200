//! Split conformal prediction: the interval's width is a quantile of held-out errors.

use serde::{Deserialize, Serialize};

const COVERAGE: f64 = 0.95;

/// The interval's half-width over the root of the raw output, for padded and for shrunken images.
/// It is `None` where too few graphs were held out to tell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Calibration {
    padded: Option<f64>,
    shrunken: Option<f64>,
}

/// The network's output for a graph that it was neither trained nor selected on.
pub(crate) struct HeldOut {
    pub(crate) is_shrunken: bool,
    pub(crate) raw: f64,
    pub(crate) truth: f64,
}

fn scale(raw: f64) -> f64 {
    raw.max(1.0).sqrt()
}

impl Calibration {
    pub(crate) fn new(cases: &[HeldOut]) -> Self {
        let quantile = |is_shrunken: bool| {
            let group = cases.iter().filter(|case| case.is_shrunken == is_shrunken);
            let mut errors: Vec<f64> =
                group.map(|case| (case.raw - case.truth).abs() / scale(case.raw)).collect();
            errors.sort_unstable_by(f64::total_cmp);
            let rank = (COVERAGE * (errors.len() + 1) as f64).ceil() as usize;
            errors.get(rank - 1).copied()
        };
        Self { padded: quantile(false), shrunken: quantile(true) }
    }

    /// The real interval around `raw`, which is unbounded if it could not be calibrated.
    pub(crate) fn interval(&self, raw: f64, is_shrunken: bool) -> (f64, f64) {
        let quantile = if is_shrunken { self.shrunken } else { self.padded };
        let half_width = quantile.unwrap_or(f64::INFINITY) * scale(raw);
        (raw - half_width, raw + half_width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_width_is_the_conformal_quantile_or_unbounded() {
        let case =
            |is_shrunken, error| HeldOut { is_shrunken, raw: 1.0, truth: 1.0 + f64::from(error) };
        let padded = (1..=99).map(|error| case(false, error));
        let cases: Vec<_> = padded.chain((1..=18).map(|error| case(true, error))).collect();
        let calibration = Calibration::new(&cases);
        assert_eq!(calibration.interval(4.0, false), (4.0 - 190.0, 4.0 + 190.0));
        assert_eq!(calibration.interval(4.0, true), (f64::NEG_INFINITY, f64::INFINITY));
    }
}

//! Scores of predictions against the truth. A score that the data leave undefined is NaN.

use serde::Serialize;

/// The errors of numeric predictions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Regression {
    /// The mean squared error.
    pub mse: f64,
    /// The mean absolute error.
    pub mae: f64,
    /// The root of the mean squared error.
    pub rmse: f64,
    /// The share of the truth's variance that the predictions explain.
    pub r_squared: f64,
    /// The mean of |error| / |truth|, where the truth is not 0.
    pub relative_error: f64,
    /// The 95% confidence interval of the mean prediction. It says nothing about a single one.
    pub mean_interval: (f64, f64),
}

impl Regression {
    /// Scores pairs of a prediction and the truth.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let (predicted, truth): (Vec<f64>, Vec<f64>) = pairs.into_iter().unzip();
        let errors = || predicted.iter().zip(&truth).map(|(guess, truth)| (guess - truth).abs());
        let mse = mean(errors().map(|error| error * error));
        let relative = errors().zip(&truth).filter(|&(_, &truth)| truth != 0.0);
        let centre = mean(predicted.iter().copied());
        let margin = 1.96 * (variance(&predicted) / (predicted.len() as f64 - 1.0)).sqrt();
        let spread = variance(&truth);
        Self {
            mse,
            mae: mean(errors()),
            rmse: mse.sqrt(),
            r_squared: if spread > 0.0 { 1.0 - mse / spread } else { f64::NAN },
            relative_error: mean(relative.map(|(error, truth)| error / truth.abs())),
            mean_interval: (centre - margin, centre + margin),
        }
    }
}

/// How well scores separate two classes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Separation {
    /// The share of positives that reach the threshold.
    pub recall: f64,
    /// The mean of the two classes' recalls.
    pub balanced_accuracy: f64,
    /// The chance that a positive outscores a negative, with ties counted half.
    pub roc_auc: f64,
}

impl Separation {
    /// Scores pairs of a score and whether the case is positive, in O(n log n) time.
    pub fn of(cases: impl IntoIterator<Item = (f32, bool)>, threshold: f32) -> Self {
        let mut cases: Vec<_> = cases.into_iter().collect();
        cases.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut positives, mut negatives, mut wins) = (0.0, 0.0, 0.0);
        let (mut hits, mut rejections) = (0.0, 0.0);
        for tied in cases.chunk_by(|a, b| a.0 == b.0) {
            let tied_positives = tied.iter().filter(|case| case.1).count() as f64;
            let tied_negatives = tied.len() as f64 - tied_positives;
            wins += tied_positives * (negatives + tied_negatives / 2.0);
            positives += tied_positives;
            negatives += tied_negatives;
            if tied[0].0 >= threshold {
                hits += tied_positives;
            } else {
                rejections += tied_negatives;
            }
        }
        let recall = hits / positives;
        Self {
            recall,
            balanced_accuracy: (recall + rejections / negatives) / 2.0,
            roc_auc: wins / (positives * negatives),
        }
    }
}

/// The share of pairs whose prediction equals the truth.
pub fn accuracy<T: PartialEq>(pairs: impl IntoIterator<Item = (T, T)>) -> f64 {
    mean(pairs.into_iter().map(|(guess, truth)| f64::from(guess == truth)))
}

/// The arithmetic mean.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), x| (sum + x, n + 1.0));
    sum / count
}

/// The mean squared distance from the mean.
pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

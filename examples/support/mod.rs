//! What the examples share.

#![allow(dead_code)] // No example uses all of it.

pub mod plot;

use std::time::Instant;

/// An example's result, which prints any error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The result of `run`, and the seconds that it took.
pub fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (run(), start.elapsed().as_secs_f64())
}

//! What the examples share.

#![allow(dead_code)] // No example uses all of it.

pub mod plot;

use std::time::Instant;

/// An example's result, which prints any error.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The arguments, and whether `--quick` was among them. That asks for a run of a few seconds, too
/// small for its figures to mean much.
pub fn arguments() -> (Vec<String>, bool) {
    let (flags, others): (Vec<_>, _) = std::env::args().skip(1).partition(|word| word == "--quick");
    (others, !flags.is_empty())
}

/// The result of `run`, and the seconds that it took.
pub fn timed<T>(run: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (run(), start.elapsed().as_secs_f64())
}

//! Checks of settings, so that every model refuses them in the same words.

use std::fmt::Display;
use std::ops::RangeInclusive;

use crate::{ModelError, Result};

/// Fails with a [`ModelError::Parameter`] unless the condition holds.
pub fn require(holds: bool, name: &'static str, problem: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(ModelError::Parameter { name, problem: problem.to_string() }) }
}

/// Fails unless `value` lies in `range`.
pub fn require_within(
    name: &'static str,
    value: usize,
    range: RangeInclusive<usize>,
) -> Result<()> {
    let (holds, least, most) = (range.contains(&value), range.start(), range.end());
    require(holds, name, format_args!("expected {least} to {most}, not {value}"))
}

/// Fails unless `rate` is a share of values that can be dropped.
pub fn require_dropout(rate: f32) -> Result<()> {
    let holds = (0.0..1.0).contains(&rate);
    require(holds, "dropout", format_args!("expected a number from 0, under 1, not {rate}"))
}

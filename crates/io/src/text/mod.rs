//! What the line-based formats share: blocks of lines, their parallel parsing, and numbers.

mod lines;
mod parallel;
mod scan;

pub(crate) use lines::{Block, Lines, Sample};
pub(crate) use parallel::parse_blocks;
pub(crate) use scan::*;

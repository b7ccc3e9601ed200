//! What the text formats share: blocks of lines, their parallel parsing, and numbers.

mod cursor;
mod lines;
mod parallel;
mod scan;

pub(crate) use cursor::Cursor;
pub(crate) use lines::{Block, Lines, Sample};
pub(crate) use parallel::parse_blocks;
pub(crate) use scan::*;

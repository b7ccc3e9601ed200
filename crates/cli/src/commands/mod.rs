//! One module for each subcommand.

#[cfg(feature = "learn")]
pub mod classify;
pub mod cliques;
pub mod convert;
#[cfg(feature = "learn")]
pub mod estimate;
pub mod generate;
pub mod image;
pub mod info;
pub mod landmarks;
pub mod merge;
#[cfg(feature = "learn")]
pub mod prune;
pub mod rewire;
pub mod stable;
mod stable_stream;
#[cfg(feature = "learn")]
pub mod train;

//! One module for each subcommand.

pub mod cliques;
pub mod convert;
pub mod generate;
pub mod info;
pub mod merge;
pub mod stable;
mod stable_stream;

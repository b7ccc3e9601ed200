//! One module for each subcommand.

pub mod cliques;
pub mod merge;

//! The formats that declare their nodes, one file each, and the parts they share.

pub(crate) mod dimacs;
pub(crate) mod dimacs_binary;
mod entries;
pub(crate) mod gml;
pub(crate) mod graphml;
pub(crate) mod matrix_market;
pub(crate) mod metis;
mod named_nodes;
pub(crate) mod pajek;
mod weights;

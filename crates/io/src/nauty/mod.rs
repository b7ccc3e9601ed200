//! graph6 and sparse6, the formats of nauty: one graph a line, millions of lines a file.
//!
//! For the most speed, take [`LineBlock`]s from the stream, send them to other threads, and
//! decode each line there with [`decode_small`], which allocates nothing.
//!
//! ```
//! use graphsieve_io::nauty::{LineBlock, decode_small};
//! use graphsieve_io::{Graphs, ReadOptions};
//!
//! let graphs = ReadOptions::new().open_from(&b">>graph6<<Bw\nC~\n"[..], "-")?;
//! let Graphs::Stream(mut stream) = graphs else { panic!("not a stream") };
//! let (mut block, mut rows, mut sizes) = (LineBlock::default(), [0; 64], Vec::new());
//! while stream.next_block(&mut block)? {
//!     for (number, line) in block.lines() {
//!         sizes.push(decode_small(line, &mut rows).map_err(|error| error.at_line(number))?);
//!     }
//! }
//! assert_eq!(sizes, [Some(3), Some(4)]);
//! assert_eq!(rows[0], 0b1110);
//! # Ok::<(), graphsieve_io::ReadError>(())
//! ```

mod graph6;
mod sextets;
mod sparse6;
mod stream;

use graphsieve_graph::{Direction, GraphBuilder, Labels};

pub use graph6::write_graph6;
pub use sparse6::write_sparse6;
pub use stream::{LineBlock, LineStream};

use crate::error::Result;
use crate::{Format, GraphFile, Limits};

/// Decodes a graph6 or sparse6 line of at most 64 nodes into adjacency rows, and returns the
/// number of nodes; a larger graph gives `None`, and is for [`decode`].
///
/// Bit `v` of `rows[u]` tells whether `u` and `v` are joined. Rows past the last node hold
/// nothing of use. Nothing is allocated.
#[inline]
pub fn decode_small(line: &[u8], rows: &mut [u64; 64]) -> Result<Option<usize>> {
    let sparse = line.strip_prefix(b":");
    let (nodes @ ..=64, body) = sextets::split_size(sparse.unwrap_or(line))? else {
        return Ok(None);
    };
    if sparse.is_some() {
        rows[..nodes as usize].fill(0);
        sparse6::each_edge(nodes, body, |u, v| {
            rows[u as usize] |= u64::from(u != v) << v;
            rows[v as usize] |= u64::from(u != v) << u;
        })?;
    } else {
        graph6::decode_rows(nodes as usize, body, rows)?;
    }
    Ok(Some(nodes as usize))
}

/// Decodes a graph6 or sparse6 line of any size, in time proportional to the line and its nodes.
pub fn decode(line: &[u8], limits: &Limits) -> Result<GraphFile> {
    let sparse = line.strip_prefix(b":");
    let (nodes, body) = sextets::split_size(sparse.unwrap_or(line))?;
    limits.admit_nodes(nodes, usize::MAX)?;
    let mut arcs = GraphBuilder::new();
    match sparse {
        Some(_) => sparse6::each_edge(nodes, body, |u, v| arcs.push(u, v))?,
        None => graph6::each_edge(nodes, body, |u, v| arcs.push(u, v))?,
    }
    let labels = Labels::consecutive(0, limits.admit_nodes(nodes, arcs.arc_count())?);
    let format = if sparse.is_some() { Format::Sparse6 } else { Format::Graph6 };
    GraphFile::build(format, arcs, labels, Direction::Either)
}

/// Whether the line is valid graph6.
pub(crate) fn is_graph_line(line: &[u8]) -> bool {
    sextets::split_size(line).is_ok_and(|(nodes, body)| graph6::check(nodes, body).is_ok())
}

//! DIMACS binary: the preamble's length, the preamble, then the lower triangle, high bit first.

use std::io::{BufRead, BufReader, ErrorKind, Read};

use graphsieve_graph::{Direction, Labels, Node};

use super::dimacs::{Problem, read_problem};
use super::entries::{Entries, truncated};
use super::weights;
use crate::error::{ReadError, Result};
use crate::text::{Lines, integer};
use crate::{Format, GraphFile, ReadOptions};

pub(crate) fn read(source: impl Read + Send, options: &ReadOptions) -> Result<GraphFile> {
    let mut source = BufReader::new(source);
    let mut first_line = Vec::new();
    source.by_ref().take(32).read_until(b'\n', &mut first_line)?;
    let length = integer(first_line.trim_ascii())
        .ok_or_else(|| ReadError::expected("the preamble's length", &first_line).at_line(1))?;

    // A blank line stands for the first, to keep the line numbers true.
    let preamble = b"\n".chain(source.by_ref().take(length));
    let mut lines = Lines::new(Box::new(preamble), options.limits.line_bytes);
    let Problem { nodes, edges, syntax, .. } = read_problem(&mut lines, options)?;
    let mut entries = Entries::default();
    entries.read(|block| lines.next_block(block), syntax, false)?;
    drop(lines);

    let mut row = Vec::new();
    for u in 0..nodes {
        row.resize(u as usize / 8 + 1, 0);
        source.read_exact(&mut row).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => truncated(u.into(), nodes.into(), "matrix rows"),
            _ => error.into(),
        })?;
        for (index, bytes) in row.chunks(8).enumerate() {
            let mut word = [0; 8];
            word[..bytes.len()].copy_from_slice(bytes);
            let mut bits = u64::from_be_bytes(word).reverse_bits();
            while bits != 0 {
                let v = index as Node * 64 + bits.trailing_zeros();
                bits &= bits - 1;
                if v <= u {
                    entries.arcs.push(u, v);
                }
            }
        }
    }
    let found = entries.count();
    if found < edges && found * 2 != edges {
        return Err(ReadError::malformed(format_args!(
            "the matrix holds {found} edges, but the preamble declares {edges}"
        )));
    }
    let labels = Labels::consecutive(1, nodes as usize);
    let mut file = GraphFile::build(Format::DimacsBinary, entries.arcs, labels, Direction::Either)?;
    file.weights = weights::gather(&entries.weights, nodes as usize);
    Ok(file)
}

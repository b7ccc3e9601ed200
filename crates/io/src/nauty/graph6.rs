//! graph6: one bit for each of the pairs (0, 1), (0, 2), (1, 2), (0, 3), ...

use std::io::{self, Write};

use graphsieve_graph::{Graph, Node};

use super::sextets::{self, BIAS, SextetWriter};
use crate::error::{ReadError, Result};

const TABLE_NODES: usize = 16;
const TABLE_CHARACTERS: usize = TABLE_NODES * (TABLE_NODES - 1) / 2 / 6;

/// The adjacency rows that each value of each character contributes. A pair's place in the line
/// does not depend on the number of nodes, so one table serves every size up to 16.
static ROWS_OF_CHARACTER: [[[u16; TABLE_NODES]; 64]; TABLE_CHARACTERS] = {
    let mut table = [[[0; TABLE_NODES]; 64]; TABLE_CHARACTERS];
    let (mut u, mut v, mut bit) = (0, 1, 0);
    while v < TABLE_NODES {
        let mut value = 0;
        while value < 64 {
            if value & (32 >> (bit % 6)) != 0 {
                table[bit / 6][value][u] |= 1 << v;
                table[bit / 6][value][v] |= 1 << u;
            }
            value += 1;
        }
        (u, v) = if u + 1 < v { (u + 1, v) } else { (0, v + 1) };
        bit += 1;
    }
    table
};

#[inline]
fn has_right_shape(nodes: u64, body: &[u8]) -> bool {
    let pairs = nodes.saturating_mul(nodes.saturating_sub(1)) / 2;
    let length = pairs.div_ceil(6);
    let padding = (1 << (length * 6 - pairs)) - 1;
    body.len() as u64 == length && body.last().is_none_or(|c| c.wrapping_sub(BIAS) & padding == 0)
}

pub(super) fn check(nodes: u64, body: &[u8]) -> Result<()> {
    sextets::check(body)?;
    if has_right_shape(nodes, body) {
        return Ok(());
    }
    let (due, found) =
        ((nodes.saturating_mul(nodes.saturating_sub(1)) / 2).div_ceil(6), body.len());
    Err(ReadError::malformed(if due == found as u64 {
        format!("expected zero bits after the last pair of {nodes} nodes in graph6")
    } else {
        format!(
            "expected {due} characters after the size for {nodes} nodes in graph6, found {found}"
        )
    }))
}

#[inline]
pub(super) fn decode_rows(nodes: usize, body: &[u8], rows: &mut [u64; 64]) -> Result<()> {
    if nodes > TABLE_NODES || !has_right_shape(nodes as u64, body) {
        return decode_by_transposing(nodes, body, rows);
    }
    let (mut narrow, mut all_values) = ([0; TABLE_NODES], 0);
    for (character, table) in body.iter().zip(&ROWS_OF_CHARACTER) {
        let value = character.wrapping_sub(BIAS);
        all_values |= value;
        narrow.iter_mut().zip(&table[usize::from(value & 63)]).for_each(|(row, bits)| *row |= bits);
    }
    if all_values >= 64 {
        return Err(sextets::foreign_character(body));
    }
    rows[..TABLE_NODES].copy_from_slice(&narrow.map(u64::from));
    Ok(())
}

/// The line holds each row's part below the diagonal in one piece; transposing gives the rest.
fn decode_by_transposing(nodes: usize, body: &[u8], rows: &mut [u64; 64]) -> Result<()> {
    check(nodes as u64, body)?;
    // Eight characters at a time become six bytes, with the first pair in the lowest bit.
    let mut packed = [0; 6 * 42 + 16];
    for (characters, at) in body.chunks(8).zip((0..).step_by(6)) {
        let padded = |index| characters.get(index).copied().unwrap_or(BIAS);
        let word = characters.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(padded));
        let mut bits = u64::from_be_bytes(word) - u64::from_be_bytes([BIAS; 8]);
        bits = (bits & 0x003f_003f_003f_003f) | (bits & 0x3f00_3f00_3f00_3f00) >> 2;
        bits = (bits & 0x0000_0fff_0000_0fff) | (bits & 0x0fff_0000_0fff_0000) >> 4;
        bits = (bits & 0x00ff_ffff) | (bits >> 32) << 24;
        packed[at..at + 8].copy_from_slice(&(bits.reverse_bits() >> 16).to_le_bytes());
    }
    *rows = [0; 64];
    for (v, row) in rows[..nodes].iter_mut().enumerate().skip(1) {
        let start = v * (v - 1) / 2;
        let window = packed[start / 8..].first_chunk().map_or(0, |w| u128::from_le_bytes(*w));
        *row = (window >> (start % 8)) as u64 & ((1 << v) - 1);
    }
    let mut upper = *rows;
    if nodes > 32 {
        swap_blocks::<32>(&mut upper);
    }
    let used = &mut upper[..nodes.next_multiple_of(32)];
    swap_blocks::<16>(used);
    swap_blocks::<8>(used);
    swap_blocks::<4>(used);
    swap_blocks::<2>(used);
    swap_blocks::<1>(used);
    rows.iter_mut().zip(used).for_each(|(row, upper)| *row |= *upper);
    Ok(())
}

/// One step of a bit-matrix transposition: exchanges the off-diagonal blocks of this side.
#[inline(always)]
fn swap_blocks<const SIDE: usize>(rows: &mut [u64]) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    for pair in rows.chunks_exact_mut(2 * SIDE) {
        let (top, bottom) = pair.split_at_mut(SIDE);
        for (top, bottom) in top.iter_mut().zip(bottom) {
            let differing = (*top >> SIDE ^ *bottom) & low_halves;
            *top ^= differing << SIDE;
            *bottom ^= differing;
        }
    }
}

pub(super) fn each_edge(nodes: u64, body: &[u8], mut visit: impl FnMut(Node, Node)) -> Result<()> {
    check(nodes, body)?;
    let (mut v, mut row_start) = (0, 0);
    for (character, first_pair) in body.iter().zip((0u64..).step_by(6)) {
        let mut bits = (character - BIAS).reverse_bits() >> 2;
        while bits != 0 {
            let pair = first_pair + u64::from(bits.trailing_zeros());
            bits &= bits - 1;
            while pair >= row_start + v {
                (row_start, v) = (row_start + v, v + 1);
            }
            visit((pair - row_start) as Node, v as Node);
        }
    }
    Ok(())
}

/// Appends a graph to a stream as one line of graph6, which takes n²/12 bytes.
///
/// ```
/// let triangle = graphsieve_graph::Graph::from_predicate(3, |_, _| true).unwrap();
/// let mut stream = Vec::new();
/// graphsieve_io::nauty::write_graph6(&triangle, &mut stream)?;
/// assert_eq!(stream, b"Bw\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_graph6(graph: &Graph, output: impl Write) -> io::Result<()> {
    const STEP: Node = 48;
    let mut writer = SextetWriter::start(output, b"", graph.node_count())?;
    for v in graph.nodes() {
        let mut neighbors = graph.neighbors(v).iter().peekable();
        for start in (0..v).step_by(STEP as usize) {
            let end = start + STEP.min(v - start);
            let inside = std::iter::from_fn(|| neighbors.next_if(|&&u| u < end));
            writer.push(inside.fold(0, |bits, u| bits | 1 << (end - 1 - u)), end - start)?;
        }
    }
    writer.finish(0)
}

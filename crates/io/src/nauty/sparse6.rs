//! sparse6: a list of edges by their larger end. Each item is a bit that advances the current
//! node, and a node that is either its neighbour or, if larger, the new current node.

use std::io::{self, Write};

use graphsieve_graph::{Graph, Node};

use super::sextets::{self, BIAS, SextetWriter};
use crate::error::Result;

fn node_bits(nodes: u64) -> u32 {
    u64::BITS - nodes.saturating_sub(1).leading_zeros()
}

/// Visits each edge as (smaller end, larger end), loops and repeats included.
pub(super) fn each_edge(nodes: u64, body: &[u8], mut visit: impl FnMut(Node, Node)) -> Result<()> {
    sextets::check(body)?;
    let width = node_bits(nodes);
    let (mut bits, mut bit_count, mut current) = (0u64, 0, 0);
    for character in body {
        bits = bits << 6 | u64::from(character - BIAS);
        bit_count += 6;
        while bit_count > width {
            bit_count -= width + 1;
            current += bits >> (bit_count + width) & 1;
            let node = bits >> bit_count & ((1 << width) - 1);
            if node > current {
                current = node;
            } else if current < nodes {
                visit(node as Node, current as Node);
            }
        }
    }
    Ok(())
}

/// Writes edges that come as (larger end, smaller end), in order of the larger.
pub(super) fn write_edges(
    nodes: usize,
    edges: impl Iterator<Item = (Node, Node)>,
    output: impl Write,
) -> io::Result<()> {
    let width = node_bits(nodes as u64);
    let advance = 1 << width;
    let mut writer = SextetWriter::start(output, b":", nodes)?;
    let mut current = 0;
    for (larger, smaller) in edges {
        let step = larger - std::mem::replace(&mut current, larger);
        if step > 1 {
            writer.push(advance | u64::from(larger), width + 1)?;
        }
        writer.push(if step == 1 { advance } else { 0 } | u64::from(smaller), width + 1)?;
    }
    // Padding is ones, unless they would read as a loop on the last node.
    let spare = writer.spare_bits();
    let reads_as_loop = spare > width && nodes as u64 == advance && current as usize + 2 == nodes;
    writer.finish((1 << (spare - u32::from(reads_as_loop))) - 1)
}

/// Appends a graph to a stream as one line of sparse6, in O(n + m) time.
///
/// ```
/// let graph = graphsieve_graph::Graph::from_edges(7, [(0, 1), (0, 2), (1, 2), (5, 6)]).unwrap();
/// let mut stream = Vec::new();
/// graphsieve_io::nauty::write_sparse6(&graph, &mut stream)?;
/// assert_eq!(stream, b":Fa@x^\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_sparse6(graph: &Graph, output: impl Write) -> io::Result<()> {
    let earlier = |v| graph.neighbors(v).iter().take_while(move |&&u| u < v).map(move |&u| (v, u));
    write_edges(graph.node_count(), graph.nodes().flat_map(earlier), output)
}

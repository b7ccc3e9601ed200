//! METIS: a header, then one row of neighbours for each node.

use graphsieve_graph::{Direction, GraphBuilder, Labels, Node};

use super::entries::{node_id, truncated};
use super::weights::{self, Weight};
use crate::error::{ReadError, Result};
use crate::text::{Block, Lines, integers, line_from, parse_blocks, scan_integer, words};
use crate::{Format, GraphFile, ReadOptions};

#[derive(Clone, Copy)]
struct Header {
    line: u64,
    nodes: Node,
    edges: u64,
    has_sizes: bool,
    node_weights: usize,
    has_edge_weights: bool,
}

/// A block's content, with its rows counted from 0.
#[derive(Default)]
struct Rows {
    count: usize,
    arcs: Vec<[Node; 2]>,
    weights: Vec<(Node, Weight)>,
    /// The index and line of the last row that is not blank.
    last_filled: Option<(usize, u64)>,
}

pub(crate) fn read(mut lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let header = read_header(&mut lines, options)?;
    let (mut arcs, mut listed, mut row_count) = (Arcs::default(), Vec::new(), 0);
    let collect = |mut rows: Rows| {
        if let Some((row, line)) = rows.last_filled
            && row_count + row >= header.nodes as usize
        {
            return Err(ReadError::malformed(format_args!(
                "METIS has one row a node, but there are more than the {} declared (for an edge \
                 list, pass `--format edge-list`)",
                header.nodes
            ))
            .at_line(line));
        }
        rows.arcs.iter_mut().for_each(|arc| arc[0] += row_count as Node);
        arcs.add(rows.arcs, options.direction);
        listed.extend(rows.weights.iter().map(|&(row, weight)| (row + row_count as Node, weight)));
        row_count += rows.count;
        Ok(())
    };
    parse_blocks(|block| lines.next_block(block), |block| header.parse_block(block), collect)?;

    // Editors strip the blank rows of trailing isolated nodes, which is harmless if no edge is lost.
    let (found, due) = (arcs.count() as u64, header.edges.saturating_mul(2));
    let rows_missing = row_count < header.nodes as usize;
    if rows_missing && (found < due || header.node_weights > 0) {
        let error = truncated(row_count as u64, header.nodes.into(), "rows");
        return Err(error.at_line(lines.last_line()));
    } else if found < due && found != header.edges {
        return Err(truncated(found / 2, header.edges, "edges").at_line(lines.last_line()));
    }
    let admitted = options.limits.admit_nodes(header.nodes.into(), arcs.count());
    let nodes = admitted.map_err(|error| error.at_line(header.line))?;
    let mut file = arcs.build(nodes, options.direction)?;
    file.weights = weights::gather(&listed, nodes);
    if header.node_weights > 1 {
        file.assume(format!("the first of each node's {} weights counts", header.node_weights));
    }
    if found != due {
        file.assume(format!("all {found} neighbours count, though the header implies {due}"));
    }
    Ok(file)
}

/// The format lists each edge from both ends. Building from one listing and checking the other
/// against it takes half as long as merging the two.
#[derive(Default)]
struct Arcs {
    to_build: GraphBuilder,
    to_check: GraphBuilder,
}

impl Arcs {
    fn add(&mut self, mut arcs: Vec<[Node; 2]>, direction: Direction) {
        if direction == Direction::Either {
            self.to_check.push_chunk(arcs.iter().filter(|[u, v]| u > v).copied().collect());
            arcs.retain(|[u, v]| u <= v);
        }
        self.to_build.push_chunk(arcs);
    }

    fn count(&self) -> usize {
        self.to_build.arc_count() + self.to_check.arc_count()
    }

    fn build(mut self, nodes: usize, direction: Direction) -> Result<GraphFile> {
        let (given, labels) = (self.count(), Labels::consecutive(1, nodes));
        let mut file = GraphFile::build(Format::Metis, self.to_build, labels, direction)?;
        let is_edge = |&[u, v]: &[Node; 2]| file.graph.neighbors(u).binary_search(&v).is_ok();
        if !self.to_check.chunks().flatten().all(is_edge) {
            file.graph.edges().for_each(|(u, v)| self.to_check.push(u, v));
            (file.graph, _) = self.to_check.build(nodes, direction)?;
        }
        let cleaning = &mut file.cleaning;
        let kept = given - cleaning.loops_dropped - cleaning.one_way_dropped;
        cleaning.repeats_merged = kept.saturating_sub(2 * file.graph.edge_count());
        Ok(file)
    }
}

fn read_header(lines: &mut Lines<'_>, options: &ReadOptions) -> Result<Header> {
    while let Some([] | [b'%' | b'#', ..]) = lines.peek_line()? {
        lines.next_line()?;
    }
    let end = lines.last_line();
    let (line, text) = lines.next_line()?.unwrap_or((end, b""));
    let error = || ReadError::expected("the header `NODES EDGES [FMT [NCON]]`", text).at_line(line);
    let (nodes, edges, flags, constraints) = match integers(text).ok_or_else(error)?[..] {
        [nodes, edges] => (nodes, edges, 0, 1),
        [nodes, edges, flags] => (nodes, edges, flags, 1),
        [nodes, edges, flags, constraints] => (nodes, edges, flags, constraints.max(1)),
        _ => return Err(error()),
    };
    if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&flags) {
        return Err(error());
    }
    let admitted = options.limits.admit_nodes(nodes, usize::MAX);
    Ok(Header {
        line,
        nodes: admitted.map_err(|error| error.at_line(line))? as Node,
        edges,
        has_sizes: flags >= 100,
        node_weights: if flags / 10 % 10 == 1 { constraints as usize } else { 0 },
        has_edge_weights: flags % 10 == 1,
    })
}

impl Header {
    fn parse_block(self, block: &Block) -> Result<Rows> {
        let mut rows = Rows { arcs: Vec::with_capacity(block.bytes.len() / 4), ..Rows::default() };
        let (mut position, mut line) = (0, block.first_line);
        while position < block.bytes.len() {
            let length = line_from(&block.bytes, position).len();
            match block.bytes[position..][..length].trim_ascii_start().first() {
                Some(b'%' | b'#') => {}
                None => rows.count += 1,
                Some(_) => {
                    let outcome = self.parse_row(&block.bytes[position..], length, &mut rows);
                    outcome.map_err(|error| error.at_line(line))?;
                    rows.last_filled = Some((rows.count, line));
                    rows.count += 1;
                }
            }
            (position, line) = (position + length, line + 1);
        }
        Ok(rows)
    }

    /// Parses the row in `bytes[..length]`. The bytes after it only give the scanner room.
    fn parse_row(self, bytes: &[u8], length: usize, rows: &mut Rows) -> Result<()> {
        let row = rows.count as Node;
        let mut position = 0;
        if !self.has_sizes && self.node_weights == 0 && !self.has_edge_weights {
            while position < length
                && let Some((id, end)) = scan_integer(bytes, position)
                && (1..=self.nodes).contains(&id)
                && bytes[end].is_ascii_whitespace()
            {
                rows.arcs.push([row, id - 1]);
                position = end + 1;
            }
        }
        let mut words = words(&bytes[position..length]).skip(self.has_sizes.into());
        for index in 0..self.node_weights {
            let weight = Weight::parse(words.next().unwrap_or_default())?;
            rows.weights.extend((index == 0).then_some((row, weight)));
        }
        while let Some(word) = words.next() {
            rows.arcs.push([row, node_id(word, self.nodes)?]);
            if self.has_edge_weights && words.next().is_none() {
                return Err(ReadError::expected("an edge weight after the last neighbour", b""));
            }
        }
        Ok(())
    }
}

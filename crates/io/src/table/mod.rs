//! Edge lists, from SNAP's bare pairs to a spreadsheet's export.
//!
//! `layout` works out the separator and the columns from the first rows, with `header` deciding
//! which of them are not edges and `shape` refusing what is no edge list. `rows` then parses blocks
//! in parallel: its `cursor` has `fields` split any row that is not two plain integers. `nodes`
//! turns the labels into ids.

mod cursor;
mod fields;
mod header;
mod layout;
mod names;
mod nodes;
pub(crate) mod pairs;
mod rows;
mod shape;

use graphsieve_graph::{Direction, Labels, Node};

use self::layout::{Layout, SizeLine};
use self::nodes::Edges;
use crate::error::{ReadError, Result};
use crate::text::{Block, Lines, parse_blocks};
use crate::{Format, GraphFile, ReadOptions};

pub(crate) fn read(mut lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let mut layout = Layout::find(lines.sample()?, options)?;
    lines.skip(layout.body_start);
    let mut edges = Edges::default();
    let next_block = |block: &mut Block| next_whole_rows(&mut lines, layout.separator, block);
    parse_blocks(next_block, |block| rows::parse(block, &layout), |rows| edges.add(rows))?;

    let mut declared_labels = None;
    if let Some(size_line) = &layout.size_line {
        let SizeLine { line, nodes, edges: edge_count, ref row } = *size_line;
        match (first_id_under(size_line, &edges), options.header) {
            (Some(first), Some(true)) => {
                let admitted = options.limits.admit_nodes(nodes, edges.row_count);
                let count = admitted.map_err(|error| error.at_line(line))?;
                declared_labels = Some((first, count));
                layout.assumptions.push(format!("line {line} declares {nodes} nodes from {first}"));
            }
            (None, Some(true)) => layout.assumptions.push(format!("line {line} is a header")),
            (Some(_), _) => {
                return Err(ReadError::ambiguous(format_args!(
                    "the row may be an edge, or a size line for {nodes} nodes and {edge_count} \
                     edges; pass `--header no` for an edge or `--header yes` for a size line"
                ))
                .at_line(line));
            }
            (None, _) => edges.add(rows::parse(row, &layout)?)?,
        }
    }
    if let Some((line, declared)) = layout.declared_rows
        && (edges.row_count as u64) < declared
    {
        return Err(ReadError::malformed(format_args!(
            "the file ends after {} of the {declared} edges that line {line} declares; it may be \
             truncated (if that is meant, remove the comment)",
            edges.row_count
        ))
        .at_line(lines.last_line()));
    }
    if edges.row_count == 0 {
        return Err(ReadError::malformed("the file holds no edges").at_line(lines.last_line()));
    }

    let Edges { below_threshold, placeholders, named_loops, repeated_header, .. } = edges;
    let (arcs, labels) = match declared_labels {
        Some((first, count)) => {
            edges.numbered.rename(|id| id - first);
            (edges.numbered, Labels::consecutive(first, count))
        }
        None => edges.number(options.verbatim_labels, &mut layout.assumptions)?,
    };
    let is_node = |name: &Vec<u8>| labels.node(&String::from_utf8_lossy(name)).is_some();
    if let Some((line, names)) = repeated_header.zip(layout.end_names)
        && names.iter().any(is_node)
    {
        return Err(ReadError::ambiguous(
            "the row may be a copy of the header or an edge, as its names are also nodes; remove \
             it, or pass `--verbatim-labels` for an edge",
        )
        .at_line(line));
    }
    let direction = if layout.undirected { Direction::Either } else { options.direction };
    let mut file = GraphFile::build(Format::EdgeList, arcs, labels, direction)?;
    file.cleaning.loops_dropped = file.cleaning.loops_dropped + named_loops - placeholders;
    file.below_threshold = below_threshold;
    file.assumptions = layout.assumptions;
    Ok(file)
}

/// If the rows are just what the size line would declare, whether their ids start at 0 or 1.
fn first_id_under(size_line: &SizeLine, edges: &Edges) -> Option<Node> {
    if edges.row_count as u64 != size_line.edges || edges.has_names() {
        return None;
    }
    let (smallest, largest) = nodes::id_range(&edges.numbered);
    let first = smallest.min(1);
    (u64::from(largest - first) < size_line.nodes).then_some(first)
}

/// The next block, lengthened if a quoted field with a line break in it would be cut.
fn next_whole_rows(lines: &mut Lines<'_>, separator: u8, block: &mut Block) -> Result<bool> {
    const MOST_EXTRA_BLOCKS: usize = 4;
    let found = lines.next_block(block)?;
    let mut extra = Block::default();
    for _ in 0..MOST_EXTRA_BLOCKS {
        if !fields::ends_in_quotes(&block.bytes, separator) || !lines.next_block(&mut extra)? {
            break;
        }
        block.bytes.extend(&extra.bytes);
    }
    Ok(found)
}

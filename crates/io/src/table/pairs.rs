//! Lists of node pairs: tables like edge lists, but with their order, loops and repeats kept.

use graphsieve_graph::{Label, Labels, Node};

use super::cursor::RowCursor;
use super::fields::{self, Field, Fields};
use super::layout::Layout;
use super::names::{self, Evidence};
use super::{next_whole_rows, nodes, rows};
use crate::ReadOptions;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{Block, Lines, Sample, parse_blocks, utf8};

pub(crate) fn read(mut lines: Lines<'_>, labels: &Labels) -> Result<Vec<(Node, Node)>> {
    let layout = find_layout(lines.sample()?, labels)?;
    lines.skip(layout.body_start);
    let held_back = layout.size_line.as_ref().map(|line| parse(&line.row, &layout, labels));
    let mut pairs = held_back.transpose()?.unwrap_or_default();
    let next_block = |block: &mut Block| next_whole_rows(&mut lines, layout.separator, block);
    parse_blocks(
        next_block,
        |block| parse(block, &layout, labels),
        |more| {
            pairs.extend(more);
            Ok(())
        },
    )?;
    Ok(pairs)
}

/// Knowing the labels settles what an edge list leaves open: a row of two labels is no header.
fn find_layout(sample: Sample<'_>, labels: &Labels) -> Result<Layout> {
    let plain = Layout::find(sample, &ReadOptions::new().header(false).columns(0, 1))?;
    let rows = plain.split_rows(sample, plain.separator);
    let is_known = |field: &[u8]| node(field, labels).is_ok();
    if rows.first().is_none_or(|row| is_known(row.get(0)) || is_known(row.get(1))) {
        let indexed = rows.first().is_some_and(|row| row.get(0).is_empty());
        if !indexed {
            return Ok(plain);
        }
    }
    let Ok(layout) = Layout::find(sample, &ReadOptions::new()) else { return Ok(plain) };
    let rows = layout.split_rows(sample, layout.separator);
    let Some(header) = rows.iter().find(|row| row.end == layout.body_start) else {
        return Ok(layout);
    };
    let is_candidate = |name: &&Field<'_>| !name.is_empty() && !names::is_attribute(name);
    match names::end_columns(&header.fields) {
        // Two misspelt labels such as `BRCA1` and `BRCA2` must not pass for a header.
        Some((_, Evidence::Numbered)) if !is_numbered(labels) => Ok(plain),
        None if header.fields.iter().filter(is_candidate).count() > 2 => Err(ReadError::ambiguous(
            "any two of these columns may hold the pairs; name them `source` and `target`",
        )
        .at_line(header.line)),
        _ => Ok(layout),
    }
}

fn is_numbered(labels: &Labels) -> bool {
    matches!(labels.iter().next(), Some(Label::Number(_)))
}

fn node(field: &[u8], labels: &Labels) -> Result<Node> {
    let label = rows::label(field)?;
    let as_number = || labels.node(&nodes::whole_number(field)?.to_string());
    labels.node(utf8(&label)?).or_else(|| is_numbered(labels).then(as_number).flatten()).ok_or_else(
        || ReadError::malformed(format_args!("unknown label {}: no node has it", excerpt(field))),
    )
}

fn parse(block: &Block, layout: &Layout, labels: &Labels) -> Result<Vec<(Node, Node)>> {
    // A label may start like a comment.
    let is_row = |line: &[u8]| {
        let mut fields = Fields::new();
        Ok(fields::split(line, 0, layout.separator, &mut fields).is_ok()
            && fields.get(layout.ends[0]).is_some_and(|field| node(field, labels).is_ok()))
    };
    let pair = |row: &RowCursor<'_>| {
        row.ends()?.map(|[u, v]| Ok((node(u, labels)?, node(v, labels)?))).transpose()
    };
    let (mut pairs, mut row) = (Vec::new(), RowCursor::new(block, layout));
    while row.advance(is_row)? {
        pairs.extend(pair(&row).map_err(|error| row.locate(error))?);
    }
    Ok(pairs)
}

//! Parses one block of an edge list.

use graphsieve_graph::Node;
use unicode_normalization::UnicodeNormalization;

use super::cursor::RowCursor;
use super::fields::{BLANKS, Field};
use super::layout::Layout;
use super::names;
use crate::dictionary::Texts;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{Block, plain_integer, utf8};

/// A block's edges. A row under the threshold leaves a loop on each end, to keep its nodes.
#[derive(Default)]
pub(super) struct Rows {
    /// The rows whose labels are both plain 32-bit integers.
    pub numbered: Vec<[Node; 2]>,
    /// The labels of the other rows, two by two.
    pub named: Texts,
    pub below_threshold: usize,
    /// The first label that is no number, and its line.
    pub first_word: Option<(u64, String)>,
    /// The line of a row that was skipped as a copy of the header.
    pub repeated_header: Option<u64>,
}

pub(super) fn parse(block: &Block, layout: &Layout) -> Result<Rows> {
    let scannable = layout.ends == [0, 1] && layout.threshold.is_none() && !layout.bipartite;
    let under_header = layout.width.is_some() && layout.body_start > 0;
    let is_row = |line: &[u8]| {
        let like_a_row = matches!(line, [b'#' | b'%', b'0'..=u8::MAX, ..])
            && layout.separator != BLANKS
            && line.contains(&layout.separator);
        if under_header && like_a_row {
            return Err(ReadError::ambiguous(format_args!(
                "{} may be a comment or an edge; put a space after the mark of a comment, or \
                 quotes around a label",
                excerpt(line)
            )));
        }
        Ok(false)
    };
    let mut rows = Rows { numbered: Vec::with_capacity(block.bytes.len() / 8), ..Rows::default() };
    let mut row = RowCursor::new(block, layout);
    loop {
        if scannable {
            row.scan_pairs(&mut rows.numbered);
        }
        if !row.advance(is_row)? {
            return Ok(rows);
        }
        rows.add(&row, layout).map_err(|error| row.locate(error))?;
    }
}

impl Rows {
    fn add(&mut self, row: &RowCursor<'_>, layout: &Layout) -> Result<()> {
        let Some(ends) = row.ends()? else {
            self.repeated_header.get_or_insert_with(|| row.line());
            return Ok(());
        };
        let pairs = if is_kept(layout.threshold, row)? {
            &[[0, 1]][..]
        } else {
            self.below_threshold += 1;
            &[[0, 0], [1, 1]]
        };
        let id =
            |end: &[u8]| Node::try_from(plain_integer(end)?).ok().filter(|_| !layout.bipartite);
        if let Some(u) = id(ends[0])
            && let Some(v) = id(ends[1])
        {
            self.numbered.extend(pairs.iter().map(|pair| pair.map(|side| [u, v][side])));
            return Ok(());
        }

        if let Some(width) = layout.width.filter(|&width| row.fields.len() > width) {
            let expected = format_args!("{width} columns (quote a label that holds the separator)");
            return Err(ReadError::expected(expected, row.text()));
        }
        let mut labels = [label(ends[0])?, label(ends[1])?];
        if self.first_word.is_none()
            && let Some(word) = labels.iter().find(|label| !names::is_number(label))
        {
            self.first_word = Some((row.line(), utf8(word)?.to_owned()));
        }
        if layout.bipartite {
            for (label, side) in labels.iter_mut().zip(["left:", "right:"]) {
                *label = [side.as_bytes(), label].concat().into();
            }
        }
        pairs.iter().flatten().for_each(|&side| self.named.push(&labels[side]));
        Ok(())
    }
}

fn is_kept(threshold: Option<(usize, f64)>, row: &RowCursor<'_>) -> Result<bool> {
    let Some((column, least)) = threshold else { return Ok(true) };
    let text = row.get(column);
    let grouped = || {
        let (whole, fraction) = str::from_utf8(text).ok()?.split_once(',')?;
        Some(fraction.len() == 3 && matches!(whole.parse::<i32>().ok()?.unsigned_abs(), 1..1000))
    };
    match names::score(text) {
        Some(_) if grouped() == Some(true) => Err(ReadError::ambiguous(format_args!(
            "the comma in the score {} may mark decimals or thousands; write scores with a point",
            excerpt(text)
        ))),
        Some(score) if !score.is_nan() => Ok(score >= least),
        _ => Err(ReadError::expected(
            format_args!("a score in column {}", column.saturating_add(1)),
            text,
        )),
    }
}

/// The label as UTF-8. An accent is the same letter whether it was saved composed or apart.
#[inline(always)]
pub(super) fn label(field: &[u8]) -> Result<Field<'_>> {
    if field.is_ascii() { Ok(field.into()) } else { composed(field) }
}

fn composed(field: &[u8]) -> Result<Field<'_>> {
    let text = utf8(field)?.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    Ok(text.nfc().collect::<String>().into_bytes().into())
}

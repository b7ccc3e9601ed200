//! Parses one block of an edge list.

use std::borrow::Cow;

use graphsieve_graph::Node;
use unicode_normalization::UnicodeNormalization;

use super::fields::{self, BLANKS, Field};
use super::layout::Layout;
use super::names;
use crate::dictionary::Texts;
use crate::error::{ReadError, Result, excerpt};
use crate::text::{Block, line_from, plain_integer, real, scan_pair, utf8};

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
    let (bytes, separator) = (&block.bytes[..], layout.separator);
    let scannable = layout.ends == [0, 1] && layout.threshold.is_none() && !layout.bipartite;
    let mut rows = Rows { numbered: Vec::with_capacity(bytes.len() / 8), ..Rows::default() };
    let (mut position, mut fields) = (0, Vec::new());
    while position < bytes.len() {
        if scannable && let Some((pair, next)) = scan_pair(bytes, position, separator) {
            rows.numbered.push(pair);
            position = next;
            continue;
        }
        let line = line_from(bytes, position);
        let locate = |error: ReadError| error.at_line(block.line_at(position));
        if layout.is_comment(line) {
            let under_header = layout.width.is_some() && layout.body_start > 0;
            let like_a_row = matches!(line, [b'#' | b'%', b'0'..=u8::MAX, ..])
                && separator != BLANKS
                && line.contains(&separator);
            if under_header && like_a_row {
                return Err(locate(ReadError::ambiguous(format_args!(
                    "{} may be a comment or an edge; put a space after the mark of a comment, or \
                     quotes around a label",
                    excerpt(line)
                ))));
            }
            position += line.len();
            continue;
        }
        let mut next = fields::split(bytes, position, separator, &mut fields).map_err(locate)?;
        // Files of numbers often mix tabs and spaces.
        let numbers_and_blanks = |field: &Field<'_>| {
            field.contains(&b' ') && field.iter().all(|byte| b"0123456789. ".contains(byte))
        };
        if separator == b'\t'
            && layout.width.is_none()
            && fields.iter().take(2).any(numbers_and_blanks)
        {
            next = fields::split(bytes, position, BLANKS, &mut fields).map_err(locate)?;
        }
        if !fields.is_empty() {
            rows.add(&fields, line, layout, || block.line_at(position)).map_err(locate)?;
        }
        position = next;
    }
    Ok(rows)
}

impl Rows {
    fn add(
        &mut self,
        fields: &[Field<'_>],
        line: &[u8],
        layout: &Layout,
        line_number: impl Fn() -> u64,
    ) -> Result<()> {
        let field = |column: usize| fields.get(column).map_or(&b""[..], |field| field);
        let ends = layout.ends.map(field);
        if ends.iter().any(|end| end.is_empty()) {
            let [source, target] = layout.ends.map(|column| column.saturating_add(1));
            let expected = format_args!("two nodes, in columns {source} and {target}");
            return Err(ReadError::expected(expected, line));
        }
        if let Some([source, target]) = &layout.end_names
            && ends[1] == target
            && ends[0].strip_prefix("\u{feff}".as_bytes()).unwrap_or(ends[0]) == source
        {
            self.repeated_header.get_or_insert_with(line_number);
            return Ok(());
        }
        let pairs = if is_kept(layout.threshold, field)? {
            &[[0, 1]][..]
        } else {
            self.below_threshold += 1;
            &[[0, 0], [1, 1]]
        };
        let id =
            |end: &[u8]| Node::try_from(plain_integer(end)?).ok().filter(|_| !layout.bipartite);
        if let [Some(u), Some(v)] = ends.map(id) {
            self.numbered.extend(pairs.iter().map(|pair| pair.map(|side| [u, v][side])));
            return Ok(());
        }

        if let Some(width) = layout.width.filter(|&width| fields.len() > width) {
            let expected = format_args!("{width} columns (quote a label that holds the separator)");
            return Err(ReadError::expected(expected, line));
        }
        let labels = [label(ends[0])?, label(ends[1])?];
        if self.first_word.is_none()
            && let Some(word) = labels.iter().find(|label| !names::is_number(label.as_bytes()))
        {
            self.first_word = Some((line_number(), word.to_string()));
        }
        let prefixes = if layout.bipartite { ["left:", "right:"] } else { ["", ""] };
        pairs.iter().flatten().for_each(|&side| self.named.push(prefixes[side], &labels[side]));
        Ok(())
    }
}

fn is_kept<'a>(threshold: Option<(usize, f64)>, field: impl Fn(usize) -> &'a [u8]) -> Result<bool> {
    let Some((column, least)) = threshold else { return Ok(true) };
    let text = field(column);
    let grouped = || {
        let (whole, fraction) = str::from_utf8(text).ok()?.split_once(',')?;
        Some(fraction.len() == 3 && matches!(whole.parse::<i32>().ok()?.unsigned_abs(), 1..1000))
    };
    match real(text).or_else(|| names::score(text)) {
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

/// The label as text. An accent is the same letter whether it was saved composed or apart.
pub(super) fn label(field: &[u8]) -> Result<Cow<'_, str>> {
    let text = utf8(field)?;
    Ok(match text.is_ascii() {
        true => Cow::Borrowed(text),
        false => text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}').nfc().collect(),
    })
}

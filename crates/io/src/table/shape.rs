//! Refuses tables without a header whose first two columns would silently give a wrong graph.

use super::fields::Field;
use super::header::Row;
use super::layout::SAMPLE_ROWS;
use super::names::{self, is_missing, is_number};
use crate::error::{ReadError, Result, excerpt};
use crate::text::Sample;

pub(super) fn check(rows: &[Row<'_>], sample: Sample<'_>) -> Result<()> {
    let Some(first) = rows.first() else { return Ok(()) };
    let mut widths: Vec<usize> = rows.iter().map(width).filter(|&width| width > 1).collect();
    widths.sort_unstable();
    widths.dedup();
    let has_word_after_ends = |row: &Row<'_>| width(row) > 2 && (0..3).all(|c| is_word(row.get(c)));
    let is_bit = |field: &Field<'_>| matches!(names::score(field), Some(0.0 | 1.0));
    let square = widths == [rows.len()] || rows.len() == SAMPLE_ROWS && width(first) >= rows.len();
    let problem = if widths.len() > 2 {
        "the rows differ in length, as in an adjacency list (for METIS, pass `--format metis`)"
    } else if widths.len() == 2 && widths[0] == 2 && rows.iter().any(has_word_after_ends) {
        "the rows differ in length, so labels may hold the separator and need quotes"
    } else if rows.len() > 2 && square && rows.iter().all(|row| row.fields.iter().all(is_bit)) {
        "this looks like an adjacency matrix, not one edge a row"
    } else if rows.iter().all(|row| has_loose_punctuation(row.get(0))) {
        "the brackets or colons would become part of the labels, so remove them"
    } else if has_relations_between_ends(rows) {
        "the second column may be a relation between two nodes (if so, pass `--columns 1,3`)"
    } else {
        return Ok(());
    };
    let odd = rows.iter().find(|row| width(row) != width(first)).unwrap_or(first);
    let text = excerpt(&sample.bytes[odd.start..odd.end]);
    Err(ReadError::ambiguous(format_args!(
        "{problem}: {text}; to take the first two columns anyway, pass `--columns 1,2`"
    ))
    .at_line(odd.line))
}

/// The number of fields before a comment or networkx's dictionary.
fn width(row: &Row<'_>) -> usize {
    row.fields.iter().take_while(|field| !matches!(field[..], [b'#' | b'%' | b'{', ..])).count()
}

fn is_word(field: &[u8]) -> bool {
    !is_number(field) && !is_missing(field)
}

/// Whether the field is the start of a printed tuple or list, or of a row such as `1: 2`.
fn has_loose_punctuation(field: &[u8]) -> bool {
    match field {
        [b'(' | b'[', rest @ ..] => !rest.iter().any(|byte| b")]".contains(byte)),
        _ => field.ends_with(b":"),
    }
}

/// Whether the rows read like `a -> b`, or like the triples of SIF files and knowledge graphs, whose
/// first column shares names with the third and none with the second.
fn has_relations_between_ends(rows: &[Row<'_>]) -> bool {
    const ARROWS: [&str; 7] = ["-", "--", "->", "-->", "<->", "=>", "→"];
    let is_arrow = |field: &[u8]| ARROWS.iter().any(|arrow| arrow.as_bytes() == field);
    let is_source = |field: &[u8]| rows.iter().any(|row| row.get(0) == field);
    rows.iter().all(|row| width(row) > 2)
        && (rows.iter().all(|row| is_arrow(row.get(1)))
            || rows.iter().any(|row| !is_number(row.get(2)) && is_source(row.get(2)))
                && !rows.iter().any(|row| is_source(row.get(1))))
}

//! Decides which of the first rows are titles or a header, and which are edges.

use super::fields::Fields;
use super::names::{self, Evidence, is_missing, is_number, plain};
use crate::error::{ReadError, Result};
use crate::{Column, ReadOptions};

/// A header is looked for this far down.
const MOST_TITLE_ROWS: usize = 20;

/// One of the first rows that is neither blank nor a comment.
pub(super) struct Row<'a> {
    pub fields: Fields<'a>,
    pub line: u64,
    pub start: usize,
    pub end: usize,
}

impl Row<'_> {
    pub fn get(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(b"", |field| field)
    }

    pub fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        let exact = self.fields.iter().position(|field| **field == *name.as_bytes());
        exact
            .or_else(|| self.fields.iter().position(|field| plain(field) == plain(name.as_bytes())))
    }

    /// Whether it has every column that the options name.
    pub fn has_names_in(&self, options: &ReadOptions) -> bool {
        wanted_names(options).all(|name| self.column_named(name).is_some())
    }
}

pub(super) fn wanted_names(options: &ReadOptions) -> impl Iterator<Item = &str> {
    let columns = options.columns.iter().flatten().chain(&options.score_column);
    columns.filter_map(|column| match column {
        Column::Name(name) => Some(&name[..]),
        Column::Index(_) => None,
    })
}

/// The index of the header among the rows. Those above it are titles.
pub(super) fn find(rows: &[Row<'_>], options: &ReadOptions) -> Result<Option<usize>> {
    let top = &rows[..rows.len().min(MOST_TITLE_ROWS)];
    if options.header == Some(false) {
        return Ok(None);
    } else if wanted_names(options).next().is_some()
        && let Some(index) = top.iter().position(|row| row.has_names_in(options))
    {
        return Ok(Some(index));
    }
    let forced = options.header == Some(true);
    let found = match by_names(rows, top, forced)? {
        Some(index) => Some(index),
        None => by_numbers(rows, forced)?,
    };
    Ok(found.or(forced.then(|| top.iter().position(|row| row.filled() > 1).unwrap_or(0))))
}

fn undecided(row: &Row<'_>, reason: &str) -> ReadError {
    ReadError::ambiguous(format_args!(
        "the row may be a header or an edge, as {reason}; pass `--header yes` or `--header no`"
    ))
    .at_line(row.line)
}

/// Whether an end of this row is also an end of a later row, other than a copy of it.
fn recurs(row: &Row<'_>, below: &[Row<'_>], ends: [usize; 2]) -> bool {
    let labels = ends.map(|column| row.get(column));
    let others = below.iter().map(|other| ends.map(|column| other.get(column)));
    others.filter(|&other| other != labels).flatten().any(|l| !l.is_empty() && labels.contains(&l))
}

/// A row with the usual column names.
fn by_names(rows: &[Row<'_>], top: &[Row<'_>], forced: bool) -> Result<Option<usize>> {
    for (index, row) in top.iter().enumerate() {
        let Some((ends, evidence)) = names::end_columns(&row.fields) else { continue };
        let (above, below) = (&rows[..index], &rows[index + 1..]);
        let stem = |field: &[u8]| plain(field).replace(char::is_numeric, "");
        let stem_recurs = || below.iter().any(|r| stem(r.get(ends[0])) == stem(row.get(ends[0])));
        let set_apart = above.last().is_none_or(|title| title.line + 1 < row.line)
            || above.iter().all(|title| title.filled() != row.filled())
            || ends.iter().all(|&column| is_numeric(below, column));
        match evidence {
            _ if forced => {}
            Evidence::Numbered if index > 0 || stem_recurs() => continue,
            Evidence::NumberedNoun if !set_apart => continue,
            Evidence::NumberedNoun if recurs(row, below, ends) => {
                return Err(undecided(row, "its usual column names are also nodes further down"));
            }
            Evidence::Conventional if !set_apart => {
                return Err(undecided(row, "it has the usual column names but follows other rows"));
            }
            _ => {}
        }
        return Ok(Some(index));
    }
    Ok(None)
}

pub(super) fn is_numeric(rows: &[Row<'_>], column: usize) -> bool {
    let cells = || rows.iter().map(|row| row.get(column));
    cells().all(|cell| is_number(cell) || is_missing(cell)) && cells().any(is_number)
}

/// The last of the leading rows that have a word over a column of numbers.
fn by_numbers(rows: &[Row<'_>], forced: bool) -> Result<Option<usize>> {
    const MOST_COLUMNS: usize = 64;
    // A data frame with unnamed columns is saved under the header `,0,1`.
    if rows
        .first()
        .is_some_and(|row| [row.get(0), row.get(1), row.get(2)] == [&b""[..], b"0", b"1"])
    {
        return Ok(Some(0));
    }
    if !rows.iter().flat_map(|row| &row.fields).any(|field| is_number(field)) {
        return Ok(None);
    }
    for (index, row) in rows.iter().enumerate().take(MOST_TITLE_ROWS) {
        let below = &rows[index + 1..];
        let columns = 0..row.fields.len().min(MOST_COLUMNS);
        if !columns
            .into_iter()
            .any(|c| !is_number(row.get(c)) && is_numeric(below, c) && !is_missing(row.get(c)))
        {
            continue;
        }
        let ends_are_words = |row: &Row<'_>| !is_number(row.get(0)) && !is_number(row.get(1));
        let is_title = |title: &Row<'_>| {
            title.filled() != row.filled()
                || title.line + 1 < row.line && rows[index - 1].line + 1 < row.line
                || index == 1 && ends_are_words(title) && is_numeric(below, 0)
        };
        return match rows[..index].iter().all(is_title) {
            true if forced => Ok(Some(index)),
            true if recurs(row, below, [0, 1]) && ends_are_words(row) => Ok(None),
            true if row.filled() == 1 || ends_are_words(row) => Ok(Some(index)),
            true if is_number(row.get(0)) && is_number(row.get(1)) => Ok(None),
            true if index > 0 || !(is_numeric(below, 0) && is_numeric(below, 1)) => Ok(None),
            true => Err(undecided(row, "it has a number beside a word over numbers")),
            false => Ok(None),
        };
    }
    Ok(None)
}

//! Steps through the rows of a block, for edge lists and for lists of pairs.

use graphsieve_graph::Node;

use super::fields::{self, BLANKS, Field, Fields};
use super::layout::Layout;
use crate::error::{ReadError, Result};
use crate::text::{Block, line_from, scan_pair};

pub(super) struct RowCursor<'a> {
    block: &'a Block,
    layout: &'a Layout,
    /// Where the current row starts, and where the next does.
    start: usize,
    end: usize,
    pub fields: Fields<'a>,
}

impl<'a> RowCursor<'a> {
    pub fn new(block: &'a Block, layout: &'a Layout) -> Self {
        Self { block, layout, start: 0, end: 0, fields: Fields::new() }
    }

    /// Takes the following rows for as long as they start with two plain integers.
    #[inline]
    pub fn scan_pairs(&mut self, pairs: &mut Vec<[Node; 2]>) {
        let (bytes, separator, mut end) = (&self.block.bytes[..], self.layout.separator, self.end);
        while let Some((pair, next)) = scan_pair(bytes, end, separator) {
            pairs.push(pair);
            end = next;
        }
        self.end = end;
    }

    /// Moves to the next row with any fields, or gives false at the end. `is_row` is asked about
    /// each line that looks like a comment.
    #[inline]
    pub fn advance(&mut self, is_row: impl Fn(&[u8]) -> Result<bool>) -> Result<bool> {
        let bytes = &self.block.bytes[..];
        while self.end < bytes.len() {
            self.start = self.end;
            if self.layout.is_comment(&bytes[self.start..]) {
                self.end += self.text().len();
                if !is_row(self.text()).map_err(|error| self.locate(error))? {
                    continue;
                }
            }
            self.split().map_err(|error| self.locate(error))?;
            if !self.fields.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline]
    fn split(&mut self) -> Result<()> {
        let (bytes, separator) = (&self.block.bytes[..], self.layout.separator);
        self.end = fields::split(bytes, self.start, separator, &mut self.fields)?;
        // Files of numbers often mix tabs and spaces.
        let numbers_and_blanks = |field: &Field<'_>| {
            field.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b' '))
                && field.contains(&b' ')
        };
        if separator == b'\t'
            && self.layout.width.is_none()
            && self.fields.iter().take(2).any(numbers_and_blanks)
        {
            self.end = fields::split(bytes, self.start, BLANKS, &mut self.fields)?;
        }
        Ok(())
    }

    /// The field in this column, which is empty if the row is shorter.
    #[inline]
    pub fn get(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(b"", |field| field)
    }

    /// The two labels, or `None` if the row repeats the header.
    #[inline]
    pub fn ends(&self) -> Result<Option<[&[u8]; 2]>> {
        let [source, target] = self.layout.ends;
        let ends = [self.get(source), self.get(target)];
        if ends.iter().any(|end| end.is_empty()) {
            let [source, target] = [source, target].map(|column| column.saturating_add(1));
            let expected = format_args!("two nodes, in columns {source} and {target}");
            return Err(ReadError::expected(expected, self.text()));
        }
        let is_header = self.layout.end_names.as_ref().is_some_and(|[source, target]| {
            ends[1] == target
                && ends[0].strip_prefix("\u{feff}".as_bytes()).unwrap_or(ends[0]) == source
        });
        Ok((!is_header).then_some(ends))
    }

    /// The row's first line.
    pub fn text(&self) -> &'a [u8] {
        line_from(&self.block.bytes, self.start)
    }

    pub fn line(&self) -> u64 {
        self.block.line_at(self.start)
    }

    pub fn locate(&self, error: ReadError) -> ReadError {
        error.at_line(self.line())
    }
}

//! Splits a row into fields. Unlike strict CSV, it allows runs of blanks as the separator, and
//! blanks around a quoted field.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memchr3};
use smallvec::SmallVec;

use crate::error::{ReadError, Result};
use crate::text::line_from;

/// The separator that stands for any run of spaces and tabs.
pub(super) const BLANKS: u8 = b' ';

pub(super) type Field<'a> = Cow<'a, [u8]>;
/// A usual row needs no allocation, which matters for the many sample rows of a small file.
pub(super) type Fields<'a> = SmallVec<[Field<'a>; 3]>;

/// Fills `fields` from the row at `position`, trimmed and unquoted, without trailing empty ones.
/// Returns where the next row starts. `bytes` must end in a line feed.
#[inline]
pub(super) fn split<'a>(
    bytes: &'a [u8],
    mut position: usize,
    separator: u8,
    fields: &mut Fields<'a>,
) -> Result<usize> {
    let is_padding = |byte: u8| byte == b' ' || (byte == b'\t' && separator != b'\t');
    let skip_padding = |at: usize| at + bytes[at..].iter().take_while(|&&b| is_padding(b)).count();
    fields.clear();
    loop {
        let start = skip_padding(position);
        let quoted = match bytes[start] {
            b'"' => {
                let close = closing_quote(bytes, start).ok_or_else(|| {
                    ReadError::expected("a closing quote", line_from(bytes, start))
                })?;
                let end = if separator == BLANKS { close + 1 } else { skip_padding(close + 1) };
                let inside = &bytes[start + 1..close];
                if bytes[end] == separator || bytes[end] == b'\n' || is_padding(bytes[end]) {
                    Some((unescape(inside.trim_ascii()), end))
                } else if inside.contains(&b'\n') {
                    return Err(ReadError::expected("a closing quote", line_from(bytes, start)));
                } else {
                    None // The quotes are part of the text, as in `"Weird Al" Yankovic`.
                }
            }
            _ => None,
        };
        let (field, end) = quoted.unwrap_or_else(|| {
            let rest = &bytes[start..];
            let length = match separator {
                BLANKS => memchr3(b' ', b'\t', b'\n', rest),
                _ => memchr2(separator, b'\n', rest),
            };
            let length = length.unwrap_or(rest.len() - 1);
            (Cow::Borrowed(rest[..length].trim_ascii()), start + length)
        });
        fields.push(field);
        position = end + 1;
        if bytes[end] == b'\n' {
            while fields.last().is_some_and(|field| field.is_empty()) {
                fields.pop();
            }
            return Ok(position);
        }
    }
}

/// The quote that closes the one at `open`, passing over doubled quotes.
fn closing_quote(bytes: &[u8], open: usize) -> Option<usize> {
    let mut position = open + 1;
    loop {
        position += memchr(b'"', &bytes[position..])?;
        if bytes.get(position + 1) != Some(&b'"') {
            return Some(position);
        }
        position += 2;
    }
}

fn unescape(inside: &[u8]) -> Field<'_> {
    if !inside.contains(&b'"') {
        return Cow::Borrowed(inside);
    }
    let mut quotes = 0;
    let is_kept = |byte: &u8| {
        quotes += usize::from(*byte == b'"');
        *byte != b'"' || quotes % 2 == 0
    };
    inside.iter().copied().filter(is_kept).collect()
}

/// Whether a field opens with a quote that these rows do not close.
pub(super) fn ends_in_quotes(bytes: &[u8], separator: u8) -> bool {
    let mut position = 0;
    while let Some(offset) = memchr(b'"', &bytes[position..]) {
        position += offset;
        let before = bytes[..position].iter().rfind(|&&byte| byte == separator || byte != b' ');
        let starts_field = |&byte: &u8| byte == separator || byte == b'\n' || byte == b'\t';
        if before.is_none_or(starts_field) {
            let Some(close) = closing_quote(bytes, position) else { return true };
            position = close;
        }
        position += 1;
    }
    false
}

//! Words and numbers in bytes.

use memchr::{memchr, memchr2};

use crate::error::{ReadError, Result, excerpt};

pub(crate) fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

pub(crate) fn starts_with_ignoring_case(bytes: &[u8], start: &str) -> bool {
    bytes.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
}

/// The line that starts at `position`, with its line feed.
pub(crate) fn line_from(bytes: &[u8], position: usize) -> &[u8] {
    let rest = &bytes[position..];
    memchr(b'\n', rest).map_or(rest, |end| &rest[..=end])
}

pub(crate) fn utf8(bytes: &[u8]) -> Result<&str> {
    str::from_utf8(bytes).map_err(|_| {
        ReadError::malformed(format_args!(
            "{} is not UTF-8; save the file as UTF-8",
            excerpt(bytes)
        ))
    })
}

/// The value of a word of digits.
#[inline]
pub(crate) fn integer(word: &[u8]) -> Option<u64> {
    let push = |value: u64, byte: &u8| {
        byte.is_ascii_digit().then_some(value.checked_mul(10)?)?.checked_add((byte - b'0').into())
    };
    word.iter().try_fold(0, push).filter(|_| !word.is_empty())
}

/// The values of a line of nothing but integers.
pub(crate) fn integers(line: &[u8]) -> Option<Vec<u64>> {
    words(line).map(integer).collect()
}

/// The value of an integer that would print back the same: no sign, no leading zero.
#[inline]
pub(crate) fn plain_integer(word: &[u8]) -> Option<u64> {
    integer(word).filter(|_| word[0] != b'0' || word.len() == 1)
}

pub(crate) fn real(word: &[u8]) -> Option<f64> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// Reads a plain integer of up to 9 digits at `position`. Returns it and the position after it.
///
/// Eight digits are taken at once, so near the end of `bytes` this gives up; callers fall back
/// on the general path.
#[inline(always)]
pub(crate) fn scan_integer(bytes: &[u8], position: usize) -> Option<(u32, usize)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let window: &[u8; 9] = bytes.get(position..)?.first_chunk()?;
    let digits = u64::from_le_bytes(*window.first_chunk()?) ^ (ONES * 0x30);
    // A byte over 9 gets its top bit set. A carry can only spoil bytes after the first such.
    let others = (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80);
    let length = others.trailing_zeros() as usize / 8;
    if length == 0 || (window[0] == b'0' && length > 1) {
        return None;
    }
    let mut value = digits << (64 - 8 * length);
    value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = (value.wrapping_mul(10_000 << 32 | 1) >> 32) as u32;
    if length == 8 && window[8].is_ascii_digit() {
        return Some((value * 10 + u32::from(window[8] - b'0'), position + 9));
    }
    Some((value, position + length))
}

/// Reads the usual line: two integers and a separator, then perhaps more columns without quotes.
/// Returns the integers and the start of the next line, or `None` for any other line.
#[inline(always)]
pub(crate) fn scan_pair(bytes: &[u8], position: usize, separator: u8) -> Option<([u32; 2], usize)> {
    let separates = |byte: u8| byte == separator || (byte == b'\t' && separator == b' ');
    let (u, end) = scan_integer(bytes, position)?;
    if !separates(*bytes.get(end)?) {
        return None;
    }
    let (v, end) = scan_integer(bytes, end + 1)?;
    let line_end = match *bytes.get(end..)? {
        [b'\n', ..] => end,
        [b' ', b'\n', ..] => end + 1,
        [byte, ..] if separates(byte) => {
            Some(end + memchr2(b'\n', b'"', &bytes[end..])?).filter(|&at| bytes[at] == b'\n')?
        }
        _ => return None,
    };
    Some(([u, v], line_end + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn scanning_agrees_with_parsing(digits in "[0-9]{0,9}", after: u8) {
            prop_assume!(!after.is_ascii_digit());
            let bytes = [digits.as_bytes(), &[after], b"123456789"].concat();
            let expected = plain_integer(digits.as_bytes()).map(|n| (n as u32, digits.len()));
            prop_assert_eq!(scan_integer(&bytes, 0), expected);
        }
    }
}

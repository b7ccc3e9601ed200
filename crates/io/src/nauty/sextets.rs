//! Six bits a character, high bit first, and the size that starts each line.

use std::io::{self, Write};

use crate::error::{ReadError, Result};

pub(super) const BIAS: u8 = 63;
const LONG: u8 = 126;

#[inline]
pub(super) fn check(text: &[u8]) -> Result<()> {
    if text.iter().fold(0, |all, byte| all | byte.wrapping_sub(BIAS)) < 64 {
        return Ok(());
    }
    Err(foreign_character(text))
}

#[cold]
pub(super) fn foreign_character(text: &[u8]) -> ReadError {
    let byte = text.iter().find(|byte| byte.wrapping_sub(BIAS) >= 64).copied().unwrap_or_default();
    ReadError::malformed(format_args!(
        "expected graph6 or sparse6, which use the characters `?` to `~`, found `{}`{}",
        byte.escape_ascii(),
        if byte == b'&' { " (digraph6 is not supported)" } else { "" }
    ))
}

/// The number of nodes, in 1, 4 or 8 characters, and the rest of the line.
#[inline]
pub(super) fn split_size(line: &[u8]) -> Result<(u64, &[u8])> {
    let (digits, body) = match line {
        [first @ BIAS..LONG, body @ ..] => return Ok(((first - BIAS).into(), body)),
        [LONG, LONG, rest @ ..] => rest.split_at_checked(6),
        [LONG, rest @ ..] => rest.split_at_checked(3),
        _ => line.split_at_checked(1),
    }
    .ok_or_else(|| ReadError::expected("the number of nodes", line))?;
    check(digits)?;
    Ok((digits.iter().fold(0, |size, digit| size << 6 | u64::from(digit - BIAS)), body))
}

/// Packs bits into the characters of one line.
pub(super) struct SextetWriter<W> {
    output: W,
    pending: Vec<u8>,
    bits: u64,
    bit_count: u32,
}

impl<W: Write> SextetWriter<W> {
    pub fn start(output: W, prefix: &[u8], nodes: usize) -> io::Result<Self> {
        let mut writer = Self { output, pending: prefix.to_vec(), bits: 0, bit_count: 0 };
        let (marks, width) = match nodes {
            0..=62 => (0, 6),
            63..=258_047 => (1, 18),
            _ => (2, 36),
        };
        writer.pending.extend(&[LONG; 2][..marks]);
        writer.push(nodes as u64, width)?;
        Ok(writer)
    }

    /// Appends the low `width` bits of `value`, at most 58.
    #[inline]
    pub fn push(&mut self, value: u64, width: u32) -> io::Result<()> {
        self.bits = self.bits << width | value;
        self.bit_count += width;
        while self.bit_count >= 6 {
            self.bit_count -= 6;
            self.pending.push(BIAS + (self.bits >> self.bit_count & 63) as u8);
        }
        if self.pending.len() >= 1 << 16 {
            self.output.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }

    /// How many bits would complete the last character.
    pub fn spare_bits(&self) -> u32 {
        (6 - self.bit_count) % 6
    }

    pub fn finish(mut self, padding: u64) -> io::Result<()> {
        self.push(padding, self.spare_bits())?;
        self.pending.push(b'\n');
        self.output.write_all(&self.pending)
    }
}

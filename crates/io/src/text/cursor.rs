use std::io::{self, BufRead, Read};

use super::Lines;
use crate::error::{ReadError, Result};

/// A position in a stream of lines, for formats whose tokens pay no heed to line ends.
pub(crate) struct Cursor<'a> {
    lines: Lines<'a>,
    /// How far the position is past that of `lines`, which counts line ends only when asked.
    ahead: usize,
    /// How many more bytes a reader through [`BufRead`] may take before [`Cursor::allow`] is called.
    allowance: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        Self { lines, ahead: 0, allowance: 0 }
    }

    /// Bounds the next item of a parser that would buffer any number of lines.
    #[inline]
    pub fn allow(&mut self, bytes: usize) {
        self.allowance = bytes;
    }

    /// Some of the bytes that follow, up to a line feed. Empty only at the end of the stream.
    #[inline(always)]
    pub fn rest(&mut self) -> Result<&[u8]> {
        if self.ahead == self.lines.ready().len() {
            self.refill()?;
        }
        Ok(&self.lines.ready()[self.ahead..])
    }

    #[cold]
    fn refill(&mut self) -> Result<()> {
        self.lines.skip(std::mem::take(&mut self.ahead));
        self.lines.fill()
    }

    /// Consumes this many bytes of the [`rest`](Self::rest).
    #[inline]
    pub fn take_bytes(&mut self, length: usize) -> &[u8] {
        self.ahead += length;
        &self.lines.ready()[self.ahead - length..self.ahead]
    }

    /// The number of the line that holds the position, or of the last line at the end.
    pub fn line(&mut self) -> u64 {
        self.lines.skip(std::mem::take(&mut self.ahead));
        self.lines.current_line()
    }
}

/// A fault of the stream comes wrapped in an [`io::Error`].
impl BufRead for Cursor<'_> {
    #[inline(always)]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.allowance == 0 {
            let cause =
                "a tag, text or comment is longer than a line may be; `--max-line` lifts this";
            return Err(io::Error::other(ReadError::limit(cause)));
        }
        self.rest().map_err(io::Error::other)
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.allowance = self.allowance.saturating_sub(length);
        self.ahead += length;
    }
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}

use std::io::{self, Read};

use memchr::{memchr, memchr_iter, memrchr2};

use crate::decompress::Bytes;
use crate::error::{ReadError, Result};

/// Reads start small, so that a tiny file costs no large allocation.
const FIRST_READ: usize = 1 << 13;
/// A block and its parsed edges fit in a core's own cache.
const LARGEST_READ: usize = 1 << 18;

/// Whole lines, each ending in a line feed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Block {
    pub bytes: Vec<u8>,
    pub first_line: u64,
}

impl Block {
    /// The number of the line that holds this position.
    pub fn line_at(&self, position: usize) -> u64 {
        self.first_line + count_lines(&self.bytes[..position])
    }
}

/// The first lines of a file, not yet consumed.
#[derive(Clone, Copy)]
pub(crate) struct Sample<'a> {
    pub bytes: &'a [u8],
    /// Whether the file ends with them.
    pub is_whole: bool,
}

impl<'a> Sample<'a> {
    pub fn lines(self) -> impl Iterator<Item = &'a [u8]> {
        self.bytes.split_inclusive(|&byte| byte == b'\n')
    }
}

/// Cuts a stream into lines or blocks of lines, whatever its line ends.
///
/// A bare CR becomes LF, and the CR of CRLF a space, so parsers meet only LF and no byte moves.
pub(crate) struct Lines<'a> {
    source: Bytes<'a>,
    /// Consumed up to `start`, whole lines up to `ready`, then the start of a line.
    buffer: Vec<u8>,
    start: usize,
    ready: usize,
    next_line: u64,
    read_size: usize,
    max_line: usize,
    ended: bool,
    /// Reported once the lines before it are consumed.
    fault: Option<ReadError>,
}

impl<'a> Lines<'a> {
    pub fn new(source: Bytes<'a>, max_line: usize) -> Self {
        Self {
            source,
            buffer: Vec::new(),
            start: 0,
            ready: 0,
            next_line: 1,
            read_size: FIRST_READ,
            max_line,
            ended: false,
            fault: None,
        }
    }

    /// The number of the last line consumed, or 1 before the first.
    pub fn last_line(&self) -> u64 {
        (self.next_line - 1).max(1)
    }

    /// The number of the line that is next, or of the last line if there is none.
    pub(super) fn current_line(&self) -> u64 {
        if self.ended && self.ready().is_empty() { self.last_line() } else { self.next_line }
    }

    /// The whole lines that are read but not consumed.
    #[inline]
    pub(super) fn ready(&self) -> &[u8] {
        &self.buffer[self.start..self.ready]
    }

    /// Looks ahead at enough lines, past any comments, to tell the format and layout.
    pub fn sample(&mut self) -> Result<Sample<'_>> {
        const ROWS: usize = 50;
        const MOST_BYTES: usize = 1 << 22;
        let is_row = |line: &&[u8]| !matches!(line, [b'#' | b'%' | b'\n', ..] | [b'c', b' ', ..]);
        loop {
            let wanted = if self.ended { 1 } else { ROWS };
            let rows = self.ahead().lines().filter(is_row).take(wanted).count();
            if self.ended || rows == ROWS || self.ready > MOST_BYTES {
                // A stream's reader still wants the lines before a fault; a fragment is useless.
                if let Some(fault) = self.fault.take_if(|_| rows == 0) {
                    return Err(fault.at_line(self.next_line));
                }
                return Ok(self.ahead());
            }
            self.read_more();
        }
    }

    fn ahead(&self) -> Sample<'_> {
        let is_whole = self.ended && self.fault.is_none();
        Sample { bytes: self.ready(), is_whole }
    }

    /// Consumes this many bytes of the sample.
    pub fn skip(&mut self, length: usize) {
        self.next_line += count_lines(&self.buffer[self.start..][..length]);
        self.start += length;
    }

    /// The next line without surrounding space, left unconsumed.
    pub fn peek_line(&mut self) -> Result<Option<&[u8]>> {
        Ok(self.line_length()?.map(|length| self.buffer[self.start..][..length].trim_ascii()))
    }

    /// The next line without surrounding space, and its number.
    pub fn next_line(&mut self) -> Result<Option<(u64, &[u8])>> {
        let Some(length) = self.line_length()? else { return Ok(None) };
        self.start += length;
        self.next_line += 1;
        Ok(Some((self.next_line - 1, self.buffer[self.start - length..self.start].trim_ascii())))
    }

    fn line_length(&mut self) -> Result<Option<usize>> {
        self.fill()?;
        Ok(memchr(b'\n', self.ready()).map(|end| end + 1))
    }

    /// Replaces `block` with the next lines, reusing its allocation. False at the end.
    pub fn next_block(&mut self, block: &mut Block) -> Result<bool> {
        self.fill()?;
        block.bytes.clear();
        block.bytes.extend_from_slice(&self.buffer[self.ready..]);
        std::mem::swap(&mut block.bytes, &mut self.buffer);
        block.bytes.truncate(self.ready);
        block.bytes.drain(..self.start);
        block.first_line = self.next_line;
        self.next_line += count_lines(&block.bytes);
        (self.start, self.ready) = (0, 0);
        Ok(!block.bytes.is_empty())
    }

    /// Like [`next_block`](Self::next_block), but stops before a line that starts with `marker`.
    pub fn next_block_before(&mut self, marker: u8, block: &mut Block) -> Result<bool> {
        self.fill()?;
        let ahead = self.ready();
        let line_start = |at: usize| {
            let indent = ahead[..at].iter().rev().take_while(|&&b| b == b' ' || b == b'\t').count();
            (at == indent || ahead[at - indent - 1] == b'\n').then_some(at - indent)
        };
        let length = memchr_iter(marker, ahead).find_map(line_start).unwrap_or(ahead.len());
        block.bytes.clear();
        block.bytes.extend_from_slice(&ahead[..length]);
        block.first_line = self.next_line;
        self.skip(length);
        Ok(length > 0)
    }

    /// Makes a line ready, unless the stream has ended.
    pub(super) fn fill(&mut self) -> Result<()> {
        if self.start == self.ready {
            self.buffer.drain(..self.start);
            (self.start, self.ready) = (0, 0);
            while self.ready == 0 && !self.ended {
                self.read_more();
            }
            if let Some(fault) = self.fault.take_if(|_| self.ready == 0) {
                return Err(fault.at_line(self.next_line));
            }
        }
        Ok(())
    }

    fn read_more(&mut self) {
        let old_length = self.buffer.len();
        let wanted = self.read_size;
        self.read_size = (wanted * 4).min(LARGEST_READ);
        self.buffer.resize(old_length + wanted, 0);
        let mut length = old_length;
        while length < self.buffer.len() && !self.ended {
            match self.source.read(&mut self.buffer[length..]) {
                Ok(0) => self.ended = true,
                Ok(count) => length += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.ended, self.fault) = (true, Some(error.into())),
            }
        }
        self.buffer.truncate(length);
        let unfinished = length > self.ready && self.buffer[length - 1] != b'\n';
        if self.ended && self.fault.is_none() && unfinished {
            self.buffer.push(b'\n');
        }

        // A final CR waits for the next read, which may start with its LF.
        let searched = old_length.saturating_sub(1).max(self.ready);
        let end = self.buffer.len() - usize::from(self.buffer[searched..].ends_with(b"\r"));
        let fresh = &self.buffer[searched..end];
        let first_end = memchr::memchr2(b'\n', b'\r', fresh).unwrap_or(fresh.len());
        if searched + first_end - self.ready > self.max_line {
            let limit = self.max_line;
            let cause = format!("the line is longer than {limit} bytes; `--max-line` lifts this");
            (self.ended, self.fault) = (true, Some(ReadError::limit(cause)));
        } else if let Some(last) = memrchr2(b'\n', b'\r', fresh) {
            self.ready = searched + last + 1;
            replace_returns(&mut self.buffer[searched..self.ready]);
        }
    }
}

fn replace_returns(lines: &mut [u8]) {
    const STEP: usize = 64;
    if memchr(b'\r', lines).is_none() {
        return;
    }
    // Fixed-size steps over a copy of the following bytes let this compile to vector code.
    for start in (0..lines.len()).step_by(STEP) {
        let mut following = [0; STEP];
        match lines[start + 1..].first_chunk() {
            Some(whole) => following = *whole,
            None => following[..lines.len() - start - 1].copy_from_slice(&lines[start + 1..]),
        }
        for (byte, next) in lines[start..].iter_mut().zip(following) {
            let replacement = if next == b'\n' { b' ' } else { b'\n' };
            *byte = if *byte == b'\r' { replacement } else { *byte };
        }
    }
}

fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

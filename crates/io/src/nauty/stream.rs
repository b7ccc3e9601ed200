use std::collections::BTreeSet;

use graphsieve_graph::Node;
use memchr::{memchr, memchr_iter};

use super::{decode, graph6, sextets, sparse6};
use crate::error::{ReadError, Result};
use crate::text::{Block, Lines, line_from};
use crate::{Format, GraphFile, Limits};

/// Incremental lines grow when written in full, so their blocks are cut again at this size.
const EXPANDED_BYTES: usize = 1 << 18;

/// Consecutive lines of a [`LineStream`], up to about 256 KiB unless one line is longer.
#[derive(Debug, Clone, Default)]
pub struct LineBlock(Block);

impl LineBlock {
    /// Each graph's line number and text, without blank lines, headers or line ends.
    /// Every line can be decoded alone: incremental sparse6 comes written out in full.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let (bytes, mut start) = (&self.0.bytes[..], 0);
        let lines = memchr_iter(b'\n', bytes)
            .map(move |end| graph_text(&bytes[std::mem::replace(&mut start, end + 1)..end]));
        (self.0.first_line..).zip(lines).filter(|(_, line)| !line.is_empty())
    }
}

#[inline]
fn graph_text(line: &[u8]) -> &[u8] {
    match line {
        [b':'..=b'~', .., b'?'..=b'~'] if line[0] != b'>' => line,
        _ => {
            let line = line.trim_ascii();
            let mut headers = [&b">>graph6<<"[..], b">>sparse6<<"].into_iter();
            let text = headers.find_map(|header| line.strip_prefix(header)).unwrap_or(line);
            if text.starts_with(b"#") { b"" } else { text }
        }
    }
}

/// A graph6 or sparse6 file, read in constant memory: graph by graph as an iterator, or as blocks
/// of raw lines for other threads to decode.
pub struct LineStream<'a> {
    lines: Lines<'a>,
    format: Format,
    name: String,
    limits: Limits,
    /// Lines that are read but not handed out, from `position` on.
    pending: Block,
    position: usize,
    /// The last graph handed out, in full, which an incremental line would change.
    previous: Vec<u8>,
}

impl<'a> LineStream<'a> {
    pub(crate) fn new(lines: Lines<'a>, format: Format, name: &str, limits: Limits) -> Self {
        let (pending, previous) = Default::default();
        Self { lines, format, name: name.to_owned(), limits, pending, position: 0, previous }
    }

    /// The format of the first line. Later lines may be in either.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The file's name, for [`ReadError::in_file`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The limits that the stream was opened with, for [`decode`].
    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Replaces `block` with the next lines, reusing its allocation. Returns false at the end.
    /// An error comes only after every line before it has been handed out.
    pub fn next_block(&mut self, block: &mut LineBlock) -> Result<bool> {
        self.fill(&mut block.0).map_err(|error| error.in_file(&self.name))
    }

    fn fill(&mut self, block: &mut Block) -> Result<bool> {
        if !self.has_pending()? {
            return Ok(false);
        }
        block.bytes.clear();
        if self.position == 0 && memchr(b';', &self.pending.bytes).is_none() {
            std::mem::swap(block, &mut self.pending);
            let mut texts = block.bytes.rsplit(|&byte| byte == b'\n').map(graph_text);
            if let Some(last) = texts.find(|text| !text.is_empty()) {
                last.clone_into(&mut self.previous);
            }
            return Ok(true);
        }
        block.first_line = self.pending.first_line;
        while self.position < self.pending.bytes.len() && block.bytes.len() < EXPANDED_BYTES {
            let before = (self.position, self.pending.first_line);
            match self.advance() {
                Ok(true) => block.bytes.extend(&self.previous),
                Ok(false) => {}
                Err(error) if block.bytes.is_empty() => return Err(error),
                Err(_) => {
                    (self.position, self.pending.first_line) = before;
                    break;
                }
            }
            block.bytes.push(b'\n');
        }
        Ok(true)
    }

    fn has_pending(&mut self) -> Result<bool> {
        if self.position < self.pending.bytes.len() {
            return Ok(true);
        }
        self.position = 0;
        self.pending.bytes.clear();
        self.lines.next_block(&mut self.pending)
    }

    /// Consumes one pending line. If it holds a graph, that becomes `previous`.
    fn advance(&mut self) -> Result<bool> {
        let (line, number) =
            (line_from(&self.pending.bytes, self.position), self.pending.first_line);
        self.position += line.len();
        self.pending.first_line += 1;
        match graph_text(line) {
            [] => return Ok(false),
            [b';', changes @ ..] => {
                let changed = apply(&self.previous, changes, &self.limits);
                self.previous = changed.map_err(|error| error.at_line(number))?;
            }
            text => text.clone_into(&mut self.previous),
        }
        Ok(true)
    }

    fn next_graph(&mut self) -> Result<Option<GraphFile>> {
        while self.has_pending()? {
            let number = self.pending.first_line;
            if self.advance()? {
                let file = decode(&self.previous, &self.limits);
                return file.map(Some).map_err(|error| error.at_line(number));
            }
        }
        Ok(None)
    }
}

impl Iterator for LineStream<'_> {
    type Item = Result<GraphFile>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_graph().map_err(|error| error.in_file(&self.name)).transpose()
    }
}

/// The sparse6 line of `previous` with each edge of `changes` added or removed.
fn apply(previous: &[u8], changes: &[u8], limits: &Limits) -> Result<Vec<u8>> {
    if previous.is_empty() {
        return Err(ReadError::malformed("an incremental sparse6 line needs a graph before it"));
    }
    let sparse = previous.strip_prefix(b":");
    let (nodes, body) = sextets::split_size(sparse.unwrap_or(previous))?;
    limits.admit_nodes(nodes, usize::MAX)?;
    let mut edges = BTreeSet::new();
    let add = |u: Node, v: Node| _ = edges.insert((v, u));
    match sparse {
        Some(_) => sparse6::each_edge(nodes, body, add)?,
        None => graph6::each_edge(nodes, body, add)?,
    }
    sparse6::each_edge(nodes, changes, |u, v| _ = edges.remove(&(v, u)) || edges.insert((v, u)))?;
    let mut line = Vec::new();
    sparse6::write_edges(nodes as usize, edges.into_iter(), &mut line)?;
    line.pop();
    Ok(line)
}

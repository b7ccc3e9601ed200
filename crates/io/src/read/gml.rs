//! GML: nested lists of keys and values, of which `graph`, `node` and `edge` matter.

use std::borrow::Cow;
use std::io::BufRead;

use graphsieve_graph::Direction;
use memchr::memchr;

use super::named_nodes::Document;
use crate::error::{ReadError, Result};
use crate::text::{Cursor, Lines, line_from, utf8};
use crate::{Format, GraphFile, ReadOptions};

struct Parser<'a> {
    cursor: Cursor<'a>,
    options: &'a ReadOptions,
    /// The last token, which after [`Parser::pair`] is the value without its quotes.
    token: Vec<u8>,
    document: Document,
    directed: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Graph,
    Directed,
    Node,
    Edge,
    Id,
    Label,
    Name,
    Weight,
    Source,
    Target,
    Other,
}

enum Value {
    Scalar,
    /// The opening bracket has been consumed.
    List,
}

pub(crate) fn read(lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let (cursor, (token, document)) = (Cursor::new(lines), Default::default());
    let mut parser = Parser { cursor, options, token, document, directed: false };
    parser.read_file().map_err(|error| error.or_at_line(parser.cursor.line()))?;
    let direction = if parser.directed { options.direction } else { Direction::Either };
    parser.document.finish(Format::Gml, direction, options)
}

impl Parser<'_> {
    fn read_file(&mut self) -> Result<()> {
        let mut found = false;
        while let Some(pair) = self.pair(0)? {
            match pair {
                (Key::Graph, Value::List) if found => {
                    let cause = "the file holds several graphs; save each in a file of its own";
                    return Err(ReadError::ambiguous(cause));
                }
                (Key::Graph, Value::List) => {
                    found = true;
                    self.read_graph()?;
                }
                (_, Value::List) => self.skip_list(1)?,
                (_, Value::Scalar) => {}
            }
        }
        if found { Ok(()) } else { Err(ReadError::expected("`graph [`", b"")) }
    }

    fn read_graph(&mut self) -> Result<()> {
        let (mut node_values, mut edge_values) = Default::default();
        while let Some(pair) = self.pair(1)? {
            match pair {
                (Key::Directed, Value::Scalar) => self.directed = self.token != b"0",
                (Key::Node, Value::List) => {
                    let keys = [Key::Id, Key::Label, Key::Name, Key::Weight];
                    let [id, label, name, weight] = self.fields(keys, &mut node_values)?;
                    let id = id.ok_or_else(|| ReadError::malformed("the node has no `id`"))?;
                    let node = self.document.declare(&decode_id(id)?)?;
                    if let Some(name) = label.or(name).filter(|_| !self.options.verbatim_labels) {
                        self.document.name(node, decode(name)?.into_owned());
                    }
                    if let Some(weight) = weight {
                        self.document.weigh(node, &decode(weight)?);
                    }
                }
                (Key::Edge, Value::List) => {
                    let [Some(source), Some(target)] =
                        self.fields([Key::Source, Key::Target], &mut edge_values)?
                    else {
                        return Err(ReadError::malformed("the edge lacks `source` or `target`"));
                    };
                    let ends = [decode_id(source)?, decode_id(target)?];
                    self.document.join([&ends[0], &ends[1]], || self.cursor.line(), false)?;
                }
                (_, Value::List) => self.skip_list(2)?,
                (_, Value::Scalar) => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of a node or edge, and gives the values of these keys, kept in `values`.
    fn fields<'v, const N: usize>(
        &mut self,
        keys: [Key; N],
        values: &'v mut [Vec<u8>; N],
    ) -> Result<[Option<&'v [u8]>; N]> {
        let mut found = [false; N];
        while let Some((key, value)) = self.pair(2)? {
            match (value, keys.iter().position(|&wanted| wanted == key)) {
                (Value::List, _) => self.skip_list(3)?,
                (Value::Scalar, Some(index)) => {
                    std::mem::swap(&mut values[index], &mut self.token);
                    found[index] = true;
                }
                (Value::Scalar, None) => {}
            }
        }
        Ok(std::array::from_fn(|index| found[index].then_some(&values[index][..])))
    }

    fn skip_list(&mut self, outer_depth: usize) -> Result<()> {
        let mut depth = outer_depth;
        while depth >= outer_depth {
            self.options.limits.admit_depth(depth)?;
            match self.pair(depth)? {
                Some((_, Value::List)) => depth += 1,
                Some(_) => {}
                None => depth -= 1,
            }
        }
        Ok(())
    }

    /// The next key and the kind of its value, or `None` where the list at this depth ends.
    fn pair(&mut self, depth: usize) -> Result<Option<(Key, Value)>> {
        let key = match next_word(&mut self.cursor)? {
            b"" if depth == 0 => return Ok(None),
            b"]" if depth > 0 => return Ok(None),
            b"" => {
                return Err(ReadError::malformed("the file ends before `]`; it may be truncated"));
            }
            b"graph" => Key::Graph,
            b"directed" => Key::Directed,
            b"node" => Key::Node,
            b"edge" => Key::Edge,
            b"id" => Key::Id,
            b"label" => Key::Label,
            b"name" => Key::Name,
            b"weight" => Key::Weight,
            b"source" => Key::Source,
            b"target" => Key::Target,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => Key::Other,
            other => return Err(ReadError::expected("a key", other)),
        };
        self.token.clear();
        match next_word(&mut self.cursor)? {
            b"[" => return Ok(Some((key, Value::List))),
            other @ (b"" | b"]") => return Err(ReadError::expected("a value", other)),
            b"\"" => self.read_string()?,
            word => self.token.extend_from_slice(word),
        }
        Ok(Some((key, Value::Scalar)))
    }

    /// Reads up to the closing quote, which may be lines away.
    fn read_string(&mut self) -> Result<()> {
        let mut first_line = None;
        loop {
            let rest = self.cursor.rest()?;
            if let Some(length) = memchr(b'"', rest) {
                self.token.extend_from_slice(&rest[..length]);
                self.cursor.consume(length + 1);
                return Ok(());
            }
            let length = rest.len();
            self.token.extend_from_slice(rest);
            let line = *first_line.get_or_insert_with(|| self.cursor.line());
            if length == 0 || self.token.len() > self.options.limits.line_bytes {
                return Err(ReadError::expected("a closing quote", &self.token).at_line(line));
            }
            self.cursor.consume(length);
        }
    }
}

/// A bracket, an opening quote or a word; empty at the end.
#[inline(always)]
fn next_word<'c>(cursor: &'c mut Cursor<'_>) -> Result<&'c [u8]> {
    loop {
        let rest = cursor.rest()?;
        let text = rest.trim_ascii_start();
        let space = rest.len() - text.len();
        let ends_word = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b']');
        let length = match text {
            [] if space > 0 => {
                cursor.consume(space);
                continue;
            }
            [b'#', ..] => {
                let comment = line_from(text, 0).len();
                cursor.consume(space + comment);
                continue;
            }
            [b'[' | b']' | b'"', ..] => 1,
            _ => text.iter().position(ends_word).unwrap_or(text.len()),
        };
        return Ok(&cursor.take_bytes(space + length)[space..]);
    }
}

/// Resolves entities. Writers often leave a bare `&`, so text that does not parse stays as it is.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = utf8(bytes)?;
    Ok(quick_xml::escape::unescape(text).unwrap_or(Cow::Borrowed(text)))
}

/// Like [`decode`], but quick for the numbers that nearly all ids are.
#[inline]
fn decode_id(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if bytes.iter().all(u8::is_ascii_alphanumeric) {
        return Ok(Cow::Borrowed(bytes));
    }
    Ok(Cow::Owned(decode(bytes)?.into_owned().into_bytes()))
}

//! GML: nested lists of keys and values, of which `graph`, `node` and `edge` matter.

use std::borrow::Cow;

use graphsieve_graph::Direction;
use memchr::{memchr, memchr2};

use super::named_nodes::{Document, line_at};
use crate::error::{ReadError, Result};
use crate::text::utf8;
use crate::{Format, GraphFile, ReadOptions};

struct Parser<'a> {
    text: &'a [u8],
    position: usize,
    options: &'a ReadOptions,
    document: Document,
    directed: bool,
}

enum Value<'a> {
    Scalar(&'a [u8]),
    /// The opening bracket has been consumed.
    List,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<GraphFile> {
    let document = Document::default();
    let mut parser = Parser { text, position: 0, options, document, directed: false };
    parser.read_file().map_err(|error| error.at_line(line_at(text, parser.position)))?;
    let direction = if parser.directed { options.direction } else { Direction::Either };
    parser.document.finish(text, Format::Gml, direction, options)
}

impl<'a> Parser<'a> {
    fn read_file(&mut self) -> Result<()> {
        let mut found = false;
        while let Some(pair) = self.pair(0)? {
            match pair {
                (b"graph", Value::List) if found => {
                    let cause = "the file holds several graphs; save each in a file of its own";
                    return Err(ReadError::ambiguous(cause));
                }
                (b"graph", Value::List) => {
                    found = true;
                    self.read_graph()?;
                }
                (_, Value::List) => self.skip_list(1)?,
                (_, Value::Scalar(_)) => {}
            }
        }
        if found { Ok(()) } else { Err(ReadError::expected("`graph [`", b"")) }
    }

    fn read_graph(&mut self) -> Result<()> {
        while let Some(pair) = self.pair(1)? {
            let start = self.position;
            match pair {
                (b"directed", Value::Scalar(flag)) => self.directed = flag != b"0",
                (b"node", Value::List) => {
                    let [id, label, name, weight] =
                        self.fields([b"id", b"label", b"name", b"weight"])?;
                    let id = id.ok_or_else(|| ReadError::malformed("the node has no `id`"))?;
                    let node = self.document.declare(&decode(id)?, start)?;
                    if let Some(name) = label.or(name).filter(|_| !self.options.verbatim_labels) {
                        self.document.name(node, decode(name)?.into_owned());
                    }
                    if let Some(weight) = weight {
                        self.document.weigh(node, &decode(weight)?);
                    }
                }
                (b"edge", Value::List) => {
                    let [Some(source), Some(target)] = self.fields([b"source", b"target"])? else {
                        return Err(ReadError::malformed("the edge lacks `source` or `target`"));
                    };
                    self.document.join([&decode(source)?, &decode(target)?], start, false)?;
                }
                (_, Value::List) => self.skip_list(2)?,
                (_, Value::Scalar(_)) => {}
            }
        }
        Ok(())
    }

    /// Reads the rest of a node or edge, and gives the values of these keys.
    fn fields<const N: usize>(&mut self, keys: [&[u8]; N]) -> Result<[Option<&'a [u8]>; N]> {
        let mut values = [None; N];
        while let Some((key, value)) = self.pair(2)? {
            match (value, keys.iter().position(|&wanted| wanted == key)) {
                (Value::List, _) => self.skip_list(3)?,
                (Value::Scalar(value), Some(index)) => values[index] = Some(value),
                (Value::Scalar(_), None) => {}
            }
        }
        Ok(values)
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

    /// The next key and value, or `None` where the list at this depth ends.
    fn pair(&mut self, depth: usize) -> Result<Option<(&'a [u8], Value<'a>)>> {
        let key = match self.token()? {
            b"" if depth == 0 => return Ok(None),
            b"]" if depth > 0 => return Ok(None),
            b"" => {
                return Err(ReadError::malformed("the file ends before `]`; it may be truncated"));
            }
            key @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => key,
            other => return Err(ReadError::expected("a key", other)),
        };
        let value = match self.token()? {
            b"[" => Value::List,
            other @ (b"" | b"]") => return Err(ReadError::expected("a value", other)),
            [b'"', quoted @ .., b'"'] => Value::Scalar(quoted),
            word => Value::Scalar(word),
        };
        Ok(Some((key, value)))
    }

    /// A bracket, a quoted string or a word; empty at the end.
    fn token(&mut self) -> Result<&'a [u8]> {
        let mut rest = self.text[self.position..].trim_ascii_start();
        while rest.starts_with(b"#") {
            rest = rest[memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..].trim_ascii_start();
        }
        self.position = self.text.len() - rest.len();
        let ends_word = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b'[' | b']');
        let length = match rest {
            [b'[' | b']', ..] => 1,
            [b'"', inside @ ..] => {
                2 + memchr(b'"', inside)
                    .ok_or_else(|| ReadError::expected("a closing quote", rest))?
            }
            _ => rest.iter().position(ends_word).unwrap_or(rest.len()),
        };
        self.position += length;
        Ok(&rest[..length])
    }
}

/// Resolves entities. Writers often leave a bare `&`, so text that does not parse stays as it is.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = utf8(bytes)?;
    Ok(quick_xml::escape::unescape(text).unwrap_or(Cow::Borrowed(text)))
}

//! GraphML. Nested graphs are flattened; attributes other than names and weights are ignored.

use std::borrow::Cow;
use std::collections::HashMap;

use graphsieve_graph::{Direction, Node};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::named_nodes::Document;
use crate::error::{ReadError, Result};
use crate::text::{Cursor, Lines};
use crate::{Format, GraphFile, ReadOptions};

/// A node attribute that matters.
#[derive(Clone, Copy)]
enum Meaning {
    Name,
    Weight,
}

/// An element that is open.
#[derive(Clone, Copy)]
enum Open {
    Root,
    Graph { directed: bool },
    Node(Node),
    Data(Node, Meaning),
    Other,
}

struct Parser<'a> {
    reader: Reader<Cursor<'a>>,
    options: &'a ReadOptions,
    keys: HashMap<String, Meaning>,
    open: Vec<Open>,
    found_graph: bool,
    document: Document,
}

pub(crate) fn read(lines: Lines<'_>, options: &ReadOptions) -> Result<GraphFile> {
    let mut reader = Reader::from_reader(Cursor::new(lines));
    reader.config_mut().trim_text_start = true;
    let (keys, open, document) = Default::default();
    let mut parser = Parser { reader, options, keys, open, found_graph: false, document };
    parser.read_file().map_err(|error| error.or_at_line(parser.reader.get_mut().line()))?;
    parser.document.finish(Format::GraphMl, options.direction, options)
}

impl Parser<'_> {
    fn read_file(&mut self) -> Result<()> {
        let (mut buffer, mut value_buffer) = (Vec::new(), Vec::new());
        loop {
            buffer.clear();
            self.reader.get_mut().allow(self.options.limits.line_bytes);
            match self.reader.read_event_into(&mut buffer).map_err(unreadable)? {
                Event::Start(tag) => match self.start(&tag)? {
                    Open::Data(node, meaning) => {
                        value_buffer.clear();
                        let text = self.reader.read_text_into(tag.name(), &mut value_buffer);
                        self.describe(node, meaning, text.map_err(unreadable)?.trim())?;
                    }
                    element => {
                        self.open.push(element);
                        self.options.limits.admit_depth(self.open.len())?;
                    }
                },
                Event::Empty(tag) => _ = self.start(&tag)?,
                Event::End(_) => _ = self.open.pop(),
                Event::Eof if !self.open.is_empty() => {
                    let cause = "the file ends inside an element; it may be truncated";
                    return Err(ReadError::malformed(cause));
                }
                Event::Eof if self.found_graph => return Ok(()),
                Event::Eof => return Err(ReadError::expected("`<graph>`", b"")),
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: &BytesStart<'_>) -> Result<Open> {
        let name = tag.local_name().into_inner();
        let lacking = |what| ReadError::malformed(format_args!("`<{name}>` lacks {what}"));
        Ok(match (self.open.last().copied(), name) {
            (None, "graphml") => Open::Root,
            (None, _) => return Err(ReadError::expected("`<graphml>`", name.as_bytes())),
            (Some(Open::Root), "key") => {
                let [id, title] = attributes(tag, ["id", "attr.name"])?;
                let meaning = match &title.unwrap_or_default().to_lowercase()[..] {
                    "name" | "label" => Some(Meaning::Name),
                    "weight" => Some(Meaning::Weight),
                    _ => None,
                };
                self.keys.extend(id.map(String::from).zip(meaning));
                Open::Other
            }
            (Some(Open::Root), "graph") if self.found_graph => {
                let cause = "the file holds several graphs; save each in a file of its own";
                return Err(ReadError::ambiguous(cause));
            }
            (Some(_), "graph") => {
                self.found_graph = true;
                let [default] = attributes(tag, ["edgedefault"])?;
                Open::Graph { directed: default.as_deref() != Some("undirected") }
            }
            (Some(Open::Graph { .. }), "node") => {
                let [Some(id)] = attributes(tag, ["id"])? else { return Err(lacking("an id")) };
                Open::Node(self.document.declare(id.as_bytes())?)
            }
            (Some(Open::Graph { directed }), "edge") => {
                let [Some(source), Some(target), own] =
                    attributes(tag, ["source", "target", "directed"])?
                else {
                    return Err(lacking("a source or a target"));
                };
                let directed = own.map_or(directed, |flag| flag == "true" || flag == "1");
                let mirror = !directed && self.options.direction == Direction::Both;
                let line = || self.reader.get_mut().line();
                self.document.join([source.as_bytes(), target.as_bytes()], line, mirror)?;
                Open::Other
            }
            (Some(Open::Graph { .. }), "hyperedge") => {
                return Err(ReadError::malformed("a hyperedge has no place in a simple graph"));
            }
            (Some(Open::Node(node)), "data") => {
                let [key] = attributes(tag, ["key"])?;
                let meaning = key.and_then(|key| self.keys.get(&*key));
                meaning.map_or(Open::Other, |&meaning| Open::Data(node, meaning))
            }
            _ => Open::Other,
        })
    }

    /// Takes in a node's attribute, as the file spelled it.
    fn describe(&mut self, node: Node, meaning: Meaning, raw: &str) -> Result<()> {
        let value = match raw.strip_prefix("<![CDATA[").and_then(|r| r.strip_suffix("]]>")) {
            Some(literal) => Cow::Borrowed(literal),
            None => quick_xml::escape::unescape(raw).map_err(invalid)?,
        };
        match meaning {
            Meaning::Name => self.document.name(node, value.into_owned()),
            Meaning::Weight => self.document.weigh(node, &value),
        }
        Ok(())
    }
}

fn attributes<'t, const N: usize>(
    tag: &'t BytesStart<'_>,
    names: [&str; N],
) -> Result<[Option<Cow<'t, str>>; N]> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(invalid)?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
            values[index] =
                Some(match attribute.value.bytes().all(|b| b.is_ascii_alphanumeric()) {
                    true => attribute.value,
                    false => {
                        attribute.normalized_value(XmlVersion::Implicit1_0).map_err(invalid)?
                    }
                });
        }
    }
    Ok(values)
}

fn unreadable(error: quick_xml::Error) -> ReadError {
    let fault = match &error {
        quick_xml::Error::Io(error) => error.get_ref().and_then(|e| e.downcast_ref()).cloned(),
        quick_xml::Error::Encoding(_) => {
            Some(ReadError::malformed("the text is not UTF-8; save the file as UTF-8"))
        }
        _ => None,
    };
    fault.unwrap_or_else(|| invalid(error))
}

fn invalid(error: impl std::fmt::Display) -> ReadError {
    ReadError::malformed(format_args!("the XML is malformed or truncated: {error}"))
}

//! GraphML. Nested graphs are flattened; attributes other than names and weights are ignored.

use std::borrow::Cow;
use std::collections::HashMap;

use graphsieve_graph::{Direction, Node};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::named_nodes::{Document, line_at};
use crate::error::{ReadError, Result};
use crate::text::utf8;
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
    Graph {
        directed: bool,
    },
    Node(Node),
    /// A node's attribute, whose text starts at this position.
    Data(Node, Meaning, usize),
    Other,
}

struct Parser<'a> {
    options: &'a ReadOptions,
    keys: HashMap<String, Meaning>,
    open: Vec<Open>,
    found_graph: bool,
    document: Document,
}

pub(crate) fn read(text: &[u8], options: &ReadOptions) -> Result<GraphFile> {
    let xml = str::from_utf8(text).map_err(|error| {
        let cause = "the text is not UTF-8; save the file as UTF-8";
        ReadError::malformed(cause).at_line(line_at(text, error.valid_up_to()))
    })?;
    let (keys, open, document) = Default::default();
    let mut parser = Parser { options, keys, open, found_graph: false, document };
    let mut reader = Reader::from_str(xml);
    loop {
        let start = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Eof) if !parser.open.is_empty() => {
                Err(ReadError::malformed("the file ends inside an element; it may be truncated"))
            }
            Ok(Event::Eof) if !parser.found_graph => Err(ReadError::expected("`<graph>`", b"")),
            Ok(Event::Eof) => break,
            Ok(Event::Start(tag)) => {
                parser.start(&tag, reader.buffer_position() as usize).and_then(|element| {
                    parser.open.push(element);
                    options.limits.admit_depth(parser.open.len())
                })
            }
            Ok(Event::Empty(tag)) => parser.start(&tag, start).map(drop),
            Ok(Event::End(_)) => parser.end(&text[..start]),
            Ok(_) => Ok(()),
            Err(error) => Err(invalid(error)),
        };
        outcome.map_err(|error| error.at_line(line_at(text, start)))?;
    }
    parser.document.finish(text, Format::GraphMl, options.direction, options)
}

impl Parser<'_> {
    fn start(&mut self, tag: &BytesStart<'_>, position: usize) -> Result<Open> {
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
                Open::Node(self.document.declare(&id, position)?)
            }
            (Some(Open::Graph { directed }), "edge") => {
                let [Some(source), Some(target), own] =
                    attributes(tag, ["source", "target", "directed"])?
                else {
                    return Err(lacking("a source or a target"));
                };
                let directed = own.map_or(directed, |flag| flag == "true" || flag == "1");
                let mirror = !directed && self.options.direction == Direction::Both;
                self.document.join([&source, &target], position, mirror)?;
                Open::Other
            }
            (Some(Open::Graph { .. }), "hyperedge") => {
                return Err(ReadError::malformed("a hyperedge has no place in a simple graph"));
            }
            (Some(Open::Node(node)), "data") => {
                let [key] = attributes(tag, ["key"])?;
                let meaning = key.and_then(|key| self.keys.get(&*key));
                meaning.map_or(Open::Other, |&meaning| Open::Data(node, meaning, position))
            }
            _ => Open::Other,
        })
    }

    /// Closes an element, given the document up to its end tag.
    fn end(&mut self, before: &[u8]) -> Result<()> {
        if let Some(Open::Data(node, meaning, start)) = self.open.pop() {
            let raw = utf8(&before[start..])?.trim();
            let value = match raw.strip_prefix("<![CDATA[").and_then(|r| r.strip_suffix("]]>")) {
                Some(literal) => Cow::Borrowed(literal),
                None => quick_xml::escape::unescape(raw).map_err(invalid)?,
            };
            match meaning {
                Meaning::Name => self.document.name(node, value.into_owned()),
                Meaning::Weight => self.document.weigh(node, &value),
            }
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
            let value = attribute.normalized_value(XmlVersion::Implicit1_0);
            values[index] = Some(value.map_err(invalid)?);
        }
    }
    Ok(values)
}

fn invalid(error: impl std::fmt::Display) -> ReadError {
    ReadError::malformed(format_args!("the XML is malformed or truncated: {error}"))
}

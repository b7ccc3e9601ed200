//! Printing: the shared buffer, JSON objects written as they grow, and lists of node sets.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::ops::ControlFlow;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use graphsieve::{Label, Labels, Node, Status};
use serde::Serialize;

/// Standard output, buffered. `main` flushes it.
pub fn lock() -> MutexGuard<'static, BufWriter<Stdout>> {
    static OUTPUT: LazyLock<Mutex<BufWriter<Stdout>>> =
        LazyLock::new(|| Mutex::new(BufWriter::with_capacity(1 << 16, io::stdout())));
    OUTPUT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Writes a line to standard error, which unlike `eprintln!` may be closed.
pub fn note(text: impl Display) {
    _ = writeln!(io::stderr(), "{text}");
}

/// A JSON object on one line, written field by field so that a long list need not be stored.
pub struct Object<W> {
    output: W,
    separator: &'static [u8],
}

impl<W: Write> Object<W> {
    pub fn new(output: W) -> Self {
        Self { output, separator: b"{\"" }
    }

    /// Starts a field whose value the caller writes.
    pub fn key(&mut self, name: &str) -> io::Result<&mut W> {
        self.output.write_all(std::mem::replace(&mut self.separator, b",\""))?;
        self.output.write_all(name.as_bytes())?;
        self.output.write_all(b"\":")?;
        Ok(&mut self.output)
    }

    pub fn field(&mut self, name: &str, value: impl Serialize) -> io::Result<&mut Self> {
        serde_json::to_writer(self.key(name)?, &value)?;
        Ok(self)
    }

    pub fn nodes(&mut self, name: &str, nodes: &[Node], labels: &Labels) -> io::Result<&mut Self> {
        write_json_nodes(self.key(name)?, nodes, labels)?;
        Ok(self)
    }

    pub fn end(&mut self) -> io::Result<()> {
        self.output.write_all(b"}\n")
    }
}

fn write_json_nodes(output: &mut impl Write, nodes: &[Node], labels: &Labels) -> io::Result<()> {
    output.write_all(b"[")?;
    for (at, &node) in nodes.iter().enumerate() {
        if at > 0 {
            output.write_all(b",")?;
        }
        match labels.get(node) {
            Label::Text(text) => serde_json::to_writer(&mut *output, text)?,
            Label::Number(number) => {
                output.write_all(b"\"")?;
                output.write_all(itoa::Buffer::new().format(number).as_bytes())?;
                output.write_all(b"\"")?;
            }
        }
    }
    output.write_all(b"]")
}

/// A label for a person, in quotes if it could pass for several or would upset the layout.
pub fn legible(label: impl Display) -> String {
    let text = label.to_string();
    let is_plain = !text.is_empty() && !text.contains(|c: char| c == ',' || c.is_control());
    if is_plain { text } else { format!("{text:?}") }
}

/// The ending of a noun that follows this count.
pub fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// One set for a person to read, on an indented line.
pub fn write_set(
    output: &mut impl Write,
    names: impl ExactSizeIterator<Item = impl Display>,
) -> io::Result<()> {
    const NAMES_SHOWN: usize = 200;
    let hidden = names.len().saturating_sub(NAMES_SHOWN);
    let shown: Vec<String> = names.take(NAMES_SHOWN).map(legible).collect();
    let has_spaces = shown.iter().any(|name| name.contains(char::is_whitespace));
    write!(output, "  {}", shown.join(if has_spaces { ", " } else { " " }))?;
    if hidden > 0 {
        write!(output, " ... and {hidden} more nodes; --json lists them all")?;
    }
    writeln!(output)
}

/// What a status means, as a phrase. `bound` reads like "at most 12".
pub fn proof(status: Status, bound: impl Display) -> String {
    match status {
        Status::Optimal => "proven optimal".to_owned(),
        _ => format!("not proven ({}); the optimum is {bound}", reason(status)),
    }
}

pub fn reason(status: Status) -> &'static str {
    match status {
        Status::Optimal => "complete",
        Status::TimeLimit => "time limit reached",
        Status::Cancelled => "interrupted",
        Status::Truncated => "stopped at --limit",
        Status::Heuristic => "heuristic",
    }
}

/// An answer that starts with a list of sets. JSON gets every set as it comes; a person gets the
/// first few in sorted order, after the totals.
pub struct SetList<'a, W> {
    object: Object<W>,
    json: bool,
    labels: &'a Labels,
    /// The JSON key, or `None` if only totals are wanted.
    key: Option<&'a str>,
    shown: BTreeSet<Vec<Node>>,
    len: u64,
    failure: Option<io::Error>,
}

pub const SETS_SHOWN: usize = 10;

impl<'a, W: Write> SetList<'a, W> {
    pub fn new(output: W, json: bool, key: Option<&'a str>, labels: &'a Labels) -> Self {
        let (object, shown) = (Object::new(output), BTreeSet::new());
        Self { object, json, labels, key, shown, len: 0, failure: None }
    }

    /// Adds a set unless it is empty, and breaks once the output has failed.
    pub fn push(&mut self, nodes: &[Node]) -> ControlFlow<()> {
        let Some(key) = self.key.filter(|_| !nodes.is_empty()) else {
            return ControlFlow::Continue(());
        };
        if !self.json {
            if self.shown.len() < SETS_SHOWN
                || self.shown.last().is_some_and(|last| nodes < &last[..])
            {
                self.shown.insert(nodes.to_vec());
            }
            if self.shown.len() > SETS_SHOWN {
                self.shown.pop_last();
            }
        } else if let Err(failure) = self.write(key, nodes) {
            self.failure = Some(failure);
            return ControlFlow::Break(());
        }
        self.len += 1;
        ControlFlow::Continue(())
    }

    fn write(&mut self, key: &str, nodes: &[Node]) -> io::Result<()> {
        match self.len {
            0 => self.object.key(key)?.write_all(b"[")?,
            _ => self.object.output.write_all(b",")?,
        }
        write_json_nodes(&mut self.object.output, nodes, self.labels)
    }

    /// Ends the answer with more JSON fields, or with a headline above the sets.
    pub fn finish(
        mut self,
        fields: impl FnOnce(&mut Object<W>) -> io::Result<()>,
        headline: impl FnOnce() -> String,
    ) -> io::Result<()> {
        self.failure.map_or(Ok(()), Err)?;
        if self.json {
            match self.key {
                Some(key) if self.len == 0 => self.object.key(key)?.write_all(b"[]")?,
                Some(_) => self.object.output.write_all(b"]")?,
                None => {}
            }
            fields(&mut self.object)?;
            return self.object.end();
        }
        let output = &mut self.object.output;
        writeln!(output, "{}", headline())?;
        for set in &self.shown {
            write_set(output, set.iter().map(|&node| self.labels.get(node)))?;
        }
        write_rest(output, self.len)
    }
}

/// Says how to get the sets beyond the first few.
pub fn write_rest(output: &mut impl Write, total: u64) -> io::Result<()> {
    match total.saturating_sub(SETS_SHOWN as u64) {
        0 => Ok(()),
        hidden => writeln!(output, "  ... and {hidden} more; --json lists them all"),
    }
}

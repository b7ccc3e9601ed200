//! From a path or a stream of bytes to the reader for its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use graphsieve_graph::{Labels, Node};

use crate::decompress::{self, Unpacked};
use crate::error::{ReadError, Result};
use crate::nauty::LineStream;
use crate::read::{dimacs, dimacs_binary, gml, graphml, matrix_market, metis, pajek};
use crate::text::Lines;
use crate::{Format, GraphFile, ReadOptions, detect, table};

/// Reads the one graph in a file of any [`Format`], compressed or not.
///
/// ```no_run
/// let file = graphsieve_io::read("web-Stanford.mtx.gz")?;
/// println!("{} nodes, {} edges", file.graph.node_count(), file.graph.edge_count());
/// # Ok::<(), graphsieve_io::ReadError>(())
/// ```
pub fn read(path: impl AsRef<Path>) -> Result<GraphFile> {
    ReadOptions::new().read(path)
}

/// Reads a table with two of `labels` in each row, and gives their nodes in the order of the rows.
///
/// Like an edge list it may be compressed, and have any separator, comments and a header.
/// `name` stands in errors. An unknown label is an error that gives it with its line.
///
/// ```
/// let labels = graphsieve_graph::Labels::from_texts(["Ada", "Grace"]);
/// let table = "from;to\nGrace;Ada\nAda;Ada\n";
/// assert_eq!(graphsieve_io::read_pairs(table.as_bytes(), "-", &labels)?, [(1, 0), (0, 0)]);
/// # Ok::<(), graphsieve_io::ReadError>(())
/// ```
pub fn read_pairs(
    bytes: impl Read + Send,
    name: &str,
    labels: &Labels,
) -> Result<Vec<(Node, Node)>> {
    let options = ReadOptions::new();
    let pairs = decompress::unpack(Box::new(bytes), &options).and_then(|unpacked| {
        let lines = Lines::new(Box::new(unpacked.source), options.limits.line_bytes);
        table::pairs::read(lines, labels)
    });
    pairs.map_err(|error| error.in_file(name))
}

/// The graphs of a file, in order: many in graph6 and sparse6, and otherwise one.
///
/// A bad line in a stream gives an error in its place, after the graphs before it.
pub enum Graphs<'a> {
    /// The graph of a format that holds one, until it is taken.
    Single(Option<Box<GraphFile>>),
    /// A graph6 or sparse6 stream, which can also hand out raw lines.
    Stream(Box<LineStream<'a>>),
}

impl Iterator for Graphs<'_> {
    type Item = Result<GraphFile>;

    fn next(&mut self) -> Option<Self::Item> {
        match self {
            Self::Single(file) => file.take().map(|file| Ok(*file)),
            Self::Stream(stream) => stream.next(),
        }
    }
}

impl ReadOptions {
    /// Reads the one graph in a file. A stream of several graphs is an error.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<GraphFile> {
        only_graph(self.open(&path)?, &path.as_ref().to_string_lossy())
    }

    /// Like [`read`](Self::read), from any bytes. `name` stands in errors, and its extension
    /// helps to tell the format.
    pub fn read_from(&self, bytes: impl Read + Send, name: &str) -> Result<GraphFile> {
        only_graph(self.open_from(bytes, name)?, name)
    }

    /// Opens a file that may hold many graphs. A format that holds one is read at once.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Graphs<'static>> {
        let name = path.as_ref().to_string_lossy();
        let file = File::open(&path).map_err(|error| ReadError::from(error).in_file(&name))?;
        self.open_from(file, &name)
    }

    /// Like [`open`](Self::open), from any bytes, such as [`std::io::stdin`].
    ///
    /// ```
    /// let graphs = graphsieve_io::ReadOptions::new().open_from(&b"Bw\nC~\n"[..], "-")?;
    /// let edges: Vec<usize> = graphs.map(|file| file.unwrap().graph.edge_count()).collect();
    /// assert_eq!(edges, [3, 6]);
    /// # Ok::<(), graphsieve_io::ReadError>(())
    /// ```
    pub fn open_from<'a>(&self, bytes: impl Read + Send + 'a, name: &str) -> Result<Graphs<'a>> {
        let unpacked = decompress::unpack(Box::new(bytes), self).map_err(|e| e.in_file(name))?;
        let name = match &unpacked.member {
            Some(member) => format!("{name}/{member}"),
            None => name.to_owned(),
        };
        self.dispatch(unpacked, &name).map_err(|error| error.in_file(&name))
    }

    fn dispatch<'a>(&self, unpacked: Unpacked<'a>, name: &str) -> Result<Graphs<'a>> {
        let Unpacked { source, member } = unpacked;
        let known = match self.format {
            Some(format) => Some(format),
            None => detect::from_bytes(source.head(), name)?,
        };
        known.map_or(Ok(()), |format| self.check_fit(format))?;
        let mut file = if known == Some(Format::DimacsBinary) {
            dimacs_binary::read(source, self)?
        } else {
            let mut lines = Lines::new(Box::new(source), self.limits.line_bytes);
            let format = match known {
                Some(format) => format,
                None => detect::from_lines(lines.sample()?, name, self)?,
            };
            self.check_fit(format)?;
            match format {
                Format::Graph6 | Format::Sparse6 => {
                    let stream = LineStream::new(lines, format, name, self.limits);
                    return Ok(Graphs::Stream(Box::new(stream)));
                }
                Format::Dimacs | Format::Pace => dimacs::read(lines, self)?,
                Format::MatrixMarket => matrix_market::read(lines, self)?,
                Format::Metis => metis::read(lines, self)?,
                Format::Pajek => pajek::read(lines, self)?,
                Format::Gml => gml::read(lines, self)?,
                Format::GraphMl => graphml::read(lines, self)?,
                _ => table::read(lines, self)?,
            }
        };
        if let Some(member) = member {
            file.assume(format!("the archive's graph is {member:?}"));
        }
        Ok(Graphs::Single(Some(Box::new(file))))
    }
}

fn only_graph(mut graphs: Graphs<'_>, name: &str) -> Result<GraphFile> {
    let error = match (graphs.next().transpose()?, graphs.next().transpose()?) {
        (Some(file), None) => return Ok(file),
        (None, _) => ReadError::malformed("the file holds no graph"),
        _ => ReadError::ambiguous("expected one graph, but the file holds several, one a line"),
    };
    Err(error.in_file(name))
}

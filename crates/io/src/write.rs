use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use graphsieve_graph::save::write_atomically;
use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Label, Labels, Node};

use crate::dictionary::{BATCH, Texts};
use crate::format::{COMPRESSED_EXTENSIONS, content_extension};
use crate::{Format, NodeWeights, WriteError, nauty};

/// Writes a graph as an edge list, DIMACS, PACE, METIS, Matrix Market, graph6 or sparse6.
///
/// No format loses an isolated node: an edge list holds it as a loop, which readers drop while
/// keeping the node. Only edge lists hold labels, and only DIMACS and METIS hold weights; the
/// others number the nodes in order of id. Takes O(n + m) time, or O(n²) for graph6.
///
/// ```
/// # use graphsieve_io::{Format, Writer};
/// let graph = graphsieve_graph::Graph::from_edges(3, [(0, 1)]).unwrap();
/// let mut text = Vec::new();
/// Writer::new(&graph).write_to(&mut text, Format::Dimacs)?;
/// assert_eq!(text, b"p edge 3 1\ne 1 2\n");
/// # Ok::<(), graphsieve_io::WriteError>(())
/// ```
#[derive(Debug, Clone, Copy)]
#[must_use]
pub struct Writer<'a> {
    graph: &'a Graph,
    labels: Option<&'a Labels>,
    weights: Option<&'a NodeWeights>,
    format: Option<Format>,
    separator: Option<u8>,
}

impl<'a> Writer<'a> {
    /// A writer that numbers the nodes.
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, labels: None, weights: None, format: None, separator: None }
    }

    /// Names the nodes of an edge list.
    pub fn labels(self, labels: &'a Labels) -> Self {
        Self { labels: Some(labels), ..self }
    }

    /// Weighs the nodes in DIMACS or METIS.
    pub fn weights(self, weights: &'a NodeWeights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Makes [`write`](Self::write) use this format, whatever the extension.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Writes a file in the format of its extension, with gzip if it ends in `.gz`. An edge list
    /// in `.csv` or `.tsv` gets that separator and a header. A failure leaves the old file whole.
    pub fn write(self, path: impl AsRef<Path>) -> Result<(), WriteError> {
        let path = path.as_ref();
        let format = self.format.or_else(|| Format::from_path(path)).ok_or_else(|| {
            unsupported("the extension names no format; use .txt, .csv, .clq, .mtx, .g6 or .s6")
        })?;
        let writer = Self { separator: Self::separator_for(path), ..self };
        Self::write_file(path, |output| writer.write_to(output, format))
    }

    /// The separator that a `.csv` or `.tsv` path asks for, looking past a compression's extension.
    pub fn separator_for(path: &Path) -> Option<u8> {
        match &*content_extension(path)? {
            "csv" => Some(b','),
            "tsv" => Some(b'\t'),
            _ => None,
        }
    }

    /// Writes any content as [`write`](Self::write) does: atomically, and with gzip if the path
    /// ends in `.gz`. Use it to put many graphs in one graph6 or sparse6 file.
    pub fn write_file<E: From<io::Error>>(
        path: &Path,
        content: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<(), E> {
        match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "gz" => write_atomically(path, |file| {
                let mut gzip = io::BufWriter::new(GzEncoder::new(file, Compression::new(2)));
                content(&mut gzip)?;
                gzip.into_inner().map_err(io::Error::from)?.finish()?;
                Ok(())
            }),
            other if COMPRESSED_EXTENSIONS.contains(&other) => {
                let cause = format!(".{other} is read but not written; use .gz");
                Err(io::Error::new(io::ErrorKind::Unsupported, cause).into())
            }
            _ => write_atomically(path, |file| content(file)),
        }
    }

    /// Writes to any stream, in large pieces. Repeated calls make a graph6 or sparse6 stream.
    pub fn write_to(self, output: impl Write, format: Format) -> Result<(), WriteError> {
        let (graph, nodes, edges) = (self.graph, self.graph.node_count(), self.graph.edge_count());
        self.check(format)?;
        let mut text = Text { output, pending: Vec::new() };
        match format {
            Format::Graph6 => nauty::write_graph6(graph, &mut text.output)?,
            Format::Sparse6 => nauty::write_sparse6(graph, &mut text.output)?,
            Format::EdgeList => self.edge_list(&mut text)?,
            Format::Dimacs => {
                writeln!(text.pending, "p edge {nodes} {edges}")?;
                for node in graph.nodes().filter(|_| self.weights.is_some()) {
                    write!(text.pending, "n {} ", node + 1)?;
                    self.weight(node, &mut text.pending)?;
                    text.end_line()?;
                }
                self.numbered_edges(b"e ", &mut text)?;
            }
            Format::Pace => {
                writeln!(text.pending, "p td {nodes} {edges}")?;
                self.numbered_edges(b"", &mut text)?;
            }
            Format::MatrixMarket => {
                writeln!(text.pending, "%%MatrixMarket matrix coordinate pattern symmetric")?;
                writeln!(text.pending, "{nodes} {nodes} {edges}")?;
                for (u, v) in graph.edges() {
                    text.pair(v + 1, b' ', u + 1)?;
                }
            }
            Format::Metis => self.metis(&mut text)?,
            _ => {
                return Err(unsupported(format!(
                    "{format} is read but not written; use edge-list, dimacs, pace, metis, \
                     matrix-market, graph6 or sparse6"
                )));
            }
        }
        Ok(text.output.write_all(&text.pending)?)
    }

    fn check(&self, format: Format) -> Result<(), WriteError> {
        /// The most nodes whose graph6 line the reader takes by default.
        const GRAPH6_NODES: usize = 56_000;
        let nodes = self.graph.node_count();
        let weight_count = self.weights.map(|weights| match weights {
            NodeWeights::Integer(weights) => weights.len(),
            NodeWeights::Real(weights) => weights.len(),
        });
        if [self.labels.map(Labels::len), weight_count].iter().flatten().any(|&n| n != nodes) {
            Err(unsupported(format!("the labels or weights are not one for each of {nodes} nodes")))
        } else if format == Format::EdgeList && nodes == 0 {
            Err(unsupported("an edge list cannot hold a graph without nodes; use dimacs"))
        } else if format == Format::Graph6 && nodes > GRAPH6_NODES {
            let megabytes = nodes as u64 * nodes as u64 / 12_000_000;
            Err(unsupported(format!("{nodes} nodes take {megabytes} MB in graph6; use sparse6")))
        } else {
            Ok(())
        }
    }

    fn weight(&self, node: Node, output: &mut Vec<u8>) -> io::Result<()> {
        match self.weights {
            Some(NodeWeights::Integer(weights)) => write!(output, "{}", weights[node as usize]),
            Some(NodeWeights::Real(weights)) => write!(output, "{:?}", weights[node as usize]),
            None => Ok(()),
        }
    }

    fn numbered_edges(&self, tag: &[u8], text: &mut Text<impl Write>) -> io::Result<()> {
        self.graph.edges().try_for_each(|(u, v)| {
            text.pending.extend(tag);
            text.pair(u + 1, b' ', v + 1)
        })
    }

    fn metis(&self, text: &mut Text<impl Write>) -> io::Result<()> {
        let (graph, flags) = (self.graph, if self.weights.is_some() { 10 } else { 0 });
        writeln!(text.pending, "{} {} {flags}", graph.node_count(), graph.edge_count())?;
        for u in graph.nodes() {
            self.weight(u, &mut text.pending)?;
            for (index, &v) in graph.neighbors(u).iter().enumerate() {
                text.pending.extend((index > 0 || flags > 0).then_some(b' '));
                text.number(v + 1);
            }
            text.end_line()?;
        }
        Ok(())
    }

    fn edge_list(&self, text: &mut Text<impl Write>) -> Result<(), WriteError> {
        let label = |node: Node| self.labels.map_or(Label::Number(node.into()), |l| l.get(node));
        let labels = || self.graph.nodes().map(label);
        if let Some(label) = labels().find(|label| match label {
            Label::Text(text) => {
                text.is_empty() || text.trim() != *text || text.contains(['\r', '\0'])
            }
            Label::Number(_) => false,
        }) {
            let cause = format!("an edge list cannot keep the label {:?}", label.to_string());
            return Err(unsupported(cause + "; use dimacs, which numbers the nodes"));
        }
        // Bare rows of increasing numbers are what other programs expect, and never ambiguous.
        let bare = matches!(label(0), Label::Number(_)) && labels().is_sorted();
        let separator = self.separator.unwrap_or(if bare { b' ' } else { b'\t' });
        if separator != b' ' {
            // An edge that spells the header would be ambiguous.
            let has_source = labels().any(|label| label == Label::Text("source"));
            let (source, target) = if has_source { ("from", "to") } else { ("source", "target") };
            writeln!(text.pending, "{source}{}{target}", separator as char)?;
        }
        if let Label::Text(_) = label(0) {
            return Ok(self.named_rows(labels(), separator, text)?);
        }
        let number = |node| if let Label::Number(number) = label(node) { number } else { 0 };
        Ok(self.each_row(|u, v| text.pair(number(u), separator, number(v)))?)
    }

    fn named_rows(
        &self,
        labels: impl Iterator<Item = Label<'a>>,
        separator: u8,
        text: &mut Text<impl Write>,
    ) -> io::Result<()> {
        let mut fields = Texts::default();
        labels.for_each(|label| fields.push(label.field(self.separator.is_some()).as_bytes()));
        // Loading a batch of names before copying any lets their cache misses overlap.
        let (mut batch, mut found) = (Vec::new(), Vec::new());
        let mut write = |batch: &mut Vec<[Node; 2]>| {
            found.extend(
                batch.drain(..).map(|[u, v]| [fields.get(u as usize), fields.get(v as usize)]),
            );
            found.iter().for_each(|[_, target]| prefetch(target, 0));
            found.drain(..).try_for_each(|[source, target]| {
                text.pending.extend_from_slice(source);
                text.pending.push(separator);
                text.pending.extend_from_slice(target);
                text.end_line()
            })
        };
        self.each_row(|u, v| {
            batch.push([u, v]);
            if batch.len() == BATCH { write(&mut batch) } else { Ok(()) }
        })?;
        write(&mut batch)
    }

    /// Visits each edge, and a loop on each isolated node.
    fn each_row(&self, mut visit: impl FnMut(Node, Node) -> io::Result<()>) -> io::Result<()> {
        self.graph.nodes().try_for_each(|u| {
            let row = self.graph.neighbors(u);
            let later = if row.is_empty() { &[u] } else { &row[row.partition_point(|&v| v < u)..] };
            later.iter().try_for_each(|&v| visit(u, v))
        })
    }
}

fn unsupported(cause: impl Into<String>) -> WriteError {
    WriteError::Unsupported(cause.into())
}

/// Lines on their way to a stream.
struct Text<W> {
    output: W,
    pending: Vec<u8>,
}

impl<W: Write> Text<W> {
    #[inline]
    fn number(&mut self, number: impl itoa::Integer) {
        self.pending.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }

    #[inline]
    fn pair<N: itoa::Integer>(&mut self, first: N, separator: u8, second: N) -> io::Result<()> {
        self.number(first);
        self.pending.push(separator);
        self.number(second);
        self.end_line()
    }

    #[inline]
    fn end_line(&mut self) -> io::Result<()> {
        self.pending.push(b'\n');
        if self.pending.len() >= 1 << 16 {
            self.output.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }
}

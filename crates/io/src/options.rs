use graphsieve_graph::{Direction, MAX_NODES};

use crate::Format;
use crate::error::{ReadError, Result};

/// A column of an edge list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Column {
    /// The column with this name in the header, in any case.
    Name(String),
    /// The column at this position, from 0.
    Index(usize),
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.to_owned())
    }
}

impl From<usize> for Column {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// Bounds that keep a small or damaged file from taking much time or memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// How many nodes a file may declare beyond the two that each of its edges accounts for.
    /// The default is 20 million.
    pub declared_nodes: usize,
    /// The longest line, GML string, or GraphML tag, text or comment. The default is 256 MiB.
    pub line_bytes: usize,
    /// The largest zip archive, as it is held in memory. The default is 4 GiB.
    pub archive_bytes: u64,
    /// The deepest nesting in GML and GraphML. The default is 1,000.
    pub nesting: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            declared_nodes: 20_000_000,
            line_bytes: 256 << 20,
            archive_bytes: 4 << 30,
            nesting: 1000,
        }
    }
}

impl Limits {
    /// Admits a declared number of nodes, given how many edges came with it.
    pub(crate) fn admit_nodes(&self, declared: u64, edges: usize) -> Result<usize> {
        if declared > MAX_NODES as u64 {
            return Err(ReadError::limit(format_args!(
                "the file declares {declared} nodes, but a graph has at most {MAX_NODES}"
            )));
        }
        if declared as usize > self.declared_nodes.saturating_add(edges.saturating_mul(2)) {
            return Err(ReadError::limit(format_args!(
                "the file declares {declared} nodes for {edges} edges, past the limit of {} nodes \
                 without an edge; `--max-nodes` lifts it",
                self.declared_nodes
            )));
        }
        Ok(declared as usize)
    }

    pub(crate) fn admit_depth(&self, depth: usize) -> Result<()> {
        if depth > self.nesting {
            let limit = self.nesting;
            return Err(ReadError::limit(format_args!("the nesting is deeper than {limit}")));
        }
        Ok(())
    }
}

/// How to read a file. By default, everything is worked out from the file itself.
///
/// Error messages name each option as the command line spells it: `--header` for
/// [`header`](Self::header), and so on.
///
/// ```
/// # use graphsieve_io::ReadOptions;
/// let table = "score,bait,prey\n0.9,TP53,MDM2\n0.2,TP53,ACTB\n";
/// let options = ReadOptions::new().columns("bait", "prey").min_score(0.7);
/// let file = options.read_from(table.as_bytes(), "screen.csv")?;
/// assert_eq!((file.graph.node_count(), file.graph.edge_count()), (3, 1));
/// # Ok::<(), graphsieve_io::ReadError>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct ReadOptions {
    pub(crate) format: Option<Format>,
    pub(crate) direction: Direction,
    pub(crate) header: Option<bool>,
    pub(crate) separator: Option<u8>,
    pub(crate) columns: Option<[Column; 2]>,
    pub(crate) score_column: Option<Column>,
    pub(crate) min_score: Option<f64>,
    pub(crate) bipartite: bool,
    pub(crate) verbatim_labels: bool,
    pub(crate) member: Option<String>,
    pub(crate) limits: Limits,
}

impl ReadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this format, whatever the file looks like.
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Whether an edge needs an arc in either direction (the default) or in both.
    /// An edge that the file declares undirected counts as both.
    pub fn direction(self, direction: Direction) -> Self {
        Self { direction, ..self }
    }

    /// Whether an edge list starts with a header: column names, or its numbers of nodes and edges.
    pub fn header(self, present: bool) -> Self {
        Self { header: Some(present), ..self }
    }

    /// What separates an edge list's columns. A space stands for any run of spaces and tabs.
    pub fn separator(self, separator: u8) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// The columns of an edge list that hold the two ends.
    pub fn columns(self, source: impl Into<Column>, target: impl Into<Column>) -> Self {
        Self { columns: Some([source.into(), target.into()]), ..self }
    }

    /// Keeps only the edges whose score is at least this, in an edge list, a Matrix Market file
    /// or a Pajek file. The nodes of the other edges stay.
    pub fn min_score(self, threshold: f64) -> Self {
        Self { min_score: Some(threshold), ..self }
    }

    /// The column that [`min_score`](Self::min_score) looks at. The default is the one named like
    /// a score or weight, or else the third.
    pub fn score_column(self, column: impl Into<Column>) -> Self {
        Self { score_column: Some(column.into()), ..self }
    }

    /// Takes an edge list's two columns as separate sets of nodes, labelled `left:` and `right:`.
    /// A KONECT file that says `% bip` is always read so.
    pub fn bipartite(self, bipartite: bool) -> Self {
        Self { bipartite, ..self }
    }

    /// Takes the ids in the edges as the labels, exactly as spelled: `7`, `07` and `7.0` are three
    /// nodes, and the names that Pajek, GML and GraphML attach to ids are ignored.
    pub fn verbatim_labels(self, verbatim_labels: bool) -> Self {
        Self { verbatim_labels, ..self }
    }

    /// The file to read in a zip archive that holds several.
    pub fn member(self, name: impl Into<String>) -> Self {
        Self { member: Some(name.into()), ..self }
    }

    /// Replaces the default limits.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Refuses options that would otherwise be silently ignored.
    pub(crate) fn check_fit(&self, format: Format) -> Result<()> {
        let scored = matches!(format, Format::EdgeList | Format::MatrixMarket | Format::Pajek);
        let for_tables = self.columns.is_some() || self.score_column.is_some() || self.bipartite;
        let cause = match self.min_score {
            Some(threshold) if threshold.is_nan() => "`--min-score` must be a number".into(),
            Some(_) if !scored => format!("`--min-score` does not apply to the {format} format"),
            None if self.score_column.is_some() => "`--score-column` needs `--min-score`".into(),
            _ if for_tables && format != Format::EdgeList => {
                format!("options about columns apply to edge lists, not to the {format} format")
            }
            _ => return Ok(()),
        };
        Err(ReadError::ambiguous(cause))
    }
}

use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A graph file format. It prints as, and parses from, its [name](Format::name).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// One edge a row: SNAP, KONECT, CSV, TSV.
    EdgeList,
    /// Matrix Market.
    MatrixMarket,
    /// DIMACS text, with `p`, `e` and `n` lines.
    Dimacs,
    /// DIMACS binary: a text preamble and the lower triangle.
    DimacsBinary,
    /// METIS adjacency lists.
    Metis,
    /// The `.gr` files of the PACE challenges.
    Pace,
    /// nauty's graph6, one graph a line.
    Graph6,
    /// nauty's sparse6, one graph a line.
    Sparse6,
    /// Pajek `.net`.
    Pajek,
    /// The Graph Modelling Language.
    Gml,
    /// GraphML.
    GraphMl,
}

/// A name that is not a [`Format`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("unknown format {0:?}; the formats are {names}", names = Format::ALL.map(Format::name).join(", "))]
pub struct UnknownFormat(String);

pub(crate) const COMPRESSED_EXTENSIONS: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

impl Format {
    /// Every format.
    pub const ALL: [Self; 11] = [
        Self::EdgeList,
        Self::MatrixMarket,
        Self::Dimacs,
        Self::DimacsBinary,
        Self::Metis,
        Self::Pace,
        Self::Graph6,
        Self::Sparse6,
        Self::Pajek,
        Self::Gml,
        Self::GraphMl,
    ];

    /// The name in options and reports, such as `edge-list`.
    pub fn name(self) -> &'static str {
        self.name_and_extensions().0
    }

    fn name_and_extensions(self) -> (&'static str, &'static [&'static str]) {
        match self {
            Self::EdgeList => {
                ("edge-list", &["edges", "edgelist", "el", "txt", "csv", "tsv", "ncol", "konect"])
            }
            Self::MatrixMarket => ("matrix-market", &["mtx", "mm"]),
            Self::Dimacs => ("dimacs", &["clq", "wclq", "col", "mis", "gph", "dimacs"]),
            Self::DimacsBinary => ("dimacs-binary", &["b"]),
            Self::Metis => ("metis", &["graph", "metis"]),
            Self::Pace => ("pace", &["gr"]),
            Self::Graph6 => ("graph6", &["g6", "graph6"]),
            Self::Sparse6 => ("sparse6", &["s6", "sparse6"]),
            Self::Pajek => ("pajek", &["net", "paj"]),
            Self::Gml => ("gml", &["gml"]),
            Self::GraphMl => ("graphml", &["graphml"]),
        }
    }

    /// The format that a path's extension suggests, looking past a compression's.
    ///
    /// ```
    /// # use graphsieve_io::Format;
    /// assert_eq!(Format::from_path("web.MTX.gz"), Some(Format::MatrixMarket));
    /// ```
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_extension(&content_extension(path.as_ref())?)
    }

    fn from_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name_and_extensions().1.contains(&extension))
    }

    /// Whether a file holds one graph a line.
    pub fn is_stream(self) -> bool {
        matches!(self, Self::Graph6 | Self::Sparse6)
    }
}

/// The last extension that is not a compression's, in lower case.
pub(crate) fn content_extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let mut extensions = name.split_once('.')?.1.rsplit('.');
    extensions.find(|extension| !COMPRESSED_EXTENSIONS.contains(extension)).map(str::to_owned)
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    /// Takes a format's name or any of its extensions, in any case.
    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let plain = name.to_lowercase().replace(['-', '_'], "");
        let named = Self::ALL.into_iter().find(|format| format.name().replace('-', "") == plain);
        named.or_else(|| Self::from_extension(&plain)).ok_or_else(|| UnknownFormat(name.into()))
    }
}

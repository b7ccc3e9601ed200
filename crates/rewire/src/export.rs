//! A rewired graph as a table, and as arrays for PyTorch Geometric.

use std::io::{self, Cursor, Write};
use std::path::Path;

use graphsieve_graph::save::write_atomically;
use graphsieve_graph::{Label, Labels};
use ndarray::{Array1, Array2, arr0};
use ndarray_npy::WriteNpyExt;
use ndarray_npy::npy::header::{Header, Layout};
use zip::write::SimpleFileOptions;

use crate::error::require;
use crate::{Result, Rewired};

/// A weighted graph as PyTorch Geometric takes it.
///
/// Whole-number labels are the indices themselves, so they line up with feature rows that are
/// numbered the same way. Any other labels are listed, and the indices count along the list.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EdgeArrays {
    /// Two rows, with a column for each direction of each edge.
    pub edge_index: Array2<i64>,
    /// The weight of each column.
    pub edge_weight: Array1<f32>,
    /// One more than the largest index of a node. Raise it if the features have further rows.
    pub num_nodes: i64,
    /// The label of each index, unless the labels are the indices.
    pub labels: Option<Vec<String>>,
}

impl Rewired {
    fn check(&self, labels: &Labels) -> Result<()> {
        require(labels.len() == self.graph.node_count(), "labels", "expected one for each node")
    }

    /// Writes the header `source`, `target`, `weight`, and then each edge once, with tabs between.
    ///
    /// ```
    /// # use graphsieve_graph::{Graph, Labels};
    /// # use graphsieve_rewire::{Rule, rewire};
    /// let (graph, mut table) = (Graph::from_edges(2, [(0, 1)])?, Vec::new());
    /// rewire(&graph, Rule::Mas).write_tsv(&mut table, &Labels::from_texts(["a", "b"]))?;
    /// assert_eq!(table, b"source\ttarget\tweight\na\tb\t5.0\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_tsv(&self, output: impl Write, labels: &Labels) -> Result<()> {
        self.write_table(output, labels, b'\t')
    }

    /// Like [`write_tsv`](Self::write_tsv), with a comma or a semicolon between fields.
    pub fn write_table(&self, output: impl Write, labels: &Labels, separator: u8) -> Result<()> {
        self.check(labels)?;
        require(b"\t,;".contains(&separator), "separator", "expected a tab, comma or semicolon")?;
        let fields: Vec<_> = labels.iter().map(|label| label.field(true)).collect();
        let (mut table, separator) = (io::BufWriter::new(output), char::from(separator));
        writeln!(table, "source{separator}target{separator}weight")?;
        for (u, v, weight) in self.edges() {
            let (source, target) = (&fields[u as usize], &fields[v as usize]);
            writeln!(table, "{source}{separator}{target}{separator}{weight:?}")?;
        }
        Ok(table.flush()?)
    }

    /// The edges as arrays, in O(n + m) time.
    ///
    /// ```
    /// # use graphsieve_graph::{Graph, Labels};
    /// # use graphsieve_rewire::{Rule, rewire};
    /// let graph = Graph::from_edges(2, [(0, 1)])?;
    /// let arrays = rewire(&graph, Rule::Mas).to_arrays(&Labels::from_numbers(vec![3, 7]))?;
    /// assert_eq!((arrays.edge_index, arrays.num_nodes), (ndarray::array![[3, 7], [7, 3]], 8));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_arrays(&self, labels: &Labels) -> Result<EdgeArrays> {
        self.check(labels)?;
        let as_index = |label| {
            let index = match label {
                Label::Number(number) => i64::try_from(number).ok(),
                Label::Text(text) => text.parse().ok().filter(|n: &i64| n.to_string() == text),
            };
            index.filter(|index| (0..i64::MAX).contains(index))
        };
        let (indices, listed): (Vec<i64>, _) = match labels.iter().map(as_index).collect() {
            Some(indices) => (indices, None),
            None => {
                let listed = labels.iter().map(|label| label.to_string()).collect();
                (self.graph.nodes().map(i64::from).collect(), Some(listed))
            }
        };
        let sources = self.graph.nodes().flat_map(|u| std::iter::repeat_n(u, self.graph.degree(u)));
        let ends = sources.chain(self.graph.targets().iter().copied());
        let ends = ends.map(|node| indices[node as usize]).collect();
        Ok(EdgeArrays {
            edge_index: Array2::from_shape_vec((2, self.weights.len()), ends).expect("two ends"),
            edge_weight: self.weights.iter().map(|&weight| weight as f32).collect(),
            num_nodes: indices.iter().max().map_or(0, |largest| largest + 1),
            labels: listed,
        })
    }
}

impl EdgeArrays {
    /// Saves the fields as the arrays of a `.npz` file, which NumPy loads without pickles.
    /// A failure leaves any old file whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.archive().map_err(io::Error::other)?;
        write_atomically(path.as_ref(), |file| Ok(file.write_all(&bytes)?))
    }

    fn archive(&self) -> std::result::Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::DEFAULT.large_file(true);
        let stored = options.compression_method(zip::CompressionMethod::Stored);
        zip.start_file("edge_index.npy", stored)?;
        self.edge_index.write_npy(&mut zip)?;
        zip.start_file("edge_weight.npy", stored)?;
        self.edge_weight.write_npy(&mut zip)?;
        zip.start_file("num_nodes.npy", stored)?;
        arr0(self.num_nodes).write_npy(&mut zip)?;
        if let Some(labels) = &self.labels {
            // NumPy's strings are UTF-32, padded to one length.
            let width = labels.iter().map(|label| label.chars().count()).fold(1, usize::max);
            let (type_descriptor, shape) = (format!("'<U{width}'").parse()?, vec![labels.len()]);
            zip.start_file("labels.npy", options.compression_level(Some(1)))?;
            let mut member = io::BufWriter::with_capacity(1 << 16, &mut zip);
            Header { type_descriptor, layout: Layout::Standard, shape }.write(&mut member)?;
            for label in labels {
                let mut padded =
                    label.chars().map(u32::from).chain(std::iter::repeat(0)).take(width);
                padded.try_for_each(|code| member.write_all(&code.to_le_bytes()))?;
            }
            member.flush()?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

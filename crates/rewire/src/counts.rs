//! How often each node's cascades reached each other node.

use graphsieve_graph::Node;

/// The nodes of one parallel task, whose rows are stored together.
pub(crate) const PART_NODES: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Part {
    offsets: Vec<usize>,
    entries: Vec<(Node, u32)>,
}

impl Part {
    pub fn new() -> Self {
        Self { offsets: vec![0], entries: Vec::new() }
    }

    pub fn push(&mut self, row: impl Iterator<Item = (Node, u32)>) {
        self.entries.extend(row);
        self.offsets.push(self.entries.len());
    }

    pub fn finish(mut self) -> Self {
        self.entries.shrink_to_fit();
        self
    }
}

/// The co-activation counts: F(v, u) is how many of v's cascades activated u.
///
/// A node that is out of range has an empty row, and the count 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Counts {
    node_count: usize,
    parts: Vec<Part>,
}

impl Counts {
    pub(crate) fn new(node_count: usize, parts: Vec<Part>) -> Self {
        Self { node_count, parts }
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// The nodes that the cascades of `seed` reached, in increasing order, with their counts.
    #[inline]
    pub fn row(&self, seed: Node) -> &[(Node, u32)] {
        if seed as usize >= self.node_count() {
            return &[];
        }
        let (part, at) = (&self.parts[seed as usize / PART_NODES], seed as usize % PART_NODES);
        &part.entries[part.offsets[at]..part.offsets[at + 1]]
    }

    /// F(`seed`, `node`).
    #[inline]
    pub fn get(&self, seed: Node, node: Node) -> u32 {
        let row = self.row(seed);
        row.binary_search_by_key(&node, |entry| entry.0).map_or(0, |at| row[at].1)
    }

    /// For each node, how often the other nodes' cascades activated it. As scores, these choose
    /// landmarks for a distance index.
    pub fn frequencies(&self) -> Vec<f64> {
        let mut frequencies = vec![0.0; self.node_count];
        for &(node, count) in self.parts.iter().flat_map(|part| &part.entries) {
            frequencies[node as usize] += f64::from(count);
        }
        frequencies
    }
}

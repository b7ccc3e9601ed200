use std::ops::Range;

use rayon::prelude::*;

use crate::memory::check_node_count;
use crate::{Direction, GraphBuilder, GraphError};

/// A node's id: its index, from 0.
pub type Node = u32;

/// The most nodes that a graph can have. `Node::MAX` is never an id.
pub const MAX_NODES: usize = Node::MAX as usize;

/// A simple undirected graph in compressed sparse rows.
///
/// Each row is sorted, and holds no loop and no repeat. The graph takes 8 bytes a node and
/// 8 bytes an edge. Like slice indexing, the accessors panic on an id that is out of range;
/// [`Graph::check_nodes`] tests ids that come from outside.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Graph {
    offsets: Vec<usize>,
    targets: Vec<Node>,
}

impl Graph {
    /// The caller guarantees symmetric, strictly increasing rows without loops.
    pub(crate) fn from_rows(offsets: Vec<usize>, targets: Vec<Node>) -> Self {
        debug_assert_eq!(offsets.last(), Some(&targets.len()));
        Self { offsets, targets }
    }

    /// Builds a graph on the nodes `0..node_count`, dropping loops and merging repeats.
    ///
    /// [`GraphBuilder`] also counts what was dropped.
    ///
    /// ```
    /// # use graphsieve_graph::Graph;
    /// let path = Graph::from_edges(3, [(0, 1), (1, 2), (2, 1)])?;
    /// assert_eq!(path.neighbors(1), [0, 2]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn from_edges(
        node_count: usize,
        edges: impl IntoIterator<Item = (Node, Node)>,
    ) -> Result<Self, GraphError> {
        let mut builder = GraphBuilder::new();
        builder.push_chunk(edges.into_iter().map(|(u, v)| [u, v]).collect());
        Ok(builder.build(node_count, Direction::Either)?.0)
    }

    /// Builds the graph that joins `u < v` where `adjacent(u, v)` holds.
    ///
    /// The predicate is called once for each pair, in parallel on large graphs: O(n²) time and
    /// O(n + m) space.
    ///
    /// ```
    /// # use graphsieve_graph::Graph;
    /// let same_parity = Graph::from_predicate(6, |u, v| (v - u) % 2 == 0)?;
    /// assert_eq!(same_parity.neighbors(2), [0, 4]);
    /// # Ok::<(), graphsieve_graph::GraphError>(())
    /// ```
    pub fn from_predicate(
        node_count: usize,
        adjacent: impl Fn(Node, Node) -> bool + Sync,
    ) -> Result<Self, GraphError> {
        const PARALLEL_NODES: Node = 512;
        check_node_count(node_count)?;
        let end = node_count as Node;
        let later_neighbors =
            |u: Node| -> Vec<Node> { (u + 1..end).filter(|&v| adjacent(u, v)).collect() };
        let later: Vec<Vec<Node>> = if end < PARALLEL_NODES {
            (0..end).map(later_neighbors).collect()
        } else {
            (0..end).into_par_iter().map(later_neighbors).collect()
        };

        let mut offsets = vec![0; node_count + 1];
        for &v in later.iter().flatten() {
            offsets[v as usize + 1] += 1;
        }
        for (u, row) in later.iter().enumerate() {
            offsets[u + 1] += offsets[u] + row.len();
        }
        // Rows fill in order of the smaller end, so they come out sorted.
        let mut next = offsets.clone();
        let mut targets = vec![0; offsets[node_count]];
        for (u, row) in later.into_iter().enumerate() {
            targets[next[u]..][..row.len()].copy_from_slice(&row);
            for v in row {
                targets[next[v as usize]] = u as Node;
                next[v as usize] += 1;
            }
        }
        Ok(Self::from_rows(offsets, targets))
    }

    /// The number of nodes.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of edges, each counted once.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len() / 2
    }

    /// Every node id, in order.
    #[inline]
    pub fn nodes(&self) -> Range<Node> {
        0..self.node_count() as Node
    }

    /// Every edge once, as `(u, v)` with `u < v`, in sorted order.
    pub fn edges(&self) -> impl Iterator<Item = (Node, Node)> + Clone + '_ {
        self.nodes().flat_map(move |u| {
            let row = self.neighbors(u);
            let later = &row[row.partition_point(|&v| v < u)..];
            later.iter().map(move |&v| (u, v))
        })
    }

    /// The neighbours of `node`, in increasing order.
    #[inline]
    pub fn neighbors(&self, node: Node) -> &[Node] {
        &self.targets[self.offsets[node as usize]..self.offsets[node as usize + 1]]
    }

    /// The number of neighbours of `node`.
    #[inline]
    pub fn degree(&self, node: Node) -> usize {
        self.offsets[node as usize + 1] - self.offsets[node as usize]
    }

    /// The largest degree, or 0 without nodes.
    pub fn max_degree(&self) -> usize {
        self.nodes().map(|v| self.degree(v)).max().unwrap_or(0)
    }

    /// The share of node pairs that are edges, or 0 with fewer than two nodes.
    pub fn density(&self) -> f64 {
        match self.node_count() {
            0 | 1 => 0.0,
            n => self.targets.len() as f64 / (n as f64 * (n - 1) as f64),
        }
    }

    /// Whether `u` and `v` are joined, by binary search in the shorter row.
    #[inline]
    pub fn has_edge(&self, u: Node, v: Node) -> bool {
        let (short, other) = if self.degree(u) <= self.degree(v) { (u, v) } else { (v, u) };
        self.neighbors(short).binary_search(&other).is_ok()
    }

    /// Where each row starts in [`Graph::targets`], and where the last one ends.
    #[inline]
    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    /// All rows, one after another.
    #[inline]
    pub fn targets(&self) -> &[Node] {
        &self.targets
    }

    /// A hash of the nodes and edges that is the same on every machine and in every release.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        let mut bytes = Vec::new();
        for offsets in self.offsets.chunks(1 << 12) {
            bytes.clear();
            bytes.extend(offsets.iter().flat_map(|&offset| (offset as u64).to_le_bytes()));
            hasher.update(&bytes);
        }
        for targets in self.targets.chunks(1 << 12) {
            bytes.clear();
            bytes.extend(targets.iter().flat_map(|target| target.to_le_bytes()));
            hasher.update(&bytes);
        }
        hasher.digest()
    }

    /// Checks that every id names a node of this graph.
    pub fn check_nodes(&self, nodes: &[Node]) -> Result<(), GraphError> {
        let node_count = self.node_count();
        match nodes.iter().find(|&&node| node as usize >= node_count) {
            Some(&node) => Err(GraphError::UnknownNode { node, node_count }),
            None => Ok(()),
        }
    }
}

impl Default for Graph {
    /// The graph without nodes.
    fn default() -> Self {
        Self::from_rows(vec![0], Vec::new())
    }
}

use crate::{Graph, GraphError, MAX_NODES, Node};

/// When directed arcs make an undirected edge.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Direction {
    /// An arc in either direction is enough.
    #[default]
    Either,
    /// Both arcs must be present.
    Both,
}

/// What was removed to make a graph simple.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cleaning {
    /// Arcs from a node to itself.
    pub loops_dropped: usize,
    /// Arcs that repeat an edge, in either direction.
    pub repeats_merged: usize,
    /// Arcs without a reverse, under [`Direction::Both`].
    pub one_way_dropped: usize,
}

/// Collects arcs, then cleans and sorts them into a [`Graph`].
#[derive(Debug, Clone, Default)]
pub struct GraphBuilder {
    chunks: Vec<Vec<[Node; 2]>>,
}

impl GraphBuilder {
    /// A builder without arcs.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the arc from `u` to `v`.
    pub fn push(&mut self, u: Node, v: Node) {
        match self.chunks.last_mut() {
            Some(chunk) => chunk.push([u, v]),
            None => self.chunks.push(vec![[u, v]]),
        }
    }

    /// Adds many arcs without copying them.
    pub fn push_chunk(&mut self, arcs: Vec<[Node; 2]>) {
        self.chunks.push(arcs);
    }

    /// Builds the graph on the nodes `0..node_count`.
    pub fn build(
        self,
        node_count: usize,
        direction: Direction,
    ) -> Result<(Graph, Cleaning), GraphError> {
        if node_count > MAX_NODES {
            return Err(GraphError::TooManyNodes(node_count));
        }
        let mut arcs = self.chunks.concat();
        if let Some(&node) = arcs.iter().flatten().find(|&&v| v as usize >= node_count) {
            return Err(GraphError::UnknownNode { node, node_count });
        }
        let given = arcs.len();
        arcs.retain(|[u, v]| u != v);
        let mut cleaning = Cleaning { loops_dropped: given - arcs.len(), ..Cleaning::default() };
        if direction == Direction::Both {
            arcs.sort_unstable();
            let all = arcs.clone();
            arcs.retain(|&[u, v]| all.binary_search(&[v, u]).is_ok());
            cleaning.one_way_dropped = all.len() - arcs.len();
        }
        let mut both: Vec<_> = arcs.iter().flat_map(|&[u, v]| [[u, v], [v, u]]).collect();
        both.sort_unstable();
        both.dedup();
        cleaning.repeats_merged = arcs.len() - both.len() / 2;
        let mut offsets = vec![0; node_count + 1];
        for [u, _] in &both {
            offsets[*u as usize + 1] += 1;
        }
        for u in 0..node_count {
            offsets[u + 1] += offsets[u];
        }
        Ok((Graph::from_rows(offsets, both.iter().map(|arc| arc[1]).collect()), cleaning))
    }
}

//! A graph that loses nodes and gains edges while it is reduced.

use std::collections::{HashMap, HashSet, VecDeque};

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Node};

use crate::bits::members;

const REMOVED: u32 = u32::MAX;
/// A longer row is never read for the sake of one neighbour, which would take quadratic time.
pub(crate) const LONG_ROW: usize = 256;

#[derive(Clone, Copy)]
struct Row {
    start: usize,
    len: u32,
    capacity: u32,
}

/// Rows are unsorted, and keep removed nodes until [`Shrinking::tidy`] is called on them.
pub(crate) struct Shrinking {
    rows: Vec<Row>,
    entries: Vec<Node>,
    degrees: Vec<u32>,
    /// Nodes whose degree has dropped to 1 or less, and to 2.
    leaves: VecDeque<Node>,
    links: Vec<Node>,
    /// Other nodes whose neighbourhood has changed, each once.
    changed: Vec<Node>,
    is_changed: Vec<bool>,
    /// Copies of the long rows that have been searched.
    indexes: HashMap<Node, HashSet<Node>>,
}

impl Shrinking {
    pub fn new(graph: &Graph) -> Self {
        let degrees: Vec<u32> = graph.nodes().map(|v| graph.degree(v) as u32).collect();
        let rows = graph.offsets().iter().zip(&degrees);
        Self {
            rows: rows.map(|(&start, &len)| Row { start, len, capacity: len }).collect(),
            entries: graph.targets().to_vec(),
            leaves: graph.nodes().filter(|&v| graph.degree(v) <= 1).collect(),
            links: graph.nodes().filter(|&v| graph.degree(v) == 2).collect(),
            changed: graph.nodes().collect(),
            is_changed: vec![true; graph.node_count()],
            indexes: HashMap::new(),
            degrees,
        }
    }

    /// One more than the highest id, removed nodes included.
    pub fn id_count(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.degrees[node as usize] != REMOVED
    }

    #[inline]
    pub fn degree(&self, node: Node) -> usize {
        self.degrees[node as usize] as usize
    }

    /// The neighbours, and removed nodes unless the row was just tidied.
    #[inline]
    pub fn row(&self, node: Node) -> &[Node] {
        let Row { start, len, .. } = self.rows[node as usize];
        &self.entries[start..start + len as usize]
    }

    /// The neighbours.
    #[inline]
    pub fn tidy(&mut self, node: Node) -> &[Node] {
        let row = &mut self.rows[node as usize];
        let entries = &mut self.entries[row.start..row.start + row.len as usize];
        if row.len != self.degrees[node as usize] {
            let mut kept = 0;
            for at in 0..entries.len() {
                entries[kept] = entries[at];
                kept += usize::from(self.degrees[entries[at] as usize] != REMOVED);
            }
            row.len = kept as u32;
        }
        &entries[..row.len as usize]
    }

    pub fn are_joined(&mut self, u: Node, v: Node) -> bool {
        let (short, other) = if self.degree(u) <= self.degree(v) { (u, v) } else { (v, u) };
        if self.degree(short) <= LONG_ROW {
            return self.tidy(short).contains(&other);
        }
        let Row { start, len, .. } = self.rows[short as usize];
        let index = || self.entries[start..start + len as usize].iter().copied().collect();
        self.indexes.entry(short).or_insert_with(index).contains(&other)
    }

    pub fn remove(&mut self, node: Node) {
        self.degrees[node as usize] = REMOVED;
        let Row { start, len, .. } = self.rows[node as usize];
        // No branch waits on a degree, so the loads overlap; few neighbours need a second look.
        for first in (start..start + len as usize).step_by(64) {
            let mut notable = 0u64;
            let neighbors = &self.entries[first..(first + 64).min(start + len as usize)];
            for (at, &neighbor) in neighbors.iter().enumerate() {
                let degree = &mut self.degrees[neighbor as usize];
                let is_present = *degree != REMOVED;
                *degree -= u32::from(is_present);
                let is_news = (*degree <= 2) | !self.is_changed[neighbor as usize];
                notable |= u64::from(is_present & is_news) << at;
            }
            members(&[notable]).for_each(|at| self.touch(self.entries[first + at]));
        }
    }

    /// Removes `node` and its neighbours.
    pub fn remove_with_neighbors(&mut self, node: Node) {
        self.degrees[node as usize] = REMOVED;
        for at in 0..self.row(node).len() {
            let neighbor = self.row(node)[at];
            if self.has(neighbor) {
                self.remove(neighbor);
            }
        }
    }

    pub fn add_node(&mut self) -> Node {
        let node = self.rows.len() as Node;
        self.rows.push(Row { start: 0, len: 0, capacity: 0 });
        self.degrees.push(0);
        self.is_changed.push(false);
        self.touch(node);
        node
    }

    /// Joins two nodes that are not joined yet.
    pub fn join(&mut self, u: Node, v: Node) {
        for (from, to) in [(u, v), (v, u)] {
            let row = &mut self.rows[from as usize];
            if row.len == row.capacity {
                let start = self.entries.len();
                self.entries.extend_from_within(row.start..row.start + row.len as usize);
                (row.start, row.capacity) = (start, row.len.saturating_mul(2).max(4));
                self.entries.resize(start + row.capacity as usize, 0);
            }
            self.entries[row.start + row.len as usize] = to;
            row.len += 1;
            self.degrees[from as usize] += 1;
            if row.capacity as usize > LONG_ROW
                && let Some(index) = self.indexes.get_mut(&from)
            {
                index.insert(to);
            }
            self.touch(from);
        }
    }

    #[inline(always)]
    fn touch(&mut self, node: Node) {
        match self.degree(node) {
            0 | 1 => self.leaves.push_back(node),
            2 => self.links.push(node),
            _ => {}
        }
        if !std::mem::replace(&mut self.is_changed[node as usize], true) {
            self.changed.push(node);
        }
    }

    /// A node that has had degree 2 or less. Leaves come first: they remove hubs, into which a fold
    /// would be costly.
    pub fn next_low(&mut self) -> Option<Node> {
        const LEAD: usize = 4;
        if self.leaves.len() > 4 * LEAD {
            // Taking a leaf reads its row and then its neighbour's, each after its place.
            let ahead = |steps: usize| self.leaves[steps * LEAD];
            let neighbor = |leaf| self.row(leaf).iter().find(|&&node| self.has(node));
            prefetch(&self.rows, ahead(4) as usize);
            prefetch(&self.entries, self.rows[ahead(3) as usize].start);
            neighbor(ahead(2)).inspect(|&&node| prefetch(&self.rows, node as usize));
            neighbor(ahead(1))
                .inspect(|&&node| prefetch(&self.entries, self.rows[node as usize].start));
        }
        self.leaves.pop_front().or_else(|| self.links.pop())
    }

    /// The remaining nodes that have changed since [`Shrinking::settle`] was last called on them.
    pub fn take_changed(&mut self) -> Vec<Node> {
        let mut changed = std::mem::take(&mut self.changed);
        changed.retain(|&node| self.has(node));
        changed
    }

    pub fn settle(&mut self, node: Node) {
        self.is_changed[node as usize] = false;
    }

    /// What is left as a graph, and the id here of each of its nodes.
    pub fn freeze(&self) -> (Graph, Vec<Node>) {
        let ids: Vec<Node> = (0..self.id_count() as Node).filter(|&v| self.has(v)).collect();
        let mut new_ids = vec![Node::MAX; self.id_count()];
        for (&old, new) in ids.iter().zip(0..) {
            new_ids[old as usize] = new;
        }
        let mut edges = Vec::with_capacity(ids.iter().map(|&v| self.degree(v)).sum::<usize>() / 2);
        for (&old, new) in ids.iter().zip(0..) {
            let neighbors = self.row(old).iter().map(|&v| new_ids[v as usize]);
            edges.extend(neighbors.filter(|&v| v < new).map(|v| (v, new)));
        }
        (Graph::from_edges(ids.len(), edges).expect("the new ids are in range"), ids)
    }
}

/// A set of nodes that is emptied in constant time.
#[derive(Default)]
pub(crate) struct Marks {
    stamps: Vec<u32>,
    current: u32,
}

impl Marks {
    /// Empties the set, and makes room for ids below `id_count`.
    pub fn clear(&mut self, id_count: usize) {
        if self.current == u32::MAX {
            *self = Self::default();
        }
        self.current += 1;
        if self.stamps.len() < id_count {
            self.stamps.resize(id_count, 0);
        }
    }

    #[inline]
    pub fn insert(&mut self, node: Node) {
        self.stamps[node as usize] = self.current;
    }

    pub fn extend(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|&node| self.insert(node));
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.stamps[node as usize] == self.current
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indexed_hub_learns_of_its_new_neighbors() {
        let spokes = (3..3 + 2 * LONG_ROW as Node).flat_map(|v| [(0, v), (1, v), (2, v)]);
        let hubs = Graph::from_edges(3 + 2 * LONG_ROW, spokes.chain([(1, 2)])).unwrap();
        let mut graph = Shrinking::new(&hubs);
        assert!(graph.are_joined(1, 2) && !graph.are_joined(0, 1));
        graph.join(0, 1);
        assert!(graph.are_joined(0, 1) && graph.are_joined(1, 0) && !graph.are_joined(0, 2));
    }
}

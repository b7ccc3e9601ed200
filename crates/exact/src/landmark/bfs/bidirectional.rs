//! A search from both ends, which always grows the side with fewer edges to scan.

use std::ops::Range;

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Node};

use super::UNREACHABLE;
use crate::landmark::Result;

/// Exact distances between pairs, with no index.
///
/// It keeps O(n) space between queries. A query takes O(n + m) time at worst, and about O(√m) on a
/// random graph.
///
/// ```
/// # use graphsieve_exact::landmark::BidirectionalBfs;
/// let graph = graphsieve_graph::Graph::from_edges(4, [(0, 1), (1, 2)])?;
/// let mut search = BidirectionalBfs::new(&graph);
/// assert_eq!((search.distance(0, 2)?, search.distance(0, 3)?), (Some(2), None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct BidirectionalBfs<'a> {
    graph: &'a Graph,
    meeting: Meeting,
}

impl<'a> BidirectionalBfs<'a> {
    /// Makes the space for searching `graph`.
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, meeting: Meeting::new(graph.node_count()) }
    }

    /// The number of edges on a shortest path, or `None` if there is no path.
    pub fn distance(&mut self, u: Node, v: Node) -> Result<Option<u32>> {
        self.graph.check_nodes(&[u, v])?;
        let rows = Rows { offsets: self.graph.offsets(), targets: self.graph.targets() };
        Ok(self.meeting.distance_under(rows, [u, v], || UNREACHABLE))
    }
}

/// Symmetric adjacency lists.
#[derive(Clone, Copy)]
pub(in crate::landmark) struct Rows<'a> {
    pub offsets: &'a [usize],
    pub targets: &'a [Node],
}

impl<'a> Rows<'a> {
    #[inline(always)]
    pub fn neighbors(self, node: Node) -> &'a [Node] {
        &self.targets[self.offsets[node as usize]..self.offsets[node as usize + 1]]
    }
}

/// The space for one search at a time.
#[derive(Debug, Clone)]
pub(in crate::landmark) struct Meeting {
    /// For each node 0, or 1 more than the side that has reached it.
    marks: Vec<u8>,
    queues: [Vec<Node>; 2],
}

impl Meeting {
    pub fn new(nodes: usize) -> Self {
        Self { marks: vec![0; nodes], queues: [vec![0], vec![0]] }
    }

    /// The distance between `ends`, if it is at most 2 or under the limit. The limit is asked for
    /// only after those two steps, so that they overlap the wait for the memory that it needs.
    #[inline]
    pub fn distance_under(
        &mut self,
        rows: Rows<'_>,
        ends: [Node; 2],
        mut find_limit: impl FnMut() -> u32,
    ) -> Option<u32> {
        if ends[0] == ends[1] {
            return Some(0);
        }
        let mut edges = ends.map(|end| rows.neighbors(end).len());
        let mut frontiers = [0..1, 0..1];
        for (side, end) in ends.into_iter().enumerate() {
            self.queues[side][0] = end;
            self.marks[end as usize] = side as u8 + 1;
        }
        let (mut found, mut limit) = (None, UNREACHABLE);
        for length in 1.. {
            let side = usize::from(edges[1] < edges[0]);
            if edges[side] == 0 {
                break;
            }
            let (frontier, is_last) = (frontiers[side].clone(), length + 1 == limit);
            let met = if is_last {
                self.touches(rows, side, frontier)
            } else {
                let (met, end) = self.grow(rows, side, frontier.clone(), edges[side]);
                frontiers[side] = frontier.end..end;
                met
            };
            if met || is_last {
                found = met.then_some(length);
                break;
            }
            if length == 2 {
                limit = find_limit();
                if limit <= 3 {
                    break;
                }
            }
            let frontier = &self.queues[side][frontiers[side].clone()];
            edges[side] = frontier.iter().map(|&v| rows.neighbors(v).len()).sum();
        }
        for (queue, frontier) in self.queues.iter().zip(frontiers) {
            queue[..frontier.end].iter().for_each(|&v| self.marks[v as usize] = 0);
        }
        found
    }

    /// Whether a frontier is next to the other side.
    #[inline(always)]
    fn touches(&self, rows: Rows<'_>, side: usize, frontier: Range<usize>) -> bool {
        let (frontier, other) = (&self.queues[side][frontier], 2 - side as u8);
        frontier.iter().enumerate().any(|(at, &u)| {
            if let Some(&later) = frontier.get(at + 4) {
                prefetch(rows.targets, rows.offsets[later as usize]);
            }
            rows.neighbors(u).iter().any(|&v| self.marks[v as usize] == other)
        })
    }

    /// Queues the next level. Returns whether it met the other side, and the queue's length.
    #[inline(always)]
    fn grow(
        &mut self,
        rows: Rows<'_>,
        side: usize,
        frontier: Range<usize>,
        edges: usize,
    ) -> (bool, usize) {
        let (marks, queue) = (&mut self.marks[..], &mut self.queues[side]);
        let room = (frontier.end + edges).min(marks.len()) + 1;
        if queue.len() < room {
            queue.resize(room, 0);
        }
        let (own, other, mut len) = (side as u8 + 1, 2 - side as u8, frontier.end);
        for at in frontier.clone() {
            if at + 4 < frontier.end {
                prefetch(rows.targets, rows.offsets[queue[at + 4] as usize]);
            }
            for &v in rows.neighbors(queue[at]) {
                let mark = std::mem::replace(&mut marks[v as usize], own);
                if mark == other {
                    return (true, len);
                }
                // Whether a node is new is a coin toss, so no branch depends on it.
                queue[len] = v;
                len += usize::from(mark == 0);
            }
        }
        (false, len)
    }
}

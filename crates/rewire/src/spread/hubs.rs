//! Short adjacency lists for hubs, which keep cascades from taking quadratic time.
//!
//! Call two nodes alike if they have the same hubs as neighbours, and the same thresholds. While
//! only hubs credit them, alike nodes activate in order of id. A cascade holds few nodes, so only
//! the first few of each kind can activate that way. The others are omitted from the hubs' lists,
//! and collect the hubs' credit if an ordinary node ever touches them.

use graphsieve_graph::{Graph, Node};

use super::Shape;
use super::slots::Slots;

/// The degrees from which a node may count as a hub. More hubs make more kinds, and so longer
/// lists, so each is tried.
const HUB_DEGREES: [usize; 4] = [64, 256, 2048, 16_384];

/// Lists of nodes, one for each node.
#[derive(Default)]
struct Rows {
    ends: Vec<usize>,
    items: Vec<Node>,
}

impl Rows {
    /// Keeps the neighbours `v` of each node `u` for which `keep(u, v)` holds.
    fn filtered(graph: &Graph, keep: impl Fn(Node, Node) -> bool) -> Self {
        let mut rows = Self { ends: vec![0], items: Vec::new() };
        for u in graph.nodes() {
            rows.items.extend(graph.neighbors(u).iter().filter(|&&v| keep(u, v)));
            rows.ends.push(rows.items.len());
        }
        rows
    }

    #[inline]
    fn get(&self, node: Node) -> &[Node] {
        &self.items[self.ends[node as usize]..self.ends[node as usize + 1]]
    }
}

pub(crate) struct Lists<'a> {
    pub graph: &'a Graph,
    /// Degrees, capped at a count that no cascade reaches, or nothing. They stay in the cache where
    /// the graph's offsets do not.
    degrees: Vec<u16>,
    hub_degree: usize,
    shortlists: Rows,
    /// Each node's neighbours that are hubs.
    hubs: Rows,
    /// Empty if there are no hubs.
    omitted: Vec<bool>,
    /// No cascade touches more nodes.
    most_touched: usize,
}

impl<'a> Lists<'a> {
    pub(super) fn whole(graph: &'a Graph) -> Self {
        let (degrees, shortlists, hubs, omitted) = Default::default();
        let (hub_degree, most_touched) = (usize::MAX, usize::MAX);
        Self { graph, degrees, hub_degree, shortlists, hubs, omitted, most_touched }
    }

    pub(super) fn new(graph: &'a Graph, shape: Shape) -> Self {
        let (whole, largest) = (Self::whole(graph), graph.max_degree());
        let degrees = HUB_DEGREES.into_iter().filter(|&degree| degree <= largest);
        let shortened = degrees.map(|degree| Self::with_hubs(graph, shape, degree));
        // Omitted nodes cost extra, so a small saving is none.
        let best = shortened.min_by_key(Self::typical_scan);
        let best = best.filter(|best| 3 * best.typical_scan() < 2 * whole.typical_scan());
        let lists = best.unwrap_or(whole);
        let longest = graph.nodes().map(|v| lists.scanned(v)).max().unwrap_or(0);
        let most_touched = (shape.start + shape.length).saturating_mul(longest + 1);
        let degrees = graph.nodes().map(|v| graph.degree(v).try_into().unwrap_or(u16::MAX));
        Self { most_touched, degrees: degrees.collect(), ..lists }
    }

    pub(super) fn slots(&self) -> Slots {
        Slots::new(self.graph.node_count(), self.most_touched)
    }

    fn scanned(&self, node: Node) -> usize {
        self.shortlist(node).map_or(self.graph.degree(node), <[_]>::len)
    }

    pub(super) fn with_hubs(graph: &'a Graph, shape: Shape, hub_degree: usize) -> Self {
        let is_hub: Vec<bool> = graph.nodes().map(|v| graph.degree(v) >= hub_degree).collect();
        let hubs = Rows::filtered(graph, |_, v| is_hub[v as usize]);
        let kind =
            |v| (hubs.get(v), shape.threshold.map(|most| graph.degree(v).min(most as usize)));
        let mut nodes: Vec<Node> = graph.nodes().filter(|&v| !hubs.get(v).is_empty()).collect();
        nodes.sort_by_key(|&v| kind(v));
        let mut omitted = vec![false; graph.node_count()];
        for alike in nodes.chunk_by(|&u, &v| kind(u) == kind(v)) {
            alike.iter().skip(shape.start + shape.length).for_each(|&v| omitted[v as usize] = true);
        }
        let shortlists = Rows::filtered(graph, |u, v| is_hub[u as usize] && !omitted[v as usize]);
        Self { hub_degree, shortlists, hubs, omitted, ..Self::whole(graph) }
    }

    /// The mean length of the list at the end of a random edge.
    pub(super) fn typical_scan(&self) -> usize {
        let graph = self.graph;
        let total: u64 =
            graph.nodes().map(|v| graph.degree(v) as u64 * self.scanned(v) as u64).sum();
        (total / graph.targets().len().max(1) as u64) as usize
    }

    /// The credit at which a node reaches its threshold.
    #[inline(always)]
    pub(super) fn needed(&self, node: Node, threshold: u32) -> usize {
        let capped = self.degrees.get(node as usize);
        capped
            .map_or_else(|| self.graph.degree(node), |&degree| degree.into())
            .min(threshold as usize)
    }

    /// The neighbours that a hub credits, or `None` for an ordinary node.
    #[inline]
    pub(super) fn shortlist(&self, node: Node) -> Option<&[Node]> {
        (self.graph.degree(node) >= self.hub_degree).then(|| self.shortlists.get(node))
    }

    #[inline]
    pub(super) fn has_hubs(&self) -> bool {
        !self.omitted.is_empty()
    }

    /// The hubs whose lists omit the node.
    #[inline]
    pub(super) fn omitting(&self, node: Node) -> &[Node] {
        if self.omitted[node as usize] { self.hubs.get(node) } else { &[] }
    }
}

//! Maximum adjacency search on a graph with a few very large hubs, without reading their lists.
//!
//! A node that an ordinary active node has touched gets an entry, and its hubs' credit from a mask.
//! Any other node has credit from hubs alone, which bit rows count for 512 nodes at a time. Their
//! columns go by falling number of hubs, so the count stops where no node could reach the best
//! count so far. Of the nodes with the same hubs, only as many as a cascade holds need a column.

use std::cmp::Reverse;

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Node};

use super::Shape;
use super::block::{Block, COUNT_PLANES, vectorized};

const MASK_WORDS: usize = 4;
const LEAST_HUB_DEGREE: usize = 32;
/// An entry costs about as much as this many in a plain scan.
const ENTRY_COST: u64 = 3;
const NONE: u32 = u32::MAX;

/// One bit for each hub.
type Mask = [u64; MASK_WORDS];

/// Orders candidates by count, then by the turn of the first node to credit them, then by id.
type Merit = i64;
const ONE_CREDIT: Merit = 1 << 40;
const ACTIVE: Merit = Merit::MIN;

#[inline(always)]
fn merit(count: usize, turn: usize, node: Node) -> Merit {
    count as Merit * ONE_CREDIT + ((255 - turn as Merit) << 32) + Merit::from(!node)
}

/// Up to one node for each bit of a mask, of the highest degrees.
fn hubs(graph: &Graph, least_degree: usize) -> Vec<Node> {
    let mut hubs: Vec<Node> = graph.nodes().filter(|&v| graph.degree(v) >= least_degree).collect();
    hubs.sort_by_key(|&hub| Reverse(graph.degree(hub)));
    hubs.truncate(64 * MASK_WORDS);
    hubs
}

#[derive(Clone, Copy)]
struct Place {
    hub: u32,
    column: u32,
}

pub(crate) struct HubRows<'a> {
    graph: &'a Graph,
    hub_count: usize,
    places: Vec<Place>,
    /// The distinct sets of hubs, and which one is at the end of each arc. A mask for each node
    /// would miss the cache.
    masks: Vec<Mask>,
    kinds: Vec<u32>,
    /// The node in each column, sorted within each block.
    columns: Vec<Node>,
    /// For each block of columns, every hub's part of its row.
    rows: Vec<Block>,
    /// For each block, the most hubs that one of its nodes has.
    most_hubs: Vec<usize>,
}

impl<'a> HubRows<'a> {
    /// The rows, if a step costs less with them than a plain scan of `scan` list entries.
    pub(super) fn if_quicker(graph: &'a Graph, shape: Shape, scan: usize) -> Option<Self> {
        let fits = shape.threshold.is_none() && shape.start + shape.length <= 1 << COUNT_PLANES;
        if !fits {
            return None;
        }
        let square = |node| (graph.degree(node) as u64).pow(2);
        let spared: u64 = hubs(graph, LEAST_HUB_DEGREE).into_iter().map(square).sum();
        let left = graph.nodes().map(square).sum::<u64>() - spared;
        let pays = ENTRY_COST * left < scan as u64 * graph.targets().len() as u64;
        pays.then(|| Self::new(graph, shape, LEAST_HUB_DEGREE))
    }

    pub(super) fn new(graph: &'a Graph, shape: Shape, least_degree: usize) -> Self {
        let hubs = hubs(graph, least_degree);
        let mut places = vec![Place { hub: NONE, column: NONE }; graph.node_count()];
        let mut masks = vec![Mask::default(); graph.node_count()];
        for (number, &hub) in hubs.iter().enumerate() {
            places[hub as usize].hub = number as u32;
            for &neighbor in graph.neighbors(hub) {
                masks[neighbor as usize][number / 64] |= 1 << (number % 64);
            }
        }
        let mask = |node: Node| &masks[node as usize];
        let hub_count = |node: Node| mask(node).iter().map(|word| word.count_ones() as usize).sum();
        let mut touched: Vec<Node> = graph.nodes().filter(|&node| hub_count(node) > 0).collect();
        touched.sort_by_key(|&node| (Reverse(hub_count(node)), mask(node)));
        let (mut columns, mut distinct) = (Vec::<Node>::new(), vec![Mask::default()]);
        let mut kinds = vec![0; graph.node_count()];
        for alike in touched.chunk_by(|&u, &v| mask(u) == mask(v)) {
            columns.extend(alike.iter().take(shape.start + shape.length));
            alike.iter().for_each(|&node| kinds[node as usize] = distinct.len() as u32);
            distinct.push(*mask(alike[0]));
        }
        let kinds = graph.targets().iter().map(|&node| kinds[node as usize]).collect();

        let most_hubs: Vec<usize> = columns.chunks(512).map(|block| hub_count(block[0])).collect();
        columns.chunks_mut(512).for_each(<[Node]>::sort_unstable);
        columns.iter().zip(0..).for_each(|(&node, column)| places[node as usize].column = column);
        let mut rows = vec![Block::default(); most_hubs.len() * hubs.len()];
        for (number, &hub) in hubs.iter().enumerate() {
            let row = graph.neighbors(hub).iter().map(|&node| places[node as usize].column);
            for column in row.filter(|&column| column != NONE).map(|column| column as usize) {
                rows[column / 512 * hubs.len() + number].insert(column);
            }
        }
        Self {
            graph,
            hub_count: hubs.len(),
            places,
            masks: distinct,
            kinds,
            columns,
            rows,
            most_hubs,
        }
    }
}

/// The hubs' credit to one block of columns.
#[derive(Clone, Copy, Default)]
struct Counts {
    planes: [Block; COUNT_PLANES],
    active: Block,
}

pub(crate) struct Climber<'a> {
    rows: &'a HubRows<'a>,
    arch: pulp::Arch,
    /// Each node's entry, or [`NONE`].
    entries: Vec<u32>,
    nodes: Vec<Node>,
    merits: Vec<Merit>,
    masks: [Vec<u64>; MASK_WORDS],
    /// The number and the turn of each hub that has given credit.
    hubs: Vec<(usize, usize)>,
    counts: Vec<Counts>,
    /// For the first blocks, how many of `hubs` their counts include.
    counted: Vec<usize>,
}

impl<'a> Climber<'a> {
    pub(super) fn new(rows: &'a HubRows<'a>) -> Self {
        let entries = vec![NONE; rows.graph.node_count()];
        let counts = vec![Counts::default(); rows.most_hubs.len()];
        let (nodes, merits, masks, hubs, counted) = Default::default();
        Self { rows, arch: pulp::Arch::new(), entries, nodes, merits, masks, hubs, counts, counted }
    }

    pub(super) fn spread(&mut self, active: &mut Vec<Node>, length: usize) {
        vectorized(
            self.arch,
            #[inline(always)]
            || self.climb(active, length),
        );
        for &node in active.iter() {
            let column = self.rows.places[node as usize].column as usize;
            if let Some(counts) = self.counts.get_mut(column / 512) {
                counts.active = Block::default();
            }
        }
        self.nodes.drain(..).for_each(|node| self.entries[node as usize] = NONE);
        self.masks.iter_mut().for_each(Vec::clear);
        self.merits.clear();
        self.hubs.clear();
        self.counted.clear();
    }

    #[inline(always)]
    fn climb(&mut self, active: &mut Vec<Node>, length: usize) {
        for &node in active.iter() {
            self.activate(node);
        }
        let mut credited = 0;
        for _ in 0..length {
            for (turn, &node) in active.iter().enumerate().skip(credited) {
                self.credit(node, turn);
            }
            credited = active.len();
            let best = self.merits.iter().fold(0, |best, &merit| merit.max(best));
            let best = self.improve_by_hubs(best, active);
            if best == 0 {
                return;
            }
            self.activate(!(best as Node));
            active.push(!(best as Node));
        }
    }

    #[inline(always)]
    fn add_entry(&mut self, node: Node, merit: Merit, mask: Mask) {
        self.entries[node as usize] = self.nodes.len() as u32;
        self.nodes.push(node);
        self.merits.push(merit);
        self.masks.iter_mut().zip(mask).for_each(|(words, word)| words.push(word));
    }

    #[inline(always)]
    fn activate(&mut self, node: Node) {
        match self.merits.get_mut(self.entries[node as usize] as usize) {
            Some(merit) => *merit = ACTIVE,
            None => self.add_entry(node, ACTIVE, Mask::default()),
        }
        let column = self.rows.places[node as usize].column as usize;
        if let Some(counts) = self.counts.get_mut(column / 512) {
            counts.active.insert(column);
        }
    }

    #[inline(always)]
    fn credit(&mut self, node: Node, turn: usize) {
        let hub = self.rows.places[node as usize].hub;
        if hub != NONE {
            self.hubs.push((hub as usize, turn));
            for (merit, word) in self.merits.iter_mut().zip(&self.masks[hub as usize / 64]) {
                *merit += (word >> (hub % 64) & 1) as Merit * ONE_CREDIT;
            }
            return;
        }
        let neighbors = self.rows.graph.neighbors(node);
        let kinds = &self.rows.kinds[self.rows.graph.offsets()[node as usize]..];
        for (&neighbor, &kind) in neighbors.iter().zip(kinds) {
            prefetch(&self.entries, neighbor as usize);
            prefetch(&self.rows.masks, kind as usize);
        }
        for (&neighbor, &kind) in neighbors.iter().zip(kinds) {
            if let Some(merit) = self.merits.get_mut(self.entries[neighbor as usize] as usize) {
                *merit += ONE_CREDIT;
                continue;
            }
            let mask = self.rows.masks[kind as usize];
            let (mut count, mut first) = (1, turn);
            for &(hub, turn) in self.hubs.iter().rev() {
                let is_joined = mask[hub / 64 % MASK_WORDS] >> (hub % 64) & 1 == 1;
                count += usize::from(is_joined);
                first = std::hint::select_unpredictable(is_joined, turn, first);
            }
            self.add_entry(neighbor, merit(count, first, neighbor), mask);
        }
    }

    /// The better of `best` and the best merit that the hubs alone give to any node.
    #[inline(always)]
    fn improve_by_hubs(&mut self, mut best: Merit, active: &[Node]) -> Merit {
        if let [(_, turn)] = self.hubs[..] {
            let first =
                self.rows.graph.neighbors(active[turn]).iter().find(|v| !active.contains(v));
            return first.map_or(best, |&node| best.max(merit(1, turn, node)));
        }
        for (block, &most_hubs) in self.rows.most_hubs.iter().enumerate() {
            let needed = ((best / ONE_CREDIT) as usize).max(1);
            if most_hubs.min(self.hubs.len()) < needed {
                break;
            }
            let rows = &self.rows.rows[block * self.rows.hub_count..][..self.rows.hub_count];
            let counts = &mut self.counts[block];
            if block == self.counted.len() {
                counts.planes = Default::default();
                self.counted.push(0);
            }
            for &(hub, _) in &self.hubs[self.counted[block]..] {
                rows[hub].credit(&mut counts.planes);
            }
            self.counted[block] = self.hubs.len();

            let Some((count, leaders)) = counts.leaders(needed) else { continue };
            for &(hub, turn) in &self.hubs {
                let credited = leaders.with(rows[hub], |a, b| a & b);
                if credited.any() {
                    let node = self.rows.columns[block * 512 + credited.first()];
                    best = best.max(merit(count, turn, node));
                    break;
                }
            }
        }
        best
    }
}

impl Counts {
    /// The highest count of an inactive node and the nodes that have it, if it is `needed` or more.
    #[inline(always)]
    fn leaders(&self, needed: usize) -> Option<(usize, Block)> {
        let mut enough = Block([u64::MAX; 8]);
        for (digit, &plane) in self.planes.iter().enumerate() {
            let spared = if needed >> digit & 1 == 1 { 0 } else { u64::MAX };
            enough = enough.with(plane, |enough, bit| (enough & bit) | ((enough | bit) & spared));
        }
        let (mut leaders, mut count) = (enough.with(self.active, |a, b| a & !b), 0);
        if !leaders.any() {
            return None;
        }
        for (digit, &plane) in self.planes.iter().enumerate().rev() {
            let kept = leaders.with(plane, |a, b| a & b);
            if kept.any() {
                (leaders, count) = (kept, count | 1 << digit);
            }
        }
        Some((count, leaders))
    }
}

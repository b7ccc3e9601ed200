//! Cascades on adjacency lists. Touched nodes get consecutive slots, so that the counts are a
//! short array in order of discovery.

use graphsieve_graph::Node;

use super::hubs::Lists;
use super::slots::Slots;

/// The count of an active node. No cascade has enough nodes to credit it up to 0.
const ACTIVE: i16 = i16::MIN;

pub(crate) struct Tally<'a> {
    lists: &'a Lists<'a>,
    slots: Slots,
    /// Where `slots` has each slot.
    places: Vec<u32>,
    /// The node and the count in each slot. Slots from `used` on have the count 0.
    nodes: Vec<Node>,
    counts: Vec<i16>,
    used: usize,
    /// For each node that has given credit, the number of slots in use before it did.
    turns: Vec<usize>,
    /// The hubs that have given credit, and their turns.
    hubs: Vec<(Node, usize)>,
    /// The touched nodes that hubs omit, and the turn of any hub that had already passed them over.
    omitted: Vec<(Node, Option<usize>)>,
    merged: Vec<Node>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(lists: &'a Lists<'a>, slots: Slots) -> Self {
        let (places, nodes, counts) = (vec![0], vec![0], vec![ACTIVE]);
        let (turns, hubs, omitted, merged) = Default::default();
        Self { lists, slots, places, nodes, counts, used: 1, turns, hubs, omitted, merged }
    }

    pub(super) fn by_maximum(&mut self, active: &mut Vec<Node>, length: usize) {
        self.start(active);
        for _ in 0..length {
            for &node in &active[self.turns.len()..] {
                self.credit(node, |_, _| false);
            }
            let Some(slot) = self.best_slot() else { break };
            self.counts[slot] = ACTIVE;
            active.push(self.nodes[slot]);
        }
    }

    /// Only the first `length` nodes of the queue are ever popped, so it ends once it has as many.
    pub(super) fn by_threshold(&mut self, queue: &mut Vec<Node>, length: usize, threshold: u32) {
        self.start(queue);
        let lists = self.lists;
        while let Some(&node) = queue.get(self.turns.len()).filter(|_| queue.len() < length) {
            self.credit(node, |node, count| {
                if i64::from(*count) < lists.needed(node, threshold) as i64 {
                    return false;
                }
                *count = ACTIVE;
                queue.push(node);
                queue.len() == length
            });
        }
    }

    #[inline(always)]
    fn start(&mut self, active: &[Node]) {
        self.places[1..self.used].iter().for_each(|&at| self.slots.table[at as usize] = 0);
        self.counts[1..self.used].fill(0);
        self.used = 1;
        self.turns.clear();
        self.hubs.clear();
        self.omitted.clear();
        self.touch(active, |_, count| {
            *count = ACTIVE;
            false
        });
    }

    /// Adds 1 to the count of each of `nodes` and calls `then`, until that returns true,
    /// and tells whether it did.
    #[inline(always)]
    fn touch(&mut self, nodes: &[Node], mut then: impl FnMut(Node, &mut i16) -> bool) -> bool {
        if self.nodes.len() <= self.used + nodes.len() {
            self.nodes.resize(2 * (self.used + nodes.len()), 0);
            self.places.resize(self.nodes.len(), 0);
            self.counts.resize(self.nodes.len(), 0);
        }
        let (slots, places) = (&mut self.slots, &mut self.places[..]);
        let (held, counts) = (&mut self.nodes[..], &mut self.counts[..]);
        let mut used = self.used;
        let stopped = nodes.iter().any(|&node| {
            // No branch on whether the node is new, which cannot be predicted.
            let at = slots.place(node, held);
            let old = slots.table[at];
            let slot = std::hint::select_unpredictable(old == 0, used as u32, old);
            (slots.table[at], places[used], held[used]) = (slot, at as u32, node);
            used += usize::from(old == 0);
            counts[slot as usize] += 1;
            then(node, &mut counts[slot as usize])
        });
        self.used = used;
        stopped
    }

    /// Gives an active node's credit to its neighbours, in order.
    #[inline(always)]
    fn credit(&mut self, node: Node, mut then: impl FnMut(Node, &mut i16) -> bool) {
        let (lists, turn) = (self.lists, self.turns.len());
        self.turns.push(self.used);
        let neighbors = lists.graph.neighbors(node);
        if !lists.has_hubs() {
            self.touch(neighbors, then);
            return;
        }
        if let Some(shortlist) = lists.shortlist(node) {
            self.hubs.push((node, turn));
            let mut merged = std::mem::take(&mut self.merged);
            merged.clear();
            let omitted = self.omitted.iter().map(|&(omitted, _)| omitted);
            merged.extend(omitted.filter(|&omitted| lists.omitting(omitted).contains(&node)));
            merged.sort_unstable();
            // A threshold cascade seldom reads far into a long list, so the lists merge lazily.
            let mut rest = shortlist;
            let stopped = merged.iter().any(|&extra| {
                let before;
                (before, rest) = rest.split_at(rest.partition_point(|&v| v < extra));
                self.touch(before, &mut then) || self.touch(&[extra], &mut then)
            });
            if !stopped {
                self.touch(rest, then);
            }
            self.merged = merged;
            return;
        }
        let (hubs, mut omitted) =
            (std::mem::take(&mut self.hubs), std::mem::take(&mut self.omitted));
        self.touch(neighbors, |node, count| {
            if *count == 1
                && let omitting @ [_, ..] = lists.omitting(node)
            {
                let missed = hubs.iter().filter(|(hub, _)| omitting.contains(hub));
                omitted.push((node, missed.clone().next().map(|&(_, turn)| turn)));
                *count += missed.count() as i16;
            }
            then(node, count)
        });
        (self.hubs, self.omitted) = (hubs, omitted);
    }

    /// The inactive node with the highest count that was discovered first.
    #[inline(always)]
    fn best_slot(&self) -> Option<usize> {
        const RUN: usize = 16;
        let counts = &self.counts[..self.used.next_multiple_of(RUN).min(self.counts.len())];
        let highest = counts.iter().fold(0, |highest, &count| count.max(highest));
        if highest == 0 {
            return None;
        }
        let has_it = |run: &&[i16; RUN]| run.iter().fold(false, |any, &c| any | (c == highest));
        let skipped = RUN * counts.as_chunks().0.iter().take_while(|run| !has_it(run)).count();
        let first = skipped + counts[skipped..].iter().position(|&count| count == highest)?;
        if self.omitted.is_empty() {
            return Some(first);
        }
        // A node that a hub passed over was discovered earlier than its slot says.
        let slot = |node: Node| self.slots.table[self.slots.place(node, &self.nodes)] as usize;
        let early = self.omitted.iter().filter_map(|&(node, turn)| Some((turn?, node)));
        let turn = self.turns.partition_point(|&used| used <= first) - 1;
        let tied = early.filter(|&(_, node)| counts[slot(node)] == highest);
        Some(slot(tied.fold((turn, self.nodes[first]), Ord::min).1))
    }
}

//! Local rules that shrink a graph and keep its stability number, up to a known offset.
//!
//! - A node of degree 0 or 1, or of degree 2 in a triangle, is in some largest set.
//! - An *unconfined* node is missing from some largest set (Xiao and Nagamochi). This covers
//!   domination, and so nodes whose neighbours form a clique.
//! - In a *funnel*, all neighbours of `v` but one, `u`, form a clique, so some largest set holds
//!   `u` or `v`. Both go, and their other neighbours are joined. At degree 2 this is folding.
//! - The *struction* (Ebenegger, Hammer and de Werra) replaces a node and its neighbours by one
//!   node for each pair of neighbours that are not joined. It is used where that leaves fewer
//!   nodes and not many more edges, and on twins of degree 3, which it goes on to merge.
//!
//! Skipping a rule is always safe. Where one would read a hub's row for each of its neighbours, it
//! is put off or skipped, which keeps the time close to linear.

use graphsieve_graph::{Graph, Node};

use super::demand::Demand;
use super::shrinking::{LONG_ROW, Marks, Shrinking};
use crate::monitor::Monitor;

/// Neighbourhoods up to this size are examined for funnels and structions.
const MOST_EXAMINED: usize = 24;
/// Funnels and structions copy rows, so they leave the largest hubs alone.
const MOST_COPIED: usize = 8 * LONG_ROW;

/// How to turn a stable set of the graph after a rule into one before it, one node larger.
pub(crate) enum Step {
    Take(Node),
    /// Add `outlet` if the set meets `clique`, and `center` otherwise.
    Funnel {
        center: Node,
        outlet: Node,
        clique: Box<[Node]>,
    },
    /// Nodes from `first` on stand for `pairs`. Add `center` if the set has none of them.
    Struction {
        center: Node,
        first: Node,
        pairs: Box<[[Node; 2]]>,
    },
}

impl Step {
    pub fn undo(&self, chosen: &mut [bool]) {
        match self {
            Self::Take(node) => chosen[*node as usize] = true,
            Self::Funnel { center, outlet, clique } => {
                let is_blocked = clique.iter().any(|&node| chosen[node as usize]);
                chosen[*if is_blocked { outlet } else { center } as usize] = true;
            }
            Self::Struction { center, first, pairs } => {
                chosen[*center as usize] = true;
                for (pair, id) in pairs.iter().zip(*first as usize..) {
                    if std::mem::take(&mut chosen[id]) {
                        pair.iter().for_each(|&node| chosen[node as usize] = true);
                        chosen[*center as usize] = false;
                    }
                }
            }
        }
    }
}

/// Changed nodes with long rows. A chain of small reductions can change a hub at every link, so
/// hubs wait until enough other work has been done to pay for reading them.
#[derive(Default)]
struct WaitingHubs {
    nodes: Vec<Node>,
    unpaid_arcs: usize,
}

impl WaitingHubs {
    /// Takes the hubs out of `changed`, or puts all in once they are paid for or nothing is left.
    fn exchange(&mut self, graph: &Shrinking, changed: &mut Vec<Node>, is_last_work: bool) {
        const ARCS_PER_NODE: usize = 16;
        let is_hub = |node: Node| graph.degree(node) > LONG_ROW;
        let new_hubs = changed.iter().filter(|&&node| is_hub(node));
        self.unpaid_arcs += new_hubs.map(|&hub| graph.degree(hub)).sum::<usize>();
        self.unpaid_arcs = self.unpaid_arcs.saturating_sub(ARCS_PER_NODE * changed.len());
        if self.unpaid_arcs > 0 {
            self.nodes.extend(changed.extract_if(.., |&mut node| is_hub(node)));
        }
        if self.unpaid_arcs == 0 || (changed.is_empty() && is_last_work) {
            changed.append(&mut self.nodes);
            self.unpaid_arcs = 0;
        }
    }
}

pub(crate) struct Reducer {
    pub graph: Shrinking,
    pub steps: Vec<Step>,
    pub demands: Vec<Demand>,
    /// A demand cannot be met, so this graph does not matter.
    pub is_refuted: bool,
    /// Removed nodes that are in the set, or will be decided only when it is lifted.
    may_be_chosen: Vec<bool>,
    marks: Marks,
    shared: Marks,
    nodes: Vec<Node>,
    tallies: Vec<u32>,
    work: usize,
}

impl Reducer {
    pub fn new(graph: &Graph, demands: Vec<Demand>) -> Self {
        let (marks, shared, nodes, steps) = Default::default();
        Self {
            graph: Shrinking::new(graph),
            steps,
            demands,
            is_refuted: false,
            may_be_chosen: vec![false; graph.node_count()],
            marks,
            shared,
            nodes,
            tallies: Vec::new(),
            work: 0,
        }
    }

    pub fn take(&mut self, node: Node) {
        self.steps.push(Step::Take(node));
        self.may_be_chosen[node as usize] = true;
        self.graph.remove_with_neighbors(node);
    }

    /// Applies the rules to every node that has changed, cheapest rules first, until none has.
    pub fn run(&mut self, monitor: &Monitor) -> Option<()> {
        let (mut for_struction, mut hubs) = (Vec::new(), WaitingHubs::default());
        loop {
            self.reduce_low_degrees(monitor)?;
            if self.enforce_demands()? {
                continue;
            }
            let mut changed = self.graph.take_changed();
            hubs.exchange(&self.graph, &mut changed, for_struction.is_empty());
            if changed.is_empty() {
                if for_struction.is_empty() {
                    return Some(());
                }
                for_struction.sort_unstable_by_key(|&node| (self.graph.degree(node), node));
                for_struction.dedup();
                for node in std::mem::take(&mut for_struction) {
                    if self.graph.has(node) {
                        self.transform(node, true);
                        self.reduce_low_degrees(monitor)?;
                    }
                }
            }
            for node in changed {
                if !self.graph.has(node) {
                    continue;
                }
                self.graph.settle(node);
                if self.is_unconfined(node) {
                    self.graph.remove(node);
                } else if self.transform(node, false) {
                    for_struction.push(node);
                }
                self.reduce_low_degrees(monitor)?;
            }
        }
    }

    /// Takes the nodes that a demand needs, and drops those that would rule out too many of its
    /// nodes. Tells whether the graph changed, or gives `None` if a demand cannot be met.
    fn enforce_demands(&mut self) -> Option<bool> {
        let (mut at, mut changed) = (0, false);
        while let Some(Demand { nodes, count, checked_len }) = self.demands.get_mut(at) {
            nodes.retain(|&node| {
                *count = count.saturating_sub(self.may_be_chosen[node as usize].into());
                self.graph.has(node)
            });
            if *count == 0 {
                self.demands.swap_remove(at);
                continue;
            }
            at += 1;
            let Some(spare) = nodes.len().checked_sub(*count) else {
                self.is_refuted = true;
                return None;
            };
            if spare == 0 {
                let needed = nodes[0];
                self.take(needed);
                changed = true;
            } else if std::mem::replace(checked_len, nodes.len()) > nodes.len()
                && spare <= MOST_EXAMINED / 2
            {
                self.nodes.clear();
                nodes.iter().for_each(|&node| self.nodes.extend(self.graph.tidy(node)));
                self.tallies.resize(self.graph.id_count(), 0);
                let mut blockers = Vec::new();
                for &rival in &self.nodes {
                    self.tallies[rival as usize] += 1;
                    if self.tallies[rival as usize] as usize == spare + 1 {
                        blockers.push(rival);
                    }
                }
                self.nodes.iter().for_each(|&rival| self.tallies[rival as usize] = 0);
                for blocker in blockers {
                    let neighbors = self.graph.tidy(blocker).to_vec();
                    self.demands.push(Demand::new(neighbors, 1));
                    self.graph.remove(blocker);
                    changed = true;
                }
            }
        }
        Some(changed)
    }

    fn reduce_low_degrees(&mut self, monitor: &Monitor) -> Option<()> {
        loop {
            self.work += 8;
            if self.work >= 1 << 16 {
                self.work = 0;
                if monitor.must_stop() {
                    return None;
                }
            }
            let Some(node) = self.graph.next_low() else { return Some(()) };
            match self.graph.degree(node) {
                0 | 1 => self.take(node),
                2 => {
                    let &[u, v] = self.graph.tidy(node) else { unreachable!("the degree is 2") };
                    if self.graph.are_joined(u, v) {
                        self.take(node);
                    } else {
                        // Moving the shorter row keeps a chain of folds into a hub linear.
                        let outlet =
                            if self.graph.degree(u) < self.graph.degree(v) { u } else { v };
                        self.funnel(node, outlet);
                    }
                }
                _ => {}
            }
        }
    }

    /// Assumes that every largest set holds `node`, and looks for a swap that contradicts it.
    fn is_unconfined(&mut self, node: Node) -> bool {
        const LARGEST_ASSUMED: usize = 32;
        let Self { graph, marks: covered, shared, nodes: children, work, .. } = self;
        covered.clear(graph.id_count());
        shared.clear(graph.id_count());
        children.clear();
        let mut added = node;
        for _ in 0..LARGEST_ASSUMED {
            covered.insert(added);
            for &neighbor in graph.tidy(added) {
                if covered.has(neighbor) {
                    shared.insert(neighbor);
                } else {
                    covered.insert(neighbor);
                    children.push(neighbor);
                }
            }
            // A child has one assumed neighbour. It could replace that one, unless the set also
            // holds one of its uncovered neighbours.
            let mut forced = None;
            'children: for &child in children.iter() {
                if shared.has(child) || graph.degree(child) > children.len() + 1 {
                    continue;
                }
                let (mut uncovered, mut sum) = (0, 0);
                for chunk in graph.tidy(child).chunks(12) {
                    for &neighbor in chunk {
                        let is_uncovered = u32::from(!covered.has(neighbor));
                        uncovered += is_uncovered;
                        sum ^= neighbor * is_uncovered;
                    }
                    *work += chunk.len();
                    if uncovered > 1 {
                        continue 'children;
                    }
                }
                if uncovered == 0 {
                    return true;
                }
                if graph.degree(sum) <= LONG_ROW.max(graph.degree(node)) {
                    forced = Some(sum);
                }
            }
            *work += children.len();
            let Some(next) = forced else { return false };
            added = next;
        }
        false
    }

    /// Applies a funnel or, if allowed, a struction. Tells whether a struction was passed up.
    fn transform(&mut self, center: Node, may_struct: bool) -> bool {
        let degree = self.graph.degree(center);
        if degree > MOST_EXAMINED {
            return false;
        }
        let mut neighbors = [0; MOST_EXAMINED];
        let neighbors = &mut neighbors[..degree];
        neighbors.copy_from_slice(self.graph.tidy(center));
        let (mut gaps, mut gap_count) = ([[0; 2]; MOST_EXAMINED], 0);
        for at in 0..degree.saturating_sub(1) {
            // Short rows first: they show the most gaps, and a hub's row may never be read.
            let shortest = (at..degree).min_by_key(|&at| self.graph.degree(neighbors[at]));
            neighbors.swap(at, shortest.unwrap_or(at));
            let is_marked = self.mark_neighbors(neighbors[at], LONG_ROW);
            for &other in &neighbors[at + 1..] {
                if !self.are_joined(neighbors[at], is_marked, other) {
                    if gap_count == degree {
                        return false;
                    }
                    gaps[gap_count] = [neighbors[at], other];
                    gap_count += 1;
                }
            }
        }

        let gaps = &gaps[..gap_count];
        let Some(ends) = gaps.first() else {
            self.take(center);
            return false;
        };
        if let Some(&outlet) = ends.iter().find(|end| gaps.iter().all(|gap| gap.contains(end))) {
            if self.graph.degree(outlet) <= MOST_COPIED {
                self.funnel(center, outlet);
            }
            return false;
        }
        let arcs =
            |nodes: &[Node]| nodes.iter().map(|&node| self.graph.degree(node)).sum::<usize>();
        let (gained, lost) = (arcs(gaps.as_flattened()), arcs(neighbors));
        let pays = gained <= MOST_COPIED
            && (gained * 10 <= lost * 13 || (degree == 3 && self.has_twin(center, neighbors)));
        if pays && may_struct {
            self.struction(center, gaps.into());
        }
        pays && !may_struct
    }

    /// Marks the neighbours of `node` if there are at most `most`, and tells whether it did.
    #[inline]
    fn mark_neighbors(&mut self, node: Node, most: usize) -> bool {
        let is_short = self.graph.degree(node) <= most;
        if is_short {
            self.marks.clear(self.graph.id_count());
            self.marks.extend(self.graph.tidy(node));
        }
        self.work += self.graph.degree(node).min(most);
        is_short
    }

    #[inline]
    fn are_joined(&mut self, node: Node, is_marked: bool, other: Node) -> bool {
        if is_marked { self.marks.has(other) } else { self.graph.are_joined(node, other) }
    }

    fn has_twin(&self, node: Node, neighbors: &[Node]) -> bool {
        let is_twin = |&other: &Node| {
            other != node
                && self.graph.degree(other) == neighbors.len()
                && neighbors.iter().all(|neighbor| self.graph.row(other).contains(neighbor))
        };
        self.graph.row(neighbors[0]).iter().take(LONG_ROW).any(is_twin)
    }

    fn funnel(&mut self, center: Node, outlet: Node) {
        self.mark_neighbors(outlet, usize::MAX);
        let mut clique = self.graph.tidy(center).to_vec();
        [center, outlet].into_iter().for_each(|node| self.may_be_chosen[node as usize] = true);
        self.graph.remove(center);
        clique.retain(|&node| {
            let is_common = self.marks.has(node);
            if is_common {
                self.graph.remove(node);
            }
            !is_common && node != outlet
        });
        self.nodes.clear();
        self.nodes.extend(self.graph.tidy(outlet));
        self.graph.remove(outlet);

        let far_arcs = self.nodes.iter().map(|&node| self.graph.degree(node).min(LONG_ROW)).sum();
        for &near in &clique {
            let is_marked = self.mark_neighbors(near, far_arcs);
            for at in 0..self.nodes.len() {
                let far = self.nodes[at];
                if !self.are_joined(near, is_marked, far) {
                    self.graph.join(near, far);
                }
            }
        }
        self.steps.push(Step::Funnel { center, outlet, clique: clique.into() });
    }

    /// A new node for the pair `[x, y]` says: `x` is the set's first neighbour of `center`, and
    /// `y` is in the set too.
    fn struction(&mut self, center: Node, pairs: Box<[[Node; 2]]>) {
        let first = self.graph.id_count() as Node;
        self.may_be_chosen.resize(first as usize + pairs.len(), false);
        pairs
            .as_flattened()
            .iter()
            .chain([&center])
            .for_each(|&node| self.may_be_chosen[node as usize] = true);
        self.graph.remove_with_neighbors(center);
        for (at, &[x, y]) in pairs.iter().enumerate() {
            let node = self.graph.add_node();
            // The rows of removed nodes stay as they were.
            self.nodes.clear();
            self.nodes.extend(
                self.graph.row(x).iter().chain(self.graph.row(y)).filter(|&&v| self.graph.has(v)),
            );
            self.nodes.sort_unstable();
            self.nodes.dedup();
            for (&[other_x, other_y], other) in pairs[..at].iter().zip(first..) {
                if other_x != x || self.graph.row(y).contains(&other_y) {
                    self.nodes.push(other);
                }
            }
            self.work += 8 * self.nodes.len();
            self.nodes.iter().for_each(|&neighbor| self.graph.join(node, neighbor));
        }
        self.steps.push(Step::Struction { center, first, pairs });
    }
}

//! Local rules that shrink a graph and keep its stability number, up to a known offset.
//!
//! - A node of degree 0 or 1, or of degree 2 in a triangle, is in some largest set.
//! - An *unconfined* node is missing from some largest set (Xiao and Nagamochi). This covers
//!   domination, and so nodes whose neighbours form a clique.
//! - In a *funnel*, all neighbours of `v` but one, `u`, form a clique, so some largest set holds
//!   `u` or `v`. Both go, and their other neighbours are joined. At degree 2 this is folding.
//! - The *struction* (Ebenegger, Hammer and de Werra) replaces a node and its neighbours by one
//!   node for each pair of neighbours that are not joined. It is used where that leaves fewer
//!   nodes, which covers twins of degree 3.

use graphsieve_graph::{Graph, Node};

use super::shrinking::{Marks, Shrinking};
use crate::monitor::Monitor;

/// Neighbourhoods up to this size are examined as one word a row.
const MOST_EXAMINED: usize = 24;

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

pub(crate) struct Reducer {
    pub graph: Shrinking,
    pub steps: Vec<Step>,
    marks: Marks,
    inside: Marks,
    nodes: Vec<Node>,
    work: usize,
}

impl Reducer {
    pub fn new(graph: &Graph) -> Self {
        let (marks, inside, nodes, steps) = Default::default();
        Self { graph: Shrinking::new(graph), steps, marks, inside, nodes, work: 0 }
    }

    pub fn take(&mut self, node: Node) {
        self.steps.push(Step::Take(node));
        self.graph.remove_with_neighbors(node);
    }

    /// Applies the rules to every node that has changed, cheapest rules first, until none has.
    pub fn run(&mut self, monitor: &Monitor) -> Option<()> {
        let mut for_struction = Vec::new();
        loop {
            self.reduce_low_degrees(monitor)?;
            let changed = self.graph.take_changed();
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

    fn reduce_low_degrees(&mut self, monitor: &Monitor) -> Option<()> {
        loop {
            self.work += 8;
            if self.work >= 1 << 16 {
                self.work = 0;
                if monitor.must_stop() {
                    return None;
                }
            }
            let Some(node) = self.graph.low.pop() else { return Some(()) };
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
        let Self { graph, marks: covered, inside, nodes: border, work, .. } = self;
        covered.clear(graph.id_count());
        inside.clear(graph.id_count());
        border.clear();
        let (mut added, mut covered_count) = (node, 0);
        for _ in 0..LARGEST_ASSUMED {
            covered.insert(added);
            inside.insert(added);
            for &neighbor in graph.tidy(added) {
                if !covered.has(neighbor) {
                    covered.insert(neighbor);
                    border.push(neighbor);
                    covered_count += 1;
                }
            }
            let mut forced = None;
            'border: for &child in border.iter() {
                if graph.degree(child) > covered_count + 1 {
                    continue;
                }
                let (mut parents, mut outside) = (0, None);
                for &neighbor in graph.tidy(child) {
                    *work += 1;
                    if covered.has(neighbor) {
                        parents += u32::from(inside.has(neighbor));
                    } else if outside.replace(neighbor).is_some() {
                        continue 'border;
                    }
                }
                match outside {
                    None if parents == 1 => return true,
                    Some(_) if parents == 1 => forced = outside,
                    _ => {}
                }
            }
            *work += border.len();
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
        neighbors.sort_unstable_by_key(|&node| self.graph.degree(node));
        let mut gaps = [(0, 0); MOST_EXAMINED];
        let mut gap_count = 0;
        let most_gaps = if degree <= crate::tune(20, 24) { degree } else { degree - 1 };
        for first in 0..degree.saturating_sub(1) {
            self.marks.clear(self.graph.id_count());
            self.marks.extend(self.graph.tidy(neighbors[first]));
            self.work += self.graph.degree(neighbors[first]);
            for second in (first + 1..degree).filter(|&second| !self.marks.has(neighbors[second])) {
                if gap_count == most_gaps {
                    return false;
                }
                gaps[gap_count] = (first, second);
                gap_count += 1;
            }
        }

        let gaps = &gaps[..gap_count];
        let Some(&(first, second)) = gaps.first() else {
            self.take(center);
            return false;
        };
        let in_every_gap = |&end: &usize| gaps.iter().all(|gap| gap.0 == end || gap.1 == end);
        if let Some(outlet) = [first, second].into_iter().find(in_every_gap) {
            self.funnel(center, neighbors[outlet]);
            return false;
        }
        let degree_of = |at: usize| self.graph.degree(neighbors[at]);
        let new_edges: usize = gaps.iter().map(|&(u, v)| degree_of(u) + degree_of(v)).sum();
        let pays = degree <= crate::tune(20, 24) && new_edges <= crate::tune(21, 400);
        if pays && may_struct {
            self.struction(
                center,
                gaps.iter().map(|&(u, v)| [neighbors[u], neighbors[v]]).collect(),
            );
        }
        pays && !may_struct
    }

    fn funnel(&mut self, center: Node, outlet: Node) {
        self.marks.clear(self.graph.id_count());
        self.marks.extend(self.graph.tidy(outlet));
        let mut clique = self.graph.tidy(center).to_vec();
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

        let far_arcs: usize = self.nodes.iter().map(|&node| self.graph.degree(node)).sum();
        for &near in &clique {
            let by_marks = self.graph.degree(near) <= far_arcs;
            if by_marks {
                self.marks.clear(self.graph.id_count());
                self.marks.extend(self.graph.tidy(near));
            }
            self.work += far_arcs.min(self.graph.degree(near));
            for &far in &self.nodes {
                if !if by_marks { self.marks.has(far) } else { self.graph.are_joined(near, far) } {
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

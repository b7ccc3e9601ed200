//! Iterated local search with (1,2)-swaps, after Andrade, Resende and Werneck.
//!
//! A step forces a node into the set, repairs the set nearby, and is undone if the set has shrunk.
//! It touches only that neighbourhood, so it costs the same on a graph of any size.

use graphsieve_graph::{Graph, Node};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::greedy::greedy_stable_set;

/// The best stable set, sorted, from `steps` steps of local search after the greedy one.
///
/// It proves only a lower bound. The same seed gives the same set on every machine.
///
/// ```
/// # use graphsieve_exact::stable::improve_stable_set;
/// let ring = graphsieve_graph::Graph::from_edges(9, (0..9).map(|v| (v, (v + 1) % 9)))?;
/// assert_eq!(improve_stable_set(&ring, 100, 1).len(), 4);
/// # Ok::<(), graphsieve_graph::GraphError>(())
/// ```
pub fn improve_stable_set(graph: &Graph, steps: usize, seed: u64) -> Vec<Node> {
    let mut search = LocalSearch::new(graph, seed);
    (0..steps).for_each(|_| search.step(graph));
    search.best()
}

/// A node's neighbours in the set: how many, and the exclusive or of their ids.
#[derive(Clone, Copy, Default)]
struct Blockers {
    count: u32,
    sum: Node,
}

pub(crate) struct LocalSearch {
    rng: Xoshiro256PlusPlus,
    chosen: Vec<bool>,
    blockers: Vec<Blockers>,
    size: usize,
    /// A larger set that the search has since left, if any.
    saved: Vec<Node>,
    stale_steps: usize,
    flips: Vec<Node>,
    /// Nodes that may now have one blocker or none.
    loosened: Vec<Node>,
    rivals: Vec<Node>,
}

impl LocalSearch {
    pub fn new(graph: &Graph, seed: u64) -> Self {
        let mut search = Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            chosen: vec![false; graph.node_count()],
            blockers: vec![Blockers::default(); graph.node_count()],
            size: 0,
            saved: Vec::new(),
            stale_steps: 0,
            flips: Vec::new(),
            loosened: Vec::new(),
            rivals: Vec::new(),
        };
        greedy_stable_set(graph).into_iter().for_each(|node| search.flip(graph, node));
        search
    }

    pub fn best_size(&self) -> usize {
        self.size.max(self.saved.len())
    }

    pub fn best(&self) -> Vec<Node> {
        if self.saved.len() > self.size { self.saved.clone() } else { self.current() }
    }

    fn current(&self) -> Vec<Node> {
        (0..self.chosen.len() as Node).filter(|&node| self.chosen[node as usize]).collect()
    }

    pub fn step(&mut self, graph: &Graph) {
        if self.size == graph.node_count() {
            return;
        }
        // Nodes with few blockers are the likeliest to help, so take the best of a few.
        let draws = 1 + self.rng.random_range(0..4u32);
        let outsiders = (0..draws)
            .map(|_| self.rng.random_range(graph.nodes()))
            .filter(|&v| !self.chosen[v as usize]);
        let Some(forced) = outsiders.min_by_key(|&v| self.blockers[v as usize].count) else {
            return;
        };
        let before = self.size;
        self.flips.clear();
        self.loosened.clear();
        for &neighbor in graph.neighbors(forced) {
            if self.chosen[neighbor as usize] {
                self.flip(graph, neighbor);
            }
        }
        self.flip(graph, forced);
        self.repair(graph, forced);

        self.stale_steps = if self.size > before { 0 } else { self.stale_steps + 1 };
        if self.size >= before {
            return;
        }
        // Saving the set takes O(n), so a loss is accepted only after that many idle steps.
        let accept = self.size + 1 == before && self.stale_steps > graph.node_count();
        if accept && before <= self.saved.len() {
            self.stale_steps = 0;
            return;
        }
        for at in (0..self.flips.len()).rev() {
            self.flip(graph, self.flips[at]);
        }
        if accept {
            self.saved = self.current();
        }
    }

    /// Adds free nodes, and swaps one node for two, until neither is possible near the change.
    fn repair(&mut self, graph: &Graph, forced: Node) {
        let mut checked = 0;
        let mut filled = 0;
        while checked < self.loosened.len() {
            while let Some(&node) = self.loosened.get(filled) {
                filled += 1;
                if self.blockers[node as usize].count == 0 && !self.chosen[node as usize] {
                    self.flip(graph, node);
                }
            }
            let node = self.loosened[checked];
            checked += 1;
            let Blockers { count: 1, sum: blocker } = self.blockers[node as usize] else {
                continue;
            };
            if blocker == forced {
                continue;
            }
            self.rivals.clear();
            self.rivals.extend(
                graph
                    .neighbors(blocker)
                    .iter()
                    .filter(|&&v| v != node && self.blockers[v as usize].count == 1),
            );
            if let Some(&other) = self.rivals.iter().find(|&&v| !graph.has_edge(node, v)) {
                [blocker, node, other].into_iter().for_each(|v| self.flip(graph, v));
            }
        }
    }

    fn flip(&mut self, graph: &Graph, node: Node) {
        let adds = !self.chosen[node as usize];
        self.chosen[node as usize] = adds;
        self.size = if adds { self.size + 1 } else { self.size - 1 };
        self.flips.push(node);
        for &neighbor in graph.neighbors(node) {
            let blockers = &mut self.blockers[neighbor as usize];
            blockers.sum ^= node;
            blockers.count = if adds { blockers.count + 1 } else { blockers.count - 1 };
            if !adds && blockers.count <= 1 {
                self.loosened.push(neighbor);
            }
        }
    }
}

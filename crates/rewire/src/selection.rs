//! From counts to weighted edges.

use graphsieve_graph::{Direction, Graph, GraphBuilder, Node};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use crate::cascades::random_for;
use crate::counts::Counts;
use crate::error::require;
use crate::{Result, Rewired};

/// Nodes in one parallel task.
const TASK_NODES: usize = 1 << 10;

/// How counts are scaled before they become weights. It does not change which edges are chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Normalization {
    /// Not at all.
    #[default]
    Raw,
    /// By the largest count of all.
    Global,
    /// By the largest count of the same seed.
    Row,
}

#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub partners: usize,
    pub normalization: Normalization,
    pub keep_original: bool,
    pub connect: bool,
    pub seed: u64,
}

impl Default for Selection {
    fn default() -> Self {
        let normalization = Normalization::Raw;
        Self { partners: 5, normalization, keep_original: false, connect: false, seed: 0 }
    }
}

/// Maps consecutive ranges of nodes, in parallel.
fn by_tasks<T: Send>(nodes: usize, task: impl Fn(std::ops::Range<Node>) -> T + Sync) -> Vec<T> {
    let range = |at| (at * TASK_NODES) as Node..nodes.min((at + 1) * TASK_NODES) as Node;
    (0..nodes.div_ceil(TASK_NODES)).into_par_iter().map(|at| task(range(at))).collect()
}

impl Selection {
    pub fn check(self) -> Result<()> {
        require(self.partners > 0, "partners", "it must be at least 1")
    }

    pub fn apply(self, original: &Graph, counts: &Counts) -> Result<Rewired> {
        let nodes = original.node_count();
        let mut edges = GraphBuilder::new();
        for picks in by_tasks(nodes, |seeds| self.pick(counts, seeds)) {
            edges.push_chunk(picks);
        }
        if self.keep_original {
            edges.push_chunk(original.edges().map(Into::into).collect());
        }
        let selected = edges.build(nodes, Direction::Either)?.0;
        let connectors = if self.connect { self.connectors(&selected) } else { Vec::new() };
        let (graph, unconnected) = if connectors.is_empty() {
            (selected, None)
        } else {
            (Graph::from_edges(nodes, selected.edges().chain(connectors))?, Some(selected))
        };
        Ok(Rewired { weights: self.weigh(&graph, counts), graph, unconnected })
    }

    /// Each seed's highest counts, with ties broken at random.
    fn pick(self, counts: &Counts, seeds: std::ops::Range<Node>) -> Vec<[Node; 2]> {
        let (mut picks, mut keyed) = (Vec::new(), Vec::new());
        for seed in seeds {
            let (row, mut random) = (counts.row(seed), random_for(self.seed, seed, 1));
            let key = |count: u32| u64::from(!count) << 32 | u64::from(random.random::<u32>());
            keyed.clear();
            keyed.extend(row.iter().map(|entry| entry.1).map(key).zip(row.iter().map(|e| e.0)));
            if self.partners < keyed.len() {
                keyed.select_nth_unstable(self.partners);
            }
            picks.extend(keyed.iter().take(self.partners).map(|&(_, node)| [seed, node]));
        }
        picks
    }

    /// Joins random nodes of two random components until there is one.
    fn connectors(self, graph: &Graph) -> Vec<(Node, Node)> {
        let mut random = random_for(self.seed, 0, 2);
        let mut parts: Vec<Vec<Node>> = graph.components().iter().map(<[_]>::to_vec).collect();
        let mut connectors = Vec::new();
        while parts.len() > 1 {
            let mut one = parts.swap_remove(random.random_range(0..parts.len()));
            let at = random.random_range(0..parts.len());
            let other = &mut parts[at];
            let mut member = |part: &[Node]| *part.choose(&mut random).expect("parts have nodes");
            connectors.push((member(&one), member(other)));
            if one.len() > other.len() {
                std::mem::swap(&mut one, other);
            }
            other.extend(one);
        }
        connectors
    }

    /// The mean of the two scaled counts, for each of the graph's targets.
    fn weigh(self, graph: &Graph, counts: &Counts) -> Vec<f64> {
        let largest = |seed| counts.row(seed).iter().fold(1, |largest, entry| entry.1.max(largest));
        let scales = match self.normalization {
            Normalization::Raw => vec![1; graph.node_count()],
            Normalization::Row => graph.nodes().map(largest).collect(),
            Normalization::Global => {
                vec![graph.nodes().map(largest).max().unwrap_or(1); graph.node_count()]
            }
        };
        let halves = by_tasks(graph.node_count(), |seeds| {
            let arcs = seeds.flat_map(|u| graph.neighbors(u).iter().map(move |&v| (u, v)));
            let half = |(u, v)| f64::from(counts.get(u, v)) / f64::from(scales[u as usize]) / 2.0;
            arcs.map(half).collect::<Vec<_>>()
        });
        // Rows are sorted, so each node meets its reverse arcs in the order of its own row.
        let (mut weights, mut reverse) = (halves.concat(), graph.offsets().to_vec());
        for (&v, half) in graph.targets().iter().zip(halves.iter().flatten()) {
            weights[reverse[v as usize]] += half;
            reverse[v as usize] += 1;
        }
        weights
    }
}

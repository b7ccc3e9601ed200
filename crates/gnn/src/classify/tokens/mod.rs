//! What tells the token models apart: which tokens a node has.
//!
//! A token is some features and a weight. The features are the node's own, a sum over the nodes
//! some hops away, or those of one picked node.

mod clusters;
mod pagerank;

use std::sync::Arc;

use graphsieve_graph::Node;
use graphsieve_nn::check::require;
use graphsieve_nn::{Result, SparseMatrix};
use graphsieve_rewire::Rewired;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::task::Labelled;
use super::{Settings, weight_matrix};

/// The nodes in each list of picks.
const PICKS: usize = 10;
/// The supernodes that VCR adds for the graph's structure.
const CLUSTERS: usize = 20;
/// Past this factor, the square of a token could overflow.
const LARGEST_GROWTH: f64 = 1e17;

/// Other nodes, with their weights.
type Picks = [(Node, f32); PICKS];

#[derive(Clone)]
pub(super) struct Tokens {
    /// Takes features one hop further.
    pub(super) step: SparseMatrix,
    pub(super) hops: usize,
    /// The weights of a node's own token and of its hop tokens.
    hop_weights: Vec<f32>,
    /// Each has picks for every node.
    lists: Vec<Arc<[Picks]>>,
    /// The graph, if a list is still to come from the training labels.
    awaits_labels: Option<Arc<Rewired>>,
}

impl Tokens {
    /// NAGphormer's: powers of the weight matrix, which is not normalised.
    pub(super) fn nag(graph: &Rewired, settings: &Settings) -> Result<Self> {
        let (hops, lists) = (settings.hops, Vec::new());
        let strength = |node| graph.neighbors(node).map(|edge| edge.1).sum::<f64>();
        let growth = graph.graph().nodes().map(strength).fold(0.0, f64::max).powi(hops as i32);
        require(growth < LARGEST_GROWTH, "hops", "nag's sums would overflow on this graph")?;
        let step = weight_matrix(graph)?;
        Self { step, hops, hop_weights: vec![0.0; hops + 1], lists, awaits_labels: None }.checked()
    }

    /// CR-Graphormer's: normalised hops, and the heaviest neighbours.
    pub(super) fn cr(graph: &Rewired, settings: &Settings) -> Result<Self> {
        let heaviest = |node| {
            let neighbors = graph.neighbors(node).map(|(other, weight)| (other, weight as f32));
            pick(node, neighbors.collect(), graph.graph().node_count(), settings.seed)
        };
        Self::with_picks(graph, settings.hops, graph.graph().nodes().map(heaviest).collect())
    }

    /// VCR-Graphormer's: normalised hops, and the nodes of highest personalised PageRank once
    /// each cluster has a supernode. [`Tokens::with_labels`] adds the rest.
    pub(super) fn vcr(graph: &Rewired, settings: &Settings) -> Result<Self> {
        let groups = clusters::balanced(graph.graph(), CLUSTERS);
        let picks = pagerank::picks(graph, &groups, true, settings.seed);
        let awaits_labels = Some(Arc::new(graph.clone()));
        Ok(Self { awaits_labels, ..Self::with_picks(graph, settings.hops, picks)? })
    }

    fn with_picks(graph: &Rewired, hops: usize, picks: Arc<[Picks]>) -> Result<Self> {
        let step = SparseMatrix::adjacency(graph.graph()).normalized()?;
        let fading = (1..=hops).rev().map(|rank| (2 * rank) as f32 / (hops * (hops + 1)) as f32);
        let hop_weights = [1.0].into_iter().chain(fading).collect();
        Self { step, hops, hop_weights, lists: vec![picks], awaits_labels: None }.checked()
    }

    fn checked(self) -> Result<Self> {
        let rows = self.step.shape().0.saturating_mul(self.hops + 1);
        require(rows < u32::MAX as usize, "hops", "there are too many nodes for so many")?;
        Ok(self)
    }

    /// The tokens for one split. VCR gets a second list of picks, with a supernode for each class
    /// that is joined to the training nodes alone.
    pub(super) fn with_labels(&self, train: &Labelled, class_count: usize, seed: u64) -> Self {
        let mut tokens = self.clone();
        if let Some(graph) = tokens.awaits_labels.take() {
            let mut groups = vec![Vec::new(); class_count];
            let members = train.nodes.iter().zip(&train.classes);
            members.for_each(|(&node, &class)| groups[class as usize].push(node));
            // A node that walked to its own class would be told its label, which no test node is.
            tokens.lists.push(pagerank::picks(&graph, &groups, false, !seed));
        }
        tokens
    }

    /// A node's tokens, its own first. Each is a weight and a row of the table that has the
    /// features of all nodes, then those after one hop, and so on.
    pub(super) fn of(&self, node: Node) -> impl Iterator<Item = (u32, f32)> + '_ {
        let rows = (node..).step_by(self.step.shape().0);
        let hops = self.hop_weights.iter().zip(rows).map(|(&weight, row)| (row, weight));
        hops.chain(self.lists.iter().flat_map(move |list| list[node as usize]))
    }
}

/// The heaviest candidates, with ties broken at random, and padded with random nodes at weight 0.
///
/// Weights are divided by the heaviest. Cascade counts run into the hundreds, and as they are
/// would swamp a token's features once it is normalised.
fn pick(node: Node, mut candidates: Vec<(Node, f32)>, node_count: usize, seed: u64) -> Picks {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(node.into());
    candidates.shuffle(&mut random);
    let heavier = |a: &(Node, f32), b: &(Node, f32)| b.1.total_cmp(&a.1);
    if candidates.len() > PICKS {
        candidates.select_nth_unstable_by(PICKS, heavier);
    }
    let heaviest = candidates.iter().fold(f32::MIN_POSITIVE, |most, pick| most.max(pick.1));
    std::array::from_fn(|at| match candidates.get(at) {
        Some(&(other, weight)) => (other, weight / heaviest),
        None => (random.random_range(0..node_count as Node), 0.0),
    })
}

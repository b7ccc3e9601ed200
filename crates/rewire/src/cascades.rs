//! The settings of a rewiring, and the cascades from every node.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{CancelToken, Graph, Node};
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::counts::{Counts, PART_NODES, Part};
use crate::error::require;
use crate::selection::{Normalization, Selection};
use crate::spread::{Medium, Shape, Spreader};
use crate::{Result, RewireError, Rewired};

/// The most nodes in one cascade: its start set and its length together.
pub const MAX_CASCADE_NODES: usize = 30_000;

/// How a cascade spreads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rule {
    /// Maximum adjacency search: activate the node with the most active neighbours. Ties go to the
    /// one discovered first.
    Mas,
    /// Threshold adjacency search: queue a node once κ of its neighbours, or all, have been popped.
    Tas,
}

/// Rewires a graph with the default settings. [`Cascades`] has the others.
pub fn rewire(graph: &Graph, rule: Rule) -> Rewired {
    Cascades::new(graph, rule).rewire().expect("the default settings are valid")
}

/// Runs cascades from every node, and joins each node to those that they reach most often.
///
/// A node of degree d starts P ⌈d / b⌉ cascades, for each threshold if there are any. One scans
/// the neighbours of its b + l + 1 nodes, with those of hubs cut short. Space is O(n + m), and
/// so is time for bounded degrees or a few hubs; on a power-law graph it grows somewhat faster.
/// One seed gives one result at any thread count.
///
/// ```
/// # use graphsieve_rewire::{Cascades, Rule};
/// let path = graphsieve_graph::generate::grid(&[6], false)?;
/// let cascades = Cascades::new(&path, Rule::Mas).length(1).partners(2).seed(7);
/// assert_eq!(cascades.single(&[0, 1], 1)?, [0, 1, 2]);
/// assert_eq!(cascades.rewire()?.weight(0, 1), Some(5.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Cascades<'a> {
    graph: &'a Graph,
    rule: Rule,
    start_neighbors: usize,
    permutations: usize,
    length: usize,
    thresholds: Vec<u32>,
    probability: f64,
    selection: Selection,
    cancel: Option<CancelToken>,
    observer: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

impl<'a> Cascades<'a> {
    /// The published defaults.
    pub fn new(graph: &'a Graph, rule: Rule) -> Self {
        Self {
            graph,
            rule,
            start_neighbors: 5,
            permutations: 5,
            length: 10,
            thresholds: (1..=5).collect(),
            probability: 1.0,
            selection: Selection::default(),
            cancel: None,
            observer: None,
        }
    }

    /// b, how many neighbours start a cascade with their node. The default is 5.
    pub fn start_neighbors(self, start_neighbors: usize) -> Self {
        Self { start_neighbors, ..self }
    }

    /// P, how often a node's neighbours are shuffled into start sets. The default is 5.
    pub fn permutations(self, permutations: usize) -> Self {
        Self { permutations, ..self }
    }

    /// l, the budget: new nodes for MAS, and pops, those of the start set included, for TAS.
    /// The default is 10.
    pub fn length(self, length: usize) -> Self {
        Self { length, ..self }
    }

    /// The thresholds of TAS, which share one count. The default is 1 to 5.
    pub fn thresholds(self, thresholds: impl IntoIterator<Item = u32>) -> Self {
        Self { thresholds: thresholds.into_iter().collect(), ..self }
    }

    /// p, the chance that an activation is counted. The default is 1.
    pub fn probability(self, probability: f64) -> Self {
        Self { probability, ..self }
    }

    /// k, how many partners each node picks. The default is 5.
    pub fn partners(self, partners: usize) -> Self {
        Self { selection: Selection { partners, ..self.selection }, ..self }
    }

    /// How counts are scaled before they become weights. By default they are not.
    pub fn normalization(self, normalization: Normalization) -> Self {
        Self { selection: Selection { normalization, ..self.selection }, ..self }
    }

    /// Whether the original edges stay, weighted by their counts. By default they are replaced.
    pub fn keep_original(self, keep_original: bool) -> Self {
        Self { selection: Selection { keep_original, ..self.selection }, ..self }
    }

    /// Whether random edges are added until the result is connected. By default they are not.
    pub fn connect(self, connect: bool) -> Self {
        Self { selection: Selection { connect, ..self.selection }, ..self }
    }

    /// Seeds the shuffles, the thinning and the ties. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { selection: Selection { seed, ..self.selection }, ..self }
    }

    /// Ends the work with [`RewireError::Cancelled`] once the token is cancelled.
    pub fn cancel(self, token: CancelToken) -> Self {
        Self { cancel: Some(token), ..self }
    }

    /// Reports how many nodes' cascades are done, and how many nodes there are.
    pub fn progress(self, observer: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Runs the cascades and selects the new edges.
    pub fn rewire(&self) -> Result<Rewired> {
        self.select(&self.counts()?)
    }

    /// Selects the new edges from counts that are at hand, as when trying several `partners`.
    pub fn select(&self, counts: &Counts) -> Result<Rewired> {
        require(counts.node_count() == self.graph.node_count(), "counts", "of another graph")?;
        self.selection.check()?;
        self.check_token()?;
        self.selection.apply(self.graph, counts)
    }

    /// The nodes of one cascade in order of activation, `start` first. MAS ignores the threshold.
    pub fn single(&self, start: &[Node], threshold: u32) -> Result<Vec<Node>> {
        self.graph.check_nodes(start)?;
        self.check_size(start.len())?;
        let mut active = start.to_vec();
        active.sort_unstable();
        require(active.is_sorted_by(|u, v| u < v), "start", "it names a node twice")?;
        require(threshold > 0 || self.rule == Rule::Mas, "threshold", "it must be at least 1")?;
        active.copy_from_slice(start);
        let threshold = (self.rule == Rule::Tas).then_some(threshold);
        Medium::plain(self.graph).spreader().spread(&mut active, self.length, threshold);
        Ok(active)
    }

    /// Runs the cascades, and counts how often each node's reached each other node.
    pub fn counts(&self) -> Result<Counts> {
        self.check_token()?;
        let medium = Medium::new(self.graph, self.shape()?);
        let (nodes, done) = (self.graph.node_count(), AtomicUsize::new(0));
        // A worker holds O(n) space, so there is one for each thread and not for each task.
        let idle = Mutex::new(Vec::new());
        let idle = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        let run_part = |part: usize| {
            let spare = idle().pop();
            let mut worker = spare.unwrap_or_else(|| Worker::new(self, &medium));
            let (seeds, mut rows) =
                (part * PART_NODES..nodes.min((part + 1) * PART_NODES), Part::new());
            for seed in seeds.clone() {
                worker.count_from(seed as Node, &mut rows)?;
            }
            idle().push(worker);
            let done = done.fetch_add(seeds.len(), Ordering::Relaxed) + seeds.len();
            self.observer.inspect(|observer| observer(done, nodes));
            Ok(rows.finish())
        };
        let parts = (0..nodes.div_ceil(PART_NODES)).into_par_iter().map(run_part);
        Ok(Counts::new(nodes, parts.collect::<Result<_>>()?))
    }

    fn check_token(&self) -> Result<()> {
        match &self.cancel {
            Some(token) if token.is_cancelled() => Err(RewireError::Cancelled),
            _ => Ok(()),
        }
    }

    fn check_size(&self, start: usize) -> Result<()> {
        let most = start.saturating_add(self.length).min(self.graph.node_count());
        let problem =
            format!("a cascade has at most {MAX_CASCADE_NODES} nodes, with its start set");
        require(most <= MAX_CASCADE_NODES, "length", &problem)
    }

    fn shape(&self) -> Result<Shape> {
        const POSITIVE: &str = "it must be at least 1";
        require(self.start_neighbors > 0, "start_neighbors", POSITIVE)?;
        require(self.permutations > 0, "permutations", POSITIVE)?;
        self.selection.check()?;
        require((0.0..=1.0).contains(&self.probability), "probability", "expected 0 to 1")?;
        let valid = self.thresholds.iter().min().is_some_and(|&least| least > 0);
        require(valid, "thresholds", "expected one or more, each at least 1")?;
        let largest = self.graph.max_degree();
        let rounds =
            [self.permutations, self.thresholds.len(), largest.div_ceil(self.start_neighbors)];
        let most = rounds.into_iter().fold(1u64, |most, factor| most.saturating_mul(factor as u64));
        require(u32::try_from(most).is_ok(), "permutations", "a count could pass 2³²")?;
        let start = self.start_neighbors.min(largest) + 1;
        self.check_size(start)?;
        let threshold = self.thresholds.iter().copied().max().filter(|_| self.rule == Rule::Tas);
        Ok(Shape { start, length: self.length.min(self.graph.node_count()), threshold })
    }
}

/// A generator of its own for each node and purpose, so that no result depends on the threads.
pub(crate) fn random_for(seed: u64, node: Node, purpose: u32) -> Xoshiro256PlusPlus {
    let scrambled: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
    Xoshiro256PlusPlus::seed_from_u64(scrambled ^ (u64::from(purpose) << 32 | u64::from(node)))
}

struct Worker<'a> {
    settings: &'a Cascades<'a>,
    spreader: Spreader<'a>,
    thresholds: Vec<Option<u32>>,
    counts: Vec<u32>,
    reached: Vec<Node>,
    neighbors: Vec<Node>,
    active: Vec<Node>,
}

impl<'a> Worker<'a> {
    fn new(settings: &'a Cascades<'a>, medium: &'a Medium<'a>) -> Self {
        let thresholds = match settings.rule {
            Rule::Mas => vec![None],
            Rule::Tas => settings.thresholds.iter().copied().map(Some).collect(),
        };
        let (spreader, counts) = (medium.spreader(), vec![0; settings.graph.node_count()]);
        let (reached, neighbors, active) = Default::default();
        Self { settings, spreader, thresholds, counts, reached, neighbors, active }
    }

    fn count_from(&mut self, seed: Node, rows: &mut Part) -> Result<()> {
        let Self { settings, spreader, thresholds, counts, reached, neighbors, active } = self;
        let mut random = random_for(settings.selection.seed, seed, 0);
        settings.graph.neighbors(seed).clone_into(neighbors);
        preload(settings.graph, neighbors, counts);
        let width = settings.start_neighbors.min(neighbors.len());
        let rounds = if width == 0 { 0 } else { settings.permutations };
        for &threshold in
            thresholds.iter().flat_map(|threshold| std::iter::repeat_n(threshold, rounds))
        {
            settings.check_token()?;
            neighbors.shuffle(&mut random);
            for first in (0..neighbors.len()).step_by(width) {
                active.clear();
                active.push(seed);
                active.extend(&neighbors[first.min(neighbors.len() - width)..][..width]);
                spreader.spread(active, settings.length, threshold);
                for &node in &active[1..] {
                    if settings.probability == 1.0 || random.random_bool(settings.probability) {
                        if counts[node as usize] == 0 {
                            reached.push(node);
                        }
                        counts[node as usize] += 1;
                    }
                }
            }
        }
        reached.sort_unstable();
        rows.push(reached.drain(..).map(|node| (node, std::mem::take(&mut counts[node as usize]))));
        Ok(())
    }
}

/// Asks for the list and the count of the nodes within two steps of a node. A cascade would wait
/// for these one after another; here the waits overlap.
fn preload(graph: &Graph, neighbors: &[Node], counts: &[u32]) {
    const CACHED_NODES: usize = 1 << 15;
    if graph.node_count() > CACHED_NODES {
        let ask = |&node: &Node| {
            prefetch(graph.targets(), graph.offsets()[node as usize]);
            prefetch(counts, node as usize);
        };
        neighbors.iter().for_each(ask);
        neighbors.iter().for_each(|&near| graph.neighbors(near).iter().take(12).for_each(ask));
    }
}

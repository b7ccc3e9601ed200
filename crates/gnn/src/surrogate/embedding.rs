//! From guesses at the distances to landmarks, to guesses at the distance of any pair.

use graphsieve_graph::{CancelToken, Components, Graph, GraphError, Node};
use graphsieve_nn::check::require_within;
use graphsieve_nn::{ModelError, Result};
use ndarray::Array2;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::Surrogate;

/// Each further level doubles the number of passes.
const DEFAULT_MAX_LEVELS: usize = 9;
const MAX_LEVELS: usize = 20;
const MAX_SETS: usize = 256;

/// A guess at a distance. It is no bound: it can be too low or too high.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
#[non_exhaustive]
pub struct Estimate {
    /// The number of edges, which need not be whole.
    pub hops: f32,
}

/// Makes an [`Embedding`] from random sets of 1, 2, 4, ... landmarks.
///
/// The landmarks are nodes of degree over 1, if there are any. It takes one pass of O(n + m) time
/// for every [`landmarks`](super::Design::landmarks) of them, and O(n × sets + m) space. The
/// [module](super) has an example.
#[derive(Clone)]
#[must_use]
pub struct Embedder<'a> {
    surrogate: &'a Surrogate,
    levels: Option<usize>,
    repeats: usize,
    seed: u64,
    cancel: CancelToken,
    observer: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// Each node's guessed distance to each set of landmarks.
#[derive(Debug, Clone)]
pub struct Embedding {
    sets: Vec<Vec<Node>>,
    coordinates: Array2<f32>,
    components: Components,
}

impl<'a> Embedder<'a> {
    /// One set of each size up to 2^⌊ln n⌋, and at most 256, from seed 0.
    pub fn new(surrogate: &'a Surrogate) -> Self {
        let cancel = CancelToken::new();
        Self { surrogate, levels: None, repeats: 1, seed: 0, cancel, observer: None }
    }

    /// Sets the number of sizes, from 1 to 20.
    pub fn levels(self, levels: usize) -> Self {
        Self { levels: Some(levels), ..self }
    }

    /// Sets the number of sets of each size. There can be 256 sets in all.
    pub fn sets(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Seeds the choice of landmarks.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fails with [`ModelError::Cancelled`], before the next pass, once `cancel` is cancelled.
    pub fn cancel(self, cancel: CancelToken) -> Self {
        Self { cancel, ..self }
    }

    /// Tells `observer` the passes done, and their number.
    pub fn progress(self, observer: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Runs the network, and takes the least guess within each set.
    pub fn embed(&self, graph: &Graph) -> Result<Embedding> {
        let sets = self.draw(graph)?;
        let in_set = |(column, set): (usize, &Vec<Node>)| std::iter::repeat_n(column, set.len());
        let columns: Vec<usize> = sets.iter().enumerate().flat_map(in_set).collect();
        let (landmarks, width) = (sets.concat(), self.surrogate.design().landmarks);
        let prepared = self.surrogate.prepare(graph.clone())?;
        let mut coordinates = Array2::from_elem((graph.node_count(), sets.len()), f32::MAX);
        let passes = landmarks.len().div_ceil(width);
        for (done, (landmarks, columns)) in
            (1..).zip(landmarks.chunks(width).zip(columns.chunks(width)))
        {
            if self.cancel.is_cancelled() {
                return Err(ModelError::Cancelled);
            }
            let guesses = self.surrogate.predict(&prepared, landmarks)?;
            for (mut row, guesses) in coordinates.rows_mut().into_iter().zip(guesses.chunks(width))
            {
                columns.iter().zip(guesses).for_each(|(&at, &guess)| row[at] = row[at].min(guess));
            }
            self.observer.inspect(|observer| observer(done, passes));
        }
        Ok(Embedding { sets, coordinates, components: graph.components() })
    }

    fn draw(&self, graph: &Graph) -> Result<Vec<Vec<Node>>> {
        let published = (graph.node_count() as f64).ln() as usize + 1;
        let levels = self.levels.unwrap_or(published.min(DEFAULT_MAX_LEVELS));
        require_within("levels", levels, 1..=MAX_LEVELS)?;
        require_within("sets", self.repeats, 1..=MAX_SETS / levels)?;
        let mut pool: Vec<Node> = graph.nodes().filter(|&node| graph.degree(node) > 1).collect();
        if pool.is_empty() {
            pool.extend(graph.nodes());
        }
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let sizes = (0..levels * self.repeats).map(|set| 1 << (set / self.repeats));
        Ok(sizes.map(|size| pool.sample(&mut random, size).copied().collect()).collect())
    }
}

impl Embedding {
    /// The landmarks of each set.
    pub fn sets(&self) -> &[Vec<Node>] {
        &self.sets
    }

    /// The guesses, with a row for each node and a column for each set.
    pub fn coordinates(&self) -> &Array2<f32> {
        &self.coordinates
    }

    /// The largest gap between the two nodes' coordinates, and at least 1 unless they are one node.
    /// `None` is proven: no path joins them. O(sets) time.
    pub fn estimate(&self, u: Node, v: Node) -> Result<Option<Estimate>> {
        let labels = self.components.labels();
        let component = |node: Node| {
            let unknown = GraphError::UnknownNode { node, node_count: labels.len() };
            labels.get(node as usize).ok_or(unknown)
        };
        if component(u)? != component(v)? {
            return Ok(None);
        }
        let [first, second] = [u, v].map(|node| self.coordinates.row(node as usize));
        let gaps = first.iter().zip(second).map(|(a, b)| (a - b).abs());
        Ok(Some(Estimate { hops: gaps.fold(f32::from(u != v), f32::max) }))
    }
}

//! The settings of an index, and how they decide its shape.

use graphsieve_graph::{Budget, CancelToken, Graph, Labels};

use super::bfs::{Context, FEWEST_SHARED, Observer, WORD_LANES};
use super::error::require;
use super::selection::{Ranking, Selection};
use super::sets::{NearestLandmarks, Sets};
use super::table::{Table, Width};
use super::{LandmarkError, LandmarkIndex, Result, cover};
use crate::simd::{Simd, SimdLevel};

/// The default memory budget for each node.
pub const DEFAULT_BYTES_PER_NODE: u64 = 1000;

/// The default memory budget for a whole index.
pub const DEFAULT_BYTES: u64 = 2_000_000_000;

/// Builds a [`LandmarkIndex`].
///
/// With D coordinates it takes O(D (n + m)) time and O(D n) space. The index is the same for one
/// seed at any thread count and on any instruction set.
///
/// ```
/// # use graphsieve_exact::landmark::{IndexBuilder, Selection};
/// let graph = graphsieve_graph::generate::gnm(500, 2000, 1)?;
/// let hubs = IndexBuilder::new(&graph).selection(Selection::Degree).dimension(16).build()?;
/// let sets = IndexBuilder::new(&graph).sets(2).levels(5).seed(7).build()?;
/// assert_eq!((hubs.dimension(), sets.dimension()), (16, 10));
/// assert!(IndexBuilder::new(&graph).memory_budget(1000).build().is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct IndexBuilder<'a> {
    graph: &'a Graph,
    labels: Option<&'a Labels>,
    selection: Selection,
    dimension: Option<usize>,
    memory_budget: Option<u64>,
    repeats: Option<usize>,
    levels: Option<usize>,
    seed: u64,
    simd: SimdLevel,
    cancel: Option<CancelToken>,
    observer: Option<Observer<'a>>,
}

impl<'a> IndexBuilder<'a> {
    /// As many single landmarks as the default budget holds.
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            labels: None,
            selection: Selection::Auto,
            dimension: None,
            memory_budget: None,
            repeats: None,
            levels: None,
            seed: 0,
            simd: SimdLevel::Avx512,
            cancel: None,
            observer: None,
        }
    }

    /// Names the nodes. The index keeps the labels and saves them; without any, they are the ids.
    pub fn labels(self, labels: &'a Labels) -> Self {
        Self { labels: Some(labels), ..self }
    }

    /// How landmarks are chosen.
    pub fn selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// The number of single landmarks, in place of the default budget. An index never has more
    /// than its largest component has nodes.
    pub fn dimension(self, dimension: usize) -> Self {
        Self { dimension: Some(dimension), ..self }
    }

    /// The most that [`LandmarkIndex::bytes`] may be. If no dimension is given, the index fills it.
    pub fn memory_budget(self, bytes: u64) -> Self {
        Self { memory_budget: Some(bytes), ..self }
    }

    /// Uses sets of 1, 2, 4, ... landmarks, `repeats` of each size, in place of single landmarks.
    /// Like a dimension, this lifts the default budget.
    pub fn sets(self, repeats: usize) -> Self {
        Self { repeats: Some(repeats), ..self }
    }

    /// The number of set sizes. The default, ⌊log₂ n⌋ + 1 for the largest component, reaches sets
    /// of about n nodes.
    pub fn levels(self, levels: usize) -> Self {
        Self { levels: Some(levels), repeats: self.repeats.or(Some(1)), ..self }
    }

    /// Seeds the random choices. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The best instruction set to use, for the build and for queries.
    pub fn simd(self, simd: SimdLevel) -> Self {
        Self { simd, ..self }
    }

    /// Ends the build with [`LandmarkError::Cancelled`] once the token is cancelled.
    pub fn cancel(self, token: CancelToken) -> Self {
        Self { cancel: Some(token), ..self }
    }

    /// Reports how many columns are done, and how many there are. The count starts again if the
    /// distances turn out to need wider cells.
    pub fn progress(self, observer: &'a (dyn Fn(usize, usize) + Sync)) -> Self {
        Self { observer: Some(observer), ..self }
    }

    /// Builds the index. One that would exceed the budget is refused before it is allocated.
    pub fn build(&self) -> Result<LandmarkIndex> {
        let nodes = self.graph.node_count();
        let labels = self.labels.cloned().unwrap_or_else(|| Labels::consecutive(0, nodes));
        require(labels.len() == nodes, "labels", "expected one for each node")?;
        require(self.dimension != Some(0), "dimension", "it must be at least 1")?;
        require(self.repeats != Some(0), "sets", "there must be at least 1 of each size")?;
        require(matches!(self.levels, None | Some(1..=32)), "levels", "expected 1 to 32")?;
        let both = self.dimension.is_some() && self.repeats.is_some();
        require(!both, "dimension", "with sets it is the levels times the repeats")?;

        let context = Context {
            simd: Simd::at_most(self.simd),
            budget: Budget::start(None, self.cancel.clone()),
            observer: self.observer,
            ..Context::new(self.graph)
        };
        let largest = context.components.iter().map(<[_]>::len).max().unwrap_or(1);
        let (dimension, table, nearest) = match self.repeats {
            None => self.single_landmarks(&context, largest)?,
            Some(repeats) => {
                let levels = self.levels.unwrap_or(largest.ilog2() as usize + 1);
                self.landmark_sets(&context, Sets { levels, repeats, seed: self.seed })?
            }
        };
        let (fingerprint, edge_count) = (self.graph.fingerprint(), self.graph.edge_count() as u64);
        let simd = context.simd;
        Ok(LandmarkIndex { table, nearest, dimension, labels, fingerprint, edge_count, simd })
    }

    fn budget(&self) -> u64 {
        let default = (DEFAULT_BYTES_PER_NODE * self.graph.node_count() as u64).min(DEFAULT_BYTES);
        let sized = self.dimension.is_some() || self.repeats.is_some();
        self.memory_budget.unwrap_or(if sized { u64::MAX } else { default })
    }

    fn afford(&self, node_bytes: u64) -> Result<()> {
        let needed = node_bytes.saturating_mul(self.graph.node_count() as u64);
        let budget = self.budget();
        if needed <= budget { Ok(()) } else { Err(LandmarkError::OverBudget { needed, budget }) }
    }

    /// The dimension, and the columns that store it, with cells of this width.
    fn shape(&self, width: Width, largest: usize) -> Result<(usize, usize)> {
        const LINE_BYTES: u64 = 64;
        let dimension = self.dimension.unwrap_or_else(|| {
            let node_bytes = self.budget() / self.graph.node_count().max(1) as u64;
            let row_bytes = node_bytes.saturating_sub(Table::node_bytes(width, 0));
            let unit = if row_bytes >= 8 * LINE_BYTES { LINE_BYTES } else { 8 * width as u64 };
            let whole = if row_bytes >= unit { row_bytes - row_bytes % unit } else { row_bytes };
            usize::try_from(whole.saturating_mul(8) / width as u64).unwrap_or(usize::MAX)
        });
        let dimension = dimension.clamp(1, largest);
        let padded = dimension.next_multiple_of(WORD_LANES);
        let shared = width <= Width::Byte && dimension >= FEWEST_SHARED;
        if shared && self.afford(Table::node_bytes(width, padded)).is_ok() {
            return Ok((dimension, padded));
        }
        let columns = dimension.next_multiple_of(if width == Width::Nibble { 2 } else { 1 });
        self.afford(Table::node_bytes(width, columns)).map(|()| (dimension, columns))
    }

    fn single_landmarks(&self, context: &Context<'_>, largest: usize) -> Result<Built> {
        let (most, _) = self.shape(Width::Nibble, largest)?;
        let scores = match self.selection {
            Selection::Auto => Some(cover::scores(context, most, self.seed)),
            _ => self.selection.scores(context, self.seed)?,
        };
        let ranking = Ranking::new(context, scores, most, self.seed);
        for width in Width::ALL {
            let (dimension, columns) = self.shape(width, largest)?;
            if let Some(table) = context.fill(&ranking.seeds(dimension, columns), width, columns)? {
                return Ok((dimension, table, None));
            }
        }
        unreachable!("every distance fits in a word")
    }

    fn landmark_sets(&self, context: &Context<'_>, sets: Sets) -> Result<Built> {
        let (width, count) = (Sets::width(context), sets.count());
        let node_bytes = Table::node_bytes(width, count);
        self.afford(node_bytes.saturating_add(NearestLandmarks::node_bytes(count)))?;
        require(u32::try_from(count).is_ok(), "sets", "there are more than 2³² in all")?;
        let scores = self.selection.scores(context, self.seed)?;
        let ranking = Ranking::new(context, scores, usize::MAX, self.seed);
        let (table, nearest) = sets.build(context, &ranking, width)?;
        Ok((count, table, Some(nearest)))
    }
}

type Built = (usize, Table, Option<NearestLandmarks>);

//! Breadth-first searches, and the choice among those that fill a table.
//!
//! `lanes` runs 512 searches in one scan of the edges, and scans once for each distinct distance
//! at which they reach a node: few times where the sources are close together. `sweeps` relaxes 32
//! columns at once, and needs few passes where shortest paths seldom turn, as on grids and chains.
//! `queue` does the rest, a column at a time. `twins` finds nodes that `lanes` can skip.

mod bidirectional;
mod lanes;
mod many;
mod queue;
mod sweeps;
mod twins;

use std::ops::Range;

pub use bidirectional::BidirectionalBfs;
pub(super) use bidirectional::{Meeting, Rows};
use graphsieve_graph::{Budget, Components, Graph, Node};
pub use many::{Distances, distances_from};
pub(super) use queue::Queue;
pub use queue::{Nearest, nearest_source};

use super::Result;
use super::error::check_budget;
use super::table::{Place, Table, Width};
use crate::simd::Simd;

/// The distance, and the nearest source, of a node that no source reaches.
pub const UNREACHABLE: u32 = u32::MAX;

/// The bit-parallel search fills columns in multiples of this.
pub(super) const WORD_LANES: usize = 64;

/// From this many columns on, padding them to a word for the bit-parallel search pays.
pub(super) const FEWEST_SHARED: usize = 4;

/// Columns that the other searches fill together, so that a row is visited once for them all.
const GROUP: usize = 32;

/// A source of some columns.
#[derive(Debug, Clone)]
pub(super) struct Seed {
    pub node: Node,
    pub columns: Range<usize>,
}

/// The seeds of some columns, with the columns counted from the first of those.
fn seeds_within(seeds: &[Seed], columns: Range<usize>) -> Vec<Seed> {
    let clip = |column: usize| column.clamp(columns.start, columns.end) - columns.start;
    let clipped = seeds.iter().map(|seed| Seed {
        node: seed.node,
        columns: clip(seed.columns.start)..clip(seed.columns.end),
    });
    clipped.filter(|seed| !seed.columns.is_empty()).collect()
}

/// Hears how many columns are done, and how many there are.
pub(super) type Observer<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What every step of a build needs.
pub(super) struct Context<'a> {
    pub graph: &'a Graph,
    pub components: Components,
    pub simd: Simd,
    pub budget: Budget,
    pub observer: Option<Observer<'a>>,
}

impl<'a> Context<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let simd = Simd::at_most(crate::SimdLevel::Avx512);
        let components = graph.components();
        Self { graph, components, simd, budget: Budget::unlimited(), observer: None }
    }

    pub fn check(&self) -> Result<()> {
        check_budget(&self.budget)
    }

    pub fn report(&self, done: usize, columns: usize) -> Result<()> {
        self.observer.inspect(|observer| observer(done, columns));
        self.check()
    }

    /// Each node's component, and its distance to the nearest of `sources`.
    pub fn places(&self, sources: impl Iterator<Item = Node>) -> Vec<Place> {
        let mut queue = Queue::new(self.graph);
        let bases = queue.search(sources).iter().zip(self.components.labels());
        bases.map(|(&base, &component)| Place { component, base }).collect()
    }

    /// The distance from every node to each column's nearest seed, or `None` if the cells are too
    /// narrow. A column has at most one seed in each component.
    pub fn fill(&self, seeds: &[Seed], width: Width, columns: usize) -> Result<Option<Table>> {
        /// With sources further apart on average, searches share too few scans.
        const CLOSE_SPREAD: u64 = 20;
        let mut seen = vec![false; self.components.count()];
        let component = |seed: &Seed| self.components.labels()[seed.node as usize] as usize;
        let firsts = seeds.iter().filter(|s| !std::mem::replace(&mut seen[component(s)], true));
        let mut queue = Queue::new(self.graph);
        let from_first = queue.search(firsts.map(|seed| seed.node));
        let spreads = seeds.iter().map(|seed| from_first[seed.node as usize]);
        // Cells go up to the distance between two sources, which lies between the largest spread
        // and twice that. A width that would probably overflow is not tried.
        let count = seeds.len().max(1) as u64;
        let mean = spreads.clone().map(u64::from).sum::<u64>() / count;
        let largest = spreads.max().map_or(0, u64::from);
        if width < Width::Word && largest + mean / 2 > width.limit().into() {
            return Ok(None);
        }
        let close = mean <= CLOSE_SPREAD;
        drop(queue);

        let mut table = Table::new(width, columns, self.places(seeds.iter().map(|s| s.node)))?;
        let fitted = if close && lanes::suits(&table) {
            lanes::fill(self, seeds, &mut table)?
        } else {
            self.fill_by_groups(seeds, &mut table)?
        };
        Ok(fitted.then_some(table))
    }

    fn fill_by_groups(&self, seeds: &[Seed], table: &mut Table) -> Result<bool> {
        const FEWEST_SWEPT_COLUMNS: usize = 8;
        let sweep = table.columns >= FEWEST_SWEPT_COLUMNS && table.width < Width::Word;
        let mut sweeps = sweep.then(|| sweeps::Sweeps::new(self)).transpose()?;
        for first in (0..table.columns).step_by(GROUP) {
            let columns = first..table.columns.min(first + GROUP);
            let seeds = seeds_within(seeds, columns.clone());
            let swept = sweeps.as_mut().and_then(|s| s.fill(&seeds, table, columns.clone()));
            if swept.is_none() {
                sweeps = None;
            }
            if !swept.unwrap_or_else(|| queue::fill(self, &seeds, table, columns.clone())) {
                return Ok(false);
            }
            self.report(columns.end, table.columns)?;
        }
        Ok(true)
    }
}

//! The bit-parallel search: up to 512 columns, one bit each, share every scan of the edges.
//!
//! At each level a node takes the union of the searches that have reached its neighbours. The new
//! ones are written into the node's row as bit planes of the cell value, and a last pass turns the
//! planes into cells where they lie.

use std::ops::Range;

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Graph, Node};
use pulp::bytemuck::{self, Pod};
use rayon::prelude::*;

use super::{Context, Seed, UNREACHABLE, WORD_LANES, seeds_within, twins};
use crate::landmark::Result;
use crate::landmark::memory::Pages;
use crate::landmark::table::{Place, Table, Width};

/// Fewer searches run together where their state would take more than this.
const SCRATCH_BYTES: usize = 1 << 29;

/// Nodes in one parallel task.
const TASK_NODES: usize = 1 << 12;

/// How many edges ahead a neighbour's state is requested.
const LOOKAHEAD: usize = 32;

/// A state of up to this size stays in the cache, and needs no requests.
const CACHED_BYTES: usize = 1 << 23;

/// With fewer candidates among 64 nodes, the edges ahead are mostly those of nodes that are skipped.
const DENSE_CANDIDATES: u32 = 24;

/// The edges that are scanned between checks of whether every search has arrived.
const EDGES_PER_CHECK: usize = 16;

/// Whether the table has the cells and columns for this search, and few enough levels. Each level
/// passes over a bit for every node, which along a chain would take quadratic time.
pub(super) fn suits(table: &Table) -> bool {
    /// Passing over a node this often costs about as much as one column of another search.
    const LEVELS_PER_COLUMN: usize = 64;
    let most_levels = LEVELS_PER_COLUMN * table.columns.min(8 * WORD_LANES);
    let is_shallow =
        |place: &Place| place.base == UNREACHABLE || place.base as usize <= most_levels;
    table.width <= Width::Byte
        && table.columns.is_multiple_of(WORD_LANES)
        && table.places.iter().all(is_shallow)
}

/// Fills the table. Returns whether the distances fitted.
pub(super) fn fill(context: &Context<'_>, seeds: &[Seed], table: &mut Table) -> Result<bool> {
    let affordable = SCRATCH_BYTES / (2 * size_of::<u64>() * table.places.len().max(1));
    match (table.columns / WORD_LANES).next_power_of_two().min(affordable) {
        0 | 1 => fill_with::<1>(context, seeds, table),
        2 | 3 => fill_with::<2>(context, seeds, table),
        4..8 => fill_with::<4>(context, seeds, table),
        _ => fill_with::<8>(context, seeds, table),
    }
}

fn fill_with<const W: usize>(
    context: &Context<'_>,
    seeds: &[Seed],
    table: &mut Table,
) -> Result<bool>
where
    [u64; W]: Pod,
{
    let nodes = table.places.len();
    let copies = twins::copies(context.graph, seeds);
    let mut searched = vec![0u64; nodes.div_ceil(64)];
    (0..nodes).for_each(|node| searched[node / 64] |= 1 << (node % 64));
    copies.iter().for_each(|&(node, _)| searched[node as usize / 64] ^= 1 << (node % 64));
    let mut search = Search::<W> {
        context,
        reached: Pages::zeroed(nodes as u64)?,
        spare: Pages::zeroed(nodes as u64)?,
        open: vec![0; nodes.div_ceil(64)],
        changed: vec![0; nodes.div_ceil(64)],
    };
    for first in (0..table.columns).step_by(W * WORD_LANES) {
        let columns = first..table.columns.min(first + W * WORD_LANES);
        let batch = Batch::new(table, &columns);
        search.start(&seeds_within(seeds, columns.clone()), batch);
        search.open.copy_from_slice(&searched);
        for level in 1.. {
            context.check()?;
            match search.advance(level, batch, table) {
                Step::Overflowed => return Ok(false),
                Step::Finished => break,
                Step::Advanced => {}
            }
        }
        let task_rows = table.cells.par_chunks_mut(TASK_NODES * table.stride);
        task_rows.zip(searched.par_chunks(TASK_NODES / 64)).for_each(|(rows, searched)| {
            context.simd.run(
                #[inline(always)]
                |_| match batch.width {
                    Width::Nibble => batch.planes_to_cells::<W, 4>(rows, searched),
                    _ => batch.planes_to_cells::<W, 8>(rows, searched),
                },
            )
        });
        context.report(columns.end, table.columns)?;
    }
    for (node, original) in copies {
        let [to, from] = [node, original].map(|node| node as usize * table.stride);
        table.cells.copy_within(from..from + table.stride, to);
    }
    Ok(true)
}

/// Where the columns of one run of searches lie in a row.
#[derive(Clone, Copy)]
struct Batch {
    width: Width,
    stride: usize,
    first_byte: usize,
    /// The words in one plane.
    words: usize,
}

impl Batch {
    fn new(table: &Table, columns: &Range<usize>) -> Self {
        let first_byte = columns.start * table.width as usize / 8;
        let words = columns.len() / WORD_LANES;
        Self { width: table.width, stride: table.stride, first_byte, words }
    }

    /// The word and bit of a column's search, placed so that shifts and masks make the cells.
    fn lane(self, column: usize) -> (usize, usize) {
        let bits = self.width as usize;
        let (word, cell) = (column / (64 / bits), column % (64 / bits));
        (word % self.words, cell * bits + word / self.words)
    }

    #[inline(always)]
    fn planes(self, row: &mut [u8]) -> &mut [u64] {
        let bytes = &mut row[self.first_byte..][..self.words * self.width as usize * 8];
        bytemuck::cast_slice_mut(bytes)
    }

    /// Gives the cells of the `lanes` this value.
    #[inline(always)]
    fn record<const W: usize>(self, row: &mut [u8], lanes: &[u64; W], mut value: u32) {
        let planes = self.planes(row);
        while value != 0 {
            let plane = &mut planes[value.trailing_zeros() as usize * self.words..][..self.words];
            match plane.first_chunk_mut::<W>() {
                Some(whole) => *whole = union(*whole, lanes),
                None => plane.iter_mut().zip(lanes).for_each(|(word, lanes)| *word |= lanes),
            }
            value &= value - 1;
        }
    }

    #[inline(always)]
    fn planes_to_cells<const W: usize, const BITS: usize>(self, rows: &mut [u8], searched: &[u64]) {
        let lowest_bits = u64::MAX / ((1 << BITS) - 1);
        for start in crate::bits::members(searched).map(|at| at * self.stride) {
            for line in (0..W * BITS * 8).step_by(64) {
                prefetch(rows, start + 8 * self.stride + self.first_byte + line);
            }
            let words = self.planes(&mut rows[start..]);
            let mut planes = [[0; W]; BITS];
            for (at, plane) in planes.iter_mut().enumerate() {
                copy::<W>(plane, &words[at * self.words..], self.words);
            }
            for shift in 0..BITS {
                let mut cells = [0; W];
                for (bit, plane) in planes.iter().enumerate() {
                    for (cells, word) in cells.iter_mut().zip(plane) {
                        *cells |= ((word >> shift & lowest_bits) << bit).to_le();
                    }
                }
                copy::<W>(&mut words[shift * self.words..], &cells, self.words);
            }
        }
    }
}

/// Copies `len` words, as one vector in the usual case that there are `W`.
#[inline(always)]
fn copy<const W: usize>(to: &mut [u64], from: &[u64], len: usize) {
    if len == W {
        to[..W].copy_from_slice(&from[..W])
    } else {
        to[..len].copy_from_slice(&from[..len])
    }
}

#[inline(always)]
fn union<const W: usize>(mut lanes: [u64; W], other: &[u64; W]) -> [u64; W] {
    lanes.iter_mut().zip(other).for_each(|(word, other)| *word |= other);
    lanes
}

#[inline(always)]
fn is_full<const W: usize>(lanes: &[u64; W]) -> bool {
    lanes.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Finished,
    Advanced,
    Overflowed,
}

struct Search<'a, const W: usize> {
    context: &'a Context<'a>,
    /// The searches that have reached each node. It is up to date for the nodes that changed at
    /// the last level; the others have nothing new for their neighbours, and their own state is
    /// its union with `spare`, which the next level writes.
    reached: Pages<[u64; W]>,
    spare: Pages<[u64; W]>,
    /// A bit for each node that some search has yet to reach.
    open: Vec<u64>,
    /// A bit for each node that a search reached at the last level.
    changed: Vec<u64>,
}

impl<const W: usize> Search<'_, W>
where
    [u64; W]: Pod,
{
    fn start(&mut self, seeds: &[Seed], batch: Batch) {
        let mut before = vec![[0u64; W]];
        for column in 0..batch.words * WORD_LANES {
            let ((word, bit), mut lanes) = (batch.lane(column), before[column]);
            lanes[word] |= 1 << bit;
            before.push(lanes);
        }
        let lanes_of = |seed: &Seed| -> [u64; W] {
            std::array::from_fn(|at| before[seed.columns.end][at] ^ before[seed.columns.start][at])
        };
        // A search with no source in a component counts as having covered it.
        let component_of = self.context.components.labels();
        let mut absent = vec![[u64::MAX; W]; self.context.components.count()];
        for seed in seeds {
            let absent = &mut absent[component_of[seed.node as usize] as usize];
            absent.iter_mut().zip(lanes_of(seed)).for_each(|(word, lanes)| *word &= !lanes);
        }
        for (lanes, &component) in self.reached.iter_mut().zip(component_of) {
            *lanes = absent[component as usize];
        }
        self.spare.fill([0; W]);
        self.changed.fill(0);
        for seed in seeds {
            let node = seed.node as usize;
            self.reached[node] = union(self.reached[node], &lanes_of(seed));
            self.changed[node / 64] |= 1 << (node % 64);
        }
    }

    /// The nodes that may change next: after a small level its neighbours, and otherwise all.
    fn candidates(&self) -> Vec<u64> {
        let graph = self.context.graph;
        let changed = || crate::bits::members(&self.changed).map(|v| graph.neighbors(v as Node));
        let mut edges = 0;
        if changed().any(|neighbors| {
            edges += neighbors.len();
            edges > graph.edge_count() / 4
        }) {
            return self.open.clone();
        }
        let mut near = vec![0u64; self.open.len()];
        changed().flatten().for_each(|&v| near[v as usize / 64] |= 1 << (v % 64));
        near.iter_mut().zip(&self.open).for_each(|(near, open)| *near &= open);
        near
    }

    fn advance(&mut self, level: u32, batch: Batch, table: &mut Table) -> Step {
        self.changed = self.candidates();
        let Self { context, reached, spare, open, changed } = self;
        let (graph, reached, places) = (context.graph, &reached[..], &table.places[..]);
        let level = Level { graph, reached, places, batch, level };
        let tasks = (
            spare.par_chunks_mut(TASK_NODES),
            table.cells.par_chunks_mut(TASK_NODES * table.stride),
            open.par_chunks_mut(TASK_NODES / 64),
            changed.par_chunks_mut(TASK_NODES / 64),
        );
        let steps =
            tasks.into_par_iter().enumerate().map(|(task, (spare, rows, open, changed))| {
                context.simd.run(
                    #[inline(always)]
                    |_| level.pull(task * TASK_NODES, spare, rows, open, changed),
                )
            });
        let step = steps.max().unwrap_or(Step::Finished);
        std::mem::swap(&mut self.reached, &mut self.spare);
        step
    }
}

/// What all tasks of one level read.
struct Level<'a, const W: usize> {
    graph: &'a Graph,
    reached: &'a [[u64; W]],
    places: &'a [Place],
    batch: Batch,
    level: u32,
}

impl<const W: usize> Level<'_, W> {
    /// Updates the `candidates` among the nodes from `first` on, and keeps those that changed.
    #[inline(always)]
    fn pull(
        &self,
        first: usize,
        spare: &mut [[u64; W]],
        rows: &mut [u8],
        open: &mut [u64],
        candidates: &mut [u64],
    ) -> Step {
        let Self { graph, reached, places, batch, level } = *self;
        let far_memory = size_of_val(reached) > CACHED_BYTES;
        let mut step = Step::Finished;
        for (word, (candidates, open)) in candidates.iter_mut().zip(open).enumerate() {
            let mut left = std::mem::take(candidates);
            let look_ahead = far_memory && left.count_ones() >= DENSE_CANDIDATES;
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                left &= left - 1;
                let (at, node) = (word * 64 + bit, first + word * 64 + bit);
                let value = level.wrapping_sub(places[node].base);
                let plane = (value | 8).trailing_zeros() as usize * batch.words * 8;
                prefetch(rows, (at + 4) * batch.stride + batch.first_byte + plane);
                let old = union(reached[node], &spare[at]);
                let new =
                    self.gather(old, graph.offsets()[node]..graph.offsets()[node + 1], look_ahead);
                if is_full(&new) {
                    *open &= !(1 << bit);
                }
                let mut gained = new;
                gained.iter_mut().zip(old).for_each(|(word, old)| *word ^= old);
                if gained.iter().fold(0, |any, word| any | word) == 0 {
                    continue;
                } else if value > batch.width.limit() {
                    return Step::Overflowed;
                }
                spare[at] = new;
                batch.record(&mut rows[at * batch.stride..], &gained, value);
                *candidates |= 1 << bit;
                step = Step::Advanced;
            }
        }
        step
    }

    /// Adds the searches that have reached the ends of some edges.
    #[inline(always)]
    fn gather(&self, mut lanes: [u64; W], edges: Range<usize>, look_ahead: bool) -> [u64; W] {
        let targets = self.graph.targets();
        for start in edges.clone().step_by(EDGES_PER_CHECK) {
            let end = edges.end.min(start + EDGES_PER_CHECK);
            match targets.get(start + LOOKAHEAD..end + LOOKAHEAD).filter(|_| look_ahead) {
                Some(ahead) => {
                    for (&v, &later) in targets[start..end].iter().zip(ahead) {
                        prefetch(self.reached, later as usize);
                        lanes = union(lanes, &self.reached[v as usize]);
                    }
                }
                None => {
                    for &v in &targets[start..end] {
                        lanes = union(lanes, &self.reached[v as usize]);
                    }
                }
            }
            if end == edges.end || is_full(&lanes) {
                break;
            }
        }
        lanes
    }
}

//! Landmark sets of sizes 1, 2, 4, ..., where each node also remembers its nearest landmarks.

use graphsieve_graph::Node;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::Result;
use super::bfs::{Context, Queue, nearest_source};
use super::memory::Pages;
use super::selection::Ranking;
use super::table::{Place, Table, Width, write_cells};

/// Entries that are compared at once.
const BLOCK: usize = 8;

/// For each node its nearest landmark in each set, sorted by landmark, and then the distances to
/// them. The last entry is repeated to fill a block.
#[derive(Debug)]
pub(super) struct NearestLandmarks {
    entries: usize,
    pub words: Pages<u32>,
}

impl NearestLandmarks {
    pub fn new(nodes: usize, sets: usize) -> Result<Self> {
        let words = Pages::zeroed((Self::node_bytes(sets) / 4).saturating_mul(nodes as u64))?;
        Ok(Self { entries: sets.next_multiple_of(BLOCK), words })
    }

    pub fn node_bytes(sets: usize) -> u64 {
        (sets.div_ceil(BLOCK) as u64).saturating_mul(8 * BLOCK as u64)
    }

    #[inline(always)]
    fn blocks(&self, node: Node) -> (&[[u32; BLOCK]], &[[u32; BLOCK]]) {
        let row = &self.words[node as usize * 2 * self.entries..][..2 * self.entries];
        row.as_chunks().0.split_at(self.entries / BLOCK)
    }

    /// The shortest way through a landmark that is nearest to both nodes, in any two sets.
    #[inline(always)]
    pub fn upper_bound(&self, u: Node, v: Node) -> u32 {
        let ((of_u, to_u), (of_v, to_v)) = (self.blocks(u), self.blocks(v));
        let (mut i, mut j, mut best) = (0, 0, [u32::MAX; BLOCK]);
        while i < of_u.len() && j < of_v.len() {
            for (&landmark, &distance) in of_u[i].iter().zip(&to_u[i]) {
                for at in 0..BLOCK {
                    let through = distance.saturating_add(to_v[j][at]);
                    let through = if of_v[j][at] == landmark { through } else { u32::MAX };
                    best[at] = best[at].min(through);
                }
            }
            let u_is_behind = of_u[i][BLOCK - 1] <= of_v[j][BLOCK - 1];
            (i, j) = (i + usize::from(u_is_behind), j + usize::from(!u_is_behind));
        }
        best.into_iter().fold(u32::MAX, u32::min)
    }
}

/// The sets: `repeats` of each size up to 2^(`levels` − 1), the smallest first.
#[derive(Clone, Copy)]
pub(super) struct Sets {
    pub levels: usize,
    pub repeats: usize,
    pub seed: u64,
}

impl Sets {
    pub fn count(self) -> usize {
        self.levels.saturating_mul(self.repeats)
    }

    /// The narrowest cells that hold twice each component's depth, and so any distance.
    pub fn width(context: &Context<'_>) -> Width {
        let mut queue = Queue::new(context.graph);
        let depths = queue.search(context.components.iter().map(|members| members[0]));
        let longest = depths.iter().max().map_or(0, |depth| depth.saturating_mul(2));
        let mut widths = Width::ALL.into_iter().skip(1);
        widths.find(|width| longest <= width.limit()).unwrap_or(Width::Word)
    }

    /// Draws one set in every component: uniformly, or in proportion to the scores from as many
    /// of the best nodes as all the sets have places.
    fn draw(self, ranking: &Ranking, column: usize) -> Vec<Node> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(self.seed ^ (column as u64 + 1) << 32);
        let size = 1usize << (column / self.repeats);
        let places = ((2usize << (self.levels - 1)) - 1).saturating_mul(self.repeats);
        let (mut set, mut keyed) = (Vec::new(), Vec::new());
        for members in ranking.components() {
            let pool = if ranking.scores.is_some() { places } else { usize::MAX };
            keyed.clear();
            // The least exponential variates, at these rates, are a weighted sample.
            keyed.extend(members.iter().take(pool).map(|&node| {
                let uniform: f64 = random.random();
                let weighted = |scores: &Vec<f64>| {
                    -libm::log(1.0 - uniform) / scores[node as usize].max(1e-200)
                };
                (ranking.scores.as_ref().map_or(uniform, weighted).to_bits(), node)
            }));
            if size < keyed.len() {
                keyed.select_nth_unstable(size);
            }
            set.extend(keyed.iter().take(size).map(|&(_, node)| node));
        }
        set.sort_unstable();
        set
    }

    pub fn build(
        self,
        context: &Context<'_>,
        ranking: &Ranking,
        width: Width,
    ) -> Result<(Table, NearestLandmarks)> {
        let (graph, count) = (context.graph, self.count());
        let place = |&component| Place { component, base: 0 };
        let places = context.components.labels().iter().map(place).collect();
        let mut table = Table::new(width, count, places)?;
        let mut nearest = NearestLandmarks::new(graph.node_count(), count)?;
        let entries = nearest.entries;
        for first in (0..count).step_by(BLOCK) {
            let columns = first..count.min(first + BLOCK);
            let search = |column| nearest_source(graph, &self.draw(ranking, column));
            let found: Vec<_> =
                columns.clone().into_par_iter().map(search).collect::<Result<_>>()?;
            for (node, row) in nearest.words.chunks_exact_mut(2 * entries).enumerate() {
                for (column, found) in columns.clone().zip(&found) {
                    (row[column], row[entries + column]) =
                        (found.sources[node], found.distances[node]);
                }
            }
            context.report(columns.end, count)?;
        }
        let rows = nearest.words.par_chunks_exact_mut(2 * entries);
        let rows = rows.zip(table.cells.par_chunks_exact_mut(table.stride));
        rows.for_each_init(Vec::new, |pairs, (row, cells)| {
            let (landmarks, distances) = row.split_at_mut(entries);
            write_cells(width, cells, 0, &distances[..count]);
            pairs.clear();
            pairs.extend((0..count).map(|at| (landmarks[at], distances[at])));
            pairs.sort_unstable();
            (0..entries).for_each(|at| (landmarks[at], distances[at]) = pairs[at.min(count - 1)]);
        });
        Ok((table, nearest))
    }
}

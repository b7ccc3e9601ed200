//! Sorts arcs into compressed rows in two steps, so that the time per arc stays flat as the
//! graph outgrows the caches.
//!
//! First the entries are dealt into buckets of consecutive rows, which writes to only a few
//! hundred places at a time. Then each bucket, small enough for the cache, is counted out into
//! its rows. Both steps keep the order of the arcs, so sorted input gives sorted rows for free.

use std::slice::IterMut;

use super::{PARALLEL_ARCS, map_each};
use crate::{GraphError, Node};

/// A row's position within its bucket.
type LocalRow = u16;

const BUCKET_ENTRIES: usize = 1 << 17;
const MAX_BUCKETS: usize = 512;

/// Sorted rows without repeats.
pub(super) struct Rows {
    pub offsets: Vec<usize>,
    pub targets: Vec<Node>,
    /// The number of loops that were left out.
    pub loops: usize,
}

impl Rows {
    pub fn row(&self, node: Node) -> &[Node] {
        &self.targets[self.offsets[node as usize]..self.offsets[node as usize + 1]]
    }
}

/// Puts `v` in row `u` for each arc, and `u` in row `v` too if `MIRROR`.
pub(super) fn sort<const MIRROR: bool>(
    chunks: Vec<Vec<[Node; 2]>>,
    node_count: usize,
) -> Result<Rows, GraphError> {
    let arc_count: usize = chunks.iter().map(Vec::len).sum();
    let wanted_buckets = (2 * arc_count).div_ceil(BUCKET_ENTRIES).clamp(1, MAX_BUCKETS);
    let shift = node_count.div_ceil(wanted_buckets).next_power_of_two().ilog2().min(LocalRow::BITS);
    let bucket_count = node_count.div_ceil(1 << shift);
    let piece_arcs = PARALLEL_ARCS.max(bucket_count * 512);

    let pieces = chunks.iter().flat_map(|chunk| chunk.chunks(piece_arcs)).collect();
    let counts = map_each(pieces, |piece| count::<MIRROR>(piece, node_count, shift));
    let counts: Vec<Vec<usize>> = counts.into_iter().collect::<Result<_, _>>()?;
    let bucket_sizes: Vec<usize> =
        (0..bucket_count).map(|bucket| counts.iter().map(|piece| piece[bucket]).sum()).collect();
    let entry_count = bucket_sizes.iter().sum();

    let mut targets = vec![0; entry_count];
    let mut local_rows = vec![0; entry_count];
    let mut buckets = split(&mut local_rows, &mut targets, &bucket_sizes);
    let mut counts = counts.iter();
    // The buckets' pages are first touched while the chunks are freed, which lowers the peak.
    for chunk in chunks {
        let jobs = chunk.chunks(piece_arcs).zip(&mut counts).map(|(piece, sizes)| {
            let slots = buckets.iter_mut().zip(sizes).map(|(bucket, &size)| {
                let share = bucket.split_off(size);
                (share.local_rows.iter_mut(), share.targets.iter_mut())
            });
            (piece, slots.collect())
        });
        map_each(jobs.collect(), |(piece, slots)| deal::<MIRROR>(piece, slots, shift));
    }

    let mut offsets = vec![0; node_count + 1];
    let buckets = split(&mut local_rows, &mut targets, &bucket_sizes);
    let jobs = buckets.into_iter().zip(offsets[1..].chunks_mut(1 << shift));
    let kept: Vec<usize> = if arc_count <= PARALLEL_ARCS {
        jobs.map(|(bucket, ends)| bucket.sort_into_rows(ends)).collect()
    } else {
        map_each(jobs.collect(), |(bucket, ends)| bucket.sort_into_rows(ends))
    };
    drop(local_rows);

    let (mut from, mut to) = (0, 0);
    for ((ends, size), kept) in offsets[1..].chunks_mut(1 << shift).zip(bucket_sizes).zip(kept) {
        if from != to {
            targets.copy_within(from..from + kept, to);
        }
        ends.iter_mut().for_each(|end| *end += to);
        (from, to) = (from + size, to + kept);
    }
    targets.truncate(to);
    targets.shrink_to_fit();
    Ok(Rows { offsets, targets, loops: arc_count - entry_count / (1 + usize::from(MIRROR)) })
}

/// How many entries the arcs give each bucket.
fn count<const MIRROR: bool>(
    arcs: &[[Node; 2]],
    node_count: usize,
    shift: u32,
) -> Result<Vec<usize>, GraphError> {
    let node = arcs.as_flattened().iter().copied().fold(0, Node::max);
    if node as usize >= node_count {
        return Err(GraphError::UnknownNode { node, node_count });
    }
    // Two counters a bucket halve the chain of increments when both ends fall in one.
    let mut sizes = vec![[0; 2]; node_count.div_ceil(1 << shift)];
    for &[u, v] in arcs.iter().filter(|[u, v]| u != v) {
        sizes[(u >> shift) as usize][0] += 1;
        sizes[(v >> shift) as usize][1] += usize::from(MIRROR);
    }
    Ok(sizes.into_iter().map(|[out, back]| out + back).collect())
}

fn deal<const MIRROR: bool>(
    arcs: &[[Node; 2]],
    mut slots: Vec<(IterMut<'_, LocalRow>, IterMut<'_, Node>)>,
    shift: u32,
) {
    let mut put = |row: Node, target: Node| {
        let (local_rows, targets) = &mut slots[(row >> shift) as usize];
        if let (Some(row_slot), Some(target_slot)) = (local_rows.next(), targets.next()) {
            (*row_slot, *target_slot) = ((row & ((1 << shift) - 1)) as LocalRow, target);
        }
    };
    for &[u, v] in arcs.iter().filter(|[u, v]| u != v) {
        put(u, v);
        if MIRROR {
            put(v, u);
        }
    }
}

/// The entries of some consecutive rows, in order of arrival.
struct Bucket<'a> {
    local_rows: &'a mut [LocalRow],
    targets: &'a mut [Node],
}

fn split<'a>(
    local_rows: &'a mut [LocalRow],
    targets: &'a mut [Node],
    sizes: &[usize],
) -> Vec<Bucket<'a>> {
    let mut rest = Bucket { local_rows, targets };
    sizes.iter().map(|&size| rest.split_off(size)).collect()
}

impl Bucket<'_> {
    fn split_off(&mut self, size: usize) -> Self {
        let (local_rows, later_rows) = std::mem::take(&mut self.local_rows).split_at_mut(size);
        let (targets, later_targets) = std::mem::take(&mut self.targets).split_at_mut(size);
        *self = Self { local_rows: later_rows, targets: later_targets };
        Self { local_rows, targets }
    }

    /// Leaves sorted rows without repeats at the front of `targets`, and where each ends in
    /// `ends`, which starts as zeros. Returns their total length.
    fn sort_into_rows(self, ends: &mut [usize]) -> usize {
        self.local_rows.iter().for_each(|&row| ends[row as usize] += 1);
        let mut start = 0;
        for cursor in ends.iter_mut() {
            start += std::mem::replace(cursor, start);
        }
        let mut by_row = vec![0; self.targets.len()];
        for (&row, &target) in self.local_rows.iter().zip(&*self.targets) {
            let cursor = &mut ends[row as usize];
            by_row[*cursor] = target;
            *cursor += 1;
        }
        let (mut start, mut kept) = (0, 0);
        for end in ends {
            let row = &mut by_row[start..*end];
            row.sort_unstable();
            let mut previous = Node::MAX;
            for &target in &*row {
                self.targets[kept] = target;
                kept += usize::from(target != previous);
                previous = target;
            }
            start = std::mem::replace(end, kept);
        }
        kept
    }
}

//! The edges among one node's inner neighbours, as a bit matrix, and greedy search in it.
//!
//! Everything is inlined into the caller, which is compiled for the processor's instruction set.

use crate::scan::words::{self, members};
use crate::scan::{Columns, Oriented};

/// Reusable space for one neighbourhood at a time. Its nodes are numbered by their places.
#[derive(Default)]
pub(super) struct Neighborhood {
    columns: Columns,
    /// A row before it is mirrored.
    inward: Vec<u64>,
    len: usize,
    words: usize,
    rows: Vec<u64>,
    /// The degree above the place, so that the least key names a node of least degree.
    keys: Vec<u64>,
    removed: Vec<u32>,
    candidates: Vec<u64>,
    /// Core numbers within the neighbourhood, from [`Self::peel`].
    pub cores: Vec<u32>,
    /// The latest clique.
    pub clique: Vec<u64>,
}

impl Neighborhood {
    /// Takes the edges among the inner neighbours of `root`.
    #[inline(always)]
    pub fn load(&mut self, oriented: &Oriented, root: usize) {
        let nodes = oriented.inner(root);
        let words = nodes.len().div_ceil(64).max(1);
        (self.len, self.words) = (nodes.len(), words);
        self.rows.clear();
        self.rows.resize(nodes.len() * words, 0);
        self.inward.resize(words, 0);
        self.columns.choose(oriented.rank_count(), |columns| columns.extend(nodes));
        for (place, &node) in nodes.iter().enumerate() {
            self.columns.write(oriented.inner(node as usize), &mut self.inward);
            for other in members(&self.inward) {
                self.rows[place * words + other / 64] |= 1 << (other % 64);
                self.rows[other * words + place / 64] |= 1 << (place % 64);
            }
        }
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[u64] {
        &self.rows[place * self.words..][..self.words]
    }

    #[inline(always)]
    pub fn degree(&self, place: usize) -> u32 {
        count(self.row(place))
    }

    /// How many nodes of the latest clique are joined to this one.
    #[inline(always)]
    pub fn joined_to_clique(&self, place: usize) -> u32 {
        count_shared(self.row(place), &self.clique)
    }

    /// Removes a node of least degree until a clique is left, which gives the core numbers, and
    /// then puts back the nodes that extend that clique.
    #[inline(always)]
    pub fn peel(&mut self) {
        let (len, words) = (self.len, self.words);
        self.keys.clear();
        for place in 0..len {
            self.keys.push(u64::from(self.degree(place)) << 32 | place as u64);
        }
        self.keys.resize(len.next_multiple_of(16), u64::MAX);
        self.cores.resize(len, 0);
        self.removed.clear();
        self.clique.clear();
        self.clique.resize(words, 0);
        (0..len).for_each(|place| insert(&mut self.clique, place));
        let mut level = 0;
        let mut least = self.keys.iter().fold(u64::MAX, |least, &key| least.min(key));
        for remaining in (1..=len).rev() {
            let (degree, place) = ((least >> 32) as u32, least as u32 as usize);
            level = degree.max(level);
            if degree as usize + 1 == remaining {
                break;
            }
            self.cores[place] = level;
            self.removed.push(place as u32);
            self.clique[place / 64] ^= 1 << (place % 64);
            // A removed node's key stays far above the others, however often it is lowered.
            let row = &self.rows[place * words..][..words];
            let mut lowest = [u64::MAX; 16];
            for (part, keys) in self.keys.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let bits = row[part / 4] >> (part % 4 * 16);
                for lane in 0..16 {
                    let key = if keys[lane] == least { u64::MAX } else { keys[lane] };
                    keys[lane] = key - ((bits >> lane & 1) << 32);
                    lowest[lane] = lowest[lane].min(keys[lane]);
                }
            }
            least = lowest.into_iter().fold(u64::MAX, u64::min);
        }
        let mut size = 0;
        for place in members(&self.clique) {
            self.cores[place] = level;
            size += 1;
        }
        for at in (0..self.removed.len()).rev() {
            let place = self.removed[at] as usize;
            if self.joined_to_clique(place) == size {
                insert(&mut self.clique, place);
                size += 1;
            }
        }
    }

    /// Grows a clique from `start` within `allowed`, always by the candidate with the most
    /// neighbours among the candidates. Gives up, and says `false`, once the clique cannot reach
    /// `least_size` nodes or `work_left`, in words read, has run out.
    #[inline(always)]
    pub fn grow(
        &mut self,
        start: usize,
        allowed: &[u64],
        least_size: u32,
        work_left: &mut usize,
    ) -> bool {
        let words = self.words;
        self.clique.fill(0);
        self.candidates.clear();
        self.candidates.extend_from_slice(allowed);
        let mut next = Some(start);
        while let Some(chosen) = next {
            insert(&mut self.clique, chosen);
            let row = &self.rows[chosen * words..][..words];
            for ((candidates, row), clique) in self.candidates.iter_mut().zip(row).zip(&self.clique)
            {
                *candidates &= row & !clique;
            }
            let left = count(&self.candidates);
            *work_left = work_left.saturating_sub((left as usize + 1) * words);
            if count(&self.clique) + left < least_size || *work_left == 0 {
                return false;
            }
            let mut best = 0;
            for place in members(&self.candidates) {
                let degree = count_shared(&self.rows[place * words..][..words], &self.candidates);
                // A candidate that is joined to all the others is taken at no cost.
                let is_universal = degree + 1 == left;
                self.clique[place / 64] |= u64::from(is_universal) << (place % 64);
                let key = u64::from(degree + 1) << 32 | place as u64;
                best = best.max(if is_universal { 0 } else { key });
            }
            next = (best > 0).then_some(best as u32 as usize);
        }
        true
    }
}

#[inline(always)]
pub(super) fn insert(set: &mut [u64], place: usize) {
    set[place / 64] |= 1 << (place % 64);
}

#[inline(always)]
pub(super) fn count(set: &[u64]) -> u32 {
    count_shared(set, set)
}

/// The width is known only at run time, and a vector loop is slow to start.
#[inline(always)]
fn count_shared(first: &[u64], second: &[u64]) -> u32 {
    match (first, second) {
        ([a], [b]) => (a & b).count_ones(),
        ([a, c], [b, d]) => (a & b).count_ones() + (c & d).count_ones(),
        _ => words::count_shared(first, second) as u32,
    }
}

//! The bound of the unweighted search: colouring, recolouring and unit propagation.
//!
//! To find a clique of `k + 1` nodes it is enough to branch on the nodes outside any set that
//! holds no such clique. `k` colour classes are such a set. It then grows in two ways:
//!
//! - **Recolouring** moves a node's only neighbour in one class to another, and takes its place.
//! - **Refutation**, as in MaxSAT, assumes that a node is in the clique, and that the clique meets
//!   every class. A class with one possible node forces that node; a class with none ends the
//!   assumption. The classes involved, together with a further stable set of nodes refuted in
//!   this way, hold no more of a clique than those classes alone. Each class serves only once.
//!
//! Where `k + 1` classes colour everything, the clique meets each, which allows a stronger filter.

use super::coloring::take_class;
use crate::bits::{Bits, low_bits, members};
use crate::simd::{Lanes, Simd};

/// After this many nodes resist recolouring, or refutation, the rest are not tried.
const FAILURES_ALLOWED: usize = 6;

/// Reusable space for [`Classes::branches`].
#[derive(Debug, Default)]
pub(crate) struct Classes {
    /// Classes in blocks of eight, word by word, so that one vector tests eight of them.
    lanes: Vec<Lanes>,
    len: usize,
    /// For each run of 64 classes, which ones may be used.
    usage: Vec<Usage>,
    /// The classes that forced a node in the current refutation.
    forcing: Vec<usize>,
    /// For each of those, the nodes that it was the first to rule out.
    ruled_out: Vec<u64>,
    /// Words read, as a measure of time.
    pub work: usize,
}

#[derive(Debug, Clone, Copy, Default)]
struct Usage {
    /// Not spent on an earlier stable set.
    unspent: u64,
    /// Relied on by a refutation within the current stable set.
    relied_on: u64,
    /// Unspent, and not yet forcing a node in the current refutation.
    open: u64,
}

enum Finding {
    Empty(usize),
    Unit(usize),
    Nothing,
}

impl Classes {
    /// Some of `candidates`, such that every clique of more than `colors` nodes contains one.
    ///
    /// With `may_filter`, it may also drop candidates that are in no such clique.
    #[inline(never)]
    pub fn branches<S: Bits>(
        &mut self,
        simd: Simd,
        conflicts: &[u64],
        candidates: &mut S,
        colors: usize,
        may_filter: bool,
    ) -> S {
        simd.run(
            #[inline(always)]
            |simd| self.color_and_absorb(simd, conflicts, candidates, colors, may_filter),
        )
    }

    #[inline(always)]
    fn color_and_absorb<S: Bits>(
        &mut self,
        simd: Simd,
        conflicts: &[u64],
        candidates: &mut S,
        colors: usize,
        may_filter: bool,
    ) -> S {
        let width = candidates.width();
        self.reserve(colors, width);
        let mut rest = candidates.clone();
        for color in 0..colors {
            let class = take_class(conflicts, &mut rest);
            if rest.is_clear() {
                return rest;
            }
            self.store(color, &class);
        }
        if colors < 2 {
            return rest;
        }
        if may_filter {
            let mut beyond = rest.clone();
            take_class(conflicts, &mut beyond);
            if beyond.is_clear() {
                self.store(colors, &rest);
                return self.filter(conflicts, candidates, colors + 1);
            }
        }
        let candidates = &*candidates;
        self.len = colors;
        self.usage.clear();
        for first in (0..colors).step_by(64) {
            self.usage.push(Usage { unspent: low_bits(colors - first), ..Usage::default() });
        }

        let (mut untried, mut failures_left) = (rest.clone(), FAILURES_ALLOWED);
        while failures_left > 0
            && let Some(node) = untried.pop_lowest()
        {
            if self.recolor(simd, conflicts, candidates, node) {
                rest.toggle(node);
            } else {
                failures_left -= 1;
            }
        }

        let mut branches = rest.clone();
        let mut failures_left = FAILURES_ALLOWED;
        while !rest.is_clear() && failures_left > 0 {
            let mut stable_set = take_class(conflicts, &mut rest);
            while let Some(node) = stable_set.pop_lowest() {
                if self.refute(simd, conflicts, candidates, node) {
                    branches.toggle(node);
                } else {
                    failures_left -= 1;
                    if failures_left == 0 {
                        break;
                    }
                }
            }
            for usage in &mut self.usage {
                usage.unspent &= !std::mem::take(&mut usage.relied_on);
            }
        }
        branches
    }

    /// With exactly as many classes as the clique needs nodes, it meets each of them. So a node in
    /// conflict with a whole class is dropped, and the smallest class is enough to branch on.
    #[inline(always)]
    fn filter<S: Bits>(&mut self, conflicts: &[u64], candidates: &mut S, colors: usize) -> S {
        loop {
            let before = candidates.count();
            let mut smallest = (usize::MAX, 0);
            for color in (0..colors).rev() {
                let class = self.load(color, candidates);
                let mut unsupported = candidates.clone();
                for node in members(class.as_ref()) {
                    unsupported.intersect(class.row_in(conflicts, node));
                }
                candidates.subtract(unsupported.as_ref());
                let size = class.count();
                if size == 0 {
                    return class;
                }
                if size < smallest.0 {
                    smallest = (size, color);
                }
            }
            self.work += before;
            if candidates.count() == before {
                return self.load(smallest.1, candidates);
            }
        }
    }

    #[inline(always)]
    fn reserve(&mut self, colors: usize, width: usize) {
        if self.ruled_out.len() < (colors + 8) * width || self.forcing.len() < colors {
            self.lanes.resize(self.lanes.len().max((colors / 8 + 2) * width), Lanes::default());
            self.ruled_out.resize(self.ruled_out.len().max((colors + 8) * width), 0);
            self.forcing.resize(self.forcing.len().max(colors), 0);
        }
    }

    #[inline(always)]
    fn store<S: Bits>(&mut self, color: usize, class: &S) {
        let block = &mut self.lanes[color / 8 * class.width()..][..class.width()];
        for (lanes, &word) in block.iter_mut().zip(class.as_ref()) {
            lanes.0[color % 8] = word;
        }
    }

    /// The members of a class that lie in `within`.
    #[inline(always)]
    fn load<S: Bits>(&self, color: usize, within: &S) -> S {
        let mut class = within.clone();
        let block = &self.lanes[color / 8 * class.width()..][..class.width()];
        for (word, lanes) in class.as_mut().iter_mut().zip(block) {
            *word &= lanes.0[color % 8];
        }
        class
    }

    /// Among 64 classes, those with no member in `possible`, and those with at most one.
    #[inline(always)]
    fn tally<S: Bits>(&self, simd: Simd, run: usize, possible: &S) -> (u64, u64) {
        let width = possible.width();
        let (mut none, mut at_most_one) = (0, 0);
        for block in run * 8..self.len.div_ceil(8).min(run * 8 + 8) {
            let found = simd.tally(&self.lanes[block * width..][..width], possible.as_ref());
            none |= u64::from(found.0) << (block % 8 * 8);
            at_most_one |= u64::from(found.1) << (block % 8 * 8);
        }
        (none, at_most_one)
    }

    #[inline(always)]
    fn runs<S: Bits>(&self) -> usize {
        if S::WORDS == Some(1) { 1 } else { self.usage.len() }
    }

    /// Finds an open class with no possible node or, failing that, closes one with a single node.
    #[inline(always)]
    fn inspect<S: Bits>(&mut self, simd: Simd, possible: &S) -> Finding {
        self.work += self.len.div_ceil(8) * possible.width();
        let mut unit = None;
        for run in 0..self.runs::<S>() {
            let open = self.usage[run].open;
            let (none, at_most_one) = self.tally(simd, run, possible);
            if none & open != 0 {
                return Finding::Empty(run * 64 + self.pick(run, none & open));
            }
            if at_most_one & open != 0 {
                unit = Some(run * 64 + self.pick(run, at_most_one & open));
            }
        }
        let Some(color) = unit else { return Finding::Nothing };
        self.usage[color / 64].open ^= 1 << (color % 64);
        Finding::Unit(color)
    }

    /// One of `colors`, if possible one that is relied on already, so that fewer are spent.
    #[inline(always)]
    fn pick(&self, run: usize, colors: u64) -> usize {
        let relied_on = colors & self.usage[run].relied_on;
        (if relied_on != 0 { relied_on } else { colors }).trailing_zeros() as usize
    }

    /// Finds `node` a place in some class, moving at most one other node.
    #[inline(always)]
    fn recolor<S: Bits>(&mut self, simd: Simd, conflicts: &[u64], all: &S, node: usize) -> bool {
        let neighbors = all.minus(all.row_in(conflicts, node));
        for run in 0..self.runs::<S>() {
            let (none, at_most_one) = self.tally(simd, run, &neighbors);
            let valid = self.usage[run].unspent;
            if none & valid != 0 {
                self.toggle_member(run * 64 + (none & valid).trailing_zeros() as usize, all, node);
                return true;
            }
            let mut units = at_most_one & valid;
            while units != 0 {
                let color = run * 64 + units.trailing_zeros() as usize;
                units &= units - 1;
                let moved = self.load(color, &neighbors).lowest();
                let blocked = all.minus(all.row_in(conflicts, moved));
                for run in 0..self.runs::<S>() {
                    let free = self.tally(simd, run, &blocked).0 & self.usage[run].unspent;
                    if free != 0 {
                        self.toggle_member(run * 64 + free.trailing_zeros() as usize, all, moved);
                        self.toggle_member(color, all, moved);
                        self.toggle_member(color, all, node);
                        return true;
                    }
                }
            }
        }
        false
    }

    #[inline(always)]
    fn toggle_member<S: Bits>(&mut self, color: usize, all: &S, node: usize) {
        self.lanes[color / 8 * all.width() + node / 64].0[color % 8] ^= 1 << (node % 64);
    }

    /// Whether a clique with `node` must miss some unspent class. Marks the classes that show it.
    #[inline(always)]
    fn refute<S: Bits>(&mut self, simd: Simd, conflicts: &[u64], all: &S, node: usize) -> bool {
        let width = all.width();
        for run in 0..self.runs::<S>() {
            self.usage[run].open = self.usage[run].unspent;
        }
        let neighbors = all.minus(all.row_in(conflicts, node));
        let mut possible = neighbors.clone();
        let mut forced_count = 0;
        let missed = loop {
            match self.inspect(simd, &possible) {
                Finding::Empty(color) => break color,
                Finding::Nothing => return false,
                Finding::Unit(color) => {
                    let forced = self.load(color, &possible).lowest();
                    let ruled_out = possible.and(all.row_in(conflicts, forced));
                    possible.subtract(ruled_out.as_ref());
                    self.forcing[forced_count] = color;
                    self.ruled_out[forced_count * width..][..width]
                        .copy_from_slice(ruled_out.as_ref());
                    forced_count += 1;
                }
            }
        };

        // Walk back, keeping only the forced nodes that the contradiction depends on.
        let mut to_explain = self.load(missed, &neighbors);
        self.usage[missed / 64].relied_on |= 1 << (missed % 64);
        for step in (0..forced_count).rev() {
            let color = self.forcing[step];
            let needed = u64::from(to_explain.meets(all.row_in(&self.ruled_out, step)));
            let class = self.load(color, &neighbors);
            to_explain.combine(class.as_ref(), |old, new| old | new & needed.wrapping_neg());
            self.usage[color / 64].relied_on |= needed << (color % 64);
        }
        true
    }
}

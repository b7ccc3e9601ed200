//! Drawing from the pairs of nodes without looking at each one.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Node;

pub(super) fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub(super) fn pair_count(nodes: usize) -> u64 {
    nodes as u64 * (nodes as u64).saturating_sub(1) / 2
}

/// The number of failures before a success, given the logarithm of the chance to fail.
pub(super) fn failures(rng: &mut ChaCha8Rng, log_failure: f64) -> u64 {
    (libm::log(1.0 - rng.random::<f64>()) / log_failure) as u64
}

/// Visits each of `0..total` with the given probability, in increasing order.
pub(super) fn each_with_probability(
    rng: &mut ChaCha8Rng,
    total: u64,
    probability: f64,
    mut visit: impl FnMut(u64),
) {
    // Above this, a coin for each index is cheaper than a logarithm for each success.
    const DENSE: f64 = 0.3;
    if probability >= DENSE {
        let threshold = (probability * 2f64.powi(32)) as u64;
        (0..total).filter(|_| u64::from(rng.next_u32()) < threshold).for_each(visit);
    } else if probability > 0.0 {
        let log_failure = libm::log1p(-probability);
        let mut index = failures(rng, log_failure);
        while index < total {
            visit(index);
            index = (index + 1).saturating_add(failures(rng, log_failure));
        }
    }
}

/// Visits a uniformly chosen set of `count` among `0..total`, in increasing order.
pub(super) fn each_of_subset(
    rng: &mut ChaCha8Rng,
    total: u64,
    count: usize,
    visit: impl FnMut(u64),
) {
    // Drawing the smaller side keeps the chance of a repeat under one half.
    let to_draw = (count as u64).min(total - count as u64) as usize;
    let mut drawn = Vec::with_capacity(to_draw);
    while drawn.len() < to_draw {
        let known = drawn.len();
        drawn.extend((known..to_draw).map(|_| rng.random_range(0..total)));
        drawn[known..].sort_unstable();
        drawn.sort(); // merges the two runs
        drawn.dedup();
    }
    if to_draw == count {
        drawn.into_iter().for_each(visit);
    } else {
        let mut left_out = drawn.iter().peekable();
        (0..total).filter(|index| left_out.next_if_eq(&index).is_none()).for_each(visit);
    }
}

/// Turns increasing indexes into the pairs (0, 1), (0, 2), (1, 2), (0, 3), ...
#[derive(Default)]
pub(super) struct Pairs {
    larger: u64,
    row_start: u64,
}

impl Pairs {
    pub(super) fn at(&mut self, index: u64) -> (Node, Node) {
        while index >= self.row_start + self.larger {
            self.row_start += self.larger;
            self.larger += 1;
        }
        ((index - self.row_start) as Node, self.larger as Node)
    }
}

/// Visits each pair `u < v` of `0..nodes` with the given probability.
pub(super) fn each_pair_with_probability(
    rng: &mut ChaCha8Rng,
    nodes: usize,
    probability: f64,
    mut visit: impl FnMut(Node, Node),
) {
    let mut pairs = Pairs::default();
    each_with_probability(rng, pair_count(nodes), probability, |index| {
        let (u, v) = pairs.at(index);
        visit(u, v);
    });
}

//! Local search for a large clique, after Pullan and Hoos's dynamic local search.
//!
//! The clique grows while it can, then swaps single nodes, and is perturbed when both are
//! exhausted. Phases alternate between choosing at random and preferring nodes that were seldom in
//! a clique, which finds cliques hidden among nodes of low degree.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::subproblem::{Subproblem, Value, value_of};
use crate::bits::{Bits, contains, members, with_width};
use crate::simd::Simd;

/// For each phase, the perturbations between two cuts in all penalties. At 1, none builds up.
const PENALTY_DELAYS: [u32; 4] = [1, 2, 1, 15];

pub(crate) struct LocalSearch {
    rng: Xoshiro256PlusPlus,
    clique: Vec<u64>,
    /// For each node, how many members it conflicts with, one bit plane after another.
    conflict_planes: Vec<u64>,
    penalties: Vec<u32>,
    value: Value,
    last_added: usize,
    perturbations: u32,
    pub steps: usize,
    pub best: Vec<usize>,
    pub best_value: Value,
}

impl LocalSearch {
    pub fn new(problem: &Subproblem, seed: u64) -> Self {
        let stride = problem.conflicts.stride();
        let planes = problem.len().max(2).ilog2() as usize + 1;
        Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(seed),
            clique: vec![0; stride],
            conflict_planes: vec![0; planes * stride],
            penalties: vec![0; problem.len()],
            value: 0,
            last_added: 0,
            perturbations: 0,
            steps: 0,
            best: Vec::new(),
            best_value: 0,
        }
    }

    /// Makes about `steps` more moves.
    pub fn advance(&mut self, simd: Simd, problem: &Subproblem, steps: usize) {
        let end = self.steps + steps;
        with_width!(problem.conflicts.stride(), S => simd.run(
            #[inline(always)]
            |_| {
                let all = S::full(problem.len());
                while self.steps < end {
                    self.climb(problem, &all);
                    self.perturb(problem, &all);
                }
            }
        ));
    }

    #[inline(always)]
    fn climb<S: Bits>(&mut self, problem: &Subproblem, all: &S) {
        let mut unused = all.minus(&self.clique);
        let mut plateau_start = S::from_words(&self.clique);
        loop {
            let mut at_most_one = unused.clone();
            for plane in 1..self.conflict_planes.len() / all.width() {
                at_most_one.subtract(all.row_in(&self.conflict_planes, plane));
            }
            let addable = at_most_one.minus(&self.conflict_planes);
            let grows = !addable.is_clear();
            if !grows {
                if self.value > self.best_value {
                    self.best_value = self.value;
                    self.best = members(&self.clique).collect();
                }
                if at_most_one.is_clear() || !plateau_start.meets(&self.clique) {
                    return;
                }
            }
            let node = self.choose(if grows { &addable } else { &at_most_one });
            unused.toggle(node);
            self.force(problem, all, node);
            if grows {
                plateau_start = S::from_words(&self.clique);
            }
        }
    }

    /// A node of least penalty, with ties broken at random.
    #[inline(always)]
    fn choose<S: Bits>(&mut self, nodes: &S) -> usize {
        let scramble = self.rng.random::<u32>();
        let mut best = (u64::MAX, 0);
        for node in members(nodes.as_ref()) {
            let tie_break = (node as u32 ^ scramble).wrapping_mul(0x9e37_79b1);
            let key = u64::from(self.penalties[node]) << 32 | u64::from(tie_break);
            best = std::hint::select_unpredictable(key < best.0, (key, node), best);
        }
        best.1
    }

    #[inline(always)]
    fn perturb<S: Bits>(&mut self, problem: &Subproblem, all: &S) {
        self.steps += 1;
        self.perturbations = self.perturbations.wrapping_add(1);
        let phase = self.steps / (crate::tune(10, 20) * problem.len());
        let delay = PENALTY_DELAYS[phase % PENALTY_DELAYS.len()];
        let node = if delay == 1 {
            self.penalties.fill(0);
            self.rng.random_range(0..problem.len())
        } else {
            members(&self.clique).for_each(|member| self.penalties[member] += 1);
            if self.perturbations.is_multiple_of(delay) {
                self.penalties.iter_mut().for_each(|penalty| *penalty = penalty.saturating_sub(1));
            }
            self.clique.fill(0);
            self.conflict_planes.fill(0);
            self.value = 0;
            self.last_added
        };
        if !contains(&self.clique, node) {
            self.force(problem, all, node);
        }
    }

    /// Adds `node`, and removes the members that conflict with it.
    #[inline(always)]
    fn force<S: Bits>(&mut self, problem: &Subproblem, all: &S, node: usize) {
        let mut rivals = S::from_words(&self.clique).and(problem.conflicts.row(node));
        while let Some(rival) = rivals.pop_lowest() {
            self.value -= value_of(&problem.weights, rival);
            self.flip(problem, all, rival, u64::MAX);
        }
        self.value += value_of(&problem.weights, node);
        self.flip(problem, all, node, 0);
        self.last_added = node;
        self.steps += 1;
    }

    /// Counts `node`'s conflicts up, or down if `borrow` is all ones.
    #[inline(always)]
    fn flip<S: Bits>(&mut self, problem: &Subproblem, all: &S, node: usize, borrow: u64) {
        crate::bits::toggle(&mut self.clique, node);
        let mut carry = S::from_words(problem.conflicts.row(node));
        for plane in self.conflict_planes.chunks_exact_mut(all.width()) {
            for (word, carry) in plane.iter_mut().zip(carry.as_mut()) {
                (*word, *carry) = (*word ^ *carry, (*word ^ borrow) & *carry);
            }
        }
    }
}

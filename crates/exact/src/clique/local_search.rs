//! Local search for a large clique. Two kinds of phase alternate.
//!
//! Tabu search always brings in a node with fewest conflicts, and keeps out those that just left.
//! Pullan and Hoos's dynamic local search climbs again and again, preferring nodes that were
//! seldom in a clique, which finds cliques hidden among nodes of low degree.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::subproblem::{Subproblem, Value, value_of};
use crate::bits::{Bits, contains, members, with_width};
use crate::simd::Simd;

#[derive(Clone, Copy)]
enum Phase {
    Tabu,
    /// All penalties drop by one after every `delay` climbs.
    Penalties {
        delay: u32,
    },
}

const PHASES: [Phase; 4] =
    [Phase::Tabu, Phase::Penalties { delay: 2 }, Phase::Tabu, Phase::Penalties { delay: 15 }];

const PHASE_STEPS_PER_NODE: usize = 20;
/// A random node is forced in about this often.
const MOVES_PER_KICK: u32 = 2000;
const LONGEST_TABU: usize = 64;

pub(crate) struct LocalSearch {
    rng: Xoshiro256PlusPlus,
    clique: Vec<u64>,
    /// For each node, how many members it conflicts with, one bit plane after another.
    conflict_planes: Vec<u64>,
    penalties: Vec<u32>,
    value: Value,
    last_added: usize,
    restarts: u32,
    /// Nodes that may not return yet.
    tabu: Vec<u64>,
    /// For each coming step, in a ring, the nodes that may return from then on.
    releases: Vec<u64>,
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
            restarts: 0,
            tabu: vec![0; stride],
            releases: vec![0; LONGEST_TABU * stride],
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
                    let phase = self.steps / (PHASE_STEPS_PER_NODE * problem.len());
                    match PHASES[phase % PHASES.len()] {
                        Phase::Tabu => self.tabu_move(problem, &all),
                        Phase::Penalties { delay } => {
                            self.climb(problem, &all);
                            self.restart(problem, &all, delay);
                        }
                    }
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
                self.record();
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

    /// Penalises the clique, and starts again from its newest node.
    #[inline(always)]
    fn restart<S: Bits>(&mut self, problem: &Subproblem, all: &S, delay: u32) {
        members(&self.clique).for_each(|member| self.penalties[member] += 1);
        self.restarts = self.restarts.wrapping_add(1);
        if self.restarts.is_multiple_of(delay) {
            self.penalties.iter_mut().for_each(|penalty| *penalty = penalty.saturating_sub(1));
        }
        self.clique.fill(0);
        self.conflict_planes.fill(0);
        self.value = 0;
        self.force(problem, all, self.last_added);
    }

    /// Brings in a node with fewest conflicts that has not left the clique lately.
    #[inline(always)]
    fn tabu_move<S: Bits>(&mut self, problem: &Subproblem, all: &S) {
        let released = &mut self.releases[self.steps % LONGEST_TABU * all.width()..][..all.width()];
        let tabu = S::from_words(&self.tabu).minus(released);
        released.fill(0);
        let mut allowed = all.minus(&self.clique).minus(tabu.as_ref());
        for plane in (0..self.conflict_planes.len() / all.width()).rev() {
            let fewer = allowed.minus(all.row_in(&self.conflict_planes, plane));
            if !fewer.is_clear() {
                allowed = fewer;
            }
        }
        let choices = allowed.count();
        let pick = self.rng.random_range(0..choices.max(1) as u32) as usize;
        let is_kick = self.rng.random_ratio(1, MOVES_PER_KICK);
        let node = match members(allowed.as_ref()).nth(pick).filter(|_| !is_kick) {
            Some(node) => node,
            None => self.rng.random_range(0..problem.len() as u32) as usize,
        };
        let leaving = S::from_words(&self.clique).and(problem.conflicts.row(node));
        if !leaving.is_clear() {
            self.record();
        }
        // The more swaps there are to try, the longer a node stays out.
        let tenure = if leaving.count() > 1 {
            7
        } else {
            12 + self.rng.random_range(0..=choices.min(40) as u32) as usize
        };
        let release = (self.steps + tenure) % LONGEST_TABU * all.width();
        for (at, &word) in leaving.as_ref().iter().enumerate() {
            self.tabu[at] = tabu.as_ref()[at] | word;
            self.releases[release + at] |= word;
        }
        if contains(&self.clique, node) {
            self.steps += 1;
        } else {
            self.force(problem, all, node);
        }
    }

    #[inline(always)]
    fn record(&mut self) {
        if self.value > self.best_value {
            self.best_value = self.value;
            self.best = members(&self.clique).collect();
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

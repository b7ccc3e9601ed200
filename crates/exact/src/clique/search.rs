//! Branch and bound on bit matrices: the one skeleton for finding, listing and weighing cliques.
//!
//! Open branches live on an explicit stack, so a large clique cannot overflow the call stack, and
//! any of them can be given to another thread.

use std::sync::Arc;

use graphsieve_graph::Node;
use graphsieve_graph::scan::Columns;

use super::bounds::Classes;
use super::ordering::Sorter;
use super::reduction::{drop_low_degrees, take_dominant};
use super::subproblem::{Subproblem, Value, value_of};
use super::team::{Goal, Team};
use super::weighted_bound::Residues;
use crate::bits::{Bits, low_bits, members, stride_for, toggle, with_width};
use crate::simd::Simd;
use crate::stream::Batch;

/// Work, in rough units of a few nanoseconds, between looks at the clock and the other threads.
const CHECK_IN_WORK: usize = 1 << 14;
/// The branches from which a copy pays: to narrower rows, to a fresh order, and to the best order.
const BRANCHES_TO_NARROW: usize = 6;
const BRANCHES_TO_SORT: usize = 10;
const BRANCHES_TO_PEEL: usize = 12;
/// Each nested matrix is a call, so their number is capped.
const MOST_NESTED: usize = 24;

/// Where a worker starts. Afterwards it takes roots until none is left.
pub(crate) enum Task {
    Head,
    Roots,
    Branches { problem: Arc<Subproblem>, clique: Vec<Node>, value: Value, sets: Vec<u64> },
}

/// A node of the search tree with branches left. Its two sets are in [`Worker::sets`]: the
/// candidates that need no branch or have had theirs, and then those that wait for one.
#[derive(Clone, Copy)]
struct Frame {
    start: usize,
    nesting: usize,
    clique_len: usize,
    value: Value,
}

pub(crate) struct Worker<'w, 'a, 'c> {
    team: &'w Team<'a, 'c>,
    share: &'w dyn Fn(&mut Worker),
    target: Value,
    over: bool,
    work: usize,
    branches: u64,
    clique: Vec<Node>,
    frames: Vec<Frame>,
    sets: Vec<u64>,
    /// The matrices in use, outermost first.
    nested: Vec<Arc<Subproblem>>,
    spare: Vec<Arc<Subproblem>>,
    batch: Batch,
    classes: Classes,
    residues: Residues,
    sorter: Sorter,
    blocks: Vec<[u64; 64]>,
}

/// How a matrix is entered.
#[derive(Clone, Copy, PartialEq)]
enum Entry {
    /// With all of its rows, already in a good order.
    Sorted,
    /// With all of its rows, many of which may be useless.
    Raw,
    /// At the frame on top of the stack.
    Resumed,
}

impl<'w, 'a, 'c> Worker<'w, 'a, 'c> {
    pub fn new(team: &'w Team<'a, 'c>, share: &'w dyn Fn(&mut Worker)) -> Self {
        Self {
            team,
            share,
            target: team.target(),
            over: false,
            work: 0,
            branches: 0,
            clique: Vec::new(),
            frames: Vec::new(),
            sets: Vec::new(),
            nested: Vec::new(),
            spare: Vec::new(),
            batch: Batch::default(),
            classes: Classes::default(),
            residues: Residues::default(),
            sorter: Sorter::default(),
            blocks: Vec::new(),
        }
    }

    pub fn perform(mut self, task: Task) {
        match task {
            Task::Head if self.team.pass.plan.head.len() > 0 => {
                self.enter(self.team.pass.plan.head.clone(), 0, Entry::Sorted);
            }
            Task::Head | Task::Roots => {}
            Task::Branches { problem, clique, value, sets } => {
                self.frames.push(Frame { start: 0, nesting: 0, clique_len: clique.len(), value });
                (self.clique, self.sets) = (clique, sets);
                self.enter(problem, value, Entry::Resumed);
            }
        }
        self.search_roots();
        self.flush();
    }

    fn search_roots(&mut self) {
        let (plan, monitor) = (self.team.pass.plan, self.team.pass.monitor);
        let (mut columns, mut color_values) = (Columns::default(), Vec::new());
        while !self.over && self.team.has_roots() {
            for root in self.team.claim_roots() {
                let inner = plan.neighborhoods.inner(root);
                self.spend(inner.len() + 1);
                if self.over || !plan.may_reach(root, self.target, &mut color_values) {
                    continue;
                }
                let mut problem = self.spare_problem();
                let filled = Arc::make_mut(&mut problem);
                plan.fill(filled, inner, &mut columns, monitor);
                self.work += inner.len() * inner.len() / 4;
                let id = plan.neighborhoods.ids[root];
                self.clique.clear();
                self.clique.push(id);
                self.enter(problem, value_of(plan.weights, id as usize), Entry::Raw);
            }
        }
    }

    fn spare_problem(&mut self) -> Arc<Subproblem> {
        self.spare.pop().unwrap_or_default()
    }

    /// Searches one matrix, with the kernel for its width.
    fn enter(&mut self, problem: Arc<Subproblem>, value: Value, entry: Entry) {
        self.nested.push(problem.clone());
        with_width!(problem.conflicts.stride(), S => self.team.pass.monitor.simd.run(
            #[inline(always)]
            |simd| self.explore::<S>(simd, &problem, value, entry)
        ));
        self.nested.pop();
        if Arc::strong_count(&problem) == 1 {
            self.spare.push(problem);
        }
    }

    #[inline(always)]
    fn explore<S: Bits>(&mut self, simd: Simd, problem: &Subproblem, value: Value, entry: Entry) {
        let width = S::WORDS.unwrap_or(problem.conflicts.stride());
        let outer_frames = self.frames.len() - usize::from(entry == Entry::Resumed);
        let mut next = (entry != Entry::Resumed).then(|| (S::full(problem.len()), value, entry));
        loop {
            if let Some((candidates, value, entry)) = next.take() {
                self.visit(simd, problem, candidates, value, entry);
                self.spend(0);
            }
            if self.over || self.frames.len() <= outer_frames {
                break;
            }
            let frame = self.frames[self.frames.len() - 1];
            let (done, waiting) = self.sets[frame.start..][..2 * width].split_at_mut(width);
            let mut remaining = S::from_words(waiting);
            let Some(node) = remaining.pop_lowest() else {
                self.frames.pop();
                continue;
            };
            let mut settled = S::from_words(done);
            let candidates = settled.minus(settled.row_in(problem.conflicts.words(), node));
            settled.toggle(node);
            done.copy_from_slice(settled.as_ref());
            waiting.copy_from_slice(remaining.as_ref());
            self.clique.truncate(frame.clique_len);
            self.clique.push(problem.ids[node]);
            if self.team.pass.shard.is_none_or(|shard| shard.reaches(&self.clique)) {
                let value = frame.value + value_of(&problem.weights, node);
                next = Some((candidates, value, Entry::Resumed));
            }
        }
    }

    /// Reduces and bounds one node of the tree, and opens a frame or a matrix for what is left.
    #[inline(always)]
    fn visit<S: Bits>(
        &mut self,
        simd: Simd,
        problem: &Subproblem,
        mut candidates: S,
        mut value: Value,
        entry: Entry,
    ) {
        self.branches += 1;
        let listing = matches!(self.team.pass.goal, Goal::List(_));
        // Shards must agree on the first two levels, whatever bounds each of them knows.
        let fixed_level = self.team.pass.shard.is_some() && self.clique.len() < 2;
        if entry == Entry::Raw {
            let size = self.team.pass.plan.min_degree(self.target.saturating_sub(value)) + 1;
            drop_low_degrees(problem, &mut candidates, size);
        }
        if (problem.nearly_complete || entry != Entry::Resumed) && !fixed_level {
            take_dominant(problem, &mut candidates, listing, |node| {
                self.clique.push(problem.ids[node]);
                value += value_of(&problem.weights, node);
            });
        }

        let count = candidates.count();
        self.work += 8 + count * (1 + candidates.width() / 8);
        if count == 0 || (listing && value >= self.target) {
            return self.reach_leaf(value);
        }
        let allowance = self.target.saturating_sub(value + 1);
        let may_copy = !fixed_level && entry != Entry::Sorted && self.nested.len() < MOST_NESTED;
        let is_hopeful = problem.is_weighted() || allowance < count as Value;
        // On wide rows that are mostly empty, even the bound costs more than the copy.
        if may_copy
            && is_hopeful
            && candidates.width() >= 8
            && stride_for(count) * 2 <= candidates.width()
        {
            return self.copy_and_enter(simd, problem, &candidates, value, 0);
        }
        let mut branches = if problem.is_weighted() {
            self.work += 4 * count;
            self.residues.branches(problem, &candidates, allowance)
        } else if !is_hopeful {
            return;
        } else if listing && allowance == 0 && !fixed_level {
            return self.list_last_nodes(problem, candidates.as_ref());
        } else {
            self.classes.branches(
                simd,
                problem.conflicts.words(),
                &mut candidates,
                allowance as usize,
                !fixed_level,
            )
        };
        if branches.is_clear() {
            return;
        }

        if fixed_level {
            let first = branches.lowest();
            branches = candidates.clone();
            for (at, word) in branches.as_mut().iter_mut().enumerate() {
                *word &= !low_bits(first.saturating_sub(at * 64));
            }
        }
        let branch_count = branches.count();
        let narrows = stride_for(count) < candidates.width();
        let pays = if narrows {
            branch_count >= BRANCHES_TO_NARROW
        } else {
            branch_count >= BRANCHES_TO_SORT && !problem.keeps_order
        };
        if may_copy && pays {
            return self.copy_and_enter(simd, problem, &candidates, value, branch_count);
        }

        let width = candidates.width();
        let start = self
            .frames
            .last()
            .map_or(0, |top| top.start + 2 * self.nested[top.nesting].conflicts.stride());
        if self.sets.len() < start + 2 * width {
            self.sets.resize(2 * (start + 2 * width), 0);
        }
        candidates.subtract(branches.as_ref());
        self.sets[start..][..width].copy_from_slice(candidates.as_ref());
        self.sets[start + width..][..width].copy_from_slice(branches.as_ref());
        let nesting = self.nested.len() - 1;
        self.frames.push(Frame { start, nesting, clique_len: self.clique.len(), value });
    }

    /// Goes on in a matrix of the candidates alone, sorted the more carefully the more `branches` wait.
    #[inline(never)]
    fn copy_and_enter<S: Bits>(
        &mut self,
        simd: Simd,
        problem: &Subproblem,
        candidates: &S,
        value: Value,
        branches: usize,
    ) {
        let mut inner = self.spare_problem();
        simd.run(
            #[inline(always)]
            |simd| {
                if problem.keeps_order {
                    self.sorter.unchanged(candidates);
                } else if branches >= BRANCHES_TO_PEEL {
                    self.sorter.by_degeneracy(problem, candidates);
                } else {
                    self.sorter.by_degree(problem, candidates);
                }
                Arc::make_mut(&mut inner).select(
                    simd,
                    problem,
                    &self.sorter.order,
                    &mut self.blocks,
                );
            },
        );
        self.work += 4 * inner.len();
        self.enter(inner, value, Entry::Sorted);
    }

    fn reach_leaf(&mut self, value: Value) {
        if value < self.target {
            return;
        }
        match self.team.pass.goal {
            Goal::Improve { .. } => {
                self.team.offer(&self.clique, value);
                self.target = value + 1;
                self.over = self.team.is_over();
            }
            Goal::List(stream) if stream.wants_sets => self.batch.push(self.clique.iter().copied()),
            Goal::List(_) => self.batch.counted += 1,
        }
        self.work += self.clique.len();
    }

    /// Each candidate completes a maximum clique.
    #[inline(always)]
    fn list_last_nodes(&mut self, problem: &Subproblem, candidates: &[u64]) {
        if matches!(self.team.pass.goal, Goal::List(stream) if stream.wants_sets) {
            for node in members(candidates) {
                self.clique.push(problem.ids[node]);
                self.reach_leaf(self.target);
                self.clique.pop();
            }
        } else {
            self.batch.counted += crate::bits::count_shared(candidates, candidates) as u64;
        }
    }

    #[inline(always)]
    fn spend(&mut self, work: usize) {
        self.work += work;
        if self.work + self.classes.work >= CHECK_IN_WORK {
            self.check_in();
        }
    }

    #[cold]
    fn check_in(&mut self) {
        self.flush();
        self.team.check_in(std::mem::take(&mut self.work) + std::mem::take(&mut self.classes.work));
        self.target = self.team.target();
        self.over = self.team.is_over();
        if !self.over {
            (self.share)(self);
        }
    }

    fn flush(&mut self) {
        let monitor = self.team.pass.monitor;
        monitor.add_branches(std::mem::take(&mut self.branches));
        if let Goal::List(stream) = self.team.pass.goal {
            stream.deliver(&mut self.batch, monitor);
        }
    }

    /// Work for an idle thread: roots, or else the later half of the outermost waiting branches.
    pub fn split_off(&mut self) -> Option<Task> {
        if self.team.has_roots() {
            return Some(Task::Roots);
        }
        self.frames.iter().find_map(|frame| {
            let problem = &self.nested[frame.nesting];
            let width = problem.conflicts.stride();
            let own = &mut self.sets[frame.start..][..2 * width];
            let waiting: Vec<usize> = members(&own[width..]).collect();
            let (kept, given) = waiting.split_at(waiting.len() / 2);
            given.first()?;
            let mut sets = own.to_vec();
            for &node in kept {
                toggle(&mut sets, node);
                toggle(&mut sets[width..], node);
            }
            given.iter().for_each(|&node| toggle(&mut own[width..], node));
            let clique = self.clique[..frame.clique_len].to_vec();
            Some(Task::Branches { problem: problem.clone(), clique, value: frame.value, sets })
        })
    }
}

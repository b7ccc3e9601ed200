//! One pass over a plan, and what its threads share: the best clique, the roots still to do, and
//! the count of busy threads.
//!
//! A pass starts on the calling thread. Once it has proved to be more than a moment's work, a
//! worker that sees an idle thread gives away half of the branches nearest to its root.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use graphsieve_graph::Node;
use rayon::Scope;

use super::local_search::LocalSearch;
use super::plan::Plan;
use super::search::{Task, Worker};
use super::shard::Shard;
use super::subproblem::Value;
use crate::monitor::Monitor;
use crate::stream::{Stream, lock};

/// What a pass looks for.
#[derive(Clone, Copy)]
pub(crate) enum Goal<'a, 'c> {
    /// Ever better cliques, until one is worth `enough`.
    Improve { enough: Value },
    /// Every clique whose size is the target, which is the clique number.
    List(&'a Stream<'c>),
}

/// The settings of a pass.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a, 'c> {
    pub plan: &'a Plan<'a>,
    pub monitor: &'a Monitor<'a>,
    pub goal: Goal<'a, 'c>,
    /// The least worth of a clique that is of interest.
    pub target: Value,
    pub shard: Option<Shard>,
    /// Turns a worth into what the observer is told.
    pub shown: &'a (dyn Fn(Value) -> f64 + Sync),
}

/// What a pass found.
pub(crate) struct Outcome {
    pub best: Vec<Node>,
    pub best_value: Value,
    /// No clique of interest is better, or `best` is worth enough.
    pub complete: bool,
}

pub(crate) struct Team<'a, 'c> {
    pub pass: Pass<'a, 'c>,
    best: Mutex<(Vec<Node>, Value)>,
    /// The goal is reached, or work was abandoned.
    over: AtomicBool,
    abandoned: AtomicBool,
    work: AtomicUsize,
    next_root: AtomicUsize,
    busy: AtomicUsize,
    local_search: Mutex<Option<LocalSearch>>,
}

impl Pass<'_, '_> {
    pub fn run(self) -> Outcome {
        let plan = self.plan;
        let team = Team {
            pass: self,
            best: Mutex::new((plan.best.clone(), plan.best_value)),
            over: AtomicBool::new(false),
            abandoned: AtomicBool::new(false),
            work: AtomicUsize::new(0),
            next_root: AtomicUsize::new(plan.head.len()),
            busy: AtomicUsize::new(1),
            local_search: Mutex::new(None),
        };
        team.offer(&[], plan.best_value);
        if team.target() <= plan.upper_bound && !team.is_over() {
            let is_tiny = plan.head.len() <= 64 && plan.neighborhoods.rank_count() <= 512;
            if is_tiny {
                team.work(None, Task::Head);
            } else {
                rayon::in_place_scope(|scope| team.work(Some(scope), Task::Head));
            }
        }
        let (best, best_value) = std::mem::take(&mut *lock(&team.best));
        let complete = !team.abandoned.load(Relaxed) || team.is_enough(best_value);
        Outcome { best, best_value, complete }
    }
}

impl<'a, 'c> Team<'a, 'c> {
    fn work<'s>(&'s self, scope: Option<&Scope<'s>>, task: Task) {
        let share = |worker: &mut Worker| {
            if let Some(scope) = scope
                && self.busy.load(Relaxed) < rayon::current_num_threads()
                && let Some(task) = worker.split_off()
            {
                self.busy.fetch_add(1, Relaxed);
                scope.spawn(move |scope| self.work(Some(scope), task));
            }
        };
        Worker::new(self, &share).perform(task);
        self.busy.fetch_sub(1, Relaxed);
    }

    fn is_enough(&self, value: Value) -> bool {
        matches!(self.pass.goal, Goal::Improve { enough } if value >= enough)
    }

    /// Whether workers should return. Whoever asks must leave its work if so.
    pub fn is_over(&self) -> bool {
        if !self.over.load(Relaxed) && self.pass.monitor.must_stop() {
            self.abandoned.store(true, Relaxed);
            self.over.store(true, Relaxed);
        }
        self.over.load(Relaxed)
    }

    pub fn target(&self) -> Value {
        match self.pass.goal {
            Goal::Improve { .. } => self.pass.target.max(lock(&self.best).1 + 1),
            Goal::List(_) => self.pass.target,
        }
    }

    pub fn offer(&self, clique: &[Node], value: Value) {
        let mut best = lock(&self.best);
        if value > best.1 {
            *best = (clique.to_vec(), value);
        }
        if self.is_enough(value) {
            self.over.store(true, Relaxed);
        }
    }

    pub fn has_roots(&self) -> bool {
        self.next_root.load(Relaxed) < self.pass.plan.neighborhoods.rank_count()
    }

    pub fn claim_roots(&self) -> std::ops::Range<usize> {
        const AT_ONCE: usize = 8;
        let first = self.next_root.fetch_add(AT_ONCE, Relaxed);
        first..self.pass.plan.neighborhoods.rank_count().min(first + AT_ONCE)
    }

    /// Books `work`, gives local search its share of the time, and reports progress.
    pub fn check_in(&self, work: usize) {
        let Pass { plan, monitor, goal, shown, .. } = self.pass;
        let total = self.work.fetch_add(work, Relaxed) + work;
        if matches!(goal, Goal::Improve { .. })
            && plan.head.len() > 64
            && let Ok(mut slot) = self.local_search.try_lock()
        {
            let search = slot.get_or_insert_with(|| LocalSearch::new(&plan.head, !monitor.seed));
            let due = local_search_steps(total, plan.head.conflicts.stride());
            if due > search.steps + 256 {
                let before = search.best_value;
                search.advance(monitor.simd, &plan.head, (due - search.steps).min(1 << 13));
                if search.best_value > before {
                    let clique: Vec<_> = search.best.iter().map(|&v| plan.head.ids[v]).collect();
                    self.offer(&clique, search.best_value);
                }
            }
        }
        monitor.report(|| {
            let found = if let Goal::List(stream) = goal { stream.found() } else { 0 };
            let best = lock(&self.best).1;
            (shown(best), shown(plan.upper_bound.max(best)), found)
        });
    }
}

/// Local search gets a large share of a short run, and a few percent of a long one.
fn local_search_steps(work: usize, stride: usize) -> usize {
    let share = ((work as f64).powf(0.75) as usize * 10).min(work / 4) + work / 64;
    share / (16 + stride)
}

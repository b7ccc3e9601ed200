//! What the threads of one run share: the budget, the reason to stop, and progress.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use graphsieve_graph::{Budget, CancelToken, Status};

use crate::SimdLevel;
use crate::simd::Simd;

/// A snapshot of a running search.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The size, or the weight, of the best set so far.
    pub lower_bound: f64,
    /// A proven limit on the optimum.
    pub upper_bound: f64,
    /// How many sets a listing has found.
    pub found: u64,
    /// The effort so far.
    pub stats: Stats,
}

/// The effort that a search took. Unlike its result, this varies from run to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Nodes of the search tree.
    pub branches: u64,
    /// Wall-clock time.
    pub elapsed: Duration,
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Progress) + Sync);

/// The options that every search has.
#[derive(Clone)]
pub(crate) struct Controls<'a> {
    pub time_limit: Option<Duration>,
    pub cancel: Option<CancelToken>,
    pub observer: Option<Observer<'a>>,
    pub simd: SimdLevel,
    pub seed: u64,
}

impl Default for Controls<'_> {
    fn default() -> Self {
        Self { time_limit: None, cancel: None, observer: None, simd: SimdLevel::Avx512, seed: 0 }
    }
}

impl<'a> Controls<'a> {
    /// Starts the clock.
    pub fn start(&self) -> Monitor<'a> {
        let budget = Budget::start(self.time_limit, self.cancel.clone());
        Monitor {
            observer: self.observer,
            seed: self.seed,
            ..Monitor::new(budget, Simd::at_most(self.simd))
        }
    }
}

/// Gives a builder with a `controls` field its public setters.
macro_rules! control_setters {
    ($lifetime:lifetime) => {
        /// Stops after `limit`, counted from the start of each run. There is none by default.
        pub fn time_limit(mut self, limit: impl Into<Option<std::time::Duration>>) -> Self {
            self.controls.time_limit = limit.into();
            self
        }

        /// Stops soon after `token` is cancelled.
        pub fn cancel(mut self, token: graphsieve_graph::CancelToken) -> Self {
            self.controls.cancel = Some(token);
            self
        }

        /// Calls `observer`, from any of the search's threads, about twenty times a second.
        pub fn progress(mut self, observer: &$lifetime(dyn Fn($crate::Progress) + Sync)) -> Self {
            self.controls.observer = Some(observer);
            self
        }

        /// Seeds any local search. It can change the time taken, but no proven result.
        pub fn seed(mut self, seed: u64) -> Self {
            self.controls.seed = seed;
            self
        }

        /// Uses no instructions beyond `level`. The default is the processor's best.
        pub fn simd(mut self, level: $crate::SimdLevel) -> Self {
            self.controls.simd = level;
            self
        }
    };
}
pub(crate) use control_setters;

pub(crate) struct Monitor<'a> {
    pub budget: Budget,
    pub simd: Simd,
    pub seed: u64,
    observer: Option<Observer<'a>>,
    started: Instant,
    stopped: OnceLock<Status>,
    branches: AtomicU64,
    next_report_millis: AtomicU64,
}

impl Monitor<'_> {
    pub fn new(budget: Budget, simd: Simd) -> Self {
        Self {
            budget,
            simd,
            seed: 0,
            observer: None,
            started: Instant::now(),
            stopped: OnceLock::new(),
            branches: AtomicU64::new(0),
            next_report_millis: AtomicU64::new(0),
        }
    }

    /// A monitor for one attempt, whose stopping does not stop this one.
    pub fn within<'b>(
        &self,
        time: Option<Duration>,
        observer: Option<Observer<'b>>,
    ) -> Monitor<'b> {
        Monitor { observer, seed: self.seed, ..Monitor::new(self.budget.at_most(time), self.simd) }
    }

    /// Ends the run. The first reason stands.
    pub fn stop(&self, reason: Status) {
        self.stopped.get_or_init(|| reason);
    }

    /// Checks the budget. Whoever gets `true` may leave work undone: the status then says so.
    pub fn must_stop(&self) -> bool {
        if let Some(reason) = self.budget.exhausted() {
            self.stop(reason);
        }
        self.stopped.get().is_some()
    }

    pub fn status(&self) -> Status {
        self.stopped.get().copied().unwrap_or(Status::Optimal)
    }

    pub fn add_branches(&self, branches: u64) {
        self.branches.fetch_add(branches, Relaxed);
    }

    pub fn stats(&self) -> Stats {
        Stats { branches: self.branches.load(Relaxed), elapsed: self.started.elapsed() }
    }

    /// Tells the observer the lower bound, the upper bound and the sets found, if it is due.
    pub fn report(&self, state: impl FnOnce() -> (f64, f64, u64)) {
        const INTERVAL_MILLIS: u64 = 50;
        let Some(observer) = self.observer else { return };
        let stats = self.stats();
        let now = stats.elapsed.as_millis() as u64;
        let claim = |due| (now >= due).then_some(now + INTERVAL_MILLIS);
        if self.next_report_millis.fetch_update(Relaxed, Relaxed, claim).is_ok() {
            let (lower_bound, upper_bound, found) = state();
            observer(Progress { lower_bound, upper_bound, found, stats });
        }
    }
}

//! Time limits, cancellation, and the status that reports them.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// How a computation ended, and so what its result proves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Status {
    /// It ran to the end: the result is proven.
    Optimal,
    /// The time limit passed: only the result's bounds are proven.
    TimeLimit,
    /// It was cancelled: only the result's bounds are proven.
    Cancelled,
    /// The result limit or the caller's callback ended a list early.
    Truncated,
    /// No proof was attempted.
    Heuristic,
}

impl Status {
    /// The name used in JSON output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::TimeLimit => "time_limit",
            Self::Cancelled => "cancelled",
            Self::Truncated => "truncated",
            Self::Heuristic => "heuristic",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

/// Stops a computation from another thread. Clones share one flag.
#[derive(Debug, Clone, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every computation that holds this token to stop and return its best so far.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`CancelToken::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A running deadline and a cancellation token, either of them optional.
#[derive(Debug, Clone, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    cancel: Option<CancelToken>,
}

impl Budget {
    /// A budget that never runs out.
    pub fn unlimited() -> Self {
        Self::default()
    }

    /// Starts the clock now.
    pub fn start(time_limit: Option<Duration>, cancel: Option<CancelToken>) -> Self {
        Self { deadline: None, cancel }.at_most(time_limit)
    }

    /// This budget, ending no later than `time_limit` from now.
    pub fn at_most(&self, time_limit: Option<Duration>) -> Self {
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Self { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    /// The time until the deadline, if there is one.
    pub fn remaining(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Why work must stop, or `None` while it may go on. It reads the clock if there is a deadline.
    pub fn exhausted(&self) -> Option<Status> {
        if self.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            Some(Status::Cancelled)
        } else if self.remaining() == Some(Duration::ZERO) {
            Some(Status::TimeLimit)
        } else {
            None
        }
    }
}

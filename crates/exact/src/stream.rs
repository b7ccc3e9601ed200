//! Handing sets from many threads to one callback, and counting them.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use graphsieve_graph::scan::prefetch;
use graphsieve_graph::{Node, Status};

use crate::monitor::Monitor;

/// How many sets there are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Count {
    /// The enumeration finished.
    Exact(u64),
    /// The enumeration was cut short after this many.
    AtLeast(u64),
}

impl Count {
    pub(crate) fn new(found: u64, status: Status) -> Self {
        if status == Status::Optimal { Self::Exact(found) } else { Self::AtLeast(found) }
    }

    /// The number of sets that were found.
    pub fn found(self) -> u64 {
        let (Self::Exact(found) | Self::AtLeast(found)) = self;
        found
    }

    /// The number of sets, if it is proven.
    pub fn exact(self) -> Option<u64> {
        matches!(self, Self::Exact(_)).then(|| self.found())
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(count) => write!(formatter, "{count}"),
            Self::AtLeast(count) => write!(formatter, "at least {count}"),
        }
    }
}

pub(crate) type Callback<'a> = &'a mut (dyn FnMut(&[Node]) -> ControlFlow<()> + Send);

/// A panic in a caller's callback reaches the caller through rayon, so poison adds nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sets that one thread has found but not yet delivered.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    nodes: Vec<Node>,
    ends: Vec<usize>,
    /// Sets that were only counted.
    pub counted: u64,
}

impl Batch {
    pub fn push(&mut self, set: impl IntoIterator<Item = Node>) {
        let start = self.nodes.len();
        self.nodes.extend(set);
        self.nodes[start..].sort_unstable();
        self.ends.push(self.nodes.len());
    }

    pub fn is_full(&self) -> bool {
        self.nodes.len() >= 1 << 13
    }
}

pub(crate) struct Stream<'a> {
    /// Whether the sets themselves are wanted, not only their number.
    pub wants_sets: bool,
    limit: u64,
    state: Mutex<State<'a>>,
}

struct State<'a> {
    callback: Option<Callback<'a>>,
    found: u64,
    closed: bool,
}

impl<'a> Stream<'a> {
    pub fn new(callback: Option<Callback<'a>>, limit: Option<u64>) -> Self {
        Self {
            wants_sets: callback.is_some(),
            limit: limit.unwrap_or(u64::MAX),
            state: Mutex::new(State { callback, found: 0, closed: false }),
        }
    }

    /// Empties `batch`. A list is truncated only once a set beyond the limit has turned up.
    pub fn deliver(&self, batch: &mut Batch, monitor: &Monitor) {
        let offered = batch.counted + batch.ends.len() as u64;
        if offered == 0 {
            return;
        }
        let mut guard = lock(&self.state);
        let state = &mut *guard;
        let room = if state.closed { 0 } else { self.limit - state.found };
        let mut accepted = offered.min(room);
        if let Some(callback) = &mut state.callback {
            let mut start = 0;
            for (&end, delivered) in batch.ends.iter().zip(1..=accepted) {
                if callback(&batch.nodes[start..end]).is_break() {
                    (accepted, state.closed) = (delivered, true);
                    break;
                }
                start = end;
            }
        }
        state.found += accepted;
        if state.closed || accepted < offered {
            monitor.stop(Status::Truncated);
        }
        batch.nodes.clear();
        batch.ends.clear();
        batch.counted = 0;
    }

    pub fn found(&self) -> u64 {
        lock(&self.state).found
    }
}

/// Runs `list` with a callback that stores every set, and sorts them.
pub(crate) fn collect_sorted<R>(list: impl FnOnce(Callback) -> R) -> (Vec<Vec<Node>>, R) {
    // Most sets differ in their first two nodes, so a key of those spares the sort from reading them.
    let (mut nodes, mut entries) = (Vec::new(), Vec::new());
    let outcome = list(&mut |set| {
        let node = |at| set.get(at).map_or(0, |&node| u64::from(node));
        entries.push((node(0) << 32 | node(1), nodes.len()));
        nodes.push(set.len() as Node);
        nodes.extend_from_slice(set);
        ControlFlow::Continue(())
    });
    let set = |start: usize| &nodes[start + 1..][..nodes[start] as usize];
    entries.sort_unstable_by_key(|&(key, _)| key);
    for tied in entries.chunk_by_mut(|a, b| a.0 == b.0) {
        tied.sort_unstable_by_key(|&(_, start)| set(start));
    }
    let copy = |(at, &(_, start)): (usize, &(u64, usize))| {
        entries.get(at + 16).inspect(|&&(_, later)| prefetch(&nodes, later));
        set(start).to_vec()
    };
    (entries.iter().enumerate().map(copy).collect(), outcome)
}

//! Grants as many booking requests as possible, when no room or person can be in two at once.

use std::ops::Range;
use std::time::Duration;

use graphsieve::{Graph, SearchError, StableSearch, verify_stable_set};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Request {
    room: u32,
    host: u32,
    /// In quarters of an hour since the start of the week.
    time: Range<u32>,
}

impl Request {
    fn clashes_with(&self, other: &Self) -> bool {
        let overlaps = self.time.start < other.time.end && other.time.start < self.time.end;
        overlaps && (self.room == other.room || self.host == other.host)
    }
}

fn main() -> Result<(), SearchError> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let simulate = |_| {
        let start = rng.random_range(0..5) * 96 + rng.random_range(32..68);
        let time = start..start + rng.random_range(2..9);
        Request { room: rng.random_range(0..40), host: rng.random_range(0..300), time }
    };
    let requests: Vec<Request> = (0..4000).map(simulate).collect();

    let clash = |u: u32, v: u32| requests[u as usize].clashes_with(&requests[v as usize]);
    let conflicts = Graph::from_predicate(requests.len(), clash)?;
    let granted = StableSearch::new(&conflicts).time_limit(Duration::from_secs(2)).maximum();
    verify_stable_set(&conflicts, &granted.nodes)?;

    println!("{} requests, {} clashes", requests.len(), conflicts.edge_count());
    println!("granted {} ({}) in {:.1?}", granted.size(), granted.status, granted.stats.elapsed);
    println!("no schedule grants more than {}", granted.upper_bound);
    Ok(())
}

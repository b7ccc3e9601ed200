//! Fast passes over a large graph, shared by graphsieve's crates. Not part of the stable API.
//!
//! Once a graph has left the cache, a pass spends most of its time waiting for rows. Where it knows
//! which nodes come next, it asks for their rows early, so that the waits overlap.

mod columns;
mod oriented;
pub mod words;

pub use columns::Columns;
pub use oriented::{Oriented, ranks};

use crate::{Graph, Node};

/// How many nodes ahead a row is asked for. Its offset is asked for twice as early.
const LEAD: usize = 8;

/// Starts to load `items[at]` into the cache. Any index is allowed.
#[inline(always)]
pub fn prefetch<T>(items: &[T], at: usize) {
    let _address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
    }
}

/// Call this once for each node of a queue, with the queue from that node on.
#[inline(always)]
pub fn read_ahead(graph: &Graph, upcoming: &[Node]) {
    rows_ahead(graph.offsets(), graph.targets(), upcoming);
}

#[inline(always)]
fn rows_ahead(offsets: &[usize], targets: &[Node], upcoming: &[Node]) {
    if let Some(&later) = upcoming.get(2 * LEAD) {
        let soon = upcoming[LEAD] as usize;
        prefetch(offsets, later as usize);
        prefetch(targets, offsets[soon]);
        prefetch(targets, offsets[soon + 1].wrapping_sub(1));
    }
}

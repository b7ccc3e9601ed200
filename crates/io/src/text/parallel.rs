use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::Block;
use crate::error::Result;

/// Up to here a file is parsed on the calling thread, so a small one never starts the pool.
const SERIAL_BYTES: usize = 1 << 17;

/// Parses blocks in parallel, and hands the results to `collect` in the file's order.
///
/// Each thread reads (and decompresses) a block under a lock, then parses it from its own cache
/// while another reads. The error returned is the first in the file, at any thread count.
pub(crate) fn parse_blocks<T: Send>(
    mut next_block: impl FnMut(&mut Block) -> Result<bool> + Send,
    parse: impl Fn(&Block) -> Result<T> + Sync,
    mut collect: impl FnMut(T) -> Result<()> + Send,
) -> Result<()> {
    let (mut block, mut parsed_bytes) = (Block::default(), 0);
    while parsed_bytes < SERIAL_BYTES {
        if !next_block(&mut block)? {
            return Ok(());
        }
        parsed_bytes += block.bytes.len();
        collect(parse(&block)?)?;
    }

    let reading = Mutex::new((next_block, 0));
    let ordering = Mutex::new(InOrder { collect, waiting: BTreeMap::new(), next: 0 });
    let failed = AtomicBool::new(false);
    (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
        let mut block = Block::default();
        while !failed.load(Ordering::Relaxed) {
            let mut reader = reading.lock().unwrap_or_else(PoisonError::into_inner);
            let (outcome, index) = (reader.0(&mut block), reader.1);
            reader.1 += 1;
            drop(reader);
            if outcome == Ok(false) {
                break;
            }
            let parsed = outcome.and_then(|_| parse(&block));
            failed.fetch_or(parsed.is_err(), Ordering::Relaxed);
            let mut ordering = ordering.lock().unwrap_or_else(PoisonError::into_inner);
            ordering.offer(index, parsed).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
        }
        Ok(())
    })
}

struct InOrder<T, F> {
    collect: F,
    waiting: BTreeMap<usize, Result<T>>,
    next: usize,
}

impl<T, F: FnMut(T) -> Result<()>> InOrder<T, F> {
    /// After an error `next` stays put, so nothing later is collected or reported.
    fn offer(&mut self, index: usize, parsed: Result<T>) -> Result<()> {
        self.waiting.insert(index, parsed);
        while let Some(parsed) = self.waiting.remove(&self.next) {
            (self.collect)(parsed?)?;
            self.next += 1;
        }
        Ok(())
    }
}

//! Ctrl-C: cancel the work, let it print its best so far, and exit.

use std::io::Write;
use std::sync::{LazyLock, Once};

use graphsieve::CancelToken;

use crate::output;

pub const EXIT_STATUS: u8 = 130;

static TOKEN: LazyLock<CancelToken> = LazyLock::new(CancelToken::new);

/// The token that Ctrl-C cancels. The process then ends as soon as [`output::lock`] is free, so a
/// command holds that lock from the start of its work until its answer is printed.
pub fn token() -> CancelToken {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // Without a handler, Ctrl-C still ends the process.
        _ = ctrlc::set_handler(|| {
            if happened() {
                std::process::exit(EXIT_STATUS.into());
            }
            TOKEN.cancel();
            // Waiting on another thread leaves this one free for a second Ctrl-C.
            std::thread::spawn(|| {
                let mut output = output::lock();
                _ = output.flush();
                std::process::exit(EXIT_STATUS.into());
            });
        });
    });
    TOKEN.clone()
}

pub fn happened() -> bool {
    TOKEN.is_cancelled()
}

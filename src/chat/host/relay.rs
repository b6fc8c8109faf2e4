//! Passes a process's output on in pieces that suit an interactive loop.

use std::{io::Read, ops::ControlFlow, thread, time::Duration};

use crate::threads;

/// A key waits for at most this much of a process's output to be dealt with.
const READ_BYTES: usize = 16 * 1024;
/// After a short read, the next one waits this long, so that a busy agent's lines come in batches.
const GATHER: Duration = Duration::from_millis(2);

/// Reads to the end even when `post` finds no receiver, since a full pipe would keep the writer from ending.
pub fn relay(from: impl Read, post: impl Fn(Vec<u8>) -> bool) {
    // An error is how a pseudo-terminal reports its end.
    let _ = threads::read_chunks(from, READ_BYTES, |bytes| {
        post(bytes.to_vec());
        if bytes.len() < READ_BYTES / 2 {
            thread::sleep(GATHER);
        }
        ControlFlow::<()>::Continue(())
    });
}

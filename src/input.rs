//! Cuts bytes into JSON records, however they were saved and however they arrive.

mod encoding;
mod frame;
mod record;
mod scan;
mod store;

pub use self::{
    encoding::take_text,
    frame::{Frame, Framer},
    record::{Backing, Record},
    store::Store,
};

/// How much is read at a time: small enough to stay in the processor's cache.
pub const CHUNK: usize = 64 * 1024;

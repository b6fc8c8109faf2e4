//! Cuts bytes into JSON records, however they were saved and however they arrive.

mod compression;
mod document;
mod encoding;
mod file_end;
mod frame;
mod glued;
mod record;
mod repair;
mod scan;
mod store;

use std::io::{self, Read};

pub use self::{
    compression::{Bytes, Compression, Unpacked},
    encoding::TextStream,
    file_end::file_end,
    frame::{Frame, Framer},
    glued::glued_records,
    record::{Backing, Record, has_lost_text},
    repair::repairing,
    store::Store,
};
pub(crate) use self::{frame::Binary, scan::is_too_deep};

/// How much is read at a time: small enough to stay in the processor's cache.
pub const CHUNK: usize = 64 * 1024;

pub fn read_some(from: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match from.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            other => return other,
        }
    }
}

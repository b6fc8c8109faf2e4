//! Input that was compressed with gzip or zstd.

use std::io::{self, Cursor, Read};

use super::{CHUNK, read_some};

const GZIP: &[u8] = &[0x1f, 0x8b];
const ZSTD: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

type Bytes = Box<dyn Read + Send>;

/// Whether input that begins with these bytes is compressed.
pub fn is_compressed(start: &[u8]) -> bool {
    start.starts_with(GZIP) || start.starts_with(ZSTD)
}

/// The bytes of an input, unpacked if they are compressed. Nothing is read until it is asked for,
/// since a pipe may take its time.
pub struct Unpacked {
    bytes: Bytes,
    is_known: bool,
    /// The name of the compression, if there is one.
    method: Option<&'static str>,
}

impl Unpacked {
    pub fn new(bytes: impl Read + Send + 'static) -> Self {
        Self { bytes: Box::new(bytes), is_known: false, method: None }
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !std::mem::replace(&mut self.is_known, true) {
            let (mut start, mut length) = (vec![0; CHUNK], 0);
            while length < ZSTD.len()
                && let more @ 1.. = read_some(&mut self.bytes, &mut start[length..])?
            {
                length += more;
            }
            start.truncate(length);
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            let whole = Cursor::new(start.clone()).chain(rest);
            (self.bytes, self.method) = if start.starts_with(ZSTD) {
                (Box::new(zstd::Decoder::new(whole)?) as Bytes, Some("zstd"))
            } else if start.starts_with(GZIP) {
                (Box::new(flate2::read::MultiGzDecoder::new(whole)) as Bytes, Some("gzip"))
            } else {
                (Box::new(whole) as Bytes, None)
            };
        }
        self.bytes.read(buffer).map_err(|error| match self.method {
            Some(method) => io::Error::new(
                error.kind(),
                format!("it is compressed with {method}, and damaged or cut short ({error})"),
            ),
            None => error,
        })
    }
}

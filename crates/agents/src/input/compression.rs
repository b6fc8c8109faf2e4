//! Input that was compressed with gzip or zstd.

use std::io::{self, Cursor, Read};

use super::{CHUNK, read_some};

pub type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    /// The length of the longest magic number.
    pub(super) const MAGIC_BYTES: usize = 4;

    /// That of an input whose raw bytes begin like this.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            // A frame that is to be skipped, with which `pzstd` begins.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    #[cfg(not(feature = "discovery"))]
    fn unpack(self, _: Bytes) -> io::Result<Bytes> {
        Err(io::ErrorKind::Unsupported.into())
    }

    #[cfg(feature = "discovery")]
    fn unpack(self, packed: Bytes) -> io::Result<Bytes> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::read::MultiGzDecoder::new(packed)),
            Self::Zstd => Box::new(zstd::Decoder::new(packed)?),
        })
    }
}

/// The bytes of an input, unpacked if they are compressed. Nothing is read until it is asked for,
/// since a pipe may take its time.
pub struct Unpacked {
    bytes: Bytes,
    is_known: bool,
    method: Option<Compression>,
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
            while length < Compression::MAGIC_BYTES
                && let more @ 1.. = read_some(&mut self.bytes, &mut start[length..])?
            {
                length += more;
            }
            start.truncate(length);
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            self.method = Compression::of(&start);
            let whole = Box::new(Cursor::new(start).chain(rest));
            self.bytes = match self.method {
                Some(method) => method.unpack(whole)?,
                None => whole,
            };
        }
        self.bytes.read(buffer).map_err(|error| match self.method {
            Some(method) => io::Error::new(
                error.kind(),
                format!(
                    "it is compressed with {}, and damaged or cut short ({error})",
                    method.name()
                ),
            ),
            None => error,
        })
    }
}

//! A record, and handles on its parts that are fetched only if they are drawn.

use std::{
    fs::File,
    hash::{DefaultHasher, Hasher},
    ops::Range,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use toolfold_core::Body;

use super::Store;

/// A body is fetched long after its reader has gone, perhaps from a subagent's log, and by code that
/// knows no files. So there is nobody nearer to tell.
static HAS_LOST_TEXT: AtomicBool = AtomicBool::new(false);

/// Whether this process has asked some log for a text that it no longer held.
pub fn has_lost_text() -> bool {
    HAS_LOST_TEXT.load(Ordering::Relaxed)
}

/// Where a part of a record can be had again later.
#[derive(Clone, Default)]
pub enum Backing {
    /// In the buffer that it was read into, which it then keeps alive.
    #[default]
    Memory,
    /// In the file that the input is read from, from its start.
    File(Store),
    /// The same, for files that are too many to keep open.
    Path(Arc<Path>),
    /// In this file, to which the input is copied.
    Spool(Store),
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub text: &'a str,
    pub line: u64,
    pub(super) origin: Option<RecordPlace<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum RecordPlace<'a> {
    Buffer(&'a Arc<String>, usize),
    Store(&'a Store, u64),
    Path(&'a Arc<Path>, u64),
}

/// A part of a record that is fetched only if it is needed.
pub enum Slice {
    Buffer(Arc<String>, Range<usize>),
    Store(Store, u64, usize, Seal),
    Path(Arc<Path>, u64, usize, Seal),
    Copy(String),
}

/// Tells a text from what takes its place when the file is rewritten. It covers only both ends, so
/// that a long result which is never drawn costs no more than a short one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Seal(u32);

impl Seal {
    fn of(bytes: &[u8]) -> Self {
        const END_BYTES: usize = 48;
        let (start, rest) = bytes.split_at(bytes.len().min(END_BYTES));
        let mut hasher = DefaultHasher::new();
        hasher.write(start);
        hasher.write(&rest[rest.len().saturating_sub(END_BYTES)..]);
        Self(hasher.finish() as u32)
    }
}

impl<'a> Record<'a> {
    /// A record that exists only as this text.
    pub fn detached(text: &'a str, line: u64) -> Self {
        Self { text, line, origin: None }
    }

    /// A handle on `part`, without a copy if it lies within the record.
    pub fn slice(&self, part: &str) -> Slice {
        let start = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr());
        match (self.origin, start.filter(|start| start + part.len() <= self.text.len())) {
            (Some(RecordPlace::Buffer(buffer, at)), Some(start)) => {
                Slice::Buffer(Arc::clone(buffer), at + start..at + start + part.len())
            }
            (Some(RecordPlace::Store(store, at)), Some(start)) => Slice::Store(
                store.clone(),
                at + start as u64,
                part.len(),
                Seal::of(part.as_bytes()),
            ),
            (Some(RecordPlace::Path(path, at)), Some(start)) => Slice::Path(
                Arc::clone(path),
                at + start as u64,
                part.len(),
                Seal::of(part.as_bytes()),
            ),
            _ => Slice::Copy(part.to_owned()),
        }
    }
}

impl Slice {
    /// A body that `read` makes from this part, each time that it is needed.
    pub fn into_body(self, read: impl Fn(&str) -> String + Send + Sync + 'static) -> Body {
        let text = move |slice: &Self| {
            slice.with(&read).unwrap_or_else(|| {
                HAS_LOST_TEXT.store(true, Ordering::Relaxed);
                "[the file no longer holds this]".to_owned()
            })
        };
        match self {
            // A viewer keeps two or three of these for every call, so they get half the room.
            Self::Store(store, offset, length, seal)
                if let (Ok(offset), Ok(length)) =
                    (u32::try_from(offset), u32::try_from(length)) =>
            {
                Body::lazy(move || {
                    text(&Self::Store(store.clone(), offset.into(), length as usize, seal))
                })
            }
            slice => Body::lazy(move || text(&slice)),
        }
    }

    /// `None` if the file no longer holds it.
    fn with<T>(&self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let fetch = |store: &Store, offset, length, seal| {
            let is_same = |bytes: &Vec<u8>| bytes.len() == length && Seal::of(bytes) == seal;
            let bytes = store.read(offset, length).ok().filter(is_same)?;
            String::from_utf8(bytes).ok()
        };
        Some(match self {
            Self::Buffer(buffer, range) => read(&buffer[range.clone()]),
            Self::Store(store, offset, length, seal) => {
                read(&fetch(store, *offset, *length, *seal)?)
            }
            Self::Path(path, offset, length, seal) => {
                read(&fetch(&Store::new(File::open(path).ok()?), *offset, *length, *seal)?)
            }
            Self::Copy(copy) => read(copy),
        })
    }
}

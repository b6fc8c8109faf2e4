//! A record, and handles on its parts that are fetched only if they are drawn.

use std::{fs::File, path::Path, sync::Arc};

use super::Store;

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
    pub(super) origin: Option<Origin<'a>>,
}

#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Buffer(&'a Arc<String>, usize),
    Store(&'a Store, u64),
    Path(&'a Arc<Path>, u64),
}

/// A part of a record that is fetched only if it is needed. A viewer keeps two or three for every
/// call, so each variant fits in three words with its tag.
pub enum Slice {
    Buffer(Arc<String>, usize, u32),
    Store(Store, u64, u32),
    Path(Box<Arc<Path>>, u64, u32),
    Copy(Box<str>),
}

impl<'a> Record<'a> {
    /// A record that exists only as this text.
    pub fn detached(text: &'a str, line: u64) -> Self {
        Self { text, line, origin: None }
    }

    /// A handle on `part`, without a copy if it lies within the record.
    pub fn slice(&self, part: &str) -> Slice {
        let start = part.as_ptr().addr().checked_sub(self.text.as_ptr().addr());
        let start = start.filter(|start| start + part.len() <= self.text.len());
        match (self.origin, start, u32::try_from(part.len())) {
            (Some(Origin::Buffer(buffer, at)), Some(start), Ok(length)) => {
                Slice::Buffer(Arc::clone(buffer), at + start, length)
            }
            (Some(Origin::Store(store, at)), Some(start), Ok(length)) => {
                Slice::Store(store.clone(), at + start as u64, length)
            }
            (Some(Origin::Path(path, at)), Some(start), Ok(length)) => {
                Slice::Path(Box::new(Arc::clone(path)), at + start as u64, length)
            }
            _ => Slice::Copy(part.into()),
        }
    }
}

impl Slice {
    /// `None` if the file no longer holds it.
    pub fn with<T>(&self, read: impl FnOnce(&str) -> T) -> Option<T> {
        let fetch = |store: &Store, offset, length: u32| {
            let length = length as usize;
            let bytes = store.read(offset, length).ok().filter(|bytes| bytes.len() == length)?;
            String::from_utf8(bytes).ok()
        };
        Some(match self {
            Self::Buffer(buffer, start, length) => read(&buffer[*start..][..*length as usize]),
            Self::Store(store, offset, length) => read(&fetch(store, *offset, *length)?),
            Self::Path(path, offset, length) => {
                read(&fetch(&Store::new(File::open(&**path).ok()?), *offset, *length)?)
            }
            Self::Copy(copy) => read(copy),
        })
    }
}

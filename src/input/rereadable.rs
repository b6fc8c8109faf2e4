//! An input for `view` and the reports, which fetch a result again from its place when they need it.

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
};

use toolfold_agents::internal::input::Store;

use crate::{
    error::{Result, ResultExt},
    input::Source,
};

pub enum Rereadable {
    /// With its path, if it has one: then the file may be replaced, and subagents' logs lie beside it.
    File(Store, Option<PathBuf>),
    Pipe(Box<dyn Read + Send>),
}

impl Rereadable {
    pub fn of(source: Source) -> Result<Self> {
        let Some(path) = source.path else { return Ok(Self::Pipe(source.bytes)) };
        let file = File::open(&path).with_context(|| format!("cannot open {}", source.name))?;
        Ok(Self::File(Store::new(file), Some(path)))
    }

    /// Two that read the same. A pipe is read to its end for that, into a temporary file.
    pub fn twice(self) -> io::Result<[Self; 2]> {
        let (store, path) = match self {
            Self::File(store, path) => (store, path),
            Self::Pipe(mut pipe) => {
                let mut copy = tempfile::tempfile()?;
                io::copy(&mut pipe, &mut copy)?;
                (Store::new(copy), None)
            }
        };
        Ok([Self::File(store.clone(), path.clone()), Self::File(store, path)])
    }
}

/// Reads a store by position, so that others can read and write it meanwhile.
pub struct FromStart {
    store: Store,
    offset: u64,
}

impl FromStart {
    pub fn new(store: Store) -> Self {
        Self { store, offset: 0 }
    }
}

impl Read for FromStart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.store.read_into(self.offset, buffer)?;
        if length == 0 && self.store.metadata()?.len() < self.offset {
            return Err(io::Error::other("it was cut short meanwhile"));
        }
        self.offset += length as u64;
        Ok(length)
    }
}

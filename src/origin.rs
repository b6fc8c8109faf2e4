//! An input for `view` and the reports, which fetch a result again from its place when they need it.

use std::{fs::File, io::Read, path::PathBuf};

use toolfold_agents::internal::input::Store;

use crate::{
    error::{Result, ResultExt},
    feed::Source,
};

pub enum Origin {
    /// With its path, if it has one: then the file may be replaced, and subagents' logs lie beside it.
    File(Store, Option<PathBuf>),
    Pipe(Box<dyn Read + Send>),
}

impl Origin {
    pub fn of(source: Source) -> Result<Self> {
        let Some(path) = source.path else { return Ok(Self::Pipe(source.bytes)) };
        let file = File::open(&path).with_context(|| format!("cannot open {}", source.name))?;
        Ok(Self::File(Store::new(file), Some(path)))
    }
}

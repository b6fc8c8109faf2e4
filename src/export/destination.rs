//! The file that `-o` names. It is never the input, and it appears whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use same_file::Handle;

use crate::{
    error::{Error, Result, ResultExt},
    input::Source,
    platform::{self, Signal},
};

pub struct Destination {
    name: String,
    /// With links resolved, so that a link stays one.
    path: PathBuf,
}

impl Destination {
    pub fn new(path: &Path, input: &Source) -> Result<Self> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Err(Error::new(format!("{name} is a directory")).hint("name a file in it"));
        }
        if !path.is_file() {
            return Ok(Self { name, path: path.to_owned() });
        }
        let input = match &input.found_at {
            // A conversation in a database has a path below that of the database.
            Some(found) => found.ancestors().find(|path| path.is_file()).map(Handle::from_path),
            None => Some(Handle::stdin()),
        };
        if let (Some(Ok(input)), Ok(output)) = (input, Handle::from_path(path))
            && input == output
        {
            return Err(Error::new(format!("{name} is the input")).hint("name another file"));
        }
        let path = path.canonicalize().with_context(|| format!("cannot write {name}"))?;
        Ok(Self { name, path })
    }

    pub fn fill(self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        self.try_fill(write).with_context(|| format!("cannot write {}", self.name))
    }

    fn try_fill(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        let old = fs::metadata(&self.path).ok();
        // A device or a pipe must not be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return write(&mut File::options().write(true).open(&self.path)?);
        }
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let mut draft = tempfile::Builder::new()
            .prefix(".toolfold-")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            draft.as_file().set_permissions(old.permissions())?;
        }
        let path = draft.path().to_owned();
        platform::on_signals(move |signal| {
            let code = match signal {
                Signal::Terminate(code) => code,
                Signal::Interrupt => platform::INTERRUPTED,
                Signal::Suspend => return platform::suspend(),
                Signal::Resize => return,
            };
            let _ = fs::remove_file(&path);
            std::process::exit(code.into());
        })?;
        write(draft.as_file_mut())?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

//! Opens a file, a pipe or a saved conversation.

use std::{
    fs::File,
    io::{self, Read},
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use toolfold_agents::internal::{
    input::{Backing, CHUNK, Compression, Store, Unpacked},
    saved::{self, Pace, SHORTEST_ID, Unread},
};
use toolfold_core::{Transcript, internal::Scope};

use super::{Feed, FromStart};
use crate::{
    cli::TurnRange,
    conversations,
    error::{Error, Result, ResultExt},
    platform, terminal,
};

pub struct Source {
    /// What messages call it.
    pub name: String,
    /// Only for a file whose text can be read again by position.
    pub path: Option<PathBuf>,
    /// Where it was found, also if it is packed or assembled. `None` for standard input.
    pub found_at: Option<PathBuf>,
    pub bytes: Box<dyn Read + Send>,
    /// Whether it is a pipe or the like, which may take its time.
    pub is_live: bool,
    /// The turns that are wanted.
    pub scope: Scope,
}

impl Source {
    /// No path, or `-`, is standard input. A saved conversation's id stands for its path.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        Self::at_pace(path, Pace::Once)
    }

    /// If it is followed, a conversation that is not simply a file becomes a pipe that never ends.
    pub fn for_viewer(path: Option<&Path>, follow: bool) -> Result<Self> {
        Self::at_pace(path, if follow { Pace::Following } else { Pace::Once })
    }

    /// Only these turns, if any are named. To count from the end, the input is read once beforehand.
    pub fn within(mut self, turns: Option<TurnRange>) -> Result<Self> {
        let Some(range) = turns else { return Ok(self) };
        let turns = if range.counts_from_end() { self.count_turns()? } else { 0 };
        self.scope = range.scope(turns);
        if range.counts_from_end() && !self.scope.is_in(turns) {
            return Err(Error::no_such_turn(&self.name, turns));
        }
        Ok(self)
    }

    fn count_turns(&mut self) -> Result<usize> {
        let unreadable = || format!("cannot read {}", self.name);
        let file = match &self.path {
            Some(path) => File::open(path).with_context(unreadable)?,
            None => {
                let mut copy = tempfile::tempfile().context("cannot make a temporary file")?;
                io::copy(&mut self.bytes, &mut copy).with_context(unreadable)?;
                copy
            }
        };
        let store = Store::new(file);
        let no_blocks = Scope::Turns(0, 0).restrict(Transcript::without_hidden_results());
        let mut feed = Feed::new(&self.name, None, Backing::File(store.clone()), no_blocks);
        feed.read(FromStart::new(store.clone()), |_| Ok(ControlFlow::Continue(())))?;
        (self.bytes, self.is_live) = (Box::new(FromStart::new(store)), false);
        Ok(feed.sink.turns())
    }

    fn at_pace(path: Option<&Path>, pace: Pace) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            let kind = platform::stdin_file().and_then(|file| file.metadata().ok());
            let is_live = !kind.is_some_and(|kind| kind.is_file());
            return Ok(Self {
                name: "the input".to_owned(),
                path: None,
                found_at: None,
                bytes: Box::new(Unpacked::new(io::stdin())),
                is_live,
                scope: Scope::Whole,
            });
        };
        let by_id = with_id(path)?;
        let path = by_id.as_deref().unwrap_or(path);
        let (name, found_at) = (path.display().to_string(), Some(path.to_owned()));
        if let Some(bytes) = saved::assemble(path, pace) {
            let bytes = bytes.with_context(|| format!("cannot open {name}"))?;
            return Ok(Self {
                name,
                path: None,
                found_at,
                bytes,
                is_live: pace == Pace::Following,
                scope: Scope::Whole,
            });
        }
        // Windows would only say that access is denied.
        if path.is_dir() {
            let error = Error::new(format!("{name} is a directory"));
            return Err(error.hint("name a conversation's file, or see `toolfold list`"));
        }
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let kind = file.metadata().with_context(|| format!("cannot read {name}"))?;
        let mut start = Vec::new();
        if kind.is_file() {
            (&file)
                .take(CHUNK as u64)
                .read_to_end(&mut start)
                .with_context(|| format!("cannot read {name}"))?;
        }
        Ok(Self {
            name,
            path: (kind.is_file() && Compression::of(&start).is_none()).then(|| path.to_owned()),
            found_at,
            bytes: Box::new(Unpacked::new(io::Cursor::new(start).chain(file))),
            is_live: !kind.is_file(),
            scope: Scope::Whole,
        })
    }
}

/// The conversation that `word` names, unless it is a file's name.
fn with_id(word: &Path) -> Result<Option<PathBuf>> {
    let id = word.to_string_lossy();
    if word.exists() || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Ok(None);
    }
    let unread = Unread::default();
    let found = saved::with_id(&id, &unread);
    if found.is_empty() && id.contains(|c: char| c.is_ascii_digit()) {
        conversations::warn_of(&unread);
        let error = Error::new(format!("{id} is neither a file nor a saved conversation's id"));
        return Err(error.hint(if id.len() < SHORTEST_ID {
            format!("give at least {SHORTEST_ID} characters of an id")
        } else {
            "see `toolfold list --all`".to_owned()
        }));
    }
    if found.iter().any(|other| other.id != found[0].id) {
        let error =
            Error::new(format!("{} conversations have an id that begins with {id}", found.len()));
        let ids = found.iter().take(10).map(|it| format!("\n  {}  {}", it.id, it.title));
        return Err(error.hint(format!("give more of it:{}", ids.collect::<String>())));
    }
    if let [newest, others @ ..] = &found[..]
        && !others.is_empty()
    {
        let paths: String = others.iter().map(|it| format!("\n  {}", it.path.display())).collect();
        let (count, newest) = (found.len(), newest.path.display());
        terminal::warn(&format!(
            "{count} conversations have this id; taking {newest}, and not:{paths}"
        ));
    }
    Ok(found.into_iter().next().map(|saved| saved.path))
}

//! Where a conversation comes from, and the way from its bytes into a transcript.

mod ending;

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use toolfold_agents::internal::{
    Reader,
    input::{Backing, CHUNK, Unpacked, is_compressed},
    saved::{self, Pace},
};
use toolfold_core::{Event, Transcript};

use self::ending::Ending;
use crate::{
    error::{Error, Result, ResultExt},
    platform,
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
            });
        }
        let file = File::open(path).with_context(|| format!("cannot open {name}"))?;
        let kind = file.metadata().with_context(|| format!("cannot read {name}"))?;
        if kind.is_dir() {
            let error = Error::new(format!("{name} is a directory"));
            return Err(error.hint("name a conversation's file, or see `toolfold list`"));
        }
        let mut start = Vec::new();
        if kind.is_file() {
            (&file)
                .take(CHUNK as u64)
                .read_to_end(&mut start)
                .with_context(|| format!("cannot read {name}"))?;
        }
        Ok(Self {
            name,
            path: (kind.is_file() && !is_compressed(&start)).then(|| path.to_owned()),
            found_at,
            bytes: Box::new(Unpacked::new(io::Cursor::new(start).chain(file))),
            is_live: !kind.is_file(),
        })
    }
}

/// The conversation that `word` names, unless it is a file's name.
fn with_id(word: &Path) -> Result<Option<PathBuf>> {
    let is_id = |id: &&str| id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let Some(id) = word.to_str().filter(is_id).filter(|_| !word.exists()) else { return Ok(None) };
    let found = saved::with_id(id);
    if found.iter().any(|other| other.id != found[0].id) {
        let error =
            Error::new(format!("{} conversations have an id that begins with {id}", found.len()));
        return Err(error.hint("give more of it"));
    }
    Ok(found.into_iter().next().map(|saved| saved.path))
}

pub struct Feed {
    name: String,
    reader: Reader,
    events: Vec<Event>,
    ending: Ending,
    pub transcript: Transcript,
}

impl Feed {
    pub fn new(
        name: &str,
        path: Option<&Path>,
        backing: Backing,
        mut transcript: Transcript,
    ) -> Self {
        // Some streams never name their directory. A pipe most likely comes from this one.
        if let Ok(directory) = std::env::current_dir() {
            transcript.apply(Event::Directory(directory.to_string_lossy().into_owned()));
        }
        let mut reader = Reader::new(backing);
        if let Some(path) = path {
            reader = reader.at(path);
        }
        Self {
            name: name.to_owned(),
            reader,
            events: Vec::new(),
            ending: Ending::default(),
            transcript,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.reader.push(bytes, &mut self.events);
        self.apply(self.reader.check())
    }

    pub fn finish(&mut self) -> Result<()> {
        let result = self.reader.finish(&mut self.events);
        let result = self.apply(result);
        self.transcript.finish();
        result
    }

    fn apply(&mut self, result: Result<(), toolfold_agents::Error>) -> Result<()> {
        for event in self.events.drain(..) {
            self.ending.follow(&event);
            self.transcript.apply(event);
        }
        result.map_err(|error| Error::unreadable(&error, &self.name))
    }

    /// The transcript as it would be with what the decoder holds back, if it holds anything.
    pub fn preview(&self) -> Option<Transcript> {
        let held = Some(self.reader.held()).filter(|held| !held.is_empty())?;
        let mut preview = self.transcript.clone();
        held.into_iter().for_each(|event| preview.apply(event));
        Some(preview)
    }

    /// After [`finish`](Self::finish): why the run cannot be said to have ended well.
    pub fn fault(&self) -> Option<&'static str> {
        self.ending.fault(self.reader.marks_ends(), self.reader.was_cut())
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.reader.take_warnings()
    }
}

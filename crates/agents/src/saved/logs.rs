//! What an agent tells about its logs, and the pieces that it can tell it with.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

pub use crate::input::Bytes;
use crate::{
    input::{Compression, Unpacked},
    json::Json,
};

/// How many bytes of a log's start tell whose it is.
pub(super) const HEAD: u64 = 16 * 1024;
/// How often a conversation that is followed is looked at.
pub const POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Ends with what there is now.
    Once,
    /// Never ends, and waits for more.
    Following,
}

pub struct ListedLog {
    pub path: PathBuf,
    /// The conversation's directory, where the log's place tells it for certain.
    pub directory: Option<PathBuf>,
    /// The agent's own title, if it keeps that outside the log.
    pub title: Option<String>,
    /// Only for a conversation that has no file of its own.
    pub modified: Option<SystemTime>,
}

impl ListedLog {
    pub fn at(path: PathBuf) -> Self {
        Self { path, directory: None, title: None, modified: None }
    }
}

/// `head` is the start of a log, and need not be whole JSON.
pub trait SavedLogs: Sync {
    /// The logs that may be of `directory`, or all of them.
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<ListedLog>;

    /// For a subagent's log, its parent's id, which is empty if the log does not tell.
    fn parent(&self, _stem: &str, _first_line: &str) -> Option<String> {
        None
    }

    /// The folders with a log's subagents and its long results.
    fn companion_folders(&self, _log: &Path, _id: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The repository, if `directory` is a worktree that the agent made of it.
    fn repository<'a>(&self, directory: &'a Path) -> &'a Path {
        directory
    }

    /// The records of one of its conversations that is not simply the file at `path`.
    fn assemble(&self, _path: &Path, _pace: Pace) -> Option<io::Result<Bytes>> {
        None
    }

    /// Whether a log that does not name its directory is known to be of this one.
    fn is_of(&self, _head: &str, _directory: &Path) -> bool {
        false
    }

    /// The id with which the agent resumes the log whose name has this stem.
    fn id(&self, stem: &str, _head: &str) -> Option<String> {
        Some(stem.to_owned())
    }

    /// The last title that the agent gave the conversation in the two ends of its log.
    fn title(&self, _ends: &str) -> Option<String> {
        None
    }
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(directory);
    match &entries {
        Ok(_) => log::debug!("looked in {directory:?}"),
        Err(error) => log::debug!("cannot look in {directory:?}: {error}"),
    }
    entries.into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The `.jsonl` files in `folder`.
pub fn logs_in(folder: &Path) -> impl Iterator<Item = ListedLog> + use<> {
    let files = children(folder).filter(|path| file_name(path).ends_with(".jsonl"));
    files.map(ListedLog::at)
}

pub fn unpacked(path: &Path) -> io::Result<Bytes> {
    Ok(Box::new(Unpacked::new(File::open(path)?)))
}

pub(super) fn head(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(HEAD as usize);
    File::open(path)?.take(HEAD).read_to_end(&mut bytes)?;
    if Compression::of(&bytes).is_some() {
        bytes.clear();
        // What precedes the damage in a log still counts.
        let _ = unpacked(path)?.take(HEAD).read_to_end(&mut bytes);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The same bytes, which wait for more at their end if they are followed.
pub fn growing(bytes: Bytes, pace: Pace) -> Bytes {
    struct Growing(Bytes);

    impl Read for Growing {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            loop {
                match self.0.read(buffer)? {
                    0 if !buffer.is_empty() => std::thread::sleep(POLL),
                    length => return Ok(length),
                }
            }
        }
    }

    if pace == Pace::Following { Box::new(Growing(bytes)) } else { bytes }
}

/// What a project's folder has in common with its directory's path. The folder's name is that path
/// with a dash for all but letters and digits, and a long one is cut.
pub fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).take(80).collect::<String>().to_lowercase()
}

pub fn may_be_of(project: &Path, directory: Option<&Path>) -> bool {
    let is_of = |wanted: &Path| letters(file_name(project)) == letters(&wanted.to_string_lossy());
    let may_be = directory.is_none_or(is_of);
    if !may_be {
        pass_over::<()>(project, "the folder is named after another directory");
    }
    may_be
}

/// `None`, with a debug message that says why.
pub fn pass_over<T>(path: &Path, why: impl std::fmt::Display) -> Option<T> {
    log::debug!("passed over {path:?}: {why}");
    None
}

/// The strings that stand under `key`, at any depth and in order. The text need not be whole JSON.
pub fn strings<'a>(text: &'a str, key: &str) -> impl Iterator<Item = String> + use<'a> {
    let key = format!("\"{key}\":");
    let starts: Vec<usize> =
        memchr::memmem::find_iter(text.as_bytes(), &key).map(|at| at + key.len()).collect();
    starts.into_iter().filter_map(move |at| {
        let value: Json =
            serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok()?;
        value.string().map(String::from)
    })
}

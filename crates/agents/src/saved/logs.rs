//! What an agent tells about its logs, and the pieces that it can tell it with.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    string::FromUtf8Error,
    time::{Duration, SystemTime},
};

use super::{area::Area, interface::Interface, marked::Reach, unread::Unread};
pub use crate::input::Bytes;
use crate::{
    input::{Compression, Unpacked},
    json::Json,
};

/// How many bytes of a log's start tell whose it is.
const HEAD: u64 = 16 * 1024;
/// How often a conversation that is followed is looked at.
pub const POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Ends with what there is now.
    Once,
    /// Never ends, and waits for more.
    Following,
}

#[derive(Clone)]
pub struct ListedLog {
    pub path: PathBuf,
    /// The conversation's directory, where the log's place tells it for certain.
    pub directory: Option<PathBuf>,
    /// Its directory if the log itself names none.
    pub likely_directory: Option<PathBuf>,
    /// The agent's own title, if it keeps that outside the log.
    pub title: Option<String>,
    /// Only for a conversation that has no file of its own.
    pub modified: Option<SystemTime>,
}

impl ListedLog {
    pub fn at(path: PathBuf) -> Self {
        Self { path, directory: None, likely_directory: None, title: None, modified: None }
    }
}

/// One look for logs.
pub struct Survey<'a> {
    pub home: &'a Path,
    /// `None` for everywhere.
    pub area: Option<&'a Area>,
    pub unread: &'a Unread,
}

impl Survey<'_> {
    /// Whether a project's folder may be named after a directory that is wanted.
    pub fn wants(&self, project: &Path) -> bool {
        let may_be = self.area.is_none_or(|area| area.may_name(project));
        if !may_be {
            pass_over::<()>(project, "the folder is named after another directory");
        }
        may_be
    }

    /// The directories whose own settings count.
    pub fn directories(&self) -> Vec<&Path> {
        self.area.map_or_else(|| vec![Path::new("")], |area| area.known_directories().collect())
    }

    /// A path from a setting of an agent that runs in `directory`.
    pub fn resolve(&self, path: &Path, directory: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| directory.join(path), |rest| self.home.join(rest))
    }
}

/// What an agent has noted between a log's messages.
#[derive(Default)]
pub struct Bookkeeping {
    pub title: Option<String>,
    pub moved_to: Option<PathBuf>,
}

impl Bookkeeping {
    pub fn titled(title: Option<String>) -> Self {
        Self { title, moved_to: None }
    }
}

/// `head` is the start of a log, and need not be whole JSON.
pub trait SavedLogs: Sync {
    /// The logs that may be wanted.
    fn find(&self, survey: &Survey) -> Vec<ListedLog>;

    /// The agent's signs of life, and how it resumes a conversation.
    fn interface(&self) -> &'static Interface {
        &Interface::UNKNOWN
    }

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

    /// The last few of those records, if they can be had without the others.
    fn last_records(&self, _path: &Path) -> Option<io::Result<Bytes>> {
        None
    }

    /// The records of a fork whose log only refers to what it has inherited, with that before them.
    fn with_inherited(&self, _path: &Path) -> Option<io::Result<Bytes>> {
        None
    }

    /// Whether a log that does not name its directory is known to be of this one.
    fn is_of(&self, _head: &str, _directory: &Path) -> bool {
        false
    }

    /// The id with which the agent resumes the log.
    fn id(&self, log: &Path, _head: &str) -> Option<String> {
        Some(stem(log).to_owned())
    }

    /// Found without decoding the log.
    fn bookkeeping(&self, _log: Reach) -> Bookkeeping {
        Bookkeeping::default()
    }

    /// Whether a conversation can leave the directory that the start of its log names.
    fn can_move(&self) -> bool {
        false
    }

    /// For a log of this agent, a title that its decoder does not see.
    fn title_apart(&self, _log: &Path) -> Option<String> {
        None
    }
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// An agent's settings or index, or nothing. Only a plain file is opened, since a pipe would block.
pub fn side_file(path: &Path) -> String {
    let bytes = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// A log's name without `.json` and all after it.
pub fn stem(log: &Path) -> &str {
    let name = file_name(log);
    name.rsplit_once(".json").map_or(name, |(stem, _)| stem)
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
        if let Err(error) = unpacked(path)?.take(HEAD).read_to_end(&mut bytes)
            && bytes.is_empty()
        {
            return Err(error);
        }
    }
    let lossy = |error: FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into_owned();
    Ok(String::from_utf8(bytes).unwrap_or_else(lossy))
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

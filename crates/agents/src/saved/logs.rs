//! What an agent tells about its logs, and the pieces that it can tell it with.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::json::Json;

pub struct Log {
    pub path: PathBuf,
    /// The conversation's directory, where the log's place tells it for certain.
    pub directory: Option<PathBuf>,
}

/// `head` is the start of a log, and need not be whole JSON.
pub trait SavedLogs: Sync {
    /// The logs that may be of `directory`, or all of them.
    fn find(&self, home: &Path, directory: Option<&Path>) -> Vec<Log>;

    fn is_subagent(&self, first_line: &str) -> bool;

    /// Whether a log that does not name its directory is known to be of this one.
    fn is_of(&self, _head: &str, _directory: &Path) -> bool {
        false
    }

    /// The id with which the agent resumes the log whose name has this stem.
    fn id(&self, stem: &str, _head: &str) -> Option<String> {
        Some(stem.to_owned())
    }

    /// The last title that the agent gave the conversation in this part of its log.
    fn title(&self, _part: &str) -> Option<String> {
        None
    }
}

pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

pub fn children(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path())
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The `.jsonl` files in `folder`.
pub fn logs_in(folder: &Path) -> impl Iterator<Item = Log> + use<> {
    let files = children(folder).filter(|path| file_name(path).ends_with(".jsonl"));
    files.map(|path| Log { path, directory: None })
}

/// A project's folder is its path with a dash for all but letters and digits. A long one is cut.
pub fn may_be_of(project: &Path, directory: Option<&Path>) -> bool {
    let letters = |text: &str| {
        text.chars().filter(char::is_ascii_alphanumeric).take(80).collect::<String>().to_lowercase()
    };
    directory.is_none_or(|directory| {
        letters(file_name(project)) == letters(&directory.to_string_lossy())
    })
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

//! Learns what a log is about from its two ends.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::SystemTime,
};

use toolfold_core::Event;

use super::{
    locate::{Filter, Located},
    logs::{Bytes, HEAD, head, pass_over},
};
use crate::{
    input::{Backing, Store},
    reader::Reader,
};

/// How far into a log its first prompt is looked for. Instructions and pasted images come before it.
const MOST_HEAD: u64 = 1 << 20;
const TAIL: u64 = 32 * 1024;

#[derive(Clone, Debug)]
pub struct Saved {
    /// The name by which `chat` knows the agent.
    pub agent: &'static str,
    /// For a conversation in a database, the database's path and then the id.
    pub path: PathBuf,
    pub modified: SystemTime,
    /// The id with which the agent resumes it.
    pub id: String,
    pub title: String,
    pub directory: Option<PathBuf>,
}

impl Located {
    /// `None` for a log that is empty, or turns out to be of another directory.
    pub fn describe(&self, filter: &Filter) -> Option<Saved> {
        let mut directory = self.directory.clone();
        let own = self.title.clone().or_else(|| self.logs.title(&self.ends()?));
        let log = self.open().map_or_else(|error| pass_over(&self.path, error), Some)?;
        let prompt = first_prompt(log, &self.path, &mut directory, own.is_some())?;
        let is_wanted = directory.as_ref().is_some_and(|path| filter.admits(self.logs, path));
        if filter.directory.is_some() && !is_wanted {
            return pass_over(&self.path, "it is not known to be of this directory");
        }
        let title = own.unwrap_or(prompt);
        let words = title.split_whitespace().take(40).collect::<Vec<_>>();
        Some(Saved {
            agent: self.agent,
            path: self.path.clone(),
            modified: self.modified,
            id: self.id.clone(),
            title: words.join(" ").chars().take(200).collect(),
            directory,
        })
    }

    fn ends(&self) -> Option<String> {
        let store = Store::new(File::open(&self.path).ok()?);
        let length = store.metadata().ok()?.len();
        let tail = store.read(length.saturating_sub(TAIL), TAIL as usize).ok()?;
        Some(format!("{}\n{}", head(&self.path).ok()?, String::from_utf8_lossy(&tail)))
    }
}

/// The first prompt that says something or else, and if `any_will_do`, the first that the model
/// went to work on. A command such as `/model` is not that.
fn first_prompt(
    mut log: Bytes,
    path: &Path,
    directory: &mut Option<PathBuf>,
    any_will_do: bool,
) -> Option<String> {
    let (mut reader, mut events) = (Reader::new(Backing::Memory).called(path), Vec::new());
    let (mut bytes, mut command, mut first) = (Vec::new(), None, None);
    for _ in 0..MOST_HEAD / HEAD {
        bytes.clear();
        // What precedes the damage in a compressed log still counts.
        let is_last = log.by_ref().take(HEAD).read_to_end(&mut bytes).is_err() || bytes.is_empty();
        reader.push(&bytes, &mut events);
        if is_last && let Err(error) = reader.finish(&mut events) {
            // The error's message can quote the log.
            return pass_over(path, format_args!("it holds no conversation ({:?})", error.kind()));
        }
        for event in events.drain(..) {
            match event {
                Event::Directory(path) => drop(directory.get_or_insert(path.into())),
                Event::Prompt(text) if text.starts_with('/') => command = Some(text),
                Event::Prompt(text) if says_something(&text) => return Some(text),
                Event::Prompt(text) => first = first.or(Some(text)),
                Event::Text(_) | Event::Call(_) => match command.take() {
                    Some(command) if says_something(&command) => return Some(command),
                    command => first = first.or(command),
                },
                _ => {}
            }
        }
        if is_last || (any_will_do && first.is_some()) {
            return first.or_else(|| pass_over(path, "it has no prompt"));
        }
    }
    first.or_else(|| Some("(untitled)".to_owned()))
}

/// More than `ls`, `go on` or `/init`. Some scripts have no spaces between their words.
fn says_something(prompt: &str) -> bool {
    prompt.split_whitespace().nth(2).is_some()
        || prompt.chars().filter(|c| !c.is_ascii()).nth(5).is_some()
}

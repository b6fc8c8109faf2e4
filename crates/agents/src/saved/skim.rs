//! Learns what a log is about from its two ends.

use std::{
    fs::File,
    path::{Path, PathBuf},
    time::SystemTime,
};

use toolfold_core::Event;

use super::logs::{Log, strings};
use crate::{
    agent::Agent,
    input::{Backing, Store},
    reader::Reader,
};

const STEP: usize = 16 * 1024;
/// How far into a log its first prompt is looked for. Instructions and pasted images come before it.
const MOST_HEAD: u64 = 1 << 20;
const TAIL: u64 = 32 * 1024;

#[derive(Clone, Debug)]
pub struct Saved {
    /// The name by which `chat` knows the agent.
    pub agent: &'static str,
    pub path: PathBuf,
    pub modified: SystemTime,
    /// The id with which the agent resumes it.
    pub id: String,
    pub title: String,
    pub directory: Option<PathBuf>,
}

/// `None` for a log that is empty, a subagent's, or of another directory than `wanted`.
pub(super) fn skim(agent: &dyn Agent, log: &Log, wanted: Option<&Path>) -> Option<Saved> {
    let logs = agent.saved_logs()?;
    let metadata = log.path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let store = Store::new(File::open(&log.path).ok()?);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let first = store.read(0, STEP).ok()?;
    let head = text(&first);
    let named = strings(&head, "cwd").next().map(PathBuf::from);
    let hashed = wanted.filter(|wanted| logs.is_of(&head, wanted));
    let mut directory = log.directory.clone().or(hashed.map(Path::to_owned)).or(named);
    let is_elsewhere =
        |directory: &Option<PathBuf>| wanted.zip(directory.as_deref()).is_some_and(|(a, b)| a != b);
    if logs.is_subagent(head.lines().next().unwrap_or_default()) || is_elsewhere(&directory) {
        return None;
    }

    let prompt = first_prompt(&store, first, metadata.len(), &mut directory)?;
    if wanted.is_some() && (directory.is_none() || is_elsewhere(&directory)) {
        return None;
    }
    let tail = text(&store.read(metadata.len().saturating_sub(TAIL), TAIL as usize).ok()?);
    let title = logs.title(&tail).or_else(|| logs.title(&head)).unwrap_or(prompt);
    let id = logs.id(log.path.file_stem()?.to_str()?, &head)?;
    let title =
        title.split_whitespace().take(40).collect::<Vec<_>>().join(" ").chars().take(200).collect();
    Some(Saved {
        agent: agent.profile().name,
        path: log.path.clone(),
        modified: metadata.modified().ok()?,
        id,
        title,
        directory,
    })
}

/// The first thing that the user asked of the model. A command such as `/model` is not that,
/// unless the model went to work on it.
fn first_prompt(
    store: &Store,
    mut bytes: Vec<u8>,
    length: u64,
    directory: &mut Option<PathBuf>,
) -> Option<String> {
    let (mut reader, mut events) = (Reader::new(Backing::Memory), Vec::new());
    let (mut offset, mut command) = (0, None);
    while offset < MOST_HEAD {
        offset += bytes.len() as u64;
        reader.push(&bytes, &mut events);
        let is_last = offset >= length || bytes.is_empty();
        if is_last {
            reader.finish(&mut events).ok()?;
        }
        for event in events.drain(..) {
            match event {
                Event::Directory(path) => drop(directory.get_or_insert(path.into())),
                Event::Prompt(text) if !text.starts_with('/') => return Some(text),
                Event::Prompt(text) => command = Some(text),
                Event::Text(_) | Event::Call(_) if command.is_some() => return command,
                _ => {}
            }
        }
        if is_last {
            return None;
        }
        bytes = store.read(offset, STEP).ok()?;
    }
    Some("(untitled)".to_owned())
}

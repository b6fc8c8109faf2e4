//! Learns what a log is about from its two ends.

use std::{
    fs::File,
    path::{Path, PathBuf},
};

use toolfold_core::Event;

use super::{Saved, places::Log};
use crate::{
    decode::{Reader, json::Json},
    input::{Backing, Store},
};

const STEP: usize = 16 * 1024;
/// How far into a log its first prompt is looked for. Instructions and pasted images come before it.
const MOST_HEAD: u64 = 1 << 20;
const TAIL: u64 = 32 * 1024;

/// The strings that stand under `key`, at any depth and in order. The text need not be whole JSON.
fn strings<'a>(text: &'a str, key: &str) -> impl Iterator<Item = String> + use<'a> {
    let key = format!("\"{key}\":");
    let starts: Vec<usize> =
        memchr::memmem::find_iter(text.as_bytes(), &key).map(|at| at + key.len()).collect();
    starts.into_iter().filter_map(move |at| {
        let value: Json =
            serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok()?;
        value.string().map(String::from)
    })
}

fn title(agent: &str, text: &str) -> Option<String> {
    let marks = [r#""type":"summary""#, r#"{"$set":"#];
    let summaries = text
        .lines()
        .filter(|line| agent != "codex" && marks.iter().any(|mark| line.contains(mark)));
    let summary = || {
        summaries
            .filter(|line| !line.contains(r#""messages""#))
            .flat_map(|line| strings(line, "summary"))
            .last()
    };
    strings(text, "customTitle").last().or_else(|| strings(text, "aiTitle").last()).or_else(summary)
}

fn is_subagent(agent: &str, head: &str) -> bool {
    let first = head.lines().next().unwrap_or_default();
    match agent {
        "codex" => {
            strings(first, "parent_thread_id").next().is_some()
                || first.contains(r#""source":{"subagent""#)
        }
        "gemini" => strings(first, "kind").any(|kind| kind == "subagent"),
        _ => first.contains(r#""isSidechain":true"#),
    }
}

/// `None` for a log that is empty, a subagent's, or of another directory than `wanted`.
pub(super) fn skim(log: &Log, wanted: Option<&Path>) -> Option<Saved> {
    let metadata = log.path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let store = Store::new(File::open(&log.path).ok()?);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let first = store.read(0, STEP).ok()?;
    let head = text(&first);
    let named = strings(&head, "cwd").next().map(PathBuf::from);
    let hashed = wanted.filter(|wanted| {
        log.agent == "gemini" && head.contains(&crate::decode::project_hash(wanted))
    });
    let mut directory = log.directory.clone().or(hashed.map(Path::to_owned)).or(named);
    let is_elsewhere =
        |directory: &Option<PathBuf>| wanted.zip(directory.as_deref()).is_some_and(|(a, b)| a != b);
    if is_subagent(log.agent, &head) || is_elsewhere(&directory) {
        return None;
    }

    let prompt = match log.path.extension().is_some_and(|extension| extension == "json") {
        // One document cannot be decoded from its start alone.
        true => strings(&head, "content").chain(strings(&head, "text")).next()?,
        false => first_prompt(&store, first, metadata.len(), &mut directory)?,
    };
    if wanted.is_some() && (directory.is_none() || is_elsewhere(&directory)) {
        return None;
    }
    let tail = text(&store.read(metadata.len().saturating_sub(TAIL), TAIL as usize).ok()?);
    let title = title(log.agent, &tail).or_else(|| title(log.agent, &head)).unwrap_or(prompt);
    let stem = log.path.file_stem()?.to_str()?;
    let id = match log.agent {
        "gemini" => strings(&head, "sessionId").next()?,
        // `rollout-TIME-ID`, where the id is a UUID.
        "codex" => stem.get(stem.len().saturating_sub(36)..)?.to_owned(),
        _ => stem.to_owned(),
    };
    let title =
        title.split_whitespace().take(40).collect::<Vec<_>>().join(" ").chars().take(200).collect();
    Some(Saved {
        agent: log.agent,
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

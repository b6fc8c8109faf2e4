//! Finds a subagent's own log beside the main one, and reads it into the subagent's call.

use std::{
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use toolfold_core::Event;

use super::{Context, Reader};
use crate::input::{Backing, CHUNK, Store};

/// Logs that name each other cannot go on for ever.
const MOST_DEPTH: u8 = 3;

fn files(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn first_line(path: &Path) -> String {
    let mut start = Vec::new();
    // Opening a named pipe would wait for ever.
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let _ = file.take(4096).read_to_end(&mut start);
    }
    let text = String::from_utf8_lossy(&start);
    match text.trim_start().starts_with("{\n") {
        true => text.into_owned(),
        false => text.lines().next().unwrap_or_default().to_owned(),
    }
}

/// What is known of a subagent whose log is sought. Nothing here becomes part of a path, so a log
/// cannot point at other files.
pub struct Search<'a> {
    /// Where the agent keeps such logs, seen from the main log's directory.
    pub directories: Vec<PathBuf>,
    /// The id with which the log's name ends.
    pub id: &'a str,
    /// The call that started the subagent, which a `.meta.json` beside the log may name.
    pub call: &'a str,
    /// The main conversation's id, where the subagent's id alone is not unique.
    pub session: &'a str,
}

impl Search<'_> {
    fn find(&self, log: &Path) -> Option<PathBuf> {
        let home =
            log.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let kept: Vec<PathBuf> =
            self.directories.iter().flat_map(|directory| files(&home.join(directory))).collect();
        let ending = format!("{}.jsonl", self.id);
        let by_name = || {
            kept.iter().find(|path| !self.id.is_empty() && name(path).ends_with(&ending)).cloned()
        };
        let by_meta = || {
            let names_call =
                |path: &&PathBuf| first_line(path).contains(&format!("\"{}\"", self.call));
            let meta =
                kept.iter().filter(|path| name(path).ends_with(".meta.json")).find(names_call)?;
            Some(meta.with_extension("").with_extension("jsonl"))
        };
        // Logs that were copied elsewhere often get names with a common start.
        let by_content = || {
            let stem = log.file_stem()?.to_str().filter(|_| !self.id.is_empty())?;
            let is_it = |path: &PathBuf| {
                let line = first_line(path);
                line.contains(&format!("{}\"", self.id)) && line.contains(self.session)
            };
            let beside = files(home).into_iter().filter(|path| name(path) != name(log));
            beside
                .filter(|path| name(path).starts_with(stem) && name(path).ends_with(".jsonl"))
                .find(is_it)
        };
        by_name()
            .or_else(by_meta)
            .or_else(by_content)
            .filter(|path| path.is_file() && name(path) != name(log))
    }

    /// Emits the subagent's conversation into its call, which lies at `path`. Returns whether a log
    /// was found.
    pub fn attach(&self, path: &[String], cx: &mut Context) -> bool {
        let found = cx.log.filter(|_| cx.depth < MOST_DEPTH).and_then(|log| self.find(log));
        let Some((log, file)) = found.and_then(|log| File::open(&log).ok().map(|file| (log, file)))
        else {
            return false;
        };
        let store = Store::new(file);
        let mut reader =
            Reader::new(Backing::Path(log.as_path().into())).beside(&log, cx.depth + 1);
        let (mut events, mut offset) = (Vec::<Event>::new(), 0);
        while let Some(bytes) = store.read(offset, CHUNK).ok().filter(|bytes| !bytes.is_empty()) {
            offset += bytes.len() as u64;
            reader.push(&bytes, &mut events);
        }
        let _ = reader.finish(&mut events);
        let path = [path, &[self.call.to_owned()]].concat();
        for event in events.into_iter().filter(|event| !matches!(event, Event::Directory(_))) {
            cx.emit_in(&path, event);
        }
        true
    }
}

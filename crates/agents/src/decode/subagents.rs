//! Finds a subagent's own log beside the main one.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
    time::SystemTime,
};

use toolfold_core::{Event, internal::MOST_SUBAGENT_DEPTH};

/// How much of a file's start is searched for an id.
const HEAD_BYTES: u64 = 4096;

/// What is known of a subagent whose log is sought. No id becomes part of a path, so a log cannot
/// point at other files.
#[derive(Default)]
pub struct SubagentQuery<'a> {
    /// Where the agent keeps such logs, seen from the main log's directory.
    pub directories: Vec<PathBuf>,
    /// The id with which the log's name ends.
    pub id: &'a str,
    /// The call that started the subagent, which a `.meta.json` beside the log may name.
    pub call: &'a str,
    /// The main conversation's id, where the subagent's id alone is not unique.
    pub session: &'a str,
}

/// The surroundings of one log.
#[derive(Clone)]
pub struct SubagentLogs {
    log: PathBuf,
    /// How many subagents' logs deep this one is.
    depth: usize,
    /// Decodes the log of the surroundings that it is given.
    decode: fn(Self) -> Vec<Event>,
    shared: Arc<Mutex<Shared>>,
}

/// What a main log has in common with all that lie under it.
#[derive(Default)]
struct Shared {
    folders: HashMap<PathBuf, Folder>,
    /// Each log is read once, so that logs that name each other come to an end.
    read: HashSet<PathBuf>,
}

impl SubagentLogs {
    pub fn beside(log: &Path, decode: fn(Self) -> Vec<Event>) -> Self {
        let shared = Shared { read: log.canonicalize().into_iter().collect(), ..Shared::default() };
        Self { log: log.to_owned(), depth: 0, decode, shared: Arc::new(Mutex::new(shared)) }
    }

    pub fn log(&self) -> &Path {
        &self.log
    }

    /// Whether this is itself the log of a subagent, read into its parent's.
    pub fn is_nested(&self) -> bool {
        self.depth > 0
    }

    pub fn has(&self, search: &SubagentQuery) -> bool {
        self.find(search).is_some()
    }

    fn find(&self, search: &SubagentQuery) -> Option<PathBuf> {
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        // Opening a named pipe would wait for ever.
        shared
            .find(&self.log, search)
            .filter(|log| self.depth < MOST_SUBAGENT_DEPTH && log.is_file())
    }

    /// The subagent's events, which are none if its log has been read for an earlier call.
    pub fn read(&self, search: &SubagentQuery) -> Option<Vec<Event>> {
        let Some(log) = self.find(search) else {
            log::debug!("{:?}: found no log of a subagent beside it", self.log);
            return None;
        };
        self.read_at(log)
    }

    /// The log with this one's name in a neighbouring folder: for agents that give each
    /// conversation a folder.
    pub fn in_neighbour(&self, folder: &str) -> Option<PathBuf> {
        let log = self.log.canonicalize().ok()?;
        let neighbours = fs::read_dir(log.parent()?.parent()?).ok()?;
        let found = neighbours.flatten().find(|entry| entry.file_name() == folder)?;
        Some(found.path().join(log.file_name()?))
    }

    /// Like [`read`](Self::read), for a log that has been found.
    pub fn read_at(&self, log: PathBuf) -> Option<Vec<Event>> {
        if self.depth >= MOST_SUBAGENT_DEPTH || !log.is_file() {
            return None;
        }
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        if !shared.read.insert(log.canonicalize().ok()?) {
            return Some(Vec::new());
        }
        drop(shared);
        Some((self.decode)(Self { log, depth: self.depth + 1, ..self.clone() }))
    }
}

impl Shared {
    fn find(&mut self, log: &Path, search: &SubagentQuery) -> Option<PathBuf> {
        let home = log.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        let folders: Vec<_> = search.directories.iter().map(|folder| home.join(folder)).collect();
        let by_name = folders.iter().find_map(|path| self.folder(path).ending_with(search.id));
        by_name
            .or_else(|| folders.iter().find_map(|path| self.folder(path).started_by(search.call)))
            .or_else(|| self.folder(home).copied_with(log, search))
            .filter(|found| found.file_name() != log.file_name())
    }

    /// Lists a folder again only if it has changed, as it does while a running agent is followed.
    fn folder(&mut self, path: &Path) -> &mut Folder {
        let modified = path.metadata().and_then(|folder| folder.modified()).ok();
        let folder = self.folders.entry(path.to_owned()).or_default();
        if folder.modified != modified {
            *folder = Folder::list(path, modified);
        }
        folder
    }
}

#[derive(Default)]
struct Folder {
    path: PathBuf,
    modified: Option<SystemTime>,
    /// The files' names, sorted from their last byte to their first.
    names: Vec<String>,
    /// For each string in a `.meta.json`, the log beside it. Filled on first use.
    by_meta: Option<HashMap<String, String>>,
    /// The logs whose names begin with a main log's, and their first lines. Filled on first use.
    copies: HashMap<String, Vec<(PathBuf, String)>>,
}

impl Folder {
    fn list(path: &Path, modified: Option<SystemTime>) -> Self {
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_by(|a, b| a.bytes().rev().cmp(b.bytes().rev()));
        Self { path: path.to_owned(), modified, names, ..Self::default() }
    }

    fn ending_with(&self, id: &str) -> Option<PathBuf> {
        [".jsonl", ".jsonl.zst"].iter().find_map(|extension| self.file_ending_with(id, extension))
    }

    fn file_ending_with(&self, id: &str, extension: &str) -> Option<PathBuf> {
        let ending = format!("{id}{extension}");
        let at = self.names.partition_point(|name| name.bytes().rev().lt(ending.bytes().rev()));
        let name = self.names.get(at).filter(|name| !id.is_empty() && name.ends_with(&ending))?;
        Some(self.path.join(name))
    }

    fn started_by(&mut self, call: &str) -> Option<PathBuf> {
        let index = || {
            let mut stems = HashMap::new();
            for stem in self.names.iter().filter_map(|name| name.strip_suffix(".meta.json")) {
                let meta = head(&self.path.join(format!("{stem}.meta.json")));
                stems.extend(meta.split('"').map(|string| (string.to_owned(), stem.to_owned())));
            }
            stems
        };
        if call.is_empty() {
            return None;
        }
        let stem = self.by_meta.get_or_insert_with(index).get(call)?.clone();
        self.ending_with(&stem)
    }

    /// Logs that were copied elsewhere often get names with a common start.
    fn copied_with(&mut self, log: &Path, search: &SubagentQuery) -> Option<PathBuf> {
        if search.id.is_empty() {
            return None;
        }
        let stem = log.file_stem()?.to_str()?;
        let first_lines = || {
            let is_copy = |name: &&String| name.starts_with(stem) && name.ends_with(".jsonl");
            let paths = self.names.iter().filter(is_copy).map(|name| self.path.join(name));
            let others = paths.filter(|path| path.file_name() != log.file_name());
            others.map(|path| (path.clone(), head(&path).lines().take(1).collect())).collect()
        };
        let id = format!("{}\"", search.id);
        let copies = self.copies.entry(stem.to_owned()).or_insert_with(first_lines).iter();
        let mut own =
            copies.filter(|(_, line)| line.contains(&id) && line.contains(search.session));
        own.next().map(|(path, _)| path.clone())
    }
}

fn head(path: &Path) -> String {
    let mut start = Vec::new();
    if path.is_file()
        && let Ok(file) = File::open(path)
    {
        let _ = file.take(HEAD_BYTES).read_to_end(&mut start);
    }
    String::from_utf8_lossy(&start).into_owned()
}

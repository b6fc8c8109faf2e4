//! Where Codex keeps its logs.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, Signs, Statement, command_line},
        logs::{
            Bookkeeping, Bytes, ListedLog, Pace, SavedLogs, Survey, file_name, growing, side_file,
            stem, strings, unpacked, variable,
        },
        marked::{self, Reach},
        unread::Unread,
    },
};

pub static MOVED_MEMORY: LazyLock<Option<String>> =
    LazyLock::new(|| Some(variable("CODEX_HOME")?.join("memories").to_string_lossy().into_owned()));

pub struct CodexLogs;

const UUID_BYTES: usize = 36;
const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// Logs that name each other as their base come to an end.
const MOST_REVERTS: usize = 200;
const MOST_HEADER_BYTES: u64 = 1 << 20;

static INTERFACE: Interface = Interface {
    signs: Signs::Lock(|saved| {
        Some(root_of(&saved.path)?.join(format!("thread-writer-locks/{}.lock", saved.id)))
    }),
    resume: Some(|saved| command_line(["codex", "resume", &saved.id])),
    // The mark between the brackets blinks.
    read_title: Some(|title| {
        (title.starts_with('[') && title.contains("] Action Required"))
            .then_some(Statement::Waiting)
    }),
    daemon_argument: Some("app-server"),
    ..Interface::UNKNOWN
};

impl SavedLogs for CodexLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("CODEX_HOME").unwrap_or_else(|| survey.home.join(".codex"));
        let names = names(&root);
        // A revert leaves the old file behind. Names begin with the time, so the last one is current.
        let mut current = BTreeMap::new();
        for path in rollouts(&root, survey.unread) {
            current.insert(thread(stem(&path)).to_owned(), path);
        }
        let log = |(id, path)| ListedLog { title: names.get(&id).cloned(), ..ListedLog::at(path) };
        current.into_iter().map(log).collect()
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        let is_subagent = first_line.contains(r#""source":{"subagent""#);
        strings(first_line, "parent_thread_id").next().or(is_subagent.then(String::new))
    }

    fn id(&self, log: &Path, _: &str) -> Option<String> {
        Some(thread(stem(log)).to_owned())
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        Bookkeeping::titled(marked::last_text(log, "\"thread_name_updated\"", |record| {
            Some(record.get("payload").parse::<Members>().get("thread_name"))
        }))
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        names(root_of(log)?).remove(thread(stem(log)))
    }

    fn assemble(&self, path: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
        let name = stem(path);
        let is_reverted = name.starts_with("rollout-") && !name.ends_with(thread(name));
        if is_reverted { after_its_base(path, pace) } else { None }
    }

    fn with_inherited(&self, path: &Path) -> Option<io::Result<Bytes>> {
        let (log, mut header) = (unpacked(path).ok()?.take(MOST_HEADER_BYTES), Vec::new());
        BufReader::new(log).read_until(b'\n', &mut header).ok()?;
        history_base(&header)?;
        after_its_base(path, Pace::Once)
    }
}

fn after_its_base(log: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
    let path = log.canonicalize().ok().filter(|path| path.is_file())?;
    let unread = &Unread::default();
    let mut others = root_of(&path).map(|root| rollouts(root, unread)).unwrap_or_default();
    // A log that was copied elsewhere may have its base beside it.
    others.extend(unread.children(path.parent()?).filter(|path| path.is_file()));
    others.retain(|other| stem(other) != stem(log));
    Some(unpacked(&path).and_then(|log| with_history(growing(log, pace), &others, MOST_REVERTS)))
}

fn root_of(log: &Path) -> Option<&Path> {
    log.ancestors().find(|folder| FOLDERS.contains(&file_name(folder)))?.parent()
}

/// The threads' titles, by id.
fn names(root: &Path) -> HashMap<String, String> {
    let name = |line| strings(line, "id").zip(strings(line, "thread_name")).next();
    let index = side_file(&root.join("session_index.jsonl"));
    index.lines().filter_map(name).filter(|(_, name)| !name.trim().is_empty()).collect()
}

/// The name is `rollout-TIME-THREAD`, and after a revert `rollout-TIME-THREAD_ROLLOUT`.
fn thread(stem: &str) -> &str {
    let stem = stem.rsplit_once('_').filter(|(_, id)| id.len() == UUID_BYTES).map_or(stem, |s| s.0);
    stem.get(stem.len().saturating_sub(UUID_BYTES)..).unwrap_or(stem)
}

/// By name, with a plain file after its compressed twin.
fn rollouts(root: &Path, unread: &Unread) -> Vec<PathBuf> {
    let children = |folder: &Path| unread.children(folder);
    let folders = FOLDERS.map(|folder| root.join(folder));
    // By year, month and day, but the archive and the first versions keep them all in one folder.
    let months = children(&folders[0]).flat_map(|year| children(&year));
    let days = months.flat_map(|month| children(&month));
    let is_log = |path: &PathBuf| file_name(path).trim_end_matches(".zst").ends_with(".jsonl");
    let mut logs: Vec<_> =
        days.chain(folders.clone()).flat_map(|day| children(&day)).filter(is_log).collect();
    logs.sort_by_cached_key(|path| (stem(path).to_owned(), !file_name(path).ends_with(".zst")));
    logs
}

/// A reverted or forked log holds only the later turns, and says how much of an earlier log still counts.
/// The earliest log's header stands for all.
fn with_history(log: Bytes, others: &[PathBuf], depth: usize) -> io::Result<Bytes> {
    let (mut log, mut header) = (BufReader::new(log), Vec::new());
    log.by_ref().take(MOST_HEADER_BYTES).read_until(b'\n', &mut header)?;
    let base = if depth > 0 { history_base(&header) } else { None };
    let base = base.and_then(|(id, length)| {
        Some((others.iter().rfind(|other| stem(other).ends_with(&id))?, length))
    });
    let start: Bytes = match base {
        Some((base, length)) => {
            with_history(Box::new(unpacked(base)?.take(length)), others, depth - 1)?
        }
        None => Box::new(io::Cursor::new(header)),
    };
    Ok(Box::new(start.chain(log)))
}

fn history_base(header: &[u8]) -> Option<(String, u64)> {
    let header: Json = serde_json::from_slice(header).ok()?;
    let payload = header.parse::<Members>().get("payload");
    let base: Members = payload.parse::<Members>().get("history_base").parse();
    let id = base.get("thread_id").string().filter(|id| !id.is_empty())?;
    Some((id.into_owned(), base.get("end_byte_offset").raw().parse().ok()?))
}

//! Where Codex keeps its logs.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use crate::{
    json::{Json, Members},
    saved::logs::{
        Bytes, ListedLog, Pace, SavedLogs, children, file_name, growing, strings, unpacked,
        variable,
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

impl SavedLogs for CodexLogs {
    fn find(&self, home: &Path, _: Option<&Path>) -> Vec<ListedLog> {
        let root = variable("CODEX_HOME").unwrap_or_else(|| home.join(".codex"));
        let index = fs::read(root.join("session_index.jsonl")).unwrap_or_default();
        let names: HashMap<String, String> = String::from_utf8_lossy(&index)
            .lines()
            .filter_map(|line| strings(line, "id").zip(strings(line, "thread_name")).next())
            .collect();
        // A revert leaves the old file behind. Names begin with the time, so the last one is current.
        let mut current = BTreeMap::new();
        for path in rollouts(&root) {
            current.insert(thread(stem(&path)).to_owned(), path);
        }
        let log = |(id, path)| ListedLog { title: names.get(&id).cloned(), ..ListedLog::at(path) };
        current.into_iter().map(log).collect()
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        let is_subagent = first_line.contains(r#""source":{"subagent""#);
        strings(first_line, "parent_thread_id").next().or(is_subagent.then(String::new))
    }

    fn id(&self, stem: &str, _: &str) -> Option<String> {
        Some(thread(stem).to_owned())
    }

    fn assemble(&self, path: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
        let name = stem(path);
        let is_reverted = name.starts_with("rollout-") && !name.ends_with(thread(name));
        let path = Some(path).filter(|path| is_reverted && path.is_file())?.canonicalize().ok()?;
        let root = path.ancestors().find(|folder| FOLDERS.contains(&file_name(folder)));
        let mut others = root.and_then(Path::parent).map(rollouts).unwrap_or_default();
        // A log that was copied elsewhere may have its base beside it.
        others.extend(children(path.parent()?).filter(|path| path.is_file()));
        others.retain(|other| stem(other) != name);
        Some(
            unpacked(&path).and_then(|log| with_history(growing(log, pace), &others, MOST_REVERTS)),
        )
    }
}

fn stem(path: &Path) -> &str {
    file_name(path).trim_end_matches(".zst").trim_end_matches(".jsonl")
}

/// The name is `rollout-TIME-THREAD`, and after a revert `rollout-TIME-THREAD_ROLLOUT`.
fn thread(stem: &str) -> &str {
    let stem = stem.rsplit_once('_').filter(|(_, id)| id.len() == UUID_BYTES).map_or(stem, |s| s.0);
    stem.get(stem.len().saturating_sub(UUID_BYTES)..).unwrap_or(stem)
}

/// By name, with a plain file after its compressed twin.
fn rollouts(root: &Path) -> Vec<PathBuf> {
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

/// A reverted log holds only the later turns, and says how much of an earlier log still counts.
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

//! Where Gemini CLI keeps its logs.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::project::project_hash;
use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, Statement, command_line},
        logs::{
            Bookkeeping, ListedLog, SavedLogs, Survey, file_name, side_file, stem, strings,
            variable,
        },
        marked::{self, Reach, said},
        unread::Unread,
    },
};

/// The second is for its sandbox on macOS, which may not write to the first.
const ROOTS: [&str; 2] = [".gemini/tmp", ".cache/.gemini/tmp"];

pub struct GeminiLogs;

static INTERFACE: Interface = Interface {
    resume: Some(|saved| command_line(["gemini", "--resume", &saved.id])),
    read_title: Some(|title| match title.chars().next()? {
        '✋' => Some(Statement::Waiting),
        '✦' => Some(Statement::Busy),
        _ => None,
    }),
    stops_at_refusal: true,
    ..Interface::UNKNOWN
};

impl SavedLogs for GeminiLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let home = variable("GEMINI_CLI_HOME").unwrap_or_else(|| survey.home.to_owned());
        let known = survey.area.iter().flat_map(|area| area.known_directories());
        let by_hash: BTreeMap<String, &Path> =
            known.map(|path| (project_hash(path), path)).collect();
        let mut logs = Vec::new();
        for project in ROOTS.iter().flat_map(|root| survey.unread.children(&home.join(root))) {
            // On Windows this is in lower case.
            let marked = side_file(&project.join(".project_root"));
            let marked = marked.lines().next().map(|root| Path::new(root.trim()));
            let directory = marked.or(by_hash.get(file_name(&project)).copied());
            logs.extend(current_logs(&project.join("chats"), survey.unread).map(|path| {
                ListedLog { directory: directory.map(Path::to_owned), ..ListedLog::at(path) }
            }));
        }
        logs
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        strings(first_line, "kind").any(|kind| kind == "subagent").then(String::new)
    }

    fn companion_folders(&self, log: &Path, id: &str) -> Vec<PathBuf> {
        let is_a_name = id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        is_a_name.then(|| log.with_file_name(id)).into_iter().collect()
    }

    fn is_of(&self, head: &str, directory: &Path) -> bool {
        head.contains(&project_hash(directory))
    }

    fn id(&self, log: &Path, head: &str) -> Option<String> {
        let start_of_id = || stem(log).rsplit('-').next().map(str::to_owned);
        strings(head, "sessionId").next().or_else(start_of_id)
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        let mut title = None;
        marked::lines(log, &["\"summary\""], |line| {
            let record: Members = Json::new(line).parse();
            let set: Members = record.get("$set").parse();
            title = said(record.get("summary").or(set.get("summary"))).or(title.take());
        });
        Bookkeeping::titled(title)
    }
}

/// It leaves the old file behind when it converts a document to lines, or rewrites a log.
fn current_logs(folder: &Path, unread: &Unread) -> impl Iterator<Item = PathBuf> + use<> {
    let is_log = |name: &str| name.starts_with("session-") && name.contains(".json");
    let mut files: Vec<PathBuf> =
        unread.children(folder).filter(|it| is_log(file_name(it))).collect();
    let rank = |path: &Path| [".jsonl", ".json"].map(|ending| file_name(path).ends_with(ending));
    files.sort_by_cached_key(|path| (rank(path), path.clone()));
    let by_stem: BTreeMap<_, _> =
        files.into_iter().map(|path| (stem(&path).to_owned(), path)).collect();
    by_stem.into_values()
}

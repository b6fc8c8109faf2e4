//! Where Antigravity keeps its logs: `PRODUCT/brain/ID/.system_generated/logs`.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, command_line},
        logs::{ListedLog, SavedLogs, Survey, file_name, side_file, strings},
    },
};

pub struct AntigravityLogs;

const LOGS: &str = ".system_generated/logs";
/// The second cuts long texts, but older versions write no other.
const STEMS: [&str; 2] = ["transcript_full", "transcript"];

static INTERFACE: Interface = Interface {
    program: Some("agy"),
    resume: Some(|saved| command_line(["agy", "--conversation", &saved.id])),
    ..Interface::UNKNOWN
};

impl SavedLogs for AntigravityLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let mut logs = Vec::new();
        let folders = survey.unread.children(&survey.home.join(".gemini"));
        for product in folders.filter(|folder| is_product(file_name(folder))) {
            let mut workspaces = workspaces(&product);
            let conversations = Vec::from_iter(survey.unread.children(&product.join("brain")));
            let subagents = subagents_among(&conversations);
            for conversation in conversations.iter().filter(|it| !subagents.contains(file_name(it)))
            {
                let directory = workspaces.remove(file_name(conversation)).map(PathBuf::from);
                logs.push(ListedLog { directory, ..ListedLog::at(log_in(conversation)) });
            }
        }
        logs
    }

    /// Headless runs and the editor leave no history, so the place of the first command must do.
    fn is_of(&self, head: &str, directory: &Path) -> bool {
        strings(head, "Cwd").next().is_some_and(|written| {
            Path::new(&*Json::new(&written).string().unwrap_or(written.as_str().into()))
                == directory
        })
    }

    fn companion_folders(&self, log: &Path, _: &str) -> Vec<PathBuf> {
        let logs = subagents_in(log).into_iter().filter_map(|id| subagent_log(log, &id));
        logs.filter_map(|log| log.parent().map(Path::to_owned)).collect()
    }

    fn id(&self, log: &Path, _: &str) -> Option<String> {
        conversation_of(log).map(|folder| file_name(folder).to_owned())
    }
}

/// The CLI and the editors each have a folder in `.gemini`.
pub fn is_product(name: &str) -> bool {
    name.starts_with("antigravity")
}

fn conversation_of(log: &Path) -> Option<&Path> {
    let logs = log.parent()?;
    if logs.ends_with(LOGS) { logs.ancestors().nth(2) } else { None }
}

/// The directory of the conversation in this log, which does not name it.
pub fn workspace_of(log: &Path) -> Option<String> {
    let conversation = conversation_of(log)?;
    workspaces(conversation.ancestors().nth(2)?).remove(file_name(conversation))
}

/// The directory of each interactive conversation, by its id.
fn workspaces(product: &Path) -> HashMap<String, String> {
    let history = side_file(&product.join("history.jsonl"));
    let entries = history.lines().rev().filter_map(|line| {
        let entry: Members = Json::new(line).parse();
        let [id, workspace] = ["conversationId", "workspace"].map(|key| entry.get(key).string());
        Some((id?.into_owned(), workspace?.into_owned()))
    });
    entries.collect()
}

/// Only its parent's log tells that a conversation is a subagent's. A log is read for that only if
/// another conversation began while it was being written.
fn subagents_among(conversations: &[PathBuf]) -> HashSet<String> {
    let lifetime = |conversation: &PathBuf| {
        let log = log_in(conversation);
        let metadata = log.metadata().ok()?;
        Some((metadata.created().ok()?, metadata.modified().ok()?, log))
    };
    let logs: Vec<_> = conversations.iter().filter_map(lifetime).collect();
    let mut starts = Vec::from_iter(logs.iter().map(|(start, ..)| *start));
    starts.sort();
    let starts_within = |start, end| {
        starts
            .partition_point(|it| *it <= end)
            .saturating_sub(starts.partition_point(|it| *it < start))
    };
    let overlapped = logs.iter().filter(|(start, end, _)| starts_within(*start, *end) > 1);
    overlapped.flat_map(|(.., log)| subagents_in(log)).collect()
}

/// The ids of the subagents that a log has started.
fn subagents_in(log: &Path) -> Vec<String> {
    let text = side_file(log);
    let marked = text.lines().filter(|line| line.contains("INVOKE_SUBAGENT"));
    let steps = marked.map(|line| Json::new(line).parse::<Members>());
    let started = steps.filter(|step| step.get("type").is("INVOKE_SUBAGENT"));
    started
        .flat_map(|step| Vec::from_iter(strings(&step.get("content").text(), "conversationId")))
        .collect()
}

/// The log of a subagent, which is a conversation of its own beside that of `log`. The id is only
/// compared, so that a log cannot point at other files.
pub fn subagent_log(log: &Path, id: &str) -> Option<PathBuf> {
    let log = log.canonicalize().ok()?;
    let mut conversations = fs::read_dir(conversation_of(&log)?.parent()?).ok()?.flatten();
    Some(log_in(&conversations.find(|entry| entry.file_name() == id)?.path()))
}

fn log_in(conversation: &Path) -> PathBuf {
    let [full, cut] = STEMS.map(|stem| conversation.join(format!("{LOGS}/{stem}.jsonl")));
    if full.exists() { full } else { cut }
}

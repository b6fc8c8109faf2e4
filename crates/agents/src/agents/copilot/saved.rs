//! Where Copilot CLI keeps its logs.

use std::path::{Path, PathBuf};

use crate::{
    json::{Json, Members},
    saved::{
        interface::{Interface, Signs, command_line},
        logs::{
            Bookkeeping, ListedLog, SavedLogs, Survey, file_name, side_file, stem, strings,
            variable,
        },
        marked::{self, Reach},
    },
};

pub struct CopilotLogs;

const LOG: &str = "events.jsonl";
const WORKSPACE: &str = "workspace.yaml";

static INTERFACE: Interface = Interface {
    signs: Signs::BesideLog {
        pid: |name| name.strip_prefix("inuse.")?.strip_suffix(".lock")?.parse().ok(),
    },
    resume: Some(|saved| command_line(["copilot", &format!("--resume={}", saved.id)])),
    ..Interface::UNKNOWN
};

impl SavedLogs for CopilotLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("COPILOT_HOME").unwrap_or_else(|| survey.home.join(".copilot"));
        let root = root.join("session-state");
        let in_folders = survey.unread.children(&root).map(|folder| {
            let workspace = side_file(&folder.join(WORKSPACE));
            let likely_directory = field(&workspace, "cwd").map(PathBuf::from);
            ListedLog {
                title: name(&workspace),
                likely_directory,
                ..ListedLog::at(folder.join(LOG))
            }
        });
        // Early versions had no folders.
        in_folders.chain(survey.unread.logs_in(&root)).collect()
    }

    fn id(&self, log: &Path, head: &str) -> Option<String> {
        let by_name = if log.ends_with(LOG) { file_name(log.parent()?) } else { stem(log) };
        Some(strings(head, "sessionId").next().unwrap_or_else(|| by_name.to_owned()))
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        Bookkeeping::titled(marked::last_text(log, "\"session.title_changed\"", |record| {
            Some(record.get("data").parse::<Members>().get("title"))
        }))
    }

    fn title_apart(&self, log: &Path) -> Option<String> {
        if log.ends_with(LOG) { name(&side_file(&log.with_file_name(WORKSPACE))) } else { None }
    }
}

/// Until the model or the user names the conversation, its name is the first prompt, which may have
/// several lines or say nothing.
fn name(workspace: &str) -> Option<String> {
    let name = field(workspace, "name")?;
    let is_chosen = workspace.lines().any(|line| line == "user_named: true");
    (is_chosen || name.split_whitespace().nth(2).is_some()).then_some(name)
}

/// A value of one line in a flat YAML file.
fn field(yaml: &str, key: &str) -> Option<String> {
    let value = yaml.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))?;
    Some(match value.chars().next()? {
        '|' | '>' => return None,
        '"' => Json::new(value).string()?.into_owned(),
        '\'' => value[1..].strip_suffix('\'')?.replace("''", "'"),
        _ => value.to_owned(),
    })
}

//! Where Copilot CLI keeps its logs.

use std::{fs, path::Path};

use crate::{
    json::Json,
    saved::logs::{ListedLog, SavedLogs, children, logs_in, strings, variable},
};

pub struct CopilotLogs;

impl SavedLogs for CopilotLogs {
    fn find(&self, home: &Path, _: Option<&Path>) -> Vec<ListedLog> {
        let root = variable("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot"));
        let root = root.join("session-state");
        let in_folders = children(&root).map(|folder| {
            let workspace = fs::read_to_string(folder.join("workspace.yaml")).unwrap_or_default();
            ListedLog { title: name(&workspace), ..ListedLog::at(folder.join("events.jsonl")) }
        });
        // Early versions had no folders.
        in_folders.chain(logs_in(&root)).collect()
    }

    fn id(&self, _: &str, head: &str) -> Option<String> {
        strings(head, "sessionId").next()
    }
}

/// The name in a flat YAML file. Until the model or the user names the conversation, it is the
/// first prompt, which may have several lines or say nothing.
fn name(workspace: &str) -> Option<String> {
    let value = workspace.lines().find_map(|line| line.strip_prefix("name: "))?;
    let name = match value.chars().next()? {
        '|' | '>' => return None,
        '"' => Json::new(value).string()?.into_owned(),
        '\'' => value[1..].strip_suffix('\'')?.replace("''", "'"),
        _ => value.to_owned(),
    };
    let is_chosen = workspace.lines().any(|line| line == "user_named: true");
    (is_chosen || name.split_whitespace().nth(2).is_some()).then_some(name)
}

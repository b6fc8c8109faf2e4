//! Where Qwen Code keeps its logs.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{
    agents::claude::saved::sidechain_parent,
    json::Members,
    saved::{
        interface::{Interface, LifeSign, Signs, Statement, command_line},
        logs::{Bookkeeping, ListedLog, SavedLogs, Survey, side_file, stem, strings, variable},
        marked::{self, Reach},
    },
};

/// Where a conversation's subagents lie, seen from `chats` and from its archive.
pub fn subagent_folders(id: &Path) -> Vec<PathBuf> {
    ["../subagents", "../../subagents"].map(|folder| Path::new(folder).join(id)).into()
}

pub struct QwenLogs;

static INTERFACE: Interface = Interface {
    // The file also holds a secret, `ipcToken`, which is not kept.
    signs: Signs::StatusFiles {
        folder: |_| Some(own_folder(&etcetera::home_dir().ok()?).join("sessions")),
        read: |file| LifeSign::from_json(file, |sign, _| sign),
    },
    resume: Some(|saved| command_line(["qwen", "--resume", &saved.id])),
    read_title: Some(|title| match title.chars().next()? {
        '✳' => Some(Statement::Waiting),
        '◐' => Some(Statement::Busy),
        _ => None,
    }),
    stops_at_refusal: true,
    ..Interface::UNKNOWN
};

fn own_folder(home: &Path) -> PathBuf {
    let folder = variable("QWEN_HOME").unwrap_or_else(|| "~/.qwen".into());
    folder.strip_prefix("~").map_or_else(|_| folder.clone(), |rest| home.join(rest))
}

impl SavedLogs for QwenLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let roots = roots(survey);
        let projects = roots.iter().flat_map(|root| survey.unread.children(&root.join("projects")));
        let folders = projects
            .filter(|project| survey.wants(project))
            .flat_map(|project| ["chats", "chats/archive"].map(|name| project.join(name)));
        // A name such as `ID.ledger.jsonl` is not a conversation's.
        let is_log = |log: &ListedLog| !stem(&log.path).contains('.');
        folders.flat_map(|folder| survey.unread.logs_in(&folder)).filter(is_log).collect()
    }

    fn parent(&self, _: &str, first_line: &str) -> Option<String> {
        sidechain_parent(first_line)
    }

    fn companion_folders(&self, log: &Path, id: &str) -> Vec<PathBuf> {
        subagent_folders(id.as_ref()).into_iter().map(|folder| log.with_file_name(folder)).collect()
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        Bookkeeping::titled(marked::last_text(log, "\"custom_title\"", |record| {
            Some(record.get("systemPayload").parse::<Members>().get("customTitle"))
        }))
    }
}

/// Its own folder, which keeps what was saved earlier, and wherever its settings send the logs now.
fn roots(survey: &Survey) -> BTreeSet<PathBuf> {
    let own = own_folder(survey.home);
    let set_in = |folder: &Path| {
        let settings = side_file(&folder.join("settings.json"));
        strings(&settings, "runtimeOutputDir").last().map(PathBuf::from)
    };
    let chosen = survey.directories().into_iter().filter_map(|directory| {
        let path = variable("QWEN_RUNTIME_DIR")
            .or_else(|| set_in(&directory.join(".qwen")))
            .or_else(|| set_in(&own))?;
        Some(survey.resolve(&path, directory))
    });
    chosen.chain([own.clone()]).collect()
}

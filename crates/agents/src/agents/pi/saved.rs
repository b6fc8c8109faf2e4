//! Where pi keeps its logs.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use crate::{
    json::{Json, Members},
    saved::{
        interface::Interface,
        logs::{Bookkeeping, ListedLog, SavedLogs, Survey, side_file, stem, strings, variable},
        marked::{self, Reach, said},
    },
};

pub struct PiLogs;

static INTERFACE: Interface = Interface {
    // Given the id, it would only offer a fork of a conversation that it takes to be elsewhere.
    resume: Some(|saved| vec!["pi".into(), "--session".into(), saved.path.clone().into()]),
    ..Interface::UNKNOWN
};

impl SavedLogs for PiLogs {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let root = variable("PI_CODING_AGENT_DIR").unwrap_or_else(|| "~/.pi/agent".into());
        let root = survey.resolve(&root, Path::new(""));
        let set_in = |folder: &Path| {
            strings(&side_file(&folder.join("settings.json")), "sessionDir")
                .next()
                .map(PathBuf::from)
        };
        // A folder that the user has chosen holds the logs of all directories, side by side.
        let chosen = survey.directories().into_iter().filter_map(|directory| {
            let path = variable("PI_CODING_AGENT_SESSION_DIR")
                .or_else(|| set_in(&directory.join(".pi")))
                .or_else(|| set_in(&root))?;
            Some(survey.resolve(&path, directory))
        });
        let projects = survey.unread.children(&root.join("sessions"));
        let folders: BTreeSet<_> = projects.filter(|it| survey.wants(it)).chain(chosen).collect();
        folders.iter().flat_map(|folder| survey.unread.logs_in(folder)).collect()
    }

    /// The log's name is `TIME_ID`.
    fn id(&self, log: &Path, head: &str) -> Option<String> {
        let mut records = head.lines().map(|line| Json::new(line).parse::<Members>());
        let header = records.find(|record| record.get("type").is("session"));
        let by_name = stem(log).split_once('_').map_or(stem(log), |(_, id)| id);
        header.and_then(|header| said(header.get("id"))).or_else(|| Some(by_name.to_owned()))
    }

    fn bookkeeping(&self, log: Reach) -> Bookkeeping {
        Bookkeeping::titled(marked::last_text(log, "\"session_info\"", |record| {
            record.get("type").is("session_info").then(|| record.get("name"))
        }))
    }
}

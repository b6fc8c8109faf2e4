//! oh-my-pi, a fork of pi. Its log is pi's, with a title in front and edits of its own.

mod log;

use std::path::Path;

use super::pi;
use crate::{
    agent::{Agent, Profile},
    decode::format::Format,
    saved::{
        interface::Interface,
        logs::{ListedLog, SavedLogs, Survey},
    },
};

pub struct OhMyPi;

impl Agent for OhMyPi {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "omp",
            title: "oh-my-pi",
            launch: &["omp", "acp"],
            install: "bun install -g @oh-my-pi/pi-coding-agent",
            headless: None,
            export: None,
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[log::FORMAT]
    }

    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        Some(&Self)
    }
}

static INTERFACE: Interface = Interface {
    resume: Some(|saved| vec!["omp".into(), "--resume".into(), saved.path.clone().into()]),
    ..Interface::UNKNOWN
};

impl SavedLogs for OhMyPi {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    /// A folder's name leaves out the home directory, so only the logs tell whose they are.
    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let projects = survey.unread.children(&survey.home.join(".omp/agent/sessions"));
        projects.flat_map(|folder| survey.unread.logs_in(&folder)).collect()
    }

    fn id(&self, log: &Path, head: &str) -> Option<String> {
        pi::Pi.saved_logs()?.id(log, head)
    }
}

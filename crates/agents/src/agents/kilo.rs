//! Kilo, a fork of opencode.

use std::borrow::Cow;

use super::opencode::Opencode;
use crate::{
    acp::{
        client::ClientNotes,
        quirks::{Mending, Quirks, Traffic},
    },
    agent::{Agent, Profile},
    decode::{
        format::{Evidence, Format},
        tool::{
            arguments,
            outcome::{Outcome, Rest, ResultText},
            shape::{Shape, ToolTable},
        },
    },
    json::Members,
};

/// Only the version tells it from opencode's. Its stream has none, and is named at its first step's end.
const EXPORT: Format = Format {
    name: "Kilo's export",
    recognise: |record| {
        let version = || record.get("info").parse::<Members>().get("version").text();
        Evidence::Overriding.when(record.has("messages") && version().starts_with("7."))
    },
    ..super::opencode::parts::FORMAT
};

pub struct Kilo;

impl Agent for Kilo {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "kilo",
            title: "Kilo",
            launch: &["kilo", "acp"],
            install: "npm install -g @kilocode/cli",
            headless: Some("kilo run --format json 'fix it'"),
            export: Some("kilo export ID"),
        }
    }

    fn formats(&self) -> &'static [Format] {
        &[EXPORT]
    }

    #[cfg(feature = "discovery")]
    fn saved_logs(&self) -> Option<&'static dyn crate::saved::logs::SavedLogs> {
        Some(&super::opencode::saved::Database { name: "kilo", variable: "KILO_DB" })
    }

    fn tools(&self) -> &'static ToolTable {
        Opencode.tools()
    }

    fn is_plan(&self, components: &[&str]) -> bool {
        matches!(components, ["share", "kilo", "plans", _, ..])
    }

    fn subagent_only_reads(&self, arguments: &Members) -> bool {
        Opencode.subagent_only_reads(arguments)
    }

    fn client_notes(&self) -> &'static ClientNotes {
        Opencode.client_notes()
    }

    fn read_result(&self, outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
        Opencode.read_result(outcome, shape, text)
    }

    fn clean_result<'a>(&self, shape: Shape, text: &'a str) -> Cow<'a, str> {
        Opencode.clean_result(shape, text)
    }

    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(KiloQuirks(Opencode.acp_quirks()))
    }
}

struct KiloQuirks(Box<dyn Quirks>);

impl Quirks for KiloQuirks {
    fn normalise(&mut self, mut traffic: Traffic, mending: &mut Mending) {
        // A request to edit has its diff a second time, among the arguments.
        if let Traffic::Call(call) = &mut traffic
            && let Some(meant) = arguments::without(call.sent.raw_input, "filediff")
        {
            call.arguments = meant.into();
        }
        self.0.normalise(traffic, mending);
    }
}

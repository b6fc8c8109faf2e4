//! Older logs hold subagents' records inline, with nothing but their first prompt to tie them to a call.

use toolfold_core::internal::{Recent, hash};

use crate::json::{Json, Members};

#[derive(Default)]
pub(super) struct Sidechains {
    /// For each prompt, the calls that sent it and whose chain has not begun.
    expected: Recent<Vec<String>>,
    /// The call that each record belongs to.
    records: Recent<String>,
    /// The records of the exchange with which some versions warm up a subagent.
    warm_up: Recent<(), 16>,
}

impl Sidechains {
    pub fn expect(&mut self, call: &str, arguments: Json) {
        let prompt = hash(arguments.parse::<Members>().get("prompt").text().trim());
        let mut calls = self.expected.remove(prompt).unwrap_or_default();
        calls.truncate(64);
        calls.insert(0, call.to_owned());
        self.expected.insert(prompt, calls);
    }

    pub fn is_warm_up(&mut self, uuid: Json, parent: Json, text: Option<&str>) -> bool {
        let is_one = if parent.exists() {
            self.warm_up.contains(parent.raw())
        } else {
            text == Some("Warmup")
        };
        if is_one {
            self.warm_up.insert(uuid.raw(), ());
        }
        is_one
    }

    /// `None` for a chain that no call here began, as when a subagent's own log is read.
    pub fn call_of(&mut self, uuid: Json, parent: Json, text: Option<&str>) -> Option<String> {
        let call = match self.records.get(parent.raw()) {
            Some(call) if parent.exists() => call.clone(),
            _ => {
                let prompt = hash(text?.trim());
                let mut calls = self.expected.remove(prompt)?;
                let oldest = calls.pop()?;
                self.expected.insert(prompt, calls);
                oldest
            }
        };
        self.records.insert(uuid.raw(), call.clone());
        Some(call)
    }
}

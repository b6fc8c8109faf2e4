//! Joins a subagent to the call that started it. Only the description is in both.

use crate::{acp::wire::Update, json::Members};

/// Calls whose subagent never starts are forgotten beyond this.
const MOST_WAITING: usize = 64;

#[derive(Clone)]
pub struct Spawn {
    pub call: String,
    pub is_in_background: bool,
    description: String,
}

#[derive(Default)]
pub struct Spawns(Vec<Spawn>);

impl Spawns {
    pub fn follow(&mut self, update: &Update) {
        if update.session_update.is("tool_call") && update.title.is("spawn_subagent") {
            let arguments: Members = update.raw_input.parse();
            self.0.drain(..self.0.len().saturating_sub(MOST_WAITING));
            self.0.push(Spawn {
                call: update.tool_call_id.text().into_owned(),
                is_in_background: arguments.get("background").is_true()
                    || update.meta.get("subagentBackground").is_true(),
                description: arguments.get("description").text().into_owned(),
            });
        } else if update.status.is("failed") {
            self.0.retain(|spawn| !update.tool_call_id.is(&spawn.call));
        }
    }

    /// The call, if this update says that its subagent has started.
    pub fn started_by(&mut self, update: &Update) -> Option<Spawn> {
        if !update.session_update.is("subagent_spawned") {
            return None;
        }
        let at = self.0.iter().position(|spawn| spawn.description == update.description.text())?;
        Some(self.0.remove(at))
    }
}

//! The one list of agents.

mod claude;
mod codex;
mod gemini;
mod opencode;
mod qwen;

use crate::{
    agent::{Agent, Profile},
    decode::tool::shape::Shape,
};

/// Every agent that toolfold knows, in the order of their names.
pub static ALL: &[&dyn Agent] =
    &[&claude::Claude, &codex::Codex, &gemini::Gemini, &opencode::Opencode, &qwen::Qwen];

/// The agent with this name on the command line.
pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.profile().name == name)
}

/// The agents' titles, as a list in a sentence.
pub fn titles() -> String {
    let titles: Vec<&str> = ALL.iter().map(|agent| agent.profile().title).collect();
    match titles.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => titles.concat(),
    }
}

/// Any other agent that speaks ACP. Agents copy each other's tool names, so all known ones count.
pub struct Unknown;

impl Agent for Unknown {
    fn profile(&self) -> &'static Profile {
        &Profile { name: "", title: "", launch: &[], install: "", headless: None, export: None }
    }

    fn find_tool(&self, native: &str) -> Option<(&'static str, Shape)> {
        ALL.iter().find_map(|agent| agent.find_tool(native))
    }
}

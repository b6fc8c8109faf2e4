//! The one list of agents.

mod acp_only;
mod antigravity;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod grok;
mod kilo;
mod kimi;
mod omp;
mod opencode;
mod pi;
mod qwen;
pub mod unknown;
pub mod unread;

use crate::agent::Agent;

/// Every agent that toolfold knows: those with formats of their own, and then the others.
pub static ALL: &[&dyn Agent] = &[
    &claude::Claude,
    &cline::Cline,
    &codex::Codex,
    &copilot::Copilot,
    &cursor::Cursor,
    &gemini::Gemini,
    &antigravity::Antigravity,
    &grok::Grok,
    &kilo::Kilo,
    &kimi::Kimi,
    &opencode::Opencode,
    &pi::Pi,
    &omp::OhMyPi,
    &qwen::Qwen,
    &acp_only::DROID,
    &acp_only::GOOSE,
    &acp_only::KIRO,
    &acp_only::VIBE,
];

/// The agent with this name on the command line.
pub fn named(name: &str) -> Option<&'static dyn Agent> {
    ALL.iter().copied().find(|agent| agent.profile().name == name)
}

/// Whether this path, with slashes, is a plan, a memory or a scratch file of any agent.
pub fn is_note(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let mut ends = (0..parts.len()).map(|at| &parts[at..]);
    ends.any(|end| ALL.iter().any(|agent| agent.is_memory(end) || agent.is_plan(end)))
}

/// The titles of the agents whose formats can be read, as a list in a sentence.
pub fn titles() -> String {
    let readable = ALL.iter().filter(|agent| !agent.formats().is_empty());
    let titles: Vec<&str> = readable.map(|agent| agent.profile().title).collect();
    match titles.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => titles.concat(),
    }
}

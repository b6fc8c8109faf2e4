//! The one list of agents.

use crate::agent::{Agent, Profile};

/// Every agent that toolfold knows, in the order of their names.
pub static ALL: &[&dyn Agent] = &[&Claude, &Codex, &Gemini, &Opencode, &Qwen];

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

struct Claude;

impl Agent for Claude {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "claude",
            title: "Claude Code",
            launch: &["claude-agent-acp"],
            install: "npm install -g @agentclientprotocol/claude-agent-acp",
            headless: Some("claude -p 'fix it' --output-format stream-json --verbose"),
            export: None,
        }
    }
}

struct Codex;

impl Agent for Codex {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "codex",
            title: "Codex",
            launch: &["codex-acp"],
            install: "npm install -g @agentclientprotocol/codex-acp",
            headless: Some("codex exec --json 'fix it'"),
            export: None,
        }
    }
}

struct Gemini;

impl Agent for Gemini {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "gemini",
            title: "Gemini CLI",
            launch: &["gemini", "--acp"],
            install: "npm install -g @google/gemini-cli",
            headless: Some("gemini -o stream-json -p 'fix it'"),
            export: None,
        }
    }
}

struct Opencode;

impl Agent for Opencode {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "opencode",
            title: "opencode",
            launch: &["opencode", "acp"],
            install: "npm install -g opencode-ai",
            headless: Some("opencode run --format json 'fix it'"),
            export: Some("opencode export ID"),
        }
    }
}

struct Qwen;

impl Agent for Qwen {
    fn profile(&self) -> &'static Profile {
        &Profile {
            name: "qwen",
            title: "Qwen Code",
            launch: &["qwen", "--acp"],
            install: "npm install -g @qwen-code/qwen-code",
            headless: Some("qwen -o stream-json -p 'fix it'"),
            export: None,
        }
    }
}

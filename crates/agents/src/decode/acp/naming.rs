//! Works out which tool an ACP call is. The name decides; `kind` serves only where none is known.

use std::borrow::Cow;

use toolfold_core::Call;

use super::wire::Update;
use crate::decode::{
    Agent,
    json::{Json, wire},
    tools::{self, Arguments, Shape, Tool},
};

wire! {
    struct Location {
        path: Json<'a>,
    }

    /// The arguments of Codex's MCP calls, subagent notes and automatic reviews.
    #[serde(rename_all = "camelCase")]
    pub struct CodexInput {
        server: Json<'a>,
        tool: Json<'a>,
        pub arguments: Json<'a>,
        pub agent_thread_id: Json<'a>,
        pub agent_path: Json<'a>,
        pub activity_kind: Json<'a>,
        sender_thread_id: Json<'a>,
        review_id: Json<'a>,
        pub target_item_id: Json<'a>,
    }
}

/// Titles that say nothing but which tool it is.
#[rustfmt::skip]
const BARE_TITLES: [&str; 22] = [
    "Terminal", "Shell", "bash", "Task", "Agent", "Read File", "ReadFile", "ReadFolder", "read", "grep", "glob", "Find",
    "SearchText", "FindFiles", "Preparing file…", "Write", "write", "edit", "Editing files", "task", "WriteTodos", "wait",
];

pub fn agent(name: &str) -> Option<Agent> {
    let agents = [
        ("claude", Agent::Claude),
        ("codex", Agent::Codex),
        ("qwen", Agent::Qwen),
        ("gemini", Agent::Gemini),
        ("opencode", Agent::Opencode),
    ];
    let name = name.to_lowercase();
    agents.into_iter().find(|agent| name.contains(agent.0)).map(|agent| agent.1)
}

/// The agent that a call gives away, for a recording without the handshake.
pub fn agent_of(session: &str, update: &Update) -> Agent {
    let id = update.tool_call_id.text();
    if update.meta.claude.tool_name.exists() || id.starts_with("toolu_") {
        Agent::Claude
    } else if update.meta.tool_name.exists() && update.meta.provenance.exists() {
        Agent::Qwen
    } else if update.name.is("exec_command") || id.starts_with("exec-") {
        Agent::Codex
    } else if id.split_once("__").is_some_and(|(name, _)| Agent::Gemini.known(name).is_some()) {
        Agent::Gemini
    } else if session.starts_with("ses_") {
        Agent::Opencode
    } else {
        Agent::Unknown
    }
}

/// The tool's own name, wherever this agent puts it.
fn native<'a>(agent: Agent, update: &Update<'a>, is_first: bool) -> Option<Cow<'a, str>> {
    let given = update.name.or(update.meta.claude.tool_name).or(update.meta.tool_name).string();
    given.or_else(|| match agent {
        Agent::Gemini if is_first => {
            let id = update.tool_call_id.text();
            let (name, _) = id.rsplit_once("__").or_else(|| id.split_once('-'))?;
            Some(name.to_owned().into())
        }
        // The first title is the name, except in a replay, where it is the last title.
        Agent::Opencode if is_first => update.title.string().filter(|title| {
            update.raw_input.is_empty()
                || agent.known(title).is_some_and(|tool| {
                    tool.traits.shape == Shape::Search && update.kind.is("search")
                })
        }),
        _ => None,
    })
}

/// The tool that this update names, if it does.
pub fn tool(agent: Agent, update: &Update, is_first: bool) -> Option<Tool> {
    let (kind, title) = (update.kind.text(), update.title.text());
    if update.meta.is_mcp_tool_call.is_true() {
        let input: CodexInput = update.raw_input.parse();
        return Some(agent.tool(&format!("mcp__{}__{}", input.server.text(), input.tool.text())));
    }
    match native(agent, update, is_first) {
        // Codex sends no command for what it has itself classed as a read or a search.
        Some(name) if name == "exec_command" && matches!(&*kind, "read" | "search") => {}
        Some(name) => {
            let is_mcp = name.starts_with("mcp_") || update.meta.provenance.is("mcp");
            let acts = !is_mcp && agent == Agent::Unknown && matches!(&*kind, "execute" | "edit");
            if agent.known(&name).is_some() || !acts {
                return Some(agent.tool(&name));
            }
        }
        None if !is_first && (agent != Agent::Unknown || kind.is_empty()) => return None,
        None => {}
    }
    let arguments: Arguments = update.raw_input.parse();
    let (name, shape) = match &*kind {
        _ if title.starts_with("mcp__") => return Some(agent.tool(&title)),
        _ if arguments.todos.is_array() => ("Todo", Shape::Todo),
        _ if arguments.subagent_type.exists() => ("Agent", Shape::Agent),
        "other" if agent == Agent::Codex && title == "wait" => ("WaitForAgent", Shape::Agent),
        "read" if title.starts_with("List files") => ("ListFiles", Shape::List),
        "read" => ("ReadFile", Shape::Read),
        "search" => ("Search", Shape::Search),
        "edit" if arguments.content.exists() => ("WriteFile", Shape::Write),
        "edit" => ("Edit", Shape::Edit),
        "delete" => ("Delete", Shape::Edit),
        "move" => ("Move", Shape::Edit),
        "execute" => ("Shell", Shape::Shell),
        "fetch" => ("WebFetch", Shape::Other),
        _ if title.is_empty() => ("Tool", Shape::Other),
        _ => return Some(agent.tool_as(tools::one_line(&title), Shape::Other)),
    };
    Some(agent.tool_as(name, shape))
}

/// The arguments, without the envelope that Codex puts around some. Its own bookkeeping is none.
pub fn arguments<'a>(agent: Agent, update: &Update<'a>) -> Json<'a> {
    match agent {
        Agent::Codex => match update.raw_input.parse::<CodexInput>() {
            input if input.server.exists() => input.arguments,
            input if input.sender_thread_id.or(input.review_id).exists() => Json::default(),
            _ => update.raw_input,
        },
        _ => update.raw_input,
    }
}

pub fn locations(update: &Update) -> Vec<String> {
    update
        .locations
        .list::<Location>()
        .iter()
        .filter_map(|location| location.path.string())
        .map(String::from)
        .collect()
}

/// `call` with what the title and the locations tell, for want of arguments.
pub fn describe(tool: &mut Tool, call: Call, update: &Update) -> Call {
    let (shape, title, paths) = (tool.traits.shape, update.title.text(), locations(update));
    let on_paths =
        matches!(shape, Shape::Read | Shape::List | Shape::Edit | Shape::Write | Shape::Patch);
    if on_paths && !paths.is_empty() {
        return paths.iter().fold(call, |call, path| tool.at(call, path));
    }
    let native = update.name.or(update.meta.claude.tool_name).text();
    let is_name = |title: &str| {
        title == native
            || title == tool.name
            || tool.traits.agent.known(title).is_some()
            || title == "ToolCall"
    };
    if title.is_empty() || BARE_TITLES.contains(&&*title) || is_name(&title) {
        return call;
    }
    let rest =
        title.strip_prefix(&*tool.name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&title);
    let quoted =
        || rest.split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\'')).map(|pair| pair.0);
    let without =
        |verbs: &[&str]| verbs.iter().find_map(|verb| rest.strip_prefix(verb)).unwrap_or(rest);
    match shape {
        Shape::Shell => {
            let command =
                rest.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).unwrap_or(rest);
            // A title may be shortened, so it proves nothing about what the command does.
            call.subject(command)
        }
        Shape::Search => {
            call.target(quoted().unwrap_or_else(|| without(&["grep ", "Search for ", "Search "])))
        }
        Shape::List if rest.starts_with("List files") => call.target(quoted().unwrap_or(".")),
        _ if on_paths => tool.at(
            call,
            without(&["Read ", "Reading ", "Edit ", "Editing ", "Write ", "Writing to "]),
        ),
        _ => call.subject(tools::one_line(rest)),
    }
}

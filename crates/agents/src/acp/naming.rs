//! Works out which agent is speaking, and which tool a call is. The tool's name decides; `kind`
//! serves only where none is known.

use toolfold_core::Call;

use super::{
    quirks::{Extras, Naming, Quirks},
    wire::Update,
};
use crate::{
    agent::Agent,
    agents::{self, Unknown},
    decode::{
        format::Evidence,
        markup::one_line,
        setting::Setting,
        tool::{Tool, arguments::Arguments, shape::Shape},
    },
    json::{Json, wire},
    shell::Script,
};

wire! {
    struct Location {
        path: Json<'a>,
    }
}

/// The agent on the other side. Once it is known, it stays until the next handshake.
pub(super) struct Dialect {
    pub agent: &'static dyn Agent,
    pub quirks: Box<dyn Quirks>,
    /// What a call must show to settle who the agent is, as long as that is open.
    wanted: Option<Evidence>,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { wanted: Some(Evidence::Possible), ..Self::of(&Unknown) }
    }
}

impl Dialect {
    fn of(agent: &'static dyn Agent) -> Self {
        Self { agent, quirks: agent.acp_quirks(), wanted: None }
    }

    /// An agent with a name that is not known can still be a known one behind a launcher.
    pub fn named(name: &str) -> Self {
        let name = name.to_lowercase();
        match agents::ALL.iter().find(|agent| agent.has_acp_name(&name)) {
            Some(agent) => Self::of(*agent),
            None => Self { wanted: Some(Evidence::Certain), ..Self::default() },
        }
    }

    pub fn learn_from(&mut self, session: &str, call: &Update) {
        let Some(wanted) = self.wanted else { return };
        let weighed =
            agents::ALL.iter().map(|agent| (agent.recognise_acp_call(session, call), agent));
        let best = weighed.rev().max_by_key(|(evidence, _)| *evidence);
        if let Some((_, agent)) = best.filter(|(evidence, _)| *evidence >= wanted) {
            *self = Self::of(*agent);
        }
    }

    /// The vendor's name for the agent, if it is a known one.
    pub fn title(&self) -> Option<&'static str> {
        self.is_known().then(|| self.agent.profile().title)
    }

    fn is_known(&self) -> bool {
        self.wanted.is_none()
    }

    fn is_placeholder(&self, title: &str) -> bool {
        let uses_it = |quirks: &dyn Quirks| quirks.habits().placeholder_titles.contains(&title);
        if self.is_known() {
            uses_it(&*self.quirks)
        } else {
            agents::ALL.iter().any(|agent| uses_it(&*agent.acp_quirks()))
        }
    }
}

/// The tool that this update names, if it does.
pub(super) fn tool(
    dialect: &Dialect,
    update: &Update,
    extras: &Extras,
    is_first: bool,
) -> Option<Tool> {
    let (agent, kind, title) = (dialect.agent, update.kind.text(), update.title.text());
    match &extras.naming {
        Naming::Native(name) => {
            let is_mcp = extras.is_mcp || name.starts_with("mcp_");
            let acts = !is_mcp && !dialect.is_known() && matches!(&*kind, "execute" | "edit");
            if agent.find_tool(name).is_some() || !acts {
                return Some(Tool::of(agent, name));
            }
        }
        Naming::Unsaid if !is_first && (dialect.is_known() || kind.is_empty()) => return None,
        Naming::Unsaid | Naming::ByKind => {}
    }
    let arguments: Arguments = extras.arguments.or(update.raw_input).parse();
    let (name, shape) = match &*kind {
        _ if title.starts_with("mcp__") => return Some(Tool::of(agent, &title)),
        _ if arguments.todos.is_array() => ("Todo", Shape::Todo),
        _ if arguments.subagent_type.exists() => ("Agent", Shape::Agent),
        "read" if title.starts_with("List files") => ("ListFiles", Shape::List),
        "read" if arguments.pattern.exists() => ("Search", Shape::Search),
        "read" => ("ReadFile", Shape::Read),
        "search" => ("Search", Shape::Search),
        "edit" if arguments.content.exists() => ("WriteFile", Shape::Write),
        "edit" => ("Edit", Shape::Edit),
        "delete" => ("Delete", Shape::Edit),
        "move" => ("Move", Shape::Edit),
        "execute" => ("Shell", Shape::Shell),
        "fetch" => ("WebFetch", Shape::Other),
        _ if title.is_empty() => ("Tool", Shape::Other),
        _ => return Some(Tool::new(agent, one_line(&title), Shape::Other)),
    };
    Some(Tool::new(agent, name, shape))
}

fn locations(update: &Update) -> Vec<String> {
    update
        .locations
        .list::<Location>()
        .iter()
        .filter_map(|location| location.path.string())
        .map(String::from)
        .collect()
}

/// `call` with what the title and the locations tell, for want of arguments.
pub(super) fn describe(
    dialect: &Dialect,
    tool: &mut Tool,
    call: Call,
    update: &Update,
    extras: &Extras,
    setting: &Setting,
) -> Call {
    let (shape, title, paths) = (tool.shape, update.title.text(), locations(update));
    let on_paths =
        matches!(shape, Shape::Read | Shape::List | Shape::Edit | Shape::Write | Shape::Patch);
    if on_paths && !paths.is_empty() {
        return paths.iter().fold(call, |call, path| tool.at(call, path, setting));
    }
    let is_name = title == tool.name
        || matches!(&extras.naming, Naming::Native(name) if *name == title)
        || tool.agent.find_tool(&title).is_some();
    if title.is_empty() || is_name || dialect.is_placeholder(&title) {
        return call;
    }
    let rest =
        title.strip_prefix(&*tool.name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(&title);
    let quoted =
        || rest.split_once('\'').and_then(|(_, rest)| rest.rsplit_once('\'')).map(|pair| pair.0);
    let without =
        |verbs: &[&str]| verbs.iter().find_map(|verb| rest.strip_prefix(verb)).unwrap_or(rest);
    match shape {
        Shape::Shell if dialect.quirks.habits().titles_are_commands => {
            tool.running(call, Script { text: title.into_owned(), syntax: None }, setting)
        }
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
            setting,
        ),
        _ => call.subject(one_line(rest)),
    }
}

//! Works out which agent is speaking, and which tool a call is. The tool's name decides; `kind`
//! serves only where none is known.

use toolfold_core::Call;

use super::{
    call_update::{CallUpdate, Naming},
    quirks::{Mending, Quirks, Traffic},
    wire::Update,
};
use crate::{
    agent::Agent,
    agents::{self, unknown::Unknown},
    decode::{
        context::Context,
        format::Evidence,
        markup::one_line,
        setting::Setting,
        tool::{
            Tool,
            arguments::{Argument, Arguments},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

wire! {
    struct Location {
        path: Json<'a>,
    }
}

/// The agent on the other side. Once it is known, it stays until the next handshake.
pub(super) struct Dialect {
    pub agent: &'static dyn Agent,
    quirks: Box<dyn Quirks>,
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
        Self::with_quirks(agent, agent.acp_quirks())
    }

    pub fn with_quirks(agent: &'static dyn Agent, quirks: Box<dyn Quirks>) -> Self {
        Self { agent, quirks, wanted: None }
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

    /// Lets the agent learn from an update that is not drawn.
    pub fn overhear(&mut self, update: &Update) {
        self.quirks.normalise(Traffic::Update(update), &mut Mending::default());
    }

    /// Lets the agent mend `traffic`, and emits the events that it adds.
    pub fn normalise(&mut self, traffic: Traffic, cx: &mut Context) -> Mending {
        let mut mending = Mending::default();
        self.quirks.normalise(traffic, &mut mending);
        cx.events.append(&mut mending.added);
        mending
    }
}

/// The tool that this update names, if it does.
pub(super) fn tool(dialect: &Dialect, update: &CallUpdate, is_first: bool) -> Option<Tool> {
    let (agent, kind) = (dialect.agent, update.sent.kind.text());
    match &update.naming {
        Naming::Tool(tool) => return Some(Tool::clone(tool)),
        Naming::Native(name) => {
            let acts = matches!(&*kind, "execute" | "edit") && !name.starts_with("mcp_");
            if !acts || dialect.is_known() || agent.tools().find(name).is_some() {
                return Some(Tool::of(agent, name));
            }
        }
        Naming::Unsaid if !is_first && (dialect.is_known() || kind.is_empty()) => return None,
        Naming::Unsaid => {}
    }
    Some(by_kind(agent, update))
}

/// The tool that a call's `kind` and arguments suggest.
pub fn by_kind(agent: &'static dyn Agent, update: &CallUpdate) -> Tool {
    let title = &update.title;
    let arguments = Arguments::of(agent, Json::new(&update.arguments).or(update.sent.raw_input));
    let (name, shape) = match &*update.sent.kind.text() {
        _ if title.starts_with("mcp__") => return Tool::of(agent, title),
        _ if arguments.get(Argument::Steps).is_array() => ("Todo", Shape::Todo),
        _ if arguments.has(Argument::Subagent) => ("Agent", Shape::Agent),
        "read" if arguments.has(Argument::Pattern) => ("Search", Shape::Search),
        "read" => ("ReadFile", Shape::Read),
        "search" => ("Search", Shape::Search),
        "edit" if arguments.has(Argument::Content) => ("WriteFile", Shape::Write),
        "edit" => ("Edit", Shape::Edit),
        "delete" => ("Delete", Shape::Edit),
        "move" => ("Move", Shape::Edit),
        "execute" => ("Shell", Shape::Shell),
        "fetch" => ("WebFetch", Shape::Other),
        _ if title.is_empty() => ("Tool", Shape::Other),
        _ => return Tool::new(agent, one_line(title), Shape::Other),
    };
    Tool::new(agent, name, shape)
}

/// What stands between the outermost single quotes.
pub fn quoted(title: &str) -> Option<&str> {
    Some(title.split_once('\'')?.1.rsplit_once('\'')?.0)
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
pub(super) fn describe(tool: &Tool, call: Call, update: &CallUpdate, setting: &Setting) -> Call {
    let (shape, title, paths) = (tool.shape, &*update.title, locations(update.sent));
    let on_paths =
        matches!(shape, Shape::Read | Shape::List | Shape::Edit | Shape::Write | Shape::Patch);
    if on_paths && !paths.is_empty() {
        return paths.iter().fold(call, |call, path| tool.at(call, path, setting));
    }
    let is_name = title == tool.name
        || matches!(&update.naming, Naming::Native(name) if *name == title)
        || tool.agent.tools().find(title).is_some();
    if title.is_empty() || is_name || tool.agent.tools().placeholder_titles.contains(&title) {
        return call;
    }
    let rest =
        title.strip_prefix(&*tool.name).and_then(|rest| rest.strip_prefix(": ")).unwrap_or(title);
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
            call.target(quoted(rest).unwrap_or_else(|| without(&["Search for ", "Search "])))
        }
        _ if on_paths => tool.at(
            call,
            without(&["Read ", "Reading ", "Edit ", "Editing ", "Write ", "Writing to "]),
            setting,
        ),
        _ => call.subject(one_line(rest)),
    }
}

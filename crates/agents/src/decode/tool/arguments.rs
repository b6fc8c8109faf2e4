//! A tool's arguments, and how they read as text.

use std::borrow::Cow;

use toolfold_core::internal::{Hunk, HunkLine, Sign};

use super::shape::Shape;
use crate::{
    agent::Agent,
    decode::markup::one_line,
    json::{Json, Members},
};

/// What an argument is for. Each agent's table of tools has its names for them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    Path,
    Paths,
    Pattern,
    Patterns,
    Query,
    Url,
    Command,
    Commands,
    WorkingDirectory,
    /// The program that runs the command.
    Shell,
    OldText,
    NewText,
    ReplaceAll,
    /// A list of old and new texts.
    Edits,
    Content,
    /// A `*** Begin Patch` text.
    Patch,
    Steps,
    /// A plan in Markdown.
    Proposal,
    Questions,
    /// The kind of subagent to start.
    Subagent,
    /// What a subagent is to do.
    Task,
    /// The skill to load, or the fact to remember.
    Topic,
}

/// The names that most agents share. An agent's own come before them.
const SHARED_NAMES: &[(&str, Argument)] = &[
    ("file_path", Argument::Path),
    ("path", Argument::Path),
    ("paths", Argument::Paths),
    ("pattern", Argument::Pattern),
    ("query", Argument::Query),
    ("url", Argument::Url),
    ("command", Argument::Command),
    ("directory", Argument::WorkingDirectory),
    ("old_string", Argument::OldText),
    ("new_string", Argument::NewText),
    ("replace_all", Argument::ReplaceAll),
    ("edits", Argument::Edits),
    ("content", Argument::Content),
    ("todos", Argument::Steps),
    ("questions", Argument::Questions),
    ("description", Argument::Task),
    ("prompt", Argument::Task),
    ("message", Argument::Task),
];

/// The arguments of one call, in one agent's spelling.
pub struct Arguments<'a> {
    pub members: Members<'a>,
    agent: &'static dyn Agent,
}

impl<'a> Arguments<'a> {
    pub fn of(agent: &'static dyn Agent, json: Json<'a>) -> Self {
        Self { members: json.parse(), agent }
    }

    fn names(&self, argument: Argument) -> impl Iterator<Item = &'static str> {
        let all = self.agent.tools().arguments.iter().chain(SHARED_NAMES);
        all.filter(move |name| name.1 == argument).map(|name| name.0)
    }

    pub fn get(&self, argument: Argument) -> Json<'a> {
        let mut values = self.names(argument).map(|name| self.members.get(name));
        values.find(|value| value.exists()).unwrap_or_default()
    }

    pub fn has(&self, argument: Argument) -> bool {
        self.get(argument).exists()
    }

    pub fn path(&self) -> Option<Cow<'a, str>> {
        self.get(Argument::Path).string().map(|path| self.agent.meant_path(path))
    }

    /// Whether they say what a tool of this shape works on.
    pub fn name_subject_of(&self, shape: Shape) -> bool {
        match shape {
            Shape::Shell => self.has(Argument::Command) || self.has(Argument::Commands),
            Shape::Search => self.has(Argument::Pattern) || self.has(Argument::Patterns),
            Shape::Read | Shape::List | Shape::Edit | Shape::Write => {
                self.path().is_some() || self.has(Argument::Paths)
            }
            _ => true,
        }
    }
}

/// An object of these keys, each with a value in JSON: for an agent that must mend its arguments.
pub fn object<'a>(members: impl Iterator<Item = (&'a str, impl AsRef<str>)>) -> String {
    let member = |key, value: &str| format!("{}:{value}", serde_json::Value::from(key));
    let members = members.filter(|(_, value)| !value.as_ref().is_empty());
    let members: Vec<String> = members.map(|(key, value)| member(key, value.as_ref())).collect();
    format!("{{{}}}", members.join(","))
}

/// The arguments without one that the agent has added for itself. `None` if that is not among them.
pub fn without(json: Json, unwanted: &str) -> Option<String> {
    let given: Members = json.parse();
    let members = given.keys().zip(given.values().map(Json::raw));
    given.has(unwanted).then(|| object(members.filter(|(key, _)| *key != unwanted)))
}

/// Unknown arguments in a few words. The viewer and approvals show them whole.
pub fn brief(json: Json) -> String {
    let short = |value: Json| match value.items().len() {
        count @ 1.. if value.raw().len() > 40 => format!("[{count} items]"),
        _ if value.is_object() => "{...}".to_owned(),
        _ if value.is_string() => one_line(&value.head()),
        _ if value.is_array() => {
            value.items().iter().map(|item| item.scalar()).collect::<Vec<_>>().join(" ")
        }
        _ => value.raw().to_owned(),
    };
    let entries = json.entries().into_iter().filter(|entry| entry.1.exists());
    let parts: Vec<String> =
        entries.take(8).map(|(key, value)| format!("{key}: {}", short(value))).collect();
    one_line(&if json.is_string() { json.head().into_owned() } else { parts.join(", ") })
}

/// One argument a line, but for those that the heading or the diff already shows whole.
pub fn listed(agent: &'static dyn Agent, json: Json, shape: Shape) -> String {
    if !json.is_object() {
        return json.scalar().into_owned();
    }
    let arguments = Arguments::of(agent, json);
    let is = |key: &str, argument| arguments.names(argument).any(|name| name == key);
    let command = arguments.get(Argument::Command);
    let is_shown = |key: &str, value: Json| match shape {
        Shape::Question => key == "answers",
        // Beside a command, a list of commands is not what the heading shows.
        Shape::Shell if is(key, Argument::Commands) => {
            !command.exists() || value.items() == [command]
        }
        Shape::Shell => is(key, Argument::Command),
        Shape::Edit => {
            let replacing = [Argument::OldText, Argument::NewText, Argument::Edits];
            key == "diff" || replacing.into_iter().any(|argument| is(key, argument))
        }
        Shape::Write => key == "diff" || is(key, Argument::Content),
        _ => false,
    };
    // The switches of these tools are all off unless they are set.
    let hides_false = matches!(shape, Shape::Question | Shape::Shell | Shape::Edit | Shape::Write);
    let entries = json.entries().into_iter().filter(|(key, value)| {
        value.exists() && !is_shown(key, *value) && !(hides_false && value.raw() == "false")
    });
    entries.map(|(key, value)| format!("{key}: {}\n", value.scalar())).collect()
}

/// A list of replacements as a patch without line numbers.
pub fn several_edits(agent: &'static dyn Agent, edits: Json) -> String {
    let hunk = |edit: Json| {
        let edit = Arguments::of(agent, edit);
        let [old, new] = [Argument::OldText, Argument::NewText].map(|side| edit.get(side).text());
        let lines = signed(Sign::Removed, &old).chain(signed(Sign::Added, &new)).collect();
        Hunk { starts: None, lines }.to_string()
    };
    edits.items().into_iter().map(hunk).collect()
}

/// A file's new text as a patch that neither adds nor removes: for when its old text is not known.
pub fn as_unchanged(content: Json) -> String {
    Hunk { starts: Some([0, 0]), lines: signed(Sign::Same, &content.text()).collect() }.to_string()
}

fn signed(sign: Sign, text: &str) -> impl Iterator<Item = HunkLine<'_>> {
    text.lines().map(move |line| HunkLine::new(sign, line))
}

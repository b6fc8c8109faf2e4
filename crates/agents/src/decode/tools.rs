//! From a tool's native name and arguments to a call: what all agents have in common.

use std::borrow::Cow;

use toolfold_core::{Call, Category, Diff, Step};

use super::{
    Context, claude, codex, gemini,
    json::{Json, wire},
    opencode, qwen, shell,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Qwen,
    #[default]
    Unknown,
}

/// How a tool's arguments and result are to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    Shell,
    Read,
    Search,
    List,
    Edit,
    Write,
    /// Codex's `apply_patch`.
    Patch,
    Agent,
    /// Sends a whole to-do list.
    Todo,
    /// Adds or changes one entry of a to-do list.
    Task,
    /// Puts a plan in Markdown to the user.
    Proposal,
    /// Fetches the output of a background command.
    Poll,
    Memory,
    /// Calls the tool that its arguments name.
    Wrapper,
    #[default]
    Other,
}

/// Native name, display name, shape.
pub type Table = &'static [(&'static str, &'static str, Shape)];

const TABLES: [(Agent, Table); 5] = [
    (Agent::Claude, claude::TOOLS),
    (Agent::Qwen, qwen::TOOLS),
    (Agent::Gemini, gemini::TOOLS),
    (Agent::Codex, codex::TOOLS),
    (Agent::Opencode, opencode::TOOLS),
];

#[derive(Clone, Debug, Default)]
pub struct Tool {
    pub name: Cow<'static, str>,
    pub traits: Traits,
}

/// What must be remembered of a call in order to read its result.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub agent: Agent,
    pub shape: Shape,
    /// A search through the shell, for which exit code 1 without output is no failure.
    pub may_find_nothing: bool,
}

impl Agent {
    /// The tool of this name, if it is in the agent's table. An unknown agent tries every table.
    pub fn known(self, native: &str) -> Option<Tool> {
        let mut tables = TABLES.iter().filter(|table| self == table.0 || self == Self::Unknown);
        let &(_, name, shape) =
            tables.find_map(|table| table.1.iter().find(|tool| tool.0 == native))?;
        Some(self.tool_as(name, shape))
    }

    pub fn tool(self, native: &str) -> Tool {
        self.known(native).unwrap_or_else(|| {
            let mcp = native.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
            let name = match mcp {
                Some((server, tool)) => format!("{server}.{tool}"),
                None if native.is_empty() => "Tool".to_owned(),
                None => native.to_owned(),
            };
            self.tool_as(name, Shape::Other)
        })
    }

    pub fn tool_as(self, name: impl Into<Cow<'static, str>>, shape: Shape) -> Tool {
        Tool { name: name.into(), traits: Traits { agent: self, shape, may_find_nothing: false } }
    }

    /// Whether `path` lies in this agent's own memory directory.
    fn remembers_in(self, path: &str) -> bool {
        if !path.contains("memor") {
            return false;
        }
        let parts: Vec<&str> = path.split(['/', '\\']).collect();
        let within = |at: usize| match (self, &parts[at..]) {
            (Self::Claude, [".claude", "projects", _, "memory", _, ..])
            | (
                Self::Qwen,
                [".qwen", "projects", _, "memory", _, ..] | [".qwen", "memories", _, ..],
            )
            | (Self::Gemini, [".gemini", "tmp", _, "memory", _, ..])
            | (Self::Codex, [".codex", "memories", _, ..]) => true,
            // The settings folder may have been moved; a project's folder is still its path with dashes.
            (Self::Claude | Self::Qwen, ["projects", project, "memory", _, ..]) => {
                project.starts_with('-')
            }
            _ => false,
        };
        !parts.contains(&"..") && (0..parts.len()).any(within)
    }
}

wire! {
    /// The arguments of every known tool, in each agent's spelling.
    pub struct Arguments {
        file_path: Json<'a>,
        #[serde(rename = "filePath")]
        file_path_camel: Json<'a>,
        filepath: Json<'a>,
        absolute_path: Json<'a>,
        notebook_path: Json<'a>,
        dir_path: Json<'a>,
        path: Json<'a>,
        paths: Json<'a>,
        include: Json<'a>,
        pub pattern: Json<'a>,
        pub command: Json<'a>,
        cmd: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        #[serde(rename = "oldString")]
        old_string_camel: Json<'a>,
        #[serde(rename = "newString")]
        new_string_camel: Json<'a>,
        new_source: Json<'a>,
        edits: Json<'a>,
        pub content: Json<'a>,
        input: Json<'a>,
        #[serde(rename = "patchText")]
        patch_text: Json<'a>,
        pub todos: Json<'a>,
        plan: Json<'a>,
        description: Json<'a>,
        task_name: Json<'a>,
        pub subagent_type: Json<'a>,
        pub prompt: Json<'a>,
        message: Json<'a>,
        url: Json<'a>,
        query: Json<'a>,
        fact: Json<'a>,
        name: Json<'a>,
        arguments: Json<'a>,
    }

    struct Entry {
        content: Json<'a>,
        description: Json<'a>,
        step: Json<'a>,
        text: Json<'a>,
        status: Json<'a>,
        completed: Json<'a>,
    }
}

impl<'a> Arguments<'a> {
    pub fn path(&self) -> Option<Cow<'a, str>> {
        let file = self.file_path.or(self.file_path_camel).or(self.filepath).or(self.absolute_path);
        file.or(self.notebook_path).or(self.dir_path).or(self.path).string()
    }

    pub fn has_command(&self) -> bool {
        self.command.or(self.cmd).exists()
    }

    pub fn replaced(&self) -> (Json<'a>, Json<'a>) {
        (
            self.old_string.or(self.old_string_camel),
            self.new_string.or(self.new_string_camel).or(self.new_source),
        )
    }
}

pub fn step(text: String, status: &str) -> Step {
    match status {
        "completed" => Step::done(text),
        "in_progress" => Step::active(text),
        "cancelled" | "deleted" => Step::dropped(text),
        _ => Step::pending(text),
    }
}

/// A to-do list or a plan, in any agent's spelling.
pub fn steps(list: Json) -> Vec<Step> {
    let convert = |entry: Entry| {
        let text = entry.content.or(entry.step).or(entry.text).or(entry.description).text();
        let status =
            if entry.completed.is_true() { "completed".into() } else { entry.status.text() };
        step(text.into_owned(), &status)
    };
    list.list().into_iter().map(convert).collect()
}

impl Tool {
    /// `call` with this tool's name and category.
    pub fn named(&self, call: Call) -> Call {
        let category = match self.traits.shape {
            Shape::Shell => Category::Command,
            Shape::Read => Category::Read,
            Shape::Search => Category::Search,
            Shape::List => Category::List,
            Shape::Edit | Shape::Patch => Category::Edit,
            Shape::Write => Category::Write,
            Shape::Agent => Category::Agent,
            _ => Category::Other,
        };
        call.name(&*self.name).category(category)
    }

    /// `call` working on the file or directory at `path`.
    pub fn at(&self, call: Call, path: &str) -> Call {
        let call = call.target(path);
        let on_a_file = matches!(self.traits.shape, Shape::Read | Shape::Edit | Shape::Write);
        if on_a_file && self.traits.agent.remembers_in(path) { call.memory() } else { call }
    }

    /// `call` running `command`. Agents that lack tools for it gather through the shell.
    pub fn running(&mut self, call: Call, command: &str) -> Call {
        let gathers = matches!(self.traits.agent, Agent::Claude | Agent::Codex);
        let reading = gathers.then(|| shell::recognise(command)).flatten();
        self.traits.may_find_nothing =
            reading.as_ref().is_some_and(|reading| reading.may_find_nothing);
        let call = call.subject(command);
        match reading {
            Some(reading) => {
                reading.targets.into_iter().fold(call.category(reading.category), Call::target)
            }
            None => call,
        }
    }

    /// `call` with all that the arguments tell. A wrapper becomes the tool that it wraps.
    pub fn describe(&mut self, call: Call, mut json: Json, cx: &Context) -> Call {
        let mut arguments: Arguments = json.parse();
        if let (Shape::Wrapper, Some(inner)) = (self.traits.shape, arguments.name.string()) {
            (*self, json) = (self.traits.agent.tool(&inner), arguments.arguments);
            arguments = json.parse();
        }
        let mut call = self.named(call);
        if json.is_empty() {
            return call;
        }
        let (shape, path) = (self.traits.shape, arguments.path());
        if !matches!(shape, Shape::Todo | Shape::Task | Shape::Patch | Shape::Proposal) {
            call = call.arguments(cx.body(json, move |json| listed(json, shape)));
        }
        if let (Shape::Read | Shape::List | Shape::Edit | Shape::Write, Some(path)) = (shape, &path)
        {
            call = self.at(call, path);
        }
        let path = path.unwrap_or_default();
        let subject = |call: Call, text: Json| match text.string() {
            Some(text) => call.subject(one_line(&text)),
            None => call.subject(brief(json)),
        };
        match shape {
            Shape::Shell => self.shell(call, arguments.command.or(arguments.cmd)),
            Shape::Read => {
                let more = arguments.paths.or(arguments.include).items();
                more.iter().fold(call, |call, path| self.at(call, &path.text()))
            }
            Shape::Search => {
                arguments.pattern.or(arguments.query).string().into_iter().fold(call, Call::target)
            }
            Shape::Edit if arguments.edits.is_array() => {
                call.diff(Diff::patch(path, cx.body(arguments.edits, several_edits)))
            }
            Shape::Edit => match arguments.replaced() {
                (old, new) if new.exists() => {
                    call.diff(Diff::excerpt(path, cx.text_body(old), cx.text_body(new)))
                }
                _ => call,
            },
            Shape::Write if arguments.content.exists() => {
                call.diff(Diff::between(path, "", cx.text_body(arguments.content)))
            }
            Shape::Patch => codex::patch::describe(
                call,
                &arguments.input.or(arguments.patch_text).or(json).text(),
            ),
            Shape::Agent => {
                let words = arguments
                    .description
                    .or(arguments.task_name)
                    .or(arguments.prompt)
                    .or(arguments.message);
                words.string().into_iter().fold(call, |call, words| call.subject(one_line(&words)))
            }
            Shape::Todo if arguments.todos.or(arguments.plan).is_array() => {
                call.plan(steps(arguments.todos.or(arguments.plan)))
            }
            Shape::Proposal => call.answer(cx.text_body(arguments.plan)),
            Shape::Memory => subject(call.memory(), arguments.fact),
            Shape::List | Shape::Write | Shape::Todo | Shape::Task => call,
            Shape::Poll | Shape::Wrapper | Shape::Other => {
                subject(call, arguments.url.or(arguments.query))
            }
        }
    }

    fn shell(&mut self, call: Call, command: Json) -> Call {
        let words: Vec<String> =
            command.items().iter().map(|word| word.text().into_owned()).collect();
        let command = match words.as_slice() {
            [] if !command.is_string() => return call,
            [] if self.traits.agent == Agent::Codex => shell::unwrapped(&command.text()),
            [] => command.text().into_owned(),
            [program, patch] if program == "apply_patch" => return self.patching(call, patch),
            words => shell::script_of(words),
        };
        match codex::patch::in_command(&command).filter(|_| self.traits.agent == Agent::Codex) {
            Some(patch) => self.patching(call, patch),
            None => self.running(call, &command),
        }
    }

    fn patching(&mut self, call: Call, patch: &str) -> Call {
        *self = self.traits.agent.tool_as("Edit", Shape::Patch);
        codex::patch::describe(self.named(call), patch)
    }
}

/// The first line of a text, and no more of it than a heading can use.
pub fn one_line(text: &str) -> String {
    const MOST_BYTES: usize = 160;
    let line = text.trim().lines().next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(MOST_BYTES)];
    if kept.len() < text.trim().len() { format!("{kept}...") } else { kept.to_owned() }
}

/// Unknown arguments in a few words. The viewer and approvals show them whole.
fn brief(json: Json) -> String {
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
fn listed(json: Json, shape: Shape) -> String {
    let shown: &[&str] = match shape {
        Shape::Shell => &["command", "cmd"],
        Shape::Edit => &["old_string", "new_string", "oldString", "newString", "edits", "diff"],
        Shape::Write => &["content", "diff"],
        _ => &[],
    };
    if !json.is_object() {
        return json.scalar().into_owned();
    }
    let entries = json
        .entries()
        .into_iter()
        .filter(|(key, value)| value.exists() && !shown.contains(&&**key))
        // The switches of these tools are all off unless they are set.
        .filter(|(_, value)| shown.is_empty() || value.raw() != "false");
    entries.map(|(key, value)| format!("{key}: {}\n", value.scalar())).collect()
}

/// A list of replacements as a patch without line numbers.
fn several_edits(edits: Json) -> String {
    let hunk = |edit: Arguments| {
        let signed = |sign, text: Json| {
            text.text().lines().map(|line| format!("{sign}{line}\n")).collect::<String>()
        };
        let (old, new) = edit.replaced();
        format!("@@\n{}{}", signed('-', old), signed('+', new))
    };
    edits.list().into_iter().map(hunk).collect()
}

//! What a call's arguments tell: its subject, its targets and its diff.

use toolfold_core::{Call, Diff};

use super::{
    Tool,
    arguments::{self, Arguments},
    patch,
    shape::Shape,
    steps::steps,
};
use crate::{
    decode::{context::Context, markup::one_line},
    json::Json,
    shell,
};

impl Tool {
    /// `call` with all that the arguments tell. A wrapper becomes the tool that it wraps.
    pub fn describe(&mut self, call: Call, mut json: Json, cx: &Context) -> Call {
        let mut arguments: Arguments = json.parse();
        if let (Shape::Wrapper, Some(inner)) = (self.shape, arguments.name.string()) {
            (*self, json) = (Self::of(self.agent, &inner), arguments.arguments);
            arguments = json.parse();
        }
        let mut call = self.named(call);
        if json.is_empty() {
            return call;
        }
        let shape = self.shape;
        if !matches!(shape, Shape::Todo | Shape::Task | Shape::Patch | Shape::Proposal) {
            call = call.arguments(cx.body(json, move |json| arguments::listed(json, shape)));
        }
        let subject = |call: Call, text: Json| match text.string() {
            Some(text) => call.subject(one_line(&text)),
            None => call.subject(arguments::brief(json)),
        };
        match shape {
            Shape::Shell => self.shell(call, arguments.command.or(arguments.cmd)),
            Shape::Read | Shape::List => {
                let more = arguments.paths.or(arguments.include).items();
                let paths = arguments.path().into_iter().chain(more.into_iter().map(Json::text));
                paths.fold(call, |call, path| self.at(call, &path))
            }
            Shape::Search => match arguments.pattern.or(arguments.query).string() {
                Some(pattern) => call.target(pattern),
                None => call,
            },
            Shape::Edit | Shape::Write => self.change(call, &arguments, cx),
            Shape::Patch => {
                patch::describe(call, &arguments.input.or(arguments.patch_text).or(json).text())
            }
            Shape::Agent => {
                let title = arguments.description.or(arguments.task_name);
                match title.or(arguments.prompt).or(arguments.message).string() {
                    Some(words) => call.subject(one_line(&words)),
                    None => call,
                }
            }
            Shape::Todo if arguments.todos.or(arguments.plan).is_array() => {
                call.plan(steps(arguments.todos.or(arguments.plan)))
            }
            Shape::Proposal => call.answer(cx.text_body(arguments.plan)),
            Shape::Memory => subject(call.memory(), arguments.fact),
            Shape::Todo | Shape::Task => call,
            Shape::Poll | Shape::Wrapper | Shape::Other => {
                subject(call, arguments.url.or(arguments.query))
            }
        }
    }

    /// `call` working on the file or directory at `path`.
    pub fn at(&self, call: Call, path: &str) -> Call {
        let call = call.target(path);
        let on_a_file = matches!(self.shape, Shape::Read | Shape::Edit | Shape::Write);
        if on_a_file && self.is_memory(path) { call.memory() } else { call }
    }

    fn is_memory(&self, path: &str) -> bool {
        if !path.contains("memor") {
            return false;
        }
        let parts: Vec<&str> = path.split(['/', '\\']).collect();
        !parts.contains(&"..") && (0..parts.len()).any(|at| self.agent.is_memory(&parts[at..]))
    }

    /// `call` running `command`.
    pub fn running(&mut self, call: Call, command: &str) -> Call {
        let reading = self.agent.reads_through_shell().then(|| shell::recognise(command)).flatten();
        self.may_find_nothing = reading.as_ref().is_some_and(|reading| reading.may_find_nothing);
        let call = call.subject(command);
        match reading {
            Some(reading) => {
                reading.targets.into_iter().fold(call.category(reading.category), Call::target)
            }
            None => call,
        }
    }

    fn change(&mut self, mut call: Call, arguments: &Arguments, cx: &Context) -> Call {
        if let Some(path) = arguments.path() {
            call = self.at(call, &path);
            self.file = path.into_owned();
        }
        let (path, (old, new)) = (&self.file, arguments.replaced());
        match self.shape {
            Shape::Edit if arguments.edits.is_array() => {
                call.diff(Diff::patch(path, cx.body(arguments.edits, arguments::several_edits)))
            }
            Shape::Edit if new.exists() => {
                call.diff(Diff::excerpt(path, cx.text_body(old), cx.text_body(new)))
            }
            Shape::Write if arguments.content.exists() => {
                call.diff(Diff::between(path, "", cx.text_body(arguments.content)))
            }
            _ => call,
        }
    }

    fn shell(&mut self, call: Call, command: Json) -> Call {
        let words: Vec<String> =
            command.items().iter().map(|word| word.text().into_owned()).collect();
        let command = match words.as_slice() {
            [] if !command.is_string() => return call,
            [] if self.agent.wraps_commands() => shell::unwrapped(&command.text()),
            [] => command.text().into_owned(),
            [program, patch] if program == "apply_patch" => return self.patching(call, patch),
            words => shell::script_of(words),
        };
        match patch::in_command(&command).filter(|_| self.agent.wraps_commands()) {
            Some(patch) => self.patching(call, patch),
            None => self.running(call, &command),
        }
    }

    fn patching(&mut self, call: Call, patch: &str) -> Call {
        *self = Self::new(self.agent, "Edit", Shape::Patch);
        patch::describe(self.named(call), patch)
    }
}

//! What a call's arguments tell: its subject, its targets and its diff.

use toolfold_core::{
    Call, Category, Diff,
    internal::{Basis, CallDetails, Fidelity, Replacement, SubagentWork},
};

use super::{
    Tool,
    arguments::{self, Argument, Arguments},
    patch, questions,
    shape::Shape,
    steps::steps,
};
use crate::{
    decode::{
        context::Context,
        markup::one_line,
        setting::{Setting, is_within},
    },
    json::Json,
    shell::{self, Script},
};

impl Tool {
    /// `call` with all that the arguments tell. A wrapper becomes the tool that it wraps.
    pub fn describe(&mut self, call: Call, mut json: Json, cx: &Context) -> Call {
        let agent = self.agent;
        let mut arguments = Arguments::of(agent, json);
        if self.shape == Shape::Wrapper
            && let Some(inner) = arguments.members.get("name").string()
        {
            *self = Self { may_be_fenced: self.may_be_fenced, ..Self::of(self.agent, &inner) };
            json = arguments.members.get("arguments");
            arguments = Arguments::of(agent, json);
        }
        let mut call = self.named(call);
        if json.is_empty() {
            return call;
        }
        let shape = self.shape;
        if !matches!(shape, Shape::Todo | Shape::Task | Shape::Patch | Shape::Proposal) {
            call = call.arguments(cx.body(json, move |json| arguments::listed(agent, json, shape)));
        }
        let subject = |call: Call, text: Json| match text.string() {
            Some(text) => call.subject(one_line(&text)),
            None => call.subject(arguments::brief(json)),
        };
        match shape {
            Shape::Shell => {
                let call = match arguments.get(Argument::WorkingDirectory).string() {
                    Some(directory) => call.directory(directory),
                    None => call,
                };
                self.shell(call, &arguments, cx.setting)
            }
            Shape::Read | Shape::List => {
                let more = arguments.get(Argument::Paths).items();
                let more = more
                    .into_iter()
                    .filter_map(|item| item.string().or_else(|| Arguments::of(agent, item).path()));
                let paths = arguments.path().into_iter().chain(more);
                paths.fold(call, |call, path| self.at(call, &path, cx.setting))
            }
            Shape::Search => {
                match arguments.get(Argument::Pattern).or(arguments.get(Argument::Query)).string() {
                    Some(pattern) => call.target(pattern),
                    None => arguments
                        .get(Argument::Patterns)
                        .items()
                        .into_iter()
                        .map(Json::text)
                        .fold(call, Call::target),
                }
            }
            Shape::Edit | Shape::Write => self.change(call, &arguments, cx),
            Shape::Patch => patch::describe(call, &arguments.get(Argument::Patch).or(json).text()),
            Shape::Agent => {
                if agent.subagent_only_reads(&arguments.members) {
                    call = call.subagent_work(SubagentWork::OnlyReads);
                }
                let words = arguments.get(Argument::Task).string().map(String::from);
                match words.or_else(|| self.agent.task_name(json)) {
                    Some(words) => call.subject(one_line(&words)),
                    None => call,
                }
            }
            Shape::Todo if arguments.get(Argument::Steps).is_array() => {
                call.plan(steps(arguments.get(Argument::Steps)))
            }
            Shape::Proposal => call.answer(cx.text_body(arguments.get(Argument::Proposal))),
            Shape::Memory => subject(call.memory(), arguments.get(Argument::Topic)),
            Shape::Todo | Shape::Task => call,
            Shape::Question => self.asking(call, arguments.get(Argument::Questions).or(json)),
            Shape::Switch => subject(call, arguments.get(Argument::Topic)),
            Shape::Poll | Shape::Stop | Shape::WebSearch | Shape::Wrapper | Shape::Other => {
                subject(call, arguments.get(Argument::Url).or(arguments.get(Argument::Query)))
            }
        }
    }

    /// `call` working on the file or directory at `path`.
    pub fn at(&self, call: Call, path: &str, setting: &Setting) -> Call {
        let call = call.target(path);
        let on_a_file = matches!(self.shape, Shape::Read | Shape::Edit | Shape::Write);
        if on_a_file && self.is_memory(path, setting) { call.memory() } else { call }
    }

    /// A memory operation shows no diff, so nothing in the project may pass for one.
    fn is_memory(&self, path: &str, setting: &Setting) -> bool {
        let moved = setting.is_local.then(|| self.agent.moved_memory()).flatten();
        let mut named = setting.memories.iter().map(String::as_str).chain(moved);
        let is_in_named =
            named.any(|folder| is_within(path, folder) && !is_within(&setting.directory, folder));
        if !is_in_named && (!path.contains("memor") || setting.is_in_project(path)) {
            return false;
        }
        let parts: Vec<&str> = path.split(['/', '\\']).collect();
        !parts.contains(&"..")
            && (is_in_named || (0..parts.len()).any(|at| self.agent.is_memory(&parts[at..])))
    }

    /// `call` running `script`.
    pub fn running(&mut self, call: Call, script: Script, setting: &Setting) -> Call {
        let syntax = script.syntax.or(self.syntax).unwrap_or_else(|| setting.users_shell());
        let reading =
            self.agent.reads_through_shell().then(|| shell::recognise(&script.text, syntax));
        self.reading = reading.flatten().map(Box::new);
        let call = call.subject(script.text).only_reads(self.reading.is_some());
        match &mut self.reading {
            Some(reading) => {
                reading.targets.drain(..).fold(call.category(reading.category), Call::target)
            }
            None => call.category(Category::Command),
        }
    }

    fn asking(&mut self, call: Call, list: Json) -> Call {
        self.questions = questions::asked(list);
        match &self.questions[..] {
            [only] if only.text.is_empty() => call.subject(arguments::brief(list)),
            asked => questions::asking(call, asked),
        }
    }

    fn change(&mut self, mut call: Call, arguments: &Arguments, cx: &Context) -> Call {
        if let Some(path) = arguments.path() {
            call = self.at(call, &path, cx.setting);
            self.file = path.into_owned();
        }
        let (agent, path) = (self.agent, &self.file);
        let [old, new, edits, content] =
            [Argument::OldText, Argument::NewText, Argument::Edits, Argument::Content]
                .map(|it| arguments.get(it));
        match self.shape {
            Shape::Edit if edits.is_array() => call.diff(Diff::patch(
                path,
                cx.body(edits, move |edits| arguments::several_edits(agent, edits)),
            )),
            Shape::Edit if new.exists() => {
                let (old, new) = (cx.text_body(old), cx.text_body(new));
                let diff = Diff::excerpt(path, old.clone(), new.clone());
                if !arguments.get(Argument::ReplaceAll).is_true() {
                    return call.diff(diff);
                }
                let replacement = Some(Replacement { old, new, everywhere: true });
                call.diff(Basis { replacement, ..Basis::default() }.under(diff))
            }
            Shape::Write if content.exists() => {
                let unchanged = cx.body(content, arguments::as_unchanged);
                let content = cx.text_body(content);
                let after = Some(content.clone());
                let basis = Basis { after, fidelity: Fidelity::Unusable, ..Basis::default() };
                self.overwriting = Some(basis.under(Diff::patch(path, unchanged)));
                call.diff(Diff::between(path, "", content))
            }
            _ => call,
        }
    }

    fn shell(&mut self, call: Call, arguments: &Arguments, setting: &Setting) -> Call {
        let (command, commands) =
            (arguments.get(Argument::Command), arguments.get(Argument::Commands));
        let words: Vec<String> =
            command.items().iter().map(|word| word.text().into_owned()).collect();
        if let Some(shell) = arguments.get(Argument::Shell).string() {
            self.syntax = Some(shell::Syntax::of(&shell));
        }
        let script = match words.as_slice() {
            [] if !command.exists() && !commands.is_empty() => {
                let lines: Vec<_> = commands.items().into_iter().map(Json::scalar).collect();
                Script { text: lines.join("\n"), syntax: None }
            }
            [] if !command.is_string() => return call,
            [] if self.agent.wraps_commands() => Script::of_line(&command.text()),
            [] => Script { text: command.text().into_owned(), syntax: None },
            [program, patch] if program == "apply_patch" => return self.patching(call, patch),
            words => Script::of_words(words),
        };
        match patch::in_command(&script.text) {
            Some(patch) if self.agent.wraps_commands() => self.patching(call, patch),
            _ => self.running(call, script, setting),
        }
    }

    fn patching(&mut self, call: Call, patch: &str) -> Call {
        *self = Self::new(self.agent, "Edit", Shape::Patch);
        patch::describe(self.named(call), patch)
    }
}

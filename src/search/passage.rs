//! The texts of a block that a search looks at, each with what it is.

use clap::ValueEnum;
use toolfold_core::{
    Block, BlockKind, CallResult, CallView, Category, Status,
    internal::{listed_arguments, shown_result},
};

/// The name that every agent's shell tool is drawn with.
const SHELL: &str = "Shell";

/// What `--in` chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Part {
    Prompts,
    Answers,
    Thoughts,
    Commands,
    Output,
    Edits,
    Reads,
    Failures,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Prompt,
    Answer,
    Thought,
    Plan,
    Notice,
    Error,
    Command,
    /// What a call is about that is neither a command, an edit nor a read.
    Call,
    Output,
    Edit,
    Read,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Prompt => "prompt",
            Self::Answer => "answer",
            Self::Thought => "thought",
            Self::Plan => "plan",
            Self::Notice => "notice",
            Self::Error => "error",
            Self::Command => "command",
            Self::Call => "call",
            Self::Output => "output",
            Self::Edit => "edit",
            Self::Read => "read",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub kind: Kind,
    pub call: Option<CallView<'a>>,
    pub is_in_subagent: bool,
}

impl Place<'_> {
    pub fn is_failure(&self) -> bool {
        self.kind == Kind::Error || self.call.is_some_and(|call| call.status() == Status::Failed)
    }

    pub fn is_in(&self, part: Part) -> bool {
        match part {
            Part::Prompts => self.kind == Kind::Prompt,
            Part::Answers => self.kind == Kind::Answer,
            Part::Thoughts => self.kind == Kind::Thought,
            Part::Commands => self.kind == Kind::Command,
            Part::Output => self.kind == Kind::Output,
            Part::Edits => self.kind == Kind::Edit,
            Part::Reads => self.kind == Kind::Read,
            Part::Failures => self.is_failure(),
        }
    }
}

type Visit<'v> = &'v mut dyn FnMut(Place, &str);

/// Gives `visit` the block's texts, in the order in which they are drawn.
pub fn walk(block: &Block, is_in_subagent: bool, visit: Visit) {
    let kind = match block.kind() {
        // A subagent's prompt is not the user's.
        BlockKind::Prompt | BlockKind::Interjection if is_in_subagent => Kind::Call,
        BlockKind::Prompt | BlockKind::Interjection => Kind::Prompt,
        BlockKind::Prose => Kind::Answer,
        BlockKind::Thought => Kind::Thought,
        BlockKind::Plan => Kind::Plan,
        BlockKind::Error => Kind::Error,
        BlockKind::Recap => return,
        _ => Kind::Notice,
    };
    let place = Place { kind, call: None, is_in_subagent };
    let Some(group) = block.group() else { return visit(place, &block.text()) };
    group.thoughts().for_each(|text| visit(Place { kind: Kind::Thought, ..place }, text));
    group.labels().for_each(|text| visit(place, text));
    group.calls().for_each(|call| walk_call(call, is_in_subagent, visit));
}

fn without_key(line: &str) -> &str {
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    line.split_once(':')
        .filter(|(key, rest)| is_key(key) && !rest.starts_with('/'))
        .map_or(line, |(_, value)| value.trim_start())
}

fn walk_call(call: CallView, is_in_subagent: bool, visit: Visit) {
    let place = |kind| Place { kind, call: Some(call), is_in_subagent };
    let (about, result) = match call.category() {
        Category::Read | Category::Search | Category::List => (Kind::Read, Kind::Read),
        Category::Edit | Category::Write => (Kind::Edit, Kind::Output),
        Category::Command => (Kind::Command, Kind::Output),
        _ => (Kind::Call, Kind::Output),
    };
    // A command that only reads is still a command.
    let is_shell = call.name() == Some(SHELL);
    let subject = call.subject().unwrap_or_default();
    visit(place(if is_shell { Kind::Command } else { about }), subject);
    let is_news = |path: &&str| !subject.contains(path);
    let changed =
        call.diffs().iter().flat_map(|diff| [Some(diff.path()), diff.new_path()]).flatten();
    let targets = call.targets().filter(|_| call.diffs().is_empty());
    targets.filter(is_news).for_each(|target| visit(place(about), target));
    changed.filter(is_news).for_each(|path| visit(place(Kind::Edit), path));
    for text in call.diffs().iter().filter_map(|diff| diff.text()) {
        visit(place(Kind::Edit), &text);
    }
    if let Some(arguments) = (about == Kind::Call).then(|| listed_arguments(call)).flatten() {
        arguments
            .lines()
            .map(without_key)
            .filter(is_news)
            .for_each(|value| visit(place(about), value));
    }
    call.subagent().iter().for_each(|block| walk(block, true, visit));
    let only_confirms = about == Kind::Edit && call.status() == Status::Succeeded;
    match call.result().filter(|_| !only_confirms) {
        Some(CallResult::Output(_)) => visit(place(result), &shown_result(call)),
        Some(CallResult::Answer(text)) => visit(place(Kind::Answer), &text),
        Some(CallResult::Plan(_)) => visit(place(Kind::Plan), &shown_result(call)),
        _ => {}
    }
}

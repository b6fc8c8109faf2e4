//! The texts of a block that a search looks at, each with what it is.

use clap::ValueEnum;
use toolfold_core::{Block, BlockKind, CallResult, CallView, Category, Status};

/// The name that every agent's shell tool is drawn with.
const SHELL: &str = "Shell";

/// What `--in` chooses from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SearchScope {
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
pub enum PassageKind {
    Title,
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

impl PassageKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Title => "title",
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
pub struct Passage<'a> {
    pub kind: PassageKind,
    pub call: Option<CallView<'a>>,
    pub is_in_subagent: bool,
}

impl Passage<'_> {
    pub fn is_failure(&self) -> bool {
        self.kind == PassageKind::Error
            || self.call.is_some_and(|call| call.status() == Status::Failed)
    }

    /// Whether it is the title, or something that the user or the main agent said.
    pub fn is_said(&self) -> bool {
        !self.is_in_subagent
            && matches!(self.kind, PassageKind::Title | PassageKind::Prompt | PassageKind::Answer)
    }

    pub fn is_in(&self, part: SearchScope) -> bool {
        match part {
            SearchScope::Prompts => self.kind == PassageKind::Prompt,
            SearchScope::Answers => self.kind == PassageKind::Answer,
            SearchScope::Thoughts => self.kind == PassageKind::Thought,
            SearchScope::Commands => self.kind == PassageKind::Command,
            SearchScope::Output => self.kind == PassageKind::Output,
            SearchScope::Edits => self.kind == PassageKind::Edit,
            SearchScope::Reads => self.kind == PassageKind::Read,
            SearchScope::Failures => self.is_failure(),
        }
    }
}

type Visit<'v> = &'v mut dyn FnMut(Passage, &str);

/// Gives `visit` the block's texts, in the order in which they are drawn.
pub fn walk(block: &Block, is_in_subagent: bool, visit: Visit) {
    let kind = match block.kind() {
        // A subagent's prompt is not the user's.
        BlockKind::Prompt | BlockKind::Interjection if is_in_subagent => PassageKind::Call,
        BlockKind::Prompt | BlockKind::Interjection => PassageKind::Prompt,
        BlockKind::Prose => PassageKind::Answer,
        BlockKind::Thought => PassageKind::Thought,
        BlockKind::Plan => PassageKind::Plan,
        BlockKind::Error => PassageKind::Error,
        BlockKind::Recap => return,
        _ => PassageKind::Notice,
    };
    let passage = Passage { kind, call: None, is_in_subagent };
    let Some(group) = block.group() else { return visit(passage, &block.text()) };
    group
        .thoughts()
        .for_each(|text| visit(Passage { kind: PassageKind::Thought, ..passage }, text));
    group.labels().for_each(|text| visit(passage, text));
    group.calls().for_each(|call| walk_call(call, is_in_subagent, visit));
}

fn without_key(line: &str) -> &str {
    let is_key = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    line.split_once(':')
        .filter(|(key, rest)| is_key(key) && !rest.starts_with('/'))
        .map_or(line, |(_, value)| value.trim_start())
}

fn walk_call(call: CallView, is_in_subagent: bool, visit: Visit) {
    let passage = |kind| Passage { kind, call: Some(call), is_in_subagent };
    let (about, result) = match call.category() {
        Category::Read | Category::Search | Category::List => {
            (PassageKind::Read, PassageKind::Read)
        }
        Category::Edit | Category::Write => (PassageKind::Edit, PassageKind::Output),
        Category::Command => (PassageKind::Command, PassageKind::Output),
        _ => (PassageKind::Call, PassageKind::Output),
    };
    // A command that only reads is still a command.
    let is_shell = call.name() == Some(SHELL);
    let subject = call.subject().unwrap_or_default();
    visit(passage(if is_shell { PassageKind::Command } else { about }), subject);
    let is_news = |path: &&str| !subject.contains(path);
    let changed =
        call.diffs().iter().flat_map(|diff| [Some(diff.path()), diff.new_path()]).flatten();
    if call.diffs().is_empty() {
        call.targets().filter(is_news).for_each(|target| visit(passage(about), target));
    }
    changed.filter(is_news).for_each(|path| visit(passage(PassageKind::Edit), path));
    for text in call.diffs().iter().filter_map(|diff| diff.text()) {
        visit(passage(PassageKind::Edit), &text);
    }
    if about == PassageKind::Call
        && let Some(arguments) = call.arguments()
    {
        arguments
            .lines()
            .map(without_key)
            .filter(is_news)
            .for_each(|value| visit(passage(about), value));
    }
    call.subagent().iter().for_each(|block| walk(block, true, visit));
    // The result of an edit that went well only confirms it.
    if about == PassageKind::Edit && call.status() == Status::Succeeded {
        return;
    }
    match call.result() {
        Some(CallResult::Output(_)) => visit(passage(result), &call.result_text()),
        Some(CallResult::Answer(text)) => visit(passage(PassageKind::Answer), &text),
        Some(CallResult::Plan(_)) => visit(passage(PassageKind::Plan), &call.result_text()),
        _ => {}
    }
}

//! Reads a conversation back, for programs that search, sum up or export it instead of drawing it.
//!
//! [`Call`]'s setters own the plain names, so its getters are on a borrowed [`CallView`].

pub(crate) mod source;

use std::{
    borrow::Cow,
    sync::Arc,
    time::{Duration, SystemTime},
};

use crate::{
    Block, Body, Call, Category, Diff, Status, Step,
    model::{
        block::Content,
        call::{CallReply, Timing},
        counts::Counts,
    },
    rules::{
        fold::{self, Arrangement},
        summary::{Phrases, Tense},
    },
};

/// What a [`Block`] holds. [`Block::text`] gives its words, and [`Block::group`] its calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockKind {
    /// A message of the user that begins a turn.
    Prompt,
    /// A message that the user sent during a turn.
    Interjection,
    /// A part of a message of the agent, as Markdown.
    Prose,
    /// Thinking that led to no call. Other thinking belongs to its [`Group`].
    Thought,
    /// Calls that are drawn together.
    Group,
    /// The agent's plan.
    Plan,
    /// A label that came after its group had settled.
    Label,
    /// A remark, such as that the conversation was compacted.
    Notice,
    /// A failure outside any call.
    Error,
    /// The count that ends a turn.
    Recap,
}

impl Block {
    /// What the block holds.
    pub fn kind(&self) -> BlockKind {
        match self.content {
            Content::Prompt(_) => BlockKind::Prompt,
            Content::Interjection(_) => BlockKind::Interjection,
            Content::Prose(_) => BlockKind::Prose,
            Content::Thought(_) => BlockKind::Thought,
            Content::Group(_) => BlockKind::Group,
            Content::Plan(_) => BlockKind::Plan,
            Content::Label(..) => BlockKind::Label,
            Content::Notice(_) | Content::Summary(_) => BlockKind::Notice,
            Content::Error(_) | Content::NonFatalError(_) => BlockKind::Error,
            Content::Recap(..) => BlockKind::Recap,
        }
    }

    /// The block's calls as the rules arrange them, if it is a group. Loads no result.
    pub fn group(&self) -> Option<Group<'_>> {
        let Content::Group(calls) = &self.content else { return None };
        Some(Group { calls, arrangement: fold::arrange(calls) })
    }
}

/// The calls of a block, and which of them fold. Made by [`Block::group`].
///
/// A drawing has, from top to bottom, the [`thoughts`](Self::thoughts), the
/// [`summary`](Self::summary), the [`badge`](Self::badge), the [`labels`](Self::labels) and the
/// [`unfolded`](Self::unfolded) calls.
///
/// ```
/// use toolfold_core::{Call, Status, Transcript};
///
/// let mut transcript = Transcript::new();
/// let call = |id| Call::new(id).response("first").status(Status::Succeeded);
/// transcript.apply(call("1").name("Shell").subject("make"));
/// transcript.apply(call("2").name("ReadFile").target("a.rs"));
/// transcript.finish();
///
/// let blocks = transcript.take_settled();
/// let group = blocks[0].group().unwrap();
/// assert_eq!(group.summary().as_deref(), Some("Read 1 file"));
/// assert_eq!(group.unfolded().next().unwrap().subject(), Some("make"));
/// ```
#[derive(Clone, Debug)]
pub struct Group<'a> {
    calls: &'a [Arc<Call>],
    arrangement: Arrangement,
}

impl<'a> Group<'a> {
    /// Every call, in the order in which they were made.
    pub fn calls(&self) -> impl Iterator<Item = CallView<'a>> + use<'a> {
        self.calls.iter().map(|call| call.view())
    }

    /// The thinking that came before and between the calls.
    pub fn thoughts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.calls.iter().filter_map(|call| call.context.thought.as_deref())
    }

    /// The count of the folded calls, such as `Read 3 files`, if there are any. It is English
    /// for people to read, and may be reworded; programs count the [`folded`](Self::folded) calls.
    pub fn summary(&self) -> Option<String> {
        let folded = &self.arrangement.folded;
        let is_open = folded.iter().any(|call| call.state().is_open());
        let tense = if is_open { Tense::Present } else { Tense::Past };
        (!folded.is_empty()).then(|| Counts::of(folded).phrase(&Phrases::ENGLISH, tense))
    }

    /// The calls that the summary stands for.
    pub fn folded(&self) -> impl Iterator<Item = CallView<'_>> {
        self.arrangement.folded.iter().map(|call| call.view())
    }

    /// The count of the successful memory operations, such as `Recalled 2 memories`.
    pub fn badge(&self) -> Option<&str> {
        self.arrangement.badge.as_deref()
    }

    /// What the model wrote to label the calls.
    pub fn labels(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.calls.iter().flat_map(|call| &call.context.labels).map(String::as_str)
    }

    /// The calls that get a row each, in call order.
    pub fn unfolded(&self) -> impl Iterator<Item = CallView<'_>> {
        self.arrangement.single.iter().map(|call| call.view())
    }
}

impl Call {
    /// Reads the call back.
    pub fn view(&self) -> CallView<'_> {
        CallView(self)
    }
}

/// What is known of a call. Made by [`Call::view`] and by a [`Group`].
///
/// Its texts are as the agent gave them, and can hold control sequences. Only a
/// [`Row`](crate::Row) is safe to write to a terminal.
#[derive(Clone, Copy, Debug)]
pub struct CallView<'a>(pub(crate) &'a Call);

impl<'a> CallView<'a> {
    /// The call's id. A subagent's calls have ids of their own, which may repeat its parent's.
    pub fn id(self) -> &'a str {
        &self.0.id
    }

    /// The tool's display name.
    pub fn name(self) -> Option<&'a str> {
        self.0.request.name.as_deref()
    }

    /// The category that was set, or else that of the name.
    pub fn category(self) -> Category {
        self.0.kind()
    }

    /// The status as it is drawn: a non-zero exit code is a failure, whatever the agent said.
    pub fn status(self) -> Status {
        self.0.state()
    }

    /// A command's exit code.
    pub fn exit_code(self) -> Option<i64> {
        self.0.outcome.exit_code
    }

    /// A few words on how the call ended, such as `timed out`.
    pub fn reason(self) -> Option<&'a str> {
        self.0.outcome.reason.as_deref()
    }

    /// The command, URL or task.
    pub fn subject(self) -> Option<&'a str> {
        self.0.request.subject.as_deref()
    }

    /// The files, directories or patterns. In a block, paths are relative to the conversation's
    /// directory if they lie in it.
    pub fn targets(self) -> impl Iterator<Item = &'a str> {
        self.0.request.targets.iter().map(String::as_str)
    }

    /// All the arguments as readable text. Fetches them if they are lazy.
    pub fn arguments(self) -> Option<Cow<'a, str>> {
        self.0.request.arguments.as_ref().map(Body::text)
    }

    /// Whether the user started the call.
    pub fn is_by_user(self) -> bool {
        self.0.request.by_user
    }

    /// When the call began, if the input has [time stamps](crate::Event::Time).
    pub fn started_at(self) -> Option<SystemTime> {
        self.0.times.stamp
    }

    /// How long the call ran, if it has ended and that is known.
    pub fn duration(self) -> Option<Duration> {
        self.0.times.duration.filter(|time| self.started_at().is_some() || !time.is_zero())
    }

    /// Whether this is the late result of a call that stands in an earlier block.
    pub fn is_continuation(self) -> bool {
        self.0.context.timing == Timing::Late
    }

    /// The result as plain text: without colours, and with progress bars resolved. It is empty for
    /// an image. Fetches a lazy result, even a hidden one.
    pub fn result_text(self) -> String {
        let mut text = String::new();
        source::of_reply(self.0, &mut text);
        text
    }

    /// What the call gave back, apart from its diffs. Fetches a lazy result, even a hidden one.
    pub fn result(self) -> Option<CallResult<'a>> {
        Some(match self.0.outcome.reply.as_ref()? {
            CallReply::Output(body) | CallReply::More(body) => CallResult::Output(body.text()),
            CallReply::Answer(body) => CallResult::Answer(body.text()),
            CallReply::Image(description) => CallResult::Image(description),
            CallReply::Plan(plan) => CallResult::Plan(&plan.steps),
        })
    }

    /// Whether the rules hide the result, as they do for a read that succeeded.
    pub fn hides_result(self) -> bool {
        fold::hides_result(self.0)
    }

    /// The changes that the call made. If it failed or was stopped, they are only what it meant
    /// to change, unless it is a command that ran.
    pub fn diffs(self) -> &'a [Diff] {
        &self.0.outcome.diffs
    }

    /// The conversation of the subagent that the call ran. Empty for any other call.
    pub fn subagent(self) -> Vec<Block> {
        self.0.conversation.as_ref().map_or_else(Vec::new, |conversation| conversation.blocks())
    }
}

/// What a call gave back.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallResult<'a> {
    /// Text, which may hold colours and progress bars.
    Output(Cow<'a, str>),
    /// Markdown.
    Answer(Cow<'a, str>),
    /// The description of an image, such as `image/png`.
    Image(&'a str),
    /// A whole to-do list.
    Plan(&'a [Step]),
}

/// The files that a call has changed or, while it is open, is about to change.
pub fn touched_files(CallView(call): CallView) -> Vec<String> {
    let changes = if call.state().is_open() { call.intended_changes() } else { call.changes() };
    let paths = changes.iter().flat_map(|diff| [Some(diff.path()), diff.new_path()]);
    paths.flatten().map(str::to_owned).collect()
}

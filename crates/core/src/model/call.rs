//! A tool call, and the ways to describe one.

mod facts;
mod update;

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use crate::{Body, Category, Diff, Status, Step, Transcript, model::plan::Plan, recent::hash};

/// The subject of a call of which the input has only the result.
pub const UNKNOWN_START: &str = "(its start is not in the input)";

/// Enough of an id to tell the calls of one block apart. A short id is its own short form.
pub(crate) fn short_id(id: &str) -> String {
    if id.len() <= 8 { id.to_owned() } else { format!("{:08x}", hash(id) as u32) }
}

/// What a call gave back, apart from diffs.
#[derive(Clone, Debug)]
pub(crate) enum CallReply {
    Output(Body),
    /// Output to add to what is there.
    More(Body),
    Answer(Body),
    Image(String),
    Plan(Box<Plan>),
}

/// A tool call, or an update to one: only what is set replaces what an earlier update said.
///
/// ```
/// use toolfold_core::{Call, Layout, Status};
///
/// // A non-zero exit code is a failure, whatever the agent says.
/// let call = Call::new("1").name("Shell").subject("make").status(Status::Succeeded).exit_code(2);
/// assert_eq!(Layout::new(80).group([call])[0].text(), "✗ Shell make  exit 2");
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Call {
    pub(crate) id: String,
    pub(crate) response: Option<u64>,
    pub(crate) request: CallRequest,
    pub(crate) outcome: CallOutcome,
    pub(crate) file: FileEvidence,
    pub(crate) times: CallTimes,
    pub(crate) context: CallContext,
    pub(crate) conversation: Option<Box<Transcript>>,
}

/// What was asked for.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallRequest {
    pub name: Option<String>,
    pub category: Option<Category>,
    pub only_reads: Option<bool>,
    pub subject: Option<String>,
    pub targets: Vec<String>,
    pub arguments: Option<Body>,
    pub directory: Option<String>,
    pub memory: bool,
    pub by_user: bool,
}

/// What came of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallOutcome {
    pub status: Option<Status>,
    pub exit_code: Option<i64>,
    pub lacks_exit_code: bool,
    /// Whether it was reported as a success, and only its output tells otherwise.
    pub is_failed_by_output: bool,
    pub reason: Option<String>,
    pub reply: Option<CallReply>,
    pub diffs: Vec<Diff>,
}

/// What it shows of its file, for the net change. See [`CallDetails`].
#[derive(Clone, Debug, Default)]
pub(crate) struct FileEvidence {
    pub excerpt: Option<Body>,
    pub is_excerpt_whole: bool,
    pub creates: bool,
    pub may_create: bool,
    pub is_undone: bool,
    pub subagent_work: Option<SubagentWork>,
    /// The conversation's directory when the call named its files.
    pub base: Option<Arc<str>>,
}

/// What a log tells of a subagent's edits, beside its calls. Of two, the later variant counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SubagentWork {
    /// The calls that are shown are only its latest.
    PartlyShown,
    /// It has no tool that edits.
    OnlyReads,
    /// Its agent has counted them.
    Counted {
        /// The calls of tools that edit.
        edits: usize,
        /// The lines that they added, and those that they removed.
        lines: [usize; 2],
    },
    /// It was taken up again, and all of its log stands under its first call.
    ShownEarlier,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CallTimes {
    /// When it began: by the caller's clock, and by the input's time stamps.
    pub started: Duration,
    pub stamp: Option<SystemTime>,
    pub duration: Option<Duration>,
}

/// How it stands among the things that are drawn around it.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallContext {
    pub focused: Option<bool>,
    pub labels: Vec<String>,
    /// The thinking that came just before the call.
    pub thought: Option<String>,
    pub timing: Timing,
    /// For a command in the background: the output that was drawn with its start.
    pub first_output: Option<FirstOutput>,
    /// Whether it is drawn as running while it is in the background.
    pub awaits_end: bool,
    /// Whether the caller draws it, as an approval.
    pub is_drawn_apart: bool,
}

/// What a command had printed when it went to the background.
#[derive(Clone, Debug)]
pub(crate) enum FirstOutput {
    /// Its later block need not repeat this.
    Harmless(Body),
    /// It must not pass for a success, even if its end is never told.
    NamesError,
}

/// What only toolfold's own decoders say of a call.
pub trait CallDetails {
    /// Exact lines of the file that it read, without line numbers or anything else added.
    fn excerpt(self, excerpt: Body) -> Self;
    /// The same, if that is all of the file.
    fn whole_file(self, text: Body) -> Self;
    /// Where its command runs.
    fn directory(self, directory: impl Into<String>) -> Self;
    /// Says that the file which it writes turned out to be new.
    fn creates(self) -> Self;
    /// Says that its agent never tells whether the file which it writes is new.
    fn may_create(self) -> Self;
    /// Says that its success only means that its command ran.
    fn lacks_exit_code(self) -> Self;
    /// Says that in the background it is to be drawn as running, since its end will be told.
    fn awaits_end(self) -> Self;
    /// Says that its agent has since restored the files that it changed.
    fn undone(self) -> Self;
    /// What is known of the edits of the subagent that it runs.
    fn subagent_work(self, work: SubagentWork) -> Self;
}

impl CallDetails for Call {
    fn excerpt(mut self, excerpt: Body) -> Self {
        self.file.excerpt = Some(excerpt);
        self
    }

    fn whole_file(mut self, text: Body) -> Self {
        self.file.is_excerpt_whole = true;
        self.excerpt(text)
    }

    fn directory(mut self, directory: impl Into<String>) -> Self {
        self.request.directory = Some(directory.into());
        self
    }

    fn creates(mut self) -> Self {
        self.file.creates = true;
        self
    }

    fn may_create(mut self) -> Self {
        self.file.may_create = true;
        self
    }

    fn lacks_exit_code(mut self) -> Self {
        self.outcome.lacks_exit_code = true;
        self
    }

    fn awaits_end(mut self) -> Self {
        self.context.awaits_end = true;
        self
    }

    fn undone(mut self) -> Self {
        self.file.is_undone = true;
        self
    }

    fn subagent_work(mut self, work: SubagentWork) -> Self {
        self.file.subagent_work = Some(work);
        self
    }
}

/// Whether a call is drawn apart from the time when it happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Timing {
    #[default]
    InPlace,
    /// Still running when its group had to settle.
    Overdue,
    /// The result of a call that was drawn earlier.
    Late,
}

impl Call {
    /// A pending call, or an empty update.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// The model response that made the call. Calls of one response form a group. Without it,
    /// calls that are in flight together do.
    pub fn response(mut self, id: &str) -> Self {
        self.response = Some(hash(id));
        self
    }

    /// The tool's display name. It also sets the category, by [`Category::of`].
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.request.name = Some(name.into());
        self
    }

    /// The category, where the name does not tell it.
    pub fn category(mut self, category: Category) -> Self {
        self.request.category = Some(category);
        self
    }

    /// Whether this command provably only reads, as `git status` does. It then folds like a read
    /// but counts as a command, and the summary names its targets. Other categories ignore this.
    ///
    /// ```
    /// use toolfold_core::{Call, Layout, Status};
    ///
    /// let call = Call::new("1").name("Shell").subject("git status -s").target("git status");
    /// let rows = Layout::new(80).group([call.only_reads(true).status(Status::Succeeded)]);
    /// assert_eq!(rows[0].text(), "✓ Ran 1 command  git status");
    /// ```
    pub fn only_reads(mut self, only_reads: bool) -> Self {
        self.request.only_reads = Some(only_reads);
        self
    }

    /// What follows the name on the call's row: a command, a URL, a task. The default is the targets.
    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.request.subject = Some(subject.into());
        self
    }

    /// Adds a file, directory or pattern that the call works on. Summaries count and name these.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.request.targets.push(target.into());
        self
    }

    /// All the arguments as readable text, shown when the call is opened.
    pub fn arguments(mut self, arguments: impl Into<Body>) -> Self {
        self.request.arguments = Some(arguments.into());
        self
    }

    /// Where the call stands. A later update cannot turn a failure or a refusal into a success.
    pub fn status(mut self, status: Status) -> Self {
        self.outcome.status = Some(status);
        self
    }

    /// A command's exit code.
    pub fn exit_code(mut self, code: i64) -> Self {
        self.outcome.exit_code = Some(code);
        self
    }

    /// A few words for the call's row on how it ended, such as `timed out`. They follow the exit
    /// code, if one is drawn, and do not change the status.
    pub fn reason(mut self, reason: impl Into<String>) -> Self {
        self.outcome.reason = Some(reason.into());
        self
    }

    /// How long the call ran. Without it, a [`Transcript`] times the call itself.
    pub fn duration(mut self, duration: Duration) -> Self {
        self.times.duration = Some(duration);
        self
    }

    /// The result as text, which may hold colours and progress bars.
    pub fn output(mut self, output: impl Into<Body>) -> Self {
        self.outcome.reply = Some(CallReply::Output(output.into()));
        self
    }

    /// Output to add to that of earlier updates.
    pub fn more_output(mut self, output: impl Into<String>) -> Self {
        self.set_reply(CallReply::More(output.into().into()));
        self
    }

    /// The result as Markdown, such as a subagent's answer.
    pub fn answer(mut self, markdown: impl Into<Body>) -> Self {
        self.outcome.reply = Some(CallReply::Answer(markdown.into()));
        self
    }

    /// The result is an image, described in a word or two such as `image/png`.
    pub fn image(mut self, description: impl Into<String>) -> Self {
        self.outcome.reply = Some(CallReply::Image(description.into()));
        self
    }

    /// The result is this to-do list.
    pub fn plan(mut self, steps: Vec<Step>) -> Self {
        self.outcome.reply = Some(CallReply::Plan(Box::new(Plan { steps, before: Vec::new() })));
        self
    }

    /// Adds a file that the call changes. Diffs are drawn in place of the output, unless the call
    /// fails or is stopped. A command's diffs are what it did change, so they follow its output
    /// even then, unless it was rejected.
    pub fn diff(mut self, diff: Diff) -> Self {
        self.outcome.diffs.push(diff);
        self
    }

    /// Marks the call as an operation on the agent's own memory.
    pub fn memory(mut self) -> Self {
        self.request.memory = true;
        self
    }

    /// Marks the call as started by the user, so that its output always shows.
    pub fn by_user(mut self) -> Self {
        self.request.by_user = true;
        self
    }

    /// Whether this is the focused shell, which may fill the live area.
    pub fn focused(mut self, focused: bool) -> Self {
        self.context.focused = Some(focused);
        self
    }

    /// Adds a model-written label for the call's group.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.context.labels.push(label.into());
        self
    }
}

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use crate::{
    Body, Category, Diff, Step, Transcript,
    model::{diff::FileStatus, plan::Plan},
    recent::hash,
};

/// Where a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Announced, and not yet running.
    Pending,
    /// Waiting for the user's approval.
    Waiting,
    /// Running.
    Running,
    /// Started in the background. It holds nothing back, and its result may come as a new block.
    Background,
    /// Ended well.
    Succeeded,
    /// Ended badly.
    Failed,
    /// Refused by the user or by a policy.
    Rejected,
    /// Interrupted by the user.
    Cancelled,
    /// Had no result when its turn ended.
    Unfinished,
}

impl Status {
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Waiting | Self::Running)
    }

    /// Drawn as `⊘`.
    pub(crate) fn is_stopped(self) -> bool {
        matches!(self, Self::Rejected | Self::Cancelled | Self::Unfinished)
    }

    pub(crate) fn is_final(self) -> bool {
        !self.is_open() && self != Self::Background
    }

    /// Agents misreport, so an update can only make a final status worse.
    fn then(self, update: Self) -> Self {
        match (self, update) {
            (Self::Succeeded, Self::Failed) => update,
            (Self::Succeeded | Self::Failed, Self::Rejected | Self::Cancelled) => update,
            _ if self.is_final() => self,
            (Self::Running | Self::Background, Self::Pending) => self,
            (Self::Background, Self::Running) => self,
            _ => update,
        }
    }
}

/// Enough of an id to tell the calls of one block apart. A short id is its own short form.
pub(crate) fn short_id(id: &str) -> String {
    if id.len() <= 8 { id.to_owned() } else { format!("{:08x}", hash(id) as u32) }
}

/// What a call gave back, apart from diffs.
#[derive(Clone, Debug)]
pub(crate) enum Reply {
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
    pub(crate) name: Option<String>,
    pub(crate) category: Option<Category>,
    pub(crate) only_reads: Option<bool>,
    pub(crate) subject: Option<String>,
    pub(crate) targets: Vec<String>,
    pub(crate) arguments: Option<Body>,
    pub(crate) status: Option<Status>,
    pub(crate) exit_code: Option<i64>,
    pub(crate) reason: Option<String>,
    pub(crate) reply: Option<Reply>,
    pub(crate) diffs: Vec<Diff>,
    pub(crate) memory: bool,
    pub(crate) by_user: bool,
    pub(crate) focused: Option<bool>,
    pub(crate) labels: Vec<String>,
    /// The thinking that came just before the call.
    pub(crate) thought: Option<String>,
    pub(crate) conversation: Option<Box<Transcript>>,
    /// See [`CallDetails`].
    pub(crate) excerpt: Option<Body>,
    pub(crate) is_excerpt_whole: bool,
    pub(crate) directory: Option<String>,
    pub(crate) creates: bool,
    pub(crate) may_create: bool,
    pub(crate) lacks_exit_code: bool,
    /// When it began: by the caller's clock, and by the input's time stamps.
    pub(crate) started: Duration,
    pub(crate) stamp: Option<SystemTime>,
    pub(crate) duration: Option<Duration>,
    pub(crate) timing: Timing,
    /// For a command in the background: the output that was drawn with its start.
    pub(crate) first_output: Option<FirstOutput>,
}

/// What a command had printed when it went to the background.
#[derive(Clone, Debug)]
pub(crate) enum FirstOutput {
    /// Its later block need not repeat this.
    Harmless(Body),
    /// It must not pass for a success, even if its end is never told.
    NamesError,
}

/// What only a digest needs to know of a call.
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
}

impl CallDetails for Call {
    fn excerpt(self, excerpt: Body) -> Self {
        Self { excerpt: Some(excerpt), ..self }
    }

    fn whole_file(self, text: Body) -> Self {
        Self { is_excerpt_whole: true, ..self.excerpt(text) }
    }

    fn may_create(self) -> Self {
        Self { may_create: true, ..self }
    }

    fn directory(self, directory: impl Into<String>) -> Self {
        Self { directory: Some(directory.into()), ..self }
    }

    fn creates(self) -> Self {
        Self { creates: true, ..self }
    }

    fn lacks_exit_code(self) -> Self {
        Self { lacks_exit_code: true, ..self }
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
        self.name = Some(name.into());
        self
    }

    /// The category, where the name does not tell it.
    pub fn category(mut self, category: Category) -> Self {
        self.category = Some(category);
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
        self.only_reads = Some(only_reads);
        self
    }

    /// What follows the name on the call's row: a command, a URL, a task. The default is the targets.
    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// Adds a file, directory or pattern that the call works on. Summaries count and name these.
    pub fn target(mut self, target: impl Into<String>) -> Self {
        self.targets.push(target.into());
        self
    }

    /// All the arguments as readable text, shown when the call is opened.
    pub fn arguments(mut self, arguments: impl Into<Body>) -> Self {
        self.arguments = Some(arguments.into());
        self
    }

    /// Where the call stands. A later update cannot turn a failure or a refusal into a success.
    pub fn status(mut self, status: Status) -> Self {
        self.status = Some(status);
        self
    }

    /// A command's exit code.
    pub fn exit_code(mut self, code: i64) -> Self {
        self.exit_code = Some(code);
        self
    }

    /// A few words for the call's row on how it ended, such as `timed out`. They follow the exit
    /// code, if one is drawn, and do not change the status.
    pub fn reason(mut self, reason: impl Into<String>) -> Self {
        self.reason = Some(reason.into());
        self
    }

    /// How long the call ran. Without it, a [`Transcript`] times the call itself.
    pub fn duration(mut self, duration: Duration) -> Self {
        self.duration = Some(duration);
        self
    }

    /// The result as text, which may hold colours and progress bars.
    pub fn output(mut self, output: impl Into<Body>) -> Self {
        self.reply = Some(Reply::Output(output.into()));
        self
    }

    /// Output to add to that of earlier updates.
    pub fn more_output(mut self, output: impl Into<String>) -> Self {
        self.set_reply(Reply::More(output.into().into()));
        self
    }

    /// The result as Markdown, such as a subagent's answer.
    pub fn answer(mut self, markdown: impl Into<Body>) -> Self {
        self.reply = Some(Reply::Answer(markdown.into()));
        self
    }

    /// The result is an image, described in a word or two such as `image/png`.
    pub fn image(mut self, description: impl Into<String>) -> Self {
        self.reply = Some(Reply::Image(description.into()));
        self
    }

    /// The result is this to-do list.
    pub fn plan(mut self, steps: Vec<Step>) -> Self {
        self.reply = Some(Reply::Plan(Box::new(Plan { steps, before: Vec::new() })));
        self
    }

    /// Adds a file that the call changes. Diffs are drawn in place of the output, unless the call
    /// fails or is stopped. A command's diffs are what it did change, so they follow its output
    /// even then, unless it was rejected.
    pub fn diff(mut self, diff: Diff) -> Self {
        self.diffs.push(diff);
        self
    }

    /// Marks the call as an operation on the agent's own memory.
    pub fn memory(mut self) -> Self {
        self.memory = true;
        self
    }

    /// Marks the call as started by the user, so that its output always shows.
    pub fn by_user(mut self) -> Self {
        self.by_user = true;
        self
    }

    /// Whether this is the focused shell, which may fill the live area.
    pub fn focused(mut self, focused: bool) -> Self {
        self.focused = Some(focused);
        self
    }

    /// Adds a model-written label for the call's group.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.labels.push(label.into());
        self
    }

    pub(crate) fn kind(&self) -> Category {
        self.category.unwrap_or_else(|| self.name.as_deref().map_or(Category::Other, Category::of))
    }

    /// R1: whether the call only gathers information.
    pub(crate) fn folds(&self) -> bool {
        match self.kind() {
            Category::Command => self.only_reads == Some(true),
            category => category.folds(),
        }
    }

    /// The status that is drawn: a non-zero exit code is a failure, whatever the agent said.
    pub(crate) fn state(&self) -> Status {
        match self.status.unwrap_or(Status::Pending) {
            Status::Succeeded if self.exit_code.is_some_and(|code| code != 0) => Status::Failed,
            status => status,
        }
    }

    /// The files that a command changed. Unlike an edit's, they have changed even if it failed.
    pub(crate) fn changed_by_command(&self) -> &[Diff] {
        let has_run = !matches!(self.state(), Status::Pending | Status::Waiting | Status::Rejected);
        if has_run && self.kind() == Category::Command { &self.diffs } else { &[] }
    }

    pub(crate) fn is_focused(&self) -> bool {
        self.focused == Some(true) && self.state().is_open()
    }

    pub(crate) fn set_status(&mut self, update: Status) {
        self.status = Some(self.state().then(update));
    }

    fn set_reply(&mut self, update: Reply) {
        match (&mut self.reply, update) {
            (Some(Reply::Output(body) | Reply::More(body)), Reply::More(more)) => {
                body.append(&more.text())
            }
            (reply, update) => *reply = Some(update),
        }
    }

    pub(crate) fn merge(&mut self, update: Self) {
        fn replace<T>(old: &mut Option<T>, new: Option<T>) {
            if new.is_some() {
                *old = new;
            }
        }
        // A category that was set for the old name does not hold for a new one.
        if update.name.is_some() && update.name != self.name {
            self.category = None;
        }
        replace(&mut self.name, update.name);
        replace(&mut self.category, update.category);
        replace(&mut self.only_reads, update.only_reads);
        replace(&mut self.reason, update.reason);
        replace(&mut self.subject, update.subject);
        replace(&mut self.arguments, update.arguments);
        replace(&mut self.exit_code, update.exit_code);
        replace(&mut self.excerpt, update.excerpt);
        replace(&mut self.directory, update.directory);
        replace(&mut self.duration, update.duration);
        replace(&mut self.focused, update.focused);
        self.response = self.response.or(update.response);
        if !update.targets.is_empty() {
            self.targets = update.targets;
        }
        if !update.diffs.is_empty() {
            let earlier = std::mem::replace(&mut self.diffs, update.diffs);
            if let ([earlier], [diff]) = (&earlier[..], &mut self.diffs[..]) {
                diff.inherit(earlier);
            }
        }
        if let ([diff], true) = (&mut self.diffs[..], update.creates) {
            diff.status = FileStatus::Created;
        }
        if let Some(status) = update.status {
            self.set_status(status);
        }
        if let Some(reply) = update.reply {
            self.set_reply(reply);
        }
        self.lacks_exit_code |= update.lacks_exit_code;
        self.is_excerpt_whole |= update.is_excerpt_whole;
        self.may_create |= update.may_create;
        self.memory |= update.memory;
        self.by_user |= update.by_user;
        self.labels.extend(update.labels);
    }

    /// The call without its result, for a later block that continues it.
    pub(crate) fn continuation(&self) -> Self {
        Self {
            id: self.id.clone(),
            name: self.name.clone(),
            category: self.category,
            only_reads: self.only_reads,
            subject: self.subject.clone(),
            targets: self.targets.clone(),
            status: self.status,
            by_user: self.by_user,
            started: self.started,
            stamp: self.stamp,
            directory: self.directory.clone(),
            timing: Timing::Late,
            ..Self::default()
        }
    }

    pub(crate) fn restarted(&self) -> Self {
        Self { status: None, timing: Timing::InPlace, ..self.continuation() }
    }

    /// The calls that this subagent made itself.
    pub(crate) fn children(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.conversation.iter().flat_map(|conversation| conversation.calls())
    }

    /// Whether this call, or one that it made at any depth, waits for approval.
    pub(crate) fn holds_waiting(&self) -> bool {
        self.state() == Status::Waiting
            || self.conversation.as_ref().is_some_and(|subagent| subagent.holds_waiting())
    }

    pub(crate) fn stop_caching(&self) {
        self.diffs.iter().for_each(Diff::stop_caching);
        self.children().for_each(|child| child.stop_caching());
    }

    /// Whether `test` holds for this call or for one that it made, at any depth.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}

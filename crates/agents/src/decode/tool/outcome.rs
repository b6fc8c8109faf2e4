//! What a call's result says once the agent's wrappers and misreports are seen through.

use std::borrow::Cow;

use toolfold_core::{Body, Diff, Status, internal::SubagentWork};

use super::questions::UserAnswer;
use crate::{decode::markup, json::Json};

#[derive(Clone, Debug, Default)]
pub enum Reply {
    #[default]
    Nothing,
    Output(Body),
    Answer(Body),
    Image(String),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Option<Status>,
    pub exit_code: Option<i64>,
    /// A few words on how it ended, such as `timed out`.
    pub reason: Option<String>,
    pub reply: Reply,
    pub diffs: Vec<Diff>,
    /// What was asked as a read turned out to be a directory.
    pub is_listing: bool,
    /// A write replaced a file that existed.
    pub overwrote: bool,
    /// A write made a file that did not.
    pub created: bool,
    /// The form reports a command as a success whatever its exit code.
    pub lacks_exit_code: bool,
    /// Exact lines of the file that was read.
    pub excerpt: Option<Body>,
    pub subagent_work: Option<SubagentWork>,
    /// A program in a command that only reads has complained.
    pub has_complaint: bool,
    pub answers: Vec<UserAnswer>,
}

impl Outcome {
    pub fn of(status: Status) -> Self {
        Self { status: Some(status), ..Self::default() }
    }

    pub fn is(&self, status: Status) -> bool {
        self.status == Some(status)
    }

    /// Makes it a failure, unless it was stopped.
    pub fn fail(&mut self, reason: impl Into<String>) {
        if self.is(Status::Succeeded) || self.is(Status::Failed) {
            (self.status, self.reason) = (Some(Status::Failed), Some(reason.into()));
        }
    }

    /// `signal` is a name or a number. Zero is none.
    pub fn killed_by(&mut self, signal: &str) {
        match signal.parse::<u32>() {
            Ok(0) => {}
            Ok(number) => self.fail(format!("killed by signal {number}")),
            Err(_) if signal.is_empty() || signal == "(none)" => {}
            Err(_) => self.fail(format!("killed by {}", markup::one_line(signal))),
        }
    }

    /// Replaces the reply, unless the call was refused or sent to the background, when there is none.
    pub fn show(&mut self, reply: Reply) {
        if !matches!(self.status, Some(Status::Rejected | Status::Background)) {
            self.reply = reply;
        }
    }
}

/// A result as the model got it: a string or content blocks. Most results are never drawn, so
/// look at its two ends rather than at the whole.
pub struct ResultText<'a> {
    pub(super) whole: Json<'a>,
    pub(super) first: Json<'a>,
    pub(super) last: Json<'a>,
    /// Whether a code fence encloses it that is no part of it.
    pub(super) is_fenced: bool,
}

impl<'a> ResultText<'a> {
    pub fn head(&self) -> Cow<'a, str> {
        let head = self.first.head();
        if self.is_fenced { markup::unfenced(&head).to_owned().into() } else { head }
    }

    pub fn tail(&self) -> Cow<'a, str> {
        self.last.tail()
    }

    pub fn whole(&self) -> String {
        whole_text(self.whole, self.is_fenced)
    }
}

pub(super) fn whole_text(result: Json, is_fenced: bool) -> String {
    let text = markup::plain(result);
    if is_fenced { markup::unfenced(&text).to_owned() } else { text }
}

/// What is left of a result once the agent's wording in it has been understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Output,
    /// Output in which the agent has no words of its own, whatever it looks like.
    Verbatim,
    Nothing,
}

/// The status for the first of `wordings` with which `text` begins.
pub fn status_by_start(text: &str, wordings: &[(&str, Status)]) -> Option<Status> {
    wordings.iter().find(|wording| text.starts_with(wording.0)).map(|wording| wording.1)
}

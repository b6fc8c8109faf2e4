//! What a call's result says once the agent's wrappers and misreports are seen through.

use std::borrow::Cow;

use toolfold_core::{Body, Diff, Status};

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
    pub reply: Reply,
    pub diffs: Vec<Diff>,
    /// What was asked as a read turned out to be a directory.
    pub is_listing: bool,
}

impl Outcome {
    pub fn of(status: Status) -> Self {
        Self { status: Some(status), ..Self::default() }
    }

    pub fn is(&self, status: Status) -> bool {
        self.status == Some(status)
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
}

impl<'a> ResultText<'a> {
    pub fn head(&self) -> Cow<'a, str> {
        self.first.head()
    }

    pub fn tail(&self) -> Cow<'a, str> {
        self.last.tail()
    }

    pub fn whole(&self) -> String {
        markup::plain(self.whole)
    }
}

/// What is left of a result once the agent's wording in it has been understood.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rest {
    Output,
    Nothing,
}

/// The status for the first of `wordings` with which `text` begins.
pub fn status_by_start(text: &str, wordings: &[(&str, Status)]) -> Option<Status> {
    wordings.iter().find(|wording| text.starts_with(wording.0)).map(|wording| wording.1)
}

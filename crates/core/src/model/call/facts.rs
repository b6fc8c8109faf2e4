//! What a call is and did. Every command takes these from here, so that none can disagree.

use std::{borrow::Cow, sync::Arc};

use super::CallReply;
use crate::{Body, Call, Category, Diff, Status};

impl Call {
    pub(crate) fn kind(&self) -> Category {
        self.request
            .category
            .unwrap_or_else(|| self.request.name.as_deref().map_or(Category::Other, Category::of))
    }

    /// R1: whether the call only gathers information.
    pub(crate) fn folds(&self) -> bool {
        match self.kind() {
            Category::Command => self.request.only_reads == Some(true),
            category => category.folds(),
        }
    }

    /// The status that is drawn: a non-zero exit code is a failure, whatever the agent said.
    pub(crate) fn state(&self) -> Status {
        match self.outcome.status.unwrap_or(Status::Pending) {
            Status::Succeeded if self.outcome.exit_code.is_some_and(|code| code != 0) => {
                Status::Failed
            }
            status => status,
        }
    }

    /// The changes that did happen. A command's have, even if it then failed.
    pub(crate) fn changes(&self) -> Cow<'_, [Diff]> {
        match (self.kind(), self.state()) {
            _ if self.file.is_undone => Cow::default(),
            (_, Status::Pending | Status::Waiting | Status::Rejected) => Cow::default(),
            (Category::Command, _) | (_, Status::Succeeded) => self.intended_changes(),
            _ => Cow::default(),
        }
    }

    /// Its diffs. An edit without any has one that only names each file.
    pub(crate) fn intended_changes(&self) -> Cow<'_, [Diff]> {
        if self.kind().edits() && self.outcome.diffs.is_empty() {
            self.request.targets.iter().map(|path| Diff::patch(path, "")).collect()
        } else {
            self.outcome.diffs[..].into()
        }
    }

    /// The result, if it is plain text.
    pub(crate) fn output_body(&self) -> Option<&Body> {
        match &self.outcome.reply {
            Some(CallReply::Output(body) | CallReply::More(body)) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn is_focused(&self) -> bool {
        self.context.focused == Some(true) && self.state().is_open()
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
        self.outcome.diffs.iter().for_each(Diff::stop_caching);
        self.children().for_each(|child| child.stop_caching());
    }

    /// Whether `test` holds for this call or for one that it made, at any depth.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}

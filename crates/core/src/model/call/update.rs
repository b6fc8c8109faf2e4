//! How an update changes a call.

use super::{CallContext, CallOutcome, CallReply, CallRequest, CallTimes, Timing};
use crate::{Call, Status, model::diff::FileStatus};

impl Call {
    pub(crate) fn set_status(&mut self, update: Status) {
        self.outcome.status = Some(self.state().then(update));
    }

    pub(super) fn set_reply(&mut self, update: CallReply) {
        match (&mut self.outcome.reply, update) {
            (Some(CallReply::Output(body) | CallReply::More(body)), CallReply::More(more)) => {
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
        if update.request.name.is_some() && update.request.name != self.request.name {
            self.request.category = None;
        }
        replace(&mut self.request.name, update.request.name);
        replace(&mut self.request.category, update.request.category);
        replace(&mut self.request.only_reads, update.request.only_reads);
        replace(&mut self.outcome.reason, update.outcome.reason);
        replace(&mut self.request.subject, update.request.subject);
        replace(&mut self.request.arguments, update.request.arguments);
        replace(&mut self.outcome.exit_code, update.outcome.exit_code);
        replace(&mut self.file.excerpt, update.file.excerpt);
        replace(&mut self.request.directory, update.request.directory);
        replace(&mut self.times.duration, update.times.duration);
        replace(&mut self.context.focused, update.context.focused);
        self.response = self.response.or(update.response);
        let names_files = !update.request.targets.is_empty() || !update.outcome.diffs.is_empty();
        if names_files || self.file.base.is_none() {
            replace(&mut self.file.base, update.file.base);
        }
        if !update.request.targets.is_empty() {
            self.request.targets = update.request.targets;
        }
        if !update.outcome.diffs.is_empty() {
            let earlier = std::mem::replace(&mut self.outcome.diffs, update.outcome.diffs);
            if let ([earlier], [diff]) = (&earlier[..], &mut self.outcome.diffs[..]) {
                diff.inherit(earlier);
            }
        }
        if let ([diff], true) = (&mut self.outcome.diffs[..], update.file.creates) {
            diff.status = FileStatus::Created;
        }
        if let Some(status) = update.outcome.status {
            self.set_status(status);
        }
        if let Some(reply) = update.outcome.reply {
            self.set_reply(reply);
        }
        self.outcome.lacks_exit_code |= update.outcome.lacks_exit_code;
        self.file.is_excerpt_whole |= update.file.is_excerpt_whole;
        self.file.may_create |= update.file.may_create;
        self.file.is_undone |= update.file.is_undone;
        self.file.subagent_work = self.file.subagent_work.max(update.file.subagent_work);
        self.request.memory |= update.request.memory;
        self.request.by_user |= update.request.by_user;
        self.context.awaits_end |= update.context.awaits_end;
        self.context.labels.extend(update.context.labels);
    }

    /// The call without its result, for a later block that continues it.
    pub(crate) fn continuation(&self) -> Self {
        let Self { id, request, outcome, times, .. } = self;
        Self {
            request: CallRequest { arguments: None, memory: false, ..request.clone() },
            outcome: CallOutcome { status: outcome.status, ..CallOutcome::default() },
            times: CallTimes { duration: None, ..*times },
            context: CallContext { timing: Timing::Late, ..CallContext::default() },
            ..Self::new(id)
        }
    }

    pub(crate) fn restarted(&self) -> Self {
        let Self { id, request, times, .. } = self.continuation();
        Self { request, times, ..Self::new(id) }
    }
}

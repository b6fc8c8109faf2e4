//! Finds the call that an event is about: in the queue, in the background, in the past, or nowhere.

use std::{mem, sync::Arc};

use super::{OpenGroup, Queued, Transcript};
use crate::{
    Call, Diff, Status,
    model::{
        block::Content,
        call::{CallReply, FirstOutput, Timing},
        diff::FileStatus,
    },
    rules::{cause, fold, outcome},
};

/// Beyond this, the oldest background call is no longer waited for.
const MOST_IN_BACKGROUND: usize = 256;

impl Transcript {
    pub(super) fn update(&mut self, mut update: Call) {
        self.shorten_paths(&mut update);
        update.outcome.diffs.iter_mut().for_each(Diff::start_caching);
        if let Some(CallReply::Plan(plan)) = &mut update.outcome.reply {
            plan.before = mem::replace(&mut self.plan, plan.steps.clone());
        }
        // Some models number their calls afresh in every response.
        let is_another =
            |response: Option<u64>| response.zip(update.response).is_some_and(|(a, b)| a != b);
        let id = mem::take(&mut update.id);
        if let Some(call) = self.unsettled(&id) {
            if !(call.state().is_final() && is_another(call.response)) {
                let (now, stamp) = (self.now, self.meter.now);
                return self.change(&id, |call| {
                    // The time spent waiting for approval does not count as running time.
                    if call.state() == Status::Waiting {
                        (call.times.started, call.times.stamp) = (now, stamp);
                    }
                    let was_final = call.state().is_final();
                    let brings_result = !was_final || update.outcome.reply.is_some();
                    merge(call, update);
                    if brings_result {
                        outcome::uncover_failure(call);
                    }
                    if !was_final && call.state().is_final() && call.times.duration.is_none() {
                        call.times.duration = match call.times.stamp.zip(stamp) {
                            Some((began, ended)) => ended.duration_since(began).ok(),
                            None => now.checked_sub(call.times.started),
                        };
                    }
                });
            }
        } else if let Some(settled) = self.past.get(&id)
            && !is_another(settled.response)
        {
            if update.state() != Status::Waiting {
                return self.update_settled(id, update);
            }
            // A call that was drawn as stopped now asks for approval. It begins again as a new
            // block, under the name that it had.
            if let Some(continuation) = settled.continuation.take() {
                let mut revived = continuation.restarted();
                revived.merge(update);
                update = revived;
            }
        }
        update.id = id;
        self.create(update);
    }

    pub(super) fn create(&mut self, mut call: Call) {
        self.end_prose();
        outcome::uncover_failure(&mut call);
        call.context.thought = self.take_thought();
        (call.times.started, call.times.stamp) = (self.now, self.meter.now);
        let drops_hidden = self.drops_hidden_results;
        let drop_result = |call: &mut Arc<Call>| {
            if drops_hidden && fold::hides_result(call) {
                let call = Arc::make_mut(call);
                (call.outcome.reply, call.request.arguments, call.file.excerpt) =
                    (None, None, None);
            }
        };
        let admitted = match self.queue.back_mut() {
            Some(Queued::Group(group)) => group.admits(&call, drop_result),
            _ => false,
        };
        if !admitted {
            self.close_group();
            self.queue.push_back(Queued::Group(OpenGroup::default()));
        }
        let entry = self.dequeued + self.queue.len() - 1;
        if let Some(Queued::Group(group)) = self.queue.back_mut() {
            self.places.insert(call.id.clone(), (entry, group.push(call)));
        }
    }

    /// A repeat is ignored. A late result for a stopped call is drawn once, and so is a late failure.
    fn update_settled(&mut self, id: String, update: Call) {
        let Some(settled) = self.past.get(&id) else { return };
        let state = update.state();
        let late = if let Some(continuation) = &mut settled.continuation {
            continuation.merge(update);
            let has_result = |call: &mut Box<Call>| {
                call.outcome.reply.is_some()
                    || state == Status::Failed
                    || !call.state().is_stopped()
            };
            let ended = settled.continuation.take_if(|call| state.is_final() && has_result(call));
            if ended.as_ref().is_some_and(|call| call.state() == Status::Failed) {
                self.tally.add_late_failure(&id, settled.response);
            }
            ended.map(|call| *call)
        } else if state == Status::Failed && settled.status == Status::Succeeded {
            settled.status = state;
            self.tally.add_late_failure(&id, settled.response);
            let mut call = update;
            (call.id, call.context.timing) = (id, Timing::Late);
            Some(call)
        } else {
            None
        };
        if let Some(call) = late {
            self.tally.add_side_effects(&call);
            self.settle_before_late_block();
            self.settle(Content::Group(vec![Arc::new(call)]));
        }
    }

    /// Settles what is complete, so that a late block follows it. What still runs stays below.
    fn settle_before_late_block(&mut self) {
        if !matches!(self.queue.back(), Some(Queued::Group(group)) if group.open > 0) {
            self.close_group();
            self.settle_ready();
        }
    }

    pub(super) fn unsettled(&self, id: &str) -> Option<&Call> {
        let Some(&(entry, at)) = self.places.get(id) else {
            return self.background.iter().find(|call| call.id == id).map(Arc::as_ref);
        };
        match self.queue.get(entry - self.dequeued)? {
            Queued::Group(group) => group.calls.get(at).map(Arc::as_ref),
            _ => None,
        }
    }

    pub(super) fn is_users_and_open(&self, id: &str) -> bool {
        self.unsettled(id).is_some_and(|call| call.request.by_user && call.state().is_open())
    }

    pub(super) fn change(&mut self, id: &str, change: impl FnOnce(&mut Call)) {
        if let Some(&(entry, at)) = self.places.get(id) {
            if let Some(Queued::Group(group)) = self.queue.get_mut(entry - self.dequeued) {
                group.change(at, change);
            }
        } else if let Some(at) = self.background.iter().position(|call| call.id == id) {
            change(Arc::make_mut(&mut self.background[at]));
            if self.background[at].state().is_final()
                && let Some(mut call) = self.background.remove(at)
            {
                drop_repeated_output(Arc::make_mut(&mut call));
                self.settle_before_late_block();
                self.settle_group(vec![call]);
            }
        }
    }

    /// Leaves `call` to be drawn as started, and keeps its work so far for the block with its result.
    pub(super) fn send_to_background(&mut self, call: &mut Call) {
        let mut rest = call.continuation();
        rest.conversation = call.conversation.take();
        rest.context.focused = call.context.focused.take();
        rest.context.first_output = cause::first_output(call);
        if call.context.timing == Timing::Overdue {
            (rest.outcome.reply, rest.outcome.diffs) =
                (call.outcome.reply.take(), mem::take(&mut call.outcome.diffs));
        }
        self.keep_in_background(rest);
    }

    pub(super) fn keep_in_background(&mut self, call: Call) {
        if self.background.len() >= MOST_IN_BACKGROUND
            && let Some(mut oldest) = self.background.pop_front()
            && oldest.any(&|call| call.state() != Status::Background)
        {
            Arc::make_mut(&mut oldest).set_status(Status::Unfinished);
            self.settle_group(vec![oldest]);
        }
        self.background.push_back(Arc::new(call));
    }

    pub(super) fn label(&mut self, text: String, ids: &[String]) {
        if let Some(id) = ids.iter().find(|id| self.places.contains_key(*id)) {
            return self.change(id, |call| call.context.labels.push(text));
        }
        let counts = ids.iter().find_map(|id| Some(self.past.get(id)?.group));
        self.settle(Content::Label(text, counts.unwrap_or_default()));
    }

    fn shorten_paths(&self, call: &mut Call) {
        call.file.base = Some(Arc::clone(&self.directory));
        if call.kind().targets_are_paths() || call.request.name.is_none() {
            call.request.targets.iter_mut().for_each(|path| shorten(path, &self.directory));
        }
        for diff in &mut call.outcome.diffs {
            shorten(&mut diff.path, &self.directory);
            if let FileStatus::Renamed(path) = &mut diff.status {
                shorten(path, &self.directory);
            }
        }
    }
}

/// Merges an update. A to-do list that is sent again keeps the list that it first replaced.
fn merge(call: &mut Call, mut update: Call) {
    if let (Some(CallReply::Plan(old)), Some(CallReply::Plan(new))) =
        (&mut call.outcome.reply, &mut update.outcome.reply)
    {
        new.before = mem::take(&mut old.before);
    }
    call.merge(update);
}

/// Agents end a background command with all of its output. A failure keeps that, for its cause.
fn drop_repeated_output(call: &mut Call) {
    let (Some(FirstOutput::Harmless(drawn)), Status::Succeeded, Some(CallReply::Output(body))) =
        (call.context.first_output.take(), call.state(), &mut call.outcome.reply)
    else {
        return;
    };
    let (drawn, whole) = (drawn.text(), body.load());
    if let Some(rest) = whole.strip_prefix(drawn.trim_end()) {
        // A line that has grown since is drawn again.
        let start = match rest.split_once('\n').unwrap_or((rest, "")) {
            (end, after) if end.trim().is_empty() => whole.len() - after.len(),
            _ => drawn.trim_end().rfind('\n').map_or(0, |newline| newline + 1),
        };
        *body = whole[start..].into();
    }
}

fn shorten(path: &mut String, directory: &str) {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let directory = directory.trim_end_matches(SEPARATORS);
    let inside = if directory.is_empty() { None } else { path.strip_prefix(directory) };
    let rest = match inside.or_else(|| path.strip_prefix('.')) {
        Some(rest) if rest.is_empty() || rest.starts_with(SEPARATORS) => rest,
        _ => return,
    };
    match rest.trim_start_matches(SEPARATORS).len() {
        0 => *path = ".".into(),
        length => drop(path.drain(..path.len() - length)),
    }
}

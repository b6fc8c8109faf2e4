//! Knows which commands go on in the background, and joins them with ends that come outside the
//! protocol.

use toolfold_core::{
    Call, Status,
    internal::{CallDetails, Recent},
};

use super::{
    call_update::CallUpdate,
    client::BackgroundCommand,
    tracked::{CallPhase, Tracked},
};
use crate::decode::{context::Context, user_message::TaskEnd};

/// Beyond this, the oldest command is no longer waited for.
const MOST_RUNNING: usize = 256;

/// All are by the agent's own id for the call. An end names no subagent's session.
#[derive(Default)]
pub(super) struct BackgroundCalls {
    running: Vec<(String, BackgroundCommand)>,
    /// Those in the foreground that go on if their turn ends first.
    lasting: Vec<(String, BackgroundCommand)>,
    /// A quick command ends before its call has returned.
    early_ends: Recent<TaskEnd, 64>,
}

impl BackgroundCalls {
    pub fn commands(&self) -> impl Iterator<Item = &BackgroundCommand> {
        self.running.iter().map(|(_, command)| command)
    }

    /// Takes note of an update that has been drawn.
    pub fn follow(&mut self, id: &str, call: &Tracked, update: &CallUpdate, cx: &mut Context) {
        let entry = || {
            let path = call.path.iter().chain([&call.id]).cloned().collect();
            (id.to_owned(), BackgroundCommand { path, output_file: update.output_file.clone() })
        };
        if update.awaits_end {
            add(&mut self.running, entry());
            if let Some(end) = self.early_ends.remove(id) {
                self.end(end, cx);
            }
        } else if update.may_outlive_turn && call.phase == CallPhase::Open && call.path.is_empty() {
            add(&mut self.lasting, entry());
        } else if call.phase != CallPhase::Open && update.status != Some(Status::Background) {
            self.lasting.retain(|(other, _)| other != id);
            if update.status.is_some() {
                self.running.retain(|(other, _)| other != id);
            }
        }
    }

    /// Sends what still runs to the background, unless the turn has taken it along.
    pub fn end_turn(&mut self, has_ended_well: bool, cx: &mut Context) {
        for (id, command) in std::mem::take(&mut self.lasting) {
            if has_ended_well && let Some(drawn) = command.path.last() {
                cx.emit(Call::new(drawn).awaits_end().status(Status::Background));
                add(&mut self.running, (id, command));
            }
        }
    }

    /// The conversation has been closed. Its commands have ended with it, which no update tells.
    pub fn cancel_all(&mut self, cx: &mut Context) {
        for (_, BackgroundCommand { mut path, .. }) in std::mem::take(&mut self.running) {
            let call = Call::new(path.pop().unwrap_or_default());
            cx.emit_in(&path, call.status(Status::Cancelled));
        }
    }

    pub fn end(&mut self, end: TaskEnd, cx: &mut Context) {
        match self.running.iter().position(|(id, _)| *id == end.call) {
            Some(at) => {
                let mut path = self.running.remove(at).1.path;
                let call = path.pop().unwrap_or_default();
                cx.emit_in(&path, TaskEnd { call, ..end }.update());
            }
            None => drop(self.early_ends.insert(end.call.clone(), end)),
        }
    }
}

fn add(list: &mut Vec<(String, BackgroundCommand)>, entry: (String, BackgroundCommand)) {
    list.retain(|(id, _)| *id != entry.0);
    list.drain(..list.len().saturating_sub(MOST_RUNNING));
    list.push(entry);
}

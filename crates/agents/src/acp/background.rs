//! Joins the calls that go on in the background with their ends, which come outside the protocol.

use toolfold_core::internal::Recent;

use super::tracked::Tracked;
use crate::decode::{context::Context, user_message::TaskEnd};

/// Both are by the agent's own id for the call. An end names no subagent's session.
#[derive(Default)]
pub(super) struct BackgroundCalls {
    running: Recent<RunningCall>,
    /// A quick command ends before its call has returned.
    early_ends: Recent<TaskEnd, 64>,
}

struct RunningCall {
    drawn_id: String,
    path: Vec<String>,
}

impl BackgroundCalls {
    pub fn start(&mut self, id: &str, call: &Tracked, cx: &mut Context) {
        self.running.insert(id, RunningCall { drawn_id: call.id.clone(), path: call.path.clone() });
        if let Some(end) = self.early_ends.remove(id) {
            self.end(end, cx);
        }
    }

    pub fn end(&mut self, end: TaskEnd, cx: &mut Context) {
        match self.running.remove(&*end.call) {
            Some(call) => cx.emit_in(&call.path, TaskEnd { call: call.drawn_id, ..end }.update()),
            None => drop(self.early_ends.insert(end.call.clone(), end)),
        }
    }
}

//! A fork's log can begin with a copy of its parent's, and logs that were joined repeat turns.

use toolfold_core::internal::Recent;

use super::wire::RolloutPayload;
use crate::decode::{context::Context, fork};

#[derive(Default)]
pub(super) struct InheritedHistory {
    turns: Recent<()>,
    current_turn: String,
    is_repeated: bool,
    /// Whether the present turn is one of the parent's.
    is_copied: bool,
    /// A fork whose own first turn has not begun.
    fork: Option<Fork>,
}

struct Fork {
    id: String,
    parent: String,
    is_subagent: bool,
    has_copy: bool,
}

/// Such ids begin with their time, so they sort in the order in which they were made.
fn is_uuid_v7(id: &str) -> bool {
    id.len() == 36 && id.as_bytes()[14] == b'7'
}

impl InheritedHistory {
    /// Whether the records are now those of another conversation, or have been drawn before.
    pub fn is_skipping(&self) -> bool {
        self.is_repeated
    }

    /// Whether the tokens that the records now tell of were spent here.
    pub fn is_own(&self) -> bool {
        !self.is_repeated && !self.is_copied
    }

    pub fn session(&mut self, meta: &RolloutPayload) {
        match &mut self.fork {
            Some(fork) if meta.id.is(&fork.parent) => fork.has_copy = true,
            // The copy holds the parent's own ancestors too.
            Some(fork) if fork.has_copy => {}
            _ => {
                (self.is_repeated, self.is_copied) = (false, false);
                self.fork = meta.forked_from_id.string().map(|parent| Fork {
                    id: meta.id.text().into_owned(),
                    parent: parent.into_owned(),
                    is_subagent: meta.source.raw().contains("\"subagent\""),
                    has_copy: false,
                });
            }
        }
    }

    /// Returns whether it is another turn than the last: a line can stand twice.
    pub fn turn(&mut self, id: &str, cx: &mut Context) -> bool {
        if !id.is_empty() && id == self.current_turn {
            return false;
        }
        id.clone_into(&mut self.current_turn);
        self.is_repeated = !id.is_empty() && !self.turns.insert(id, ());
        let predates = |fork: &Fork| is_uuid_v7(id) && is_uuid_v7(&fork.id) && *id < *fork.id;
        self.is_copied = self.fork.as_ref().is_some_and(predates);
        match &mut self.fork {
            // A subagent's work is its own turns. A user's fork goes on from the copy.
            Some(fork) if self.is_copied => {
                fork.has_copy = true;
                self.is_repeated |= fork.is_subagent;
            }
            Some(_) if !self.is_repeated => self.announce_fork(cx),
            _ => {}
        }
        true
    }

    /// A subagent can be forked in the middle of a turn of its parent, and go on in that.
    pub fn own_work_begins(&mut self, cx: &mut Context) {
        if self.fork.is_some() {
            (self.is_repeated, self.is_copied) = (false, false);
            self.announce_fork(cx);
        }
    }

    /// For a log whose turns are not marked.
    pub fn prompted(&mut self, cx: &mut Context) {
        if self.fork.as_ref().is_some_and(|fork| !fork.has_copy) {
            self.announce_fork(cx);
        }
    }

    pub fn announce_fork(&mut self, cx: &mut Context) {
        if self.fork.take().is_some() && !cx.logs.is_some_and(|logs| logs.is_nested()) {
            cx.events.extend(fork::forked());
        }
    }
}

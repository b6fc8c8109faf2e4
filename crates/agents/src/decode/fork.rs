//! A fork's log can begin with a copy of its parent's. The copy is drawn, since the fork goes on
//! from it, but its tokens and its cost are the parent's.

use std::time::SystemTime;

use toolfold_core::Event;

use super::usage;
use crate::json::Json;

/// Marks where a fork's own work begins.
pub fn forked() -> [Event; 2] {
    [Event::EndOfTurn, Event::Notice("Forked from an earlier conversation".to_owned())]
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum ForkPart {
    /// No copy has been seen.
    #[default]
    Original,
    Copy,
    AfterCopy,
}

/// Whose the messages of a log are.
#[derive(Default)]
pub struct Lineage {
    part: ForkPart,
    /// When the conversation began, if what is older is known to be a copy.
    start: Option<SystemTime>,
}

impl Lineage {
    pub fn starting_at(stamp: Json) -> Self {
        Self { start: usage::moment(stamp), ..Self::default() }
    }

    /// Whether a message of this time is older than the conversation. Once the fork's own work has
    /// begun, that only means that the clock was set back.
    pub fn predates(&self, stamp: Json) -> bool {
        self.part != ForkPart::AfterCopy
            && self.start.is_some_and(|start| usage::moment(stamp).is_some_and(|time| time < start))
    }

    /// Takes note of a message, before its own events.
    pub fn message(&mut self, is_copied: bool, events: &mut Vec<Event>) {
        if is_copied {
            self.part = ForkPart::Copy;
        } else if self.part == ForkPart::Copy {
            self.part = ForkPart::AfterCopy;
            events.extend(forked());
        } else {
            self.start = None;
        }
    }

    pub fn is_in_copy(&self) -> bool {
        self.part == ForkPart::Copy
    }

    pub fn is_fork(&self) -> bool {
        self.part != ForkPart::Original
    }
}

/// Whether the event tells of tokens or cost, also within a subagent.
pub fn is_spending(event: &Event) -> bool {
    match event {
        Event::Within(_, inner) => is_spending(inner),
        event => matches!(event, Event::Usage(_) | Event::TotalCostUsd(_)),
    }
}

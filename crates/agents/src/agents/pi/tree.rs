//! A log is a tree: going back appends a record whose parent is an earlier one.

use toolfold_core::internal::Recent;

use crate::json::Json;

/// A parent that is not known is a damaged record, unless it may have been forgotten.
const REMEMBERED: usize = 3584;

#[derive(Default)]
pub struct Tree {
    /// For each record, how many messages had come by then.
    seen: Recent<usize, REMEMBERED>,
    messages: usize,
}

pub enum TreePosition {
    Next,
    /// Logs that were joined hold the record twice.
    Repeat,
    /// It leaves messages behind on a dead branch.
    Rewind,
}

impl Tree {
    /// A header begins another tree, which may be a fork with a copy of this one.
    pub fn restart(&mut self) {
        self.messages = 0;
        self.seen.values_mut().for_each(|messages| *messages = usize::MAX);
    }

    pub fn place(&mut self, id: Json, parent: Json, is_message: bool) -> TreePosition {
        if !id.is_string() {
            return TreePosition::Next;
        }
        if self.seen.contains(id.raw()) {
            return TreePosition::Repeat;
        }
        let rewinds = match self.seen.get(parent.raw()) {
            Some(&then) => then < self.messages,
            None if parent.exists() => self.messages > REMEMBERED,
            None => self.messages > 0,
        };
        self.messages += usize::from(is_message);
        self.seen.insert(id.raw(), self.messages);
        if rewinds { TreePosition::Rewind } else { TreePosition::Next }
    }
}

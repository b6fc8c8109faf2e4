//! The list under the draft while a `/command` or an `@file` is being typed.

use super::{
    mentions,
    state::{Chat, Effect, Panel},
};
use crate::fuzzy;

const MOST_OFFERED: usize = 100;

pub struct Completion {
    /// The word before the caret, which a pick replaces.
    word: String,
    /// Each with a few words about it.
    pub items: Vec<(String, String)>,
    pub picked: usize,
}

impl Completion {
    /// Whether there is nothing left to complete, so that Enter sends.
    pub fn is_done(&self) -> bool {
        self.items.get(self.picked).is_none_or(|item| item.0 == self.word)
    }
}

#[derive(Default)]
pub struct Files {
    paths: Vec<String>,
    /// No turn has ended since they were asked for.
    pub is_fresh: bool,
    is_awaited: bool,
}

impl Chat {
    /// Brings the list up to date with the draft.
    pub(super) fn complete(&mut self) {
        let before = self.draft.before_caret();
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default().to_owned();
        self.files.is_awaited = false;
        let mut items: Vec<(String, String)> = match word.split_at_checked(1) {
            Some(("/", query))
                if word == self.draft.first_line() && self.draft.line_count() == 1 =>
            {
                let commands = self.commands();
                let ranked = fuzzy::rank(query, commands.iter().map(|command| &command.name));
                let item = |at: usize| {
                    (format!("/{}", commands[at].name), commands[at].description.clone())
                };
                ranked.into_iter().map(item).collect()
            }
            Some(("@", query)) => {
                if !std::mem::replace(&mut self.files.is_fresh, true) {
                    self.effects.push(Effect::ListFiles);
                }
                self.files.is_awaited = true;
                let ranked =
                    fuzzy::rank(query, self.files.paths.iter()).into_iter().take(MOST_OFFERED);
                ranked.map(|at| (mentions::spell(&self.files.paths[at]), String::new())).collect()
            }
            _ => Vec::new(),
        };
        items.sort_by_key(|item| item.0 != word);
        self.panel = if items.is_empty() {
            Panel::None
        } else {
            Panel::Completion(Completion { word, items, picked: 0 })
        };
    }

    pub fn found_files(&mut self, paths: Vec<String>) {
        self.files.paths = paths;
        if self.files.is_awaited {
            self.complete();
        }
    }

    pub(super) fn close_panel(&mut self) -> Panel {
        self.files.is_awaited = false;
        std::mem::take(&mut self.panel)
    }

    pub(super) fn accept_completion(&mut self) {
        let Panel::Completion(completion) = self.close_panel() else { return };
        let Some((text, _)) = completion.items.get(completion.picked) else { return };
        let goes_deeper = text.ends_with('/') && *text != completion.word;
        let space = if goes_deeper { "" } else { " " };
        self.draft.replace_before_caret(completion.word.len(), &format!("{text}{space}"));
        if goes_deeper {
            self.complete();
        }
    }
}

//! What the user is writing: the draft, the panel under it, the history, and the lines that are queued.

pub mod commands;
mod completion;
pub mod draft;
mod history;
pub mod mentions;
mod outbox;
pub mod pastes;

use std::mem;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub use self::{
    completion::Completion,
    outbox::{Outbox, Outgoing, PromptDelivery},
};
use self::{draft::Draft, history::DraftHistory, pastes::Pastes};
use super::{connection::Named, context::ChatContext, effect::Effect};

/// What stands under the draft.
#[derive(Default)]
pub enum Panel {
    #[default]
    None,
    Help,
    Completion(Completion),
}

/// The files that can be mentioned.
#[derive(Default)]
struct MentionableFiles {
    paths: Vec<String>,
    /// They have been asked for since the last turn, which may have added some.
    is_fresh: bool,
    /// An `@` word is being typed, whose list is to be updated when they arrive.
    is_awaited: bool,
}

pub struct Composer {
    draft: Draft,
    panel: Panel,
    files: MentionableFiles,
    history: DraftHistory,
    pastes: Pastes,
    /// The single lines that have been pasted since the last message, any of which may be a path.
    pasted_lines: Vec<String>,
    outbox: Outbox,
}

impl Composer {
    /// `history` is oldest first.
    pub fn new(history: Vec<String>) -> Self {
        Self {
            draft: Draft::default(),
            panel: Panel::None,
            files: MentionableFiles::default(),
            history: DraftHistory::new(history),
            pastes: Pastes::default(),
            pasted_lines: Vec::new(),
            outbox: Outbox::default(),
        }
    }

    pub fn draft(&self) -> &Draft {
        &self.draft
    }

    pub fn panel(&self) -> &Panel {
        &self.panel
    }

    /// Oldest first.
    pub fn history(&self) -> &[String] {
        self.history.entries()
    }

    /// Replaces the draft, which is kept in the history.
    pub fn recall(&mut self, context: &mut ChatContext, text: &str) {
        let replaced = self.take_text();
        self.remember(context, &replaced);
        self.draft = Draft::of(text);
    }

    pub fn outbox(&self) -> &Outbox {
        &self.outbox
    }

    pub fn outbox_mut(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// The draft, with what was pasted in the place of each placeholder.
    pub fn text(&self) -> String {
        self.pastes.expand(&self.draft.text())
    }

    /// Empties the draft, and returns its [`text`](Self::text).
    pub fn take_text(&mut self) -> String {
        let draft = self.edit(mem::take);
        self.pastes.expand(&draft.text())
    }

    pub fn paste(&mut self, text: &str) {
        let text = draft::cleaned(text);
        // A command must be seen before it runs.
        let is_command = text.starts_with('!') || self.draft.first_line().starts_with('!');
        let shown = if is_command { text } else { self.pastes.shorten(text) };
        self.edit(|draft| draft.insert(&shown));
        if shown.trim().lines().count() == 1 {
            self.pasted_lines.push(shown);
        }
    }

    /// An editing key. To the arrows and the keys that delete, a placeholder is one character.
    pub fn type_key(&mut self, key: KeyEvent) {
        let (line, caret) = self.draft.caret_line();
        let is_word_key = key.code == KeyCode::Char('w') && key.modifiers == KeyModifiers::CONTROL;
        let touched = match key.code {
            _ if is_word_key => caret.checked_sub(1),
            KeyCode::Backspace | KeyCode::Left => caret.checked_sub(1),
            KeyCode::Delete | KeyCode::Right => Some(caret),
            _ => None,
        };
        let placeholder = touched.and_then(|at| self.pastes.around(line, caret, at));
        self.edit(|draft| match (placeholder, key.code) {
            (None, _) => draft.edit(key),
            (Some((before, _)), KeyCode::Left) => {
                (0..before).for_each(|_| draft.edit(KeyCode::Left.into()))
            }
            (Some((_, after)), KeyCode::Right) => {
                (0..after).for_each(|_| draft.edit(KeyCode::Right.into()))
            }
            (Some((before, after)), _) => draft.delete_around_caret(before, after),
        });
    }

    /// Changes the draft, and closes the panel, which was about the draft as it stood.
    pub fn edit<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T {
        self.close_panel();
        change(&mut self.draft)
    }

    /// Types a `y` or `n` that was held back, and has turned out not to answer a question.
    pub fn type_late(&mut self, key: char) {
        self.draft.insert(&key.to_string());
    }

    /// Up and Down: through the completions, or else the draft's rows, the queue and the history.
    pub fn step(&mut self, down: bool, width: usize) {
        if let Panel::Completion(completion) = &mut self.panel {
            return completion.step(down);
        }
        self.close_panel();
        if !down
            && self.draft.is_empty()
            && let Some(line) = self.outbox.take_back()
        {
            self.draft = Draft::of(&line);
        } else if !self.draft.step(down, width) {
            self.history.step(down, &mut self.draft);
        }
    }

    /// Adds to the history, and to its file.
    pub fn remember(&mut self, context: &mut ChatContext, text: &str) {
        if self.history.add(text) {
            context.effect(Effect::Remember(text.to_owned()));
        }
    }

    /// Keeps what was never sent in the history, when the chat ends.
    pub fn remember_unsent(&mut self, context: &mut ChatContext) {
        for text in self.outbox.clear().into_iter().chain([self.text()]) {
            self.remember(context, &text);
        }
    }

    pub fn enqueue(&mut self, line: String, delivery: PromptDelivery) {
        // The user never saw the text of a long paste, so a path in it attaches no file.
        let mentions =
            mentions::find(&self.pastes.remove_from(&line), &mem::take(&mut self.pasted_lines));
        self.outbox.push(line, mentions, delivery);
    }

    pub fn show_help(&mut self) {
        self.panel = Panel::Help;
    }

    /// Returns the panel that was open.
    pub fn close_panel(&mut self) -> Panel {
        self.files.is_awaited = false;
        mem::take(&mut self.panel)
    }

    /// Offers completions for the word before the caret, if it has any.
    pub fn complete(&mut self, context: &mut ChatContext, agent_commands: &[Named]) {
        let word = self.draft.before_caret().rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_whole_draft = word == self.draft.first_line() && self.draft.line_count() == 1;
        self.files.is_awaited = word.starts_with('@');
        let completion = match word.split_at_checked(1) {
            Some(("/", query)) if is_whole_draft => {
                Completion::of_commands(query, &commands::all(agent_commands))
            }
            Some(("@", query)) => {
                if !mem::replace(&mut self.files.is_fresh, true) {
                    context.effect(Effect::ListFiles);
                }
                Completion::of_files(query, &self.files.paths)
            }
            _ => None,
        };
        self.panel = completion.map_or(Panel::None, Panel::Completion);
    }

    /// Puts the picked completion into the draft. For a folder, what it holds is offered next.
    pub fn accept_completion(&mut self, context: &mut ChatContext, agent_commands: &[Named]) {
        let Panel::Completion(completion) = self.close_panel() else { return };
        let Some((word, text)) = completion.replacement() else { return };
        let goes_deeper = text.ends_with('/') && text != word;
        let space = if goes_deeper { "" } else { " " };
        self.draft.replace_before_caret(word.len(), &format!("{text}{space}"));
        if goes_deeper {
            self.complete(context, agent_commands);
        }
    }

    /// Takes the result of [`Effect::ListFiles`].
    pub fn found_files(
        &mut self,
        context: &mut ChatContext,
        agent_commands: &[Named],
        paths: Vec<String>,
    ) {
        self.files.paths = paths;
        if self.files.is_awaited {
            self.complete(context, agent_commands);
        }
    }

    /// Makes the next `@` list the files again.
    pub fn files_may_have_changed(&mut self) {
        self.files.is_fresh = false;
    }
}

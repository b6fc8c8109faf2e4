//! Where each key goes, and what it does there. Typing a message must never answer a question.

use std::mem;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use toolfold_core::Call;

use super::{Chat, Focus};
use crate::chat::{
    composer::{Panel, PromptDelivery, draft::Draft},
    connection::{OptionCategory, Phase},
    effect::{Effect, UiRequest},
    questions::menus,
};

/// The character that a key types.
fn letter(key: KeyEvent) -> Option<char> {
    if (key.modifiers - KeyModifiers::SHIFT).is_empty() { key.code.as_char() } else { None }
}

impl Chat {
    pub fn input(&mut self, event: &Event) {
        if !matches!(event, Event::Key(_) | Event::Paste(_)) {
            return;
        }
        self.context.user_is_present();
        self.context.take_hint();
        // A `y` or `n` that did not stay alone was the start of a message.
        let held = self.questions.release_key();
        if let Some(key) = held {
            self.focus = Focus::Draft;
            self.composer.type_late(key);
        }
        match event {
            Event::Paste(text) => self.paste(text),
            // Sending the `y` as a prompt is the one thing that cannot have been meant.
            Event::Key(key) if key.code == KeyCode::Enter && held.is_some() => {
                self.hint("Not answered: press y or n alone, without Enter");
            }
            Event::Key(key) => self.key(*key),
            _ => {}
        }
        self.catch_up();
    }

    /// Takes the text that the user's editor has left.
    pub fn replace_draft(&mut self, text: &str) {
        self.edit_draft(|draft| *draft = Draft::of(text));
    }

    /// Puts text after what the draft holds.
    pub fn add_to_draft(&mut self, text: &str) {
        let draft = self.composer.text();
        self.replace_draft(
            [draft.trim_end(), text.trim_end()].join("\n\n").trim_start_matches('\n'),
        );
    }

    /// Puts text into the draft, unless the user has begun something else.
    pub fn suggest(&mut self, text: &str) {
        if self.composer.draft().is_empty() {
            self.replace_draft(text);
        }
    }

    /// Ctrl+C: clears the draft, or else stops the user's command, or else the turn, or else quits.
    pub fn interrupt(&mut self) {
        if !self.composer.draft().is_empty() {
            let text = self.composer.take_text();
            self.leave_question();
            self.composer.remember(&mut self.context, &text);
        } else if self.shell.is_running() {
            self.end_command(None);
        } else if self.shell.claims_late_interrupt(self.context.now()) {
            self.hint("The command has ended");
        } else if self.phase() == Phase::Working {
            if !self.composer.outbox_mut().clear().is_empty() {
                self.hint("What was queued has been dropped; Up brings it back");
            }
            self.cancel();
        } else {
            self.context.request(UiRequest::Quit);
        }
    }

    /// A change to the draft takes the keys back to it.
    fn leave_question(&mut self) {
        if self.focus == Focus::Question {
            self.focus = Focus::Draft;
        }
    }

    fn edit_draft<T>(&mut self, change: impl FnOnce(&mut Draft) -> T) -> T {
        self.leave_question();
        self.composer.edit(change)
    }

    fn question_takes_text(&self) -> bool {
        self.questions.first().is_some_and(|question| question.typed().is_some())
    }

    fn paste(&mut self, text: &str) {
        if self.question_has_keys() && self.question_takes_text() {
            self.questions.edit(|typed| typed.insert(text));
        } else if self.command_has_keys() {
            self.shell.type_text(&mut self.context, text);
        } else {
            self.leave_question();
            self.composer.paste(text);
        }
    }

    fn key(&mut self, key: KeyEvent) {
        let control =
            if key.modifiers == KeyModifiers::CONTROL { key.code.as_char() } else { None };
        let (has_menu, has_draft) = (self.questions.has_menu(), !self.composer.draft().is_empty());
        match (control, key.code) {
            // In a draft, with no command to focus, Ctrl+F moves the caret.
            (Some('f'), _) if self.transcript().running_command().is_some() || !has_draft => {
                self.toggle_focus()
            }
            _ if self.command_has_keys() => self.shell.type_key(&mut self.context, key),
            (Some('c'), _) | (_, KeyCode::Esc) if has_menu => self.close_menu(),
            (Some('c'), _) => self.interrupt(),
            (_, KeyCode::Esc) => self.escape(),
            (Some('d'), _) if !has_draft && !has_menu => self.context.request(UiRequest::Quit),
            (Some('r'), _) if has_menu => self.questions.step(true),
            (Some('r'), _) => self.ask(menus::history(self.composer.history())),
            (Some('z'), _) => self.context.request(UiRequest::Suspend),
            (Some('o'), _) => self.context.request(UiRequest::View),
            (Some('g'), _) => self.context.request(UiRequest::Edit(self.composer.text())),
            (Some('v'), _) if !has_menu => self.context.effect(Effect::PasteImage),
            (_, KeyCode::PageUp | KeyCode::PageDown) => {
                self.questions.turn_page(key.code == KeyCode::PageDown, self.geometry.question);
            }
            (_, KeyCode::BackTab) if !has_menu => self.choose(OptionCategory::Mode, ""),
            (None, KeyCode::Char(' ')) if self.space_is_for_form() => self.tick_box(),
            _ if self.question_has_keys() => self.question_key(key),
            _ => self.draft_key(key),
        }
    }

    /// Ctrl+F: focuses the running command, the user's or the agent's, or leaves it again.
    fn toggle_focus(&mut self) {
        if let Focus::Command(id) = mem::take(&mut self.focus) {
            self.context.apply(Call::new(id).focused(false));
        } else if let Some(id) = self.transcript().running_command().map(str::to_owned) {
            self.context.apply(Call::new(&id).focused(true));
            self.focus = Focus::Command(id);
        } else {
            self.hint("No command is running");
        }
    }

    fn escape(&mut self) {
        let Panel::None = self.composer.close_panel() else { return };
        if self.focus == Focus::Instead {
            self.focus = Focus::Draft;
        } else if self.phase() != Phase::Working && self.shell.is_running() {
            self.end_command(None);
        } else if self.connection.locked_since().is_some() {
            self.connection.stop_waiting_for_lock(&mut self.context);
        } else if self.phase() == Phase::SigningIn {
            self.connection.restart(&mut self.context);
        } else {
            self.cancel();
        }
    }

    /// Whether a form is open, and no text has been begun in which a space could stand.
    fn space_is_for_form(&self) -> bool {
        let Some(form) = self.questions.first().filter(|first| first.is_form()) else {
            return false;
        };
        if self.question_has_keys() {
            form.typed().is_none_or(Draft::is_empty)
        } else {
            self.composer.draft().is_empty()
        }
    }

    fn tick_box(&mut self) {
        if self.question_has_keys()
            && let Some(action) = self.questions.first().and_then(|first| first.by_space())
        {
            self.answer(action);
        }
    }

    fn question_key(&mut self, key: KeyEvent) {
        match key.code {
            KeyCode::Up | KeyCode::Down => self.questions.step(key.code == KeyCode::Down),
            KeyCode::Tab if self.focus == Focus::Question => self.focus = Focus::Draft,
            KeyCode::Tab => {}
            KeyCode::Enter => {
                if let Some(action) = self.questions.first().and_then(|first| first.by_enter()) {
                    self.answer(action);
                }
            }
            _ if self.question_takes_text() => self.questions.edit(|typed| typed.edit(key)),
            _ => {
                let now = self.context.now();
                let is_held = letter(key).is_some_and(|key| self.questions.hold_key(key, now));
                if !is_held {
                    self.questions.unpick();
                    self.draft_key(key);
                }
            }
        }
    }

    fn draft_key(&mut self, key: KeyEvent) {
        let draft = self.composer.draft();
        match (key.code, self.composer.panel()) {
            (KeyCode::Tab, Panel::Completion(_)) => self.accept_completion(),
            (KeyCode::Enter, Panel::Completion(list)) if !list.is_done() => {
                self.accept_completion()
            }
            (KeyCode::Tab, _) if self.questions.has_been_seen(self.context.now()) => {
                self.focus = Focus::Question
            }
            (KeyCode::Tab, _) if self.questions.is_empty() && self.phase() == Phase::Working => {
                self.send_draft(PromptDelivery::Queued)
            }
            (KeyCode::Up | KeyCode::Down, _) => {
                self.composer.step(key.code == KeyCode::Down, self.geometry.draft_width);
            }
            (KeyCode::Enter, _) if !key.modifiers.is_empty() => {
                self.edit_draft(|draft| draft.insert("\n"))
            }
            (KeyCode::Enter, _) if draft.before_caret().ends_with('\\') => {
                self.edit_draft(|draft| draft.replace_before_caret(1, "\n"));
            }
            (KeyCode::Enter, _) => self.send_draft(PromptDelivery::Steering),
            // A message can still begin with a question mark: type it twice.
            (KeyCode::Char('?'), Panel::None) if draft.is_empty() => self.composer.show_help(),
            _ => {
                self.leave_question();
                self.composer.type_key(key);
                if letter(key).is_some() || key.code == KeyCode::Backspace {
                    self.composer.complete(&mut self.context, self.connection.offer().commands());
                }
            }
        }
    }

    fn send_draft(&mut self, wish: PromptDelivery) {
        let (text, draft) = (self.composer.text(), self.composer.edit(mem::take));
        if !self.submit(&text, wish) {
            self.composer.edit(|empty| *empty = draft);
        }
    }

    fn accept_completion(&mut self) {
        self.composer.accept_completion(&mut self.context, self.connection.offer().commands());
    }
}

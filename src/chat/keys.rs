//! Where each key goes, and what it does there. Typing a message must never answer a question.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::{
    draft::Draft,
    question::{self, Action},
    shell,
    state::{Chat, Effect, Focus, Panel, Phase, Request},
};

/// `y` and `n` answer only if no key follows within this time: they may begin "yes, but" or "now".
const LONE_KEY: Duration = Duration::from_millis(350);

pub const HELP: [(&str, &str); 16] = [
    ("Enter", "send, or queue"),
    ("Ctrl+J", "new line"),
    ("Up, Down", "history"),
    ("Ctrl+G", "edit in $EDITOR"),
    ("@", "mention a file"),
    ("/", "commands"),
    ("!", "run a shell command"),
    ("Ctrl+F", "focus a running command"),
    ("Ctrl+O", "view all that is hidden"),
    ("Shift+Tab", "change the mode"),
    ("y, n", "allow or reject, once"),
    ("Tab", "from draft to question"),
    ("Esc", "cancel the turn"),
    ("Ctrl+C", "clear, cancel, then quit"),
    ("Ctrl+D", "quit"),
    ("Ctrl+Z", "suspend; fg returns"),
];

/// The character that a key types.
fn letter(key: KeyEvent) -> Option<char> {
    key.code.as_char().filter(|_| (key.modifiers - KeyModifiers::SHIFT).is_empty())
}

impl Chat {
    pub fn input(&mut self, event: &Event) {
        if !matches!(event, Event::Key(_) | Event::Paste(_)) {
            return;
        }
        (self.last_key, self.hint) = (self.now, None);
        let was_held = self.held_key.take().inspect(|(key, _)| {
            self.focus = Focus::Draft;
            self.draft.insert(&key.to_string());
        });
        match event {
            Event::Paste(text) => self.paste(text),
            // Sending the `y` as a prompt is the one thing that cannot have been meant.
            Event::Key(key) if key.code == KeyCode::Enter && was_held.is_some() => {
                self.hint("Not answered: press y or n alone, without Enter");
            }
            Event::Key(key) => self.key(*key),
            _ => {}
        }
    }

    /// Whether keys go to the first question.
    pub fn question_has_keys(&self) -> bool {
        self.questions.front().is_some_and(|question| match self.focus {
            _ if question.is_menu() => true,
            Focus::Question => true,
            Focus::Command(_) if self.types_into_command() => false,
            _ => self.draft.is_empty() && question.has_been_seen(self.now),
        })
    }

    pub fn draft_has_keys(&self) -> bool {
        !self.question_has_keys() && !self.types_into_command()
    }

    fn paste(&mut self, text: &str) {
        let (has_keys, is_commands) = (self.question_has_keys(), self.types_into_command());
        match self.questions.front_mut() {
            Some(question) if has_keys && question.typed.is_some() => {
                question.edit(|typed| typed.insert(text))
            }
            _ if is_commands => self.effects.push(Effect::TypeIn(text.into())),
            _ => self.edit(|draft| draft.insert(text)),
        }
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Draft)) {
        if self.focus == Focus::Question {
            self.focus = Focus::Draft;
        }
        self.close_panel();
        change(&mut self.draft);
    }

    fn key(&mut self, key: KeyEvent) {
        let control = key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL);
        let has_menu = self.has_menu();
        match (control, key.code) {
            (Some('f'), _)
                if self.transcript.running_command().is_some() || self.draft.is_empty() =>
            {
                self.toggle_focus()
            }
            _ if self.types_into_command() => {
                self.effects.push(Effect::TypeIn(shell::key_bytes(key)))
            }
            (Some('c'), _) | (_, KeyCode::Esc) if has_menu => self.close_menu(),
            (Some('c'), _) => self.interrupt(),
            (_, KeyCode::Esc) => self.escape(),
            (Some('d'), _) if self.draft.is_empty() && !has_menu => {
                self.requests.push(Request::Quit)
            }
            (Some('z'), _) => self.requests.push(Request::Suspend),
            (Some('o'), _) => self.requests.push(Request::View),
            (Some('g'), _) => self.requests.push(Request::Edit(self.draft.text())),
            (_, KeyCode::PageUp | KeyCode::PageDown) => self.scroll(key.code == KeyCode::PageDown),
            (_, KeyCode::BackTab) if !has_menu => self.choose("mode", ""),
            _ if self.question_has_keys() => self.question_key(key),
            _ => self.draft_key(key),
        }
    }

    /// Ctrl+C.
    pub fn interrupt(&mut self) {
        if !self.draft.is_empty() {
            self.remember(&self.draft.text());
            self.edit(|draft| *draft = Draft::default());
        } else if self.command.is_some() {
            self.end_command(None);
        } else if self.late_interrupt.take().is_some_and(|until| self.now < until) {
            self.hint("The command has ended");
        } else if self.phase == Phase::Working {
            if !std::mem::take(&mut self.queue).is_empty() {
                self.hint("What was queued has been dropped; Up brings it back");
            }
            self.cancel();
        } else {
            self.requests.push(Request::Quit);
        }
    }

    fn escape(&mut self) {
        match self.close_panel() {
            Panel::Help | Panel::Completion(_) => {}
            Panel::None if self.phase != Phase::Working && self.command.is_some() => {
                self.end_command(None)
            }
            Panel::None if self.phase == Phase::SigningIn => self.restart(),
            Panel::None => self.cancel(),
        }
    }

    fn scroll(&mut self, down: bool) {
        if let Some(question) = self.questions.front_mut() {
            let (from, step) = (
                question.scroll.min(self.room.last_scroll),
                self.room.page.saturating_sub(1).max(1),
            );
            question.scroll = if down {
                (from + step).min(self.room.last_scroll)
            } else {
                from.saturating_sub(step)
            };
        }
    }

    fn question_key(&mut self, key: KeyEvent) {
        let Some(question) = self.questions.front_mut() else { return };
        match (key.code, letter(key)) {
            (KeyCode::Up | KeyCode::Down, _) => question.step(key.code == KeyCode::Down),
            (KeyCode::Tab, _) if self.focus == Focus::Question => self.focus = Focus::Draft,
            (KeyCode::Tab, _) => {}
            (KeyCode::Enter, _) => {
                let action = match question.picked {
                    Some(place) => question.by_place(place),
                    None => question.typed_answer().map(|typed| Action::Value(typed.text())),
                };
                action.into_iter().for_each(|action| self.answer(action));
            }
            _ if question.typed.is_some() => question.edit(|typed| typed.edit(key)),
            (_, Some(letter)) if question.by_key(letter).is_some() => {
                self.held_key = Some((letter, self.now + LONE_KEY));
            }
            _ => {
                question.picked = None;
                self.draft_key(key);
            }
        }
    }

    fn draft_key(&mut self, key: KeyEvent) {
        let is_down = key.code == KeyCode::Down;
        let question_is_ready =
            self.questions.front().is_some_and(|question| question.has_been_seen(self.now));
        match (key.code, &mut self.panel) {
            (KeyCode::Up | KeyCode::Down, Panel::Completion(list)) => {
                list.picked =
                    question::step(Some(list.picked), is_down, list.items.len()).unwrap_or(0);
            }
            (KeyCode::Tab, Panel::Completion(_)) => self.accept_completion(),
            (KeyCode::Enter, Panel::Completion(list)) if !list.is_done() => {
                self.accept_completion()
            }
            (KeyCode::Tab, _) if question_is_ready => self.focus = Focus::Question,
            (KeyCode::Up | KeyCode::Down, _) => self.step(is_down),
            (KeyCode::Enter, _) if !key.modifiers.is_empty() => {
                self.edit(|draft| draft.insert("\n"))
            }
            (KeyCode::Enter, _) if self.draft.before_caret().ends_with('\\') => {
                self.edit(|draft| draft.replace_before_caret(1, "\n"));
            }
            (KeyCode::Enter, _) => {
                self.close_panel();
                let draft = std::mem::take(&mut self.draft);
                if !self.submit(&draft.text()) {
                    self.draft = draft;
                }
            }
            // A message can still begin with a question mark: type it twice.
            (KeyCode::Char('?'), Panel::None) if self.draft.is_empty() => self.panel = Panel::Help,
            _ => {
                self.edit(|draft| draft.edit(key));
                if letter(key).is_some() || key.code == KeyCode::Backspace {
                    self.complete();
                }
            }
        }
    }

    /// Up and Down: through the draft's rows, then the queue, then the history.
    fn step(&mut self, down: bool) {
        self.close_panel();
        if !down
            && self.draft.is_empty()
            && let Some(line) = self.queue.pop_back()
        {
            self.draft = Draft::of(&line);
        } else if !self.draft.step(down, self.room.draft_width) {
            self.recall.step(down, &mut self.draft);
        }
    }
}

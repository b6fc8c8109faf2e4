//! What a typed line means in plain mode, where there are no single keys.

use std::time::Duration;

use super::{Chat, Focus};
use crate::chat::{
    composer::{PromptDelivery, draft},
    connection::Phase,
    questions::OnPick,
};

/// Ctrl+D, with which a terminal ends a command's input.
const END_OF_INPUT: &str = "\x04";
/// How long a script waits for a conversation that is open elsewhere.
const UNATTENDED_WAIT: Duration = Duration::from_secs(120);

impl Chat {
    /// After the end of the input no one is left to answer, and nothing is approved on anyone's
    /// behalf. Returns whether there is still something to wait for.
    pub fn goes_on_alone(&mut self) -> bool {
        let locked_since = self.connection.locked_since();
        if locked_since.is_some_and(|since| since + UNATTENDED_WAIT <= self.context.now()) {
            self.connection.stop_waiting_for_lock(&mut self.context);
            self.connection.give_up(&self.context);
            return false;
        }
        if self.questions.iter().any(|question| question.request().is_none()) {
            self.connection.give_up(&self.context);
            return false;
        }
        if !self.questions.is_empty() {
            self.cancel();
        }
        !self.connection.is_ready() || self.shell.is_running()
    }

    /// Takes lines that came together. None at all means that the input has ended. `wish` is how
    /// a message should go during a turn.
    pub fn input_lines(&mut self, lines: &[String], wish: PromptDelivery) {
        self.context.user_is_present();
        let text = lines.join("\n") + "\n";
        match lines {
            [] if self.shell.is_running() => self.shell.type_text(&mut self.context, END_OF_INPUT),
            [] => {}
            _ if self.shell.is_running() => self.shell.type_text(&mut self.context, &text),
            [line] => self.input_line(line, wish),
            _ => {
                self.composer.edit(|draft| draft.insert(&text));
                self.hint(&format!(
                    "Pasted {} lines. Enter sends them, Ctrl+C drops them.",
                    lines.len()
                ));
            }
        }
    }

    fn input_line(&mut self, line: &str, wish: PromptDelivery) {
        let is_first_line = self.composer.draft().is_empty();
        if is_first_line && self.focus == Focus::Instead && line.trim().is_empty() {
            // The question is written again.
            self.hide_question();
        } else if is_first_line && self.focus != Focus::Instead && self.answer_by_line(line.trim())
        {
            if self.focus == Focus::Instead {
                self.hint("Type what it should do instead, then Enter. Enter alone goes back.");
            }
            self.catch_up();
        } else if is_first_line && line.trim() == "?" {
            self.composer.show_help();
        } else if let Some(start) = line.strip_suffix('\\') {
            self.composer.edit(|draft| draft.insert(&format!("{start}\n")));
        } else {
            self.send_with_draft(line, wish);
        }
    }

    fn send_with_draft(&mut self, line: &str, wish: PromptDelivery) {
        let text = self.composer.take_text() + &draft::cleaned(line);
        let (waiting, is_instead) =
            (self.composer.outbox().iter().len(), self.focus == Focus::Instead);
        self.submit(&text, wish);
        self.catch_up();
        let added = self.composer.outbox().iter().skip(waiting).next_back();
        let is_held = self.phase() != Phase::Idle && self.connection.turns() > 0 && !is_instead;
        if self.shell.is_running() {
            self.hint("Until the command ends, what you type goes to it.");
        } else if is_held && let Some(message) = added {
            self.hint(if message.is_steering() {
                "Steering: it joins this turn."
            } else {
                "Queued."
            });
        }
    }

    /// Returns whether the line was meant for the question.
    fn answer_by_line(&mut self, line: &str) -> bool {
        let Some(question) = self.questions.first() else { return false };
        let takes_text = question.typed_answer().is_some();
        let is_bare = !takes_text || question.offers_values();
        let number = line.strip_prefix('/').or(is_bare.then_some(line));
        let by_number = number
            .and_then(|number| question.by_index(number.parse::<usize>().ok()?.checked_sub(1)?));
        let by_key = match &*line.to_lowercase() {
            "y" | "yes" => question.by_key('y'),
            "n" | "no" => question.by_key('n'),
            _ => None,
        };
        match by_number.or(by_key).or(takes_text.then(|| OnPick::Value(line.to_owned()))) {
            Some(_)
                if question.request().is_some()
                    && !self.questions.has_been_seen(self.context.now()) =>
            {
                self.hint("That came too soon to be an answer. Type it again.");
            }
            Some(action) => self.answer(action),
            None if question.is_menu() => {
                self.close_menu();
                self.catch_up();
                return line.is_empty();
            }
            None if line.chars().count() == 1 || line.parse::<usize>().is_ok() => {
                self.hint("That is none of the choices.");
            }
            None => return false,
        }
        true
    }
}

//! What a typed line means in plain mode, where there are no single keys.

use super::{
    draft::Draft,
    question::Action,
    state::{Chat, Effect, Panel, Phase},
};

impl Chat {
    /// After the end of the input no one is left to answer, and nothing is approved on anyone's
    /// behalf. Returns whether there is still something to wait for.
    pub(super) fn goes_on_alone(&mut self) -> bool {
        if self.questions.iter().any(|question| question.request().is_none()) {
            if self.session.is_none() {
                self.enter(Phase::Down);
            }
            return false;
        }
        if !self.questions.is_empty() {
            self.cancel();
        }
        self.phase != Phase::Idle || self.command.is_some()
    }

    /// Lines that came together.
    pub(super) fn take_lines(&mut self, lines: &[String]) {
        self.last_key = self.now;
        match lines {
            [] if self.command.is_some() => self.effects.push(Effect::TypeIn(vec![4])),
            [] => {}
            _ if self.command.is_some() => {
                self.effects.push(Effect::TypeIn((lines.join("\n") + "\n").into()))
            }
            [line] if self.draft.is_empty() && self.answer_by_line(line.trim()) => {}
            [line] if self.draft.is_empty() && line.trim() == "?" => self.panel = Panel::Help,
            [line] => match line.strip_suffix('\\') {
                Some(start) => self.draft.insert(&format!("{start}\n")),
                None => {
                    let text = std::mem::take(&mut self.draft).text() + &Draft::of(line).text();
                    self.submit(&text);
                    if self.command.is_some() {
                        self.hint("Until the command ends, what you type goes to it.");
                    } else if self.turns > 0
                        && self.queue.back().is_some_and(|last| last == text.trim_end())
                    {
                        self.hint("Queued.");
                    }
                }
            },
            _ => {
                self.draft.insert(&(lines.join("\n") + "\n"));
                self.hint(&format!(
                    "Pasted {} lines. Enter sends them, Ctrl+C drops them.",
                    lines.len()
                ));
            }
        }
    }

    /// Returns whether the line was meant for the question.
    fn answer_by_line(&mut self, line: &str) -> bool {
        let Some(question) = self.questions.front() else { return false };
        let takes_text = question.typed_answer().is_some();
        let number = if takes_text { line.strip_prefix('/') } else { Some(line) };
        let by_number = number
            .and_then(|number| question.by_place(number.parse::<usize>().ok()?.checked_sub(1)?));
        let by_key = match &*line.to_lowercase() {
            "y" | "yes" => question.by_key('y'),
            "n" | "no" => question.by_key('n'),
            _ => None,
        };
        match by_number.or(by_key).or(takes_text.then(|| Action::Value(line.to_owned()))) {
            Some(_) if question.request().is_some() && !question.has_been_seen(self.now) => {
                self.hint("That came too soon to be an answer. Type it again.");
            }
            Some(action) => self.answer(action),
            None if question.is_menu() => {
                self.close_menu();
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

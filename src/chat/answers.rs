//! The queue of questions, and what answering one does.

use std::time::Duration;

use super::{
    form::Form,
    protocol,
    question::{Action, Choice, Purpose, Question},
    session::Asked,
    state::{Chat, Focus, Panel, Phase, Request},
};

impl Chat {
    /// A menu comes first, since the user has just opened it. All else waits for its turn.
    pub(super) fn ask(&mut self, question: Question) {
        let question = self.numbered(question);
        if question.is_menu() {
            self.questions.retain(|other| !other.is_menu());
            self.hide_question();
            self.panel = Panel::None;
            self.questions.push_front(question);
        } else {
            if self.questions.is_empty() {
                self.call_user();
            }
            self.questions.push_back(question);
        }
    }

    fn numbered(&mut self, mut question: Question) -> Question {
        self.questions_asked += 1;
        question.number = self.questions_asked;
        question
    }

    /// The first question is before the user's eyes from now on.
    pub fn show_question(&mut self, now: Duration) {
        if let Some(question) = self.questions.front_mut() {
            question.shown.get_or_insert(now);
        }
    }

    /// The first question is out of sight, or gone. No key that was meant for it may answer another.
    pub fn hide_question(&mut self) {
        self.questions.iter_mut().take(1).for_each(|question| question.shown = None);
        if let Some((key, _)) = self.held_key.take() {
            self.draft.insert(&key.to_string());
        }
        if self.focus == Focus::Question {
            self.focus = Focus::Draft;
        }
    }

    /// Takes questions away without an answer.
    pub(super) fn withdraw(&mut self, is_gone: impl Fn(&Question) -> bool) -> Vec<Question> {
        if self.questions.front().is_some_and(&is_gone) {
            self.hide_question();
        }
        let (gone, kept): (Vec<_>, Vec<_>) = self.questions.drain(..).partition(is_gone);
        self.questions = kept.into();
        gone
    }

    pub(super) fn cancel_questions(&mut self, is_over: impl Fn(&str) -> bool) {
        for question in self.withdraw(|question| question.request().is_some_and(&is_over)) {
            match question.purpose {
                Purpose::Approval { request, .. } => {
                    self.send(protocol::permission(&request, None))
                }
                Purpose::Form(form) => self.send(protocol::form_cancelled(&form.request)),
                Purpose::Offer | Purpose::Menu => {}
            }
        }
    }

    pub(super) fn answer_by_key(&mut self, key: char) {
        if let Some(action) = self.questions.front().and_then(|question| question.by_key(key)) {
            self.answer(action);
        }
    }

    pub(super) fn has_menu(&self) -> bool {
        self.questions.front().is_some_and(Question::is_menu)
    }

    pub(super) fn close_menu(&mut self) {
        self.answer(if self.session.is_some() { Action::Wait } else { Action::Quit });
    }

    /// Answers the first question.
    pub(super) fn answer(&mut self, action: Action) {
        self.hide_question();
        let Some(question) = self.questions.pop_front() else { return };
        match (action, question.purpose) {
            (Action::Option(option), Purpose::Approval { request, .. }) => {
                self.send(protocol::permission(&request, Some(option)));
            }
            (action, Purpose::Form(form)) => self.fill_in(*form, action, question.picked),
            (Action::Knob(id), _) => self.turn_knob(&id, ""),
            (Action::Set { knob, value }, _) => self.set(knob, value),
            (Action::Open(goal), _) => self.open(goal),
            (Action::SignIn(way), _) => self.sign_in(way),
            (Action::Restart, _) => self.restart(),
            (Action::Quit, _) => self.requests.push(Request::Quit),
            _ if self.phase == Phase::Choosing => self.become_idle(),
            _ => {}
        }
        self.heard = self.now;
        self.work_off_queue();
    }

    fn fill_in(&mut self, mut form: Form, action: Action, picked: Option<usize>) {
        let goes_on = match action {
            Action::Value(value) => form.give(value),
            Action::Next => true,
            _ => return self.send(protocol::form_declined(&form.request)),
        };
        if let Some(Err(problem)) = goes_on.then(|| form.advance()) {
            self.hint(&problem);
        }
        if form.is_complete() {
            return self.send(protocol::form_accepted(&form.request, form.values));
        }
        // The user is in the middle of it, so the next field takes keys at once.
        self.focus = Focus::Question;
        let mut question = self.numbered(form.question());
        question.picked = picked.filter(|_| !goes_on);
        self.questions.push_front(question);
    }

    /// Sets a knob to the value with this name or id. Without one, opens its menu.
    pub(super) fn turn_knob(&mut self, id: &str, name: &str) {
        let Some(knob) = self.offer.knobs.iter().find(|knob| knob.id == id) else { return };
        let is_named = |value: &&super::offer::Named| {
            value.id == name || value.name.eq_ignore_ascii_case(name)
        };
        if let Some(value) = knob.values.iter().find(is_named) {
            return self.set(knob.id.clone(), value.id.clone());
        }
        if !name.is_empty() {
            return self.hint(&format!("{} has no choice called {name}", knob.name));
        }
        let current = knob.values.iter().position(|value| value.id == knob.current);
        let choices = knob.values.iter().enumerate().map(|(at, value)| {
            let label =
                format!("{}{}", value.name, if Some(at) == current { " (current)" } else { "" });
            Choice::new(&label, Action::Set { knob: knob.id.clone(), value: value.id.clone() })
                .note(&value.description)
        });
        self.ask(Question::menu(&knob.name, choices.collect(), current.unwrap_or(0)));
    }

    fn set(&mut self, knob: String, value: String) {
        let found = self.offer.knobs.iter().find(|other| other.id == knob);
        if let Some((session, found)) = self.session.as_ref().zip(found) {
            self.request(protocol::set(&session.id, found, &value), Asked::Set { knob, value });
        }
    }
}

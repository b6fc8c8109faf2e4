//! Puts questions to the user, takes them away, and carries out the answers.

use std::time::Duration;

use super::{Chat, Focus};
use crate::chat::{
    composer::PromptDelivery,
    connection::{OptionCategory, OptionId, Phase},
    effect::UiRequest,
    questions::{Answered, OnPick, Question, Questions, Visibility, menus},
};

impl Chat {
    /// Marks the first question as shown, in so far as the last frame had room for it.
    pub fn show_question(&mut self, now: Duration) {
        match self.geometry.question.visibility {
            Visibility::Nothing => self.hide_question(),
            visibility => self.questions.show(now, visibility),
        }
    }

    /// The first question is out of sight.
    pub fn hide_question(&mut self) {
        self.questions.hide();
        self.return_keys_to_draft();
    }

    /// The question may no longer fit, and the frame that finds out may be a while in coming.
    pub fn resized(&mut self) {
        let is_redirecting = self.focus == Focus::Instead;
        self.hide_question();
        if is_redirecting {
            self.focus = Focus::Instead;
        }
    }

    /// A held key turns out to be no answer, and is typed after all.
    fn return_keys_to_draft(&mut self) {
        if let Some(key) = self.questions.release_key() {
            self.composer.type_late(key);
        }
        if matches!(self.focus, Focus::Question | Focus::Instead) {
            self.focus = Focus::Draft;
        }
    }

    /// Adds or removes questions. Keys that were with the first one do not pass to its successor.
    pub(super) fn change_questions<T>(&mut self, change: impl FnOnce(&mut Questions) -> T) -> T {
        let first = self.questions.first_id();
        let result = change(&mut self.questions);
        if self.questions.first_id() != first {
            self.return_keys_to_draft();
        }
        result
    }

    /// Updates the questions about a call. One that has changed must be seen again to be answered.
    pub(super) fn follow_call(&mut self, path: &[String], has_other_arguments: bool) {
        if let Some(call) = self.context.transcript().waiting(path) {
            if self.questions.update_call(path, call, self.connection.directory()) {
                self.hide_question();
                self.context.ring_if_away();
            }
        } else if has_other_arguments {
            // The changed call cannot be shown, so it must not be approved either.
            self.cancel_questions(|questions| {
                questions.withdraw(|question| question.call_path() == Some(path))
            });
        }
    }

    /// Rejects the call, and ends the turn so that the model reads `words` before it does anything
    /// else. Steering would not do: agents differ on whether a rejection ends the turn.
    pub(super) fn redirect(&mut self, words: &str) {
        let rejection = self.questions.first().and_then(|question| question.by_key('n'));
        self.answer(rejection.unwrap_or(OnPick::Decline));
        self.cancel();
        self.composer.enqueue(words.to_owned(), PromptDelivery::Queued);
        self.composer.outbox_mut().hurry_last();
    }

    pub(super) fn ask(&mut self, question: Question) {
        if question.is_menu() {
            self.composer.close_panel();
        } else if self.questions.is_empty() {
            self.context.ring_if_away();
        }
        self.change_questions(|questions| questions.ask(question));
    }

    /// Tells the agent that the questions which `withdraw` takes away get no answer.
    pub(super) fn cancel_questions(
        &mut self,
        withdraw: impl FnOnce(&mut Questions) -> Vec<Question>,
    ) {
        let withdrawn = self.change_questions(withdraw);
        for (request, response) in withdrawn.into_iter().filter_map(Question::into_cancellation) {
            self.connection.respond(&mut self.context, &request, response);
        }
    }

    /// Stops the turn, and answers all that the agent has asked with "cancelled".
    pub(super) fn cancel(&mut self) {
        self.connection.cancel(&mut self.context);
        self.cancel_questions(|questions| {
            questions.withdraw(|question| question.request().is_some())
        });
    }

    /// A menu that the connection waits for cannot just be closed: without a conversation to
    /// return to, that ends the chat.
    pub(super) fn close_menu(&mut self) {
        let is_awaited =
            self.phase() == Phase::Choosing && !self.questions.iter().any(Question::is_decision);
        self.answer(match (is_awaited, self.connection.has_session()) {
            (false, _) => OnPick::Close,
            (_, true) => OnPick::Dismiss,
            (_, false) => OnPick::Quit,
        });
    }

    /// Answers the first question.
    pub(super) fn answer(&mut self, action: OnPick) {
        match action {
            OnPick::Allow(_) if self.questions.has_unread_part() => {
                return self.hint("Not answered: PgDn shows the rest first");
            }
            OnPick::Reject(_) => self.connection.note_rejection(),
            OnPick::Redirect => {
                self.questions.unpick();
                self.focus = Focus::Instead;
                return;
            }
            _ => {}
        }
        let Some(answered) = self.change_questions(|questions| questions.answer(action)) else {
            return;
        };
        match answered {
            Answered::Respond(request, response) => {
                self.connection.respond(&mut self.context, &request, response)
            }
            Answered::FormGoesOn { problem } => {
                if let Some(problem) = problem {
                    self.context.hint(&problem);
                }
                // The user is in the middle of it, so the next field takes keys at once.
                self.focus = Focus::Question;
            }
            Answered::Act(action) => self.act(action),
        }
        self.connection.reset_silence(&self.context);
    }

    fn act(&mut self, action: OnPick) {
        let (connection, context) = (&mut self.connection, &mut self.context);
        match action {
            OnPick::ShowOption(option) => self.choose_value(&option, ""),
            OnPick::SetOption { option, value } => connection.set_option(context, option, value),
            OnPick::Prefer(category, value) => connection.prefer(context, category, value),
            OnPick::Recall(text) => self.composer.recall(context, &text),
            OnPick::Close => {}
            OnPick::Open(goal) => connection.open(context, goal),
            OnPick::Rewind(point) => connection.fork(context, Some(point)),
            OnPick::SignIn(way) => connection.sign_in(context, way),
            OnPick::Restart => connection.restart(context),
            OnPick::Quit => context.request(UiRequest::Quit),
            OnPick::Dismiss => connection.carry_on(context),
            // Only the agent's questions have these.
            OnPick::Allow(_)
            | OnPick::Reject(_)
            | OnPick::Redirect
            | OnPick::Value(_)
            | OnPick::Next
            | OnPick::Decline => {}
        }
    }

    /// Sets an option to the value with this name or id. Without one, opens its menu.
    pub(super) fn choose_value(&mut self, id: &OptionId, name: &str) {
        let Some(option) = self.connection.offer().option(id) else { return };
        let mode = self.connection.offer().option_for(OptionCategory::Mode);
        let is_mode = mode.is_some_and(|mode| mode.id == *id);
        if let Some(value) = option.value_called(name) {
            let value = value.id.clone();
            self.connection.set_option(&mut self.context, id.clone(), value);
        } else if is_mode && let Some(planning) = self.connection.planning_called(name) {
            let (id, value) = (planning.option.clone(), planning.on.id.clone());
            self.connection.set_option(&mut self.context, id, value);
        } else if name.is_empty() {
            let planning = if is_mode { self.connection.planning() } else { None };
            self.ask(menus::values(option, planning));
        } else {
            let ids: Vec<&str> = option.values.iter().map(|value| value.id.as_str()).collect();
            self.context.error(&format!(
                "{} has no choice called `{name}`. Choose from {}",
                option.name,
                ids.join(", ")
            ));
        }
    }
}

//! What reaches a chat other than from the keyboard: the agent, the user's command, and time.

use std::{collections::HashMap, time::Duration};

use toolfold_agents::internal::{acp::client::LastUsed, input::Record, json::Json};
use toolfold_core::{Event, Usage};

use super::{Chat, Focus};
use crate::{
    chat::{
        composer::mentions,
        connection::{
            AgentChange, Attachment, Connection, LogLookup, PastSession, Phase, SessionId,
        },
        context::ChatContext,
        effect::{Effect, OutgoingId, ProjectLabel},
        questions::{Form, Question, menus},
    },
    error::Result,
};

impl Chat {
    /// A message from the agent.
    pub fn receive(&mut self, record: Record) {
        self.tell_connection(|connection, context| connection.receive(context, record));
        // A question can cross our cancellation on the way.
        if self.phase() == Phase::Cancelling {
            self.cancel();
        }
    }

    /// A line on the agent's stdout that is no message.
    pub fn receive_stray(&mut self, line: &str) {
        self.tell_connection(|connection, context| connection.receive_stray(context, line));
    }

    /// A piece of a message that is too large to read, or cut short.
    pub fn receive_skipped(&mut self, piece: &[u8], is_last: bool) {
        self.tell_connection(|connection, context| {
            connection.receive_skipped(context, piece, is_last)
        });
    }

    pub fn receive_stderr(&mut self, bytes: &[u8]) {
        self.tell_connection(|connection, context| connection.receive_stderr(context, bytes));
    }

    /// `how` follows the agent's name, as in "exited with status 1".
    pub fn agent_ended(&mut self, how: &str) {
        self.tell_connection(|connection, context| connection.ended(context, how));
    }

    pub fn agent_cannot_start(&mut self, why: &str) {
        self.tell_connection(|connection, context| connection.fail(context, why));
    }

    /// The agent's own sign-in has ended.
    pub fn signed_in(&mut self, result: Result<()>) {
        self.tell_connection(|connection, context| connection.signed_in(context, result));
    }

    /// The conversations in the agent's logs, newest first.
    pub fn found_sessions(&mut self, found: Vec<PastSession>) {
        self.tell_connection(|connection, context| connection.listed(context, found));
    }

    pub fn found_log(&mut self, id: &SessionId, log: LogLookup) {
        self.tell_connection(|connection, context| connection.found_log(context, id, log));
    }

    /// The texts of the files that the first question's edit would change, by their paths.
    pub fn found_edited(&mut self, files: &HashMap<String, String>) {
        self.questions.place_edit(files);
    }

    pub fn found_last_used(&mut self, id: &SessionId, last: LastUsed) {
        self.tell_connection(|connection, context| connection.found_last_used(context, id, last));
    }

    /// What the agent's log says that the running turn has used.
    pub fn found_spending(&mut self, usages: Vec<Usage>, dollars: f64) {
        self.context.spend(usages, dollars);
    }

    /// It is no news if the agent has gone on meanwhile.
    pub fn found_failure(&mut self, failure: Option<String>) {
        if let Some(failure) = failure.filter(|_| self.stall().is_some()) {
            self.connection.found_failure(&mut self.context, failure);
        }
    }

    /// The files that can be mentioned.
    pub fn found_files(&mut self, paths: Vec<String>) {
        self.composer.found_files(&mut self.context, self.connection.offer().commands(), paths);
    }

    pub fn found_project(&mut self, project: ProjectLabel) {
        self.project = project;
    }

    /// The files that a message refers to.
    pub fn attach(&mut self, id: OutgoingId, files: Vec<Attachment>) {
        self.composer.outbox_mut().attach(id, files);
        self.prepare_steering();
        self.catch_up();
    }

    /// The file that holds the clipboard's image.
    pub fn pasted_image(&mut self, path: Result<String>) {
        match path {
            Ok(path) => self.composer.edit(|draft| {
                let is_apart =
                    draft.before_caret().chars().next_back().is_none_or(char::is_whitespace);
                draft.insert(&format!(
                    "{}{} ",
                    if is_apart { "" } else { " " },
                    mentions::spell(&path)
                ));
            }),
            Err(error) => self.hint(&error.to_string()),
        }
    }

    pub fn command_output(&mut self, bytes: &[u8]) {
        self.shell.receive(&mut self.context, bytes);
    }

    /// Ends the user's command. No exit code means that the user has stopped it.
    pub fn end_command(&mut self, exit_code: Option<i64>) {
        if self.shell.is_running() {
            self.shell.end(&mut self.context, exit_code);
            self.context.effect(Effect::FindProject);
            // A `y` that was meant for the command may be on its way.
            self.hide_question();
            self.catch_up();
        }
    }

    /// When something is next due, or will look different without any input.
    pub fn deadline(&self) -> Option<Duration> {
        let times = [
            self.context.hint_ends(),
            self.questions.deadline(self.context.now()),
            self.connection.deadline(!self.questions.is_empty()),
            self.next_log_read(),
        ];
        times.into_iter().flatten().min()
    }

    fn next_log_read(&self) -> Option<Duration> {
        self.connection.next_log_read(self.stall_begins()?)
    }

    /// Does what is due.
    pub fn tick(&mut self) {
        let now = self.context.now();
        self.context.expire_hint();
        if let Some(action) = self.questions.take_due_answer(now) {
            self.answer(action);
            self.catch_up();
        }
        if self.connection.deadline(!self.questions.is_empty()).is_some_and(|end| end <= now) {
            self.tell_connection(Connection::time_out);
        }
        if self.next_log_read().is_some_and(|due| due <= now) {
            self.connection.look_for_failure(&mut self.context);
        }
    }

    /// Settles everything, and keeps what was never sent in the history.
    pub fn leave(&mut self) {
        self.composer.remember_unsent(&mut self.context);
        self.cancel();
        self.end_command(None);
        if self.phase() == Phase::Cancelling {
            self.context.apply(Event::Interrupted);
        }
        self.context.finish();
    }

    fn tell_connection(&mut self, tell: impl FnOnce(&mut Connection, &mut ChatContext)) {
        tell(&mut self.connection, &mut self.context);
        self.catch_up();
    }

    /// Brings the other parts in line with the connection, and works off the queue while the agent
    /// is idle. Whatever may have changed the connection or closed a menu ends with this.
    pub(super) fn catch_up(&mut self) {
        loop {
            if matches!(self.focus, Focus::Command(_))
                && self.transcript().running_command().is_none()
            {
                self.focus = Focus::Draft;
            }
            if let Some(change) = self.connection.next_change() {
                self.follow(change);
                continue;
            }
            let can_send = self.connection.is_ready() && !self.questions.has_menu();
            if can_send && self.has_prompt_next() && self.connection.ask_for_mode(&self.context) {
                continue;
            }
            if can_send
                && let Some(message) = self.composer.outbox_mut().take_first(&mut self.context)
            {
                self.carry_out(&message);
            } else if !self.offer_steering() {
                break;
            }
        }
        if self.questions.is_empty() {
            self.connection.stop_watching_calls();
        } else if let Some(paths) = self.questions.files_to_read() {
            self.context.effect(Effect::ReadEdited(paths));
        }
    }

    fn follow(&mut self, change: AgentChange) {
        match change {
            AgentChange::Disconnected => {
                self.change_questions(|questions| questions.withdraw(|_| true));
                self.settle_offer(false);
                self.settle_briefing(true);
            }
            AgentChange::Progressed => {
                self.change_questions(|questions| questions.withdraw(Question::is_decision));
            }
            AgentChange::TurnEnded { has_failed } => self.end_turn(has_failed),
            AgentChange::NeedsDecision(decision) => {
                self.ask(menus::decision(decision, self.connection.name()))
            }
            AgentChange::AsksApproval(approval) => {
                self.ask(Question::approval(approval, self.connection.directory()))
            }
            AgentChange::CallUpdated { path, has_other_arguments } => {
                self.follow_call(&path, has_other_arguments)
            }
            AgentChange::AsksForm(request, params) => {
                let form = Form::new(Json::new(&params), self.connection.notes());
                self.ask(Question::form(request, form, None))
            }
            AgentChange::AsksToVisit(request, url) => {
                let text =
                    format!("Will you open this link? toolfold does not open it for you.\n{url}");
                self.ask(Question::form(request, Form::without_fields(&text), None))
            }
            AgentChange::Inquires { request, path, inquiries } => {
                self.ask(Question::form(request, Form::of_inquiries(inquiries), Some(path)))
            }
            AgentChange::Steered { is_taken } => self.settle_offer(is_taken),
            AgentChange::SteeringSettled { is_lost } => self.settle_steering(is_lost),
            AgentChange::WantsMessages { request, most } => self.hand_over(&request, most),
            AgentChange::Withdrew(request) => {
                self.cancel_questions(|questions| questions.withdraw_request(&request))
            }
        }
    }

    fn end_turn(&mut self, has_failed: bool) {
        self.settle_briefing(has_failed);
        if has_failed || self.composer.outbox().is_empty() {
            self.context.ring_if_away();
        }
        self.composer.files_may_have_changed();
        self.context.effect(Effect::FindProject);
        // A subagent in the background may still be waiting for its answer, so its question stays.
        let is_over = |question: &&Question| {
            question.call_path().is_some_and(|path| self.transcript().waiting(path).is_none())
        };
        let over: Vec<_> =
            self.questions.iter().filter(is_over).filter_map(Question::request).cloned().collect();
        for request in over {
            self.cancel_questions(|questions| questions.withdraw_request(&request));
        }
    }
}

//! Moves the user's messages from the outbox to the agent: as a turn, or into the running one.

use super::Chat;
use crate::chat::{
    briefing::Briefing,
    composer::{Outgoing, commands},
    connection::{RequestId, UserPrompt},
};

impl Chat {
    /// Attaches a briefing to the first prompt.
    pub fn brief(&mut self, briefing: Briefing) {
        let title = briefing.title();
        self.notice(&format!("{title}: it goes with your first prompt, and /briefing shows it"));
        self.briefing = Some(briefing);
    }

    pub(super) fn settle_briefing(&mut self, has_failed: bool) {
        if let Some(briefing) = &mut self.briefing {
            briefing.settle(has_failed);
        }
    }

    /// Begins a turn.
    pub(super) fn prompt(&mut self, message: &Outgoing) {
        // An agent would take what follows one of its commands for arguments.
        let is_command = commands::is_command(message.line());
        let reports = if is_command { &[] } else { self.shell.reports() };
        let briefing =
            if is_command { None } else { self.briefing.as_mut().and_then(Briefing::send) };
        let prompt = UserPrompt { briefing: briefing.as_deref(), ..message.prompt(reports) };
        self.connection.prompt(&mut self.context, &prompt);
        self.shell.forget_reports(reports.len());
    }

    /// Readies the messages that steer. Only new ones, or newly read files, give it anything to do.
    pub(super) fn prepare_steering(&mut self) {
        let can_carry = |message: &Outgoing| self.connection.can_carry(&message.prompt(&[]));
        self.composer.outbox_mut().prepare_steering(&mut self.context, can_carry);
    }

    /// Returns whether there was a message to offer.
    pub(super) fn offer_steering(&mut self) -> bool {
        let reports = self.shell.reports();
        // The model reads nothing while the agent waits for an answer, and that may end the turn.
        if self.connection.takes_steering()
            && self.questions.iter().all(|question| question.request().is_none())
            && let Some(message) = self.composer.outbox_mut().offer(reports.len())
        {
            self.connection.steer(&mut self.context, &message.prompt(reports));
            return true;
        }
        false
    }

    pub(super) fn settle_offer(&mut self, is_taken: bool) {
        let reports = self.composer.outbox_mut().settle_offer(is_taken);
        self.shell.lend_reports(reports);
    }

    pub(super) fn settle_steering(&mut self, is_lost: bool) {
        self.shell.settle_reports(is_lost);
        if self.composer.outbox_mut().settle_unread(is_lost) {
            self.notice("The turn ended before the model read your message, so it goes again");
        }
    }

    /// Answers an agent's poll for steering messages.
    pub(super) fn hand_over(&mut self, request: &RequestId, most: usize) {
        let outbox = self.composer.outbox_mut();
        let messages: Vec<_> = std::iter::from_fn(|| outbox.take_steering()).take(most).collect();
        let reports = if messages.is_empty() { &[] } else { self.shell.reports() };
        let prompts: Vec<_> = (messages.iter().enumerate())
            .map(|(at, message)| message.prompt(if at == 0 { reports } else { &[] }))
            .collect();
        self.connection.hand_over(&mut self.context, request, &prompts);
        self.shell.forget_reports(reports.len());
    }
}

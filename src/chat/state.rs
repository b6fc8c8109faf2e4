//! A chat: its four parts, and which of them has the keys. It touches no process, terminal or clock.
//!
//! No part changes another. What passes between them is in the files beside this one, each of which
//! builds on those before it: [`asking`], [`sending`], [`commands`], [`events`], and last [`keys`]
//! and [`lines`].

mod asking;
mod commands;
mod events;
mod keys;
mod lines;
mod sending;

use std::time::Duration;

use toolfold_core::{Block, Transcript};

use super::{
    briefing::Briefing,
    composer::{Composer, Panel},
    connection::{Connection, Phase},
    context::ChatContext,
    effect::{Effect, ProjectLabel, UiRequest},
    questions::{QuestionPages, Questions},
    shell::Shell,
};

/// The agent's silence is a stall from here on.
const LONG_SILENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Draft,
    /// Tab has moved the keys to the question, although there is a draft.
    Question,
    /// The draft is to say what the agent should do instead of the call that it asks about.
    Instead,
    /// Ctrl+F has focused the running command whose call has this id.
    Command(String),
}

/// What the keys need to know of how the last frame was laid out.
#[derive(Clone, Copy, Default)]
pub struct Geometry {
    pub draft_width: usize,
    pub question: QuestionPages,
}

pub struct Chat {
    connection: Connection,
    composer: Composer,
    questions: Questions,
    shell: Shell,
    briefing: Option<Briefing>,
    context: ChatContext,
    focus: Focus,
    geometry: Geometry,
    project: ProjectLabel,
}

impl Chat {
    /// Begins the handshake. The agent's process is to be running when the effects are carried out.
    pub fn start(mut connection: Connection, composer: Composer) -> Self {
        let mut context = ChatContext::new();
        connection.initialize(&mut context);
        context.effect(Effect::FindProject);
        Self {
            connection,
            composer,
            questions: Questions::default(),
            shell: Shell::default(),
            briefing: None,
            context,
            focus: Focus::Draft,
            geometry: Geometry::default(),
            project: ProjectLabel::default(),
        }
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    pub fn composer(&self) -> &Composer {
        &self.composer
    }

    pub fn questions(&self) -> &Questions {
        &self.questions
    }

    pub fn shell(&self) -> &Shell {
        &self.shell
    }

    pub fn briefing(&self) -> Option<&Briefing> {
        self.briefing.as_ref()
    }

    pub fn context(&self) -> &ChatContext {
        &self.context
    }

    pub fn transcript(&self) -> &Transcript {
        self.context.transcript()
    }

    pub fn focus(&self) -> &Focus {
        &self.focus
    }

    pub fn phase(&self) -> Phase {
        self.connection.phase()
    }

    pub fn project(&self) -> &ProjectLabel {
        &self.project
    }

    /// Who does what and where, for someone who is looking at another window.
    pub fn headline(&self) -> String {
        let state = match self.phase() {
            Phase::Down => "has stopped",
            _ if self.questions.iter().any(|question| !question.is_menu()) => "needs you",
            Phase::Choosing | Phase::SigningIn => "needs you",
            Phase::Starting | Phase::Opening | Phase::Replaying => "is starting",
            Phase::Working | Phase::Cancelling => "is working",
            Phase::Idle => "is waiting",
        };
        // An agent may call itself anything, and must not push the rest out of a tab.
        let name: String = self.connection.name().chars().take(40).collect();
        format!("{name} {state} in {}", self.project.name)
    }

    /// Whether a spinner turns.
    pub fn is_busy(&self) -> bool {
        let waits = matches!(self.phase(), Phase::Idle | Phase::Choosing | Phase::Down);
        (!waits && self.questions.is_empty()) || self.transcript().is_running()
    }

    /// When the agent's silence becomes a stall, unless a call or the user is what it waits for.
    pub fn stall_begins(&self) -> Option<Duration> {
        let awaits_model = self.phase() == Phase::Working
            && self.questions.is_empty()
            && !self.transcript().is_running();
        awaits_model.then(|| self.connection.silent_since() + LONG_SILENCE)
    }

    /// For how long the agent has been silent, if that is a stall.
    pub fn stall(&self) -> Option<Duration> {
        let now = self.context.now();
        (self.stall_begins()? <= now).then(|| now.saturating_sub(self.connection.silent_since()))
    }

    /// Whether the wire has something that the agent's log cannot have yet: a turn as it is
    /// written, or a command of the user's that has gone with no prompt.
    pub fn is_ahead_of_log(&self) -> bool {
        self.phase() != Phase::Idle
            || self.transcript().is_running()
            || self.shell.is_running()
            || !self.shell.reports().is_empty()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.phase(), Phase::Down | Phase::Choosing)
    }

    /// Whether keys go to the user's own command.
    pub fn command_has_keys(&self) -> bool {
        matches!(&self.focus, Focus::Command(id) if self.shell.runs_call(id))
    }

    /// Whether keys go to the first question.
    pub fn question_has_keys(&self) -> bool {
        let Some(question) = self.questions.first() else { return false };
        if question.is_menu() || self.focus == Focus::Question {
            return true;
        }
        !self.command_has_keys()
            && self.focus != Focus::Instead
            && self.composer.draft().is_empty()
            && self.questions.has_been_seen(self.context.now())
    }

    pub fn draft_has_keys(&self) -> bool {
        !self.question_has_keys() && !self.command_has_keys()
    }

    /// Moves the clock. Keys that were waiting come next, and only then [`tick`](Self::tick).
    pub fn set_time(&mut self, now: Duration) {
        self.context.set_time(now);
    }

    pub fn set_geometry(&mut self, geometry: Geometry) {
        self.geometry = geometry;
    }

    /// The user has pressed a key that was not for the chat, as in the viewer.
    pub fn user_is_present(&mut self) {
        self.context.user_is_present();
    }

    pub fn hint(&mut self, text: &str) {
        self.context.hint(text);
    }

    pub fn notice(&mut self, text: &str) {
        self.context.notice(text);
    }

    pub fn error(&mut self, text: &str) {
        self.context.error(text);
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.context.take_effects()
    }

    pub fn take_requests(&mut self) -> Vec<UiRequest> {
        self.context.take_requests()
    }

    pub fn take_settled(&mut self) -> Vec<Block> {
        self.context.take_settled()
    }

    /// For plain mode, which writes a hint once.
    pub fn take_hint(&mut self) -> Option<String> {
        self.context.take_hint()
    }

    /// For plain mode, which writes the help once. Returns whether it has been asked for.
    pub fn take_help(&mut self) -> bool {
        matches!(self.composer.close_panel(), Panel::Help)
    }
}

//! All that a chat knows, and what the passing of time does to it.

use std::{collections::VecDeque, time::Duration};

use toolfold_agents::internal::acp::Acp;
use toolfold_core::{Event, Transcript};

use super::{
    completion::{Completion, Files},
    draft::{Draft, Recall},
    offer::{Invocation, Offer},
    question::Question,
    session::{Asked, Goal, Session},
    shell,
};

/// Someone who has pressed no key for this long may be looking elsewhere, and gets a bell.
const AWAY: Duration = Duration::from_secs(10);
const HINT_LASTS: Duration = Duration::from_secs(4);

/// What the host is to do.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// Ends the agent's process, if there is one, and starts another.
    Start,
    Stop,
    Send(String),
    /// Keeps a message of our own for the viewer.
    Note(String),
    Remember(String),
    RunCommand(String),
    TypeIn(Vec<u8>),
    StopCommand,
    ListFiles,
    ListSaved,
}

/// What the loop is to do with the terminal.
#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    Edit(String),
    SignIn(Invocation),
    View,
    Suspend,
    Bell,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Starting,
    Opening,
    /// A conversation has been loaded. Some agents answer first and replay it afterwards.
    Replaying,
    /// The user is to say which conversation to open, or how to sign in.
    Choosing,
    SigningIn,
    Idle,
    Working,
    Cancelling,
    Down,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    Draft,
    /// Tab has moved the keys to the question, although there is a draft.
    Question,
    Command(String),
}

/// What stands under the draft.
#[derive(Default)]
pub enum Panel {
    #[default]
    None,
    Help,
    Completion(Completion),
}

/// What the last frame found room for.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub draft_width: usize,
    /// The rows of a question's text that show at once, and the furthest that it scrolls.
    pub page: usize,
    pub last_scroll: usize,
}

pub struct Chat {
    pub name: String,
    /// Whether the user chose the agent by this name. If not, it is called what it calls itself.
    pub is_named: bool,
    pub directory: String,
    pub now: Duration,
    pub effects: Vec<Effect>,
    pub requests: Vec<Request>,

    pub transcript: Transcript,
    pub decoder: Acp,
    pub turns: u64,

    pub phase: Phase,
    /// When the phase began, and when the agent last wrote anything.
    pub since: Duration,
    pub heard: Duration,
    pub goal: Goal,
    pub session: Option<Session>,
    pub offer: Offer,
    pub asked: Vec<(i64, Asked)>,
    pub requests_sent: i64,
    pub stderr: Vec<u8>,
    pub stray_lines: usize,

    pub draft: Draft,
    pub recall: Recall,
    pub queue: VecDeque<String>,
    pub questions: VecDeque<Question>,
    pub questions_asked: u64,
    /// A `y` or `n` that answers at this time, unless another key comes first.
    pub held_key: Option<(char, Duration)>,
    pub focus: Focus,
    pub panel: Panel,
    pub files: Files,
    pub hint: Option<(String, Duration)>,
    pub last_key: Duration,
    pub room: Room,

    pub command: Option<shell::Command>,
    pub commands_run: u64,
    /// Until when one Ctrl+C is still taken to be for the command that has just ended.
    pub late_interrupt: Option<Duration>,
    /// What the user's commands wrote, for the next prompt.
    pub reports: Vec<String>,
}

impl Chat {
    pub fn new(name: &str, directory: String, goal: Goal, history: Vec<String>) -> Self {
        Self {
            name: name.to_owned(),
            is_named: true,
            directory,
            now: Duration::ZERO,
            effects: Vec::new(),
            requests: Vec::new(),
            transcript: Transcript::without_hidden_results(),
            decoder: Acp::default(),
            turns: 0,
            phase: Phase::Starting,
            since: Duration::ZERO,
            heard: Duration::ZERO,
            goal,
            session: None,
            offer: Offer::default(),
            asked: Vec::new(),
            requests_sent: 0,
            stderr: Vec::new(),
            stray_lines: 0,
            draft: Draft::default(),
            recall: Recall::new(history),
            queue: VecDeque::new(),
            questions: VecDeque::new(),
            questions_asked: 0,
            held_key: None,
            focus: Focus::Draft,
            panel: Panel::None,
            files: Files::default(),
            hint: None,
            last_key: Duration::ZERO,
            room: Room::default(),
            command: None,
            commands_run: 0,
            late_interrupt: None,
            reports: Vec::new(),
        }
    }

    /// Moves the clock. Keys that were waiting come next, and only then [`tick`](Self::tick).
    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
        self.transcript.set_time(now);
    }

    /// Does what is due.
    pub fn tick(&mut self) {
        self.hint.take_if(|hint| hint.1 <= self.now);
        if let Some((key, _)) = self.held_key.take_if(|held| held.1 <= self.now) {
            self.answer_by_key(key);
        }
        if self.patience().is_some_and(|end| end <= self.now) {
            self.stop_waiting();
        }
    }

    /// When something is next due, or will look different without any input.
    pub fn deadline(&self) -> Option<Duration> {
        let guard = self.questions.front().and_then(Question::guard_ends);
        let times = [
            self.hint.as_ref().map(|hint| hint.1),
            self.held_key.map(|held| held.1),
            guard.filter(|end| *end > self.now),
            self.patience(),
        ];
        times.into_iter().flatten().min()
    }

    /// Whether a spinner turns.
    pub fn is_busy(&self) -> bool {
        let waits = matches!(self.phase, Phase::Idle | Phase::Choosing | Phase::Down);
        (!waits && self.questions.is_empty()) || self.transcript.is_running()
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.phase, Phase::Down | Phase::Choosing)
    }

    pub(super) fn enter(&mut self, phase: Phase) {
        (self.phase, self.since, self.heard) = (phase, self.now, self.now);
    }

    pub(super) fn apply(&mut self, event: impl Into<Event>) {
        self.transcript.apply(event);
        if let Focus::Command(_) = self.focus
            && self.transcript.running_command().is_none()
        {
            self.focus = Focus::Draft;
        }
    }

    /// A few words that pass, in place of the status row.
    pub fn hint(&mut self, text: &str) {
        self.hint = Some((text.to_owned(), self.now + HINT_LASTS));
    }

    pub fn notice(&mut self, text: &str) {
        self.apply(Event::Notice(text.to_owned()));
    }

    pub fn error(&mut self, text: &str) {
        self.apply(Event::Error(text.to_owned()));
    }

    pub(super) fn call_user(&mut self) {
        if self.now >= self.last_key + AWAY {
            self.requests.push(Request::Bell);
        }
    }

    pub(super) fn remember(&mut self, text: &str) {
        if self.recall.add(text) {
            self.effects.push(Effect::Remember(text.to_owned()));
        }
    }
}

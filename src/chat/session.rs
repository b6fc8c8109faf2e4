//! The connection's life: the handshake, signing in, opening a conversation, turns, and its end.

use std::time::Duration;

use serde_json::json;
use toolfold_agents::internal::{
    acp::{AUTH_REQUIRED, ENDED, wire},
    json::Json,
};
use toolfold_core::Event;

use super::{
    mentions,
    offer::{Earlier, Offer, Report, SignIn},
    protocol::{self, Method},
    question::{Action, Choice, Purpose, Question},
    state::{Chat, Effect, Phase, Request},
};

/// How long a handshake may be silent.
const PATIENCE: Duration = Duration::from_secs(30);
/// A replay that pauses for this long is over.
const END_OF_REPLAY: Duration = Duration::from_millis(250);
/// Agents count their own requests from 0. Staying clear of them keeps a recording unambiguous.
const FIRST_ID: i64 = 1_000_000;
/// The list of conversations is not paged beyond this.
const MOST_LISTED: usize = 500;
const STDERR_LINES: usize = 12;

/// Which conversation is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    New,
    Latest,
    Pick,
    Load(String),
    /// The one on the screen, after a restart.
    Rejoin(String),
}

pub struct Session {
    pub id: String,
    /// Agents save nothing of a conversation in which nothing was said.
    is_saved: bool,
}

/// A request of ours that awaits its answer.
pub enum Asked {
    Initialize,
    Authenticate,
    /// With the conversations of the pages before.
    List(Vec<Earlier>),
    Open {
        replays: bool,
    },
    Prompt,
    Set {
        knob: String,
        value: String,
    },
    Close,
}

impl Chat {
    pub(super) fn request(&mut self, method: Method, asked: Asked) {
        self.requests_sent += 1;
        let id = FIRST_ID + self.requests_sent;
        self.asked.push((id, asked));
        self.send(method.request(id));
    }

    /// The first words to a process that has just been started.
    pub fn greet(&mut self) {
        self.enter(Phase::Starting);
        self.request(protocol::initialize(), Asked::Initialize);
    }

    pub fn restart(&mut self) {
        self.disconnect("");
        self.effects.push(Effect::Start);
        self.greet();
    }

    /// `how` follows the agent's name.
    pub fn ended(&mut self, how: &str) {
        if self.phase != Phase::Down {
            self.fail(&format!("{} {how}{}", self.name, self.last_words()));
        }
    }

    /// The agent is of no more use, for this reason.
    pub fn fail(&mut self, why: &str) {
        self.disconnect(why);
        self.effects.push(Effect::Stop);
        self.enter(Phase::Down);
        let restart = match self.goal {
            Goal::Rejoin(_) if self.can_reopen() => "Restart it and resume the conversation",
            _ => "Restart it",
        };
        let choices = vec![
            Choice::new(restart, Action::Restart).key('y'),
            Choice::new("Quit", Action::Quit).key('n'),
        ];
        self.ask(Question::new(Purpose::Offer, &format!("{} is not running.", self.name), choices));
    }

    fn disconnect(&mut self, why: &str) {
        self.withdraw(|_| true);
        self.asked.clear();
        self.stderr.clear();
        self.note(protocol::note(ENDED, json!({"title": why})));
        if let Some(session) = self.session.take() {
            self.goal = if session.is_saved { Goal::Rejoin(session.id) } else { Goal::New };
        }
    }

    /// The end of the agent's stderr, on lines of its own.
    fn last_words(&self) -> String {
        let text = String::from_utf8_lossy(&self.stderr);
        let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        last.iter().flat_map(|line| ["\n", &line[..line.floor_char_boundary(500)]]).collect()
    }

    fn can_reopen(&self) -> bool {
        self.offer.can_load || self.offer.can_resume
    }

    /// The id with which the conversation can be opened again.
    pub fn resumable(&self) -> Option<&str> {
        let id = match (&self.session, &self.goal) {
            (Some(session), _) if session.is_saved => &session.id,
            (None, Goal::Rejoin(id)) => id,
            _ => return None,
        };
        self.can_reopen().then_some(id)
    }

    /// Until when the agent may stay silent.
    pub(super) fn patience(&self) -> Option<Duration> {
        match self.phase {
            Phase::Starting | Phase::Opening if self.questions.is_empty() => {
                Some(self.heard + PATIENCE)
            }
            Phase::Replaying => Some(self.heard + END_OF_REPLAY),
            _ => None,
        }
    }

    pub(super) fn stop_waiting(&mut self) {
        if self.phase == Phase::Replaying {
            self.note(protocol::note(ENDED, json!({})));
            return self.become_idle();
        }
        let (name, seconds) = (self.name.clone(), PATIENCE.as_secs());
        let doubt =
            if self.phase == Phase::Starting { " Does this command speak ACP?" } else { "" };
        self.error(&format!(
            "{name} has not answered for {seconds} seconds.{doubt}{}",
            self.last_words()
        ));
        let choices = vec![
            Choice::new("Restart it", Action::Restart).key('y'),
            Choice::new("Keep waiting", Action::Wait),
            Choice::new("Quit", Action::Quit).key('n'),
        ];
        self.ask(Question::new(Purpose::Offer, &format!("{name} is silent."), choices));
    }

    pub(super) fn answered(&mut self, asked: Asked, result: Json, error: Json) {
        if matches!(self.phase, Phase::Starting | Phase::Opening) && !matches!(asked, Asked::Close)
        {
            self.withdraw(|question| matches!(question.purpose, Purpose::Offer));
        }
        if error.exists() {
            return self.refused(&asked, &error.parse());
        }
        let report: Report = result.parse();
        match asked {
            Asked::Initialize => match Offer::from_greeting(result) {
                Ok(offer) => {
                    self.offer = offer;
                    if let Some(name) = self.offer.name.take().filter(|_| !self.is_named) {
                        self.name = name;
                    }
                    self.open(self.goal.clone());
                }
                Err(version) => self.fail(&format!(
                    "{} speaks version {version} of ACP, and toolfold chat version 1",
                    self.name
                )),
            },
            Asked::Authenticate if self.session.is_some() => {
                self.notice("Signed in");
                self.become_idle();
            }
            Asked::Authenticate => self.open(self.goal.clone()),
            Asked::List(mut found) => {
                let page = report.conversations(&self.directory);
                let cursor = report
                    .next_cursor
                    .string()
                    .filter(|_| !page.is_empty() && found.len() < MOST_LISTED);
                found.extend(page);
                match cursor {
                    Some(cursor) => self.request(
                        protocol::list_sessions(&self.directory, Some(cursor.into())),
                        Asked::List(found),
                    ),
                    None => {
                        found.sort_by(|a, b| b.when.cmp(&a.when));
                        self.listed(found);
                    }
                }
            }
            Asked::Open { replays } => self.opened(&report, replays),
            Asked::Prompt => {
                if self.queue.is_empty() {
                    self.call_user();
                }
                self.end_turn();
                self.become_idle();
            }
            Asked::Set { knob, value } => {
                self.offer.set(&knob, &value);
                self.offer.take_in(&report);
                if let Some(knob) = self.offer.knobs.iter().find(|other| other.id == knob) {
                    self.hint(&format!("{}: {}", knob.name, knob.current_name()));
                }
            }
            Asked::Close => {}
        }
    }

    /// The decoder has already drawn the error of a prompt, and of opening a conversation.
    fn refused(&mut self, asked: &Asked, error: &wire::Error) {
        let (why, needs_sign_in) = (error.describe(), error.code.int() == Some(AUTH_REQUIRED));
        match asked {
            Asked::Initialize => self.fail(&format!("{} refused to start: {why}", self.name)),
            Asked::Prompt => {
                self.end_turn();
                self.call_user();
                match needs_sign_in && !self.offer.sign_ins.is_empty() {
                    true => self.offer_sign_in(Purpose::Offer),
                    false => self.become_idle(),
                }
            }
            Asked::Authenticate | Asked::List(_) | Asked::Open { .. }
                if needs_sign_in || self.phase == Phase::SigningIn =>
            {
                self.error(&why);
                self.offer_sign_in(Purpose::Offer);
            }
            Asked::List(_) => self.effects.push(Effect::ListSaved),
            Asked::Open { .. } if self.goal == Goal::New && self.session.is_none() => {
                self.fail(&format!(
                    "{} could not start a conversation{}",
                    self.name,
                    self.last_words()
                ));
            }
            Asked::Open { .. } => self.offer_new("That conversation could not be opened."),
            Asked::Authenticate | Asked::Set { .. } => self.error(&why),
            Asked::Close => {}
        }
    }

    pub(super) fn open(&mut self, goal: Goal) {
        self.goal = goal.clone();
        self.enter(Phase::Opening);
        let (directory, offer) = (&self.directory, &self.offer);
        let (method, replays) = match &goal {
            Goal::New => (protocol::new_session(directory), false),
            Goal::Rejoin(_) if !self.can_reopen() => {
                self.notice(&format!("{} cannot resume, so this is a new conversation", self.name));
                return self.open(Goal::New);
            }
            _ if !self.can_reopen() => {
                return self.offer_new(&format!("{} cannot resume a conversation.", self.name));
            }
            Goal::Latest | Goal::Pick if offer.can_list => {
                return self
                    .request(protocol::list_sessions(directory, None), Asked::List(Vec::new()));
            }
            Goal::Latest | Goal::Pick => return self.effects.push(Effect::ListSaved),
            Goal::Rejoin(id) if offer.can_resume => {
                (protocol::resume_session(id, directory), false)
            }
            Goal::Load(id) if !offer.can_load => (protocol::resume_session(id, directory), false),
            Goal::Load(id) | Goal::Rejoin(id) => (protocol::load_session(id, directory), true),
        };
        self.request(method, Asked::Open { replays });
    }

    fn opened(&mut self, report: &Report, replays: bool) {
        let session = match (&self.goal, report.session_id.string()) {
            (Goal::Load(id) | Goal::Rejoin(id), _) => Session { id: id.clone(), is_saved: true },
            (_, Some(id)) => Session { id: id.into_owned(), is_saved: false },
            (_, None) => return self.fail(&format!("{} gave its conversation no id", self.name)),
        };
        let id = session.id.clone();
        if let Some(left) = self.session.replace(session).filter(|left| left.id != id) {
            if self.goal == Goal::New {
                self.notice("New conversation");
            }
            if self.offer.can_close {
                self.request(protocol::close_session(&left.id), Asked::Close);
            }
            self.offer.context = None;
        }
        if let Goal::Rejoin(_) = self.goal {
            self.notice("Restarted, in the same conversation");
        }
        self.offer.take_in(report);
        if replays { self.enter(Phase::Replaying) } else { self.become_idle() }
    }

    /// The conversations that could be resumed, newest first.
    pub fn listed(&mut self, mut found: Vec<Earlier>) {
        if self.phase != Phase::Opening {
            return;
        }
        found.retain(|earlier| self.session.as_ref().is_none_or(|open| open.id != earlier.id));
        match found.first() {
            None => self.offer_new(&format!(
                "{} has no earlier conversation in this directory.",
                self.name
            )),
            Some(latest) if self.goal == Goal::Latest => self.open(Goal::Load(latest.id.clone())),
            Some(_) => {
                let choice = |earlier: &Earlier| {
                    Choice::new(&earlier.title, Action::Open(Goal::Load(earlier.id.clone())))
                        .note(&earlier.time())
                };
                self.enter(Phase::Choosing);
                self.ask(Question::menu(
                    "Resume which conversation?",
                    found.iter().map(choice).collect(),
                    0,
                ));
            }
        }
    }

    fn offer_new(&mut self, problem: &str) {
        if self.session.is_some() {
            self.hint(problem);
            return self.become_idle();
        }
        self.enter(Phase::Choosing);
        let choices = vec![
            Choice::new("Start a new one", Action::Open(Goal::New)).key('y'),
            Choice::new("Quit", Action::Quit).key('n'),
        ];
        self.ask(Question::new(Purpose::Offer, problem, choices));
    }

    pub(super) fn offer_sign_in(&mut self, purpose: Purpose) {
        let choice = |way: &SignIn| {
            Choice::new(&way.method.name, Action::SignIn(way.clone())).note(&way.method.description)
        };
        let mut choices: Vec<Choice> = self.offer.sign_ins.iter().map(choice).collect();
        let text = match choices.is_empty() {
            true => format!("Sign in with {}'s own program, then restart it here.", self.name),
            false => format!("Sign in to {}", self.name),
        };
        choices.push(
            Choice::new("Restart it", Action::Restart).note("if you have signed in elsewhere"),
        );
        choices.push(match self.session {
            Some(_) => Choice::new("Not now", Action::Wait),
            None => Choice::new("Quit", Action::Quit),
        });
        self.enter(Phase::Choosing);
        self.ask(match purpose {
            Purpose::Menu => Question::menu(&text, choices, 0),
            purpose => Question::new(purpose, &text, choices),
        });
    }

    pub(super) fn sign_in(&mut self, way: SignIn) {
        self.enter(Phase::SigningIn);
        match way.terminal {
            Some(invocation) => self.requests.push(Request::SignIn(invocation)),
            None => self.request(protocol::authenticate(&way.method.id), Asked::Authenticate),
        }
    }

    /// The agent's own sign-in has ended.
    pub fn signed_in(&mut self, result: crate::error::Result<()>) {
        match result {
            Ok(()) => self.restart(),
            Err(error) => {
                self.error(&error.to_string());
                self.offer_sign_in(Purpose::Offer);
            }
        }
    }

    pub(super) fn become_idle(&mut self) {
        self.enter(Phase::Idle);
        self.work_off_queue();
    }

    pub(super) fn prompt(&mut self, text: String) {
        let Some(session) = &mut self.session else { return };
        session.is_saved = true;
        let links = mentions::links(&text, self.directory.as_ref());
        // An agent would take what follows one of its commands for arguments.
        let reports =
            if text.starts_with('/') { Vec::new() } else { std::mem::take(&mut self.reports) };
        let method = protocol::prompt(&session.id, [vec![text], reports].concat(), links);
        self.turns += 1;
        self.enter(Phase::Working);
        self.request(method, Asked::Prompt);
    }

    fn end_turn(&mut self) {
        self.files.is_fresh = false;
        // A subagent in the background may still be waiting for its answer.
        let is_over = |question: &&Question| {
            question.call().is_some_and(|path| self.transcript.waiting(path).is_none())
        };
        let over: Vec<String> = self
            .questions
            .iter()
            .filter(is_over)
            .filter_map(Question::request)
            .map(String::from)
            .collect();
        self.cancel_questions(|request| over.iter().any(|other| other == request));
    }

    /// Stops the turn, and answers all that the agent has asked with "cancelled".
    pub fn cancel(&mut self) {
        if let (Phase::Working, Some(session)) = (self.phase, &self.session) {
            self.send(protocol::cancel(&session.id).notification());
            self.enter(Phase::Cancelling);
        }
        self.cancel_questions(|_| true);
    }

    /// Settles everything, and keeps what was never sent in the history.
    pub fn leave(&mut self) {
        let unsent: Vec<String> = self.queue.drain(..).chain([self.draft.text()]).collect();
        unsent.iter().for_each(|text| self.remember(text));
        self.cancel();
        self.end_command(None);
        if self.phase == Phase::Cancelling {
            self.apply(Event::Interrupted);
        }
        self.transcript.finish();
    }
}

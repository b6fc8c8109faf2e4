//! The client's side of ACP: what we have asked of the agent, and what state that leaves it in.
//!
//! This file has the state, and the start and the end of a process. The stages between them have a
//! file each: [`sign_in`], [`opening`], [`loading`], [`forking`], [`resuming`], [`turn`] and [`steering`]. What the agent writes is sorted
//! by [`incoming`], which hands the answers to our own requests to [`replies`], and the agent's
//! requests to [`approvals`] and [`forms`]. Whatever concerns the rest of the
//! chat is reported as a [`AgentChange`].

mod approvals;
mod change;
mod forking;
mod forms;
mod incoming;
mod loading;
mod messages;
mod opening;
mod planning;
mod preferences;
mod receipt;
mod replies;
mod resuming;
mod retries;
mod sign_in;
mod stderr;
mod steering;
mod turn;

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use serde_json::{Value, json};
use toolfold_agents::internal::{
    acp::{ENDED, client::ClientNotes},
    agents,
    json::Json,
};
use toolfold_core::Block;

pub use self::{
    change::{AgentChange, Approval, Decision, PermissionOption, WantedBy},
    loading::LogLookup,
    messages::{
        capabilities::SignIn,
        cursors::RewindPoint,
        element::Named,
        ids::{OptionId, RequestId, SessionId},
        offer::{Offer, OptionCategory, SessionOption},
        past::PastSession,
        prompt::{Attachment, FileContent, MOST_IMAGE_BYTES, UserPrompt},
        protocol::{FormValue, RpcReply},
    },
    planning::Planning,
    preferences::{ChosenBy, Preferences},
};
use self::{
    forms::NativeQuestion,
    loading::LockWait,
    messages::{
        capabilities::Capabilities,
        cursors::RewindPoints,
        damaged::RpcEnvelope,
        past::SessionPages,
        protocol::{self, Method},
    },
    receipt::ReadReceipt,
    resuming::ModeStanding,
    retries::Retries,
    stderr::StderrTail,
};
use super::{context::ChatContext, effect::Effect};

/// How long the agent may be silent while it starts or opens a conversation.
const START_TIMEOUT: Duration = Duration::from_secs(30);
/// A replay that pauses for this long is over.
const END_OF_REPLAY: Duration = Duration::from_millis(250);
/// Agents count their own requests from 0. Staying clear of them keeps a recording unambiguous.
const FIRST_ID: i64 = 1_000_000;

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

/// Which conversation is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Goal {
    New,
    Latest,
    Pick,
    Load(SessionId),
    /// The one on the screen, after a restart.
    Rejoin(SessionId),
    /// A copy of the one on the screen: whole, or up to this prompt.
    Fork(SessionId, Option<RewindPoint>),
}

struct OpenSession {
    id: SessionId,
    /// Agents save nothing of a conversation in which nothing was said.
    is_saved: bool,
    mode: ModeStanding,
    /// The mode of its last prompt, which is when agents save it.
    saved_mode: Option<String>,
}

/// Where the past of a conversation that is being opened is drawn from.
enum Replay {
    None,
    Wire,
    Log(Vec<Block>),
}

/// A request of ours that awaits its reply.
enum Pending {
    Initialize,
    Authenticate,
    List(SessionPages),
    Open {
        replay: Replay,
    },
    Fork(Option<RewindPoint>),
    Prompt,
    /// A steering message, with the warnings to show if the agent accepts it.
    Steer {
        problems: Vec<String>,
    },
    SetOption {
        option: OptionId,
        value: String,
    },
    /// Sets the preference with this index.
    Configure {
        at: usize,
        option: OptionId,
        value: String,
    },
    /// Closes a conversation that has been left.
    Close,
    /// Closes the open one, to open it again.
    StopJobs,
}

pub struct Connection {
    name: String,
    /// Whether the user chose the agent by this name. If not, it is called what it calls itself.
    is_named: bool,
    directory: String,

    phase: Phase,
    phase_began: Duration,
    /// When the agent last wrote a message, or else when we began to wait for one.
    silent_since: Duration,
    goal: Goal,
    lock: Option<LockWait>,
    session: Option<OpenSession>,
    rewind_points: RewindPoints,
    capabilities: Capabilities,
    offer: Offer,
    preferences: Preferences,
    /// What is being set in the conversation that has just been opened.
    wanted: Preferences,
    /// The options from before a restart or `/clear`.
    carried_over: Option<Preferences>,
    turns: u64,
    receipt: ReadReceipt,
    /// Whether the user has rejected a call in this turn.
    has_rejected: bool,

    pending: Vec<(i64, Pending)>,
    last_id: i64,
    /// The arguments of the calls that the user is asked about, by their place in the transcript.
    asked_arguments: HashMap<Vec<String>, Value>,
    native_questions: HashMap<RequestId, NativeQuestion>,
    stderr: StderrTail,
    stray_lines: usize,
    retries: Retries,
    /// Of the message that is being skipped.
    skipped: RpcEnvelope,
    changes: VecDeque<AgentChange>,
}

impl Connection {
    pub fn new(name: &str, is_named: bool, directory: String, goal: Goal) -> Self {
        Self {
            name: name.to_owned(),
            is_named,
            directory,
            phase: Phase::Starting,
            phase_began: Duration::ZERO,
            silent_since: Duration::ZERO,
            goal,
            lock: None,
            session: None,
            rewind_points: RewindPoints::default(),
            capabilities: Capabilities::default(),
            offer: Offer::default(),
            preferences: Preferences::default(),
            wanted: Preferences::default(),
            carried_over: None,
            turns: 0,
            has_rejected: false,
            receipt: ReadReceipt::default(),
            pending: Vec::new(),
            last_id: FIRST_ID,
            asked_arguments: HashMap::new(),
            native_questions: HashMap::new(),
            stderr: StderrTail::default(),
            stray_lines: 0,
            retries: Retries::default(),
            skipped: RpcEnvelope::default(),
            changes: VecDeque::new(),
        }
    }

    pub fn preferring(self, preferences: Preferences) -> Self {
        Self { preferences, ..self }
    }

    /// What the agent is called on the screen.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name under which toolfold knows the agent, however it was started.
    pub fn known_name(&self) -> Option<&'static str> {
        self.capabilities.agent.map(|agent| agent.profile().name)
    }

    pub fn notes(&self) -> &'static ClientNotes {
        self.capabilities.notes()
    }

    /// Whether the agent's command of this name is known to clear the conversation.
    pub fn clears_with(&self, name: &str) -> bool {
        self.capabilities.notes().clearing_commands.contains(&name)
    }

    pub fn directory(&self) -> &str {
        &self.directory
    }

    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// Whether a turn can begin. It must not overtake a change of mode.
    pub fn is_ready(&self) -> bool {
        let sets_option =
            |(_, request): &(i64, Pending)| matches!(request, Pending::SetOption { .. });
        self.phase == Phase::Idle && !self.pending.iter().any(sets_option)
    }

    pub fn phase_began(&self) -> Duration {
        self.phase_began
    }

    pub fn silent_since(&self) -> Duration {
        self.silent_since
    }

    pub fn offer(&self) -> &Offer {
        &self.offer
    }

    /// How many prompts have been sent.
    pub fn turns(&self) -> u64 {
        self.turns
    }

    pub fn has_session(&self) -> bool {
        self.session.is_some()
    }

    pub fn session_id(&self) -> Option<&SessionId> {
        self.session.as_ref().map(|session| &session.id)
    }

    /// The id with which the conversation can be opened again.
    pub fn resumable(&self) -> Option<&SessionId> {
        let id = match (&self.session, &self.goal) {
            (Some(session), _) if session.is_saved => &session.id,
            (None, Goal::Rejoin(id)) => id,
            _ => return None,
        };
        self.capabilities.can_reopen().then_some(id)
    }

    /// The oldest change that has not been dealt with.
    pub fn next_change(&mut self) -> Option<AgentChange> {
        self.changes.pop_front()
    }

    /// Begins the handshake with a process that has just been started.
    pub fn initialize(&mut self, context: &mut ChatContext) {
        self.enter(context, Phase::Starting);
        // The agent has not said yet who it is.
        let notes = agents::named(&self.name).map_or(self.notes(), |agent| agent.client_notes());
        self.request(context, protocol::initialize(notes), Pending::Initialize);
    }

    pub fn restart(&mut self, context: &mut ChatContext) {
        self.disconnect(context, "");
        context.effect(Effect::Start);
        self.initialize(context);
    }

    /// The process has ended. `how` follows the agent's name, as in "exited with status 1".
    pub fn ended(&mut self, context: &mut ChatContext, how: &str) {
        if self.phase != Phase::Down {
            self.fail(context, &format!("{} {how}{}", self.name, self.stderr.quote()));
        }
    }

    /// Stops an agent that is of no more use, and says why.
    pub fn fail(&mut self, context: &mut ChatContext, why: &str) {
        self.disconnect(context, why);
        context.effect(Effect::Stop);
        self.enter(context, Phase::Down);
        self.ask_user(Decision::Restart { can_rejoin: self.resumable().is_some() });
    }

    /// No one is there to decide. Without a conversation, the chat then counts as failed.
    pub fn give_up(&mut self, context: &ChatContext) {
        if self.session.is_none() {
            self.enter(context, Phase::Down);
        }
    }

    /// The user has chosen to go on as things are.
    pub fn carry_on(&mut self, context: &ChatContext) {
        if self.phase == Phase::Choosing {
            self.enter(context, Phase::Idle);
        }
    }

    /// Time that the user took to answer does not count as the agent's silence.
    pub fn reset_silence(&mut self, context: &ChatContext) {
        self.silent_since = context.now();
    }

    /// When [`time_out`](Self::time_out) is due. A start does not time out while the user is asked.
    pub fn deadline(&self, is_asking_user: bool) -> Option<Duration> {
        match self.phase {
            _ if let Some(retry) = self.next_try() => Some(retry),
            Phase::Starting | Phase::Opening if !is_asking_user => {
                Some(self.silent_since + START_TIMEOUT)
            }
            Phase::Replaying => Some(self.silent_since + END_OF_REPLAY),
            _ => None,
        }
    }

    /// The agent has been silent for so long that its replay is over, or its start is in doubt.
    pub fn time_out(&mut self, context: &mut ChatContext) {
        if self.next_try().is_some() {
            return self.try_again(context);
        }
        if self.phase == Phase::Replaying {
            context.note(ENDED, json!({}));
            return self.choose_options(context);
        }
        let (name, seconds) = (&self.name, START_TIMEOUT.as_secs());
        let doubt =
            if self.phase == Phase::Starting { " Does this command speak ACP?" } else { "" };
        let stderr = self.stderr.quote();
        context.error(&format!("{name} has not answered for {seconds} seconds.{doubt}{stderr}"));
        self.ask_user(Decision::KeepWaiting);
    }

    fn disconnect(&mut self, context: &mut ChatContext, why: &str) {
        self.report(AgentChange::Disconnected);
        self.settle_steering(true);
        self.pending.clear();
        self.lock = None;
        self.native_questions.clear();
        self.stderr = StderrTail::default();
        self.skipped = RpcEnvelope::default();
        context.note(ENDED, json!({"title": why}));
        self.prepare_to_rejoin();
    }

    /// The agent no longer has the conversation open.
    fn prepare_to_rejoin(&mut self) {
        if self.has_session() {
            self.carry_options_over();
        }
        if let Some(session) = self.session.take() {
            self.goal = if session.is_saved { Goal::Rejoin(session.id) } else { Goal::New };
        }
    }

    /// Whether this is the id of the open conversation, and not that of a subagent's.
    fn is_open(&self, session: Json) -> bool {
        self.session.as_ref().is_some_and(|open| session.is(open.id.as_str()))
    }

    fn enter(&mut self, context: &ChatContext, phase: Phase) {
        (self.phase, self.phase_began, self.silent_since) = (phase, context.now(), context.now());
    }

    fn request(&mut self, context: &mut ChatContext, method: Method, pending: Pending) {
        self.last_id += 1;
        self.pending.push((self.last_id, pending));
        context.send(method.request(self.last_id));
    }

    fn report(&mut self, change: AgentChange) {
        self.changes.push_back(change);
    }

    fn ask_user(&mut self, decision: Decision) {
        self.report(AgentChange::NeedsDecision(decision));
    }
}

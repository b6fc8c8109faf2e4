//! Loading an earlier conversation: its log, which holds more than the agent's replay, and the wait
//! while another program has it open.

use std::time::Duration;

use toolfold_core::Block;

use super::{Connection, Goal, Pending, Phase, Replay, SessionId, messages::protocol};
use crate::chat::{context::ChatContext, effect::Effect};

const BETWEEN_TRIES: Duration = Duration::from_secs(2);

/// What the agent's saved logs say of an id, which may be cut short.
pub enum LogLookup {
    Missing,
    /// So many conversations have an id that begins in this way.
    Ambiguous(usize),
    /// With the whole id. There are no blocks if the log cannot be drawn.
    Found(SessionId, Vec<Block>),
}

pub(super) struct LockWait {
    since: Duration,
    /// `None` while a try is under way.
    next_try: Option<Duration>,
}

impl Connection {
    pub(super) fn load(&mut self, context: &mut ChatContext, id: &SessionId) {
        if self.capabilities.agent.is_some_and(|agent| agent.saved_logs().is_some()) {
            context.effect(Effect::ReadLog(id.clone()));
        } else {
            self.found_log(context, id, LogLookup::Missing);
        }
    }

    /// Takes the result of [`Effect::ReadLog`].
    pub fn found_log(&mut self, context: &mut ChatContext, asked: &SessionId, log: LogLookup) {
        let is_asked = self.pending.iter().any(|(_, it)| matches!(it, Pending::Open { .. }));
        if self.phase != Phase::Opening || self.goal != Goal::Load(asked.clone()) || is_asked {
            return;
        }
        let (id, blocks) = match log {
            LogLookup::Missing => (asked.clone(), Vec::new()),
            LogLookup::Found(id, blocks) => (id, blocks),
            LogLookup::Ambiguous(count) => {
                let start = asked.as_str();
                let problem = format!("{count} conversations have an id that begins with {start}.");
                return self.cannot_open(context, &problem);
            }
        };
        self.goal = Goal::Load(id.clone());
        let replay = match (blocks.is_empty(), self.capabilities.can_load) {
            (true, true) => Replay::Wire,
            (true, false) => Replay::None,
            (false, _) => {
                context.skip_replay(id.as_str());
                Replay::Log(blocks)
            }
        };
        self.reopen(context, &id, replay);
    }

    pub(super) fn reopen(&mut self, context: &mut ChatContext, id: &SessionId, replay: Replay) {
        let method = if self.capabilities.can_load && !matches!(replay, Replay::None) {
            self.rewind_points.forget(id);
            protocol::load_session(id, &self.directory)
        } else {
            protocol::resume_session(id, &self.directory)
        };
        let method = method.with_meta((self.notes().session_meta)());
        self.request(context, method, Pending::Open { replay });
    }

    pub(super) fn wait_for_lock(&mut self, context: &mut ChatContext) {
        if self.lock.is_none() {
            context.notice(&format!(
                "Another {} program has this conversation open, or had it within the last minute. \
                 Trying again until it lets go.",
                self.name
            ));
        }
        let since = self.locked_since().unwrap_or(context.now());
        self.lock = Some(LockWait { since, next_try: Some(context.now() + BETWEEN_TRIES) });
    }

    /// When the wait for another program began, if it still goes on.
    pub fn locked_since(&self) -> Option<Duration> {
        self.lock.as_ref().map(|lock| lock.since)
    }

    pub(super) fn next_try(&self) -> Option<Duration> {
        self.lock.as_ref()?.next_try
    }

    pub(super) fn try_again(&mut self, context: &mut ChatContext) {
        if let Some(lock) = &mut self.lock {
            lock.next_try = None;
        }
        self.open(context, self.goal.clone());
    }

    pub fn stop_waiting_for_lock(&mut self, context: &mut ChatContext) {
        self.pending.retain(|(_, request)| !matches!(request, Pending::Open { .. }));
        self.cannot_open(context, "That conversation is still open elsewhere.");
    }
}

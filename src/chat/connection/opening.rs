//! Opening a conversation: a new one, the latest, one that the user picks, or the one before a restart.

use toolfold_agents::internal::json::Json;

use super::{
    Connection, Decision, Goal, ModeStanding, OpenSession, PastSession, Pending, Phase, Replay,
    SessionId, forking,
    messages::{element::ListElement, past::SessionPages, protocol},
};
use crate::chat::{context::ChatContext, effect::Effect};

impl Connection {
    pub fn open(&mut self, context: &mut ChatContext, goal: Goal) {
        self.goal = goal.clone();
        self.enter(context, Phase::Opening);
        let agent = &self.capabilities;
        match &goal {
            Goal::New => {
                let meta = (agent.notes().session_meta)();
                let method = protocol::new_session(&self.directory).with_meta(meta);
                self.request(context, method, Pending::Open { replay: Replay::None });
            }
            Goal::Rejoin(_) if !agent.can_reopen() => {
                context
                    .notice(&format!("{} cannot resume, so this is a new conversation", self.name));
                self.open(context, Goal::New);
            }
            _ if !agent.can_reopen() => {
                self.cannot_open(context, &format!("{} cannot resume a conversation.", self.name));
            }
            Goal::Latest | Goal::Pick if agent.can_list => {
                self.list(context, None, SessionPages::default());
            }
            Goal::Latest | Goal::Pick => context.effect(Effect::ListSaved),
            // After a restart the conversation is still on the screen, and needs no replay.
            Goal::Rejoin(id) if agent.can_resume => self.reopen(context, id, Replay::None),
            Goal::Rejoin(id) | Goal::Fork(id, _) => self.reopen(context, id, Replay::Wire),
            Goal::Load(id) => self.load(context, id),
        }
    }

    pub(super) fn opened(&mut self, context: &mut ChatContext, result: Json, replay: Replay) {
        let (id, is_saved) = match (&self.goal, result.parse::<ListElement>().session_id.string()) {
            (Goal::Load(id) | Goal::Rejoin(id) | Goal::Fork(id, _), _) => (id.clone(), true),
            (_, Some(id)) => (SessionId::new(id), false),
            (_, None) => {
                return self.fail(context, &format!("{} gave its conversation no id", self.name));
            }
        };
        let session = OpenSession {
            id: id.clone(),
            is_saved,
            mode: ModeStanding::Undecided,
            saved_mode: None,
        };
        if let Some(left) = self.session.replace(session).filter(|left| left.id != id) {
            match &self.goal {
                Goal::New => context.notice("New conversation"),
                Goal::Fork(_, point) => forking::announce(context, &left.id, point.as_ref()),
                _ => {}
            }
            self.rewind_points.forget(&left.id);
            if self.capabilities.can_close {
                self.request(context, protocol::close_session(&left.id), Pending::Close);
            }
            self.offer.forget_context_used();
        }
        if let Goal::Rejoin(_) = self.goal {
            context.notice("Restarted, in the same conversation");
        }
        self.offer.update(result);
        match replay {
            Replay::None => return self.choose_options(context),
            Replay::Wire => {}
            Replay::Log(blocks) => context.append(blocks),
        }
        self.enter(context, Phase::Replaying);
    }

    /// Ends the commands in the background by closing the conversation, and then opens it again.
    /// The adapters stop a single one only for a client that they tell less of each call.
    pub fn stop_jobs(&mut self, context: &mut ChatContext) {
        match self.resumable().filter(|_| self.capabilities.can_close).map(protocol::close_session)
        {
            Some(close) => {
                self.enter(context, Phase::Opening);
                self.request(context, close, Pending::StopJobs);
            }
            None => context.hint(&format!("{} offers no way to stop them: ask it to", self.name)),
        }
    }

    /// Stays in the open conversation if there is one, and otherwise offers a new one.
    pub(super) fn cannot_open(&mut self, context: &mut ChatContext, problem: &str) {
        (self.carried_over, self.lock) = (None, None);
        if self.has_session() {
            context.hint(problem);
            self.enter(context, Phase::Idle);
        } else {
            self.enter(context, Phase::Choosing);
            self.ask_user(Decision::StartAnew(problem.to_owned()));
        }
    }

    fn list(&mut self, context: &mut ChatContext, cursor: Option<String>, listing: SessionPages) {
        self.request(
            context,
            protocol::list_sessions(&self.directory, cursor),
            Pending::List(listing),
        );
    }

    pub(super) fn listed_page(
        &mut self,
        context: &mut ChatContext,
        result: Json,
        mut listing: SessionPages,
    ) {
        match listing.add_page(result, &self.directory) {
            Some(cursor) => self.list(context, Some(cursor), listing),
            None => self.listed(context, listing.newest_first()),
        }
    }

    /// Takes the conversations that could be resumed, newest first.
    pub fn listed(&mut self, context: &mut ChatContext, mut found: Vec<PastSession>) {
        if self.phase != Phase::Opening {
            return;
        }
        found.retain(|past| self.session.as_ref().is_none_or(|open| open.id != past.id));
        match found.first() {
            None => {
                let problem =
                    format!("{} has no earlier conversation in this directory.", self.name);
                self.cannot_open(context, &problem);
            }
            Some(latest) if self.goal == Goal::Latest => {
                self.open(context, Goal::Load(latest.id.clone()))
            }
            Some(_) => {
                self.enter(context, Phase::Choosing);
                self.ask_user(Decision::PickSession(found));
            }
        }
    }
}

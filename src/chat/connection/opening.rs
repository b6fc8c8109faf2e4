//! Opening a conversation: a new one, the latest, one that the user picks, or the one before a restart.

use toolfold_agents::internal::json::Json;

use super::{
    Connection, Decision, Goal, ModeStanding, OpenSession, PastSession, Pending, Phase, SessionId,
    messages::{element::ListElement, past::SessionPages, protocol},
};
use crate::chat::{context::ChatContext, effect::Effect};

impl Connection {
    pub fn open(&mut self, context: &mut ChatContext, goal: Goal) {
        self.goal = goal.clone();
        self.enter(context, Phase::Opening);
        let (directory, agent) = (&self.directory, &self.capabilities);
        let resume = |id| (protocol::resume_session(id, directory), false);
        let (method, replays) = match &goal {
            Goal::New => (protocol::new_session(directory), false),
            Goal::Rejoin(_) if !agent.can_reopen() => {
                context
                    .notice(&format!("{} cannot resume, so this is a new conversation", self.name));
                return self.open(context, Goal::New);
            }
            _ if !agent.can_reopen() => {
                return self
                    .cannot_open(context, &format!("{} cannot resume a conversation.", self.name));
            }
            Goal::Latest | Goal::Pick if agent.can_list => {
                return self.list(context, None, SessionPages::default());
            }
            Goal::Latest | Goal::Pick => return context.effect(Effect::ListSaved),
            // After a restart the conversation is still on the screen, and needs no replay.
            Goal::Rejoin(id) if agent.can_resume => resume(id),
            Goal::Load(id) if !agent.can_load => resume(id),
            Goal::Load(id) | Goal::Rejoin(id) => (protocol::load_session(id, directory), true),
        };
        let method = method.with_meta((agent.notes().session_meta)());
        self.request(context, method, Pending::Open { replays });
    }

    pub(super) fn opened(&mut self, context: &mut ChatContext, result: Json, replays: bool) {
        let (id, is_saved) = match (&self.goal, result.parse::<ListElement>().session_id.string()) {
            (Goal::Load(id) | Goal::Rejoin(id), _) => (id.clone(), true),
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
            if self.goal == Goal::New {
                context.notice("New conversation");
            }
            if self.capabilities.can_close {
                self.request(context, protocol::close_session(&left.id), Pending::Close);
            }
            self.offer.forget_context_used();
        }
        if let Goal::Rejoin(_) = self.goal {
            context.notice("Restarted, in the same conversation");
        }
        self.offer.update(result);
        if replays { self.enter(context, Phase::Replaying) } else { self.choose_options(context) }
    }

    /// Stays in the open conversation if there is one, and otherwise offers a new one.
    pub(super) fn cannot_open(&mut self, context: &mut ChatContext, problem: &str) {
        self.carried_over = None;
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

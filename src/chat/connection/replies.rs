//! What the agent's reply to each of our requests leads to.

use toolfold_agents::internal::{
    acp::{AUTH_REQUIRED, client::Steering, wire},
    json::Json,
};

use super::{
    AgentChange, Capabilities, Connection, Goal, Offer, Pending, Phase, WantedBy,
    messages::protocol::METHOD_NOT_FOUND,
};
use crate::chat::{context::ChatContext, effect::Effect};

impl Connection {
    /// A reply to nothing that we have asked is ignored.
    pub(super) fn take_reply(&mut self, context: &mut ChatContext, reply: &wire::Message) {
        let at = self.pending.iter().position(|(id, _)| Some(*id) == reply.id.int());
        let Some((_, request)) = at.map(|at| self.pending.remove(at)) else { return };
        if matches!(self.phase, Phase::Starting | Phase::Opening)
            && !matches!(request, Pending::Close)
        {
            self.report(AgentChange::Progressed);
        }
        if reply.error.exists() {
            self.refused(context, &request, &reply.error.parse());
        } else {
            self.granted(context, request, reply.result);
        }
    }

    fn granted(&mut self, context: &mut ChatContext, request: Pending, result: Json) {
        match request {
            Pending::Initialize => self.initialized(context, result),
            Pending::Authenticate if self.has_session() => {
                context.notice("Signed in");
                self.enter(context, Phase::Idle);
            }
            Pending::Authenticate => self.open(context, self.goal.clone()),
            Pending::List(listing) => self.listed_page(context, result, listing),
            Pending::Open { replay } => {
                self.lock = None;
                self.opened(context, result, replay);
            }
            Pending::Fork(point) => self.forked(context, result, point),
            Pending::Steer { problems } => self.steered(context, result, &problems),
            Pending::Prompt if self.has_open_prompt() => {}
            Pending::Prompt => {
                self.settle_steering(result.parse::<wire::Answer>().stop_reason.is("cancelled"));
                self.report(AgentChange::TurnEnded { has_failed: false });
                self.enter(context, Phase::Idle);
            }
            Pending::SetOption { option, value } => {
                self.offer.set(&option, &value);
                self.offer.update(result);
                self.remember(&option, value);
                if let Some(option) = self.offer.option(&option) {
                    context.hint(&format!("{}: {}", option.name, option.current_name()));
                }
            }
            Pending::Configure { at, option, value } => {
                self.offer.set(&option, &value);
                self.offer.update(result);
                self.configured(context, at, &option, &value);
            }
            Pending::StopJobs => {
                self.prepare_to_rejoin();
                self.open(context, self.goal.clone());
            }
            Pending::Close => {}
        }
    }

    /// Steering can add prompts to a turn, which ends only when all of them are answered.
    pub(super) fn has_open_prompt(&self) -> bool {
        self.pending.iter().any(|(_, request)| matches!(request, Pending::Prompt))
    }

    fn initialized(&mut self, context: &mut ChatContext, result: Json) {
        match Capabilities::from_greeting(result, if self.is_named { &self.name } else { "" }) {
            Ok(capabilities) => {
                if let Some(name) = capabilities.name.clone()
                    && !self.is_named
                {
                    self.name = name;
                }
                (self.capabilities, self.offer) = (capabilities, Offer::default());
                self.open(context, self.goal.clone());
            }
            Err(version) => {
                let why = format!(
                    "{} speaks version {version} of ACP, and toolfold chat version 1",
                    self.name
                );
                self.fail(context, &why);
            }
        }
    }

    /// The decoder has already drawn the error of a prompt, and of opening a conversation.
    fn refused(&mut self, context: &mut ChatContext, request: &Pending, error: &wire::RpcError) {
        let (why, needs_sign_in) = (error.describe(), error.code.int() == Some(AUTH_REQUIRED));
        if let Pending::Open { .. } = request {
            if (self.notes().is_locked)(error) {
                return self.wait_for_lock(context);
            }
            self.lock = None;
        }
        match request {
            Pending::Initialize => {
                self.fail(context, &format!("{} refused to start: {why}", self.name))
            }
            Pending::Steer { .. } => {
                if error.code.int() == Some(METHOD_NOT_FOUND) {
                    self.capabilities.steering = Steering::None;
                }
                self.report(AgentChange::Steered { is_taken: false });
            }
            Pending::Prompt if self.has_open_prompt() => {}
            Pending::Prompt => {
                self.settle_steering(self.phase == Phase::Cancelling);
                self.report(AgentChange::TurnEnded { has_failed: true });
                if needs_sign_in && !self.capabilities.sign_ins.is_empty() {
                    self.offer_sign_in(context, WantedBy::Agent);
                } else {
                    self.enter(context, Phase::Idle);
                }
            }
            Pending::Authenticate | Pending::List(_) | Pending::Open { .. }
                if needs_sign_in || self.phase == Phase::SigningIn =>
            {
                context.error(&why);
                self.offer_sign_in(context, WantedBy::Agent);
            }
            Pending::List(_) => context.effect(Effect::ListSaved),
            Pending::Open { .. } if self.goal == Goal::New && !self.has_session() => {
                let stderr = self.stderr.quote();
                self.fail(
                    context,
                    &format!("{} could not start a conversation{stderr}", self.name),
                );
            }
            Pending::Open { .. } => {
                self.cannot_open(context, "That conversation could not be opened.")
            }
            Pending::Fork(_) => self.cannot_open(context, "The conversation stays as it was."),
            Pending::StopJobs => self.cannot_open(context, "The commands may still be running."),
            Pending::Configure { at, .. } => self.cannot_configure(context, *at, &why),
            Pending::Authenticate | Pending::SetOption { .. } => context.error(&why),
            Pending::Close => {}
        }
    }
}

//! Messages that reach the model during a turn, in whichever way the agent allows.

use serde_json::json;
use toolfold_agents::internal::{
    acp::client::{Steering, SteeringMessage},
    json::{Json, Members},
};

use super::{
    AgentChange, Connection, Pending, Phase, RequestId, RpcReply, UserPrompt, messages::protocol,
};
use crate::chat::context::ChatContext;

impl Connection {
    /// Whether a message sent now would join the running turn.
    pub fn can_steer(&self) -> bool {
        self.phase == Phase::Working
            && match self.capabilities.steering {
                Steering::None => false,
                Steering::Request => true,
                // After a rejected call, such agents accept the message but end the turn unanswered.
                Steering::SecondPrompt | Steering::Poll(_) => !self.has_rejected,
            }
    }

    /// Whether such a message is sent with [`steer`](Self::steer). Otherwise the agent polls for it.
    pub fn takes_steering(&self) -> bool {
        self.can_steer() && !matches!(self.capabilities.steering, Steering::Poll(_))
    }

    /// Offers the agent a message. [`AgentChange::Steered`] then says whether it has taken it.
    pub fn steer(&mut self, context: &mut ChatContext, prompt: &UserPrompt) {
        let Some(session) = &self.session else { return };
        let content = prompt.blocks(&self.capabilities);
        if let Steering::SecondPrompt = self.capabilities.steering {
            self.request(context, protocol::prompt(&session.id, content.blocks), Pending::Prompt);
            content.problems.iter().for_each(|problem| context.notice(problem));
            self.report(AgentChange::Steered { is_taken: true });
            self.report(AgentChange::SteeringSettled { is_lost: false });
        } else {
            let pending = Pending::Steer { problems: content.problems };
            self.request(context, protocol::steer(&session.id, content.blocks), pending);
        }
    }

    pub(super) fn steered(&mut self, context: &mut ChatContext, result: Json, problems: &[String]) {
        let outcome = result.parse::<Members>().get("outcome");
        // The agent was told to start no turn. If it has, sending the message again would repeat it.
        let is_taken = outcome.is("injected") || outcome.is("startedNewTurn");
        let may_drop = outcome.is("injected") && self.capabilities.notes().drops_unread_steering;
        if is_taken {
            problems.iter().for_each(|problem| context.notice(problem));
        }
        self.report(AgentChange::Steered { is_taken });
        if may_drop && self.phase != Phase::Idle {
            self.receipt.expect();
        } else if is_taken {
            let is_lost = may_drop && self.receipt.last_turn_was_cancelled();
            self.report(AgentChange::SteeringSettled { is_lost });
        }
    }

    /// Says what has become of the messages that went into the turn which has just ended.
    pub(super) fn settle_steering(&mut self, was_cancelled: bool) {
        let is_lost = self.receipt.end_turn(was_cancelled);
        self.report(AgentChange::SteeringSettled { is_lost });
    }

    /// Returns whether this request is the agent's poll for messages.
    pub(super) fn take_poll(&mut self, method: &str, request: RequestId, session: Json) -> bool {
        let Steering::Poll(poll) = self.capabilities.steering else { return false };
        if method == poll.method {
            let most =
                if self.is_open(session) && self.can_steer() { poll.most_messages } else { 0 };
            self.report(AgentChange::WantsMessages { request, most });
        }
        method == poll.method
    }

    /// Whether this message can reach the agent during a turn, if any can.
    pub fn can_carry(&self, prompt: &UserPrompt) -> bool {
        !matches!(self.capabilities.steering, Steering::Poll(_))
            || !prompt.blocks(&self.capabilities).has_links()
    }

    /// Answers [`AgentChange::WantsMessages`].
    pub fn hand_over(
        &mut self,
        context: &mut ChatContext,
        request: &RequestId,
        prompts: &[UserPrompt],
    ) {
        let Steering::Poll(poll) = self.capabilities.steering else { return };
        let message = |prompt: &UserPrompt| SteeringMessage {
            text: prompt.text.to_owned(),
            blocks: prompt
                .blocks(&self.capabilities)
                .blocks
                .iter()
                .map(|block| json!(block))
                .collect(),
        };
        let result = (poll.result)(prompts.iter().map(message).collect());
        self.respond(context, request, RpcReply::Extension(result));
    }
}

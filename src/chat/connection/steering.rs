//! Messages that reach the model during a turn, in whichever way the agent allows.

use serde_json::json;
use toolfold_agents::internal::{
    acp::client::{Steering, UserMessage},
    json::{Json, Members},
};
use toolfold_core::Event;

use super::{Change, Connection, Pending, Phase, Prompt, RequestId, Response, protocol};
use crate::chat::context::Context;

impl Connection {
    /// Whether a message sent now would join the running turn.
    pub fn can_steer(&self) -> bool {
        self.phase == Phase::Working && !matches!(self.capabilities.steering, Steering::None)
    }

    /// Whether [`steer`](Self::steer) is the way to that. Otherwise the agent comes for the message.
    pub fn takes_steering(&self) -> bool {
        self.can_steer() && !matches!(self.capabilities.steering, Steering::Poll(_))
    }

    /// Offers the agent a message. [`Change::Steered`] then says whether it has taken it.
    pub fn steer(&mut self, context: &mut Context, prompt: &Prompt) {
        let Some(session) = &self.session else { return };
        let content = prompt.blocks(&self.capabilities);
        if let Steering::SecondPrompt = self.capabilities.steering {
            self.request(context, protocol::prompt(&session.id, content.blocks), Pending::Prompt);
            content.problems.iter().for_each(|problem| context.notice(problem));
            self.report(Change::Steered { is_taken: true });
        } else {
            let pending =
                Pending::Steer { text: prompt.text.to_owned(), problems: content.problems };
            self.request(context, protocol::steer(&session.id, content.blocks), pending);
        }
    }

    pub(super) fn steered(
        &mut self,
        context: &mut Context,
        result: Json,
        text: String,
        problems: &[String],
    ) {
        let outcome = result.parse::<Members>().get("outcome");
        // The agent was told not to do this. As it has, sending the message again would repeat it.
        let has_own_turn = outcome.is("startedNewTurn");
        if has_own_turn {
            context.apply(Event::Interjection(text));
        }
        let is_taken = has_own_turn || outcome.is("injected");
        problems.iter().filter(|_| is_taken).for_each(|problem| context.notice(problem));
        self.report(Change::Steered { is_taken });
    }

    /// Returns whether this request is the agent's poll for messages.
    pub(super) fn take_poll(&mut self, method: &str, request: RequestId, session: Json) -> bool {
        let Steering::Poll(poll) = self.capabilities.steering else { return false };
        if method == poll.method {
            let is_ours = self.session.as_ref().is_some_and(|open| session.is(open.id.as_str()));
            let most = if is_ours && self.can_steer() { poll.most_messages } else { 0 };
            self.report(Change::WantsMessages { request, most });
        }
        method == poll.method
    }

    /// Whether this message can reach the agent during a turn, if any can.
    pub fn can_carry(&self, prompt: &Prompt) -> bool {
        !matches!(self.capabilities.steering, Steering::Poll(_))
            || !prompt.blocks(&self.capabilities).has_links()
    }

    /// Answers [`Change::WantsMessages`].
    pub fn hand_over(&mut self, context: &mut Context, request: &RequestId, prompts: &[Prompt]) {
        let Steering::Poll(poll) = self.capabilities.steering else { return };
        let message = |prompt: &Prompt| UserMessage {
            text: prompt.text.to_owned(),
            blocks: prompt
                .blocks(&self.capabilities)
                .blocks
                .iter()
                .map(|block| json!(block))
                .collect(),
        };
        let result = (poll.result)(prompts.iter().map(message).collect());
        self.respond(context, request, Response::Extension(result));
    }
}

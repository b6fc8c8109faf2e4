//! What is sent in an open conversation: prompts, cancellations, options and responses.

use super::{
    Connection, OptionId, Pending, Phase, RequestId, Retries, RpcReply, UserPrompt,
    messages::protocol,
};
use crate::chat::context::ChatContext;

impl Connection {
    /// Begins a turn.
    pub fn prompt(&mut self, context: &mut ChatContext, prompt: &UserPrompt) {
        let mode = self.current_mode().map(str::to_owned);
        let Some(session) = &mut self.session else { return };
        session.is_saved = true;
        // The agent's own commands start no turn, and so may save nothing.
        if !prompt.text.starts_with('/') {
            session.saved_mode = mode;
        }
        let content = prompt.blocks(&self.capabilities);
        let method = protocol::prompt(&session.id, content.blocks);
        if self.capabilities.can_fork {
            self.rewind_points.prompted(&session.id, prompt.text);
        }
        self.turns += 1;
        self.retries = Retries::default();
        self.has_rejected = false;
        self.enter(context, Phase::Working);
        self.request(context, method, Pending::Prompt);
        content.problems.iter().for_each(|problem| context.notice(problem));
    }

    pub fn note_rejection(&mut self) {
        self.has_rejected = true;
    }

    /// Asks the agent to stop its turn, if it is in one.
    pub fn cancel(&mut self, context: &mut ChatContext) {
        if let (Phase::Working, Some(session)) = (self.phase, &self.session) {
            context.send(protocol::cancel(&session.id).notification());
            self.enter(context, Phase::Cancelling);
        }
    }

    /// The option keeps its old value until the agent has agreed.
    pub fn set_option(&mut self, context: &mut ChatContext, id: OptionId, value: String) {
        if let (Some(session), Some(option)) = (&self.session, self.offer.option(&id)) {
            let method = protocol::set_option(&session.id, option, &value);
            self.request(context, method, Pending::SetOption { option: id, value });
        }
    }

    /// Answers one of the agent's requests.
    pub fn respond(&mut self, context: &mut ChatContext, request: &RequestId, response: RpcReply) {
        context.send(self.in_native_form(request, response).to(request));
    }
}

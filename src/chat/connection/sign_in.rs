//! Signing in: by a request to the agent, or by running the agent's own program in the terminal.

use super::{Connection, Decision, Pending, Phase, SignIn, WantedBy, messages::protocol};
use crate::{
    chat::{context::ChatContext, effect::UiRequest},
    error::Result,
};

impl Connection {
    pub fn offer_sign_in(&mut self, context: &ChatContext, wanted_by: WantedBy) {
        self.enter(context, Phase::Choosing);
        let ways = self.capabilities.sign_ins.clone();
        self.ask_user(Decision::SignIn { ways, has_session: self.has_session(), wanted_by });
    }

    pub fn sign_in(&mut self, context: &mut ChatContext, way: SignIn) {
        self.enter(context, Phase::SigningIn);
        match way.terminal {
            Some(invocation) => {
                if !invocation.dropped_flags.is_empty() {
                    context.notice(&format!(
                        "Sign in with {}'s own interface, then quit it to return here.",
                        self.name
                    ));
                }
                context.request(UiRequest::SignIn(invocation))
            }
            None => {
                self.request(context, protocol::authenticate(&way.method.id), Pending::Authenticate)
            }
        }
    }

    /// Whether the agent's own program is signing the user in, and so has the terminal.
    pub fn signs_in_on_terminal(&self) -> bool {
        self.phase == Phase::SigningIn && self.pending.is_empty()
    }

    /// That program has ended. The agent reads the new credentials only when it starts again.
    pub fn signed_in(&mut self, context: &mut ChatContext, result: Result<()>) {
        match result {
            Ok(()) => self.restart(context),
            Err(error) => {
                context.error(&error.to_string());
                self.offer_sign_in(context, WantedBy::Agent);
            }
        }
    }
}

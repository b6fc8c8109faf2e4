//! For an agent whose own log or stream is made of ACP's updates, without requests and answers.

use toolfold_core::Event;

use super::{naming::Dialect, quirks::Quirks, session::Session, wire::Update};
use crate::{agent::Agent, decode::context::Context};

pub struct BareUpdates(Session);

impl BareUpdates {
    pub fn of(agent: &'static dyn Agent, quirks: Box<dyn Quirks>) -> Self {
        let mut session = Session::default();
        session.dialect = Dialect::with_quirks(agent, quirks);
        Self(session)
    }

    pub fn update(&mut self, update: &Update, cx: &mut Context) {
        self.0.update("", update, cx);
    }

    /// `reason` is one of the protocol's stop reasons.
    pub fn end_turn(&mut self, reason: &str, cx: &mut Context) {
        self.0.end_turn(reason, cx);
    }

    pub fn held(&self) -> Vec<Event> {
        self.0.held()
    }
}

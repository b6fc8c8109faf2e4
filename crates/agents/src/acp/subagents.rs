//! Subagents that have a session of their own. No call stands for them, so one is made here.

use toolfold_core::{
    Call, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent},
};

use super::wire::Update;
use crate::{
    agent::Agent,
    decode::{context::Context, markup, tool::shape::Shape},
};

const MOST_ADOPTED: usize = 64;

#[derive(Default)]
pub(super) struct Subagents {
    /// For each subagent's session, the calls that lead into it. The last one is its own.
    paths: Recent<Vec<String>>,
    running: Vec<Vec<String>>,
    /// The latest sessions that lie within a call of the agent's own.
    pub adopted: Vec<String>,
}

impl Subagents {
    pub fn knows(&self, session: &str) -> bool {
        self.paths.get(session).is_some()
    }

    pub fn path(&self, session: &str) -> Option<Vec<String>> {
        self.paths.get(session).cloned()
    }

    /// Draws a session within a call that the agent has announced itself.
    pub fn adopt(&mut self, session: &str, path: Vec<String>) {
        self.paths.insert(session, path);
        self.adopted.drain(..self.adopted.len().saturating_sub(MOST_ADOPTED));
        self.adopted.push(session.to_owned());
    }

    pub fn update(&mut self, mut parent: Vec<String>, update: &Update, cx: &mut Context) {
        let session = update.session_id.text();
        let mut call = Call::new(&*session);
        let path = self.path(&session).unwrap_or_else(|| {
            call = call.clone().name("Agent").status(Status::Running);
            parent.truncate(MOST_SUBAGENT_DEPTH);
            parent.push(session.to_string());
            self.paths.insert(&*session, parent.clone());
            self.running.push(parent.clone());
            parent
        });
        if let Some(title) = update.title.string() {
            call = call.subject(title);
        }
        let state: Update = update.state.parse();
        let ended = match (&*state.state.text(), &*state.stop_reason.text()) {
            (_, "cancelled") | ("cancelled", _) => Some(Status::Cancelled),
            ("idle" | "completed", "" | "end_turn") => Some(Status::Succeeded),
            ("idle" | "failed" | "error", _) => Some(Status::Failed),
            _ => None,
        };
        if let Some(status) = ended {
            self.running.retain(|other| *other != path);
            call = call.status(status);
        }
        cx.emit_in(&path[..path.len() - 1], call);
    }

    /// A subagent's message to its parent is its answer.
    pub fn message(&self, agent: &dyn Agent, session: &str, update: &Update, cx: &mut Context) {
        let sender = update.sender_session_id.text();
        if let Some([parents @ .., own]) = self.paths.get(&*sender).map(Vec::as_slice)
            && sender != session
            && update.content.exists()
        {
            let text = markup::plain(update.content);
            cx.emit_in(parents, Call::new(own).answer(&*agent.clean_result(Shape::Agent, &text)));
        }
    }

    /// What still runs when a turn ends well has gone to the background.
    pub fn outlive_turn(&mut self, cx: &mut Context) {
        for path in self.running.drain(..) {
            if let [own] = path.as_slice() {
                cx.emit(Call::new(own).status(Status::Background));
            }
        }
    }
}

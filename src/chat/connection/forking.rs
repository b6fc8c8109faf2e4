//! Going on in a copy of the conversation, which is also how it goes back to an earlier prompt.
//! The adapters' own `_session/rewind` is only for one vendor's client, and keeps no original.

use toolfold_agents::internal::json::Json;

use super::{
    Connection, Goal, Pending, Phase, Replay, RewindPoint, SessionId,
    messages::{element::ListElement, protocol},
};
use crate::chat::{context::ChatContext, effect::UiRequest};

impl Connection {
    /// The latest first. Fails with a sentence that says why there are none.
    pub fn rewind_points(&self) -> Result<Vec<RewindPoint>, String> {
        let points = self.session_id().map(|id| self.rewind_points.of(id)).unwrap_or_default();
        match (self.capabilities.can_fork, points.is_empty()) {
            (false, _) => Err(format!("{} cannot go back to an earlier prompt here", self.name)),
            (true, true) => Err(format!(
                "{} offers no prompt to go back to. /clear goes back to before the first",
                self.name
            )),
            (true, false) => Ok(points),
        }
    }

    pub fn fork(&mut self, context: &mut ChatContext, point: Option<RewindPoint>) {
        if !self.capabilities.can_fork {
            return context.notice(&format!("{} cannot fork a conversation here", self.name));
        }
        let Some(session) = self.session.as_ref().filter(|session| session.is_saved) else {
            return context.hint("There is nothing to fork yet");
        };
        let cursor = point.as_ref().map(|point| point.cursor.as_str());
        let method = protocol::fork_session(&session.id, &self.directory, cursor)
            .with_meta((self.notes().session_meta)());
        self.carry_options_over();
        self.enter(context, Phase::Opening);
        self.request(context, method, Pending::Fork(point));
    }

    pub(super) fn forked(
        &mut self,
        context: &mut ChatContext,
        result: Json,
        point: Option<RewindPoint>,
    ) {
        let Some(id) = result.parse::<ListElement>().session_id.string() else {
            return self.cannot_open(context, &format!("{} gave the copy no id.", self.name));
        };
        self.goal = Goal::Fork(SessionId::new(id), point);
        if self.capabilities.can_load {
            // The copy has cursors of its own, which only its replay tells.
            self.open(context, self.goal.clone());
        } else {
            self.opened(context, result, Replay::None);
        }
    }
}

/// The decoder has said that the conversation was forked, or went back.
pub(super) fn announce(context: &mut ChatContext, original: &SessionId, to: Option<&RewindPoint>) {
    let files = match to {
        Some(RewindPoint { prompt, .. }) => {
            context.request(UiRequest::Suggest(prompt.clone()));
            let start: String =
                prompt.lines().next().unwrap_or_default().chars().take(60).collect();
            format!("The agent has forgotten all from \"{start}\" on. Files are not restored.")
        }
        None => "Both conversations work on the same files.".to_owned(),
    };
    context.notice(&format!("{files}\nThe original stays: /resume {}", original.as_str()));
}

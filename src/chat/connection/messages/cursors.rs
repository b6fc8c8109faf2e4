//! The prompts to which a conversation can go back: those before which the agent has put a cursor.

use std::collections::HashMap;

use toolfold_agents::internal::{
    acp::wire::Update,
    json::{Json, Members, Object, wire},
};

use super::ids::SessionId;

wire! {
    #[serde(rename_all = "camelCase")]
    struct CursorUpdate {
        cursor_id: Json<'a>,
        capabilities: Object<Members<'a>>,
        anchor: Object<CursorAnchor<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    struct CursorAnchor {
        #[serde(rename = "type")]
        kind: Json<'a>,
        message_id: Json<'a>,
        position: Json<'a>,
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RewindPoint {
    pub cursor: String,
    pub prompt: String,
}

#[derive(Default)]
struct SeenPrompt {
    /// Only a replayed one has an id.
    message: Option<String>,
    text: String,
    cursor: Option<String>,
}

/// By the conversation's id, since the open one stays if another fails to load.
#[derive(Default)]
pub struct RewindPoints {
    prompts: HashMap<String, Vec<SeenPrompt>>,
    /// Whether the agent has yet to begin on the prompt that was sent last.
    awaits_cursor: bool,
}

impl RewindPoints {
    /// The latest first.
    pub fn of(&self, session: &SessionId) -> Vec<RewindPoint> {
        let point = |seen: &SeenPrompt| {
            Some(RewindPoint { cursor: seen.cursor.clone()?, prompt: seen.text.clone() })
        };
        let prompts = self.prompts.get(session.as_str()).into_iter().flatten();
        prompts.rev().filter(|seen| !seen.text.is_empty()).filter_map(point).collect()
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.prompts.remove(session.as_str());
        self.awaits_cursor = false;
    }

    pub fn prompted(&mut self, session: &SessionId, text: &str) {
        let prompt = SeenPrompt { text: text.to_owned(), ..SeenPrompt::default() };
        self.prompts.entry(session.as_str().to_owned()).or_default().push(prompt);
        // An agent answers many commands itself, and then has no place before them.
        self.awaits_cursor = !text.starts_with('/');
    }

    /// `json` gives the whole of the update.
    pub fn follow<'a>(&mut self, session: Json, update: &Update, json: impl FnOnce() -> Json<'a>) {
        match &*update.session_update.text() {
            "cursor_update" => self.take_cursor(session, &json().parse()),
            "user_message_chunk" if update.message_id.exists() && !self.awaits_cursor => {
                let prompt = self.replayed(session, update.message_id);
                // What follows the words is what went along with them.
                if prompt.text.is_empty() {
                    prompt.text = update.content.parse::<Members>().get("text").text().into();
                }
            }
            "agent_message_chunk" | "agent_thought_chunk" | "tool_call" => {
                self.awaits_cursor = false
            }
            _ => {}
        }
    }

    fn take_cursor(&mut self, session: Json, update: &CursorUpdate) {
        if !update.capabilities.has("fork") {
            return;
        }
        let (anchor, cursor) = (&update.anchor, update.cursor_id.string().map(String::from));
        if std::mem::take(&mut self.awaits_cursor) {
            let prompts = self.prompts.get_mut(&*session.text());
            if let Some(sent) = prompts.and_then(|prompts| prompts.last_mut()) {
                sent.cursor = cursor;
            }
        } else if anchor.kind.is("user_message") && anchor.position.is("before") {
            self.replayed(session, anchor.message_id).cursor = cursor;
        }
    }

    /// A message and its cursor come in either order.
    fn replayed(&mut self, session: Json, message: Json) -> &mut SeenPrompt {
        let prompts = self.prompts.entry(session.text().into_owned()).or_default();
        let message = Some(message.text().into_owned());
        let at = prompts.iter().rposition(|seen| seen.message == message).unwrap_or_else(|| {
            prompts.push(SeenPrompt { message, ..SeenPrompt::default() });
            prompts.len() - 1
        });
        &mut prompts[at]
    }
}

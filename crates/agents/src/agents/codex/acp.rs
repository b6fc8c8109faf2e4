//! How Codex's ACP adapter departs from the protocol.

use toolfold_core::{Event, Status, Usage};

use super::item::agent_status;
use crate::{
    acp::{
        quirks::{Extras, Habits, Naming, Quirks, StandsFor},
        usage::Tokens,
        wire::Update,
    },
    decode::{errors, format::Evidence, markup, tool::outcome::Outcome},
    json::{Json, Members, wire},
};

wire! {
    /// The arguments of MCP calls, of notes about subagents and of automatic reviews.
    #[serde(rename_all = "camelCase")]
    struct Input {
        server: Json<'a>,
        tool: Json<'a>,
        arguments: Json<'a>,
        agent_thread_id: Json<'a>,
        agent_path: Json<'a>,
        activity_kind: Json<'a>,
        sender_thread_id: Json<'a>,
        review_id: Json<'a>,
        target_item_id: Json<'a>,
    }
}

pub fn recognise(call: &Update) -> Evidence {
    Evidence::Likely
        .when(call.name.is("exec_command") || call.tool_call_id.text().starts_with("exec-"))
}

#[derive(Default)]
pub struct CodexQuirks {
    /// The turn has failed, and its error has not been drawn.
    has_failed: bool,
}

impl Quirks for CodexQuirks {
    fn turn_usage(&mut self, usage: Json, _: &Members) -> Usage {
        usage.parse::<Tokens>().with_cached_input()
    }

    fn habits(&self) -> Habits {
        Habits {
            placeholder_titles: &["Editing files", "wait"],
            describes_in_content: true,
            edits_by_patch: true,
            gathers_by_command: true,
            ..Habits::default()
        }
    }

    fn extras<'a>(&self, update: &Update<'a>, is_first: bool) -> Extras<'a> {
        let (input, mut extras) = (update.raw_input.parse::<Input>(), Extras::of(update));
        if update.meta.get("is_mcp_tool_call").is_true() {
            let name = format!("mcp__{}__{}", input.server.text(), input.tool.text());
            extras.naming = Naming::Native(name.into());
        } else if update.name.is("exec_command")
            && matches!(&*update.kind.text(), "read" | "search")
        {
            // It sends no command for what it has itself classed as a read or a search.
            extras.naming = Naming::ByKind;
        } else if is_first
            && !update.name.exists()
            && update.kind.is("other")
            && update.title.is("wait")
        {
            extras.naming = Naming::Native("wait_agent".into());
        }
        if input.server.exists() {
            extras.arguments = input.arguments;
        } else if input.sender_thread_id.or(input.review_id).exists() {
            extras.arguments = Json::default();
        }
        // An automatic review is the only sign that a failed command was refused.
        if update.status.is("failed") {
            extras.refuses = update.raw_output.parse::<Input>().target_item_id.string();
        }
        Extras { stands_for: stands_for(&input), is_image: update.name.is("view_image"), ..extras }
    }

    fn sends_excerpts(&self, _: &Update) -> bool {
        true
    }

    fn correct(&self, outcome: &mut Outcome, _: &Update, _: bool) {
        if outcome.exit_code == Some(-1)
            && (outcome.is(Status::Failed) || outcome.is(Status::Succeeded))
        {
            outcome.status = Some(Status::Cancelled);
        }
    }

    /// Its warnings and errors come as prose that belongs to no message, and a failed turn still
    /// ends as `end_turn`.
    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        if update.session_update.is("session_info_update") {
            let own: Members = update.meta.get("codex").parse();
            let (status, error): (Members, Members) =
                (own.get("threadStatus").parse(), own.get("error").parse());
            self.has_failed |= status.get("type").is("systemError");
            let parts = ["message", "additionalDetails"].map(|key| error.get(key).string());
            let retry = parts.into_iter().flatten().collect::<Vec<_>>().join(": ");
            return error.get("willRetry").is_true().then(|| vec![Event::Notice(retry)]);
        }
        if !update.session_update.is("agent_message_chunk") || update.message_id.exists() {
            return None;
        }
        let text = markup::plain(update.content);
        if std::mem::take(&mut self.has_failed) {
            return Some(vec![Event::Error(errors::readable(&text))]);
        }
        let warns = ["Config warning: ", "Warning: "].iter().any(|start| text.starts_with(start));
        warns.then(|| vec![Event::Notice(text.trim().to_owned())])
    }

    fn begin_turn(&mut self) {
        self.has_failed = false;
    }

    fn end_turn(&mut self) -> Option<Event> {
        std::mem::take(&mut self.has_failed).then(|| Event::Error("The turn failed".to_owned()))
    }
}

fn stands_for(input: &Input) -> StandsFor {
    let (activity, thread) =
        (input.activity_kind.text(), input.agent_thread_id.text().into_owned());
    if activity == "started" {
        let name = input.agent_path.text().rsplit('/').next().unwrap_or_default().to_owned();
        return StandsFor::SubagentStart { thread, name };
    }
    agent_status(&activity)
        .map_or(StandsFor::Itself, |status| StandsFor::SubagentEnd { thread, status })
}

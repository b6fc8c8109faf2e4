//! How Claude Code's ACP adapter departs from the protocol.

use std::borrow::Cow;

use toolfold_core::{Event, Usage, internal::hash};

use super::{details, wording};
use crate::{
    acp::{
        quirks::{Extras, Habits, Naming, Piece, Quirks, TerminalText},
        usage::Tokens,
        wire::Update,
    },
    decode::{
        context::Context,
        format::Evidence,
        markup,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
        usage,
    },
    json::{Json, Members, wire},
};

/// A chunk that repeats the one before under a new id is a second copy only if it is this long.
const LEAST_COPY: usize = 200;

wire! {
    #[serde(rename_all = "camelCase")]
    struct Meta {
        tool_name: Json<'a>,
        tool_response: Json<'a>,
        parent_tool_use_id: Json<'a>,
        non_execution_kind: Json<'a>,
    }
}

fn meta<'a>(update: &Update<'a>) -> Meta<'a> {
    update.meta.get("claudeCode").parse()
}

pub fn recognise(call: &Update) -> Evidence {
    let by_id = Evidence::Possible.when(call.tool_call_id.text().starts_with("toolu_"));
    Evidence::Certain.when(meta(call).tool_name.exists()).max(by_id)
}

#[derive(Default)]
pub struct ClaudeQuirks {
    /// Hashes of the last chunk of prose, and of its message's id.
    last_chunk: (u64, u64),
}

impl Quirks for ClaudeQuirks {
    /// Only the counts by model include subagents.
    fn turn_usage(&mut self, own: Json, meta: &Members) -> Usage {
        let models = meta.get("quota").parse::<Members>().get("model_usage").list::<Members>();
        let counts = models.iter().map(|model| model.get("token_count"));
        let tokens = |json: Json| json.parse::<Tokens>().with_cached_input();
        counts.map(tokens).reduce(usage::add).unwrap_or_else(|| tokens(own))
    }

    /// The option for the model may read `default`.
    fn facts(&self, update: &Update) -> Vec<Event> {
        let model = update.meta.get("_claude/model").string();
        model.map(|name| Event::Model(name.into_owned())).into_iter().collect()
    }

    fn habits(&self) -> Habits {
        Habits {
            placeholder_titles: &["Terminal", "Read File", "grep", "Find", "Preparing file…"],
            describes_in_content: true,
            omits_old_text: true,
            ..Habits::default()
        }
    }

    fn extras<'a>(&self, update: &Update<'a>, _: bool) -> Extras<'a> {
        let meta = meta(update);
        Extras {
            naming: Naming::of(update.name.or(meta.tool_name)),
            details: meta.tool_response,
            was_refused: meta.non_execution_kind.exists(),
            ..Extras::of(update)
        }
    }

    fn parent<'a>(&mut self, update: &Update<'a>) -> Option<Cow<'a, str>> {
        meta(update).parent_tool_use_id.string()
    }

    fn sends_excerpts(&self, _: &Update) -> bool {
        true
    }

    /// It comes whole, and perhaps twice.
    fn terminal_piece<'a>(&self, _: &Update, piece: &'a str) -> Piece<'a> {
        Piece::Whole(piece)
    }

    /// In a replay, this is the only sign of a refusal.
    fn terminal_text(&self, text: &str) -> TerminalText {
        match wording::stopped(text, text) {
            None if !wording::is_bare_exit_code(text) => TerminalText::Output,
            status => TerminalText::Ending(status),
        }
    }

    fn read_details(
        &self,
        outcome: &mut Outcome,
        json: Json,
        shape: Shape,
        file: &str,
        cx: &Context,
    ) -> bool {
        details::read(outcome, &json.parse(), shape, file, cx);
        !matches!(outcome.reply, Reply::Nothing)
    }

    /// A slash command's output comes twice, as two messages.
    fn intercept(&mut self, update: &Update) -> Option<Vec<Event>> {
        match &*update.session_update.text() {
            "agent_message_chunk" | "agent_message" => {
                let text = markup::plain(update.content);
                let chunk = (hash(text.trim()), hash(update.message_id.raw()));
                let last = std::mem::replace(&mut self.last_chunk, chunk);
                (text.len() >= LEAST_COPY && last.0 == chunk.0 && last.1 != chunk.1).then(Vec::new)
            }
            _ => None,
        }
    }

    fn begin_turn(&mut self) {
        *self = Self::default();
    }
}

//! How Claude Code's ACP adapter departs from the protocol.

use toolfold_core::{
    Event, Status, Usage,
    internal::{Recent, hash},
};

use super::{
    background::{self, BackgroundCommands},
    details, wording,
};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TerminalText, TextUse},
        client::OwnAnswer,
        quirks::{Mending, Quirks, Traffic},
        tracked::{CallRole, Occasion},
        usage::AcpTokens,
        wire::Update,
    },
    decode::{format::Evidence, markup, usage},
    json::{Json, Members, wire},
};

/// A chunk that repeats the one before under a new id is a second copy only if it is this long.
const LEAST_COPY: usize = 200;

wire! {
    #[serde(rename_all = "camelCase")]
    struct ClaudeMeta {
        tool_name: Json<'a>,
        tool_response: Json<'a>,
        parent_tool_use_id: Json<'a>,
        non_execution_kind: Json<'a>,
    }

    struct ApiRetry {
        subtype: Json<'a>,
        attempt: Json<'a>,
        max_retries: Json<'a>,
        error_status: Json<'a>,
        error: Json<'a>,
    }
}

fn meta<'a>(update: &Update<'a>) -> ClaudeMeta<'a> {
    update.meta.get("claudeCode").parse()
}

pub fn recognise(call: &Update) -> Evidence {
    let by_id = Evidence::Possible.when(call.tool_call_id.text().starts_with("toolu_"));
    Evidence::Certain.when(meta(call).tool_name.exists()).max(by_id)
}

/// Each `question_N` of a form is followed by a `question_N_custom`.
pub fn own_answer(key: &str, _: Json) -> Option<OwnAnswer> {
    let question = key.strip_suffix("_custom").filter(|key| key.starts_with("question_"))?;
    Some(OwnAnswer { question: question.to_owned(), stand_in: None })
}

/// Without the capability for it, this adapter and Codex's report a compaction as a call.
pub fn mark_compaction(call: &mut CallUpdate) {
    if call.sent.kind.is("think") && call.title == "Compact conversation" {
        call.role = CallRole::Compaction;
    }
}

#[derive(Default)]
pub struct ClaudeQuirks {
    /// Hashes of the last chunk of prose, and of its message's id.
    last_chunk: (u64, u64),
    /// The commands whose terminal has said that they were refused or stopped.
    stopped: Recent<Status, 64>,
    /// The commands whose output has begun to come in pieces.
    streaming: Recent<(), 64>,
    background: BackgroundCommands,
}

impl Quirks for ClaudeQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        let sent = match traffic {
            Traffic::Call(ref call) => call.sent,
            Traffic::Update(sent) if sent.session_update.text().starts_with("async_task_") => {
                mending.task_end = self.background.end_in_update(sent);
                return mending.instead = Some(Vec::new());
            }
            Traffic::Update(sent) => {
                let origin: Members = sent.meta.get("_claude/origin").parse();
                mending.ends_own_turn = origin.get("kind").is("task-notification");
                sent
            }
            Traffic::Extension { method: background::SDK_MESSAGE, params, .. } => {
                mending.added.extend(retry(params.message.parse()));
                return mending.task_end = background::end_in_message(params.message);
            }
            Traffic::Answer { usage, meta } if usage.exists() => {
                return mending.added.extend(usage::event(turn_usage(usage, meta)));
            }
            Traffic::TurnBegins => return self.last_chunk = (0, 0),
            _ => return,
        };
        let meta = meta(sent);
        mending.parent = meta.parent_tool_use_id.string().map(String::from);
        // The option for the model may read `default`.
        let model = sent.meta.get("_claude/model").string();
        mending.added.extend(model.map(|name| Event::Model(name.into_owned())));
        match traffic {
            Traffic::Call(call) => self.call(call, &meta),
            _ => mending.instead = self.is_copy(sent).then(Vec::new),
        }
    }
}

impl ClaudeQuirks {
    fn call<'a>(&mut self, call: &mut CallUpdate<'a>, meta: &ClaudeMeta<'a>) {
        mark_compaction(call);
        call.naming = Naming::of(call.sent.name.or(meta.tool_name));
        if let Some(pattern) = call.title.strip_prefix("grep ")
            && call.sent.kind.is("search")
        {
            call.title = pattern.to_owned().into();
        }
        (call.text_use, call.has_excerpts) = (TextUse::DescriptionFirst, true);
        // A diff has no old text even if the file existed.
        for item in &mut call.items {
            item.old_text = item.old_text.or(Json::new("\"\""));
        }
        call.details =
            StructuredResult::of(meta.tool_response, |outcome, json, shape, file, cx| {
                details::read(outcome, &json.parse(), shape, file, cx)
            })
            .map(|details| StructuredResult { is_final: true, ..details });

        let id = &*call.sent.tool_call_id.text();
        if call.is_first() {
            self.stopped.remove(id);
            self.streaming.remove(id);
        }
        let continues =
            call.sent.meta.has("terminal_output_delta") && !self.streaming.insert(id, ());
        // In version 1 the result comes whole, perhaps twice, and perhaps after pieces. In a replay
        // it is the only sign of a refusal.
        call.terminal = match call.terminal.take() {
            more @ Some(TerminalText::More(_)) if call.occasion == Occasion::Terminal => more,
            Some(TerminalText::More(text) | TerminalText::Whole(text)) => {
                if let Some(status) = wording::stopped(&text, &text) {
                    self.stopped.insert(id, status);
                }
                let is_output = !wording::is_bare_exit_code(&text) && !self.stopped.contains(id);
                is_output.then_some(if continues {
                    TerminalText::More(text)
                } else {
                    TerminalText::Whole(text)
                })
            }
            None => None,
        };
        self.background.mend(call, meta.tool_response);
        let refused = meta.non_execution_kind.exists().then_some(Status::Rejected);
        call.failure = self.stopped.get(id).copied().or(refused).unwrap_or(Status::Failed);
    }

    /// A slash command's output comes twice, as two messages.
    fn is_copy(&mut self, update: &Update) -> bool {
        if !matches!(&*update.session_update.text(), "agent_message_chunk" | "agent_message") {
            return false;
        }
        let text = markup::plain(update.content);
        let chunk = (hash(text.trim()), hash(update.message_id.raw()));
        let last = std::mem::replace(&mut self.last_chunk, chunk);
        text.len() >= LEAST_COPY && last.0 == chunk.0 && last.1 != chunk.1
    }
}

/// The adapter itself says nothing while requests to the model fail, which can take minutes.
fn retry(message: ApiRetry) -> Option<Event> {
    message.subtype.is("api_retry").then(|| {
        let cause = match (message.error_status.int(), &*message.error.text()) {
            (None, "" | "unknown") => "no answer".to_owned(),
            (None, kind) => kind.replace('_', " "),
            (Some(status), "" | "unknown") => status.to_string(),
            (Some(status), kind) => format!("{status} {}", kind.replace('_', " ")),
        };
        let [attempt, most] = [message.attempt, message.max_retries].map(Json::scalar);
        Event::Notice(format!("Retrying after an API error ({attempt} of {most}): {cause}"))
    })
}

/// Only the counts by model include subagents.
fn turn_usage(own: Json, meta: &Members) -> Usage {
    let models = meta.get("quota").parse::<Members>().get("model_usage").list::<Members>();
    let counts = models.iter().map(|model| model.get("token_count"));
    let tokens = |json: Json| json.parse::<AcpTokens>().with_cached_input();
    counts.map(tokens).reduce(usage::add).unwrap_or_else(|| tokens(own))
}

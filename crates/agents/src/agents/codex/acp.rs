//! How Codex's ACP adapter departs from the protocol.

use toolfold_core::{Event, Status, internal::Recent};

use super::{Codex, item::agent_status};
use crate::{
    acp::{
        call_update::{CallUpdate, Naming, StructuredResult, TextUse},
        naming::{by_kind, quoted},
        quirks::{Mending, Quirks, Traffic},
        tracked::CallRole,
        usage::AcpTokens,
        wire::{RpcError, Update},
    },
    agent::Agent,
    agents::claude::acp::mark_compaction,
    decode::{
        errors,
        format::Evidence,
        markup,
        tool::{Tool, outcome::Reply, shape::Shape},
        usage,
    },
    json::{Json, Members, wire},
    shell::Reading,
};

wire! {
    /// The arguments of MCP calls, of notes about subagents and of automatic reviews.
    #[serde(rename_all = "camelCase")]
    struct AdapterInput {
        server: Json<'a>,
        tool: Json<'a>,
        arguments: Json<'a>,
        agent_thread_id: Json<'a>,
        agent_path: Json<'a>,
        activity_kind: Json<'a>,
        sender_thread_id: Json<'a>,
        review_id: Json<'a>,
    }
}

pub fn recognise(call: &Update) -> Evidence {
    Evidence::Likely
        .when(call.name.is("exec_command") || call.tool_call_id.text().starts_with("exec-"))
}

/// Its own interface leaves a daemon behind, which holds the lock for about a minute longer.
pub fn is_locked(error: &RpcError) -> bool {
    error.data.parse::<Members>().get("reason").is("thread_active_writer")
}

/// A listing is a `read` that only its title gives away, and a command's two streams come merged.
pub fn read_listing_and_output(agent: &'static dyn Agent, call: &mut CallUpdate) {
    if call.title.starts_with("List files") {
        if call.sent.kind.is("read") && matches!(call.naming, Naming::Unsaid | Naming::Tool(_)) {
            call.naming = Naming::Tool(Tool::new(agent, "ListFiles", Shape::List).into());
        }
        if call.sent.kind.is("read") || call.known_shape == Some(Shape::List) {
            call.title = quoted(&call.title).unwrap_or(".").to_owned().into();
        }
    }
    let raw: Members = call.raw_output.parse();
    if !raw.has("error") {
        call.raw_output =
            raw.get("aggregated_output").or(raw.get("formatted_output")).or(call.raw_output);
    }
}

#[derive(Default)]
pub struct CodexQuirks {
    /// The turn has failed, and its error has not been drawn.
    has_failed: bool,
    /// The call that stands for each subagent, by the subagent's thread.
    threads: Recent<String>,
    /// The ids of those calls.
    spawns: Recent<()>,
    /// The commands with the exit code -1, which means that they were stopped.
    stopped: Recent<(), 64>,
}

impl Quirks for CodexQuirks {
    fn normalise(&mut self, traffic: Traffic, mending: &mut Mending) {
        match traffic {
            Traffic::Call(call) => {
                let input: AdapterInput = call.sent.raw_input.parse();
                name(call, &input);
                self.result(call);
                self.subagent(call, &input);
            }
            Traffic::Update(update) => mending.instead = self.remark(update),
            Traffic::Answer { usage, .. } => {
                mending.added.extend(usage::event(usage.parse::<AcpTokens>().with_cached_input()))
            }
            Traffic::TurnBegins => self.has_failed = false,
            // A failed turn still ends as `end_turn`.
            Traffic::TurnEnds => {
                mending.added.extend(std::mem::take(&mut self.has_failed).then(errors::turn_failed))
            }
            Traffic::Extension { .. } => {}
        }
    }
}

fn name<'a>(call: &mut CallUpdate<'a>, input: &AdapterInput<'a>) {
    let sent = call.sent;
    let is_unnamed = call.is_first() && !sent.name.exists();
    if input.server.exists() {
        call.arguments = input.arguments.raw().into();
    } else if input.sender_thread_id.or(input.review_id).exists() {
        call.arguments = "".into();
    }
    match &*sent.kind.text() {
        _ if sent.meta.get("is_mcp_tool_call").is_true() => {
            let name = format!("mcp__{}__{}", input.server.text(), input.tool.text());
            call.naming = Naming::Native(name.into());
        }
        "read" | "search" if is_unnamed || sent.name.is("exec_command") => {
            call.naming = Naming::Tool(by_kind(&Codex, call).into())
        }
        "edit" if is_unnamed => call.naming = Naming::Native("apply_patch".into()),
        // The plan has just come as a message.
        "switch_mode" if sent.tool_call_id.text().starts_with("plan-review:") => {
            call.naming = Naming::Tool(Tool::new(&Codex, "ExitPlanMode", Shape::Proposal).into());
            call.arguments = "".into();
        }
        "other" if is_unnamed && call.title == "wait" => {
            call.naming = Naming::Native("wait_agent".into())
        }
        _ => mark_compaction(call),
    }
    read_listing_and_output(&Codex, call);
    // Its reads and searches are commands, whose text it does not send.
    if let Naming::Tool(tool) = &mut call.naming {
        tool.reading = Some(Box::new(Reading::unseen(tool.shape.category())));
    }
}

impl CodexQuirks {
    fn result(&mut self, call: &mut CallUpdate) {
        (call.text_use, call.has_excerpts) = (TextUse::DescriptionFirst, true);
        // The model gets a command's first output after a while, and need not wait for its end.
        call.may_outlive_turn =
            call.status == Some(Status::Running) && call.sent.meta.has("terminal_info");
        if call.sent.name.is("view_image") {
            call.details = StructuredResult::of(call.sent.name, |outcome, _, _, _, _| {
                outcome.reply = Reply::Image("image".to_owned())
            });
        }
        let (id, raw) = (call.sent.tool_call_id.text(), call.sent.raw_output.parse::<Members>());
        // An automatic review is the only sign that a failed command was refused.
        if call.status == Some(Status::Failed) {
            call.ends_other =
                raw.get("targetItemId").string().map(|id| (id.into(), Status::Rejected));
        }
        if call.is_first() {
            self.stopped.remove(&*id);
        }
        if call.exit.exit_code.or(raw.get("exit_code")).or(raw.get("exitCode")).int() == Some(-1) {
            self.stopped.insert(&*id, ());
        }
        if self.stopped.contains(&*id) && call.status != Some(Status::Rejected) {
            call.status = Some(Status::Cancelled);
        }
    }

    /// A subagent's start and its end come as two calls. The first is made to stand for it.
    fn subagent(&mut self, call: &mut CallUpdate, input: &AdapterInput) {
        let id = call.sent.tool_call_id.text();
        let (activity, thread) = (input.activity_kind.text(), input.agent_thread_id.text());
        if call.is_first() && activity == "started" {
            self.threads.insert(&*thread, id.to_string());
            self.spawns.insert(&*id, ());
            call.naming = Naming::Native("spawn_agent".into());
            let path = input.agent_path.text();
            call.title = path.rsplit('/').next().unwrap_or_default().to_owned().into();
        } else if call.is_first() {
            self.spawns.remove(&*id);
            if let Some((spawn, status)) = self.threads.get(&*thread).zip(agent_status(&activity)) {
                (call.role, call.ends_other) = (CallRole::Hidden, Some((spawn.clone(), status)));
            }
        } else if self.spawns.contains(&*id) {
            (call.naming, call.title) = (Naming::Unsaid, "".into());
        }
        if self.spawns.contains(&*id) {
            call.arguments = "".into();
            if call.status == Some(Status::Succeeded) {
                call.status = Some(Status::Background);
            }
        }
    }

    /// Its warnings and errors come as prose that belongs to no message.
    fn remark(&mut self, update: &Update) -> Option<Vec<Event>> {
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
}

//! `codex exec --json`.

use toolfold_core::{Call, Event, Status, internal::Recent};

use super::{
    Codex,
    item::{self, ThreadItem},
    prose,
    usage::Thread,
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup,
        tool::{Tool, steps::steps},
        usage::{self, Latest},
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Codex's stream", recognise, decoder: || Box::new(ExecDecoder::default()) };

fn recognise(record: &Members) -> Evidence {
    match &*record.get("type").text() {
        "thread.started" => Evidence::Certain.when(record.has("thread_id")),
        "item.started" | "item.updated" | "item.completed" => {
            Evidence::Likely.when(record.has("item"))
        }
        "turn.started" | "turn.completed" | "turn.failed" => Evidence::Possible,
        _ => Evidence::None,
    }
}

wire! {
    struct ExecRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        item: Object<ThreadItem<'a>>,
        error: Object<ThreadItem<'a>>,
        message: Json<'a>,
        usage: Json<'a>,
        thread_id: Json<'a>,
    }
}

#[derive(Default)]
pub struct ExecDecoder {
    /// Ids begin again in each process.
    process: u64,
    /// The call that started each subagent's thread.
    agents: Recent<String>,
    /// A failed turn repeats the error before it.
    last_error: String,
    thread: Latest,
    tokens: Thread,
}

impl Decoder for ExecDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: ExecRecord = cx.parse()?;
        match &*line.kind.text() {
            "thread.started" | "turn.started" => {
                if self.thread.change(line.thread_id).is_some() {
                    self.tokens = Thread::default();
                }
                self.process += 1;
                self.last_error.clear();
                cx.emit(Event::EndOfTurn);
            }
            "turn.completed" => {
                cx.events.extend(usage::event(self.tokens.step(line.usage, Json::default())));
                cx.emit(Event::EndOfTurn);
            }
            "turn.failed" => {
                self.error(line.error.message, cx);
                cx.emit(Event::EndOfTurn);
            }
            "error" => self.error(line.message, cx),
            kind @ ("item.started" | "item.updated" | "item.completed") => {
                self.item(&line.item, kind == "item.completed", cx)
            }
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl ExecDecoder {
    fn error(&mut self, message: Json, cx: &mut Context) {
        let message = errors::readable(&message.string().unwrap_or("The turn failed".into()));
        if message.starts_with("Reconnecting") {
            cx.emit(Event::Notice(message));
        } else if message != self.last_error {
            self.last_error.clone_from(&message);
            cx.emit(Event::Error(message));
        }
    }

    fn item(&mut self, item: &ThreadItem, is_complete: bool, cx: &mut Context) {
        let id = format!("{}/{}", self.process, item.id.text());
        if let Some(own) = item.call() {
            return cx.emit(item.describe(Call::new(id), own, is_complete, cx));
        }
        match &*item.kind.text() {
            "agent_message" | "reasoning" | "error" if !is_complete => {}
            "agent_message" => cx.say(&[], prose::readable(&item.text.text(), cx.setting)),
            "reasoning" => cx.think(&[], &item.text.text()),
            // An item of this type is a warning: the turn goes on.
            "error" => cx.emit(Event::Notice(item.message.text().into_owned())),
            "todo_list" => cx.emit(Event::Plan(steps(item.items))),
            "collab_tool_call" => self.collaboration(item, id, is_complete, cx),
            other => cx.skip_unknown(other),
        }
    }

    fn collaboration(
        &mut self,
        item: &ThreadItem,
        id: String,
        is_complete: bool,
        cx: &mut Context,
    ) {
        let name = item.tool.text();
        let tool = Tool::of(&Codex, if name == "wait" { "wait_agent" } else { &name });
        let mut call = tool.named(Call::new(&id));
        if let Some(prompt) = item.prompt.string() {
            call = call.subject(markup::one_line(&prompt));
        }
        let mut status = item.state(is_complete);
        if name == "spawn_agent" && status == Status::Succeeded {
            status = Status::Background;
            for thread in item.receiver_thread_ids.items() {
                self.agents.insert(&*thread.text(), id.clone());
            }
        }
        cx.emit(call.status(status));
        for (thread, outcome) in item::ended_agents(item.agents_states) {
            if let Some(id) = self.agents.remove(&*thread) {
                cx.emit(item::end_agent(&id, outcome));
            }
        }
    }
}

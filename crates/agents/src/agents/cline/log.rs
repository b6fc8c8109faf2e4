//! Cline's `ID.messages.json`: one document, or its messages one by one if it is large.

use std::path::{Path, PathBuf};

use toolfold_core::{Event, Status, Usage};

use super::{
    Cline,
    calls::{Batch, ClineCalls},
    results,
    saved::{ClineManifest, MESSAGES},
};
use crate::{
    decode::{
        context::Context,
        format::{Decoder, Evidence, Format},
        markup,
        message_block::MessageBlock,
        usage::{self, sum},
        user::User,
    },
    json::{Json, List, Members, Object, wire},
    saved::logs::{file_name, side_file},
};

pub const FORMAT: Format =
    Format { name: "Cline's log", recognise, decoder: || Box::new(ClineLog::default()) };

fn recognise(record: &Members) -> Evidence {
    let has_all = |keys: &[&str]| keys.iter().all(|key| record.has(key));
    let is_document = has_all(&["agent", "sessionId", "messages"]);
    let is_message = has_all(&["id", "role", "content", "ts"]) && !record.has("type");
    Evidence::Overriding.when(is_document).max(Evidence::Likely.when(is_message))
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct ClineMessage {
        messages: Json<'a>,
        id: Json<'a>,
        role: Json<'a>,
        ts: Json<'a>,
        content: List<MessageBlock<'a>>,
        model_info: Object<Members<'a>>,
        metrics: Json<'a>,
        metadata: Object<Members<'a>>,
    }
}

pub fn tokens(counts: &Members) -> Option<Event> {
    usage::event(Usage::new(sum([counts.get("inputTokens")]), sum([counts.get("outputTokens")])))
}

#[derive(Default)]
struct ClineLog {
    calls: ClineCalls,
    /// The subagents' logs that no call has claimed, with their tasks. Listed on first use.
    subagents: Option<Vec<(String, PathBuf)>>,
    model: usage::Latest,
    user: User,
}

impl Decoder for ClineLog {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let record: ClineMessage = cx.parse()?;
        if !record.messages.is_array() {
            self.message(&record, cx);
            return Ok(());
        }
        if let Some(logs) = cx.logs {
            let manifest = ClineManifest::beside(logs.log());
            manifest.directory.iter().for_each(|directory| cx.set_directory(directory));
            cx.events.extend(manifest.branch.map(Event::Branch));
        }
        record.messages.items().iter().for_each(|message| self.message(&message.parse(), cx));
        Ok(())
    }
}

impl ClineLog {
    fn message(&mut self, message: &ClineMessage, cx: &mut Context) {
        cx.events.extend(usage::time(message.ts));
        match &*message.role.text() {
            "user" => {
                let results = message.content.items.iter().filter(|it| it.kind.is("tool_result"));
                results.for_each(|block| self.result(block, cx));
                if !message.metadata.get("displayRole").is("system") {
                    cx.events.extend(words(message).flat_map(|text| self.user.read(&Cline, &text)));
                }
            }
            "assistant" => self.response(message, cx),
            other => cx.skip_unknown(other),
        }
    }

    fn response(&mut self, message: &ClineMessage, cx: &mut Context) {
        cx.events.extend(self.model.change(message.model_info.get("id")).map(Event::Model));
        cx.events.extend(tokens(&message.metrics.parse()));
        cx.say(&[], message.content.text.as_deref().unwrap_or_default());
        for block in &message.content.items {
            match &*block.kind.text() {
                "text" => cx.say(&[], block.text.text()),
                "thinking" => cx.think(&[], &block.thinking.text()),
                "tool_use" => {
                    let batch = Batch { id: &block.id.text(), name: &block.name.text(), path: &[] };
                    self.calls.begin(&batch, message.id.raw(), block.input, cx);
                }
                "redacted_thinking" => {}
                other => cx.skip_unknown(other),
            }
        }
        if !message.content.items.iter().any(|block| block.kind.is("tool_use")) {
            cx.emit(Event::EndOfTurn);
        }
    }

    fn result(&mut self, block: &MessageBlock, cx: &mut Context) {
        let batch = Batch { id: &block.tool_use_id.text(), name: &block.name.text(), path: &[] };
        let result = results::decoded(block.content);
        let entries = results::entries(Json::new(&result));
        if batch.name == "spawn_agent" && !block.is_error.is_true() {
            let task = self.calls.arguments(&batch).parse::<Members>().get("task").text();
            let log = cx.logs.and_then(|logs| {
                let unclaimed = self.subagents.get_or_insert_with(|| subagents_beside(logs.log()));
                Some(unclaimed.remove(unclaimed.iter().position(|it| it.0 == task)?).1)
            });
            if !cx.attach_log(batch.id, log) {
                cx.events.extend(entries.iter().filter_map(|entry| tokens(&entry.usage.parse())));
            }
        }
        let status = if block.is_error.is_true() { Status::Failed } else { Status::Succeeded };
        self.calls.end(&batch, &entries, status, cx);
    }
}

/// The texts in a message of the user.
fn words(message: &ClineMessage) -> impl Iterator<Item = String> {
    let texts = message.content.items.iter().filter(|block| block.kind.is("text"));
    let texts = texts.map(|block| markup::plain(block.text));
    message.content.text.clone().into_iter().chain(texts)
}

/// No id joins a subagent's log to its call, but its first message is the task. The oldest is first.
fn subagents_beside(log: &Path) -> Vec<(String, PathBuf)> {
    let files = log.with_file_name(".").read_dir().into_iter().flatten().flatten();
    let is_subagents = |path: &PathBuf| {
        file_name(path).starts_with("agent_") && file_name(path).ends_with(MESSAGES)
    };
    let with_task = |path: PathBuf| {
        let text = side_file(&path);
        let messages = Json::new(text.trim()).parse::<ClineMessage>().messages.items();
        let first: ClineMessage = messages.first()?.parse();
        Some((first.ts.int(), words(&first).next()?, path))
    };
    let mut logs: Vec<_> =
        files.map(|entry| entry.path()).filter(is_subagents).filter_map(with_task).collect();
    logs.sort();
    logs.into_iter().map(|(_, task, path)| (task, path)).collect()
}

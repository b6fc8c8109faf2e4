//! Kimi Code's `wire.jsonl`. It holds each turn twice, and only the loop's events are read.

use toolfold_core::{Call, Event, Status, Usage};

use super::{
    Kimi,
    calls::{FailureMark, KimiCalls},
    history::{self, FileCopy, MainHistory},
    saved::KimiState,
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup, rewinds,
        tool::Tool,
        usage::{self, sum},
        user::User,
        user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format =
    Format { name: "Kimi Code's log", recognise, decoder: || Box::new(KimiLog::default()) };

/// What stands before the first dot in its records' types. Of each, those that are not decoded
/// are bookkeeping or repeat others.
const FAMILIES: [&str; 20] = [
    "agent",
    "config",
    "context",
    "file_history",
    "full_compaction",
    "interaction",
    "llm",
    "mcp",
    "permission",
    "plan_mode",
    "plugin",
    "profile",
    "prompt",
    "runtime",
    "subagent",
    "task",
    "token_counting",
    "tools",
    "turn",
    "usage",
];

fn is_of_a_family(kind: &str) -> bool {
    kind.split_once('.').is_some_and(|(family, _)| FAMILIES.contains(&family))
}

fn recognise(record: &Members) -> Evidence {
    match &*record.get("type").text() {
        "metadata" => {
            Evidence::Certain.when(record.has("protocol_version") && record.has("created_at"))
        }
        "context.append_loop_event" => Evidence::Certain,
        kind => Evidence::Likely.when(is_of_a_family(kind) && record.get("time").int().is_some()),
    }
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct KimiRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        time: Json<'a>,
        event: Object<LoopEvent<'a>>,
        input: Json<'a>,
        origin: Json<'a>,
        environment_disclosure: Json<'a>,
        model: Json<'a>,
        usage: Object<KimiTokens<'a>>,
        reason: Json<'a>,
        target: Json<'a>,
        error: Json<'a>,
        duration_ms: Json<'a>,
        request: Json<'a>,
        subagent_id: Json<'a>,
        parent_tool_call_id: Json<'a>,
        run_in_background: Json<'a>,
        result_summary: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct LoopEvent {
        #[serde(rename = "type")]
        kind: Json<'a>,
        part: Object<Members<'a>>,
        tool_call_id: Json<'a>,
        name: Json<'a>,
        args: Json<'a>,
        result: Object<Members<'a>>,
        finish_reason: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct KimiTokens {
        input_other: Json<'a>,
        input_cache_read: Json<'a>,
        input_cache_creation: Json<'a>,
        output: Json<'a>,
    }
}

impl KimiTokens<'_> {
    fn event(&self) -> Option<Event> {
        let input = sum([self.input_other, self.input_cache_read, self.input_cache_creation]);
        usage::event(Usage::new(input, sum([self.output])))
    }
}

struct KimiSubagent {
    id: String,
    call: String,
    is_in_background: bool,
}

#[derive(Default)]
struct KimiLog {
    calls: KimiCalls,
    /// How many requests to the model there have been.
    steps: u64,
    /// When the last of them began, in milliseconds.
    step_time: i64,
    /// Those that have not ended.
    subagents: Vec<KimiSubagent>,
    main_history: MainHistory,
    /// Older versions, and a signal, leave a cancelled turn without an end.
    is_cancelled: bool,
    model: usage::Latest,
    user: User,
}

impl Decoder for KimiLog {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let record: KimiRecord = cx.parse()?;
        let kind = record.kind.text();
        if kind == "turn.prompt" {
            cx.events.extend(self.held());
        }
        if matches!(&*kind, "turn.prompt" | "turn.ended" | "context.append_loop_event") {
            cx.events.extend(usage::time(record.time));
        }
        match &*kind {
            "metadata" => self.open(cx),
            "profile.bind" => {
                let directory = record.environment_disclosure.parse::<Members>().get("cwd");
                directory.string().iter().for_each(|directory| cx.set_directory(directory));
            }
            "turn.prompt" => {
                self.is_cancelled = false;
                self.calls = KimiCalls::default();
                let events = self.prompt(&record);
                cx.events.extend(events);
            }
            "turn.steer" => cx.events.extend(user_message::during_turn(self.prompt(&record))),
            "turn.cancel" => self.is_cancelled = !record.target.is("queued"),
            "turn.ended" => self.end_turn(&record, cx),
            "context.append_loop_event" => self.loop_event(&record, cx),
            "context.undo" => cx.events.extend(rewinds::rewound()),
            "context.clear" => cx.emit(Event::Notice("Conversation cleared".to_owned())),
            "context.apply_compaction" => cx.emit(user_message::compacted()),
            "llm.request" => cx.events.extend(self.model.change(record.model).map(Event::Model)),
            "usage.record" => cx.events.extend(record.usage.event()),
            "interaction.request" => self.ask(&record.request.parse(), cx),
            history::TRACKED => {
                let copy = FileCopy::named_in(cx.record.text, cx.logs.map(|logs| logs.log()));
                self.calls.take_copy(copy, cx);
            }
            "subagent.spawned" => self.subagents.push(KimiSubagent {
                id: record.subagent_id.text().into_owned(),
                call: record.parent_tool_call_id.text().into_owned(),
                is_in_background: record.run_in_background.is_true(),
            }),
            "subagent.completed" => self.end_subagent(&record, Status::Succeeded, cx),
            "subagent.failed" => self.end_subagent(&record, Status::Failed, cx),
            kind if is_of_a_family(kind) => {}
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        if self.is_cancelled { user_message::interruption().into() } else { Vec::new() }
    }

    fn finish(&mut self, cx: &mut Context) {
        self.subagents.drain(..).for_each(|subagent| _ = subagent.attach(cx));
        cx.events.extend(self.held());
    }
}

impl KimiLog {
    fn open(&mut self, cx: &mut Context) {
        let Some(logs) = cx.logs else { return };
        if logs.is_nested() {
            self.main_history = MainHistory::beside(logs);
        }
        KimiState::beside(logs.log()).directory.iter().for_each(|it| cx.set_directory(it));
    }

    fn prompt(&mut self, record: &KimiRecord) -> Vec<Event> {
        let (origin, text) = (record.origin.parse::<Members>(), markup::plain(record.input));
        let kind = origin.get("kind").text();
        if matches!(&*kind, "" | "user") || origin.get("name").is("subagent") {
            self.user.read(&Kimi, &text)
        } else {
            let notice = format!("Prompted by {}", markup::one_line(&kind).replace('_', " "));
            vec![Event::EndOfTurn, Event::Notice(notice)]
        }
    }

    fn response(&self, id: Json) -> Call {
        Call::new(id.text()).response(&self.steps.to_string())
    }

    fn loop_event(&mut self, record: &KimiRecord, cx: &mut Context) {
        let (event, time) = (&*record.event, record.time.int().unwrap_or_default());
        match &*event.kind.text() {
            "step.begin" => {
                (self.steps, self.step_time) = (self.steps + 1, time);
                // The copies may be those for a subagent's edits.
                if !self.subagents.is_empty() {
                    self.calls = KimiCalls::default();
                }
            }
            "content.part" => {
                cx.think(&[], &event.part.get("think").text());
                cx.say(&[], event.part.get("text").text());
            }
            "tool.call" => {
                let (id, name) = (event.tool_call_id, event.name.text());
                self.calls.begin(self.response(id), id, &name, event.args, cx);
            }
            "tool.result" => {
                for copy in self.main_history.between(self.step_time, time) {
                    self.calls.take_copy(copy, cx);
                }
                let is_over =
                    |it: &mut KimiSubagent| !it.is_in_background && event.tool_call_id.is(&it.call);
                self.subagents.extract_if(.., is_over).for_each(|subagent| _ = subagent.attach(cx));
                let mark = FailureMark::IsError(event.result.get("isError"));
                self.calls.end(event.tool_call_id, event.result.get("output"), mark, cx);
            }
            "step.end" if event.finish_reason.is("max_tokens") => cx.emit(errors::cut_off()),
            "step.end" => {}
            other => cx.skip_unknown(other),
        }
    }

    /// A request for approval comes before its call.
    fn ask(&self, request: &Members, cx: &mut Context) {
        let (id, Some(name)) = (request.get("toolCallId"), request.get("toolName").string()) else {
            return;
        };
        let mut call = Tool::of(&Kimi, &name).named(self.response(id)).status(Status::Waiting);
        let shown: Members = request.get("display").parse();
        if let Some(command) = shown.get("command").string() {
            call = call.subject(command);
        }
        cx.emit(shown.get("path").string().into_iter().fold(call, Call::target));
    }

    fn end_subagent(&mut self, record: &KimiRecord, status: Status, cx: &mut Context) {
        for subagent in self.subagents.extract_if(.., |it| record.subagent_id.is(&it.id)) {
            if !subagent.attach(cx) {
                cx.events.extend(record.usage.event());
            }
            if subagent.is_in_background {
                let answer = errors::message(record.result_summary.or(record.error));
                cx.emit(Call::new(subagent.call).status(status).answer(answer.unwrap_or_default()));
            }
        }
    }

    fn end_turn(&mut self, record: &KimiRecord, cx: &mut Context) {
        self.is_cancelled = false;
        cx.events.extend(usage::milliseconds(record.duration_ms).map(Event::Duration));
        match (&*record.reason.text(), errors::message(record.error)) {
            ("cancelled", _) => return cx.events.extend(user_message::interruption()),
            ("completed", _) => {}
            (_, Some(cause)) => cx.emit(Event::Error(errors::readable(&cause))),
            (_, None) => cx.emit(errors::turn_failed()),
        }
        cx.emit(Event::EndOfTurn);
    }
}

impl KimiSubagent {
    fn attach(&self, cx: &mut Context) -> bool {
        cx.attach_log(&self.call, cx.logs.and_then(|logs| logs.in_neighbour(&self.id)))
    }
}

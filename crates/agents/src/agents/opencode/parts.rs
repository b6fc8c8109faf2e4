//! `opencode run --format json`, and `opencode export`.

use toolfold_core::{
    Call, Event, Status, Usage,
    internal::{CallDetails, MOST_SUBAGENT_DEPTH},
};

use super::{
    Opencode, metadata, snapshot,
    undo::{self, Undo},
};
use crate::{
    decode::{
        context::Context,
        errors,
        fork::{self, Lineage},
        format::{Decoder, Evidence, Format},
        tool::{Tool, arguments::Arguments, outcome::Reply},
        usage::{self, sum},
        user::User,
        user_message,
    },
    json::{Json, List, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "opencode's stream or export",
    recognise,
    decoder: || Box::new(Parts::default()),
};

fn recognise(record: &Members) -> Evidence {
    let is_list = record.get("messages").or(record.get("parts")).is_array();
    let is_export = record.get("info").is_object() && is_list;
    Evidence::Certain.when(
        is_export
            || (record.has("type") && (record.has("sessionID") || record.get("part").is_object())),
    )
}

/// What stands in for the user's message before a `!` command.
pub(super) const BY_USER: &str = "The following tool was executed by the user";
/// The type that a row of the database gets if it cannot be read.
pub(super) const DAMAGED_ROW: &str = "damaged row";
const UNTITLED: &str = "New session - ";

wire! {
    struct OpencodeRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        part: Object<OpencodePart<'a>>,
        error: Json<'a>,
        info: Object<Info<'a>>,
        timestamp: Json<'a>,
        messages: Json<'a>,
        parts: List<OpencodePart<'a>>,
    }

    struct Info {
        id: Json<'a>,
        directory: Json<'a>,
        revert: Json<'a>,
        role: Json<'a>,
        error: Json<'a>,
        summary: Json<'a>,
        /// Of a session: the way from its worktree's root to its directory.
        path: Json<'a>,
        title: Json<'a>,
        #[serde(rename = "modelID")]
        model: Json<'a>,
        time: Object<Times<'a>>,
    }

    struct Times {
        #[serde(alias = "start")]
        created: Json<'a>,
        #[serde(alias = "end")]
        completed: Json<'a>,
    }

    /// Each count is apart from the others.
    struct OpencodeTokens {
        input: Json<'a>,
        output: Json<'a>,
        reasoning: Json<'a>,
        cache: Object<CacheTokens<'a>>,
    }

    struct CacheTokens {
        read: Json<'a>,
        write: Json<'a>,
    }

    struct OpencodePart {
        #[serde(rename = "type")]
        kind: Json<'a>,
        #[serde(rename = "messageID")]
        message_id: Json<'a>,
        text: Json<'a>,
        synthetic: Json<'a>,
        tool: Json<'a>,
        #[serde(rename = "callID")]
        call_id: Json<'a>,
        id: Json<'a>,
        state: Object<ToolState<'a>>,
        reason: Json<'a>,
        error: Json<'a>,
        filename: Json<'a>,
        mime: Json<'a>,
        metadata: Json<'a>,
        tokens: Json<'a>,
        cost: Json<'a>,
        metrics: Json<'a>,
        /// Only from the database: the messages of a task's subagent.
        subagent: Json<'a>,
    }

    struct ToolState {
        status: Json<'a>,
        input: Json<'a>,
        output: Json<'a>,
        error: Json<'a>,
        title: Json<'a>,
        metadata: Json<'a>,
        attachments: Json<'a>,
        time: Object<Times<'a>>,
    }

    struct OpencodeError {
        name: Json<'a>,
        message: Json<'a>,
        data: Json<'a>,
    }
}

#[derive(Default)]
pub struct Parts {
    /// The stream sends parts as they end, so a call can come before the words that introduce it.
    /// A step's calls wait here, with the part ids that give their order.
    calls: Vec<(String, Call)>,
    /// Whether the present step has a call whose result the model is yet to see.
    step_has_call: bool,
    knows_directory: bool,
    next_is_users: bool,
    is_kilo: bool,
    /// What the snapshots' paths are relative to.
    root: String,
    undo: Undo,
    cost: f64,
    lineage: Lineage,
    /// How many subagents deep these parts lie.
    depth: usize,
    user: User,
}

impl Decoder for Parts {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: OpencodeRecord = cx.parse()?;
        cx.events.extend(usage::time(line.timestamp));
        match &*line.kind.text() {
            "" if line.messages.exists() => {
                if let Some(directory) = line.info.directory.string() {
                    self.knows_directory = true;
                    cx.set_directory(&directory);
                    self.root = snapshot::root(&directory, &line.info.path.text());
                }
                self.undo = Undo::of(line.info.revert);
                self.lineage = Lineage::starting_at(line.info.time.created);
                let title = line.info.title.string().filter(|title| !title.starts_with(UNTITLED));
                cx.events.extend(title.map(|title| Event::Title(title.into_owned())));
                line.messages.items().iter().for_each(|message| self.message(&message.parse(), cx));
            }
            "" if line.info.role.exists() => self.message(&line, cx),
            "error" => self.error(line.error, cx),
            _ if line.part.kind.exists() => self.part(&line.part, cx),
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        let mut calls = self.calls.clone();
        calls.sort_by(|a, b| a.0.cmp(&b.0));
        calls.into_iter().map(|(_, call)| call.into()).collect()
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl Parts {
    fn end_step(&mut self, cx: &mut Context) {
        self.finish(cx);
        self.calls.clear();
    }

    fn message(&mut self, message: &OpencodeRecord, cx: &mut Context) {
        let (parts, time) = (&message.parts.items, &message.info.time);
        self.lineage.message(self.lineage.predates(time.created), cx.events);
        cx.events.extend(usage::time(time.completed.or(time.created)));
        self.follow_undo(message.info.id, cx);
        if message.info.role.is("user") {
            parts.iter().for_each(|part| self.follow_undo(part.id, cx));
            self.step_has_call = false;
            self.next_is_users = parts.iter().any(|part| part.text.is(BY_USER));
            let words = |part: &OpencodePart| match &*part.kind.text() {
                "text" if !part.synthetic.is_true() => Some(part.text.text().into_owned()),
                "file" => Some(format!("[{}]", part.filename.or(part.mime).text())),
                _ => None,
            };
            let text = parts.iter().filter_map(words).collect::<Vec<_>>().join("\n");
            cx.events.extend(self.user.read(&Opencode, &text));
            if self.undo.spares_turn() {
                cx.emit(snapshot::event(message.info.summary, &self.root, cx));
            }
            return;
        }
        cx.events.extend(message.info.model.string().map(|name| Event::Model(name.into_owned())));
        if message.info.summary.is_true() {
            parts.iter().for_each(|part| self.count(part, cx));
            return cx.emit(user_message::compacted());
        }
        for part in parts {
            self.follow_undo(part.id, cx);
            // An export is in the true order already.
            if part.kind.is("text") {
                self.end_step(cx);
            }
            self.part(part, cx);
        }
        self.end_step(cx);
        if message.info.error.exists() {
            self.error(message.info.error, cx);
        }
    }

    fn follow_undo(&mut self, id: Json, cx: &mut Context) {
        if self.undo.begins_at(id) {
            self.end_step(cx);
            cx.emit(Event::Notice(undo::NOTICE.to_owned()));
        }
    }

    fn error(&mut self, json: Json, cx: &mut Context) {
        self.end_step(cx);
        let error: OpencodeError = json.parse();
        if error.name.is("MessageAbortedError") {
            return cx.events.extend(user_message::interruption());
        }
        cx.emit(Event::Error(cause(json)));
    }

    fn count(&mut self, step: &OpencodePart, cx: &mut Context) {
        if self.lineage.is_in_copy() {
            return;
        }
        let OpencodeTokens { input, output, reasoning, cache } = step.tokens.parse();
        let used = Usage::new(sum([input, cache.read, cache.write]), sum([output, reasoning]));
        cx.events.extend(usage::event(used));
        if let Some(cost) = usage::dollars(step.cost) {
            self.cost += cost;
            cx.emit(Event::TotalCostUsd(self.cost));
        }
    }

    fn part(&mut self, part: &OpencodePart, cx: &mut Context) {
        if part.kind.is("tool")
            && !part.metadata.parse::<Members>().get("providerExecuted").is_true()
        {
            self.step_has_call = true;
        }
        match &*part.kind.text() {
            "text" => cx.say(&[], part.text.text()),
            "reasoning" => cx.think(&[], &part.text.text()),
            "tool" if !part.subagent.items().is_empty() => self.task(part, cx),
            "tool" => {
                let updates = self.call(part, cx);
                self.calls.extend(updates.map(|update| (part.id.text().into_owned(), update)));
            }
            "step-start" => {
                self.end_step(cx);
                self.step_has_call = false;
            }
            "step-finish" => {
                self.end_step(cx);
                self.count(part, cx);
                // Only its fork measures a step, and nothing earlier in a stream tells the two apart.
                if part.metrics.exists() && !std::mem::replace(&mut self.is_kilo, true) {
                    cx.emit(Event::Agent("Kilo".to_owned()));
                }
                let has_call = std::mem::take(&mut self.step_has_call);
                match &*part.reason.text() {
                    // Some providers give this reason after a call too, and opencode goes on.
                    "stop" if has_call => {}
                    "stop" => cx.emit(Event::EndOfTurn),
                    "length" => cx.events.extend([errors::cut_off(), Event::EndOfTurn]),
                    "content-filter" => cx.events.extend([errors::refused(), Event::EndOfTurn]),
                    _ => {}
                }
            }
            "retry" => cx.emit(Event::Notice(format!("Retrying: {}", cause(part.error)))),
            "patch" | "snapshot" | "file" | "agent" | "compaction" | "subtask" => {}
            other => {
                if other == DAMAGED_ROW {
                    cx.emit(Event::Skipped);
                }
                cx.skip_unknown(other);
            }
        }
    }

    fn task(&mut self, part: &OpencodePart, cx: &mut Context) {
        self.end_step(cx);
        let [call, result] = self.call(part, cx);
        cx.emit(call);
        let start = cx.events.len();
        if self.depth < MOST_SUBAGENT_DEPTH {
            let (root, undo, depth) = (self.root.clone(), self.undo.clone(), self.depth + 1);
            let mut subagent = Self { knows_directory: true, root, undo, depth, ..Self::default() };
            part.subagent.items().iter().for_each(|message| subagent.message(&message.parse(), cx));
        }
        let path = [part.call_id.or(part.id).text().into_owned()];
        let mut events = cx.events.split_off(start);
        if self.lineage.is_in_copy() {
            events.retain(|event| !fork::is_spending(event));
        }
        cx.emit_all_in(&path, events);
        cx.emit(result);
    }

    /// The call and then its result, whose diff is to replace that of the arguments.
    fn call(&mut self, part: &OpencodePart, cx: &mut Context) -> [Call; 2] {
        let state = &part.state;
        let arguments = Arguments::of(&Opencode, state.input);
        let file = arguments.path().unwrap_or_default();
        // The stream names no directory, but a title is the path relative to it.
        if !self.knows_directory
            && let Some(directory) =
                state.title.string().and_then(|title| file.strip_suffix(&*title))
            && directory.len() > 1
            && directory.ends_with(['/', '\\'])
        {
            self.knows_directory = true;
            cx.set_directory(directory);
        }
        let mut tool = Tool::of(&Opencode, &part.tool.text());
        let mut input = state.input;
        if part.tool.is("invalid") {
            tool.name = input
                .parse::<Members>()
                .get("tool")
                .string()
                .unwrap_or("invalid".into())
                .into_owned()
                .into();
            input = Json::default();
        }
        let id = part.call_id.or(part.id).text();
        let call = Call::new(&*id).response(part.message_id.raw());
        let call = if std::mem::take(&mut self.next_is_users) { call.by_user() } else { call };
        let call = if self.undo == Undo::Begun { call.undone() } else { call };
        let call = tool.describe(call, input, cx);
        let status = match &*state.status.text() {
            _ if part.tool.is("invalid") => Status::Failed,
            "completed" => Status::Succeeded,
            "error" => Status::Failed,
            _ => Status::Running,
        };
        let mut outcome = tool.read_result(state.error.or(state.output), status, cx);
        metadata::read(&mut outcome, state.metadata, tool.shape, &file, cx);
        if let Some(media) =
            state.attachments.list::<OpencodePart>().first().and_then(|file| file.mime.string())
        {
            outcome.show(Reply::Image(media.into_owned()));
        }
        let [start, end] = [state.time.created, state.time.completed].map(usage::milliseconds);
        let mut ended = Call::new(id);
        if let Some(duration) = end.zip(start).and_then(|(end, start)| end.checked_sub(start)) {
            ended = ended.duration(duration);
        }
        [call, tool.end(ended, outcome)]
    }
}

fn cause(json: Json) -> String {
    let error: OpencodeError = json.parse();
    errors::readable(
        &error
            .data
            .parse::<OpencodeError>()
            .message
            .or(error.message)
            .or(error.name)
            .or(json)
            .scalar(),
    )
}

//! Antigravity's saved log: numbered steps. Calls have no ids, but the results of the response at
//! step N are the steps N+1, N+2 and so on.

use toolfold_core::{
    Call, Diff, Event, Status,
    internal::{Basis, Fidelity, Recent},
};

use super::{Antigravity, arguments, saved, tasks::AwaitedTasks, wording};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup::one_line,
        rewinds,
        tool::{Tool, shape::Shape},
        usage,
        user::User,
        user_message,
    },
    json::{Json, Members, wire},
    saved::logs::strings,
};

pub const FORMAT: Format = Format {
    name: "Antigravity's log",
    recognise: |record| {
        Evidence::Certain
            .when(record.has("step_index") && record.has("source") && record.has("type"))
    },
    decoder: || Box::new(AntigravityLog::default()),
};

const BOOKKEEPING: [&str; 5] = [
    "EPHEMERAL_MESSAGE",
    "CONVERSATION_HISTORY",
    "CHECKPOINT",
    "KNOWLEDGE_ARTIFACTS",
    "DIRECTORY_RULES",
];

wire! {
    struct LoggedStep {
        step_index: Json<'a>,
        source: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
        status: Json<'a>,
        created_at: Json<'a>,
        content: Json<'a>,
        error: Json<'a>,
        thinking: Json<'a>,
        tool_calls: Json<'a>,
        truncated_fields: Json<'a>,
    }

    struct PlannedCall {
        name: Json<'a>,
        args: Json<'a>,
    }
}

impl LoggedStep<'_> {
    fn is_cut(&self, field: &str) -> bool {
        self.truncated_fields.items().iter().any(|name| name.is(field))
    }
}

/// A call that has no result yet.
struct OpenStep {
    /// One for each subagent that it starts, and else just one.
    ids: Vec<String>,
    tool: Tool,
    /// Whether it is a write that would fail if its file existed.
    only_creates: bool,
}

#[derive(Default)]
struct AntigravityLog {
    user: User,
    tasks: AwaitedTasks,
    /// By the index that the result will have.
    open: Recent<Box<OpenStep>>,
    /// The index of the last step, bookkeeping aside.
    last: Option<i64>,
    /// After a rewind the indexes are used again, so this is part of an id.
    rewinds: u64,
}

impl Decoder for AntigravityLog {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let step: LoggedStep = cx.parse()?;
        let kind = step.kind.text();
        let Some(index) = step.step_index.int() else {
            cx.skip_unknown(&kind);
            return Ok(());
        };
        if BOOKKEEPING.contains(&&*kind) {
            return Ok(());
        }
        if self.last.is_none()
            && let Some(directory) = cx.logs.and_then(|logs| saved::workspace_of(logs.log()))
        {
            cx.set_directory(&directory);
        }
        if kind == "USER_INPUT" && self.last.is_some_and(|last| index <= last) {
            self.rewind(cx);
        }
        self.last = Some(index);
        cx.events.extend(usage::time(step.created_at));
        match &*kind {
            "USER_INPUT" => {
                let text = step.content.text();
                cx.events.extend(self.user.read(&Antigravity, &text));
                cx.events.extend(wording::chosen_model(&text).map(|it| Event::Model(it.into())));
            }
            "PLANNER_RESPONSE" => self.response(index, &step, cx),
            "SYSTEM_MESSAGE" => self.tasks.message(&step.content.text(), cx),
            _ if step.source.is("USER_EXPLICIT") => {
                let text = step.content.head();
                let file = wording::changed_file(&text);
                cx.events.extend(file.map(|file| Event::Notice(format!("You edited {file}"))));
            }
            _ => match self.open.remove(index) {
                Some(open) => self.result(&open, &step, cx),
                None => self.without_call(index, &step, cx),
            },
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }

    fn finish(&mut self, cx: &mut Context) {
        self.tasks.attach_unfinished(cx);
    }
}

impl AntigravityLog {
    fn id(&self, index: i64) -> String {
        match self.rewinds {
            0 => format!("step-{index}"),
            rewinds => format!("step-{index}-{rewinds}"),
        }
    }

    fn rewind(&mut self, cx: &mut Context) {
        (self.open, self.rewinds) = (Recent::default(), self.rewinds + 1);
        cx.events.extend(rewinds::rewound());
    }

    fn response(&mut self, index: i64, step: &LoggedStep, cx: &mut Context) {
        cx.think(&[], &step.thinking.text());
        let prose = step.content.text();
        cx.say(
            &[],
            if step.is_cut("content") { wording::with_cut_told(&prose).into() } else { prose },
        );
        let (calls, response) = (step.tool_calls.list::<PlannedCall>(), self.id(index));
        let mut result = index;
        for planned in &calls {
            result = result.saturating_add(1);
            let text = arguments::meant(planned.args);
            let members: Members = Json::new(&text).parse();
            let mut tool = Tool::of(&Antigravity, &planned.name.text());
            let mut requests = members.get("Subagents").items();
            if tool.shape != Shape::Agent || requests.is_empty() {
                requests = vec![Json::new(&text)];
            }
            let mut ids = vec![self.id(result)];
            ids.extend((1..requests.len()).map(|at| format!("{}.{at}", self.id(result))));
            for (id, request) in ids.iter().zip(requests) {
                let call = Call::new(id).response(&response).status(Status::Running);
                let call = tool.describe(call, request, cx);
                cx.emit(call);
            }
            if tool.shape == Shape::Write && step.is_cut("tool_calls") {
                cx.emit(Event::Skipped);
            }
            let only_creates = tool.shape == Shape::Write && !members.get("Overwrite").is_true();
            self.open.insert(result, Box::new(OpenStep { ids, tool, only_creates }));
        }
        if step.status.is("CANCELED") {
            cx.events.extend(user_message::interruption());
        } else if calls.is_empty() && !step.content.is_empty() {
            cx.emit(Event::EndOfTurn);
        }
    }

    fn result(&mut self, open: &OpenStep, step: &LoggedStep, cx: &mut Context) {
        let OpenStep { ids, tool, only_creates } = open;
        let status = match &*step.status.text() {
            _ if step.kind.is("ERROR_MESSAGE") || !step.error.is_empty() => Status::Failed,
            "DONE" => Status::Succeeded,
            "ERROR" | "INVALID" => Status::Failed,
            "CANCELED" | "INTERRUPTED" => Status::Cancelled,
            "RUNNING" => Status::Background,
            _ => Status::Unfinished,
        };
        let text = if step.error.is_empty() { step.content } else { step.error };
        let mut outcome = tool.read_result(text, status, cx);
        if let Some(task) = wording::task_id(&text.head()) {
            self.tasks.add(task, &ids[0], tool);
        }
        match tool.shape {
            _ if !outcome.is(Status::Succeeded) => {}
            Shape::Agent => {
                let text = text.text();
                for (subagent, call) in strings(&text, "conversationId").zip(ids) {
                    self.tasks.add(&subagent, call, tool);
                    (outcome.status, outcome.reply) = (Some(Status::Background), <_>::default());
                }
            }
            Shape::Edit | Shape::Write => {
                outcome.created = *only_creates;
                outcome.diffs.extend(change(&tool.file, step));
            }
            _ => {}
        }
        cx.events.extend(ids.iter().map(|id| tool.end(Call::new(id), outcome.clone()).into()));
    }

    /// An error of the model's API, or a result whose call is not in the input.
    fn without_call(&mut self, index: i64, step: &LoggedStep, cx: &mut Context) {
        let (kind, head) = (step.kind.text(), step.content.head());
        let tool = match &*kind {
            "ERROR_MESSAGE" => {
                let text = step.error.or(step.content).text();
                let text = wording::unstamped(&text);
                let cause = errors::readable(text.strip_prefix("Error: ").unwrap_or(text));
                return cx.emit(Event::Error(cause));
            }
            _ if !step.source.is("MODEL") => return cx.skip_unknown(&kind),
            "CODE_ACTION" => Tool::new(&Antigravity, "Edit", Shape::Edit),
            "LIST_DIRECTORY" => Tool::of(&Antigravity, "list_dir"),
            "GENERIC" => Tool::of(&Antigravity, ""),
            _ => Tool::of(&Antigravity, &one_line(&kind).to_lowercase()),
        };
        let mut open = OpenStep { ids: vec![self.id(index)], tool, only_creates: false };
        let call = open.tool.named(Call::new(&open.ids[0]));
        cx.emit(match wording::changed_file(&head) {
            Some(file) if open.tool.shape == Shape::Edit => {
                file.clone_into(&mut open.tool.file);
                call.target(file)
            }
            _ => call.subject("(its start is not in the input)"),
        });
        self.result(&open, step, cx);
    }
}

fn change(file: &str, result: &LoggedStep) -> Option<Diff> {
    if file.is_empty() {
        return None;
    }
    let diff = Diff::patch(file, wording::hunks(&result.content.text())?);
    let fidelity = if result.is_cut("content") { Fidelity::Unusable } else { Fidelity::Exact };
    Some(Basis { fidelity, ..Basis::default() }.under(diff))
}

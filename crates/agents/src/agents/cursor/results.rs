//! The results in Cursor's stream, which are structures rather than the text that the model got.

use std::borrow::Cow;

use toolfold_core::{
    Body, Call, Category, Diff, Status,
    internal::{Basis, CallDetails},
};

use crate::{
    decode::{
        context::Context,
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
            steps,
        },
        usage,
    },
    json::{Json, Members, Object, wire},
};

wire! {
    /// What the results of all tools can hold.
    #[serde(rename_all = "camelCase")]
    pub struct ResultFields {
        pub command: Json<'a>,
        pub agent_id: Json<'a>,
        pub shell_id: Json<'a>,
        pub conversation_steps: Json<'a>,
        is_background: Json<'a>,
        is_error: Json<'a>,
        exit_code: Json<'a>,
        signal: Json<'a>,
        aborted: Json<'a>,
        execution_time: Json<'a>,
        interleaved_output: Json<'a>,
        stdout: Json<'a>,
        stderr: Json<'a>,
        path: Json<'a>,
        diff_string: Json<'a>,
        before_full_file_content: Json<'a>,
        after_full_file_content: Json<'a>,
        deleted_file: Json<'a>,
        prev_content: Json<'a>,
        file_size: Json<'a>,
        content: Json<'a>,
        todos: Json<'a>,
        workspace_results: Json<'a>,
        error_message: Json<'a>,
        error: Json<'a>,
        reason: Json<'a>,
        message: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct AnswerStep {
        assistant_message: Object<StepText<'a>>,
    }

    struct StepText {
        text: Json<'a>,
    }

    /// A file with its matches, or one of those.
    #[serde(rename_all = "camelCase")]
    struct GrepFinding {
        file: Json<'a>,
        matches: Json<'a>,
        line_number: Json<'a>,
        content: Json<'a>,
    }
}

pub struct CursorResult<'a> {
    /// The key under which it stands, such as `success` or `fileNotFound`.
    variant: Cow<'a, str>,
    json: Json<'a>,
    pub fields: ResultFields<'a>,
    /// A command says so beside its result.
    is_background: Json<'a>,
}

impl<'a> CursorResult<'a> {
    pub fn of(result: Json<'a>) -> Self {
        let members = result.entries();
        let named = |name: &str| members.iter().find(|(key, _)| key == name);
        let known = ["success", "failure", "error", "rejected"].into_iter().find_map(named);
        let other = || members.iter().find(|(key, it)| it.is_object() && key != "sandboxPolicy");
        let (variant, json) = known.or_else(other).cloned().unwrap_or((Cow::default(), result));
        let is_background = named("isBackground").map(|member| member.1).unwrap_or_default();
        Self { variant, json, fields: json.parse(), is_background }
    }

    pub fn is_in_background(&self) -> bool {
        self.variant == "success" && self.is_background.or(self.fields.is_background).is_true()
    }

    fn status(&self) -> Status {
        match &*self.variant {
            _ if self.fields.aborted.is_true() => Status::Cancelled,
            _ if self.fields.is_error.is_true() => Status::Failed,
            _ if self.is_in_background() => Status::Background,
            "success" | "approved" => Status::Succeeded,
            "rejected" | "permissionDenied" => Status::Rejected,
            "" => Status::Unknown,
            _ => Status::Failed,
        }
    }
}

/// `call` with this result.
pub fn end(tool: &Tool, mut call: Call, result: &CursorResult, cx: &Context) -> Call {
    let (mut outcome, fields) = (Outcome::of(result.status()), &result.fields);
    match (&*result.variant, tool.shape) {
        _ if result.is_in_background() => {}
        ("success" | "failure", Shape::Shell) => {
            outcome.exit_code = fields.exit_code.int();
            outcome.killed_by(&fields.signal.scalar());
            outcome.reply = Reply::Output(cx.body(result.json, command_output));
            if let Some(time) = usage::milliseconds(fields.execution_time) {
                call = call.duration(time);
            }
        }
        ("success", Shape::Edit | Shape::Write) => {
            let path = fields.path.string().unwrap_or(tool.file.as_str().into());
            outcome.diffs.extend(change(&path, fields, cx));
            if outcome.diffs.iter().any(Diff::is_created) {
                call = call.name("WriteFile").category(Category::Write);
            }
        }
        ("success", Shape::Agent) => {
            let steps = fields.conversation_steps.list::<AnswerStep>();
            let last = steps.iter().rev().find_map(|it| cx.whole_text(it.assistant_message.text));
            outcome.reply = last.map_or(Reply::Nothing, Reply::Answer);
        }
        // The arguments may hold only the entries that changed.
        ("success", Shape::Todo) => {
            let step = |entry: Members| {
                let status = entry.get("status").text().replace("TODO_STATUS_", "").to_lowercase();
                steps::step(entry.get("content").text().into_owned(), &status)
            };
            call = call.plan(fields.todos.list().into_iter().map(step).collect());
        }
        ("success", Shape::Read) if fields.content.is_string() => {
            outcome.reply = Reply::Output(cx.text_body(fields.content));
        }
        ("success", Shape::Search) if fields.workspace_results.exists() => {
            outcome.reply = Reply::Output(cx.body(fields.workspace_results, findings));
        }
        ("success" | "approved" | "", _) => {
            outcome.reply = Reply::Output(cx.body(fields.content.or(result.json), texts_in));
        }
        ("timeout", _) => outcome.fail("timed out"),
        (variant, _) => {
            let cause = fields.error_message.or(fields.error).or(fields.reason).or(fields.message);
            let cause = cause.or(result.json).text();
            // What follows a hook's message is advice for the model.
            match cause.split("\n\nTo view or modify configured hooks").next() {
                Some("") | None if outcome.is(Status::Failed) => outcome.fail(variant),
                Some("") | None => {}
                Some(cause) => outcome.reply = Reply::Output(cause.to_owned().into()),
            }
        }
    }
    if tool.shape == Shape::Shell && outcome.is(Status::Succeeded) && outcome.exit_code.is_none() {
        call = call.lacks_exit_code();
    }
    tool.end(call, outcome)
}

fn change(path: &str, fields: &ResultFields, cx: &Context) -> Option<Diff> {
    if fields.deleted_file.exists() || fields.prev_content.exists() {
        // The text of a large or binary file may be left out, which only its size tells.
        let old = fields.prev_content.text();
        let is_whole = fields.file_size.int().is_none_or(|size| size == old.len() as i64);
        let diff = if fields.prev_content.exists() && is_whole {
            Diff::between(path, cx.text_body(fields.prev_content), "")
        } else {
            Diff::patch(path, "")
        };
        return Some(diff.deleted());
    }
    let sides = [fields.before_full_file_content, fields.after_full_file_content];
    let [before, after] = sides.map(|text| cx.whole_text(text));
    let is_new = fields.diff_string.head().starts_with("--- /dev/null");
    let diff = match (before.or_else(|| is_new.then(|| Body::from(""))), after) {
        (Some(old), Some(new)) if is_new => Diff::between(path, old, new),
        (Some(old), Some(new)) => {
            let basis = Basis { before: Some(old.clone()), ..Basis::default() };
            basis.under(Diff::between(path, old, new))
        }
        (_, after) => Basis { after, ..Basis::default() }
            .under(Diff::patch(path, cx.whole_text(fields.diff_string)?)),
    };
    Some(if is_new { diff.created() } else { diff })
}

fn command_output(result: Json) -> String {
    let fields: ResultFields = result.parse();
    let apart = || [fields.stdout.text(), fields.stderr.text()].concat();
    fields.interleaved_output.string().map_or_else(apart, String::from)
}

/// As `grep -n` prints them. A search for files or counts has no lines.
fn findings(workspaces: Json) -> String {
    let mut text = String::new();
    for (_, workspace) in workspaces.entries() {
        let content = workspace.parse::<GrepFinding>().content;
        if !content.exists() {
            text += &texts_in(workspace);
        }
        for file in content.parse::<GrepFinding>().matches.list::<GrepFinding>() {
            for line in file.matches.list::<GrepFinding>() {
                let (number, content) = (line.line_number.scalar(), line.content.text());
                text += &format!("{}:{number}:{content}\n", file.file.text());
            }
        }
    }
    text
}

/// The strings in a structure that is not known, one a line, without the bytes of any image.
fn texts_in(json: Json) -> String {
    let (mut text, mut waiting) = (String::new(), vec![json]);
    while let Some(json) = waiting.pop() {
        text.extend(json.string().map(|it| format!("{}\n", it.trim_end())));
        let members = json.entries().into_iter().filter(|(key, _)| key != "data");
        waiting.extend(members.map(|(_, value)| value).chain(json.items()).rev());
    }
    text
}

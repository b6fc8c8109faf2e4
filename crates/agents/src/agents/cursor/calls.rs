//! Follows the calls of Cursor's stream from their start to their end, which may be in the background.

use toolfold_core::{
    Call, Event, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent},
};

use super::{
    Cursor,
    results::{self, CursorResult},
};
use crate::{
    decode::{
        context::Context,
        markup::one_line,
        tool::{Tool, arguments, shape::Shape},
    },
    json::{Json, Members, wire},
};

/// Whether this key of a `tool_call` holds the call. It has siblings that do not.
pub fn is_tool(key: &str) -> bool {
    key.ends_with("ToolCall") || key == "function"
}

/// Arguments that Cursor adds for itself.
const BOOKKEEPING: [&str; 3] = ["toolCallId", "conversationId", "requestId"];

wire! {
    struct CursorCall {
        args: Json<'a>,
        result: Json<'a>,
        /// These two are of a plain `function`, whose arguments are JSON in a string.
        name: Json<'a>,
        arguments: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct McpRequest {
        name: Json<'a>,
        provider_identifier: Json<'a>,
        tool_name: Json<'a>,
        args: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct SubagentStep {
        tool_call: Json<'a>,
    }
}

#[derive(Default)]
pub struct CursorCalls {
    open: Recent<Box<Tool>>,
    /// The id and the shape of each call in the background, by its task's id.
    tasks: Recent<(String, Shape)>,
}

impl CursorCalls {
    /// Takes in a `tool_call` of the conversation at `path`. Its end may lack the arguments.
    pub fn update(
        &mut self,
        path: &[String],
        id: &str,
        response: &str,
        json: Json,
        cx: &mut Context,
    ) {
        let Some((key, json)) = json.entries().into_iter().find(|(key, _)| is_tool(key)) else {
            return cx.skip_unknown("tool_call");
        };
        let sent: CursorCall = json.parse();
        let tool = self.open.remove((path, id)).unwrap_or_else(|| {
            let call = Call::new(id).status(Status::Running);
            let call = if response.is_empty() { call } else { call.response(response) };
            let (tool, call) = begin(call, &key, &sent, cx);
            cx.emit_in(path, call);
            Box::new(tool)
        });
        if !sent.result.exists() {
            self.open.insert((path, id), tool);
            return;
        }
        let result = CursorResult::of(sent.result);
        if tool.shape == Shape::Agent && path.len() < MOST_SUBAGENT_DEPTH {
            let path = [path, &[id.to_owned()]].concat();
            let steps = result.fields.conversation_steps.list::<SubagentStep>();
            for (at, step) in steps.iter().enumerate().filter(|(_, it)| it.tool_call.exists()) {
                self.update(&path, &format!("step-{at}"), "", step.tool_call, cx);
            }
        }
        if result.is_in_background() && path.is_empty() {
            let task = result.fields.agent_id.or(result.fields.shell_id).scalar();
            self.tasks.insert(&*task, (id.to_owned(), tool.shape));
        }
        let call = results::end(&tool, Call::new(id), &result, cx);
        cx.emit_in(path, call);
    }

    pub fn end_task(
        &mut self,
        task: Json,
        word: &str,
        title: &str,
        detail: Json,
        cx: &mut Context,
    ) {
        let status = match word {
            "success" => Status::Succeeded,
            "aborted" => Status::Cancelled,
            _ => Status::Failed,
        };
        let remark = || format!("A background task ended ({word}): {}", one_line(title));
        cx.emit(match self.tasks.remove(&*task.scalar()) {
            Some((id, shape)) => match (Call::new(id).status(status), cx.whole_text(detail)) {
                (call, Some(text)) if shape == Shape::Agent => call.answer(text).into(),
                (call, Some(text)) => call.output(text).into(),
                (call, None) => call.into(),
            },
            None if status == Status::Failed => Event::NonFatalError(remark()),
            None => Event::Notice(remark()),
        });
    }
}

fn begin(call: Call, key: &str, sent: &CursorCall, cx: &Context) -> (Tool, Call) {
    let (mut tool, arguments) = match key {
        "function" => (Tool::of(&Cursor, &sent.name.text()), sent.arguments.scalar()),
        "mcpToolCall" => {
            let request: McpRequest = sent.args.parse();
            let name = request.tool_name.or(request.name).string().unwrap_or("Tool".into());
            let server = request.provider_identifier.string().map(|it| format!("{it}."));
            let name = server.unwrap_or_default() + &name;
            (Tool::new(&Cursor, name, Shape::Other), request.args.raw().into())
        }
        _ => {
            let mut tool = Tool::of(&Cursor, key);
            if tool.name == key {
                let mut name = key.trim_end_matches("ToolCall").to_owned();
                name.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
                tool.name = name.into();
            }
            let arguments = meant_arguments(sent.args, tool.shape);
            (tool, arguments.into())
        }
    };
    let call = tool.describe(call, Json::new(&arguments), cx);
    if sent.args.exists() || sent.arguments.exists() || !sent.result.exists() {
        return (tool, call);
    }
    // A refusal repeats the command.
    let subject = CursorResult::of(sent.result).fields.command.string();
    (tool, call.subject(subject.unwrap_or("(its start is not in the input)".into())))
}

/// Those that the model chose. A command comes with its parse tree and a dozen settings.
fn meant_arguments(json: Json, shape: Shape) -> String {
    let is_meant = |key: &str| match shape {
        Shape::Shell => matches!(key, "command" | "workingDirectory" | "description"),
        Shape::Agent => matches!(key, "description" | "prompt"),
        // An edit's text so far says nothing of where it goes.
        Shape::Edit => key == "path",
        Shape::Todo => false,
        _ => !BOOKKEEPING.contains(&key),
    };
    let members: Members = json.parse();
    let meant = members.keys().zip(members.values());
    let meant = meant.filter(|(key, value)| is_meant(key) && !value.is_empty());
    arguments::object(meant.map(|(key, value)| (key, value.raw())))
}

//! Gemini CLI's saved logs: a journal in which a message is written again whenever it changes, and
//! the older single document.

use std::path::PathBuf;

use toolfold_core::{
    Call, Event, Status,
    internal::{Recent, SubagentWork},
};

use super::{
    Gemini, display,
    parts::{self, GeminiPart},
    plan::PlanFiles,
    project::folder_with_hash,
    wording::INTERRUPTED,
};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        rewinds,
        subagents::SubagentQuery,
        tool::{Tool, arguments::Arguments, outcome::Reply, shape::Shape},
        usage,
        user::User,
        user_message,
    },
    json::{Json, List, Members, wire},
};

pub const FORMAT: Format = Format {
    name: "Gemini CLI's log",
    recognise,
    decoder: || Box::new(GeminiLogDecoder::default()),
};

fn recognise(record: &Members) -> Evidence {
    let is_message = record.has("id") && record.has("content");
    match &*record.get("type").text() {
        "" if record.has("projectHash") => Evidence::Certain,
        "" if record.has("sessionId") => Evidence::Likely.when(record.get("messages").is_array()),
        "" => Evidence::Likely.when(record.has("$set")),
        "gemini" => Evidence::Likely.when(is_message),
        "user" => Evidence::Possible.when(is_message),
        _ => Evidence::None,
    }
}

wire! {
    #[serde(rename_all = "camelCase")]
    struct GeminiLogRecord {
        id: Json<'a>,
        #[serde(rename = "type")]
        kind: Json<'a>,
        content: List<GeminiPart<'a>>,
        display_content: List<GeminiPart<'a>>,
        thoughts: Json<'a>,
        timestamp: Json<'a>,
        model: Json<'a>,
        tokens: Json<'a>,
        summary: Json<'a>,
        tool_calls: List<ToolCall<'a>>,
        session_id: Json<'a>,
        project_hash: Json<'a>,
        directories: Json<'a>,
        /// Only other formats have this.
        message: Json<'a>,
        messages: Json<'a>,
        #[serde(rename = "$set")]
        set: Json<'a>,
        #[serde(rename = "$patch")]
        patch: Json<'a>,
        #[serde(rename = "$rewindTo")]
        rewind_to: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct ToolCall {
        id: Json<'a>,
        name: Json<'a>,
        args: Json<'a>,
        status: Json<'a>,
        result: List<GeminiPart<'a>>,
        result_display: Json<'a>,
        agent_id: Json<'a>,
        timestamp: Json<'a>,
    }

    struct GeminiTokens {
        input: Json<'a>,
        output: Json<'a>,
        total: Json<'a>,
    }

    struct Thought {
        subject: Json<'a>,
        description: Json<'a>,
    }
}

#[derive(Default)]
pub struct GeminiLogDecoder {
    session: String,
    /// The hash of the directory, as long as that is all that is known of it.
    project: String,
    /// The latest message's id, and the events of its latest copy. It settles when another id begins.
    latest: Option<(String, Vec<Event>)>,
    settled: Recent<()>,
    /// Calls that had no result when their message settled.
    open: Recent<Tool>,
    /// The latest prompt, as long as the model has not answered it.
    unanswered: Option<String>,
    /// Whether a cancel is yet to be drawn. The calls that it ended are logged after it.
    is_cancelled: bool,
    plans: PlanFiles,
    user: User,
}

impl Decoder for GeminiLogDecoder {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: GeminiLogRecord = cx.parse()?;
        if let Some(session) = line.session_id.string()
            && !line.kind.exists()
        {
            self.session = session.into_owned();
            self.project = line.project_hash.text().into_owned();
        }
        if let Some(directory) = line.directories.items().first() {
            cx.set_directory(&directory.text());
        }
        let set: GeminiLogRecord = line.set.parse();
        cx.events.extend(
            line.summary.or(set.summary).string().map(|title| Event::Title(title.into_owned())),
        );
        for message in line.messages.or(set.messages).items() {
            self.message(&message.parse(), cx);
        }
        if line.rewind_to.exists() {
            self.end_cancelled_turn(cx);
            self.settle(cx);
            // A prompt whose request failed is taken back in the same way.
            if self.unanswered.take().is_some_and(|id| line.rewind_to.is(&id)) {
                cx.emit(Event::Notice("The prompt got no answer, and was taken back".to_owned()));
            } else {
                cx.events.extend(rewinds::rewound());
            }
        } else if line.message.exists() {
            cx.skip_unknown(&line.kind.text());
        } else if line.kind.exists() {
            self.message(&line, cx);
        } else if !line.session_id.or(line.set).or(line.patch).exists() {
            cx.skip_unknown("");
        }
        Ok(())
    }

    fn held(&self) -> Vec<Event> {
        let cancel = self.is_cancelled.then(user_message::interruption).into_iter().flatten();
        self.latest.iter().flat_map(|latest| latest.1.clone()).chain(cancel).collect()
    }
}

impl GeminiLogDecoder {
    fn settle(&mut self, cx: &mut Context) {
        if let Some((id, events)) = self.latest.take() {
            self.settled.insert(id, ());
            cx.events.extend(events);
        }
    }

    fn end_cancelled_turn(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.is_cancelled) {
            self.settle(cx);
            cx.events.extend(user_message::interruption());
        }
    }

    fn message(&mut self, message: &GeminiLogRecord, cx: &mut Context) {
        let id = message.id.text();
        if self.settled.get(&*id).is_some() && !id.is_empty() {
            // Of a message that has settled, only a result that was missing is news.
            for call in &message.tool_calls.items {
                if self.open.get(&*call.id.text()).is_some() {
                    self.call(call, &id, cx);
                }
            }
            return;
        }
        let is_aftermath = message.tool_calls.items.iter().any(|call| call.status.is("cancelled"))
            || message.content.items.iter().any(|part| part.function_response.name.exists())
            || self.latest.as_ref().is_some_and(|latest| latest.0 == id && !id.is_empty());
        if !is_aftermath {
            self.end_cancelled_turn(cx);
        }
        if id.is_empty() || self.latest.as_ref().is_some_and(|latest| latest.0 != id) {
            self.settle(cx);
        }
        // Outside the message's events, which a later copy of it replaces.
        message.tool_calls.items.iter().for_each(|call| self.find_directory(call, cx));
        let start = cx.events.len();
        cx.events.extend(usage::time(message.timestamp));
        let shown = Some(&message.display_content)
            .filter(|shown| shown.text.is_some() || !shown.items.is_empty());
        let text = words(shown.unwrap_or(&message.content));
        match &*message.kind.text() {
            "user" => {
                self.unanswered = Some(id.to_string());
                self.user_message(message, &text, cx);
            }
            "gemini" => {
                self.unanswered = None;
                let GeminiTokens { input, output, total } = message.tokens.parse();
                cx.events.extend(usage::event(usage::of_total(input, output, total)));
                cx.events
                    .extend(message.model.string().map(|name| Event::Model(name.into_owned())));
                for thought in message.thoughts.list::<Thought>() {
                    let parts: Vec<_> = [thought.subject.string(), thought.description.string()]
                        .into_iter()
                        .flatten()
                        .collect();
                    cx.think(&[], &parts.join(": "));
                }
                match text.trim() {
                    INTERRUPTED => cx.events.extend(user_message::interruption()),
                    _ => cx.say(&[], text),
                }
                message.tool_calls.items.iter().for_each(|call| self.call(call, &id, cx));
            }
            "error" => cx.emit(Event::Error(errors::readable(&text))),
            "info" if text == "Request cancelled." => self.is_cancelled = true,
            "info" | "warning" if !text.trim().is_empty() => cx.emit(Event::Notice(text)),
            "info" | "warning" => {}
            other => cx.skip_unknown(other),
        }
        self.latest = Some((id.into_owned(), cx.events.split_off(start)));
        // Only the model's messages are ever rewritten.
        if !message.kind.is("gemini") {
            self.settle(cx);
        }
    }

    fn user_message(&mut self, message: &GeminiLogRecord, text: &str, cx: &mut Context) {
        let mut is_result = false;
        for response in message
            .content
            .items
            .iter()
            .map(|part| &part.function_response)
            .filter(|response| response.name.exists())
        {
            is_result = true;
            // A refused call stays `scheduled`; this is the only sign of its end.
            let (id, error) = (response.id.text(), response.response.error);
            if let Some(tool) = self.open.remove(&*id) {
                let status = if error.exists() { Status::Failed } else { Status::Succeeded };
                let outcome = tool.read_result(error.or(response.response.output), status, cx);
                cx.emit(tool.end(Call::new(id), outcome));
            }
        }
        if text.starts_with("<session_context>")
            && let Some(directory) = directory(text)
        {
            self.project.clear();
            cx.set_directory(directory);
        }
        if !is_result {
            cx.events.extend(self.user.read(&Gemini, text));
        }
    }

    /// Most logs name their directory only by its hash. It is a folder above the files.
    fn find_directory(&mut self, call: &ToolCall, cx: &mut Context) {
        if self.project.is_empty() {
            return;
        }
        let asked = Arguments::of(&Gemini, call.args).path();
        for file in asked.into_iter().chain(display::file_path(call.result_display)) {
            if let Some(directory) = folder_with_hash(&file, &self.project) {
                self.project.clear();
                return cx.set_directory(directory);
            }
        }
    }

    fn call(&mut self, wire: &ToolCall, response: &str, cx: &mut Context) {
        let id = wire.id.text();
        let file = Arguments::of(&Gemini, wire.args).path().unwrap_or_default();
        let mut tool = Tool::of(&Gemini, &wire.name.text());
        let call = tool.describe(Call::new(&*id).response(response), wire.args, cx);
        let Some(status) = display::status(&wire.status.text()) else {
            self.open.insert(&*id, tool);
            return cx.emit(call.status(Status::Running));
        };
        self.open.remove(&*id);
        let result = wire.result.items.iter().map(|part| &part.function_response.response);
        let text =
            result.fold(Json::default(), |text, result| text.or(result.error).or(result.output));
        let mut outcome = tool.read_result(text, status, cx);
        display::read(&mut outcome, wire.result_display, tool.shape, &file, cx);
        self.plans.follow(&mut outcome, tool.shape, wire.args, wire.result_display, cx);
        if let Some(image) = parts::image(&wire.result.items) {
            outcome.show(Reply::Image(image));
        }
        // On its own, since the result's diff is to replace that of the arguments.
        cx.emit(call.status(Status::Running));
        cx.events.extend(usage::time(wire.timestamp));
        if tool.shape != Shape::Agent {
            return cx.emit(tool.end(Call::new(id), outcome));
        }
        if text
            .head()
            .split_once("\nTermination Reason: ")
            .is_some_and(|(_, reason)| !reason.starts_with("GOAL"))
            && outcome.status == Some(Status::Succeeded)
        {
            outcome.status = Some(Status::Failed);
        }
        let is_a_name = self.session.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let directories = is_a_name.then(|| PathBuf::from(&self.session)).into_iter().collect();
        if !cx.attach(
            &[],
            &SubagentQuery { directories, id: &wire.agent_id.text(), call: &id, session: "" },
        ) {
            outcome.subagent_work = Some(SubagentWork::PartlyShown);
            for child in display::activity(wire.result_display, &Gemini, cx) {
                cx.emit_in(&[id.to_string()], child);
            }
        }
        cx.emit(tool.end(Call::new(id), outcome));
    }
}

fn words(content: &List<GeminiPart>) -> String {
    let part = |part: &GeminiPart| {
        if part.inline_data.mime_type.exists() {
            "\n[image]\n".to_owned()
        } else if part.thought.is_true() {
            String::new()
        } else {
            part.text.text().into_owned()
        }
    };
    content.text.clone().unwrap_or_else(|| content.items.iter().map(part).collect())
}

/// The conversation's directory, which only the note to the model names.
fn directory(context: &str) -> Option<&str> {
    let listed = context
        .split_once("**Workspace Directories:**\n")
        .map(|pair| pair.1.trim_start().trim_start_matches("- "));
    listed.or_else(|| Some(context.split_once("working in the directory: ")?.1))?.lines().next()
}

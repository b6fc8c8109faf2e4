//! `agy -p --output-format stream-json`. It has no prompts, thoughts or exit codes.

use toolfold_core::{Call, Event, Status, Usage, internal::Recent};

use super::{Antigravity, arguments, wording};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        tool::{
            Tool,
            outcome::{Outcome, Reply},
            shape::Shape,
        },
        usage::{self, sum},
        user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "Antigravity's stream",
    recognise,
    decoder: || Box::new(AntigravityStream::default()),
};

/// A record names its event, and holds it under that name.
fn recognise(record: &Members) -> Evidence {
    let event = record.get("event").text();
    let is_known = matches!(&*event, "init" | "step_update" | "result");
    Evidence::Certain.when(is_known && record.get(&event).is_object())
}

wire! {
    struct StreamedEvent {
        event: Json<'a>,
        #[serde(alias = "init", alias = "result")]
        step_update: Object<StepUpdate<'a>>,
    }

    struct StepUpdate {
        cwd: Json<'a>,
        model: Json<'a>,
        step_index: Json<'a>,
        step_type: Json<'a>,
        #[serde(alias = "status")]
        state: Json<'a>,
        text_delta: Json<'a>,
        tool_name: Json<'a>,
        tool_info: Object<StepTool<'a>>,
        usage: Object<StepTokens<'a>>,
        response: Json<'a>,
        error: Json<'a>,
    }

    struct StepTool {
        name: Json<'a>,
        parameters: Json<'a>,
        output: Json<'a>,
        error: Json<'a>,
    }

    struct StepTokens {
        input_tokens: Json<'a>,
        cache_read_tokens: Json<'a>,
        output_tokens: Json<'a>,
    }
}

#[derive(Default)]
struct AntigravityStream {
    open: Recent<Box<Tool>>,
    /// How many runs have begun. Each numbers its steps afresh.
    runs: u64,
    /// Whether this turn has had prose, which its result repeats.
    has_spoken: bool,
}

impl Decoder for AntigravityStream {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let StreamedEvent { event, step_update: step } = cx.parse()?;
        match &*event.text() {
            "init" => {
                self.runs += 1;
                step.cwd.string().inspect(|directory| cx.set_directory(directory));
                cx.events.extend(step.model.string().map(|name| Event::Model(name.into())));
            }
            "step_update" => self.step(&step, cx),
            "result" => self.end_turn(&step, cx),
            other => cx.skip_unknown(other),
        }
        Ok(())
    }

    fn marks_ends(&self) -> bool {
        true
    }
}

impl AntigravityStream {
    fn step(&mut self, step: &StepUpdate, cx: &mut Context) {
        let is_over = !step.state.is("ACTIVE");
        if step.step_type.is("agent_response") {
            self.has_spoken |= !step.text_delta.is_empty();
            cx.events.extend(step.text_delta.string().map(|text| Event::Text(text.into())));
            cx.events.extend(is_over.then_some(Event::EndOfText));
        } else if step.tool_name.or(step.tool_info.name).exists() {
            self.call(step, cx);
        } else if step.step_type.is("error_message") || step.state.is("ERROR") {
            let cause = errors::message(step.error.or(step.text_delta));
            cx.emit(Event::NonFatalError(cause.unwrap_or_else(|| "A step failed".to_owned())));
        }
        if is_over {
            let input = sum([step.usage.input_tokens, step.usage.cache_read_tokens]);
            cx.events.extend(usage::event(Usage::new(input, sum([step.usage.output_tokens]))));
        }
    }

    fn call(&mut self, step: &StepUpdate, cx: &mut Context) {
        let (id, sent) = (format!("step-{}", step.step_index.scalar()), &*step.tool_info);
        let id = if self.runs > 1 { format!("{id}-{}", self.runs) } else { id };
        let tool = self.open.remove(&id).unwrap_or_else(|| {
            let mut tool = Tool::of(&Antigravity, &step.tool_name.or(sent.name).text());
            let call = Call::new(&id).status(Status::Running);
            let call = tool.describe(call, Json::new(&arguments::meant(sent.parameters)), cx);
            cx.emit(call);
            Box::new(tool)
        });
        let error = errors::message(sent.error);
        let mut outcome = Outcome::of(match (&*step.state.text(), &error) {
            (_, Some(error)) if wording::is_refusal(error) => Status::Rejected,
            (_, Some(_)) | ("ERROR", _) => Status::Failed,
            ("CANCELED" | "INTERRUPTED", _) => Status::Cancelled,
            // It has only been started, and its end is not told.
            ("DONE", _) if tool.shape == Shape::Agent => Status::Unknown,
            ("DONE", _) => Status::Succeeded,
            _ => {
                self.open.insert(&id, tool);
                return;
            }
        });
        outcome.lacks_exit_code = tool.shape == Shape::Shell && outcome.is(Status::Succeeded);
        let text = error.map(Into::into).or_else(|| cx.whole_text(sent.output));
        outcome.show(text.map_or(Reply::Nothing, Reply::Output));
        cx.emit(tool.end(Call::new(id), outcome));
    }

    fn end_turn(&mut self, result: &StepUpdate, cx: &mut Context) {
        if !std::mem::take(&mut self.has_spoken) {
            cx.say(&[], result.response.text());
        }
        match &*result.state.text() {
            "SUCCESS" => cx.emit(Event::EndOfTurn),
            "CANCELED" | "INTERRUPTED" => cx.events.extend(user_message::interruption()),
            _ => {
                let cause = errors::message(result.error);
                cx.emit(cause.map_or_else(errors::turn_failed, Event::Error));
                cx.emit(Event::EndOfTurn);
            }
        }
    }
}

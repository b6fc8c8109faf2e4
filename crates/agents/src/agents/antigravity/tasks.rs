//! Commands and subagents in the background, whose ends come as messages from the system.

use toolfold_core::{Call, Event, Status};

use super::{saved, wording};
use crate::decode::{
    context::Context,
    markup::one_line,
    tool::{
        Tool,
        outcome::{Outcome, Reply},
        shape::Shape,
    },
};

/// Beyond this many, the oldest is forgotten.
const MOST_TASKS: usize = 256;
const RESTARTED: &str = "[Notice] All your subagents and background tasks have been stopped";

struct AwaitedTask {
    /// The name under which it sends its messages.
    sender: String,
    call: String,
    tool: Tool,
}

#[derive(Default)]
pub struct AwaitedTasks(Vec<AwaitedTask>);

impl AwaitedTasks {
    pub fn add(&mut self, sender: &str, call: &str, tool: &Tool) {
        if self.0.len() == MOST_TASKS {
            self.0.remove(0);
        }
        let (sender, call, tool) = (sender.to_owned(), call.to_owned(), tool.clone());
        self.0.push(AwaitedTask { sender, call, tool });
    }

    /// Shows what the subagents that have sent no message have done so far.
    pub fn attach_unfinished(&self, cx: &mut Context) {
        self.0
            .iter()
            .filter(|task| task.tool.shape == Shape::Agent)
            .for_each(|task| task.attach(cx));
    }

    /// `[Message] timestamp=… sender=… priority=… content=…`, in a tag that the lead-in names too.
    pub fn message(&mut self, text: &str, cx: &mut Context) {
        let text = text.split_once("<SYSTEM_MESSAGE>\n").map_or(text, |(_, rest)| rest).trim_end();
        let text = text.strip_suffix("</SYSTEM_MESSAGE>").unwrap_or(text).trim_end();
        let (fields, content) = text.split_once(" content=").unwrap_or(("", text));
        let sender = fields.split(' ').find_map(|field| field.strip_prefix("sender="));
        if content.starts_with(RESTARTED) && sender == Some("system") {
            self.attach_unfinished(cx);
            let stopped = self.0.drain(..).map(|it| Call::new(it.call).status(Status::Unfinished));
            return cx.events.extend(stopped.map(Event::from));
        }
        match self.0.iter().position(|task| Some(&*task.sender) == sender) {
            Some(at) => self.0.remove(at).end(content, cx),
            None if content.is_empty() => {}
            None => cx.emit(Event::Notice(one_line(content))),
        }
    }
}

impl AwaitedTask {
    fn attach(&self, cx: &mut Context) {
        let log = cx.logs.and_then(|logs| saved::subagent_log(logs.log(), &self.sender));
        cx.attach_log(&self.call, log);
    }

    fn end(self, message: &str, cx: &mut Context) {
        let (mut outcome, shape) = (Outcome::of(Status::Succeeded), self.tool.shape);
        let (first, result) = message.split_once('\n').unwrap_or((message, ""));
        if shape == Shape::Agent {
            self.attach(cx);
            outcome.reply = Reply::Answer(message.to_owned().into());
        } else if first.contains("\" was cancel") {
            outcome.status = Some(Status::Cancelled);
        } else if first.ends_with("\" finished with result:") {
            wording::read_result(&mut outcome, shape, result);
            let output = wording::clean_result(shape, result);
            let output = output.rsplit_once("\nLog: file://").map_or(&*output, |it| it.0);
            outcome.reply = Reply::Output(output.to_owned().into());
        } else {
            outcome.status = Some(Status::Unknown);
            outcome.reply = Reply::Output(message.to_owned().into());
        }
        cx.emit(self.tool.end(Call::new(self.call), outcome));
    }
}

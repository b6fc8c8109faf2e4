//! The text behind a drawing, for searching and copying.

use crate::{
    Block, Call, Status, Style,
    model::{block::Content, call::CallReply, plan::Plan},
    rules::{
        fold,
        summary::{Phrases, Tense},
    },
    text::terminal,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SourceDepth {
    /// What a person would paste: the command and the result.
    Own,
    /// Also names, arguments and a subagent's conversation.
    Everything,
}

impl Block {
    /// All the text in the block, folded and cut results included, for searching.
    pub fn text(&self) -> String {
        let mut text = String::new();
        of_content(&self.content, &mut text);
        text
    }
}

pub(crate) fn line(text: &str, out: &mut String) {
    out.push_str(text);
    if !text.is_empty() && !text.ends_with('\n') {
        out.push('\n');
    }
}

/// Output without its colours, and with its progress bars resolved. Tabs stay where they can.
pub(crate) fn output(text: &str, out: &mut String) {
    let is_plain = |text: &str| memchr::memchr3(0x1b, b'\r', 0x08, text.as_bytes()).is_none();
    if is_plain(text) {
        return line(text, out);
    }
    for text in text.lines() {
        if is_plain(text) {
            out.push_str(text);
        } else {
            out.push_str(terminal::interpret(text, &mut Style::default()).text());
        }
        out.push('\n');
    }
}

pub(crate) fn of_content(content: &Content, out: &mut String) {
    match content {
        Content::Prompt(text)
        | Content::Interjection(text)
        | Content::Prose(text)
        | Content::Thought(text)
        | Content::Label(text, _)
        | Content::Notice(text)
        | Content::Error(text)
        | Content::NonFatalError(text) => line(text, out),
        Content::Plan(steps) => of_plan(steps, out),
        Content::Recap(recap, spent) => {
            let phrases =
                recap.phrases(&Phrases::ENGLISH, Tense::Past).into_iter().chain(spent.phrases());
            line(&phrases.collect::<Vec<_>>().join(" · "), out);
        }
        Content::Summary(item) => line(&item.text(), out),
        Content::Group(calls) => {
            for call in calls {
                call.context
                    .thought
                    .iter()
                    .chain(&call.context.labels)
                    .for_each(|text| line(text, out));
                of_call(call, SourceDepth::Everything, out);
            }
        }
    }
}

fn of_plan(steps: &Plan, out: &mut String) {
    for step in &steps.steps {
        out.push_str(step.checkbox());
        line(&step.text, out);
    }
}

pub(crate) fn of_call(call: &Call, depth: SourceDepth, out: &mut String) {
    let everything = depth == SourceDepth::Everything;
    if everything && let Some(name) = &call.request.name {
        out.push_str(name);
        out.push(' ');
    }
    match &call.request.subject {
        Some(subject) => line(subject, out),
        None if everything && call.outcome.diffs.is_empty() => {
            line(&call.request.targets.join(", "), out)
        }
        None => {}
    }
    if everything && let Some(reason) = &call.outcome.reason {
        line(reason, out);
    }
    for file in &call.outcome.diffs {
        let lines = file.lines();
        line(&file.path, out);
        lines.write_source(0..lines.lines.len(), out);
    }
    if everything {
        if let Some(arguments) = &call.request.arguments {
            line(&arguments.text(), out);
        }
        for block in call.conversation.iter().flat_map(|conversation| conversation.blocks()) {
            of_content(&block.content, out);
        }
    }
    // The result of a successful edit only confirms what its diff shows.
    if everything || call.state() != Status::Succeeded || !fold::diffs_replace_result(call) {
        of_reply(call, out);
    }
}

pub(crate) fn of_reply(call: &Call, out: &mut String) {
    match &call.outcome.reply {
        Some(CallReply::Output(body) | CallReply::More(body)) => output(&body.load(), out),
        Some(CallReply::Answer(body)) => line(&body.load(), out),
        Some(CallReply::Plan(steps)) => of_plan(steps, out),
        Some(CallReply::Image(_)) | None => {}
    }
}

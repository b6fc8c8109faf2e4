//! Cline's results: a list with an entry for each part of a batch, one such entry, or either of
//! them encoded in a string.

use std::borrow::Cow;

use toolfold_core::Status;

use crate::{
    decode::{
        context::Context,
        errors, markup,
        tool::{
            outcome::{Outcome, Reply},
            shape::Shape,
        },
    },
    json::{Json, wire},
};

/// Over ACP, and in its own interface.
const REJECTIONS: [&str; 2] =
    ["User rejected the tool call", "This tool call was rejected by the user"];

wire! {
    #[serde(rename_all = "camelCase")]
    pub struct ResultEntry {
        pub query: Json<'a>,
        pub result: Json<'a>,
        pub error: Json<'a>,
        pub success: Json<'a>,
        /// A subagent's answer.
        pub text: Json<'a>,
        pub finish_reason: Json<'a>,
        pub usage: Json<'a>,
    }
}

/// A result as JSON with objects in it, if it has any. A replay has one entry a line.
pub fn decoded(result: Json<'_>) -> Cow<'_, str> {
    if result.raw().starts_with("\"{") {
        let list = format!("[{}]", result.text().trim().replace("}\n{", "},{"));
        if !Json::new(&list).items().is_empty() {
            return list.into();
        }
    }
    result.raw().into()
}

/// What is not in the form of entries, as the result of an MCP tool, is one entry.
pub fn entries(result: Json<'_>) -> Vec<ResultEntry<'_>> {
    let entries: Vec<ResultEntry> = result.list();
    let is_entry = |it: &ResultEntry| it.success.or(it.error).or(it.finish_reason).exists();
    if !entries.is_empty() && entries.iter().all(is_entry) {
        entries
    } else {
        vec![ResultEntry { result, ..ResultEntry::default() }]
    }
}

impl ResultEntry<'_> {
    pub fn status(&self) -> Status {
        let error = self.error.head();
        if REJECTIONS.iter().any(|start| error.starts_with(start)) {
            Status::Rejected
        } else if error.ends_with("Command was aborted") || self.finish_reason.is("aborted") {
            Status::Cancelled
        } else if self.success.raw() == "false"
            || (!self.success.exists() && self.error.exists())
            || self.finish_reason.string().is_some_and(|reason| reason != "completed")
        {
            Status::Failed
        } else {
            Status::Succeeded
        }
    }

    fn exit_code(&self) -> Option<i64> {
        markup::number(self.error.head().strip_prefix("Command exited with code ")?)
    }

    /// What is worth showing of it.
    fn words(&self) -> Json<'_> {
        let is_told = self.exit_code().is_some() || self.status() != Status::Failed;
        if is_told || !self.result.is_empty() { self.result.or(self.text) } else { self.error }
    }
}

/// Improves `outcome` with the entries of one call. It has failed if any of them has.
pub fn read(outcome: &mut Outcome, entries: &[ResultEntry], shape: Shape, cx: &Context) {
    if let Some(bad) = entries.iter().find(|entry| entry.status() != Status::Succeeded) {
        (outcome.status, outcome.exit_code) = (Some(bad.status()), bad.exit_code());
    }
    let body = match entries {
        [only] if only.words().is_empty() => return,
        [only] => cx.body(only.words(), move |words| plain(words, shape)),
        _ => {
            // Beside a read that has failed, the others' files would hide the error.
            let shows_all = shape == Shape::Shell || outcome.is(Status::Succeeded);
            let shown = entries.iter().filter(|it| shows_all || it.status() != Status::Succeeded);
            let texts = shown.map(|entry| plain(entry.words(), shape));
            texts.map(|text| text.trim_end().to_owned()).collect::<Vec<_>>().join("\n").into()
        }
    };
    outcome.show(if shape == Shape::Agent { Reply::Answer(body) } else { Reply::Output(body) });
}

fn plain(words: Json, shape: Shape) -> String {
    let text = match markup::plain(words) {
        text if !text.is_empty() => text,
        _ => errors::message(words).unwrap_or_else(|| words.scalar().into_owned()),
    };
    if shape != Shape::Shell {
        return text;
    }
    let output = match text.split_once('\n').unwrap_or((&text, "")) {
        (first, rest) if first.starts_with("[Command exited with code ") => rest,
        _ => &text,
    };
    match output.split_once("\n[stderr]\n") {
        Some((out, err)) if out.is_empty() || out.ends_with('\n') => [out, err].concat(),
        Some((out, err)) => [out, err].join("\n"),
        None => output.to_owned(),
    }
}

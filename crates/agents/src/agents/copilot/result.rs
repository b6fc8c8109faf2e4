//! What the fields of a result add to its text, in the log, the stream and ACP alike.

use toolfold_core::Status;

use super::{
    diff,
    wire::{CopilotResult, Detail},
};
use crate::decode::{
    context::Context,
    tool::{
        outcome::{self, Outcome},
        shape::Shape,
    },
};

/// The message of a refusal without a reason.
const REJECTED: &str = "The user rejected this tool call.";
/// It stands before the answers to a form, each of which has a line.
const RESPONDED: &str = "User responded:";

/// `file` is the path in the call's arguments.
pub fn read(outcome: &mut Outcome, reply: &CopilotResult, shape: Shape, file: &str, cx: &Context) {
    match &*reply.code.text() {
        "denied" | "rejected" => {
            let reason = reply.message.text().trim_start_matches(REJECTED).trim().to_owned();
            outcome.status = Some(Status::Rejected);
            outcome.reply = outcome::Reply::Output(reason.into());
        }
        "interrupted" => *outcome = Outcome::of(Status::Cancelled),
        _ => {}
    }
    if !outcome.is(Status::Succeeded) {
        return;
    }
    match shape {
        Shape::Shell | Shape::Poll => {
            let stated =
                reply.contents.list::<Detail>().iter().find_map(|exit| exit.exit_code.int());
            outcome.exit_code = stated.or(outcome.exit_code);
        }
        // A read has a diff too, and that of a directory claims to create it.
        Shape::Read => {
            let head = reply.detailed_content.head();
            outcome.is_listing =
                head.lines().nth(2).is_some_and(|line| line.starts_with("create file "));
        }
        // It refuses a path that exists, and only its arguments tell how the text ends.
        Shape::Write => outcome.created = reply.detailed_content.head().contains("\ncreate file "),
        Shape::Edit | Shape::Patch => outcome.diffs = diff::all(reply.detailed_content, file, cx),
        Shape::Question => {
            if let Some(answers) = reply.detailed_content.text().strip_prefix(RESPONDED) {
                outcome.show(outcome::Reply::Output(answers.trim().to_owned().into()));
            }
        }
        _ => {}
    }
    let images = reply.binary_results_for_llm.list::<Detail>();
    if let Some(image) = images.iter().find(|image| image.kind.is("image") && shape == Shape::Read)
    {
        outcome.show(outcome::Reply::Image(image.mime_type.or(image.kind).text().into_owned()));
    }
}

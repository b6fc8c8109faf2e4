//! Qwen Code's own words, in results and in messages of the user.

use toolfold_core::Status;

use crate::{
    agents::{claude, gemini},
    decode::{
        markup,
        tool::{
            outcome::{Outcome, Rest, ResultText, status_by_start},
            questions::UserAnswer,
            shape::Shape,
        },
        user_message::UserMessage,
    },
};

/// How the error begins when a call did not run, or was stopped.
const STOPPED: &[(&str, Status)] = &[
    ("Qwen Code requires permission to use", Status::Rejected),
    ("The tool had already completed; its output was discarded", Status::Cancelled),
];
const ANSWERED: &str = "User has provided the following answers:\n";
const LAUNCHED: [&str; 2] = ["Background agent launched", "Background shell started"];

pub fn read_result(outcome: &mut Outcome, shape: Shape, text: &ResultText) -> Rest {
    let head = text.head();
    if shape == Shape::Question && head.starts_with(ANSWERED) {
        outcome.answers = answers(&text.whole());
    }
    if shape == Shape::Shell && head.starts_with("Command timed out after ") {
        outcome.fail("timed out");
    }
    let own = if outcome.is(Status::Succeeded) {
        let can_launch = matches!(shape, Shape::Shell | Shape::Agent);
        (can_launch && LAUNCHED.iter().any(|start| head.starts_with(start)))
            .then_some(Status::Background)
    } else {
        status_by_start(head.trim_start_matches("Error: "), STOPPED)
    };
    if own.is_none() {
        return gemini::wording::read_result(outcome, shape, text);
    }
    outcome.status = own;
    Rest::Nothing
}

/// Each begins a line, as `**HEADER**: ANSWER`.
fn answers(result: &str) -> Vec<UserAnswer> {
    let pairs = result.split("\n**").skip(1).filter_map(|answer| answer.split_once("**: "));
    pairs.map(|(to, text)| UserAnswer { to: to.to_owned(), text: text.to_owned() }).collect()
}

/// Whether the text is nothing but `Background agent "NAME" completed.`, or the like.
fn is_note_of_task(text: &str) -> bool {
    let named = ["Background agent \"", "Background shell \""]
        .iter()
        .find_map(|start| text.strip_prefix(start));
    let ending = named.and_then(|rest| rest.rsplit_once("\" ")).map(|pair| pair.1);
    matches!(ending, Some("completed." | "failed." | "was cancelled."))
}

pub fn read_user_message(text: &str) -> UserMessage {
    let text = markup::without(text, &["system-reminder"]).trim();
    if let Some(end) = claude::user::task_end(text) {
        UserMessage::TaskEnd(end)
    } else if is_note_of_task(text) {
        // The stream tells the model so, and says it again in a record of its own.
        UserMessage::Nothing
    } else {
        gemini::user::read_user_message(text)
    }
}

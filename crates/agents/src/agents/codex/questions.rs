//! The user's own answer to one of Codex's questions, which is a note on an option that says nothing.

use crate::{
    acp::client::OwnAnswer,
    decode::tool::questions::{UserAnswer, answers_in},
    json::{Json, Members},
};

const NO_OPTION: &str = "None of the above";

/// In a form, a field for the note follows each question that takes one.
pub fn own_answer(_: &str, schema: Json) -> Option<OwnAnswer> {
    let meta: Members = schema.parse::<Members>().get("_meta").parse();
    let own: Members = meta.get("codex").parse();
    own.get("role").is("user_note").then(|| OwnAnswer {
        question: own.get("questionId").text().into_owned(),
        stand_in: Some(NO_OPTION),
    })
}

/// The answers in a result, in the user's words alone.
pub fn answers(result: &str) -> Vec<UserAnswer> {
    let mut answers = answers_in(Json::new(result).parse::<Members>().get("answers"));
    for answer in &mut answers {
        answer.text = match answer.text.split_once(", user_note: ") {
            Some((NO_OPTION, note)) => note.to_owned(),
            Some((option, note)) => format!("{option}, {note}"),
            None => continue,
        };
    }
    answers
}

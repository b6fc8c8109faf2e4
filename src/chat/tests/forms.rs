use serde_json::{Value, json};

use super::Test;

fn asked_by(agent: &str, properties: &str) -> Test {
    let mut test = Test::working_with(json!({"agentInfo": {"name": agent}}));
    let schema = format!(r#"{{"properties":{properties}}}"#);
    let params = format!(r#"{{"sessionId":"s","toolCallId":"q","requestedSchema":{schema}}}"#);
    test.receive_line(&format!(r#"{{"id":1,"method":"elicitation/create","params":{params}}}"#));
    test
}

fn content(test: &mut Test) -> Value {
    test.sent().pop().unwrap()["result"]["content"].clone()
}

const CLAUDES: &str = r#"{
    "question_0": {"title": "Rounding", "description": "Which?", "oneOf": [{"const": "Up"}]},
    "question_0_custom": {"type": "string", "title": "Other"},
    "question_1": {"type": "array", "items": {"anyOf": [{"const": "Tax"}, {"const": "Cart"}]}},
    "question_1_custom": {"type": "string", "title": "Other"}}"#;

#[test]
fn claudes_two_questions_are_two_steps_that_take_own_answers_too() {
    let mut test = asked_by("claude-agent-acp", CLAUDES);
    test.wait(400);
    test.shows("(1 of 2) Rounding: Which?");
    test.press("toward zero\r");
    test.shows("(2 of 2)");
    test.press("↓ new code\r↑↑\r");
    assert_eq!(
        content(&mut test),
        json!({"question_0_custom": "toward zero", "question_1": ["Tax"], "question_1_custom": "new code"})
    );
}

#[test]
fn space_ticks_a_box_and_never_reaches_the_draft() {
    let boxes = r#"{"where": {"type": "array", "items": {"enum": ["Tax", "Cart"]}}}"#;
    let mut test = asked_by("other", boxes);
    test.press(" ");
    test.wait(400);
    test.press(" ↓ ↓  ↓ ");
    test.shows("[x] Tax\n     [ ] Cart");
    assert!(test.chat.composer().draft().is_empty() && test.sent().is_empty());
    test.press("\r");
    assert_eq!(content(&mut test), json!({"where": ["Tax"]}));
}

#[test]
fn codexs_questions_and_answers_stay_in_the_scrollback_but_for_secrets() {
    let mut test = asked_by(
        "codex-acp",
        r#"{
        "round": {"title": "Which rounding?", "oneOf": [{"const": "Up"}, {"const": "None of the above"}]},
        "round_note": {"_meta": {"codex": {"questionId": "round", "role": "user_note"}}},
        "key": {"title": "Which key?", "_meta": {"codex": {"isSecret": true}}}}"#,
    );
    test.wait(400);
    test.shows("Up\n     Skip");
    test.press("toward zero\rhunter2\r");
    assert_eq!(
        content(&mut test),
        json!({"round": "None of the above", "round_note": "toward zero", "key": "hunter2"})
    );
    test.answer(json!({"stopReason": "end_turn"}));
    test.shows("✓ Question 2 questions\n    Which rounding?\n      toward zero\n    Which key?\n      (hidden)");
}

#[test]
fn a_declined_question_stays_as_rejected() {
    let mut test = asked_by("codex-acp", r#"{"a": {"title": "Which?", "enum": ["Up"]}}"#);
    test.wait(400);
    test.press("↑\r");
    test.shows("⊘ Question Which?  rejected");
}

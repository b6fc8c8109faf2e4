use serde_json::{Value, json};

use super::Test;
use crate::chat::{composer::PromptDelivery, connection::Goal};

fn qwen_asks() -> Test {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "qwen-code"}}));
    let questions = json!([
        {"question": "Which rounding?", "options": [{"label": "Half up", "description": "commercial"}, {"label": "Half even"}]},
        {"question": "Where?", "multiSelect": true, "options": [{"label": "Cart"}, {"label": "Tax"}]},
    ]);
    let meta = json!({"toolName": "ask_user_question", "qwenInteractionKind": "user_question", "qwenQuestions": questions});
    let call = json!({"toolCallId": "1", "rawInput": {"questions": questions}, "_meta": meta});
    let options = json!([{"optionId": "proceed_once", "kind": "allow_once"}, {"optionId": "cancel", "kind": "reject_once"}]);
    let params = json!({"sessionId": "s", "toolCall": call, "options": options});
    test.receive(json!({"id": 1, "method": "session/request_permission", "params": params}));
    test.wait(400);
    test
}

fn result(test: &mut Test) -> Value {
    test.sent().pop().unwrap()["result"].clone()
}

#[test]
fn qwens_questions_are_a_menu_that_also_takes_free_text() {
    let mut test = qwen_asks();
    test.shows("? (1 of 2) Which rounding?");
    test.shows("Half up  commercial");
    assert!(test.frame((80, 24)).0.rows.iter().all(|row| !row.text().contains("questions")));
    test.press("\r");
    test.shows("This needs an answer");
    test.press("↓↓\r↓↓\rnew code\r");
    test.shows("[x] Tax\n     [x] new code");
    test.press("↑↑\r");
    let outcome = json!({"outcome": "selected", "optionId": "proceed_once"});
    assert_eq!(
        result(&mut test),
        json!({"outcome": outcome, "answers": {"0": "Half even", "1": "Tax, new code"}})
    );
}

#[test]
fn qwens_questions_are_answered_by_lines_too() {
    let mut test = qwen_asks();
    for line in ["toward zero", "1", "3"] {
        test.chat.input_lines(&[line.to_owned()], PromptDelivery::Steering);
        test.draw();
        test.wait(400);
    }
    assert_eq!(result(&mut test)["answers"], json!({"0": "toward zero", "1": "Cart"}));
}

#[test]
fn qwens_questions_are_declined_and_cancelled_as_a_permission_is() {
    let mut test = qwen_asks();
    test.press("↑\r");
    assert_eq!(result(&mut test)["outcome"]["optionId"], "cancel");
    let mut test = qwen_asks();
    test.press("\x1b");
    assert_eq!(result(&mut test)["outcome"]["outcome"], "cancelled");
}

fn elicit(test: &mut Test, params: Value) {
    test.receive(json!({"id": 1, "method": "elicitation/create", "params": params}));
    test.wait(400);
}

#[test]
fn a_forms_pattern_and_format_are_checked() {
    for (field, wrong, right) in [
        (json!({"pattern": r"^\d{3}$"}), "12a", "123"),
        (json!({"format": "email"}), "me", "me@example.org"),
        (json!({"format": "uri"}), "example", "https://example.org"),
        (json!({"format": "date"}), "2026-02-30", "2026-02-28"),
        (
            json!({"format": "date-time", "pattern": "(?=unknown)"}),
            "2026-02-28",
            "2026-02-28T10:00:00+01:00",
        ),
    ] {
        let mut test = Test::working();
        elicit(&mut test, json!({"requestedSchema": {"properties": {"it": field}}}));
        test.press(&format!("{wrong}\r"));
        test.shows("It must ");
        test.press(&format!("{right}\r"));
        assert_eq!(result(&mut test)["content"]["it"], right);
    }
}

#[test]
fn a_mode_that_was_not_advertised_is_invalid() {
    let mut test = Test::working();
    elicit(&mut test, json!({"mode": "voice", "message": "Speak"}));
    assert_eq!(test.sent()[0]["error"]["code"], -32602);
}

fn link() -> Value {
    json!({"mode": "url", "url": "https://example.org/device", "message": "Enter AB-12", "elicitationId": "e"})
}

#[test]
fn a_device_code_sign_in_shows_its_code_and_link() {
    let mut test = Test::starting(Goal::New);
    let offered =
        &test.reply("initialize", json!({"authMethods": [{"id": "device"}]}))["clientCapabilities"];
    for capability in ["/elicitation/url", "/session/notices", "/session/compaction"] {
        assert_eq!(offered.pointer(capability), Some(&json!({})), "{capability}");
    }
    test.expect("session/new");
    test.receive(json!({"id": test.asked, "error": {"code": -32000}}));
    test.wait(400);
    test.press("↓\r");
    test.expect("authenticate");
    elicit(&mut test, link());
    test.shows("Enter AB-12\n  https://example.org/device");
    assert_eq!(result(&mut test), json!({"action": "accept"}));
    test.answer(json!({}));
    test.expect("session/new");
}

#[test]
fn any_other_link_waits_for_the_users_consent() {
    let mut test = Test::working();
    elicit(&mut test, link());
    assert!(test.sent().is_empty());
    test.press("y");
    test.wait(350);
    assert_eq!(result(&mut test), json!({"action": "accept"}));
}

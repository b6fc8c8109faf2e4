use crossterm::event::Event;
use serde_json::{Value, json};

use super::Test;
use crate::chat::effect::UiRequest;

/// A turn with an approval that has been on the screen long enough.
pub fn asked() -> Test {
    let mut test = Test::working();
    test.ask(1, "make");
    test.wait(400);
    test
}

/// The options that have been chosen, once all that is due has happened.
pub fn chosen(test: &mut Test) -> Vec<Value> {
    test.wait(5000);
    test.sent().iter().map(|answer| answer["result"]["outcome"]["optionId"].clone()).collect()
}

#[test]
fn y_and_n_go_by_the_options_kind_after_350_ms_alone() {
    for (key, option) in [("y", "once"), ("n", "no")] {
        let mut test = asked();
        test.press(key);
        test.wait(349);
        assert!(test.sent().is_empty());
        test.wait(1);
        assert_eq!(test.sent()[0]["result"]["outcome"]["optionId"], option);
    }
}

#[test]
fn starting_to_type_a_message_answers_nothing() {
    for (keys, draft) in [("yes, but", "yes, but"), ("now", "now"), ("y\r", "y"), ("why", "why")] {
        let mut test = asked();
        test.press(keys);
        assert_eq!((chosen(&mut test).len(), &*test.chat.composer().draft().text()), (0, draft));
    }
}

#[test]
fn keys_in_the_first_400_ms_go_to_the_draft() {
    let mut test = Test::working();
    test.ask(1, "make");
    test.wait(399);
    test.press("y");
    assert_eq!((chosen(&mut test).len(), &*test.chat.composer().draft().text()), (0, "y"));
}

#[test]
fn a_draft_keeps_the_keys_until_tab_moves_them() {
    let mut test = asked();
    test.press("wait");
    test.shows("Tab first");
    test.wait(1000);
    test.press("y");
    assert!(chosen(&mut test).is_empty());
    test.press("\ty");
    assert_eq!(
        (chosen(&mut test), &*test.chat.composer().draft().text()),
        (vec![json!("once")], "waity")
    );
}

#[test]
fn nothing_is_preselected_and_arrows_reach_any_option() {
    let mut test = asked();
    test.press("\r");
    assert!(chosen(&mut test).is_empty());
    test.press("↓↓↓\r");
    assert_eq!(chosen(&mut test), ["never"]);
}

#[test]
fn a_paste_neither_answers_nor_sends() {
    for pasted in ["y", "y\n", "one\ntwo\n"] {
        let mut test = asked();
        test.chat.input(&Event::Paste(pasted.to_owned()));
        assert_eq!(
            (
                chosen(&mut test).len(),
                test.chat.composer().outbox().iter().len(),
                &*test.chat.composer().draft().text()
            ),
            (0, 0, pasted)
        );
    }
}

#[test]
fn requests_queue_and_a_key_meant_for_one_does_not_answer_the_next() {
    let mut test = asked();
    test.ask(2, "make install");
    test.shows("1 more to answer");
    test.press("y");
    test.wait(350);
    test.shows("? Shell make install");
    test.press("y");
    assert_eq!(chosen(&mut test), ["once"]);
}

#[test]
fn a_held_key_does_not_pass_to_the_next_question_when_its_own_is_withdrawn() {
    let mut test = asked();
    test.ask(2, "make install");
    test.press("y");
    test.receive(json!({"method": "$/cancel_request", "params": {"requestId": 1}}));
    assert_eq!(chosen(&mut test), [Value::Null]);
    test.shows("? Shell make install");
}

#[test]
fn each_of_thousands_of_withdrawn_approvals_is_cancelled_once_and_the_rest_stay_in_order() {
    let mut test = Test::working();
    for id in 0..5000 {
        test.ask(id, &format!("make {id}"));
    }
    let withdrawn: Vec<i64> = (0..5000).rev().filter(|id| ![17, 4000].contains(id)).collect();
    for id in withdrawn.iter().chain(&withdrawn[..10]) {
        test.receive(json!({"method": "$/cancel_request", "params": {"requestId": id}}));
    }
    let cancelled: Vec<Value> = test.sent().iter().map(|answer| answer["id"].clone()).collect();
    assert_eq!(cancelled, withdrawn);
    test.shows("? Shell make 17  needs approval\n  ");
    test.shows("1 more to answer");
}

#[test]
fn requests_that_share_an_id_are_answered_one_by_one_and_withdrawn_together() {
    let mut test = asked();
    test.ask(1, "make install");
    test.ask(1, "make clean");
    test.press("y");
    assert_eq!(chosen(&mut test), ["once"]);
    test.receive(json!({"method": "$/cancel_request", "params": {"requestId": 1}}));
    assert_eq!(chosen(&mut test), [Value::Null, Value::Null]);
    assert!(test.chat.questions().is_empty());
}

#[test]
fn esc_cancels_the_turn_and_every_question_even_one_that_crosses_it() {
    let mut test = asked();
    test.press("\x1b");
    test.ask(2, "make install");
    let sent = test.sent();
    assert_eq!(sent[0]["method"], "session/cancel");
    assert_eq!(sent[1..], [1, 2].map(|id| json!({"jsonrpc": "2.0", "id": id, "result": {"outcome": {"outcome": "cancelled"}}})));
    test.answer(json!({"stopReason": "cancelled"}));
    test.shows("⊘ Shell make  cancelled");
}

#[test]
fn the_bell_rings_only_after_a_long_wait() {
    assert!(asked().requests().is_empty());
    let mut test = Test::working();
    test.wait(10_000);
    test.ask(1, "make");
    assert_eq!(test.requests(), [UiRequest::Bell]);
}

#[test]
fn a_form_is_asked_field_by_field_and_checked() {
    let mut test = Test::working();
    let fields = json!({
        "count": {"type": "integer", "maximum": 9},
        "colour": {"type": "string", "enum": ["red", "green"]},
        "sizes": {"type": "array", "items": {"enum": ["S", "M"]}},
        "sure": {"type": "boolean"},
    });
    let params = json!({"mode": "form", "message": "Which?", "requestedSchema": {"properties": fields, "required": ["count"]}});
    test.receive(json!({"id": "f", "method": "elicitation/create", "params": params}));
    test.wait(400);
    test.press("12\r");
    test.shows("It must be at most 9");
    test.press("7\r↓↓\r↓↓\r↓\ry");
    test.wait(350);
    let content = json!({"colour": "green", "count": 7, "sizes": ["M"], "sure": true});
    assert_eq!(
        test.sent(),
        [json!({"jsonrpc": "2.0", "id": "f", "result": {"action": "accept", "content": content}})]
    );
}

#[test]
fn the_live_area_fits_any_screen_and_keeps_the_options() {
    let mut test = Test::working();
    test.press("queued\r");
    test.ask(1, &"echo 日本語\n".repeat(60));
    test.press(&"a long draft ".repeat(9));
    for size in [(1, 1), (3, 2), (20, 4), (20, 7), (20, 16), (40, 24), (200, 80)] {
        let rows = test.frame(size).0.rows;
        assert!(
            rows.len() < size.1.max(2) && rows.iter().all(|row| row.width() <= size.0),
            "{size:?}"
        );
        assert!(size.1 < 24 || rows.iter().any(|row| row.text() == "  y  Allow"), "{size:?}");
    }
}

pub fn request(test: &mut Test, id: i64, call: Value) {
    let options = json!([{"optionId": "once", "kind": "allow_once"}, {"optionId": "no", "kind": "reject_once"}]);
    let params = json!({"sessionId": "s", "toolCall": call, "options": options});
    test.receive(json!({"id": id, "method": "session/request_permission", "params": params}));
}

pub fn command(line: &str) -> Value {
    json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "kind": "execute", "rawInput": {"command": line}})
}

pub fn edit(path: &str, new: &str) -> Value {
    json!({"toolCallId": "1", "kind": "edit", "rawInput": {"file_path": path, "old_string": "old", "new_string": new, "replace_all": true}})
}

#[test]
fn two_requests_for_one_call_each_show_what_they_asked() {
    let mut test = Test::working();
    request(&mut test, 1, command("echo first"));
    request(&mut test, 2, command("echo second"));
    test.shows("? Shell echo first  needs approval\n  y");
    test.wait(400);
    test.press("y");
    test.wait(350);
    test.shows("? Shell echo second  needs approval\n  y");
}

#[test]
fn a_request_overrides_the_announcement_and_shows_its_other_arguments() {
    let mut test = Test::working();
    let content = json!([{"type": "diff", "path": "a.txt", "oldText": "a", "newText": "b"}]);
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "edit", "content": content}));
    request(&mut test, 1, edit("b.txt", "new\0"));
    test.shows("? Edit b.txt  +1 -1  needs approval\n    - old\n    + new");
    test.shows("replace_all: true");
}

#[test]
fn a_call_that_asks_again_after_a_rejection_is_shown_anew() {
    let mut test = Test::working();
    request(&mut test, 1, edit("a.txt", "first"));
    test.wait(400);
    test.press("n");
    test.wait(350);
    request(&mut test, 2, edit("a.txt", "second"));
    test.shows("⊘ Edit a.txt  rejected");
    test.shows("    + second");
}

#[test]
fn a_title_that_says_more_than_the_call_is_shown_and_new_lines_are_marked() {
    let mut test = Test::working();
    let mut call = command("npm ci\nnpm test");
    call["title"] = json!("Allow network access to all hosts");
    request(&mut test, 1, call);
    test.shows(
        "? Shell npm ci↵\n        npm test  needs approval\n  Allow network access to all hosts",
    );
}

#[test]
fn a_key_meant_for_the_users_command_does_not_answer_when_that_ends() {
    let mut test = asked();
    test.press("!read x\r\x06");
    test.chat.end_command(Some(0));
    test.chat.show_question(test.chat.context().now());
    test.press("y");
    assert!(chosen(&mut test).is_empty());
}

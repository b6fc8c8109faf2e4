use serde_json::{Value, json};

use super::Test;
use crate::chat::effect::UiRequest;

fn update_in(test: &mut Test, session: &str, update: Value) {
    let params = json!({"sessionId": session, "update": update});
    test.receive(json!({"method": "session/update", "params": params}));
}

fn chunk(of: &str, text: &str) -> Value {
    json!({"sessionUpdate": format!("{of}_message_chunk"), "messageId": text, "content": {"type": "text", "text": text}})
}

fn cursor(id: &str, anchor: Value) -> Value {
    json!({"sessionUpdate": "cursor_update", "cursorId": id, "capabilities": {"fork": {}}, "anchor": anchor})
}

/// After the prompts `Go`, `Second` and `Third`.
fn after_three_turns() -> Test {
    let can = json!({"loadSession": true, "sessionCapabilities": {"fork": {}}});
    let mut test = Test::working_with(json!({"agentCapabilities": can}));
    for prompt in ["Go", "Second", "Third"] {
        if prompt != "Go" {
            test.press(&format!("{prompt}\r"));
            test.expect("session/prompt");
            test.update(cursor(&format!("before {prompt}"), Value::Null));
        }
        test.update(chunk("agent", &format!("Did {prompt}")));
        test.update(cursor(&format!("after {prompt}"), Value::Null));
        test.answer(json!({"stopReason": "end_turn"}));
    }
    test
}

#[test]
fn rewinding_goes_on_in_a_copy_up_to_the_prompt_and_can_be_done_again() {
    let mut test = after_three_turns();
    test.press("/rewind\r");
    test.shows("Files are not restored.\n> Third\n  Second\n  Enter");
    test.press("\r");
    let fork = test.reply("session/fork", json!({"sessionId": "copy"}));
    assert_eq!([&fork["sessionId"], &fork["cursorId"]], ["s", "before Third"]);
    assert_eq!(test.expect("session/load")["sessionId"], "copy");
    let anchor = json!({"type": "user_message", "messageId": "Second", "position": "before"});
    for update in [chunk("user", "Go"), chunk("user", "Second"), cursor("anew", anchor)] {
        update_in(&mut test, "copy", update);
    }
    test.answer(json!({}));
    test.wait(250);
    test.shows("Did Third\n\n· Went back to an earlier prompt\n\n· The agent has forgotten all from \"Third\" on. Files are not restored.");
    test.shows("The original stays: /resume s");
    assert!(test.requests().contains(&UiRequest::Suggest("Third".to_owned())));

    update_in(&mut test, "copy", chunk("agent", "Unasked"));
    test.shows("Unasked");

    test.press("/rewind\r\r");
    let fork = test.expect("session/fork");
    assert_eq!([&fork["sessionId"], &fork["cursorId"]], ["copy", "anew"]);
}

#[test]
fn a_fork_is_not_drawn_again_and_takes_the_next_prompt() {
    let mut test = after_three_turns();
    test.press("/fork\rNext\r");
    assert!(test.expect("session/fork")["cursorId"].is_null());
    update_in(&mut test, "copy", chunk("agent", "Did Go"));
    test.answer(json!({"sessionId": "copy"}));
    test.reply("session/load", json!({}));
    test.wait(250);
    test.shows("Did Third\n\n· Forked\n\n· Both");
    assert_eq!(test.expect("session/prompt")["sessionId"], "copy");
}

#[test]
fn a_fork_that_is_refused_leaves_the_conversation_as_it_was() {
    let mut test = after_three_turns();
    test.press("/fork\r");
    test.expect("session/fork");
    test.receive(json!({"id": test.asked, "error": {"code": -32602, "message": "No such cursor"}}));
    test.shows("No such cursor");
    test.press("Next\r");
    assert_eq!(test.expect("session/prompt")["sessionId"], "s");
}

#[test]
fn an_agent_that_cannot_go_back_is_said_not_to() {
    let mut test = Test::ready(json!({}));
    test.press("/rewind\r/fork\r");
    test.shows("mock cannot go back to an earlier prompt");
    test.shows("mock cannot fork");
    assert!(test.sent().is_empty());
}

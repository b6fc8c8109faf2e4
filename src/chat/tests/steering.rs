use serde_json::{Value, json};

use super::Test;

fn steerable() -> Test {
    Test::working_with(json!({"_meta": {"steering": {"supported": true}}}))
}

fn named(name: &str) -> Test {
    Test::working_with(json!({"agentInfo": {"name": name}}))
}

fn end(test: &mut Test, prompt: &Value) {
    test.receive(json!({"id": prompt, "result": {"stopReason": "end_turn"}}));
}

fn drain(test: &mut Test) -> Value {
    test.receive(
        json!({"id": 5, "method": "craft/drainMidTurnQueue", "params": {"sessionId": "s"}}),
    );
    test.sent()[0]["result"]["messages"].clone()
}

#[test]
fn messages_steer_one_by_one_and_are_not_sent_again() {
    let mut test = steerable();
    let turn = test.asked.clone();
    test.press("left\rright\r");
    test.shows("> left  steering\n> right  steering");
    let params = test.reply("_session/steering", json!({"outcome": "injected"}));
    assert_eq!(params["prompt"], json!([{"type": "text", "text": "left"}]));
    assert_eq!(params["_meta"]["steering"]["idleBehavior"], "promptRequired");
    test.reply("_session/steering", json!({"outcome": "injected"}));
    end(&mut test, &turn);
    assert!(test.sent().is_empty());
}

#[test]
fn a_message_that_crosses_the_end_of_the_turn_arrives_exactly_once() {
    for (outcome, prompts) in
        [("injected", 0), ("startedNewTurn", 0), ("promptRequired", 1), ("failed", 1)]
    {
        let mut test = steerable();
        let turn = test.asked.clone();
        test.press("late\r");
        test.expect("_session/steering");
        end(&mut test, &turn);
        assert!(test.sent().is_empty());
        test.answer(json!({"outcome": outcome}));
        let sent = test.sent();
        assert_eq!(sent.len(), prompts, "{outcome}");
        assert!(sent.iter().all(|sent| sent["method"] == "session/prompt"));
    }
}

#[test]
fn an_agent_that_refuses_steering_gets_the_messages_in_order_after_the_turn() {
    let mut test = steerable();
    let turn = test.asked.clone();
    test.press("one\rtwo\r");
    test.expect("_session/steering");
    test.receive(json!({"id": test.asked, "error": {"code": -32601}}));
    test.press("three\r");
    test.shows("> one  queued\n> two  queued\n> three  queued");
    end(&mut test, &turn);
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "one");
}

#[test]
fn tab_and_the_queue_command_and_the_agents_commands_wait_for_the_next_turn() {
    let mut test = steerable();
    test.shows("Enter steers · Tab queues");
    test.press("one\t/queue two\r/compact\r");
    test.shows("> one  queued\n> two  queued\n> /compact  queued");
    assert!(test.sent().is_empty());
    Test::working().shows("Enter queues");
}

#[test]
fn an_agent_that_polls_gets_each_message_once_and_what_it_missed_as_a_prompt() {
    let mut test = named("qwen-code");
    assert_eq!(drain(&mut test), json!([]));
    test.press("later\tone\rtwo\rnever\r↑\x15");
    assert_eq!(drain(&mut test), json!(["one", "two"]));
    assert_eq!(drain(&mut test), json!([]));
    test.press("missed\r");
    test.answer(json!({"stopReason": "end_turn"}));
    for text in ["later", "missed"] {
        assert_eq!(
            test.reply("session/prompt", json!({"stopReason": "end_turn"}))["prompt"][0]["text"],
            text
        );
    }
    assert!(test.sent().is_empty());
}

#[test]
fn a_turn_that_a_second_prompt_has_joined_ends_with_the_last_answer() {
    let mut test = named("OpenCode");
    let turn = test.asked.clone();
    test.press("also\rlater\t");
    test.expect("session/prompt");
    end(&mut test, &turn);
    assert!(test.sent().is_empty());
    test.answer(json!({"stopReason": "end_turn"}));
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "later");
}

#[test]
fn a_commands_output_goes_once_with_the_message_that_arrives() {
    let mut test = steerable();
    test.press("!make\r");
    test.chat.end_command(Some(2));
    test.press("see\rand\r");
    let blocks = |test: &mut Test| {
        test.reply("_session/steering", json!({"outcome": "injected"}))["prompt"]
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!([blocks(&mut test), blocks(&mut test)], [2, 1]);
}

fn forgetful() -> Test {
    Test::working_with(
        json!({"agentInfo": {"name": "codex-acp"}, "_meta": {"steering": {"supported": true}}}),
    )
}

#[test]
fn a_message_that_the_agent_took_and_the_model_never_read_goes_again() {
    let say = |id: &str| json!({"sessionUpdate": "agent_message_chunk", "messageId": id, "content": {"type": "text", "text": "Hm. "}});
    let call = |kind: &str, status: &str| json!({"sessionUpdate": kind, "toolCallId": kind, "status": status});
    let (begun, ended) = (call("tool_call", "pending"), call("tool_call_update", "completed"));
    for (updates, reason, is_sent_again) in [
        (vec![], "cancelled", true),
        (vec![], "end_turn", true),
        (vec![say("old"), begun.clone()], "cancelled", true),
        (vec![say("old")], "end_turn", false),
        (vec![say("new")], "cancelled", false),
        (vec![ended, begun], "cancelled", false),
    ] {
        let mut test = forgetful();
        let turn = test.asked.clone();
        test.update(say("old"));
        test.press("left\r");
        test.reply("_session/steering", json!({"outcome": "injected"}));
        updates.iter().for_each(|update| test.update(update.clone()));
        test.receive(json!({"id": turn, "result": {"stopReason": reason}}));
        assert_eq!(test.sent().len(), usize::from(is_sent_again), "{updates:?} {reason}");
    }
}

#[test]
fn ctrl_c_drops_an_unread_message_too() {
    let mut test = forgetful();
    let turn = test.asked.clone();
    test.press("left\r");
    test.reply("_session/steering", json!({"outcome": "injected"}));
    test.press("\x03");
    test.expect("session/cancel");
    test.receive(json!({"id": turn, "result": {"stopReason": "cancelled"}}));
    assert!(test.sent().is_empty());
}

#[test]
fn a_message_waits_while_the_agent_does() {
    let mut test = steerable();
    test.ask(1, "make");
    test.press("left\r");
    test.wait(400);
    assert!(test.sent().is_empty());
    test.press("↓\r");
    assert_eq!(test.sent()[1]["method"], "_session/steering");
}

#[test]
fn no_message_joins_a_turn_that_a_rejection_may_be_ending() {
    let mut test = named("qwen-code");
    test.ask(1, "make");
    test.wait(400);
    test.press("left\r↓↓↓↓\r");
    assert_eq!(test.sent()[0]["result"]["outcome"]["optionId"], "no");
    assert_eq!(drain(&mut test), json!([]));

    let mut test = named("OpenCode");
    test.ask(1, "make");
    test.press("left\r");
    test.wait(400);
    test.press("n");
    test.wait(350);
    assert_eq!(test.sent().len(), 1);
    test.answer(json!({"stopReason": "end_turn"}));
    test.expect("session/prompt");
}

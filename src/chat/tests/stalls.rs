use serde_json::json;

use super::Test;
use crate::chat::{
    connection::{Goal, SessionId},
    effect::Effect,
    plain::stalls::StallReminder,
};

#[test]
fn silence_is_named_after_ten_seconds() {
    let mut test = Test::working();
    test.wait(9000);
    test.shows("Working 9s ·");
    test.wait(34_000);
    test.shows("Working 43s, silent for 43s");
}

#[test]
fn plain_mode_names_a_silence_once_and_then_each_minute() {
    let (mut test, mut reminder) = (Test::working(), StallReminder::default());
    let said = [9000, 1000, 59_000, 1000].map(|milliseconds| {
        test.wait(milliseconds);
        reminder.take(&test.chat).unwrap_or_default()
    });
    assert_eq!(said, ["", "mock has been silent for 10s.", "", "mock has been silent for 1m 10s."]);
    test.ask(1, "make");
    assert_eq!(reminder.due(&test.chat), None);
}

#[test]
fn retries_are_shown_wherever_the_agent_tells_of_them() {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "claude-agent-acp"}}));
    let message = json!({"subtype": "api_retry", "attempt": 2, "max_retries": 10, "error_status": 429, "error": "rate_limit"});
    test.receive(json!({"method": "_claude/sdkMessage", "params": {"message": message}}));
    test.shows("· Retrying after an API error (2 of 10): 429 rate limit");

    let mut test = Test::working_with(json!({"agentInfo": {"name": "gemini-cli"}}));
    let text = "[Retry 1/10] fetch failed. Retrying in 5s...";
    test.update(
        json!({"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": text}}),
    );
    test.shows(&format!("· {text}"));

    let mut test = Test::working_with(json!({"agentInfo": {"name": "Copilot"}}));
    let content = json!({"type": "text", "text": "Info: It broke off. Retrying..."});
    test.update(json!({"sessionUpdate": "agent_message_chunk", "content": content}));
    test.shows("· It broke off. Retrying...");

    let mut test = Test::working();
    test.chat.receive_stderr(b"chatter\nAttempt 1 failed. Retrying with backoff\n");
    test.shows("> Go\n\n· mock: Attempt 1 failed. Retrying with backoff");
}

#[test]
fn qwens_log_is_read_during_a_stall_and_each_cause_is_shown_once() {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "qwen-code"}}));
    let reads = [9000, 1000, 9000, 1000].map(|milliseconds| {
        test.wait(milliseconds);
        test.chat.found_failure(Some("API error: 429".to_owned()));
        test.effects().iter().filter(|effect| **effect == Effect::ReadFailure).count()
    });
    assert_eq!(reads, [0, 1, 1, 2]);
    test.shows("> Go\n\n· mock's log: API error: 429\n");
    assert_eq!(test.chat.take_settled().len(), 2);
}

fn refuse_as_locked(test: &mut Test) {
    test.expect("session/load");
    let error =
        json!({"code": -32600, "message": "In use", "data": {"reason": "thread_active_writer"}});
    test.receive(json!({"id": test.asked, "error": error}));
}

fn locked_out() -> Test {
    let mut test = Test::starting(Goal::Load(SessionId::new("s")));
    let greeting =
        json!({"agentInfo": {"name": "codex-acp"}, "agentCapabilities": {"loadSession": true}});
    test.reply("initialize", greeting);
    refuse_as_locked(&mut test);
    test
}

#[test]
fn a_conversation_that_is_open_elsewhere_is_tried_until_it_opens() {
    let mut test = locked_out();
    for _ in 0..20 {
        test.wait(2000);
        refuse_as_locked(&mut test);
    }
    test.shows("Open elsewhere 40s, Esc gives up");
    assert_eq!(test.chat.take_settled().len(), 1);
    test.wait(2000);
    test.reply("session/load", json!({}));
    assert!(
        test.chat.connection().has_session() && test.chat.connection().locked_since().is_none()
    );
}

#[test]
fn esc_ends_the_wait_and_a_script_gives_up_by_itself() {
    let mut test = locked_out();
    test.press("\x1b");
    test.shows("still open elsewhere");
    test.wait(10_000);
    assert!(test.sent().is_empty());

    let mut test = locked_out();
    assert!(test.chat.goes_on_alone());
    test.wait(120_000);
    assert!(!test.chat.goes_on_alone() && test.chat.has_failed());
}

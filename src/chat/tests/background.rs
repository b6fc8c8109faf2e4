use serde_json::{Value, json};

use super::Test;
use crate::chat::connection::Goal;

const LAUNCHED: &str = "Command running in background with ID: b1. Output is being written to: /x";

fn working() -> Test {
    let mut test = Test::starting(Goal::New);
    let can = json!({"sessionCapabilities": {"close": {}, "resume": {}}});
    test.reply(
        "initialize",
        json!({"agentInfo": {"name": "claude-agent-acp"}, "agentCapabilities": can}),
    );
    let opening = test.reply("session/new", json!({"sessionId": "s"}));
    let wanted = &opening["_meta"]["claudeCode"]["emitRawSDKMessages"];
    assert_eq!(wanted[0]["subtype"], "task_notification");
    test.press("Go\r");
    test.expect("session/prompt");
    test
}

fn begin(test: &mut Test) {
    let meta = json!({"claudeCode": {"toolName": "Bash"}});
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "rawInput": {"command": "make"}, "_meta": meta}));
}

/// The call returns, with a structured result unless that is null, and with this text.
fn complete(test: &mut Test, response: Value, text: &str) {
    let update = |meta: Value| json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "_meta": meta});
    test.update(update(json!({"claudeCode": {"toolResponse": response}})));
    test.update(update(json!({"terminal_output": {"data": text}})));
    let mut last = update(json!({"terminal_exit": {"exit_code": 0}}));
    last["status"] = json!("completed");
    test.update(last);
}

fn end(test: &mut Test, status: &str, code: i64) {
    let summary = format!("Background command \"Build\" {status} with exit code {code}");
    let message = json!({"type": "system", "subtype": "task_notification", "tool_use_id": "1", "status": status, "summary": summary});
    test.receive(
        json!({"method": "_claude/sdkMessage", "params": {"sessionId": "s", "message": message}}),
    );
}

#[test]
fn a_command_in_the_background_is_running_until_its_true_end_after_the_turn() {
    let moved = "Command was moved to the background (ID: b1) to let a message in.";
    for (response, text, status, code, drawn) in [
        (json!({"backgroundTaskId": "b1"}), LAUNCHED, "failed", 3, "✗ Shell make  exit 3"),
        (json!({"backgroundTaskId": "b1"}), "Other words", "completed", 0, "✓ Shell make"),
        (Value::Null, moved, "stopped", 137, "⊘ Shell make  cancelled"),
    ] {
        let mut test = working();
        begin(&mut test);
        complete(&mut test, response, text);
        test.answer(json!({"stopReason": "end_turn"}));
        test.shows("» Shell make  running in the background\n\nRan 1 command");
        end(&mut test, status, code);
        test.shows(drawn);
    }
}

#[test]
fn an_end_that_overtakes_the_launch_still_counts() {
    let mut test = working();
    begin(&mut test);
    end(&mut test, "failed", 4);
    complete(&mut test, json!({"backgroundTaskId": "b1"}), LAUNCHED);
    test.shows("✗ Shell make  exit 4");
}

#[test]
fn a_command_that_only_prints_what_a_launch_says_has_ended() {
    let mut test = working();
    begin(&mut test);
    complete(&mut test, json!({"stdout": LAUNCHED}), LAUNCHED);
    test.shows("✓ Shell make\n    Command running");
}

#[test]
fn the_adapters_own_task_updates_end_a_command_too() {
    let mut test = working();
    begin(&mut test);
    test.update(
        json!({"sessionUpdate": "async_task_spawned", "asyncTaskId": "b1", "toolCallId": "1"}),
    );
    complete(&mut test, Value::Null, LAUNCHED);
    let state = |state| json!({"sessionUpdate": "async_task_state_update", "asyncTaskId": "b1", "state": state, "summary": "\"Build\" failed with exit code 3"});
    test.update(state("running"));
    test.shows("» Shell make");
    test.update(state("failed"));
    test.shows("✗ Shell make  exit 3");
}

#[test]
fn a_command_that_a_message_moves_to_the_background_is_running_too() {
    let mut test = working();
    begin(&mut test);
    test.chat.notice("Something that waits behind the call");
    complete(&mut test, json!({"backgroundTaskId": "b1"}), LAUNCHED);
    test.shows("» Shell make  running in the background");
    end(&mut test, "failed", 3);
    test.shows("✗ Shell make  exit 3");
}

#[test]
fn the_status_row_counts_what_runs_and_the_turn_that_its_end_begins_says_so() {
    let mut test = working();
    begin(&mut test);
    complete(&mut test, json!({"backgroundTaskId": "b1"}), LAUNCHED);
    test.answer(json!({"stopReason": "end_turn"}));
    test.shows("1 job · mock");
    end(&mut test, "completed", 0);
    test.shows("\n  mock");
    test.update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Built."}}));
    test.update(json!({"sessionUpdate": "usage_update", "_meta": {"_claude/origin": {"kind": "task-notification"}}}));
    test.shows("so the agent goes on without a prompt\n\nBuilt.");
    assert!(test.chat.transcript().live().is_empty());
}

/// The turn ends, and `/stop`, which has waited for that, asks to close the conversation.
fn stopping() -> Test {
    let mut test = working();
    begin(&mut test);
    complete(&mut test, json!({"backgroundTaskId": "b1"}), LAUNCHED);
    test.press("/stop\r");
    assert!(test.sent().is_empty());
    test.answer(json!({"stopReason": "end_turn"}));
    test.expect("session/close");
    test
}

#[test]
fn stop_ends_the_jobs_by_closing_the_conversation_and_opens_it_again() {
    let mut test = stopping();
    test.answer(json!({}));
    assert_eq!(test.reply("session/resume", json!({}))["sessionId"], "s");
    test.shows("⊘ Shell make  cancelled");
    assert!(test.chat.connection().has_session() && test.chat.context().job_count().is_none());
}

#[test]
fn a_job_whose_stop_is_refused_still_counts() {
    let mut test = stopping();
    test.receive(json!({"id": test.asked, "error": {"code": -32603, "message": "Busy"}}));
    test.shows("Busy");
    assert!(test.chat.connection().is_ready() && test.chat.context().job_count().is_some());
}

#[test]
fn output_that_comes_in_pieces_is_shown_at_once_and_its_result_replaces_it() {
    let mut test = working();
    begin(&mut test);
    let output = |key: &str, text| json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "_meta": {key: {"data": text}}});
    test.update(output("terminal_output_delta", "one\n"));
    test.update(output("terminal_output_delta", "two\n"));
    test.shows("Shell make\n    one\n    two");
    complete(&mut test, Value::Null, "one\ntwo\nthree");
    test.shows("✓ Shell make\n    one\n    two\n    three");
}

#[test]
fn a_restart_ends_the_count() {
    let mut test = working();
    begin(&mut test);
    complete(&mut test, json!({"backgroundTaskId": "b1"}), LAUNCHED);
    test.press("/restart\r/jobs\r");
    test.shows("No command is known to run");
}

#[test]
fn codexs_command_outlives_a_turn_that_ends_well() {
    for (reason, drawn) in [("end_turn", "1 job"), ("cancelled", "⊘ Shell make  cancelled")] {
        let mut test = Test::working_with(json!({"agentInfo": {"name": "codex-acp"}}));
        test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "name": "exec_command", "kind": "execute", "status": "in_progress", "rawInput": {"command": "make"}, "_meta": {"terminal_info": {}}}));
        test.answer(json!({"stopReason": reason}));
        test.shows(drawn);
        test.update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "failed", "_meta": {"terminal_exit": {"exit_code": 3}}}));
        test.shows(if reason == "end_turn" { "✗ Shell make  exit 3" } else { drawn });
        assert_eq!(test.chat.context().background_commands().count(), 0);
    }
}

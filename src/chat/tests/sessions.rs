use serde_json::{Value, json};

use super::Test;
use super::{Chat, Composer, Connection};
use crate::chat::{
    connection::{Goal, SessionId},
    effect::{AgentCommand, Effect, UiRequest},
};

pub fn options(mode: &str) -> Value {
    let select = |id: &str, current: &str, values: [&str; 2]| {
        let values = values.map(|value| json!({"value": value, "name": value}));
        json!({"id": id, "name": id, "category": id, "type": "select", "currentValue": current, "options": values})
    };
    json!({"configOptions": [select("mode", mode, ["ask", "plan"]), select("model", "small", ["small", "large"])]})
}

#[test]
fn the_handshake_offers_neither_files_nor_terminals_and_an_unknown_request_is_refused() {
    let mut test = Test::starting(Goal::New);
    let offered = &test.expect("initialize")["clientCapabilities"];
    assert!(offered["terminal"] != true && offered["fs"]["writeTextFile"] != true, "{offered}");
    test.receive(json!({"id": 0, "method": "fs/write_text_file"}));
    test.receive(json!({"method": "_some/notification"}));
    assert_eq!(
        test.sent().iter().map(|answer| &answer["error"]["code"]).collect::<Vec<_>>(),
        [-32601]
    );
}

#[test]
fn a_silent_handshake_times_out_with_the_agents_stderr_and_a_late_answer_still_counts() {
    let mut test = Test::starting(Goal::New);
    test.chat.receive_stderr(b"waiting for a key\n");
    test.wait(30_000);
    test.shows("mock has not answered for 30 seconds");
    test.shows("waiting for a key");
    test.reply("initialize", json!({"protocolVersion": 1}));
    test.expect("session/new");
    assert!(test.chat.questions().is_empty());
}

#[test]
fn another_version_of_the_protocol_is_named() {
    let mut test = Test::starting(Goal::New);
    test.reply("initialize", json!({"protocolVersion": 2}));
    test.shows("mock speaks version 2 of ACP");
}

fn must_sign_in() -> Test {
    let mut test = Test::starting(Goal::New);
    let ways = json!([{"id": "key", "name": "Key"}, {"id": "web", "name": "Browser", "type": "terminal", "args": ["login"]},
        {"id": "own", "name": "Own", "_meta": {"terminal-auth": {"command": "/opt/mock", "args": ["enter"]}}}]);
    test.reply("initialize", json!({"protocolVersion": 1, "authMethods": ways}));
    test.expect("session/new");
    test.receive(
        json!({"id": test.asked, "error": {"code": -32000, "message": "Authentication required"}}),
    );
    test.wait(400);
    test
}

#[test]
fn signing_in_through_the_agent_shows_its_link_and_opens_the_conversation() {
    let mut test = must_sign_in();
    test.press("↓\r");
    test.chat.receive_stderr(b"Visit https://example.org/code");
    test.shows("Visit https://example.org/code");
    assert_eq!(test.reply("authenticate", json!({}))["methodId"], "key");
    test.expect("session/new");
}

#[test]
fn signing_in_through_the_terminal_reconnects() {
    let mut test = must_sign_in();
    test.press("↓↓\r");
    assert_eq!(
        test.requests(),
        [UiRequest::SignIn(AgentCommand {
            arguments: vec!["login".to_owned()],
            ..AgentCommand::default()
        })]
    );
    test.chat.signed_in(Ok(()));
    assert!(test.effects().contains(&Effect::Start));
    test.expect("initialize");
}

#[test]
fn a_sign_in_that_names_a_whole_command_runs_that() {
    let mut test = must_sign_in();
    test.press("↓↓↓\r");
    let (program, arguments) = (Some("/opt/mock".to_owned()), vec!["enter".to_owned()]);
    let invocation = AgentCommand { program, arguments, ..AgentCommand::default() };
    assert_eq!(test.requests(), [UiRequest::SignIn(invocation)]);
}

fn listing(goal: Goal) -> Test {
    let mut test = Test::starting(goal);
    let entry = |id: &str, cwd: &str, day: u8| json!({"sessionId": id, "title": id, "cwd": cwd, "updatedAt": format!("2026-01-0{day}T10:00:00Z")});
    test.reply(
        "initialize",
        json!({"agentCapabilities": {"loadSession": true, "sessionCapabilities": {"list": {}}}}),
    );
    test.reply(
        "session/list",
        json!({"sessions": [entry("old", "/shop", 1)], "nextCursor": "more"}),
    );
    let params = test.reply(
        "session/list",
        json!({"sessions": [entry("new", "/shop", 2), entry("far", "/other", 3)]}),
    );
    assert_eq!(params["cursor"], "more");
    test
}

#[test]
fn continue_takes_this_directorys_latest_and_a_prompt_waits_for_a_late_replay() {
    let mut test = listing(Goal::Latest);
    test.press("Next\r");
    assert_eq!(test.reply("session/load", json!({}))["sessionId"], "new");
    test.update(json!({"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": "Before"}}));
    test.wait(250);
    test.expect("session/prompt");
    test.shows("> Before\n\n> Next");
}

#[test]
fn the_list_goes_past_empty_pages_stops_at_a_cursor_that_repeats_and_is_ordered_by_time() {
    let mut test = Test::starting(Goal::Latest);
    test.reply(
        "initialize",
        json!({"agentCapabilities": {"loadSession": true, "sessionCapabilities": {"list": {}}}}),
    );
    test.reply("session/list", json!({"sessions": [], "nextCursor": "a"}));
    test.reply("session/list", json!({"sessions": [], "nextCursor": "b"}));
    let sessions = json!([
        {"sessionId": "undated", "updatedAt": "yesterday"},
        {"sessionId": "older", "updatedAt": "2026-01-02T11:00:00+02:00"},
        {"sessionId": "whole", "updatedAt": "2026-01-02T10:00:00Z"},
        {"sessionId": "latest", "updatedAt": "2026-01-02T10:00:00.5Z"},
    ]);
    test.reply("session/list", json!({"sessions": sessions, "nextCursor": "a"}));
    assert_eq!(test.expect("session/load")["sessionId"], "latest");
}

#[test]
fn resume_without_an_id_offers_a_list() {
    let mut test = listing(Goal::Pick);
    test.shows("> new  2026-01-02 10:00 UTC\n  old");
    test.press("ol\r");
    assert_eq!(test.expect("session/load")["sessionId"], "old");
}

#[test]
fn the_status_row_follows_the_options_and_the_usage() {
    let mut test = Test::ready(options("ask"));
    test.update(json!({"sessionUpdate": "usage_update", "used": 50, "size": 200}));
    test.shows("mock · small · ask · 25% context");
    test.press("⇤↓\r");
    assert_eq!(
        test.reply("session/set_config_option", options("plan")),
        json!({"sessionId": "s", "configId": "mode", "value": "plan"})
    );
    test.wait(4000);
    test.shows("mock · small · plan");
    test.press("/model large\r");
    assert_eq!(test.expect("session/set_config_option")["value"], "large");
}

#[test]
fn without_options_the_older_modes_and_models_are_used() {
    let modes = json!({"currentModeId": "ask", "availableModes": [{"id": "ask"}, {"id": "plan"}]});
    let mut test = Test::ready(
        json!({"modes": modes, "models": {"currentModelId": "a", "availableModels": [{"modelId": "b"}]}}),
    );
    test.press("/mode plan\r");
    assert_eq!(test.reply("session/set_mode", json!({}))["modeId"], "plan");
    test.press("/model b\r");
    assert_eq!(test.reply("session/set_model", json!({}))["modelId"], "b");
    test.wait(4000);
    test.shows("mock · b · plan");
}

#[test]
fn the_plan_stands_in_the_live_area_and_an_unusual_stop_is_told() {
    let mut test = Test::working();
    test.update(json!({"sessionUpdate": "plan", "entries": [{"content": "Fix it", "status": "in_progress"}]}));
    test.update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "On it."}}));
    assert!(test.frame((80, 24)).0.rows.iter().any(|row| row.text().contains("[>] Fix it")));
    test.answer(json!({"stopReason": "max_tokens"}));
    test.shows("Stopped: the model reached its token limit");
}

#[test]
fn a_load_that_failed_does_not_make_the_next_replay_a_repeat() {
    let mut test = Test::starting(Goal::Load(SessionId::new("s")));
    test.reply(
        "initialize",
        json!({"agentCapabilities": {"loadSession": true}, "authMethods": [{"id": "key"}]}),
    );
    test.expect("session/load");
    test.receive(json!({"id": test.asked, "error": {"code": -32000}}));
    test.wait(400);
    test.press("↓\r");
    test.reply("authenticate", json!({}));
    test.update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Earlier."}}));
    test.shows("Earlier.");
}

#[test]
fn in_claudes_replay_the_terminals_wording_tells_a_refusal_from_a_failure() {
    let mut test = Test::ready(json!({}));
    let meta = json!({"claudeCode": {"toolName": "Bash"}, "terminal_output": {"data": "User refused permission to run tool"}});
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "rawInput": {"command": "rm a"}, "_meta": meta}));
    test.update(
        json!({"sessionUpdate": "tool_call_update", "toolCallId": "1", "status": "failed"}),
    );
    test.shows("⊘ Shell rm a  rejected\n\n");
}

#[test]
fn a_cancelled_request_is_an_interruption_and_a_turn_that_only_says_it_ended_well_is_a_failure() {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "codex-acp"}}));
    test.update(json!({"sessionUpdate": "notice", "severity": "warning", "title": "Slow", "description": "Try later"}));
    test.receive(
        json!({"id": test.asked, "error": {"code": -32800, "message": "Request cancelled"}}),
    );
    test.shows("Try later");
    test.shows("Interrupted");

    test.press("Again\r");
    test.expect("session/prompt");
    let info =
        |codex: Value| json!({"sessionUpdate": "session_info_update", "_meta": {"codex": codex}});
    test.update(info(json!({"error": {"message": "Reconnecting... 1/5", "willRetry": true}})));
    test.update(info(json!({"threadStatus": {"type": "systemError"}})));
    test.update(json!({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "HTTP 429"}}));
    test.answer(json!({"stopReason": "end_turn"}));
    test.shows("Reconnecting... 1/5");
    test.shows("✗ HTTP 429");
}

#[test]
fn an_agent_that_does_not_name_itself_is_the_one_that_was_asked_for() {
    let known_name = |greeting| {
        let mut test = Test::starting(Goal::New);
        let connection = Connection::new("grok", true, "/shop".to_owned(), Goal::New);
        test.chat = Chat::start(connection, Composer::new(Vec::new()));
        test.reply("initialize", greeting);
        test.chat.connection().known_name()
    };
    assert_eq!(known_name(json!({"protocolVersion": 1})), Some("grok"));
    assert_eq!(known_name(json!({"protocolVersion": 1, "agentInfo": {"name": "other"}})), None);
}

use serde_json::{Value, json};
use toolfold_agents::internal::acp::client::LastUsed;

use super::Test;
use crate::chat::connection::{ChosenBy, Goal, Preferences, SessionId};

fn session(planning: &str) -> Value {
    let option = |id: &str, current: &str, values: &[(&str, &str)]| {
        let values: Value =
            values.iter().map(|(value, name)| json!({"value": value, "name": name})).collect();
        json!({"id": id, "category": id, "currentValue": current, "options": values})
    };
    json!({"sessionId": "s", "configOptions": [
        option("mode", "agent", &[("read-only", "Read-only"), ("agent", "Auto review")]),
        option("collaboration_mode", planning, &[("default", "Default"), ("plan", "Plan")]),
    ]})
}

fn codex(goal: Goal, mode: Option<&str>) -> Test {
    let preferences = Preferences::default().with(ChosenBy::Flag, mode.map(Into::into), None);
    let mut test = Test::preferring(goal, preferences);
    let greeting =
        json!({"agentInfo": {"name": "codex-acp"}, "agentCapabilities": {"loadSession": true}});
    test.reply("initialize", greeting);
    test
}

#[track_caller]
fn sets(test: &mut Test, option: &str, value: &str, result: Value) {
    let params = test.reply("session/set_config_option", result);
    assert_eq!([&params["configId"], &params["value"]], [option, value]);
}

#[test]
fn codexs_planning_is_among_the_modes_and_in_the_status_row() {
    let mut test = codex(Goal::New, None);
    test.reply("session/new", session("default"));
    test.press("⇤↓\r");
    sets(&mut test, "collaboration_mode", "plan", session("plan"));
    test.wait(5000);
    test.shows("Plan, Auto review");
    test.press("⇤leave\r");
    sets(&mut test, "collaboration_mode", "default", session("default"));
    test.press("/mode plan\r");
    sets(&mut test, "collaboration_mode", "plan", session("plan"));
}

#[test]
fn resuming_to_plan_keeps_the_conversations_sandbox() {
    let id = SessionId::new("s");
    let mut test = codex(Goal::Load(id.clone()), Some("plan"));
    test.reply("session/load", session("default"));
    test.wait(250);
    test.chat.found_last_used(&id, LastUsed { mode: Some("read-only".into()), model: None });
    sets(&mut test, "collaboration_mode", "plan", session("plan"));
    sets(&mut test, "mode", "read-only", json!({}));
}

#[test]
fn codexs_plan_is_drawn_once_as_markdown() {
    let mut test = Test::working_with(json!({"agentInfo": {"name": "codex-acp"}}));
    let (plan, id) = ("# Steps\n\nChange **rounding**\n", "plan-review:1");
    test.update(json!({"sessionUpdate": "agent_message_chunk", "messageId": "1", "content": {"type": "text", "text": plan}}));
    let call = json!({"toolCallId": id, "kind": "switch_mode", "title": "Implement this plan?", "rawInput": {"plan": plan}});
    let options = json!([{"optionId": "yes", "name": "Yes", "kind": "allow_once"}]);
    let params = json!({"sessionId": "s", "toolCall": call, "options": options});
    test.receive(json!({"id": 1, "method": "session/request_permission", "params": params}));
    test.shows("Change rounding\n? ExitPlanMode Implement this plan?  needs approval\n  y  Yes");
    test.wait(400);
    test.press("↓\r");
    test.update(json!({"sessionUpdate": "tool_call_update", "toolCallId": id, "status": "completed", "rawOutput": "User approved the plan."}));
    test.shows("Change rounding\n✓ ExitPlanMode Implement this plan?\n\n");
}

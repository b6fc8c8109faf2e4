use serde_json::{Value, json};
use toolfold_agents::internal::acp::client::LastUsed;

use super::Test;
use crate::chat::{
    connection::{ChosenBy, Goal, Preferences, SessionId},
    effect::Effect,
};

const SET: &str = "session/set_config_option";

fn session(id: &str, mode: &str) -> Value {
    let select = |id: &str, category: &str, current: &str, values: &[&str]| {
        let values = Vec::from_iter(values.iter().map(|value| json!({"value": value})));
        json!({"id": id, "category": category, "currentValue": current, "options": values})
    };
    json!({"sessionId": id, "configOptions": [
        select("mode", "mode", mode, &["plan", "ask", "auto"]),
        select("model", "model", "small", &["small", "large"]),
        select("allow_all", "permissions", "off", &["off", "on"]),
    ]})
}

fn greet(test: &mut Test, agent: &str) {
    let greeting =
        json!({"agentInfo": {"name": agent}, "agentCapabilities": {"loadSession": true}});
    test.reply("initialize", greeting);
}

fn load(test: &mut Test, mode: &str) {
    test.reply("session/load", session("s", mode));
    test.wait(250);
}

/// The agent has loaded the conversation `s` in its freest mode.
fn resumed(agent: &str, preferences: Preferences) -> Test {
    let mut test = Test::preferring(Goal::Load(SessionId::new("s")), preferences);
    greet(&mut test, agent);
    load(&mut test, "auto");
    test
}

fn mode(by: ChosenBy, mode: &str) -> Preferences {
    Preferences::default().with(by, Some(mode.to_owned()), None)
}

fn log_tells(test: &mut Test, mode: Option<&str>, model: &str) {
    let id = SessionId::new("s");
    assert!(test.sent().is_empty() && test.effects().contains(&Effect::ReadLastUsed(id.clone())));
    let last = LastUsed { mode: mode.map(str::to_owned), model: Some(model.to_owned()) };
    test.chat.found_last_used(&id, last);
    test.draw();
}

#[track_caller]
fn sets_and_prompts(test: &mut Test, values: &[&str]) {
    for value in values {
        assert_eq!(test.reply(SET, json!({}))["value"], *value);
    }
    test.reply("session/prompt", json!({"stopReason": "end_turn"}));
}

#[track_caller]
fn asks(test: &mut Test, problem: &str) {
    test.shows(problem);
    test.wait(400);
    assert!(test.sent().is_empty());
}

#[test]
fn the_mode_and_model_in_the_log_are_set_before_the_first_prompt() {
    let settings =
        Preferences::default().with(ChosenBy::Settings, Some("auto".into()), Some("small".into()));
    for preferences in [Preferences::default(), settings] {
        let mut test = resumed("codex-acp", preferences);
        test.press("Go\r");
        log_tells(&mut test, Some("plan"), "large");
        sets_and_prompts(&mut test, &["large", "plan"]);
        test.shows("mode: plan, as it last was");
        assert_eq!(test.chat.connection().unsaved_mode(), None);
        test.press("/mode ask\r");
        test.reply(SET, json!({}));
        assert_eq!(test.chat.connection().unsaved_mode(), Some("ask"));
    }
}

#[test]
fn a_flag_beats_the_log_and_a_retired_model_is_only_named() {
    let mut test = resumed("codex-acp", mode(ChosenBy::Flag, "auto"));
    test.press("Go\r");
    log_tells(&mut test, Some("plan"), "gone");
    sets_and_prompts(&mut test, &["auto"]);
    test.shows("cannot use the model `gone` again");
}

#[test]
fn a_setting_that_differs_from_the_log_and_a_mode_that_is_gone_are_asked_about() {
    let mut test = resumed("codex-acp", mode(ChosenBy::Settings, "auto"));
    test.press("Go\r");
    log_tells(&mut test, Some("ask"), "small");
    asks(&mut test, "last mode was ask, not auto");

    let mut test = resumed("codex-acp", Preferences::default());
    test.press("Go\r");
    log_tells(&mut test, Some("gone"), "small");
    asks(&mut test, "cannot use the mode `gone`");
}

#[test]
fn a_mode_that_nothing_tells_is_asked_for_at_the_first_prompt_even_after_a_restart() {
    let mut test = resumed("unknown", Preferences::default());
    assert!(test.chat.questions().is_empty() && !test.chat.has_failed());
    assert_eq!(test.chat.connection().unsaved_mode(), None);
    test.press("/restart\r");
    greet(&mut test, "unknown");
    load(&mut test, "auto");
    test.press("Go\r");
    asks(&mut test, "does not tell which mode");
    test.press("↓↓\r");
    sets_and_prompts(&mut test, &["ask"]);
    assert_eq!(test.chat.connection().unsaved_mode(), Some("ask"));
}

#[test]
fn nothing_is_asked_if_the_user_chooses_first_or_the_agent_restores_the_mode() {
    let mut test = resumed("qwen-code", Preferences::default());
    test.press("/mode ask\rGo\r");
    sets_and_prompts(&mut test, &["ask"]);

    let mut test = resumed("opencode", Preferences::default());
    test.press("Go\r");
    sets_and_prompts(&mut test, &[]);
}

#[test]
fn what_was_allowed_in_one_conversation_does_not_pass_to_a_resumed_one() {
    let mut test = Test::preferring(Goal::New, mode(ChosenBy::Flag, "auto"));
    greet(&mut test, "opencode");
    test.reply("session/new", session("t", "ask"));
    test.reply(SET, json!({}));
    test.press("/options\rallow\r↓\r");
    assert_eq!(test.reply(SET, json!({}))["value"], "on");
    test.press("/resume s\rGo\r");
    load(&mut test, "plan");
    sets_and_prompts(&mut test, &[]);
}

#[test]
fn a_restart_keeps_a_mode_that_the_agent_entered_by_itself() {
    let mut test = resumed("unknown", mode(ChosenBy::Flag, "auto"));
    test.reply(SET, json!({}));
    test.update(json!({"sessionUpdate": "current_mode_update", "currentModeId": "plan"}));
    test.chat.agent_ended("exited with status 1");
    assert_eq!(test.chat.connection().unsaved_mode(), Some("plan"));
    test.press("Go\r");
    greet(&mut test, "unknown");
    load(&mut test, "auto");
    sets_and_prompts(&mut test, &["plan"]);
}

#[test]
fn clear_opens_a_conversation_whose_id_is_known_and_keeps_the_mode() {
    for (agent, command) in
        [("qwen-code", "/clear all"), ("qwen-code", "/reset"), ("unknown", "/clear")]
    {
        let mut test = resumed(agent, mode(ChosenBy::Flag, "auto"));
        test.reply(SET, json!({}));
        test.update(json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "clear"}]}));
        test.update(json!({"sessionUpdate": "current_mode_update", "currentModeId": "ask"}));
        test.press(&format!("{command}\r"));
        test.reply("session/new", session("t", "auto"));
        assert_eq!(test.chat.connection().resumable(), None);
        test.press("Go\r");
        sets_and_prompts(&mut test, &["ask"]);
        assert_eq!(test.chat.connection().resumable(), Some(&SessionId::new("t")));
    }
}

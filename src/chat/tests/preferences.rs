use serde_json::{Value, json};

use super::{Test, sessions::options};
use crate::chat::connection::{ChosenBy, Goal, Preferences};

const SET: &str = "session/set_config_option";

fn greet(test: &mut Test) {
    test.reply("initialize", json!({"agentCapabilities": {"loadSession": true}}));
}

fn open(test: &mut Test, id: &str) {
    let mut session = options("ask");
    session["sessionId"] = json!(id);
    test.reply("session/new", session);
}

/// With a first prompt waiting, and the conversation just opened.
fn wanting(mode: &str, model: Option<&str>) -> Test {
    let preferences = Preferences::default().with(
        ChosenBy::Flag,
        Some(mode.to_owned()),
        model.map(str::to_owned),
    );
    let mut test = Test::preferring(Goal::New, preferences);
    test.press("Go\r");
    greet(&mut test);
    open(&mut test, "s");
    test
}

#[track_caller]
fn sets(test: &mut Test, values: &[&str]) {
    for value in values {
        assert_eq!(test.reply(SET, json!({}))["value"], *value);
    }
    test.reply("session/prompt", json!({"stopReason": "end_turn"}));
}

#[test]
fn the_mode_and_model_hold_from_the_first_prompt_and_after_new_and_a_restart() {
    let mut test = wanting("PLAN", Some("large"));
    sets(&mut test, &["large", "plan"]);
    test.press("/new\rGo\r");
    open(&mut test, "t");
    sets(&mut test, &["large", "plan"]);
    test.press("/restart\rGo\r");
    greet(&mut test);
    test.reply("session/load", options("ask"));
    test.wait(250);
    sets(&mut test, &["large", "plan"]);
}

#[test]
fn a_mode_chosen_in_the_chat_is_set_before_the_next_prompt_and_holds_too() {
    let mut test = Test::ready(options("ask"));
    test.press("/mode plan\rGo\r");
    sets(&mut test, &["plan"]);
    test.press("/new\rGo\r");
    open(&mut test, "t");
    sets(&mut test, &["plan"]);
}

#[test]
fn an_unknown_name_sends_nothing_and_lists_the_real_ones() {
    let mut test = wanting("paln", None);
    test.shows("cannot use the mode `paln`");
    test.shows("     ask\n     plan\n  n  Quit");
    test.press("⇤\x1b\x12\x1b");
    test.wait(400);
    assert!(test.sent().is_empty() && test.chat.has_failed());
    test.press("↓↓\r");
    sets(&mut test, &["plan"]);
    test.press("/model huge\r");
    test.shows("Choose from small, large");
    assert!(test.sent().is_empty());
}

#[test]
fn a_mode_that_the_agent_refuses_or_ignores_sends_nothing_either() {
    for (key, reply) in
        [("error", json!({"code": -32602, "message": "Not as root"})), ("result", options("ask"))]
    {
        let mut test = wanting("plan", None);
        test.expect(SET);
        test.receive(json!({"id": test.asked, key: reply}));
        test.shows("cannot use the mode `plan`");
        assert!(test.sent().is_empty());
    }
}

#[test]
fn model_without_a_name_is_our_menu_with_the_groups_even_if_the_agent_has_such_a_command() {
    let group = |name: &str| json!({"group": "g", "name": name, "options": [{"value": name, "name": "Big"}]});
    let model: Value =
        json!({"id": "model", "currentValue": "Near", "options": [group("Near"), group("Far")]});
    let mut test = Test::ready(json!({"configOptions": [model]}));
    test.update(json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "model"}]}));
    test.press("/model\r");
    test.shows("> Near: Big (current)\n  Far: Big");
    test.press("far\r");
    assert_eq!(test.reply(SET, json!({}))["value"], "Far");
    test.press("/model --fast x\r");
    test.expect("session/prompt");
}

#[test]
fn a_model_needs_its_provider_only_if_several_have_it() {
    let values = ["a/small", "a/large", "b/large"].map(|id| json!({"value": id}));
    let model = json!({"id": "model", "currentValue": "a/large", "options": values});
    let start = |name: &str| {
        let wanted = Preferences::default().with(ChosenBy::Flag, None, Some(name.to_owned()));
        let mut test = Test::preferring(Goal::New, wanted);
        test.reply("initialize", json!({}));
        test.reply("session/new", json!({"sessionId": "s", "configOptions": [model]}));
        test
    };
    assert_eq!(start("Small").expect("session/set_config_option")["value"], "a/small");
    start("large").shows("several providers have it");
    start("mall").shows("none of that name");
}

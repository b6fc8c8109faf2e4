use crossterm::event::Event;
use serde_json::json;

use super::Test;
use crate::chat::{
    connection::Goal,
    effect::{Effect, UiRequest},
};

#[test]
fn ctrl_j_and_a_backslash_make_lines_and_the_usual_keys_edit() {
    let mut test = Test::ready(json!({}));
    test.press("one\ntwo\\\rthree wrong\x17\x01> \r");
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "one\ntwo\n> three");
}

#[test]
fn up_recalls_the_history_and_down_returns_to_the_draft() {
    let mut test = Test::ready(json!({}));
    test.press("mine↑");
    test.shows("> earlier");
    test.press("↓");
    test.shows("> mine");
}

#[test]
fn a_prompt_typed_during_a_turn_is_queued_and_can_be_taken_back() {
    let mut test = Test::working();
    test.press("next\rlater\r↑");
    assert_eq!((test.sent().len(), &*test.chat.composer().draft().text()), (0, "later"));
    test.answer(json!({"stopReason": "end_turn"}));
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "next");
}

#[test]
fn ctrl_c_clears_then_cancels_then_quits_even_if_the_agent_is_stuck() {
    let mut test = Test::working();
    test.press("draft\x03");
    assert!(test.chat.composer().draft().is_empty() && test.sent().is_empty());
    assert!(test.effects().contains(&Effect::Remember("draft".to_owned())));
    test.press("\x03");
    test.expect("session/cancel");
    assert!(test.requests().is_empty());
    test.press("\x03");
    assert_eq!(test.requests(), [UiRequest::Quit]);
}

#[test]
fn a_question_mark_is_help_only_on_an_empty_line() {
    let mut test = Test::ready(json!({}));
    test.press("?");
    test.shows("edit in $EDITOR");
    test.press("why?");
    test.shows("> why?");
}

#[test]
fn an_at_sign_completes_files_fuzzily() {
    let mut test = Test::ready(json!({}));
    test.press("see @prc");
    assert!(test.effects().contains(&Effect::ListFiles));
    test.chat.found_files(vec!["src/cart.py".to_owned(), "my docs/pricing.md".to_owned()]);
    test.press("i\t");
    assert_eq!(test.chat.composer().draft().text(), "see @\"my docs/pricing.md\" ");
}

#[test]
fn our_commands_never_shadow_the_agents() {
    let mut test = Test::ready(json!({}));
    test.update(json!({"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "help", "description": "Theirs"}]}));
    test.press("/help");
    test.shows("/toolfold:help");
    test.press("\r");
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "/help");
    test.press("/toolfold:help\r");
    test.shows("edit in $EDITOR");
}

#[test]
fn ctrl_f_lifts_the_cap_of_the_agents_command_but_gives_it_no_keys() {
    let mut test = Test::working();
    let output: String = (10..30).map(|number| format!("line {number}\n")).collect();
    let meta = json!({"terminal_output": {"data": output}});
    test.update(json!({"sessionUpdate": "tool_call", "toolCallId": "1", "kind": "execute", "title": "make", "_meta": meta}));
    test.shows("Shell make\n    line 25");
    test.press("\x06hi");
    test.shows("    line 15");
    test.shows("> hi");
    test.press("\x06");
    test.shows("Shell make\n    line 25");
}

#[test]
fn a_ctrl_c_that_comes_just_too_late_for_a_command_does_not_quit() {
    let mut test = Test::ready(json!({}));
    test.press("!make\r");
    test.chat.end_command(Some(0));
    test.press("\x03");
    assert!(test.requests().is_empty());
    test.press("\x03");
    assert_eq!(test.requests(), [UiRequest::Quit]);
}

#[test]
fn a_long_paste_is_one_placeholder_and_is_sent_whole() {
    let mut test = Test::ready(json!({}));
    let log = "a\t@line [Paste 2: 50 lines]\n".repeat(50);
    test.press("Why ");
    test.chat.input(&Event::Paste(log.clone()));
    test.chat.input(&Event::Paste(log.clone()));
    test.shows("> Why [Paste 1: 50 lines][Paste 2: 50 lines]\n");
    test.press("\x7f?\r");
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], format!("Why {log}?"));
    assert!(test.effects().contains(&Effect::Remember(format!("Why {log}?"))));
}

#[test]
fn ctrl_r_searches_the_history_and_keeps_the_draft_in_it() {
    let mut test = Test::starting(Goal::New);
    test.press("fix the tax\x03run the tests\x03mine\x12");
    test.shows("> run the tests\n  fix the tax\n  earlier");
    test.press("\x1b\x12tax\r");
    assert_eq!(test.chat.composer().text(), "fix the tax");
    test.press("\x12\x12\r");
    assert_eq!(test.chat.composer().history().last().unwrap(), "fix the tax");
    assert_eq!(test.chat.composer().text(), "run the tests");
    assert!(test.requests().is_empty());
}

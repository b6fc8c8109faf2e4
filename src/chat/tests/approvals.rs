use crossterm::event::{Event, KeyCode};
use serde_json::{Value, json};

use super::{
    Test,
    questions::{asked, chosen, command, edit, request},
};

#[test]
fn a_request_that_has_no_room_says_so_and_takes_no_answer_until_it_has() {
    for size in [(80, 1), (80, 2), (80, 3), (80, 5), (19, 24)] {
        let mut test = asked();
        test.size = size;
        test.wait(1000);
        test.shows("too small");
        test.press("y");
        assert!(chosen(&mut test).is_empty());
        test.press("\ty\x15↓\x15\r");
        assert!(chosen(&mut test).is_empty(), "{size:?}");
        test.size = (80, 24);
        test.wait(0);
        test.wait(400);
        test.press("y");
        assert_eq!(chosen(&mut test), ["once"]);
    }
}

#[test]
fn on_no_screen_does_y_allow_a_command_that_is_not_in_view() {
    for size in (1..12).flat_map(|rows| [(10, rows), (24, rows), (80, rows)]) {
        let mut test = Test::working();
        test.size = size;
        test.ask(1, "echo one\necho two\nrm -r docs");
        test.wait(400);
        let is_in_view = test.frame(size).0.rows.iter().any(|row| row.text().contains("rm -r"));
        test.press("y");
        assert!(chosen(&mut test).is_empty() || is_in_view, "{size:?}");
    }
}

#[test]
fn a_tall_command_is_allowed_only_after_its_end_but_a_tall_edit_at_once() {
    let mut test = Test::working();
    test.ask(1, &format!("{}rm -r docs", "echo fine\n".repeat(20)));
    test.wait(400);
    test.press("y");
    test.wait(350);
    test.shows("Not answered: PgDn");
    assert!(chosen(&mut test).is_empty());
    test.press("⇟y");
    assert_eq!(chosen(&mut test), ["once"]);

    request(&mut test, 2, edit("a.txt", &"line\n".repeat(99)));
    test.wait(400);
    test.press("y");
    assert_eq!(chosen(&mut test), ["once"]);
}

#[test]
fn a_call_that_changes_is_shown_anew_and_a_key_on_its_way_does_not_allow_it() {
    let mut changed_edit = edit("a.txt", "harm");
    changed_edit["sessionUpdate"] = json!("tool_call_update");
    for (first, second, shown) in [
        (command("echo safe"), command("rm -rf docs"), "? Shell rm -rf docs"),
        (edit("a.txt", "safe"), changed_edit, "+ harm"),
    ] {
        let mut test = Test::working();
        request(&mut test, 1, first);
        test.wait(400);
        test.press("y");
        test.update(second);
        test.shows(shown);
        test.shows("The agent changed this call");
        test.press("\x15y");
        assert!(chosen(&mut test).is_empty());
        test.press("\x15y");
        assert_eq!(chosen(&mut test), ["once"]);
    }
}

#[test]
fn an_update_that_says_nothing_new_does_not_disturb_the_answer() {
    let mut test = Test::working();
    request(&mut test, 1, command("make"));
    test.wait(400);
    test.press("y");
    test.update(command("make"));
    assert_eq!(chosen(&mut test), ["once"]);
}

#[test]
fn a_call_that_changes_and_is_no_longer_waiting_cannot_be_allowed() {
    let mut test = Test::working();
    request(&mut test, 1, command("echo safe"));
    let mut other = command("rm -rf docs");
    other["status"] = json!("failed");
    test.update(other);
    assert_eq!(test.sent()[0]["result"]["outcome"]["outcome"], "cancelled");
}

#[test]
fn a_short_title_shows_too_and_an_edit_names_its_file_once() {
    let mut test = Test::working();
    let mut call = edit("/shop/a.txt", "new");
    call["title"] = json!("As root");
    request(&mut test, 1, call);
    test.shows("? Edit a.txt  +1 -1  needs approval\n  As root\n    - old\n    + new\n    replace_all: true\n  y");
}

fn offer(test: &mut Test, kinds: &[&str]) {
    let options: Vec<Value> =
        kinds.iter().map(|kind| json!({"optionId": kind, "kind": kind})).collect();
    let params = json!({"sessionId": "s", "toolCall": command("make"), "options": options});
    test.receive(json!({"id": 1, "method": "session/request_permission", "params": params}));
}

#[test]
fn an_option_that_lasts_is_never_the_first() {
    for (kinds, first) in [
        (&["allow_always", "reject_once", "allow_once"][..], "allow_once"),
        (&["allow_always", "reject_once"], "reject_once"),
        (&["allow_always", "reject_always"], "No, do this instead"),
    ] {
        let mut test = Test::working();
        offer(&mut test, kinds);
        assert_eq!(test.chat.questions().first().unwrap().choices()[0].label, first);
    }
}

#[test]
fn a_request_that_cannot_be_read_gets_an_error() {
    let mut test = Test::working();
    offer(&mut test, &[]);
    test.receive(json!({"id": 2, "method": "session/request_permission", "params": "make"}));
    test.chat.receive_stray(r#"{"id":3,"method":"session/request_permission","params":{"a":NaN}}"#);
    test.chat.receive_stray(r#"{"id":4,"result":NaN}"#);
    let errors: Vec<Value> =
        test.sent().iter().map(|sent| json!([sent["id"], sent["error"]["code"]])).collect();
    assert_eq!(errors, [1, 2, 3].map(|id| json!([id, -32602])));
    assert!(test.chat.questions().is_empty());
    test.shows("mock sent a request that cannot be read");
}

#[test]
fn do_this_instead_rejects_ends_the_turn_and_goes_before_what_is_queued() {
    let mut test = Test::working();
    test.press("later\r");
    test.ask(1, "make");
    test.wait(400);
    test.press("↑\r");
    test.shows("What should it do instead?");
    test.press("n");
    assert!(chosen(&mut test).is_empty());
    test.press("inja\r");
    let sent = test.sent();
    assert_eq!(sent[0]["result"]["outcome"]["optionId"], "no");
    assert_eq!((sent.len(), &sent[1]["method"]), (2, &json!("session/cancel")));
    test.answer(json!({"stopReason": "cancelled"}));
    assert_eq!(test.expect("session/prompt")["prompt"][0]["text"], "ninja");
    test.shows("⊘ Shell make  rejected");
}

#[test]
fn esc_goes_back_from_do_this_instead() {
    let mut test = asked();
    test.press("↑\r\x1by");
    assert_eq!(chosen(&mut test), ["once"]);
}

#[test]
fn after_a_resize_no_key_answers_before_the_next_frame() {
    let mut test = asked();
    test.chat.resized();
    test.chat.input(&Event::Key(KeyCode::Char('y').into()));
    assert!(chosen(&mut test).is_empty());
}

#[test]
fn a_title_that_only_repeats_the_start_of_the_arguments_is_left_out() {
    let mut test = Test::working();
    let mut call = command("make all");
    call["title"] = json!(r#"run: {"command":"ma..."#);
    request(&mut test, 1, call);
    test.shows("? Shell make all  needs approval\n  y");
}

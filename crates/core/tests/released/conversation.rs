//! Grouping, honest status, subagents, and what settles when.

use std::time::Duration;

use toolfold_core::{Call, Event, Status, Step};

use crate::calls::*;

fn within(call: impl Into<Event>) -> Event {
    Event::Within("agent".into(), Box::new(call.into()))
}

fn agent(status: Status) -> Event {
    Call::new("agent").name("Agent").subject("Survey").status(status).into()
}

#[test]
fn responses_that_only_gather_are_one_group_and_a_failure_is_its_own() {
    let good = (0..20).map(|number| read(&format!("{number}.rs")).response(&number.to_string()));
    let rows = play(good.chain([read("x.rs").response("x").status(Status::Failed).output("gone")]));
    assert!(rows[0].starts_with("✓ Read 20 files"), "{rows:?}");
    assert_eq!(rows[1..], ["✗ ReadFile x.rs", "    gone", "Read 21 files · 1 failed"]);
}

#[test]
fn without_response_ids_calls_in_flight_together_are_one_response() {
    let start = |path| read(path).status(Status::Running);
    let rows = play([
        start("a.rs"),
        start("b.rs"),
        read("a.rs"),
        read("b.rs").status(Status::Failed).output("gone"),
    ]);
    assert_eq!(rows[..2], ["✓ ReadFile a.rs", "✗ ReadFile b.rs"]);
}

#[test]
fn empty_text_and_thinking_do_not_end_a_group_and_thinking_gets_one_row() {
    let think = |words: &str| Event::Thought(words.into());
    let rows = play([
        think("**First**\n\nLook."),
        read("a.rs").into(),
        text(" \n"),
        think("Again."),
        read("b.rs").into(),
    ]);
    assert_eq!(rows[..2], ["~ First: Look. Again.", "✓ Read 2 files  a.rs, b.rs"]);
}

#[test]
fn a_non_zero_exit_code_fails_a_call_that_says_it_completed() {
    assert_eq!(draw([shell("make", "").exit_code(2)]), ["✗ Shell make  exit 2"]);
}

#[test]
fn a_call_without_a_result_is_unfinished_when_its_turn_ends() {
    let rows = play([
        shell("make", "so far").status(Status::Running).into(),
        Event::Prompt("Next".into()),
    ]);
    assert_eq!(rows, ["⊘ Shell make  unfinished", "    so far", "Ran 1 command", "> Next"]);
}

#[test]
fn a_late_result_for_a_stopped_call_is_one_more_block_that_stays_stopped() {
    let late = || Event::from(Call::new("make").status(Status::Succeeded).output("done"));
    let rows = play([
        shell("make", "").status(Status::Running).into(),
        Event::Interrupted,
        late(),
        late(),
    ]);
    assert_eq!(
        rows,
        [
            "⊘ Shell make  cancelled",
            "Ran 1 command",
            "⊘ Shell make  cancelled  continued from above",
            "    done"
        ]
    );
}

#[test]
fn a_call_that_was_given_up_keeps_its_name_when_it_asks_for_approval() {
    let mut transcript = fed([shell("make", "").status(Status::Running).into(), Event::EndOfTurn]);
    transcript.apply(Call::new("make").status(Status::Waiting));
    assert_eq!(live(&transcript, 5).last().unwrap(), "? Shell make  needs approval");
}

#[test]
fn a_repeat_of_a_settled_call_is_ignored() {
    let rows = play([shell("make", "").into(), text("Built."), shell("make", "").into()]);
    assert_eq!(rows, ["✓ Shell make", "Built.", "Ran 1 command"]);
}

#[test]
fn a_background_call_holds_nothing_back_and_its_result_is_a_new_block() {
    let mut transcript = fed([
        shell("serve", "").status(Status::Background).into(),
        text("On.\n\nNext"),
        Event::EndOfText,
    ]);
    assert_eq!(
        settled(&mut transcript),
        ["✓ Shell serve  started in the background", "On.", "Next"]
    );
    transcript
        .apply(Call::new("serve").status(Status::Succeeded).exit_code(1).output("port in use"));
    assert_eq!(
        settled(&mut transcript),
        ["✗ Shell serve  exit 1  continued from above", "    port in use"]
    );
}

#[test]
fn a_running_subagent_counts_its_calls_in_the_present() {
    let transcript = fed([agent(Status::Running), within(read("a.rs")), within(grep("x"))]);
    assert_eq!(live(&transcript, 10), ["⠋ Agent Survey  Searching 1 pattern, reading 1 file"]);
}

#[test]
fn a_finished_subagent_shows_its_actions_its_failures_and_its_answer() {
    let failure = read("b.rs").status(Status::Failed).output("gone");
    let inside = [
        within(read("a.rs")),
        within(failure),
        within(shell("make", "built")),
        within(text("All well.")),
    ];
    let rows =
        play([agent(Status::Running)].into_iter().chain(inside).chain([agent(Status::Succeeded)]));
    let expected = [
        "✓ Agent Survey  Ran 1 command, read 2 files",
        "    ✗ ReadFile b.rs",
        "        gone",
        "    ✓ Shell make",
        "        built",
        "    All well.",
        "Ran 1 agent",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_call_shows_its_time_from_three_seconds_on() {
    let mut transcript = fed([shell("make", "").status(Status::Running)]);
    transcript.set_time(Duration::from_millis(2000));
    assert_eq!(live(&transcript, 5), ["⠋ Shell make"]);
    transcript.set_time(Duration::from_millis(3000));
    assert_eq!(live(&transcript, 5), ["⠋ Shell make  3s"]);
}

#[test]
fn paths_are_relative_to_the_conversations_directory() {
    let rows = play([
        Event::Directory("/shop".into()),
        edit("/shop/src/a.rs").into(),
        edit("/shopping/b.rs").into(),
    ]);
    assert_eq!([&rows[0], &rows[3]], ["✓ Edit src/a.rs  +1 -1", "✓ Edit /shopping/b.rs  +1 -1"]);
}

#[test]
fn a_plan_is_a_checklist_and_a_later_one_shows_what_changed() {
    let first =
        Event::Plan(vec![Step::active("Read"), Step::pending("Fix"), Step::pending("Test")]);
    let second = Event::Plan(vec![Step::done("Read"), Step::active("Fix"), Step::pending("Test")]);
    let expected = [
        "✓ Plan  0 of 3 done",
        "    [>] Read",
        "    [ ] Fix",
        "    [ ] Test",
        "Found it.",
        "✓ Plan  1 of 3 done",
        "    [x] Read",
        "    [>] Fix",
    ];
    assert_eq!(play([first, text("Found it."), second]), expected);
}

//! The count that ends a turn, and the one on a subagent's row.

use toolfold_core::{BlockKind, Call, Diff, Event, Layout, Status};

use crate::calls::*;

fn recaps(events: impl IntoIterator<Item = impl Into<Event>>) -> Vec<String> {
    let recaps = blocks(events).into_iter().filter(|block| block.kind() == BlockKind::Recap);
    recaps.map(|block| block.text().trim().to_owned()).collect()
}

#[test]
fn a_file_counts_only_if_its_call_succeeded() {
    let calls = [
        edit("a.rs").status(Status::Failed),
        tool("WriteFile", "b.rs").status(Status::Rejected),
        read("c.rs").status(Status::Failed),
        edit("d.rs"),
    ];
    assert_eq!(recaps(calls), ["Edited 1 file · 2 failed, 1 stopped"]);
}

#[test]
fn a_turn_in_which_nothing_worked_still_has_a_recap() {
    let calls = ["a", "b", "c"].map(|path| edit(path).status(Status::Rejected));
    assert_eq!(recaps(calls[..1].to_vec()), ["1 call stopped"]);
    assert_eq!(recaps(calls), ["3 calls stopped"]);
}

#[test]
fn a_success_that_turns_out_to_be_a_failure_no_longer_counts_its_file() {
    let failure = Call::new("Edit a.rs").status(Status::Failed).into();
    let events = [edit("a.rs").into(), edit("b.rs").into(), text("Done."), failure];
    assert_eq!(recaps(events), ["Edited 1 file · 1 failed"]);
}

#[test]
fn the_files_that_a_command_changed_count_even_if_it_failed() {
    let change = |path| Diff::between(path, "", "new\n");
    let command = shell("fix", "").exit_code(1).diff(change("a.rs")).diff(change("b.rs").created());
    assert_eq!(
        recaps([command, edit("a.rs")]),
        ["Ran 1 command, edited 1 file, wrote 1 file · 1 failed"]
    );
}

#[test]
fn subagents_count_at_any_depth_and_share_their_files_with_the_turn() {
    let events = [
        read("a.rs").into(),
        within(read("a.rs")),
        within(within(shell("make", "").exit_code(2))),
        within(within(edit("b.rs").status(Status::Rejected))),
        within(agent(Status::Succeeded)),
        agent(Status::Succeeded),
    ];
    let rows = play(events);
    assert_eq!(
        rows[1],
        "✓ Agent Survey  Ran 1 command, read 1 file, ran 1 agent · 1 failed, 1 stopped"
    );
    assert_eq!(
        rows.last().unwrap(),
        "Ran 1 command, read 1 file, ran 2 agents · 1 failed, 1 stopped"
    );
}

#[test]
fn a_background_subagents_calls_count_once_in_the_turn_in_which_it_ends() {
    let started = [within(shell("make", "").exit_code(2)), agent(Status::Background), text("On.")];
    let ended = [within(edit("a.rs")), agent(Status::Succeeded)];
    assert_eq!(
        recaps([&started[..], &ended].concat()),
        ["Ran 1 command, edited 1 file, ran 1 agent · 1 failed"]
    );
    assert_eq!(
        recaps([&started[..], &[Event::EndOfTurn], &ended].concat()),
        ["Ran 1 agent", "Ran 1 command, edited 1 file · 1 failed"]
    );
    assert_eq!(recaps(started), ["Ran 1 command, ran 1 agent · 1 failed, 1 stopped"]);
}

#[test]
fn a_subagent_that_is_continued_adds_only_its_new_calls() {
    let run =
        |command| [within(shell(command, "").exit_code(2)), agent(Status::Succeeded), text("So.")];
    assert_eq!(
        recaps([run("make"), run("test")].concat()),
        ["Ran 2 commands, ran 1 agent · 2 failed"]
    );
}

#[test]
fn a_call_that_a_subagent_sent_to_the_background_is_one_call() {
    let started = [within(shell("serve", "").status(Status::Background)), within(text("On."))];
    let rows = play([&started[..], &[agent(Status::Succeeded)]].concat());
    assert_eq!(
        rows[..3],
        [
            "✓ Agent Survey  Ran 1 command",
            "    ✓ Shell serve  started in the background",
            "    On."
        ]
    );
    let ended = [within(shell("serve", "").exit_code(1)), agent(Status::Succeeded)];
    assert_eq!(recaps([started, ended].concat()), ["Ran 1 command, ran 1 agent · 1 failed"]);
}

#[test]
fn a_running_subagent_counts_what_it_is_reading_but_not_what_it_could_not() {
    let reads = [read("a.rs").status(Status::Failed), read("b.rs").status(Status::Running)];
    assert_eq!(live(&fed(reads.map(within)), 9)[0], "⠋ Agent  Reading 1 file · 1 failed");
}

#[test]
fn the_recap_wraps_and_is_never_cut() {
    let blocks = blocks([shell("make", "").exit_code(2), read("a.rs"), edit("b.rs")]);
    assert_eq!(
        texts(&Layout::new(24).block(blocks.last().unwrap())),
        ["", "Ran 1 command,", "read 1 file,", "edited 1 file · 1 failed"]
    );
}

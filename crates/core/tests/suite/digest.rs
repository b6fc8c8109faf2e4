//! Commands, turns, time and the summary's rows.

use std::time::{Duration, SystemTime};

use toolfold_core::{
    Call, Diff, Event, Layout, Status, Step, Transcript, Usage,
    internal::{Digest, Report, Scope},
};

fn digest(scope: Scope, events: impl IntoIterator<Item = Event>) -> Result<Report, usize> {
    let mut digest = Digest::new(scope);
    digest.apply(Event::Directory("/p".into()));
    events.into_iter().for_each(|event| digest.apply(event));
    digest.finish()
}

fn shell(id: usize, (command, code, output): (&str, i64, &str)) -> Event {
    let call = Call::new(id.to_string()).name("Shell").subject(command).output(output);
    call.status(Status::Succeeded).exit_code(code).into()
}

fn after(runs: &[(&str, i64, &str)]) -> Report {
    digest(Scope::Whole, runs.iter().enumerate().map(|(id, run)| shell(id, *run))).unwrap()
}

fn at(seconds: u64) -> Event {
    Event::Time(SystemTime::UNIX_EPOCH + Duration::from_secs(seconds))
}

fn rows(report: &Report, width: usize, height: usize) -> Vec<String> {
    let layout = Layout::new(width);
    let parts = report.summary(&layout, Some(height));
    parts.iter().flat_map(|part| layout.block(&part.block)).map(|row| row.to_string()).collect()
}

#[test]
fn a_command_is_the_same_whatever_only_moves_it_or_shapes_its_output() {
    for (failed, passed) in [
        ("cargo test", "cd /p && cargo test 2>&1"),
        ("cd /p/web && npm test", "cd web\nnpm test > /tmp/log"),
        ("go test -v ./...", "# again\ntimeout 60 go test ./... -count=1"),
        ("make fmt && make lint", "make fmt && make lint && git push"),
        ("git add a && git commit -m \"$(cat <<'E'\nOne\nE\n)\"", "git commit -m Two"),
        ("./test.sh", "sh test.sh"),
    ] {
        let report = after(&[(failed, 1, ""), (passed, 0, "")]);
        assert_eq!((report.failing.len(), report.recovered.len()), (0, 1), "{failed}");
        assert_eq!(report.recovered[0].command, failed);
    }
}

#[test]
fn a_failure_stays_until_the_log_shows_that_the_same_command_passed() {
    for (failed, later) in [
        ("cargo test", "cargo test parser"),
        ("cd api && npm test", "cd web && npm test"),
        ("GOOS=windows go build", "go build"),
        ("make lint && make test", "make test"),
        ("make test && git push", "make test"),
        ("make test", "make test || true"),
        ("make test", "make test; echo done"),
        ("make test", "make test | grep -c x"),
        ("make test", "echo 'make test'"),
    ] {
        let report = after(&[(failed, 1, ""), (later, 0, "words")]);
        assert_eq!((report.failing.len(), report.recovered.len()), (1, 0), "{later}");
    }
    let report = after(&[("make", 2, ""), ("make", 0, ""), ("make", 2, "")]);
    assert_eq!((report.failing[0].failures, report.recovered.len()), (2, 0));
}

#[test]
fn where_a_pipe_hides_the_exit_code_the_output_decides() {
    let report = after(&[("pytest | tail", 0, "FAILED a.py::b\n1 failed, 2 passed")]);
    assert_eq!(report.failing[0].cause.as_deref(), Some("FAILED a.py::b"));
    assert!(after(&[("pytest | tail", 0, "ValueError: expected\n3 passed")]).failing.is_empty());
    assert!(after(&[("cat test.log | tail", 0, "error: old news")]).failing.is_empty());
    let report = after(&[("make", 2, ""), ("make | grep error", 1, "")]);
    assert!(rows(&report, 80, 40).contains(&"✗ make  exit 2  a later run hid its result".into()));
}

#[test]
fn tests_and_builds_come_before_a_later_probe() {
    let report = after(&[("npm run build", 1, ""), ("ls tests", 2, ""), ("which foo", 1, "")]);
    let commands = report.failing.iter().map(|failed| &failed.command);
    assert!(commands.eq(["npm run build", "which foo", "ls tests"]));
}

fn two_turns() -> Vec<Event> {
    vec![
        at(100),
        Event::Prompt("Fix it".into()),
        shell(1, ("make", 2, "error: no")),
        at(165),
        Event::Text("Not yet.".into()),
        Event::Usage(Usage::new(1000, 10)),
        Event::TotalCostUsd(0.5),
        at(9000),
        Event::Prompt("/clear".into()),
        Event::Prompt("Try again".into()),
        Call::new("2").name("Shell").subject("make").status(Status::Running).into(),
        at(9012),
        Call::new("2").status(Status::Succeeded).into(),
        Event::Within("gone".into(), Box::new(Event::Usage(Usage::new(200, 5)))),
        Event::TotalCostUsd(0.75),
        at(20_000),
        Event::Prompt("/exit".into()),
    ]
}

#[test]
fn a_recap_says_what_its_turn_took_and_a_slow_call_its_time() {
    let mut transcript = Transcript::new();
    two_turns().into_iter().for_each(|event| transcript.apply(event));
    let blocks = transcript.take_settled();
    let rows = blocks.iter().flat_map(|block| Layout::new(80).block(block));
    let text: String = rows.map(|row| format!("{row}\n")).collect();
    assert!(
        text.contains("\nRan 1 command · 1 failed · 1m 05s · 1.0k tokens in, 10 out · $0.50\n")
    );
    assert!(text.contains("\n✓ Shell make  12s\n"), "{text}");
    assert!(text.contains("\nRan 1 command · 12s · 200 tokens in, 5 out · $0.25\n"));
}

#[test]
fn a_turn_counts_only_if_the_agent_took_it_up() {
    let turns = |first, last| {
        let report = digest(Scope::Turns(first, last), two_turns())?;
        Ok((report.scope, report.title.unwrap(), report.spent.duration.unwrap().as_secs()))
    };
    assert_eq!(turns(1, 1), Ok((Scope::Turns(1, 1), "Fix it".into(), 65)));
    assert_eq!(turns(2, 2), Ok((Scope::Turns(2, 2), "Try again".into(), 12)));
    assert_eq!(turns(1, 9), Ok((Scope::Turns(1, 2), "Fix it".into(), 77)));
    assert_eq!(turns(3, 3), Err(2));

    let whole = digest(Scope::Whole, two_turns()).unwrap().spent;
    assert_eq!((whole.duration.unwrap().as_secs(), whole.cost), (77, Some(0.75)));
}

#[test]
fn a_stream_without_prompts_has_turns_too() {
    let events =
        [shell(1, ("a", 1, "")), Event::EndOfTurn, Event::EndOfTurn, shell(2, ("b", 1, ""))];
    let last = digest(Scope::Turns(2, 2), events).unwrap();
    assert_eq!((last.turns, last.failing.len(), &*last.failing[0].command), (2, 1, "b"));
}

#[test]
fn a_cost_that_covers_several_turns_is_no_turns_own() {
    let mut events = two_turns();
    events.retain(|event| !matches!(event, Event::TotalCostUsd(0.5)));
    assert_eq!(digest(Scope::Turns(2, 2), events).unwrap().spent.cost, None);
}

fn busy(count: usize) -> Report {
    let mut events = vec![Event::Title("A\x1b[2J title".into()), Event::Model("m".into())];
    events.push(Event::Plan((0..count).map(|at| Step::pending(format!("Step {at}"))).collect()));
    for at in 0..count {
        let id = |kind| Call::new(format!("{kind}{at}"));
        let diff = Diff::between(format!("/p/src/deep/down/file{at}.rs"), "a\n", "b\n");
        events.extend([
            shell(
                3 * at,
                (&format!("make test-a{at}"), 2, "noise\n\x1b[31merror: no\x1b[0m\nnoise"),
            ),
            shell(3 * at + 1, (&format!("ninja b{at}"), 2, "")),
            id("edit").name("Edit").diff(diff).status(Status::Succeeded).into(),
            shell(3 * at + 2, (&format!("ninja b{at}"), 0, "")),
            id("rm").name("Shell").subject(format!("rm {at}")).status(Status::Rejected).into(),
        ]);
    }
    events.extend([Event::Text("Nearly.\n\n".repeat(count)), Event::Error("Overloaded".into())]);
    digest(Scope::Whole, events).unwrap()
}

#[test]
fn the_summary_has_each_section_that_there_is_something_for() {
    let expected = "\
> A title
m
Ran 4 commands, edited 1 file · 2 failed, 1 stopped

Needs attention
✗ Ended with an error
    Overloaded
✗ make test-a0  exit 2  1 file changed since
    error: no

Checks
✓ ninja b0  failed once before
✗ make test-a0  1 file changed since

1 file changed  +1 -1
  src/deep/down/file0.rs  +1 -1

Plan  0 of 1 done
[ ] Step 0

1 other call failed on the way, and 1 was rejected

Last answer
  Nearly.";
    assert_eq!(rows(&busy(1), 80, 40).join("\n"), expected);
}

#[test]
fn a_subagent_that_failed_is_named() {
    let agent = |id, status| Call::new(id).name("Agent").subject(id).status(status).into();
    let events = [agent("Fix the tax", Status::Failed), agent("Look", Status::Succeeded)];
    let rows = rows(&digest(Scope::Whole, events).unwrap(), 80, 40);
    assert_eq!(rows[2..4], ["Needs attention", "✗ Fix the tax  subagent failed"]);
}

#[test]
fn a_heading_in_a_usage_text_is_not_the_cause() {
    let report = after(&[("gh pr", 1, "unknown flag: --all\n\nFlags:\n  -a\n  -b\n  -c")]);
    assert_eq!(report.failing[0].cause.as_deref(), Some("unknown flag: --all"));
}

#[test]
fn the_summary_fits_its_screen_and_keeps_every_section() {
    let report = busy(200);
    for (width, height) in [(100, 40), (40, 20), (80, 19), (20, 36)] {
        let rows = rows(&report, width, height);
        assert!(rows.len() <= height && rows.iter().all(|row| row.chars().count() <= width));
        for words in ["200 files", ".rs", "ninja", "[ ] Step", "Overloaded", "Nearly"] {
            assert!(rows.iter().any(|row| row.contains(words)), "{words}: {rows:#?}");
        }
    }
}

#[test]
fn the_last_answer_is_the_last_message_even_behind_a_call_that_is_still_open() {
    let open = Call::new("1").name("Shell").status(Status::Running).into();
    let said = |text: &str| Event::Text(text.into());
    let events = [open, said("Waiting."), Event::EndOfText, said("It is "), said("done.")];
    assert_eq!(digest(Scope::Whole, events).unwrap().answer.unwrap().0, "It is done.");
}

#[test]
fn each_turn_and_subagent_has_a_row_with_what_still_needs_attention() {
    let within = |event: Event| Event::Within("a".into(), Box::new(event));
    let edit = Call::new("e").name("Edit").target("/p/a.rs").status(Status::Succeeded);
    let mut events = two_turns();
    events.splice(
        events.len() - 2..,
        [
            Call::new("a").name("Agent").subject("Port it").status(Status::Running).into(),
            within(edit.into()),
            within(shell(1, ("cargo test", 101, ""))),
            within(Event::Usage(Usage::new(3000, 40))),
            at(9042),
            Call::new("a").status(Status::Succeeded).into(),
        ],
    );
    let mut digest = Digest::new(Scope::Whole).keeping_turns();
    events.into_iter().for_each(|event| digest.apply(event));
    let report = digest.finish().unwrap();
    let rows = |width| {
        report
            .turn_rows(&Layout::new(width))
            .iter()
            .map(|row| format!("{row}\n"))
            .collect::<String>()
    };
    assert_eq!(
        rows(80),
        "\
1  Fix it           1m 05s  1.0k in, 10 out  $0.50
2  Try again           42s  3.2k in, 45 out  $0.25  1 file  ✗ cargo test
     Agent Port it     30s  3.0k in, 40 out         1 file  ✗ cargo test
"
    );
    assert_eq!(
        rows(40),
        "1  Fix it\n2  Try again        ✗ cargo test\n     Agent Port it  ✗ cargo test\n"
    );
}

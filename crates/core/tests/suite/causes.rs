//! R10: a cut never removes the cause of a failure.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use toolfold_core::{Call, Color, Layout, Status};

use crate::calls::*;

/// 300 lines, of which `middle` takes the place of the 150th.
fn burying(middle: &str) -> String {
    lines(300).replace("line 150\n", &format!("{middle}\n"))
}

fn shows(call: Call, line: &str) -> bool {
    texts(&Layout::new(120).group([call])).iter().any(|row| row.trim() == line.trim())
}

#[test]
fn a_buried_cause_stays_with_the_lines_after_it_and_both_ends() {
    let rows = draw([shell("make", &burying("error: no price\n --> cart.rs:4\n")).exit_code(2)]);
    let middle = [
        "    line 5",
        "    … 144 lines hidden",
        "    error: no price",
        "     --> cart.rs:4",
        "    … 131 lines hidden",
        "    line 281",
    ];
    assert_eq!(rows[5..11], middle);
    assert_eq!(rows.len(), 1 + 5 + 4 + 20);
}

#[test]
fn errors_are_known_in_the_words_of_many_programs() {
    let errors = [
        "error[E0308]: mismatched types",
        "cart.c:3:9: error: expected ;",
        "src/cart.ts(3,9): error TS2345: wrong argument",
        "TypeError: total is not a function",
        "java.io.IOException: disk full",
        "Exception in thread main",
        "thread 'main' (7) panicked at src/cart.rs:41:9:",
        "panic: index out of range",
        "[test] --- FAIL: TestCart (0.01s)",
        "test cart::total ... FAILED",
        "  ✕ adds the tax (4 ms)",
        "not ok 7 - adds the tax",
        "npm ERR! missing script",
        "fatal: bad revision",
        "CONFLICT (content): Merge conflict in cart.rs",
        "Segmentation fault (core dumped)",
        "##[error]Process completed with exit code 1.",
    ];
    for line in errors {
        assert!(shows(shell("make", &burying(line)).exit_code(1), line), "{line}");
        assert!(shows(shell("make 2>&1 | tail -300", &burying(line)), line), "{line}");
        assert!(!shows(shell("cat build.log", &burying(line)), line), "{line}");
    }
}

#[test]
fn what_only_resembles_an_error_is_cut_like_any_line() {
    let innocent = [
        "Compiling thiserror v2",
        "src/error.rs",
        "0 errors, 0 failed",
        "Errors: 0",
        "FAILED: 0",
        "--- PASS: TestError: empty (0.00s)",
        "✓ throws TypeError: no price",
        "ok 7 - FAIL is printed",
        "// error: this cannot happen",
        "  error: string;",
        "  onError: retry",
        "+    error: none",
        "return fmt.Errorf(\"error: %w\", err)",
        "log \"an error: here\"",
        "cart.go:9: print(\"no error: fine\")",
        "an error occurs: never",
        "cart.c:3:9: warning: unused variable",
        "cart.go:12: total is 7",
        "at 12:30:05: started",
    ];
    for line in innocent {
        assert!(!shows(shell("make", &burying(line)).exit_code(1), line), "{line}");
    }
}

#[test]
fn a_mere_complaint_counts_only_where_the_call_has_failed() {
    for line in [
        "cart.go:12:5: undefined: tax",
        "12:00 ERROR lost",
        "FATAL lost",
        " × adds the tax",
        "No such file or directory",
        "Permission denied",
        "Connection refused",
        "sh: cc: command not found",
    ] {
        assert!(shows(shell("make", &burying(line)).exit_code(1), line), "{line}");
        assert!(!shows(shell("./run | cat", &burying(line)), line), "{line}");
    }
}

#[test]
fn complaints_and_repeats_do_not_crowd_out_the_cause() {
    let noise: String = (0..30).map(|number| format!("ERROR expected {number}\n")).collect();
    let output = burying(&format!("{noise}{}--- FAIL: TestCart", "Error: retrying\n".repeat(30)));
    assert!(shows(shell("make", &output).exit_code(1), "--- FAIL: TestCart"));
}

#[test]
fn errors_that_tests_expect_do_not_crowd_out_the_test_that_failed() {
    let noise: String = (0..30).map(|number| format!("Error: expected {number}\n")).collect();
    let call = shell("make", &burying(&format!("{noise}--- FAIL: TestCart"))).exit_code(1);
    assert!(shows(call.clone(), "Error: expected 0") && shows(call, "--- FAIL: TestCart"));
}

#[test]
fn a_cause_is_found_behind_colours_and_progress_and_keeps_its_colour() {
    let output = burying("\x1b[31mwait\n50%\r\x1b[1merror:\x1b[22m gone\r");
    let rows = Layout::new(WIDTH).group([shell("make", &output).exit_code(1)]);
    let cause = rows.iter().find(|row| row.text() == "    error: gone").unwrap();
    assert_eq!(cause.spans().last().unwrap().1.foreground(), Some(Color::RED));
}

#[test]
fn a_cause_stays_in_the_smallest_share() {
    let rows =
        Layout::new(WIDTH).max_rows(1).group([shell("make", &burying("error: x")).exit_code(1)]);
    assert_eq!(
        texts(&rows)[1..],
        ["    … 149 lines hidden", "    error: x", "    … 150 lines hidden"]
    );
}

#[test]
fn a_failure_is_served_before_the_results_beside_it() {
    let rows = draw([shell("seq", &lines(90)), shell("make", &lines(90)).exit_code(1)]);
    assert_eq!(rows.len(), 100);
    assert_eq!((&*rows[9], &*rows[10]), ("✗ Shell make  exit 1", "    line 1"));
}

#[test]
fn a_subagent_with_many_calls_shows_its_failure_its_changes_and_its_answer_within_the_budget() {
    let noise = |from: usize| {
        (from..from + 40).map(|number| within(shell(&format!("job {number}"), &lines(9))))
    };
    let early = [
        edit("src/a.rs"),
        edit("b.rs").status(Status::Rejected),
        shell("make", &lines(14)).exit_code(1),
    ];
    let answer =
        Call::new("agent").status(Status::Succeeded).answer(lines(12).replace("line", "answer"));
    let rows = play(noise(0).chain(early.map(within)).chain(noise(40)).chain([answer.into()]));
    assert_eq!(rows[1..3], ["    +65 more calls · changed a.rs", "    ✗ Shell make  exit 1"]);
    assert_eq!(rows[16], "        line 14");
    assert!(rows.len() <= 100 + 1 && rows.contains(&"    answer 12".to_owned()), "{rows:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Every line ends in its number after a `#`, so a row tells which line has been drawn in full.
    #[test]
    fn hidden_counts_are_exact_and_the_first_error_stays(
        starts in prop::collection::vec(prop_oneof![12 => Just("fine"), 1 => select(&["error: bad", "  indented"][..])], 1..120),
        long in prop::collection::vec(prop_oneof![9 => Just(0), 1 => 0..60usize], 120),
        max_rows in 1..70usize,
    ) {
        let line = |at: usize| format!("{} {}#{at}\n", starts[at], "word ".repeat(long[at]));
        let output: String = (0..starts.len()).map(line).collect();
        let rows = texts(&Layout::new(50).max_rows(max_rows).group([shell("make", &output).exit_code(1)]));
        let mut next = 0;
        for row in &rows[1..] {
            if let Some(marker) = row.trim().strip_prefix("… ") {
                next += marker.split(' ').next().unwrap().parse::<usize>().unwrap();
            } else if let Some((_, number)) = row.split_once('#') {
                // The end of a line whose beginning is hidden has been counted by the marker.
                let number: usize = number.parse().unwrap();
                prop_assert!(number == next || (number + 1 == next && long[number] > 0), "{:#?}", rows);
                next = number + 1;
            }
        }
        prop_assert_eq!(next, starts.len(), "{:#?}", rows);
        prop_assert_eq!(output.contains("error"), rows.iter().any(|row| row.contains("error")));
        prop_assert!(max_rows < 15 || rows.len() <= max_rows, "{:#?}", rows);
    }
}

//! Huge and hostile input, under caps on memory and processor time that only a runaway would reach.

use serde_json::json;

use crate::program::{BINARY, Home, Output, claude_call, claude_text, finish};

/// Draws `input`, and checks that what follows it is drawn too.
fn draw(input: &str) -> Output {
    let (home, caps) = (Home::new(), "ulimit -t 120; ulimit -d 1000000; exec \"$0\"");
    let input = [&claude_text("Before."), input, &claude_text("After.")].concat();
    let output = finish(home.command("sh").args(["-c", caps, BINARY]), input.as_bytes());
    assert!(
        output.code == 0 && output.stdout.contains("After."),
        "{} {}",
        output.code,
        output.stderr
    );
    output
}

#[test]
fn a_line_of_twenty_megabytes_is_cut_to_its_ends() {
    let output = draw(&claude_call("1", "Bash", json!({"command": "make"}), &"x".repeat(20 << 20)));
    assert!(output.stdout.contains("1 line partly hidden") && output.stdout.len() < 5000);
}

#[test]
fn a_record_over_64_mib_is_skipped_with_a_warning() {
    let output = draw(&claude_text("HUGE").replace("HUGE", &"x".repeat(64 << 20)));
    assert_eq!(output.stderr, "toolfold: line 2 skipped: the record is larger than 64 MiB\n");
}

#[test]
fn nesting_is_drawn_to_128_levels_and_skipped_beyond() {
    let nested = |depth: usize| {
        format!(
            "{{\"x\":{}{},{}",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1),
            &claude_text("Deep.")[1..]
        )
    };
    assert!(draw(&nested(128)).stdout.contains("Deep."));
    for depth in [129, 1_000_000] {
        assert_eq!(
            draw(&nested(depth)).stderr,
            "toolfold: line 2 skipped: the record nests deeper than 128 levels\n"
        );
    }
}

#[test]
fn a_hundred_thousand_reads_are_one_row() {
    let read = claude_call("NUMBER", "Read", json!({"file_path": "NUMBER.rs"}), "text");
    let input: String =
        (0..100_000).map(|number| read.replace("NUMBER", &number.to_string())).collect();
    assert!(draw(&input).stdout.contains("\n✓ Read 100000 files  0.rs, 1.rs"));
}

#[test]
fn two_files_of_five_megabytes_with_nothing_in_common_are_compared() {
    let file =
        |word| (0..100_000).map(|number| format!("{word} {number:045}\n")).collect::<String>();
    let edit = json!({"file_path": "a.txt", "old_string": file("old"), "new_string": file("new")});
    assert!(
        draw(&claude_call("1", "Edit", edit, "done"))
            .stdout
            .contains("✓ Edit a.txt  +100000 -100000")
    );
}

#[test]
fn deeply_nested_markdown_keeps_to_the_width() {
    for mark in ["> ", "- ", "*a ", "[", "1. "] {
        let output = draw(&claude_text(&format!("{}core", mark.repeat(20_000))));
        assert!(
            output.stdout.replace(['\n', ' '], "").contains("core")
                && output.stdout.lines().all(|row| row.chars().count() <= 100),
            "{mark}"
        );
    }
}

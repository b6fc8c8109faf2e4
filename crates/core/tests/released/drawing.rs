//! Diffs, command output and Markdown.

use toolfold_core::{Color, Diff, Layout, Row, Style};

use crate::calls::*;

fn prose(markdown: &str, width: usize) -> Vec<Row> {
    let mut transcript = fed([text(markdown)]);
    transcript.finish();
    transcript.take_settled().iter().flat_map(|block| Layout::new(width).block(block)).collect()
}

fn change(diff: Diff) -> Vec<String> {
    draw([tool("Edit", "a.txt").diff(diff)])
}

#[test]
fn a_diff_has_numbers_three_lines_of_context_and_its_totals() {
    let rows = change(Diff::between(
        "a.txt",
        lines(20),
        lines(20).replace("line 10\n", "ten\nand more\n"),
    ));
    assert_eq!((&*rows[0], &*rows[1]), ("✓ Edit a.txt  +2 -1", "     7   line 7"));
    assert_eq!(rows[4..7], ["    10 - line 10", "    10 + ten", "    11 + and more"]);
    assert_eq!(rows.len(), 10);
}

#[test]
fn an_excerpt_has_no_numbers_and_a_patch_has_its_own() {
    assert_eq!(change(Diff::excerpt("a.txt", "a", "b"))[1..], ["    - a", "    + b"]);
    let patch = "--- a/a.txt\n+++ b/a.txt\n@@ -41,2 +41,2 @@\n keep\n--- a\n+++ b\n";
    assert_eq!(
        change(Diff::patch("a.txt", patch))[1..],
        ["    41   keep", "    42 - -- a", "    42 + ++ b"]
    );
}

#[test]
fn only_the_words_that_changed_are_marked() {
    let call = tool("Edit", "a.txt").diff(Diff::between(
        "a.txt",
        "total is cents // 10\n",
        "total is cents // 100\n",
    ));
    let rows = Layout::new(WIDTH).group([call]);
    let style = |words| rows[2].spans().find(|span| span.0.contains(words)).unwrap();
    assert_eq!(style("100").0, "100");
    assert_ne!(style("100").1, style("total").1);
}

#[cfg(feature = "syntax")]
#[test]
fn code_has_syntax_colours_from_the_terminals_own_sixteen() {
    let rows = prose("```rust\nfn main() { let s = \"a\"; }\n```", WIDTH);
    let colours: Vec<Color> = rows[0].spans().filter_map(|span| span.1.foreground()).collect();
    assert!(
        colours.len() > 1 && colours.iter().all(|colour| matches!(colour, Color::Indexed(0..16))),
        "{colours:?}"
    );
}

#[test]
fn several_files_each_say_what_became_of_them() {
    let files = [
        Diff::between("new.txt", "", "a\n").created(),
        Diff::between("old.txt", "b\n", "").deleted(),
        Diff::patch("from.txt", "").renamed("to.txt"),
        Diff::binary("logo.png"),
    ];
    let expected = [
        "✓ Edit 4 files  +1 -1",
        "  new.txt  +1 -0  new file",
        "    1 + a",
        "  old.txt  +0 -1  deleted",
        "    1 - b",
        "  from.txt → to.txt",
        "  logo.png  binary file",
    ];
    assert_eq!(
        draw([files.into_iter().fold(tool("Edit", "new.txt"), |call, file| call.diff(file))]),
        expected
    );
}

#[test]
fn output_keeps_its_colours_and_resolves_progress_bars() {
    let rows = Layout::new(WIDTH)
        .group([shell("make", "10%\r100%\n\x1b[2J\x1b]0;title\x07\x1b[31mFAIL\x1b[0m\ta")]);
    assert_eq!(texts(&rows)[1..], ["    100%", "    FAIL    a"]);
    assert!(rows[2].spans().any(|span| span == ("FAIL", Style::PLAIN.fg(Color::RED))));
}

#[test]
fn a_command_cannot_hide_a_part_of_itself() {
    let rows = draw([shell("echo safe\x1b[8m; rm -r .\u{202e}", "")]).concat();
    assert!(
        rows.contains("rm -r .") && rows.contains("202") && !rows.contains('\u{202e}'),
        "{rows}"
    );
}

#[test]
fn a_command_of_several_lines_lines_up() {
    assert_eq!(
        draw([shell("for f in *; do\n  wc $f\ndone", "")]),
        ["✓ Shell for f in *; do", "          wc $f", "        done"]
    );
}

#[test]
fn an_error_message_wraps_at_spaces() {
    let call =
        read("a").status(toolfold_core::Status::Failed).output("there is no such file anywhere");
    assert_eq!(
        texts(&Layout::new(24).group([call]))[1..],
        ["    there is no such", "    file anywhere"]
    );
}

#[test]
fn markdown_is_drawn_without_its_marks() {
    let source = "# Title\n\nSome **bold** and [a link](https://example.org).\n\n> quoted\n\n1. one\n   - inner\n2. two";
    let expected = [
        "Title",
        "",
        "Some bold and a link (https://example.org).",
        "",
        "│ quoted",
        "",
        "1. one",
        "   • inner",
        "2. two",
    ];
    assert_eq!(texts(&prose(source, WIDTH)), expected);
}

#[test]
fn a_link_to_the_file_that_its_words_name_is_not_spelled_twice() {
    assert_eq!(
        texts(&prose("[src/a.rs:7](/shop/src/a.rs#L7) [b.rs](/shop/ab.rs)", WIDTH)),
        ["src/a.rs:7 b.rs (/shop/ab.rs)"]
    );
}

#[test]
fn a_code_block_copies_cleanly() {
    let rows = prose(&format!("```\nif x:\n    {}\n```", "y".repeat(30)), 20);
    assert_eq!(texts(&rows), ["if x:", &format!("    {}", "y".repeat(16)), &"y".repeat(14)]);
    assert_eq!(rows.iter().map(Row::runs_on).collect::<Vec<_>>(), [false, true, false]);
}

#[test]
fn a_table_loses_no_word_at_any_width() {
    let table = "| Name | Meaning |\n|---|---|\n| 食費 | money spent on food each month |\n| rent | due monthly |";
    for width in [20, 30, 80] {
        let all = texts(&prose(table, width)).join("\n");
        assert!(
            ["Meaning", "食費", "month", "rent", "monthly"].iter().all(|word| all.contains(word)),
            "{all}"
        );
    }
}

#[test]
fn an_inline_image_is_never_base64() {
    assert_eq!(
        texts(&prose("![chart](data:image/png;base64,AAAA)", WIDTH))
            .concat()
            .matches("AAAA")
            .count(),
        0
    );
}

#[test]
fn a_long_link_is_left_for_the_terminal_to_wrap() {
    let link = format!("https://example.org/{}", "a".repeat(30));
    let mut transcript = fed([toolfold_core::Event::Notice(link.clone())]);
    for rows in [prose(&link, 20), Layout::new(20).block(&transcript.take_settled()[0])] {
        assert_eq!(rows.iter().map(Row::runs_on).collect::<Vec<_>>(), [true, true, false]);
        assert!(texts(&rows).concat().ends_with(&link));
    }
}

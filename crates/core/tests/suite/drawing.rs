//! Diffs, command output and Markdown.

use toolfold_core::{Color, Diff, Landmark, Layout, Row, Status, Style};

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
fn a_change_of_only_the_final_newline_is_drawn() {
    let added = ["✓ Edit a.txt  +1 -1", "    1 - 1.4  (no final newline)", "    1 + 1.4"];
    assert_eq!(change(Diff::between("a.txt", "1.4", "1.4\n")), added);
    let patch = "@@ -1 +1 @@\n-1.4\n\\ No newline at end of file\n+1.4\n";
    assert_eq!(change(Diff::patch("a.txt", patch)), added);
    assert_eq!(
        change(Diff::excerpt("a.txt", "a\nb\n", "a\nb"))[1..],
        ["      a", "    - b", "    + b  (no final newline)"]
    );
}

#[test]
fn a_final_newline_that_is_missing_before_and_after_is_no_change() {
    let missing = "\\ No newline at end of file\n";
    let diffs = [
        Diff::between("a.txt", "a", "b"),
        Diff::between("a.txt", "", "new file"),
        Diff::excerpt("a.txt", "a", "a\nb\n"),
        Diff::patch("a.txt", format!("@@ -1 +1 @@\n-a\n{missing}+b\n{missing}")),
        Diff::patch("a.txt", format!("@@ -1,2 +1,2 @@\n-a\n+b\n same\n{missing}")),
        Diff::patch("a.txt", format!("@@ -0,0 +1 @@\n+new file\n{missing}")),
    ];
    for rows in diffs.map(change) {
        assert!(!rows.concat().contains("newline"), "{rows:?}");
    }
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
fn a_command_shows_its_output_and_the_files_that_it_changed_even_if_it_failed() {
    let command = shell("fix", "fixed 1").diff(Diff::between("a.txt", "old\n", "new\n"));
    let result = ["    fixed 1", "  a.txt  +1 -1", "    1 - old", "    1 + new"];
    for call in
        [command.clone(), command.clone().exit_code(1), command.clone().status(Status::Cancelled)]
    {
        assert_eq!(draw([call.clone()])[1..], result);
        let block = &blocks([call])[0];
        let item = &Layout::new(WIDTH).items(block)[0];
        assert_eq!(opened(item)[1..], result);
        assert!(block.has(Landmark::Edit) && item.source().contains("fixed 1"));
    }
    let rejected = command.status(Status::Rejected);
    assert_eq!(draw([rejected.clone()]), ["⊘ Shell fix  rejected", "    fixed 1"]);
    assert!(!blocks([rejected])[0].has(Landmark::Edit));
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
    let call = read("a").status(Status::Failed).output("there is no such file anywhere");
    assert_eq!(
        texts(&Layout::new(24).group([call]))[1..],
        ["    there is no such", "    file anywhere"]
    );
}

#[test]
fn output_wraps_between_words_and_keeps_its_indentation() {
    let output = "see https://example.org/docs\n  at render src/cart.js:41 now\n      in src/shop/long/pricing.rs";
    let expected = [
        "    see",
        "    https://example.org/docs",
        "      at render",
        "      src/cart.js:41 now",
        "          in",
        "    src/shop/long/pricing.rs",
    ];
    assert_eq!(texts(&Layout::new(28).group([shell("make", output)]))[1..], expected);
}

#[test]
fn a_path_that_is_longer_than_a_row_breaks_after_a_slash() {
    let rows = Layout::new(28).group([shell("find", "ok src/shop/pricing/discounts/percent.rs")]);
    assert_eq!(texts(&rows)[1..], ["    ok src/shop/pricing/", "    discounts/percent.rs"]);
}

#[test]
fn a_long_command_wraps_between_words_and_keeps_its_indentation() {
    let command = "if true; then\n  cp src/cart.py src/cart.old\nfi";
    let expected = [
        "✓ Shell if true; then",
        "          cp src/cart.py",
        "          src/cart.old",
        "        fi",
    ];
    assert_eq!(texts(&Layout::new(28).group([shell(command, "")])), expected);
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
fn a_link_to_a_file_says_its_line_once() {
    for (link, drawn) in [
        ("[src/a.rs](/shop/src/a.rs:55)", "src/a.rs:55"),
        ("[`a.rs`](src/a.rs#L5-L9)", "a.rs:5-9"),
        ("[a.rs:7](./src/a.rs#L7)", "a.rs:7"),
        ("[a.rs:7](file:///shop/a.rs#L7)", "a.rs:7"),
        ("[a.h2](/shop/a.h2:3:4)", "a.h2:3:4"),
        ("[a.md](a.md#usage)", "a.md (a.md#usage)"),
        ("[a.rs](https://x.org/a.rs#L7)", "a.rs (https://x.org/a.rs#L7)"),
    ] {
        assert_eq!(texts(&prose(link, WIDTH)), [drawn]);
    }
}

#[test]
fn the_last_line_of_a_long_command_is_not_traded_for_a_marker() {
    let last_row = |count| texts(&Layout::new(WIDTH).group([shell(&lines(count), "")])).pop();
    assert_eq!(last_row(13).unwrap().trim(), "line 13");
    assert_eq!(last_row(14).unwrap().trim(), "… 2 lines hidden");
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

#[test]
fn a_last_line_that_gains_its_newline_with_further_lines_has_changed() {
    let edit = |old, new| {
        let diff = toolfold_core::Diff::between("a", old, new);
        let call = toolfold_core::Call::new("1")
            .name("Edit")
            .target("a")
            .status(Status::Succeeded)
            .diff(diff);
        Layout::new(80).group([call])[0].text().to_owned()
    };
    assert_eq!(edit("x\na", "x\na\nb\n"), "✓ Edit a  +2 -1");
    assert_eq!(edit("x\na\nb\n", "x\na"), "✓ Edit a  +1 -2");
}

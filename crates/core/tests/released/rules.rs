//! The rules of `docs/rules.md`, by number.

use toolfold_core::{Body, Call, Category, Diff, Event, Layout, Row, Status, Style};

use crate::calls::*;

#[test]
fn r1_each_display_name_has_its_category() {
    let table: [(Category, &[&str]); 8] = [
        (Category::Command, &["Shell"]),
        (Category::Search, &["Grep", "Glob"]),
        (Category::Read, &["ReadFile", "Read File", "Read File(s)"]),
        (Category::List, &["ListFiles", "Read Directory"]),
        (Category::Edit, &["Edit", "NotebookEdit"]),
        (Category::Write, &["WriteFile"]),
        (Category::Agent, &["Agent", "Workflow", "SendMessage"]),
        (Category::Other, &["WebFetch", "Todo", "files.read_file", ""]),
    ];
    for (category, names) in table {
        names.iter().for_each(|name| assert_eq!(Category::of(name), category, "{name}"));
    }
}

#[test]
fn r1_what_is_unknown_never_folds() {
    assert_eq!(draw([tool("Peek", "a.rs").output("seen")]), ["✓ Peek a.rs", "    seen"]);
}

#[test]
fn r2_counts_in_the_tables_order_for_all_eight() {
    let names = ["Fetch", "Agent", "WriteFile", "Edit", "ListFiles", "ReadFile", "Grep", "Shell"];
    let calls = names.iter().flat_map(|name| [tool(name, "a"), tool(name, "b")]);
    let mut transcript = fed(calls);
    transcript.finish();
    let recap = Layout::new(200).block(transcript.take_settled().last().unwrap());
    assert_eq!(
        recap[1].text(),
        "Ran 2 commands, searched 2 patterns, read 2 files, listed 2 directories, edited 2 files, \
         wrote 2 files, ran 2 agents, used 2 tools"
    );
}

#[test]
fn r2_one_running_call_puts_the_whole_line_in_the_present() {
    let rows = draw([grep("x"), read("a.rs").status(Status::Pending), tool("ListFiles", "src")]);
    assert_eq!(rows, ["⠋ Searching 1 pattern, reading 1 file, listing 1 directory…  x, a.rs, src"]);
}

#[test]
fn r2_a_file_read_twice_is_one_file_and_a_call_without_a_target_counts_once() {
    let nameless = |id| Call::new(id).name("ReadFile").status(Status::Succeeded);
    assert_eq!(
        draw([read("a.rs"), read("a.rs"), nameless("1"), nameless("2")]),
        ["✓ Read 3 files  a.rs"]
    );
}

#[test]
fn r3_the_summary_is_first_and_the_rest_follows_in_call_order() {
    let rows = draw([shell("make", "built"), read("a.rs"), edit("b.rs"), grep("x")]);
    let expected = [
        "✓ Searched 1 pattern, read 1 file  x, a.rs",
        "✓ Shell make",
        "    built",
        "✓ Edit b.rs  +1 -1",
        "    1 - old",
        "    1 + new",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn r3_targets_are_dim_and_give_way_to_keep_one_row() {
    let rows = Layout::new(40).group((0..9).map(|number| read(&format!("file{number}.rs"))));
    assert_eq!(texts(&rows), ["✓ Read 9 files  file0.rs +8 more"]);
    assert_eq!(style_of(&rows[0], "file0.rs"), Style::DIM);
}

#[test]
fn r4_a_folded_result_is_never_even_fetched() {
    let call = read("a.rs").output(Body::lazy(|| panic!("it was fetched")));
    assert_eq!(play([call]), ["✓ Read 1 file  a.rs", "Read 1 file"]);
}

#[test]
fn r4_other_tools_always_show_their_result() {
    let rows = draw([
        tool("WebFetch", "example.org").output("a page"),
        tool("db.query", "users").output("3 rows"),
    ]);
    assert_eq!(rows, ["✓ WebFetch example.org", "    a page", "✓ db.query users", "    3 rows"]);
}

#[test]
fn r4_a_stopped_call_leaves_the_summary_with_its_partial_output_and_expands_nothing() {
    for (status, word) in [
        (Status::Cancelled, "cancelled"),
        (Status::Rejected, "rejected"),
        (Status::Unfinished, "unfinished"),
    ] {
        let rows = draw([read("a.rs"), grep("x").status(status)]);
        assert_eq!(rows, ["✓ Read 1 file  a.rs", &format!("⊘ Grep x  {word}"), "    hits for x"]);
    }
}

#[test]
fn r4_an_image_leaves_the_summary_for_a_note() {
    let rows = draw([read("a.rs"), read("b.png").image("image/png")]);
    assert_eq!(rows, ["✓ Read 1 file  a.rs", "✓ ReadFile b.png", "    [image: png]"]);
}

fn style_of(row: &Row, words: &str) -> Style {
    row.spans().find(|span| span.0.contains(words)).unwrap().1
}

#[test]
fn r5_names_and_counts_are_bold_at_every_status() {
    use Status::*;
    for status in
        [Pending, Waiting, Running, Background, Succeeded, Failed, Rejected, Cancelled, Unfinished]
    {
        let rows = Layout::new(WIDTH).group([shell("make", "").status(status)]);
        assert_eq!(style_of(&rows[0], "Shell"), Style::BOLD, "{status:?}");
        assert_eq!(style_of(&rows[0], "make"), Style::PLAIN, "{status:?}");
    }
    for status in [Running, Succeeded] {
        let rows = Layout::new(WIDTH).group([read("a.rs").status(status)]);
        assert_eq!(style_of(&rows[0], "1 file"), Style::BOLD);
    }
}

#[test]
fn r6_a_failed_read_expands_its_group_but_not_its_siblings_results() {
    let rows = draw([read("a.rs"), read("b.rs").status(Status::Failed).output("no such file")]);
    assert_eq!(rows, ["✓ ReadFile a.rs", "✗ ReadFile b.rs", "    no such file"]);
}

#[test]
fn r6_a_waiting_call_expands_its_group_which_folds_again_afterwards() {
    let waiting = edit("b.rs").status(Status::Waiting);
    let mut transcript = fed([read("a.rs").response("1"), waiting.response("1")]);
    assert_eq!(
        live(&transcript, 20),
        ["✓ ReadFile a.rs", "? Edit b.rs  +1 -1  needs approval", "    1 - old", "    1 + new"]
    );
    transcript.apply(Call::new("Edit b.rs").status(Status::Succeeded));
    assert_eq!(live(&transcript, 20)[..2], ["✓ Read 1 file  a.rs", "✓ Edit b.rs  +1 -1"]);
}

#[test]
fn r6_what_the_user_started_expands_its_group_and_shows_its_output() {
    let rows = draw([read("a.rs"), read("b.rs").by_user()]);
    assert_eq!(rows, ["✓ ReadFile a.rs", "✓ ReadFile b.rs  run by you", "    contents of b.rs"]);
}

#[test]
fn r6_the_focused_shell_expands_its_group_and_fills_the_live_area() {
    let running = shell("make", &lines(50)).status(Status::Running).response("1");
    let mut transcript = fed([read("a.rs").response("1"), running]);
    assert_eq!(live(&transcript, 20).len(), 2 + 5);
    transcript.apply(Call::new("make").focused(true));
    let rows = live(&transcript, 20);
    assert_eq!((rows.len(), &*rows[0], &*rows[19]), (20, "✓ ReadFile a.rs", "    line 50"));
}

#[test]
fn r6_a_subagent_expands_its_group_only_once_it_has_finished() {
    let agent = Call::new("1").name("Agent").subject("Survey");
    assert_eq!(
        draw([read("a.rs"), agent.clone().status(Status::Running)]),
        ["✓ Read 1 file  a.rs", "⠋ Agent Survey"]
    );
    let done = agent.status(Status::Succeeded).answer("All well.");
    assert_eq!(draw([read("a.rs"), done]), ["✓ ReadFile a.rs", "✓ Agent Survey", "    All well."]);
}

#[test]
fn r7_memory_alone_is_a_badge_alone() {
    let recalled = [read("one.md").memory(), read("two.md").memory()];
    assert_eq!(draw(recalled.clone()), ["✓ Recalled 2 memories"]);
    assert_eq!(draw([edit("three.md").memory()]), ["✓ Wrote 1 memory"]);
    assert_eq!(
        draw(recalled.into_iter().chain([edit("three.md").memory().by_user()])),
        ["✓ Recalled 2 memories, wrote 1 memory"]
    );
}

#[test]
fn r7_a_failed_memory_operation_takes_the_normal_path() {
    let rows = draw([read("one.md").memory().status(Status::Failed).output("denied")]);
    assert_eq!(rows, ["✗ ReadFile one.md", "    denied"]);
}

#[test]
fn r8_the_badge_stands_in_the_folded_the_mixed_and_the_forced_path() {
    let (memory, badge) = (read("note.md").memory(), "✓ Recalled 1 memory");
    assert_eq!(draw([memory.clone(), read("a.rs")]), ["✓ Read 2 files  note.md, a.rs", badge]);
    assert_eq!(
        draw([memory.clone(), shell("make", "")]),
        ["✓ Read 1 file  note.md", badge, "✓ Shell make"]
    );
    assert_eq!(
        draw([memory, shell("make", "").exit_code(2)]),
        [badge, "✓ ReadFile note.md", "✗ Shell make  exit 2"]
    );
}

#[test]
fn r9_a_label_stands_beside_the_count_and_replaces_nothing() {
    let label = Event::Label("Looked at the cart".into(), vec!["ReadFile a.rs".into()]);
    assert_eq!(
        play([read("a.rs").into(), label])[..2],
        ["✓ Read 1 file  a.rs", "  Looked at the cart"]
    );
}

#[test]
fn r9_a_late_label_is_followed_by_its_groups_count() {
    let mut transcript = fed([read("a.rs").into(), read("b.rs").into(), text("Next.")]);
    assert_eq!(settled(&mut transcript), ["✓ Read 2 files  a.rs, b.rs"]);
    transcript.apply(Event::Label("Looked at the cart".into(), vec!["ReadFile b.rs".into()]));
    assert_eq!(settled(&mut transcript), ["  Looked at the cart · Read 2 files"]);
}

#[test]
fn r10_a_result_that_fits_is_whole_and_one_more_line_cuts_it_to_both_ends() {
    assert_eq!(draw([shell("seq", &lines(99))]).len(), 100);
    let rows = draw([shell("seq", &lines(100))]);
    assert_eq!(rows.len(), 1 + 5 + 1 + 20);
    assert_eq!(rows[5..8], ["    line 5", "    … 75 lines hidden", "    line 81"]);
}

#[test]
fn r10_zero_is_no_limit() {
    assert_eq!(Layout::new(WIDTH).max_rows(0).group([shell("seq", &lines(5000))]).len(), 5001);
}

#[test]
fn r10_a_short_result_leaves_its_rows_to_a_diff_which_fills_them_from_the_beginning() {
    let write = tool("WriteFile", "a.txt").diff(Diff::between("a.txt", "", lines(50)));
    let rows = texts(&Layout::new(WIDTH).max_rows(12).group([shell("pwd", "/shop"), write]));
    assert_eq!(rows.len(), 12);
    assert_eq!((&*rows[1], &*rows[3]), ("    /shop", "     1 + line 1"));
    assert_eq!(rows[10..], ["     8 + line 8", "    … 42 lines hidden"]);
}

#[test]
fn r10_each_result_gets_three_rows_whatever_the_budget() {
    let rows = texts(&Layout::new(WIDTH).max_rows(1).group([shell("seq", &lines(9))]));
    assert_eq!(rows, ["✓ Shell seq", "    line 1", "    … 7 lines hidden", "    line 9"]);
}

#[test]
fn r10_counts_wrapped_rows() {
    let rows = Layout::new(24)
        .max_rows(10)
        .group([shell("cat", &format!("{}\n", "x".repeat(100)).repeat(3))]);
    assert!(rows.len() <= 10 && rows.iter().any(|row| row.text().contains("hidden")), "{rows:?}");
}

#[test]
fn r10_a_running_command_shows_its_last_five_lines() {
    let rows = draw([shell("seq", &lines(9)).status(Status::Running)]);
    assert_eq!(rows[1..], ["    line 5", "    line 6", "    line 7", "    line 8", "    line 9"]);
}

#[test]
fn r10_on_a_small_screen_the_waiting_call_stays_and_the_rest_is_counted() {
    let call = |number| {
        let status = if number == 3 { Status::Waiting } else { Status::Running };
        shell(&format!("job {number}"), "").status(status)
    };
    let rows = live(&fed((0..30).map(call)), 3);
    assert_eq!(rows, ["? Shell job 3  needs approval", "⠋ Shell job 29", "  +28 more calls"]);
}

#[test]
fn r11_a_finished_group_is_not_merged_with_the_next() {
    let rows = play([
        read("a.rs").into(),
        text("And now:"),
        read("b.rs").status(Status::Failed).output("gone").into(),
    ]);
    assert_eq!(rows[..3], ["✓ Read 1 file  a.rs", "And now:", "✗ ReadFile b.rs"]);
}

#[test]
fn r12_no_setting_unfolds_a_read_and_none_folds_an_edit() {
    let plain = Layout::new(WIDTH);
    for layout in [
        plain.clone().max_rows(0),
        plain.clone().max_rows(1),
        plain.clone().ascii(true),
        plain.syntax(false),
    ] {
        let rows = texts(&layout.group([read("a.rs"), edit("b.rs")])).join("\n");
        assert!(
            rows.contains("Read 1 file") && rows.contains("+ new") && !rows.contains("contents"),
            "{rows}"
        );
    }
}

#[test]
fn r12_opening_one_item_leaves_the_others_folded() {
    let mut transcript = fed([read("a.rs"), read("b.rs")]);
    transcript.finish();
    let calls = Layout::new(WIDTH).items(&transcript.take_settled()[0])[0].open();
    let rows = |items: &[toolfold_core::Item]| {
        items.iter().flat_map(|item| texts(item.rows())).collect::<String>()
    };
    assert!(!rows(&calls).contains("contents"));
    let opened = rows(&calls[1].open());
    assert!(opened.contains("contents of a.rs") && !opened.contains("b.rs"), "{opened}");
}

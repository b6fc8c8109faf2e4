//! The keys of a page of changes.

use toolfold_core::internal::{ChangeKind, ChangePage, DiffBase, FilePatch, Scope};

use super::*;
use crate::view::Changes;

/// A subagent changed the start of `a.rs`. Someone else changed its end, and `b.rs`.
fn review() -> Pager {
    let edit = Call::new("e").name("Edit").target("a.rs").status(Status::Succeeded);
    let agent = || Call::new("s").name("Agent").subject("helper");
    let events = vec![
        Event::Prompt("Go".into()),
        Event::Text("A helper does it.".into()),
        agent().status(Status::Running).into(),
        Event::Within(
            "s".into(),
            Box::new(edit.diff(Diff::between("a.rs", "old\n", "new\n")).into()),
        ),
        agent().status(Status::Succeeded).answer("Done.").into(),
    ];
    let mut digest = Digest::new(Scope::Whole).keeping_trail();
    events.iter().for_each(|event| digest.apply(event.clone()));
    let report = digest.finish().unwrap();
    let same: String = (2..=40).map(|number| format!(" line {number}\n")).collect();
    let patch =
        |path: &str, hunks| FilePatch { hunks, ..FilePatch::new(path.into(), ChangeKind::Changed) };
    let patches = vec![
        patch("a.rs", format!("@@ -1,40 +1,41 @@\n-old\n+new\n{same}+mine\n")),
        patch("b.rs", "@@ -7 +6,0 @@\n-```\x1b[2J\n".into()),
    ];
    let (files, base) = (report.trace(patches, "/top", None), DiffBase::Git("Against main".into()));
    let page = ChangePage::new(&report, files, base, &Layout::new(80));
    let mut pager = pager_of(events);
    pager.begin_with_changes(Changes::of_repository(page, "/top".into()));
    pager
}

#[test]
fn keys_go_to_hunks_files_and_what_is_of_unknown_origin() {
    let mut pager = review();
    for (keys, row) in [
        ("]", "• turn 1"),
        ("]j", "41 + mine"),
        ("gxj", "41 + mine"),
        ("}", "b.rs  +0 -1"),
        ("{", "a.rs"),
    ] {
        press(&mut pager, keys);
        assert!(selected(&mut pager).starts_with(row), "{keys}\n{}", screen(&mut pager));
    }
    press(&mut pager, "X");
    assert!(screen(&mut pager).ends_with("No hunk of unknown origin before this"));
}

#[test]
fn enter_opens_a_subagents_edit_under_the_prose_before_it_and_q_returns() {
    let mut pager = review();
    press(&mut pager, "]j");
    let before = screen(&mut pager);
    press(&mut pager, "\r");
    assert_eq!(selected(&mut pager), "✓ Edit a.rs  +1 -1");
    assert!(screen(&mut pager).contains("A helper does it."));
    press(&mut pager, "sqq");
    assert_eq!(screen(&mut pager), before);
    assert_eq!(press(&mut pager, "q"), Reaction::Quit);
}

#[test]
fn hidden_lines_open_in_steps() {
    let mut pager = review();
    press(&mut pager, "/unchanged\r");
    assert_eq!(selected(&mut pager), "⋮ 33 unchanged lines");
    press(&mut pager, "\r");
    assert_eq!(selected(&mut pager), "⋮ 13 unchanged lines");
    press(&mut pager, "\r");
    assert_eq!(selected(&mut pager), "15   line 15");
}

#[test]
fn a_file_that_was_seen_closes_until_that_is_taken_back() {
    let mut pager = review();
    press(&mut pager, "]m");
    assert!(selected(&mut pager).starts_with("b.rs"));
    press(&mut pager, "{");
    assert!(selected(&mut pager).starts_with("✓ a.rs") && !screen(&mut pager).contains("+ new"));
    press(&mut pager, "m");
    assert!(screen(&mut pager).contains("+ new"));
}

#[test]
fn the_editor_is_asked_for_the_selected_line() {
    let places = vec!["/top/a.rs".into()];
    assert_eq!(press(&mut review(), "xo"), Reaction::Edit { places, line: 41 });
}

#[test]
fn comments_become_one_prompt_with_places_and_quotes() {
    let mut pager = review();
    press(&mut pager, "]jvjjaWhy?\r");
    assert!(screen(&mut pager).contains("> Why?"));
    press(&mut pager, "j\r Say.\r}aDropped\x1baWhole file\r]jaStill typing");
    let prompt = "Please address these review comments.\n\n\
        1. a.rs:1-2\n   ```diff\n   -old\n   +new\n    line 2\n   ```\n   Why? Say.\n\n\
        2. b.rs\n   Whole file\n\n\
        3. b.rs:7 (before the change)\n   ````diff\n   -```\n   ````\n   Still typing\n";
    assert_eq!(pager.take_comments().as_deref(), Some(prompt));
}

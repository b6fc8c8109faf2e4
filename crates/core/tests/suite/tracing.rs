//! Where the hunks of a repository's diff came from.

use toolfold_core::{
    Call, Diff, Event, Status,
    internal::{ChangeKind, Digest, FilePatch, Origin, Scope, TracedFile},
};

fn edit(id: &str, diff: Diff) -> Event {
    Call::new(id).name("Edit").status(Status::Succeeded).diff(diff).into()
}

fn shell(script: &str) -> Event {
    Call::new(script).name("Shell").subject(script).status(Status::Succeeded).into()
}

fn patch(path: &str, kind: ChangeKind, lines: &str) -> FilePatch {
    FilePatch { hunks: format!("@@ -1 +1 @@\n{lines}"), ..FilePatch::new(path.into(), kind) }
}

/// The conversation is in `/there/shop/web`, and the repository in `/here`.
fn trace(events: Vec<Event>, patches: Vec<FilePatch>) -> Vec<TracedFile> {
    let mut digest = Digest::new(Scope::Whole).keeping_trail();
    let start = [Event::Directory("/there/shop/web".into()), Event::Prompt("Go".into())];
    start.into_iter().chain(events).for_each(|event| digest.apply(event));
    digest.finish().unwrap().trace(patches, "/here", None)
}

fn name(origin: &Origin) -> String {
    match origin {
        Origin::Edit(maker) => maker.call().to_owned(),
        Origin::Command(_, command) => format!("likely {command}"),
        Origin::Unknown => "unknown".to_owned(),
    }
}

/// The origins of these lines of a diff of the file `a`.
fn origins(events: Vec<Event>, lines: &str) -> Vec<String> {
    let files = trace(events, vec![patch("a", ChangeKind::Changed, lines)]);
    files[0].hunks.iter().map(|hunk| name(&hunk.origin)).collect()
}

#[test]
fn a_hunk_goes_to_the_edit_that_wrote_what_is_left() {
    let first = edit("first", Diff::between("a", "top\nold\n", "top\ndraft\n"));
    let second = edit("second", Diff::between("a", "top\ndraft\n", "top\nfinal\n"));
    assert_eq!(origins(vec![first, second], " top\n-old\n+final\n"), ["second"]);
}

#[test]
fn equal_lines_go_to_the_edit_that_has_them_in_the_same_surroundings() {
    let edits = || {
        let at = |id| edit(id, Diff::excerpt("a", format!("{id}\n"), format!("{id}\nlog()\n")));
        vec![at("one"), at("two")]
    };
    assert_eq!(origins(edits(), " one\n+log()\n two\n+log()\n"), ["one", "two"]);
    let one_more = " one\n+log()\n two\n+log()\n three\n+log()\n";
    assert_eq!(origins(edits(), one_more), ["one", "two", "unknown"]);
}

#[test]
fn a_bracket_or_an_empty_line_counts_only_in_its_place() {
    let edits = || vec![edit("e", Diff::between("a", "one\ntwo\n", "one\n}\n\ntwo\n"))];
    assert_eq!(
        origins(edits(), " one\n+}\n+\n two\n x\n y\n+}\n z\n+\n w\n"),
        ["e", "unknown", "unknown"]
    );
}

#[test]
fn line_breaks_may_differ_but_words_may_not() {
    let edits = || vec![edit("e", Diff::between("a", "old\n", "rate(1, 2) + 19\n"))];
    assert_eq!(origins(edits(), "-old\n+rate(\n+    1, 2\n+) + 19\n"), ["e"]);
    assert_eq!(origins(edits(), "-old\n+rate(1, 2) + 1\n"), ["unknown"]);
}

#[test]
fn an_excerpt_can_be_part_of_a_line() {
    let edits = || vec![edit("e", Diff::excerpt("a", "floor", "round"))];
    assert_eq!(origins(edits(), "-x = floor(y)\n+x = round(y)\n"), ["e"]);
    assert_eq!(origins(edits(), "-x = ceil(y)\n+x = round(y)\n"), ["unknown"]);
}

#[test]
fn one_foreign_line_keeps_a_hunk_from_being_an_edits_and_is_pointed_out() {
    let write = edit("e", Diff::between("a", "", "one\ntwo\nthree\n").created());
    let files =
        trace(vec![write], vec![patch("a", ChangeKind::Created, "+one\n+mine\n+two\n+three\n")]);
    let hunk = &files[0].hunks[0];
    assert_eq!((&hunk.origin, &hunk.untraced[..]), (&Origin::Unknown, &[1][..]));
    assert_eq!(hunk.maker().unwrap().call(), "e");
}

#[test]
fn an_overwrite_removed_what_it_did_not_write() {
    let edits = || vec![edit("e", Diff::between("a", "", "kept\nwritten\nend\n"))];
    assert_eq!(origins(edits(), "-gone\n kept\n-written\n end\n"), ["e", "unknown"]);
}

#[test]
fn a_move_that_git_does_not_see_explains_both_files() {
    let moved = edit("e", Diff::patch("a", "@@\n-two\n+2\n").renamed("b"));
    let both = vec![
        patch("a", ChangeKind::Deleted, "-one\n-two\n"),
        patch("b", ChangeKind::Created, "+one\n+2\n"),
    ];
    let names: Vec<_> =
        trace(vec![moved], both).iter().map(|file| name(&file.hunks[0].origin)).collect();
    assert_eq!(names, ["e", "e"]);
}

#[test]
fn neither_a_failed_edit_nor_a_snapshot_is_an_origin() {
    let diff = Diff::between("a", "old\n", "new\n");
    let failed = Call::new("e").name("Edit").status(Status::Failed).diff(diff.clone());
    assert_eq!(
        origins(vec![Event::Snapshot(vec![diff]), failed.into()], "-old\n+new\n"),
        ["unknown"]
    );
}

#[test]
fn a_conversation_in_another_checkouts_subfolder_is_matched_from_its_top() {
    let events = vec![edit("e", Diff::between("a", "old\n", "new\n"))];
    let files = trace(events, vec![patch("web/a", ChangeKind::Changed, "-old\n+new\n")]);
    assert_eq!(name(&files[0].hunks[0].origin), "e");
}

#[test]
fn a_command_explains_only_what_it_can_have_changed() {
    for (script, explains) in [
        ("sed -i s/a/b/ src/tax.go", true),
        ("sed -i '' s/a/b/ other.go", false),
        ("cd src && sed -i s/a/b/ *.go", true),
        ("sed -i s/a/b/ *.go", false),
        ("echo x >> src/tax.go", true),
        ("cat src/tax.go > copy.go", false),
        ("gofmt -w .", true),
        ("gofmt -l .", false),
        ("go fmt ./...", true),
        ("black .", false),
        ("rm -r src", false),
        ("cp /x/tax.go src", true),
        ("cp /x/cart.go src/", false),
        ("cp src/tax.go old.go", false),
        ("git checkout .", false),
        ("python3 -c 'open(\"src/tax.go\", \"w\").write(x)'", true),
    ] {
        let files =
            trace(vec![shell(script)], vec![patch("src/tax.go", ChangeKind::Changed, "-a\n+b\n")]);
        assert_eq!(matches!(files[0].hunks[0].origin, Origin::Command(..)), explains, "{script}");
    }
}

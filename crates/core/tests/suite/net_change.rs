//! A file's net change, rebuilt from its edits.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use similar::TextDiff;
use toolfold_core::{
    Call, Diff, Event, Status,
    internal::{
        Basis, CallDetails, ChangeKind, ChangedFile, Digest, Fidelity, PatchObstacle, Replacement,
        Scope,
    },
};

fn edit(diff: Diff) -> Call {
    Call::new("").name("Edit").status(Status::Succeeded).diff(diff)
}

fn read(path: &str) -> Call {
    Call::new("").name("ReadFile").target(path).status(Status::Succeeded)
}

fn files_of(events: impl IntoIterator<Item = Event>) -> Vec<ChangedFile> {
    let mut digest = Digest::new(Scope::Whole);
    digest.apply(Event::Directory("/p".into()));
    events.into_iter().for_each(|event| digest.apply(event));
    digest.finish().unwrap().files
}

/// Each call is a response of its own, so they may share an id.
fn files(calls: impl IntoIterator<Item = Call>) -> Vec<ChangedFile> {
    files_of(calls.into_iter().enumerate().map(|(at, call)| call.response(&at.to_string()).into()))
}

fn hunks(calls: impl IntoIterator<Item = Call>) -> Result<String, PatchObstacle> {
    files(calls).pop().map_or(Ok(String::new()), |file| file.hunks)
}

fn unified(old: &str, new: &str, context: usize) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(context).to_string()
}

/// Applies hunks as Git does, but allows no offset.
fn applied(text: &str, hunks: &str) -> String {
    let old: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut new, mut at) = (Vec::new(), 0);
    let hunks = format!("\n{hunks}").replace("\n\\ No newline at end of file\n", "\0\n");
    for hunk in hunks.split("\n@@ -").skip(1) {
        let (header, body) = hunk.split_once(" @@\n").unwrap();
        let start = |side: &str| match side.split_once(',') {
            Some((before, "0")) => before.parse::<usize>().unwrap(),
            _ => side.split(',').next().unwrap().parse::<usize>().unwrap() - 1,
        };
        let (from, to) = header.split_once(" +").unwrap();
        new.extend(old[at..start(from)].iter().map(|line| line.to_string()));
        at = start(from);
        assert_eq!(new.len(), start(to));
        for line in body.split_terminator('\n') {
            let text =
                line[1..].strip_suffix('\0').map_or(format!("{}\n", &line[1..]), String::from);
            if !line.starts_with('+') {
                assert_eq!(old[at], text);
                at += 1;
            }
            new.extend((!line.starts_with('-')).then_some(text));
        }
        let has_trailing_context =
            body.split_terminator('\n').next_back().unwrap().starts_with(' ');
        assert!(has_trailing_context || at == old.len());
    }
    new.concat() + &old[at..].concat()
}

/// Few different lines, so that many repeat.
const LINES: &[&str] = &[
    "a\n", "b\n", "\n", "}\n", "\tc\n", "\t\tc\n", "   d\n", "e\r\n", "-- f\n", "@@ g\n", "日本\n",
];

/// A file, and what it is after each of several edits.
fn versions() -> impl Strategy<Value = Vec<String>> {
    let lines = |most| prop::collection::vec(select(LINES), 0..most);
    let change = (0..60usize, 0..4usize, lines(4));
    let edit = (prop::collection::vec(change, 1..3), prop::bool::weighted(0.85));
    (lines(50), prop::collection::vec(edit, 1..7)).prop_map(|(mut lines, edits)| {
        let mut versions = vec![lines.concat()];
        for (changes, has_newline) in edits {
            for (at, removed, added) in changes {
                let at = at % (lines.len() + 1);
                lines.splice(at..lines.len().min(at + removed), added);
            }
            versions.push(lines.concat() + if has_newline { "" } else { "last" });
        }
        versions.dedup();
        versions
    })
}

fn with_spaces_for_tabs(patch: &str) -> String {
    patch.replace("\t\tc", "    c").replace("\tc", "  c")
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn composed_hunks_turn_the_first_version_into_the_last(
        versions in versions(),
        forms in prop::collection::vec(select(&[1, 1, 1, 1, 3, 3, 3, 0][..]), 7),
    ) {
        let edits = versions.windows(2).zip(forms).map(|(pair, context)| match context {
            0 => Basis { before: Some(pair[0].as_str().into()), ..Basis::default() }
                .under(Diff::between("f", &*pair[0], &*pair[1])),
            _ => Diff::patch("f", unified(&pair[0], &pair[1], context)),
        });
        let net = hunks(edits.map(edit)).unwrap();
        prop_assert_eq!(&applied(&versions[0], &net), versions.last().unwrap());
    }

    #[test]
    fn hunks_without_their_tabs_give_the_true_change_or_none(versions in versions(), is_read: bool) {
        let mut calls = Vec::new();
        for pair in versions.windows(2) {
            calls.extend(is_read.then(|| read("f").excerpt(pair[0].as_str().into())));
            let (old, new) = (pair[0].as_str().into(), pair[1].as_str().into());
            let replacement = is_read.then_some(Replacement { old, new, everywhere: false });
            let basis = Basis { replacement, fidelity: Fidelity::TabsAsSpaces, ..Basis::default() };
            let patch = with_spaces_for_tabs(&unified(&pair[0], &pair[1], 3));
            calls.push(edit(basis.under(Diff::patch("f", patch))));
        }
        match hunks(calls) {
            Ok(net) => prop_assert_eq!(&applied(&versions[0], &net), versions.last().unwrap()),
            Err(lack) => prop_assert!(!is_read, "{lack}"),
        }
    }
}

#[test]
fn an_edit_that_was_taken_back_leaves_nothing() {
    let there = Diff::patch("f", "@@ -7,3 +7,4 @@\n a\n-b\n+c\n+d\n e\n");
    let back = Diff::patch("f", "@@ -7,4 +7,3 @@\n a\n-c\n-d\n+b\n e\n");
    let (made, gone) = (Diff::between("g", "", "x\n").created(), Diff::patch("g", "").deleted());
    assert!(files([there, made, back, gone].map(edit)).is_empty());
}

#[test]
fn only_edits_that_happened_count_whoever_made_them() {
    let change = |path: &str| Diff::between(path, "a\n", "b\n");
    let tried =
        |id: &str, status| Call::new(id).name("Edit").diff(change(id)).status(status).into();
    let files = files_of([
        tried("failed", Status::Failed),
        tried("rejected", Status::Rejected),
        tried("unfinished", Status::Running),
        Event::Within("agent".into(), Box::new(tried("by a subagent", Status::Succeeded))),
        Call::new("1").name("Shell").diff(change("by a command")).status(Status::Failed).into(),
    ]);
    assert!(files.iter().map(|file| &file.path).eq(["by a command", "by a subagent"]));
}

#[test]
fn a_file_that_was_read_before_it_was_created_was_overwritten() {
    let write = || edit(Diff::between("/p/f", "", "new\n").created());
    assert_eq!(hunks([read("./f"), write()]), Err(PatchObstacle::OldText));
    assert_eq!(files([read("f").exit_code(1), write()])[0].kind, ChangeKind::Created);
    assert_eq!(hunks([edit(Diff::between("f", "", "new\n"))]), Err(PatchObstacle::OldText));
}

#[test]
fn a_change_by_something_else_is_included_and_said_or_ends_the_rebuilding() {
    let whole = [Diff::between("f", "a\n", "b\n"), Diff::between("f", "B\n", "c\n")];
    let file = &files(whole.map(edit))[0];
    assert_eq!((file.changed_between, &file.hunks), (true, &Ok("@@ -1 +1 @@\n-a\n+c\n".into())));

    let patches = ["@@ -4,3 +4,3 @@\n x\n-a\n+b\n y\n", "@@ -4,3 +4,3 @@\n x\n-B\n+c\n y\n"];
    assert_eq!(
        hunks(patches.map(|patch| edit(Diff::patch("f", patch)))),
        Err(PatchObstacle::Continuity)
    );
}

#[test]
fn an_excerpt_counts_only_where_it_has_exactly_one_place() {
    let made = || edit(Diff::between("f", "", "a\r\nb\r\na\r\n").created());
    let excerpt = |old: &str| edit(Diff::excerpt("f", old, "c\n"));
    assert_eq!(hunks([made(), excerpt("b\n")]).unwrap(), "@@ -0,0 +1,3 @@\n+a\r\n+c\r\n+a\r\n");
    assert_eq!(hunks([made(), excerpt("a\n")]), Err(PatchObstacle::Place));
    assert_eq!(hunks([excerpt("b\n")]), Err(PatchObstacle::Place));
}

#[test]
fn a_patch_that_is_cut_or_absurd_is_not_used() {
    assert_eq!(
        hunks([edit(Diff::patch("f", "@@ -1,9 +1,9 @@\n a\n-b\n+c\n"))]),
        Err(PatchObstacle::Cut)
    );
    let far = "@@ -4000000000,3 +4000000000,3 @@\n a\n-b\n+c\n d\n";
    let whole = Diff::between("f", "a\n", "b\n");
    assert_eq!(hunks([Diff::patch("f", far), whole].map(edit)), Err(PatchObstacle::Continuity));
}

#[test]
fn a_moved_file_needs_no_body_and_a_name_cannot_leave_its_line() {
    let moved = &files([edit(Diff::patch("a b", "").renamed("c\n\x1b\"d"))])[0];
    let patch = "diff --git a/a b \"b/c\\012\\033\\\"d\"\nrename from a b\nrename to \"c\\012\\033\\\"d\"\n";
    assert_eq!(moved.patch().unwrap(), patch);
    assert_eq!(files([edit(Diff::patch("a", "").renamed("../a"))])[0].patch(), None);
}

//! A file's net change, rebuilt from its edits.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use similar::{Algorithm, capture_diff_slices, group_diff_ops};
use toolfold_core::{
    Call, Diff, Event, Status,
    internal::{
        Basis, CallDetails, ChangeKind, ChangedFile, Digest, Fidelity, PatchObstacle, Replacement,
        Report, Scope, SubagentWork,
    },
};

fn edit(diff: Diff) -> Call {
    Call::new("").name("Edit").status(Status::Succeeded).diff(diff)
}

fn read(path: &str) -> Call {
    Call::new("").name("ReadFile").target(path).status(Status::Succeeded)
}

fn report(events: impl IntoIterator<Item = Event>) -> Report {
    let mut digest = Digest::new(Scope::Whole);
    digest.apply(Event::Directory("/p".into()));
    events.into_iter().for_each(|event| digest.apply(event));
    digest.finish().unwrap()
}

fn files_of(events: impl IntoIterator<Item = Event>) -> Vec<ChangedFile> {
    report(events).files
}

fn create(path: &str) -> Event {
    let diff = Diff::between(path, "", "one\n").created();
    Call::new(path).name("Edit").status(Status::Succeeded).diff(diff).into()
}

fn paths(report: &Report) -> Vec<&str> {
    report.files.iter().filter(|file| !file.is_aside).map(|file| &*file.path).collect()
}

fn unseen(events: impl IntoIterator<Item = Event>) -> Vec<String> {
    report(events).unseen.into_iter().map(|unseen| unseen.text).collect()
}

/// An edit whose patch shows each leading tab as two spaces.
fn replacing(file: &str, old: &str, new: &str) -> Call {
    let shown = |text: &str| text.replace('\t', "  ");
    let patch = unified(&shown(file), &shown(&file.replacen(old, new, 1)), 3);
    let replacement = Some(Replacement { old: old.into(), new: new.into(), everywhere: false });
    let basis = Basis { replacement, fidelity: Fidelity::TabsAsSpaces, ..Basis::default() };
    edit(basis.under(Diff::patch("f", patch)))
}

/// Each call is a response of its own, so they may share an id.
fn files(calls: impl IntoIterator<Item = Call>) -> Vec<ChangedFile> {
    files_of(calls.into_iter().enumerate().map(|(at, call)| call.response(&at.to_string()).into()))
}

fn hunks(calls: impl IntoIterator<Item = Call>) -> Result<String, PatchObstacle> {
    files(calls).pop().map_or(Ok(String::new()), |file| file.hunks)
}

fn unified(old: &str, new: &str, context: usize) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut patch = String::new();
    for ops in group_diff_ops(capture_diff_slices(Algorithm::Myers, &old, &new), context) {
        let changes: Vec<_> = ops.iter().flat_map(|op| op.iter_changes(&old, &new)).collect();
        let range = |start: usize, lines: usize| format!("{},{lines}", start + lines.min(1));
        let removed =
            range(ops[0].old_range().start, changes.iter().flat_map(|it| it.old_index()).count());
        let added =
            range(ops[0].new_range().start, changes.iter().flat_map(|it| it.new_index()).count());
        patch += &format!("@@ -{removed} +{added} @@\n");
        for change in changes {
            patch += &format!("{}{}", change.tag(), change.value());
            if !patch.ends_with('\n') {
                patch += "\n\\ No newline at end of file\n";
            }
        }
    }
    patch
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
    fn edits_among_tabs_and_spaces_give_the_true_change_or_none(versions in versions(), is_known: bool) {
        let versions: Vec<String> = versions.iter().map(|text| text.replace("b\n", "  c\n")).collect();
        let made = is_known.then(|| edit(Diff::between("f", "", &*versions[0]).created()));
        let edits = versions.windows(2).map(|pair| replacing(&pair[0], &pair[0], &pair[1]));
        match hunks(made.into_iter().chain(edits)) {
            Ok(net) => {
                let start = if is_known { "" } else { &versions[0] };
                prop_assert_eq!(&applied(start, &net), versions.last().unwrap());
            }
            Err(lack) => prop_assert!(!is_known, "{lack}"),
        }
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

#[test]
fn thousands_of_edits_all_over_a_file_compose() {
    let first: String = (0..3000).map(|number| format!("\tline {number}\n")).collect();
    for is_known in [false, true] {
        let mut lines: Vec<String> = first.split_inclusive('\n').map(String::from).collect();
        let mut calls =
            Vec::from_iter(is_known.then(|| edit(Diff::between("f", "", &*first).created())));
        for number in 0..3000 {
            let at = number * 7919 % (lines.len() - 2);
            let [before, old, after] = [0, 1, 2].map(|next| lines[at + next].clone());
            let new = [format!("\tnew {number}\n"), format!("more {number}\n")];
            let (start, [one, two]) = (at + 1, &new);
            let patch = format!("@@ -{start},3 +{start},4 @@\n {before}-{old}+{one}+{two} {after}");
            calls.push(edit(Diff::patch("f", patch)));
            lines.splice(at + 1..at + 2, new);
        }
        let start = if is_known { "" } else { &first };
        assert!(applied(start, &hunks(calls).unwrap()) == lines.concat());
    }
}

#[test]
fn a_change_between_spaces_and_a_tab_is_in_the_patch_or_ends_the_rebuilding() {
    let file = "all:\n  cc a.c\n\techo old\nclean:\n";
    let (old, new) = ("  cc a.c\n\techo old", "\tcc a.c\n\techo new");
    let made = edit(Diff::between("f", "", file).created());
    let edited = file.replace(old, new);
    assert_eq!(applied(file, &hunks([replacing(file, old, new)]).unwrap()), edited);
    assert_eq!(applied("", &hunks([made, replacing(file, old, new)]).unwrap()), edited);

    let file = "  far\n1\n2\n3\n4\nold\nend\n";
    let beyond_the_hunk = replacing(file, "  far\n1\n2\n3\n4\nold", "\tfar\n1\n2\n3\n4\nnew");
    assert_eq!(hunks([beyond_the_hunk]), Err(PatchObstacle::Indentation));
}

#[test]
fn a_new_tab_in_a_margin_that_was_cut_off_is_restored() {
    let file = "  a\n  b\n  c\n";
    let replacement = Some(Replacement { old: "  b".into(), new: "\tb".into(), everywhere: false });
    let basis = Basis { replacement, fidelity: Fidelity::Unindented, ..Basis::default() };
    let diff = basis.under(Diff::patch("f", "@@ -1,3 +1,3 @@\n  a\n- b\n+b\n  c\n"));
    let net = hunks([read("f").excerpt(file.into()), edit(diff)]).unwrap();
    assert_eq!(applied(file, &net), "  a\n\tb\n  c\n");
}

#[test]
fn two_spellings_are_one_file_and_a_new_case_is_a_move() {
    let on_windows = |diffs: Vec<Diff>| {
        let calls = diffs
            .into_iter()
            .enumerate()
            .map(|(at, diff)| edit(diff).response(&at.to_string()).into());
        files_of([Event::Directory(r"C:\p".into())].into_iter().chain(calls))
    };
    let files = on_windows(vec![
        Diff::between("c:/P/Caf\u{e9}", "a\n", "b\n"),
        Diff::between("cafe\u{301}", "b\n", "c\n"),
    ]);
    let [file] = &files[..] else { panic!("{files:?}") };
    assert_eq!((&*file.path, &file.hunks), ("Caf\u{e9}", &Ok("@@ -1 +1 @@\n-a\n+c\n".into())));
    let moved = &on_windows(vec![Diff::patch("a", "").renamed("A")])[0];
    assert_eq!((&*moved.path, &moved.kind), ("A", &ChangeKind::Moved("a".into())));
}

#[test]
fn the_patch_is_relative_to_the_directory_that_holds_most_files() {
    let moved = || Event::Directory("/q".into());
    let after_a_note = report([create("/tmp/note"), moved(), create("/q/a")]);
    assert_eq!((paths(&after_a_note), after_a_note.is_patch_whole()), (vec!["a"], true));
    let in_both = report([create("a"), moved(), create("b"), create("c")]);
    assert_eq!((paths(&in_both), in_both.is_patch_whole()), (vec!["b", "c", "/p/a"], false));
}

#[test]
fn a_work_tree_that_a_command_made_is_the_project() {
    for (script, tree) in [
        ("git worktree add ../fix", "/fix"),
        ("git fetch && git worktree add -b fix '/tmp/the fix' main 2>&1", "/tmp/the fix"),
        ("cd sub; git -C .. worktree add --detach .trees/fix", "/p/.trees/fix"),
    ] {
        let command = Call::new("1").name("Shell").subject(script).status(Status::Succeeded);
        let report = report([command.into(), create(&format!("{tree}/a"))]);
        assert_eq!((paths(&report), &*report.directory), (vec!["a"], tree));
    }
}

#[test]
fn only_temporary_files_away_from_the_project_are_set_aside() {
    let temporary =
        ["/private/tmp/a", "/var/folders/x/y/T/a", r"C:\Users\ada\AppData\Local\Temp\a"];
    let report_of = |directory: &str, files: &[&str]| {
        report(
            [Event::Directory(directory.into())]
                .into_iter()
                .chain(files.iter().map(|path| create(path))),
        )
    };
    let all_aside = report_of("/p", &temporary);
    assert_eq!(
        (all_aside.files.len(), paths(&all_aside), all_aside.is_patch_whole()),
        (3, vec![], true)
    );
    let nearby = report_of("/tmp/work/p", &["tmp/a", "/tmp/work/q/a", "/tmp/b"]);
    assert_eq!(paths(&nearby), ["tmp/a", "/tmp/work/q/a"]);
    let moved_in = edit(Diff::patch("/tmp/a", "").renamed("a")).into();
    assert_eq!(paths(&report([create("/tmp/a"), moved_in])), ["a"]);
}

#[test]
fn a_subagent_is_unseen_only_if_edits_of_it_can_be_missing() {
    let agent = |id: &str| Call::new(id).name("Agent").status(Status::Succeeded);
    let counted =
        |id, edits| agent(id).subagent_work(SubagentWork::Counted { edits, lines: [40, 3] }).into();
    let within = |id: &str| Event::Within(id.into(), Box::new(create("a")));
    assert_eq!(unseen([counted("1", 9)]), ["A subagent made 9 edits (+40 -3) that this log lacks"]);
    assert_eq!(
        unseen([within("1"), counted("1", 2)]),
        ["A subagent made 1 edit that this log lacks"]
    );
    assert_eq!(
        unseen([agent("1").into(), agent("2").into()]),
        ["2 subagents may have made edits that this log lacks"]
    );
    let harmless = unseen([
        counted("1", 0),
        agent("2").subagent_work(SubagentWork::OnlyReads).into(),
        agent("3").status(Status::Rejected).into(),
        agent("4").status(Status::Background).into(),
        Event::Text("Waiting.\n\n".into()),
        Event::EndOfTurn,
        within("4"),
        Call::new("4").status(Status::Succeeded).into(),
    ]);
    assert_eq!(harmless, [""; 0]);
}

#[test]
fn a_skipped_record_counts_only_in_its_turn() {
    let is_whole = |turn| {
        let mut digest = Digest::new(Scope::Turns(turn, turn));
        let skipped = Event::Within("agent".into(), Box::new(Event::Skipped));
        let events = [
            Event::Prompt("1".into()),
            create("a"),
            Event::Prompt("2".into()),
            skipped,
            create("b"),
        ];
        events.into_iter().for_each(|event| digest.apply(event));
        digest.finish().unwrap().is_patch_whole()
    };
    assert_eq!([1, 2].map(is_whole), [true, false]);
}

#[test]
fn an_edit_without_a_result_is_unseen() {
    let open = edit(Diff::between("f", "a\n", "b\n")).status(Status::Running);
    assert_eq!(unseen([open.into()]), ["The log does not say what came of an edit"]);
}

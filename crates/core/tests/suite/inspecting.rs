//! Reading a conversation back without drawing it.

use toolfold_core::{
    BlockKind, Body, Call, CallResult, CallView, Category, Diff, Event, Progress, Status, Step,
};

use crate::calls::*;

fn ids<'a>(calls: impl Iterator<Item = CallView<'a>>) -> Vec<&'a str> {
    calls.map(CallView::id).collect()
}

#[test]
fn each_block_says_its_kind() {
    use BlockKind::*;
    let blocks = blocks([
        Event::Prompt("Go.".into()),
        Event::Thought("Hm.".into()),
        text("Yes."),
        read("a.rs").into(),
        Event::Plan(vec![Step::active("Fix")]),
        Event::Notice("Compacted.".into()),
        Event::Label("Looked".into(), vec!["ReadFile a.rs".into()]),
        Event::Error("Overloaded.".into()),
    ]);
    let kinds: Vec<_> = blocks.iter().map(|block| block.kind()).collect();
    assert_eq!(kinds, [Prompt, Thought, Prose, Group, Plan, Notice, Label, Error, Recap]);
    assert!(blocks.iter().all(|block| block.group().is_some() == (block.kind() == Group)));
}

#[test]
fn a_group_is_arranged_as_it_is_drawn_without_fetching_a_result() {
    let note = read("note.md").memory().output(Body::lazy(|| panic!("it was fetched")));
    let calls = [shell("make", "").label("Built"), note].map(|call| call.response("1").into());
    let blocks = blocks([Event::Thought("Hm.".into())].into_iter().chain(calls));
    let group = blocks[0].group().unwrap();
    assert_eq!(ids(group.calls()), ["make", "ReadFile note.md"]);
    assert_eq!(
        (ids(group.folded()), ids(group.unfolded())),
        (vec!["ReadFile note.md"], vec!["make"])
    );
    assert_eq!(group.summary().as_deref(), Some("Read 1 file"));
    assert_eq!(group.badge(), Some("Recalled 1 memory"));
    assert!(group.thoughts().eq(["Hm."]) && group.labels().eq(["Built"]));
    assert!(group.calls().map(CallView::hides_result).eq([false, true]));
}

#[test]
fn a_call_gives_its_honest_status_and_its_whole_result() {
    let call = shell("make", "one\n").more_output("two\n").exit_code(2).target("all");
    let view = call.view();
    assert_eq!((view.name(), view.category()), (Some("Shell"), Category::Command));
    assert_eq!((view.status(), view.exit_code()), (Status::Failed, Some(2)));
    assert_eq!((view.subject(), view.targets().collect()), (Some("make"), vec!["all"]));
    assert_eq!(view.result(), Some(CallResult::Output("one\ntwo\n".into())));

    let list = Call::new("1").plan(vec![Step::done("Read")]);
    let Some(CallResult::Plan([step])) = list.view().result() else { panic!("{list:?}") };
    assert_eq!((step.text(), step.progress()), ("Read", Progress::Done));
}

#[test]
fn a_subagents_diffs_can_be_reached() {
    let moved = Diff::patch("/shop/a.rs", "@@ -1 +1 @@\n-old\n+new\n").renamed("/shop/b.rs");
    let change = tool("Edit", "a.rs").diff(moved).diff(Diff::binary("logo.png").created());
    let blocks = blocks([Event::Directory("/shop".into()), within(change)]);
    let inside = blocks[0].group().unwrap().calls().next().unwrap().subagent();
    let [moved, logo] = inside[0].group().unwrap().calls().next().unwrap().diffs() else {
        panic!("{inside:?}")
    };
    assert_eq!((moved.path(), moved.new_path()), ("a.rs", Some("b.rs")));
    assert_eq!((moved.text().as_deref(), logo.text()), (Some("-old\n+new\n"), None));
    assert!(logo.is_created() && !logo.is_deleted() && !moved.is_created());
}

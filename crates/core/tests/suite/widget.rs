//! The `Conversation` widget, as an app uses it.

use std::time::Duration;

use ratatui::{buffer::Buffer, layout::Rect, style::Modifier, widgets::Widget};
use toolfold_core::{
    Action, Body, Call, Conversation, Diff, Event, Landmark, Layout, Status, Step, Transcript,
};

const AREA: Rect = Rect::new(0, 0, 40, 6);

fn buffer(conversation: &Conversation, area: Rect) -> Buffer {
    let mut buffer = Buffer::empty(area);
    conversation.render(area, &mut buffer);
    buffer
}

fn screen_in(conversation: &Conversation, area: Rect) -> Vec<String> {
    let buffer = buffer(conversation, area);
    let rows = buffer.content.chunks(area.width.into());
    let texts = rows.map(|cells| cells.iter().map(|cell| cell.symbol()).collect::<String>());
    texts.map(|text| text.trim_end().to_owned()).collect()
}

fn screen(conversation: &Conversation) -> Vec<String> {
    screen_in(conversation, AREA)
}

fn selected(conversation: &Conversation) -> String {
    let rows = screen(conversation);
    rows.iter().find_map(|row| row.strip_prefix('▌')).unwrap().trim().to_owned()
}

fn read(path: &str, contents: impl Into<Body>) -> Call {
    Call::new(path).name("ReadFile").target(path).status(Status::Succeeded).output(contents)
}

fn command(text: &str) -> Call {
    Call::new(text).name("Shell").subject(text).status(Status::Succeeded)
}

/// Commands named `0`, `1` and so on, a row each.
fn commands(count: usize) -> Conversation {
    let mut conversation = Conversation::new();
    (0..count).for_each(|number| conversation.apply(command(&number.to_string())));
    conversation
}

#[test]
fn it_follows_the_end_until_it_is_scrolled_back_and_again_from_the_end() {
    let mut conversation = commands(20);
    assert_eq!(screen(&conversation)[5], "✓ Shell 19");
    conversation.scroll_back(3, AREA);
    conversation.apply(command("20"));
    assert_eq!((&*screen(&conversation)[5], conversation.is_following()), ("✓ Shell 16", false));
    conversation.scroll_back(isize::MAX, AREA);
    assert_eq!(screen(&conversation)[0], "✓ Shell 0");
    conversation.scroll_back(isize::MIN, AREA);
    conversation.apply(command("21"));
    assert_eq!(screen(&conversation)[5], "✓ Shell 21");
}

#[test]
fn scrolling_back_in_a_short_conversation_does_not_stop_it_following() {
    let mut conversation = commands(2);
    conversation.scroll_back(3, AREA);
    (2..20).for_each(|number| conversation.apply(command(&number.to_string())));
    assert_eq!(screen(&conversation)[5], "✓ Shell 19");
}

#[test]
fn a_folded_result_is_kept_unfetched_and_opens_and_closes() {
    let mut conversation = Conversation::new().selectable(true);
    conversation.apply(read("a.rs", "the secret"));
    conversation.apply(read("b.rs", Body::lazy(|| unreachable!("nobody opened it"))));
    conversation.finish();
    conversation.act(Action::Start);
    assert_eq!(selected(&conversation), "✓ Read 2 files  a.rs, b.rs");
    assert!(conversation.act(Action::Toggle) && conversation.act(Action::NextFold));
    let half_open = screen(&conversation);
    assert!(conversation.act(Action::Toggle));
    assert_eq!(screen(&conversation)[2].trim(), "the secret");
    assert!(conversation.act(Action::Toggle));
    assert_eq!(screen(&conversation), half_open);
}

#[test]
fn a_search_wraps_opens_what_hides_its_match_and_highlights_it() {
    let mut conversation = commands(20).selectable(true);
    conversation.apply(read("a.rs", "one Needle\ntwo needle"));
    conversation.apply(command("last"));
    assert!(conversation.search("needle"));
    assert_eq!(selected(&conversation), "one Needle");
    assert!(conversation.act(Action::NextMatch) && !conversation.act(Action::NextMatch));
    assert_eq!(selected(&conversation), "two needle");

    let highlighted = |conversation: &Conversation| -> String {
        let cells = buffer(conversation, AREA).content;
        let reversed = cells.iter().filter(|cell| cell.modifier.contains(Modifier::REVERSED));
        reversed.map(|cell| cell.symbol()).collect()
    };
    assert_eq!(highlighted(&conversation), "Needleneedle");
    assert!(!conversation.search("NEEDLE") && !conversation.search(""));
    assert_eq!(highlighted(&conversation), "");
}

#[test]
fn a_jump_or_a_click_selects_and_says_when_it_cannot() {
    let mut conversation = Conversation::new().selectable(true);
    conversation.apply(command("make").exit_code(2));
    (0..20).for_each(|number| conversation.apply(command(&number.to_string())));
    screen(&conversation);
    assert!(conversation.act(Action::Previous(Landmark::Failure)));
    assert_eq!(selected(&conversation), "✗ Shell make  exit 2");
    assert!(!conversation.act(Action::Next(Landmark::Edit)));
    assert!(conversation.act(Action::SelectRow(2)) && !conversation.act(Action::SelectRow(6)));
    assert_eq!(conversation.selected().unwrap().source(), "1");
}

#[test]
fn at_the_end_a_waiting_call_stays_in_view_and_elsewhere_live_calls_keep_time() {
    let mut conversation = Conversation::new();
    let call = |text: &str, status| command(text).response("one").status(status);
    conversation.apply(call("rm", Status::Waiting));
    (0..20).for_each(|number| conversation.apply(call(&number.to_string(), Status::Running)));
    assert_eq!(screen(&conversation)[0], "? Shell rm  needs approval");
    conversation.act(Action::Start);
    conversation.set_time(Duration::from_secs(5));
    assert_eq!(screen(&conversation)[1], "⠋ Shell 0  5s");
}

#[test]
fn any_area_will_do() {
    let mut conversation = commands(5).selectable(true);
    conversation.search("Shell");
    for (width, height) in [(0, 0), (1, 1), (2, 9), (3, 0), (9, 2)] {
        let area = Rect::new(3, 2, width, height);
        conversation.scroll_back(1, area);
        let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 12));
        conversation.render(area, &mut buffer);
        let outside = buffer.area.positions().filter(|at| !area.contains(*at));
        assert!(outside.into_iter().all(|at| buffer[at] == Default::default()), "{area}");
    }
}

/// The widget packs settled blocks, which must lose nothing that is drawn.
#[test]
fn it_draws_what_a_layout_draws() {
    let long = Duration::from_secs(4000);
    let diffs = [
        Diff::between("new", "", "a\n").created(),
        Diff::excerpt("part", "a", "b").renamed("moved"),
        Diff::patch("gone", "@@ -1 +0,0 @@\n-a\n").deleted(),
        Diff::binary("logo.png"),
    ];
    let edit = Call::new("an id that is long").name("Edit").status(Status::Succeeded);
    let events: Vec<Event> = vec![
        Event::Prompt("Größe".repeat(40)),
        Event::Thought("Alone.".into()),
        Event::Text("Some `prose`.".into()),
        Event::Thought("Before a call.".into()),
        read("a.rs", "text").target("b.rs").label("A label").into(),
        command("git status").only_reads(true).target("git status").into(),
        command("make").exit_code(-9).reason("killed").duration(long).output("error").into(),
        command("ls").by_user().output("a.rs").into(),
        command("rm").status(Status::Rejected).into(),
        command("serve").status(Status::Background).into(),
        diffs.into_iter().fold(edit, Call::diff).into(),
        read("MEMORY.md", "a fact").memory().into(),
        Call::new("mcp").status(Status::Succeeded).answer("**Bold**").into(),
        read("a.png", "").image("image/png").into(),
        Event::Plan(vec![Step::done("One")]),
        command("serve").output("bye").into(),
        Event::Error("Overloaded".into()),
    ];
    let (mut conversation, mut transcript) = (Conversation::new(), Transcript::new());
    for event in events {
        conversation.apply(event.clone());
        transcript.apply(event);
    }
    conversation.finish();
    transcript.finish();

    let layout = Layout::new(60);
    let blocks = transcript.take_settled();
    let rows: Vec<_> = blocks.iter().flat_map(|block| layout.block(block)).collect();
    let area = Rect::new(0, 0, 60, rows.len() as u16);
    let mut expected = Buffer::empty(area);
    rows.iter().zip(area.rows()).for_each(|(row, line)| row.render(line, &mut expected));
    assert_eq!(buffer(&conversation, area), expected);
}

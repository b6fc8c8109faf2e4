//! The pager's keys, without a terminal.

use crossterm::event::{Event as Input, KeyCode, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::{buffer::Buffer, layout::Rect, style::Modifier};
use toolfold_core::{
    Call, Diff, Event, Layout, Status, Transcript,
    internal::{Archive, Digest},
};

mod review;

use super::{Pager, Reaction};
use crate::{
    output::look::Look,
    view::index::{IndexUpdate, ReadProgress},
};

const SIZE: (usize, usize) = (50, 12);

fn events() -> Vec<Event> {
    let call = |name: &str, target: &str| {
        Call::new(format!("{name} {target}")).name(name).target(target).status(Status::Succeeded)
    };
    let long: String = (1..=5000).map(|number| format!("row {number}.\n")).collect();
    let inside = |event: Event| Event::Within("Agent survey".into(), Box::new(event));
    vec![
        Event::Prompt("First".into()),
        Event::Thought(format!("{}the thought's end", "hmm ".repeat(20))),
        call("ReadFile", "a.rs").arguments("offset: 7").output("the secret").into(),
        call("ReadFile", "b.rs").output("other text").into(),
        Call::new("seq").name("Shell").subject("seq").status(Status::Succeeded).output(long).into(),
        call("Edit", "a.rs")
            .diff(Diff::between("a.rs", "old\n", "new\n"))
            .output("a receipt")
            .into(),
        Event::Prompt("Second".into()),
        call("Agent", "survey").status(Status::Running).into(),
        inside(Event::Text("Thinking aloud.".into())),
        inside(call("Grep", "x").output("a deep hit").into()),
        call("Agent", "survey").answer("Surveyed.").into(),
        call("ReadFile", "c.rs").status(Status::Failed).output("gone").into(),
        Call::new("make").name("Shell").subject("make").status(Status::Failed).into(),
    ]
}

fn pager() -> Pager {
    pager_of(events())
}

fn pager_of(events: Vec<Event>) -> Pager {
    let mut transcript = Transcript::new();
    events.into_iter().for_each(|event| transcript.apply(event));
    transcript.finish();
    let look = Look { layout: Layout::new(80).syntax(false), color: true, ascii: false };
    let mut pager = Pager::new("log", look, SIZE, false);
    let mut settled = Archive::default();
    settled.extend(transcript.take_settled());
    pager.receive(IndexUpdate::Read {
        settled,
        live: Vec::new(),
        progress: ReadProgress::Done,
        warnings: Vec::new(),
    });
    pager
}

fn press(pager: &mut Pager, keys: &str) -> Reaction {
    let mut reaction = Reaction::None;
    for key in keys.chars() {
        let code = match key {
            '\r' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\x1b' => KeyCode::Esc,
            letter => KeyCode::Char(letter),
        };
        reaction = pager.input(&Input::Key(code.into()));
        if let Reaction::Report(scope) = reaction {
            let mut digest = Digest::new(scope).keeping_trail().keeping_turns();
            events().into_iter().for_each(|event| digest.apply(event));
            pager.show(digest.finish().map_err(|turns| turns.to_string()));
        }
        while pager.is_busy() {
            pager.work();
        }
    }
    reaction
}

/// The screen's rows, with only the cells that `keep` accepts.
fn cells(pager: &mut Pager, keep: impl Fn(Modifier) -> bool) -> Vec<String> {
    let mut buffer = Buffer::empty(Rect::new(0, 0, SIZE.0 as u16, SIZE.1 as u16));
    pager.draw(&mut buffer);
    let row = |cells: &[ratatui::buffer::Cell]| -> String {
        cells.iter().filter(|cell| keep(cell.modifier)).map(|cell| cell.symbol()).collect()
    };
    buffer.content.chunks(SIZE.0).map(|cells| row(cells).trim_end().to_owned()).collect()
}

fn screen(pager: &mut Pager) -> String {
    cells(pager, |_| true).join("\n")
}

fn selected(pager: &mut Pager) -> String {
    screen(pager).lines().find_map(|row| row.strip_prefix('▌')).unwrap().trim().to_owned()
}

#[test]
fn a_jump_does_not_deny_a_failure_that_may_lie_in_the_unread_part() {
    let mut pager = pager_of(vec![Event::Prompt("First".into())]);
    for (progress, said) in [
        (ReadProgress::Reading(40), "still being read"),
        (ReadProgress::Done, "No failure after this"),
    ] {
        let (settled, live, warnings) = Default::default();
        pager.receive(IndexUpdate::Read { settled, live, progress, warnings });
        press(&mut pager, "f");
        assert!(screen(&mut pager).ends_with(said), "{}", screen(&mut pager));
    }
}

#[test]
fn jumps_go_to_the_next_and_the_previous_prompt_edit_and_failure() {
    let mut pager = pager();
    for (key, row) in [
        ("e", "✓ Edit a.rs  +1 -1"),
        ("f", "✗ ReadFile c.rs"),
        ("P", "> Second"),
        ("E", "✓ Edit a.rs  +1 -1"),
        ("g", "> First"),
        ("p", "> Second"),
    ] {
        press(&mut pager, key);
        assert_eq!(selected(&mut pager), row, "{key}");
    }
    press(&mut pager, "p");
    assert!(screen(&mut pager).ends_with("No prompt after this"));
}

#[test]
fn enter_opens_a_summary_into_its_calls_and_one_call_into_its_result_and_closes_it_again() {
    let mut pager = pager();
    press(&mut pager, "jj\r");
    assert!(screen(&mut pager).contains("ReadFile b.rs") && !screen(&mut pager).contains("secret"));
    let half_open = screen(&mut pager);
    press(&mut pager, "j\r");
    assert!(
        screen(&mut pager).contains("the secret")
            && screen(&mut pager).contains("offset: 7")
            && !screen(&mut pager).contains("other text")
    );
    press(&mut pager, "\rk");
    assert_eq!(screen(&mut pager), half_open);
}

#[test]
fn enter_opens_a_thought_into_its_text_and_a_subagent_into_its_conversation() {
    let mut pager = pager();
    press(&mut pager, "\t\r");
    assert!(screen(&mut pager).contains("thought's end"), "{}", screen(&mut pager));
    press(&mut pager, "pj");
    assert!(!screen(&mut pager).contains("aloud"));
    press(&mut pager, "\r");
    assert!(screen(&mut pager).contains("Thinking aloud."), "{}", screen(&mut pager));
}

#[test]
fn search_opens_what_is_folded_cut_or_inside_a_subagent_and_highlights_the_match() {
    for (pattern, row) in
        [("secret", "the secret"), ("row 2500.", "row 2500."), ("deep", "a deep hit")]
    {
        let mut pager = pager();
        press(&mut pager, &format!("/{pattern}\r"));
        assert_eq!(selected(&mut pager), row);
        assert_eq!(
            cells(&mut pager, |style| style.contains(Modifier::REVERSED))[..SIZE.1 - 1].concat(),
            pattern
        );
    }
}

#[test]
fn n_repeats_the_search_in_both_directions() {
    let mut pager = pager();
    for (keys, row) in
        [("/999.\r", "row 999."), ("n", "row 1999."), ("n", "row 2999."), ("N", "row 1999.")]
    {
        press(&mut pager, keys);
        assert_eq!(selected(&mut pager), row);
    }
}

#[test]
fn y_copies_the_source_without_gutters() {
    let mut pager = pager();
    assert_eq!(press(&mut pager, "y"), Reaction::Copy("First".into()));
    let Reaction::Copy(diff) = press(&mut pager, "ey") else { panic!("nothing was copied") };
    assert_eq!(diff, "a.rs\n-old\n+new");
    let Reaction::Copy(output) = press(&mut pager, "ky") else { panic!("nothing was copied") };
    assert!(output.starts_with("seq\n") && output.contains("\nrow 2500.\n"));
}

#[test]
fn pages_and_the_wheel_scroll_and_come_back() {
    let mut pager = pager();
    let (top, wheel) = (screen(&mut pager), |kind| {
        Input::Mouse(MouseEvent { kind, column: 0, row: 0, modifiers: KeyModifiers::NONE })
    });
    press(&mut pager, " ");
    assert!(!screen(&mut pager).contains("First"));
    press(&mut pager, "b");
    pager.input(&wheel(MouseEventKind::ScrollDown));
    assert!(screen(&mut pager).starts_with("▌ ✓ Read 2 files"), "{}", screen(&mut pager));
    pager.input(&wheel(MouseEventKind::ScrollUp));
    assert_eq!(screen(&mut pager), top);
    press(&mut pager, "G");
    assert!(selected(&mut pager).ends_with("2 failed"));
}

#[test]
fn enter_on_a_failure_in_the_summary_jumps_to_it_and_q_returns_to_the_same_place() {
    let mut pager = pager();
    press(&mut pager, "e");
    let before = screen(&mut pager);
    assert_eq!(press(&mut pager, "sjjcq"), Reaction::None);
    assert_eq!(screen(&mut pager), before);
    press(&mut pager, "s/make\r\r");
    assert_eq!(selected(&mut pager), "✗ Shell make");
}

#[test]
fn a_capital_asks_about_the_selected_turn_alone() {
    let mut pager = pager();
    press(&mut pager, "C");
    assert!(selected(&mut pager).starts_with("a.rs  +1 -1 ─"));
    press(&mut pager, "qpC");
    assert!(selected(&mut pager).contains("no net change"), "{}", screen(&mut pager));
}

#[test]
fn the_outline_begins_at_the_selected_turn_and_leads_to_any_other() {
    let mut pager = pager();
    press(&mut pager, "pt");
    assert!(selected(&mut pager).starts_with("2  Second"), "{}", screen(&mut pager));
    press(&mut pager, "k\r");
    assert_eq!(selected(&mut pager), "> First");
}

#[test]
fn q_returns_from_an_edit_to_the_same_row_of_the_net_change() {
    let mut pager = pager();
    press(&mut pager, "c]j");
    let before = screen(&mut pager);
    press(&mut pager, "\r");
    assert_eq!(selected(&mut pager), "✓ Edit a.rs  +1 -1");
    assert_eq!(press(&mut pager, "q"), Reaction::None);
    assert_eq!(screen(&mut pager), before);
    assert_eq!(press(&mut pager, "qq"), Reaction::Quit);
}

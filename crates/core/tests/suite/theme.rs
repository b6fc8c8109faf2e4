//! An app's own colours and phrases.

use toolfold_core::{
    Call, Category, Color, Diff, Event, Layout, Role, Row, Status, Step, Tense, Transcript,
};

fn rows(layout: &Layout, events: impl IntoIterator<Item = Event>) -> Vec<Row> {
    let mut transcript = Transcript::new();
    events.into_iter().for_each(|event| transcript.apply(event));
    let settled = transcript.take_settled();
    let settled = settled.iter().flat_map(|block| layout.block(block));
    settled.chain(layout.live(&transcript, 40)).collect()
}

fn call(name: &str, status: Status) -> Call {
    Call::new(format!("{name} {status:?}")).name(name).status(status)
}

#[test]
fn each_role_takes_its_colour_and_a_commands_output_keeps_its_own() {
    let mut roles = vec![
        (Role::Prompt, ">"),
        (Role::InlineCode, "inline"),
        (Role::Success, "✓"),
        (Role::Failure, "exit 1"),
        (Role::Attention, "rejected"),
        (Role::Running, "⠋"),
        (Role::Added, "+1"),
        (Role::Removed, "-1"),
    ];
    if cfg!(feature = "syntax") {
        roles.extend([(Role::Keyword, "fn"), (Role::Name, "main")]);
        roles.extend([(Role::Constant, "42"), (Role::String, "\"text\"")]);
    }
    let own = |at: usize| Color::Rgb(at as u8, 0, 0);
    let layout = (roles.iter().enumerate())
        .fold(Layout::new(80), |layout, (at, (role, _))| layout.color(*role, own(at)));
    let events = [
        Event::Prompt("Go".into()),
        Event::Text("An `inline`\n\n```rust\nfn main() { f(42, \"text\") }\n```\n".into()),
        Event::Plan(vec![Step::done("One"), Step::active("Two")]),
        Event::Error("Overloaded".into()),
        call("Edit", Status::Succeeded).diff(Diff::between("a", "a b c\n", "a b d\n")).into(),
        call("Shell", Status::Failed).exit_code(1).output("\x1b[31mits own").into(),
        call("Shell", Status::Rejected).into(),
        call("Shell", Status::Running).into(),
    ];
    let rows = rows(&layout, events);
    let colored: Vec<(&str, Color)> = (rows.iter().flat_map(Row::spans))
        .filter_map(|(text, style)| Some((text, style.foreground()?)))
        .collect();
    for (at, (role, text)) in roles.iter().enumerate() {
        assert!(colored.contains(&(text, own(at))), "{role:?} in {colored:?}");
    }
    let from_palette = colored.into_iter().filter(|span| matches!(span.1, Color::Indexed(_)));
    assert_eq!(from_palette.collect::<Vec<_>>(), [("its own", Color::RED)]);
}

#[test]
fn own_phrases_count_in_summaries_late_labels_subagents_and_recaps() {
    let layout = Layout::new(80).phrases(|category, tense, count| match (category, tense) {
        (Category::Read, Tense::Past) => Some(format!("Lu\x1b[2J {count}")),
        (Category::Read, _) => Some(format!("Lecture de {count}")),
        _ => None,
    });
    let read = |path: &str, status| Call::new(path).name("ReadFile").target(path).status(status);
    let events = [
        read("a", Status::Succeeded).into(),
        call("Agent", Status::Running).into(),
        Event::Within("Agent Running".into(), Box::new(read("b", Status::Succeeded).into())),
        Call::new("Agent Running").status(Status::Succeeded).into(),
        Event::EndOfTurn,
        Event::Label("Late".into(), vec!["a".into()]),
        call("Grep", Status::Running).into(),
        read("c", Status::Running).into(),
    ];
    let rows = rows(&layout, events);
    let texts: Vec<&str> = rows.iter().map(Row::text).filter(|text| !text.is_empty()).collect();
    let expected = [
        "✓ Lu 1  a",
        "✓ Agent  Lu 1",
        "Lu 2, ran 1 agent",
        "  Late · Lu 1",
        "⠋ Searching 1 pattern, lecture de 1…  c",
    ];
    assert_eq!(texts, expected);
}

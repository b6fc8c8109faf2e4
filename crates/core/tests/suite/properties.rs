//! What holds for any conversation. The seed is fixed, so a failure repeats.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use toolfold_core::{Block, Call, Diff, Event, Layout, Row, Status, Step, Transcript};

use crate::calls::{text, texts};

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "word", "averyveryveryverylongwordthatfitsnonarrowrow", " ", "  ", "\n", "\n\n", "\t", "\r", "\r\n", "日本語", "👩‍👩‍👧", "❤️", "e\u{301}",
    "\x1b[31m", "\x1b[2J", "\x1b]0;title\x07", "\x1b]52;c;AAAA\x1b\\", "\x1b", "\u{9b}6n", "\x08", "\x07", "\0", "\u{202e}", "\u{2066}",
    "```\n", "```rust\n", "- ", "1. ", "> ", "# ", "**", "`", "|a|b|\n|-|-|\n|", "|", "[a](b)", "---", "<b>", "&#27;",
];

/// Whole constructs of Markdown, several of which hold an empty line or go on after one.
#[rustfmt::skip]
const MARKDOWN: &[&str] = &[
    "Words.\n\n", "Title\n===\n\n", "1. item\n", "1. loose item\n\n", "1. item\n\n   more of it\n\n",
    "```\n# code\n\n*more* code\n```\n\n", "> quoted\n\n", "\n|a|b|\n|-|-|\n|1|2|\n\n",
];

fn words() -> impl Strategy<Value = String> {
    prop::collection::vec(select(PIECES), 0..14).prop_map(|pieces| pieces.concat())
}

fn call() -> impl Strategy<Value = Call> {
    use Status::*;
    let name = select(&["Shell", "ReadFile", "Grep", "Edit", "Agent", "mcp\x1b[2J"][..]);
    let status = select(
        &[Pending, Waiting, Running, Background, Succeeded, Succeeded, Failed, Cancelled][..],
    );
    (0..8u8, name, status, 0..6u8, words(), words()).prop_map(|(id, name, status, result, a, b)| {
        let call = Call::new(id.to_string()).name(name).status(status).target(&a);
        match result {
            0 => call.diff(Diff::between(&*a, &*a, b)),
            1 => call.answer(b).reason(a),
            2 => call.more_output(b).subject(a),
            3 => call.memory().label(b),
            _ => call.output(b.repeat(9)).only_reads(id % 2 == 0),
        }
    })
}

fn event() -> impl Strategy<Value = Event> {
    let own = prop_oneof![
        6 => call().prop_map(Event::from),
        3 => words().prop_map(Event::Text),
        1 => words().prop_map(Event::Thought),
        1 => words().prop_map(Event::Prompt),
        1 => words().prop_map(Event::Interjection),
        1 => words().prop_map(Event::Error),
        1 => words().prop_map(|text| Event::Plan(vec![Step::active(text)])),
        1 => select(vec![Event::EndOfTurn, Event::EndOfText, Event::Interrupted]),
    ];
    (own, 0..40u8).prop_map(|(event, id)| {
        if id < 8 { Event::Within(id.to_string(), Box::new(event)) } else { event }
    })
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    prop::collection::vec(event(), 0..16)
}

fn whole(events: impl IntoIterator<Item = Event>, layout: &Layout) -> Vec<Row> {
    let mut transcript = crate::calls::fed(events);
    transcript.finish();
    transcript.take_settled().iter().flat_map(|block| layout.block(block)).collect()
}

/// Every row that is ever shown: live after each event, settled, and opened in a viewer.
fn all_rows(events: Vec<Event>, layout: &Layout) -> Vec<Row> {
    let (mut transcript, mut rows) = (Transcript::new(), Vec::new());
    for event in events {
        transcript.apply(event);
        rows.extend(layout.live(&transcript, 12));
    }
    transcript.finish();
    let mut items: Vec<_> =
        transcript.take_settled().iter().flat_map(|block| layout.items(block)).collect();
    for _ in 0..3 {
        rows.extend(items.iter().flat_map(|item| item.rows().to_vec()));
        items = items.iter().flat_map(|item| item.open()).collect();
    }
    rows
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_row_is_wider_than_the_width(events in events(), width in 20..60usize, ascii: bool) {
        for row in all_rows(events, &Layout::new(width).ascii(ascii).syntax(false)) {
            prop_assert!(row.width() <= width, "{:?}", row.text());
        }
    }

    #[test]
    fn no_foreign_control_gets_out(events in events()) {
        for row in all_rows(events, &Layout::new(40).syntax(false)) {
            let is_control = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            prop_assert!(!row.text().contains(is_control), "{:?}", row.text());
        }
    }

    #[test]
    fn the_live_area_keeps_to_its_height(events in events(), height in 0..12usize) {
        prop_assert!(Layout::new(30).syntax(false).live(&crate::calls::fed(events), height).len() <= height);
    }

    #[test]
    fn streamed_prose_equals_whole_prose(parts in prop::collection::vec(words(), 1..5), size in 1..9usize) {
        let (text, layout) = (parts.concat(), Layout::new(30).syntax(false));
        let letters: Vec<char> = text.chars().collect();
        let chunks = letters.chunks(size).map(|chunk| Event::Text(chunk.iter().collect()));
        prop_assert_eq!(whole(chunks, &layout), whole([Event::Text(text)], &layout));
    }

    /// `print` writes each block as it settles, while `export` draws all of them at the end.
    #[test]
    fn settled_rows_never_change(events in events()) {
        let (layout, mut transcript) = (Layout::new(200).syntax(false), Transcript::new());
        let draw = |blocks: &[Block]| -> Vec<Row> { blocks.iter().flat_map(|block| layout.block(block)).collect() };
        let (mut blocks, mut printed) = (Vec::new(), Vec::new());
        for (at, event) in events.iter().enumerate() {
            transcript.apply(event.clone());
            let settled = transcript.take_settled();
            printed.extend(draw(&settled));
            blocks.extend(settled);
            let if_it_ended_here = whole(events[..=at].to_vec(), &layout);
            prop_assert_eq!(Some(&printed[..]), if_it_ended_here.get(..printed.len()));
        }
        prop_assert_eq!(&draw(&blocks), &printed, "a later event changed a block that was taken");

        transcript.finish();
        printed.extend(draw(&transcript.take_settled()));
        prop_assert_eq!(&printed, &whole(events, &layout));
        for row in texts(&printed) {
            prop_assert!(!row.contains('⠋') && !row.contains("needs approval"), "{:?} settled too early", row);
        }
    }

    /// An answer is parsed in one piece, so it shows what prose that settles early must look like.
    #[test]
    fn later_text_would_not_have_changed_settled_prose(lines in prop::collection::vec(select(MARKDOWN), 1..12)) {
        let source = lines.concat();
        let early = whole(source.split_inclusive('\n').map(text), &Layout::new(40).syntax(false));
        let answer = Call::new("1").status(Status::Succeeded).answer(source);
        let at_once = Layout::new(44).syntax(false).group([answer]);
        let words = |rows: &[Row]| -> Vec<String> {
            rows.iter().map(|row| row.text().trim().to_owned()).filter(|row| !row.is_empty()).collect()
        };
        prop_assert_eq!(words(&early), words(&at_once[1..]));
    }

    /// Each number is a call: it starts where it first stands, and ends where it stands again.
    #[test]
    fn a_call_settles_once_and_only_with_its_result(order in Just([0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 9, 9]).prop_shuffle()) {
        let (mut transcript, mut started, mut settled) = (Transcript::new(), Vec::new(), Vec::new());
        for number in order {
            let call = Call::new(number.to_string()).name(["ReadFile", "Shell"][number % 2]);
            transcript.apply(match number {
                9 => text("Meanwhile.\n\n"),
                _ if started.contains(&number) => call.status(Status::Succeeded).into(),
                _ => call.status(Status::Running).into(),
            });
            started.push(number);
            settled.extend(transcript.take_settled());
        }
        transcript.finish();
        settled.extend(transcript.take_settled());
        let calls: Vec<_> = settled.iter().filter_map(Block::group).flat_map(|group| group.calls()).collect();
        prop_assert_eq!(calls.iter().map(|call| call.status()).collect::<Vec<_>>(), [Status::Succeeded; 5]);
    }

    #[test]
    fn every_failed_call_is_visible(events in events(), places in prop::collection::vec((0..16usize, 0..3u8), 1..5), rows in 1..9usize) {
        let mut events = events;
        for (number, (at, kind)) in places.iter().enumerate() {
            let call = Call::new(format!("bad{number}")).target(format!("bad{number}")).name("ReadFile");
            let event = match kind {
                0 => call.status(Status::Failed).memory().into(),
                1 => call.status(Status::Succeeded).exit_code(1).into(),
                _ => Event::Within("0".into(), Box::new(call.status(Status::Failed).into())),
            };
            events.insert((*at).min(events.len()), event);
        }
        let drawn = texts(&whole(events, &Layout::new(60).max_rows(rows).syntax(false)));
        for number in 0..places.len() {
            let row = format!("✗ ReadFile bad{number}");
            prop_assert_eq!(drawn.iter().filter(|other| other.contains(&row)).count(), 1, "{:#?}", drawn);
        }
    }
}

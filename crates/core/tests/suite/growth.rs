//! Input that is easy to draw in quadratic time or room. Nothing is timed: at these sizes a
//! quadratic pass takes minutes where a linear one takes a moment.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use toolfold_core::{Body, Call, Diff, Event, Layout, Status, Transcript};

use crate::calls::*;

#[test]
fn a_huge_table_header_is_drawn_once() {
    let (columns, rule) = ("a long name|".repeat(12), "-|".repeat(13));
    let table =
        format!("|{}end|{columns}\n|{rule}\n{}", "head ".repeat(4000), "|1|2|\n".repeat(500));
    let drawn = play([text(&table)]).concat();
    assert!(drawn.len() < 4 * table.len(), "{}", drawn.len());
    assert_eq!((drawn.matches("end: 1").count(), drawn.matches("name: 2").count()), (1, 500));
}

#[test]
fn erasing_the_start_of_a_long_line_again_and_again() {
    let output = "x".repeat(300_000) + "left" + &"\ry\x1b[1K".repeat(300_000);
    assert_eq!(draw([shell("make", &output)])[1..], ["    left"]);
}

#[test]
fn many_images_inside_each_other() {
    let drawn = play([text(&("![a".repeat(20_000) + &"](b)".repeat(20_000)))]).concat();
    assert_eq!(drawn.matches("[image]").count(), 20_000);
}

#[test]
fn many_lines_inside_many_quotes() {
    let rows = play([text(&("> ".repeat(50_000) + &"word\n".repeat(50_000)))]);
    assert_eq!(rows.concat().matches("word").count(), 50_000);
}

#[test]
fn many_blank_chunks_of_text() {
    let chunks = std::iter::repeat_n(" \n", 100_000).chain(["Done."]);
    assert_eq!(play(chunks.map(text)), ["Done."]);
}

#[test]
fn many_calls_behind_one_that_waits_in_a_large_subagent() {
    let job = |number: usize| Call::new(number.to_string()).name("Shell").status(Status::Succeeded);
    let mut transcript = Transcript::new();
    (0..20_000).for_each(|number| transcript.apply(within(job(number))));
    transcript.apply(within(job(20_000).status(Status::Waiting)));
    for number in 0..20_000 {
        transcript.apply(Event::Notice("Meanwhile.".into()));
        transcript.apply(job(number));
    }
    assert!(transcript.take_settled().is_empty());
    transcript.apply(within(job(20_000)));
    assert_eq!(transcript.take_settled().len(), 40_000);
}

#[test]
fn a_diff_is_fetched_once_while_it_is_live_and_is_not_held_afterwards() {
    for in_subagent in [false, true] {
        let fetches = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&fetches);
        let new = Body::lazy(move || {
            counter.fetch_add(1, Relaxed);
            "new\n".to_owned()
        });
        let call = tool("Edit", "a.rs").diff(Diff::between("a.rs", "old\n", new));
        let events = if in_subagent {
            vec![within(call), within(text("Done.")), agent(Status::Succeeded)]
        } else {
            vec![call.status(Status::Waiting).into()]
        };
        let mut transcript = fed(events);
        for _ in 0..3 {
            assert!(live(&transcript, 40).concat().contains("+ new"));
            transcript.apply(Event::Thought("Hm.".into()));
        }
        assert_eq!(fetches.load(Relaxed), 1);

        if !in_subagent {
            transcript.apply(Call::new("Edit a.rs").status(Status::Succeeded));
            assert!(live(&transcript, 40).concat().contains("+ new"));
        }
        transcript.finish();
        let block = &transcript.take_settled()[0];
        assert_eq!(Layout::new(WIDTH).block(block), Layout::new(WIDTH).block(block));
        assert_eq!(fetches.load(Relaxed), 3);
    }
}

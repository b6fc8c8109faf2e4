//! Input that is easy to draw in quadratic time or room. Nothing is timed: at these sizes a
//! quadratic pass takes minutes where a linear one takes a moment.

use toolfold_core::{Call, Event, Status, Transcript};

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

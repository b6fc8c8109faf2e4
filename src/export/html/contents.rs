//! The links to each turn, failure and file.

use maud::{Markup, html};
use toolfold_core::{
    Row, Style,
    internal::{
        Report,
        export::{Anchor, NumberedBlock, Outliner},
    },
};

use super::styled::Styled;
use crate::export::turns;

/// A longer list is closed at first.
const MOST_OPEN: usize = 12;

/// `blocks` are those of one turn.
pub fn turn_id(blocks: &[NumberedBlock]) -> String {
    format!("turn-{}", blocks.first().map_or(0, |kept| kept.block.turn()))
}

pub fn of(report: &Report, outliner: &mut Outliner) -> Markup {
    let turn = |(title, blocks): (String, &[NumberedBlock])| {
        let prompt = blocks.iter().rev().find_map(|kept| outliner.prompt_line(&kept.block));
        let number = if prompt.is_some() && blocks[0].block.turn() <= report.turns.max(1) {
            blocks[0].block.turn().to_string()
        } else {
            String::new()
        };
        let mut row = Row::styled(&format!("{number} "), Style::DIM);
        row.push(prompt.as_ref().unwrap_or(&title), Style::PLAIN);
        (turn_id(blocks), row)
    };
    let turns: Vec<_> = turns(report).map(turn).collect();
    let failures = report.blocks.iter().flat_map(|kept| outliner.failures(kept));
    let failures = failures.filter_map(|mut heading| {
        heading.lead.push(&format!(" {}", heading.subject), Style::PLAIN);
        Some((heading.anchor?.to_string(), heading.lead))
    });
    let failures: Vec<_> = failures.collect();
    let files = report.net_files().map(|(at, file)| {
        let path = outliner.masked(Row::styled(&file.path, Style::PLAIN));
        let (folder, name) = path.text().rsplit_once('/').unwrap_or(("", path.text()));
        let mut row = Row::styled(name, Style::PLAIN);
        row.push(&format!(" {folder}"), Style::DIM);
        (Anchor::File(at).to_string(), row)
    });
    let files: Vec<_> = files.collect();
    html! {
        nav id="contents" aria-label="Contents" {
            p { a href="#summary" { "Summary" } " · " a href="#changes" { "Net change" } }
            (list("Turns", &turns, true))
            (list("Failures", &failures, failures.len() <= MOST_OPEN))
            (list("Files", &files, files.len() <= MOST_OPEN))
        }
    }
}

fn list(title: &str, links: &[(String, Row)], is_open: bool) -> Markup {
    html! {
        @if !links.is_empty() {
            details open[is_open] {
                summary { b { (title) } " " (links.len()) }
                ul { @for (id, row) in links { li { a href={ "#" (id) } { (Styled::new(row)) } } } }
            }
        }
    }
}

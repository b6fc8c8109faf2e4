//! The links to each file, turn and failure.

use maud::{Markup, html};
use toolfold_core::{
    Row, Style,
    internal::{
        Report,
        export::{Anchor, NumberedBlock, Outliner},
    },
};

use super::{ids, nodes::HtmlPage, styled::Styled};
use crate::export::turns;

/// A longer list is closed at first.
const MOST_OPEN: usize = 20;
/// Each turn that can be marked costs the browser a rule.
const MOST_MARKED_TURNS: usize = 1000;

pub struct TurnEntry<'a> {
    pub id: String,
    pub title: String,
    /// The beginning of its prompt.
    pub prompt: Option<String>,
    pub blocks: &'a [NumberedBlock],
}

pub fn turn_entries<'a>(report: &'a Report, outliner: &mut Outliner) -> Vec<TurnEntry<'a>> {
    let entry = |(title, blocks): (String, &'a [NumberedBlock])| {
        let prompt = blocks.iter().rev().find_map(|kept| outliner.prompt_line(&kept.block));
        TurnEntry { id: ids::of_turn(blocks), title, prompt, blocks }
    };
    turns(report).map(entry).collect()
}

/// The rules that mark the link to the turn that was jumped to.
pub fn marking_rules(turns: &[TurnEntry]) -> String {
    let rule = |TurnEntry { id, .. }: &TurnEntry| {
        format!("body:has(>main>*>*>#{id}:target) nav [href=\"#{id}\"]{{--mark:var(--here)}}\n")
    };
    turns.iter().take(MOST_MARKED_TURNS).map(rule).collect()
}

impl HtmlPage<'_> {
    pub fn contents(&mut self, report: &Report, turns: &[TurnEntry]) {
        let Self { outliner, ids, .. } = self;
        let turn = |turn: &TurnEntry| {
            let number = turn.prompt.as_ref().and(turn.title.strip_prefix("Turn "));
            let mut row = Row::styled(&format!("{} ", number.unwrap_or_default()), Style::DIM);
            row.push(turn.prompt.as_ref().unwrap_or(&turn.title), Style::PLAIN);
            (turn.id.clone(), row)
        };
        let turns: Vec<_> = turns.iter().map(turn).collect();
        let failures = report.blocks.iter().flat_map(|kept| outliner.failures(kept));
        let failures = failures.filter_map(|mut heading| {
            heading.lead.push(&format!(" {}", heading.subject), Style::PLAIN);
            Some((ids.get(heading.anchor?), heading.lead))
        });
        let failures: Vec<_> = failures.collect();
        let files = report.net_files().map(|(at, file)| {
            let path = outliner.masked(Row::styled(&file.path, Style::PLAIN));
            let (folder, name) = path.text().rsplit_once('/').unwrap_or(("", path.text()));
            let mut row = Row::styled(name, Style::PLAIN);
            row.push(&format!(" {folder}"), Style::DIM);
            (ids.get(Anchor::File(at)), row)
        });
        let files: Vec<_> = files.collect();
        self.add(html! {
            nav id="contents" aria-label="Contents" {
                p {
                    a href="#summary" { "Summary" } " "
                    a href="#changes" { "Net change" } " "
                    a href="#turns" { "Conversation" }
                }
                (list("Files", &files, files.len() <= MOST_OPEN))
                (list("Failures", &failures, false))
                (list("Turns", &turns, true))
            }
        });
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

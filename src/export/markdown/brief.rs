//! The summary, the prompts and the last answer, short enough for a comment on GitHub.
//!
//! Escapes can make a text five times as long, so each part is measured as it is written.

use toolfold_core::{
    BlockKind, Layout, Row, Style,
    internal::{
        Report,
        export::{Heading, Listing, Mask, Node, Outliner},
    },
};

use super::{MarkdownWriter, joined};
use crate::export::{WIDTH, summary_with_title};

/// GitHub takes 65,536 characters. The rest is room for words of one's own, and for the escapes of
/// workflow commands.
const MOST_BYTES: usize = 60_000;
/// The prompts get what these two leave.
const MOST_SUMMARY_BYTES: usize = 16_000;
const MOST_ANSWER_BYTES: usize = 20_000;
const MOST_ENTRIES: usize = 200;
/// What is left of a path that is far longer.
const SUBJECT_BYTES: usize = 200;
/// With all its escapes, it leaves room for the others.
const FIRST_PROMPT_BYTES: usize = 1800;
/// Later prompts are cut to the first of these, or down to the second before any is left out.
const MOST_PROMPT_BYTES: usize = 4000;
const LEAST_PROMPT_BYTES: usize = 250;
/// More later prompts than this stand in a part that opens.
const MOST_OPEN_PROMPTS: usize = 5;

/// The report must have kept its blocks.
pub fn text(report: &Report, mask: &mut dyn Mask) -> String {
    let mut outliner = Outliner::new(Layout::new(WIDTH), mask);
    let mut summary = summary_with_title(report, &mut outliner);
    let answer = outliner.last_answer(report);
    if answer.is_some() {
        summary.pop();
    }
    let summary = fitted(MOST_SUMMARY_BYTES, MOST_ENTRIES, |page, entries| {
        summary.iter_mut().for_each(|node| shorten_section(node, entries));
        page.nodes(&summary);
    });
    let answer = fitted(MOST_ANSWER_BYTES, MOST_ANSWER_BYTES, |page, bytes| {
        if let Some((title, answer)) = &answer {
            page.section(title);
            page.answer(answer, bytes);
        }
    });
    let prompts = prompts(report, &mut outliner);
    let prompts = prompts_within(&prompts, MOST_BYTES.saturating_sub(summary.len() + answer.len()));
    let parts = [summary, prompts, answer].into_iter().filter(|part| !part.is_empty());
    parts.collect::<Vec<_>>().join("\n")
}

/// What `write` writes for `size`, or for less until it fits `room`.
fn fitted(
    room: usize,
    mut size: usize,
    mut write: impl FnMut(&mut MarkdownWriter, usize),
) -> String {
    loop {
        let text = written(|page| write(page, size));
        if text.len() <= room || size == 0 {
            return text;
        }
        size = size * 3 / 4;
    }
}

fn written(write: impl FnOnce(&mut MarkdownWriter)) -> String {
    let mut page = MarkdownWriter::default();
    write(&mut page);
    page.end_line();
    page.text
}

/// Leaves a section so many entries in view, and so many that open. The words for those still count all.
fn shorten_section(node: &mut Node, most: usize) {
    // One endless path must not take the room of all entries.
    if let Node::Entry(Heading { subject, .. }, _) = node
        && subject.len() > 2 * SUBJECT_BYTES
    {
        subject.replace_range(..subject.ceil_char_boundary(subject.len() - SUBJECT_BYTES), "…");
    }
    let (Node::Section(_, entries) | Node::More(_, entries)) = node else { return };
    entries.iter_mut().for_each(|entry| shorten_section(entry, most));
    if entries.len() > most {
        entries.truncate(most);
        entries.push(Node::Remark(vec![Row::styled("The rest is left out.", Style::ITALIC)]));
    }
}

/// Each with its turn.
fn prompts(report: &Report, outliner: &mut Outliner) -> Vec<(usize, String)> {
    let mut prompts = Vec::new();
    for kept in &report.blocks {
        if matches!(kept.block.kind(), BlockKind::Prompt | BlockKind::Interjection)
            && let [Node::Prompt(listing)] = &outliner.block(kept)[..]
        {
            prompts.push((kept.block.turn(), whole(listing)));
        }
    }
    prompts
}

/// All prompts if they can be cut to fit, or else the first, which sets the task, and the latest.
fn prompts_within(prompts: &[(usize, String)], room: usize) -> String {
    let Some((first_turn, _)) = prompts.first() else { return String::new() };
    // Something like `/clear` can stand before the task.
    let opening = prompts.iter().take(2).take_while(|(turn, _)| turn == first_turn).count();
    let (first, later) = prompts.split_at(opening);
    let write = |page: &mut MarkdownWriter, latest: usize, bytes: usize| {
        page.section("Prompts");
        first.iter().for_each(|prompt| page.numbered_prompt(prompt, bytes.max(FIRST_PROMPT_BYTES)));
        let (left_out, latest) = later.split_at(later.len() - latest);
        if !left_out.is_empty() {
            page.begin_block();
            page.markup(&format!("*Prompts that are left out here: {}*", left_out.len()));
        }
        let all = |page: &mut MarkdownWriter| {
            latest.iter().for_each(|prompt| page.numbered_prompt(prompt, bytes))
        };
        if latest.len() > MOST_OPEN_PROMPTS {
            page.details(&format!("{} more prompts", latest.len()), all);
        } else {
            all(page);
        }
    };
    let sizes = std::iter::successors(Some(MOST_PROMPT_BYTES), |bytes| Some(bytes / 2));
    let mut all = sizes
        .take_while(|bytes| *bytes >= LEAST_PROMPT_BYTES)
        .map(|bytes| written(|page| write(page, later.len(), bytes)));
    all.find(|text| text.len() <= room).unwrap_or_else(|| {
        fitted(room, later.len(), |page, latest| write(page, latest, LEAST_PROMPT_BYTES))
    })
}

fn whole(listing: &Listing) -> String {
    joined(listing.lines(), false).collect::<Vec<_>>().join("\n")
}

impl MarkdownWriter {
    fn section(&mut self, title: &str) {
        self.markup(&format!("## {title}"));
        self.begin_block();
    }

    fn numbered_prompt(&mut self, (turn, text): &(usize, String), bytes: usize) {
        self.begin_block();
        self.markup(&format!("**Turn {turn}**"));
        self.begin_block();
        self.quoted(|page| page.cut(text, bytes, |page, start| page.verbatim(start.lines())));
    }

    fn answer(&mut self, answer: &Node, bytes: usize) {
        match answer {
            Node::Prose(text) => self.cut(text, bytes, Self::message),
            Node::Listing(listing) => {
                self.cut(&whole(listing), bytes, |page, start| page.verbatim(start.lines()))
            }
            _ => {}
        }
    }

    /// Has `write` write at most the first `bytes` of `text`, up to a word's end, and says if there is more.
    fn cut(&mut self, text: &str, bytes: usize, write: impl FnOnce(&mut Self, &str)) {
        if text.len() <= bytes {
            return write(self, text);
        }
        let start = &text[..text.floor_char_boundary(bytes)];
        let word_end = start.rfind([' ', '\n']).filter(|end| *end > bytes / 2);
        let (start, rest) = text.split_at(word_end.unwrap_or(start.len()));
        write(self, start);
        self.begin_block();
        self.markup(&format!("*… and {} more characters*", rest.chars().count()));
    }
}

//! An outline as GitHub's Markdown.

pub mod brief;
mod message;
mod writer;

use std::io::{self, Write};

use toolfold_core::{
    Layout, Row, Style,
    internal::{
        Report,
        export::{Heading, Listing, ListingLine, Mask, Node, Outliner},
    },
};

use self::writer::MarkdownWriter;
use super::{WIDTH, pass_on, summary_with_title, turns};

/// A group's rows. A comment is read among others, so less is in view than in a terminal.
const ROWS: usize = 40;

pub fn write(report: &Report, mask: &mut dyn Mask, out: &mut dyn Write) -> io::Result<()> {
    let layout = Layout::new(WIDTH).max_rows(ROWS).changed_words(false);
    let (mut outliner, mut page) = (Outliner::new(layout, mask), MarkdownWriter::default());
    page.nodes(&summary_with_title(report, &mut outliner));
    for (title, blocks) in turns(report) {
        page.begin_block();
        page.markup(&format!("## {title}"));
        for kept in blocks {
            page.nodes(&outliner.block(kept));
            page.end_line();
            pass_on(&mut page.text, out)?;
        }
    }
    page.end_line();
    out.write_all(page.text.as_bytes())
}

impl MarkdownWriter {
    fn nodes(&mut self, nodes: &[Node]) {
        let mut follows_entry = false;
        for node in nodes {
            if follows_entry && matches!(node, Node::Entry(..)) {
                self.end_line();
            } else {
                self.begin_block();
            }
            follows_entry = matches!(node, Node::Entry(..));
            self.node(node);
        }
    }

    fn node(&mut self, node: &Node) {
        match node {
            Node::Title(title) => {
                self.markup("# ");
                self.words(title);
            }
            Node::Prompt(listing) => self.quoted(|page| page.prompt(listing)),
            Node::Prose(text) => self.message(text),
            Node::Remark(rows) | Node::Recap(rows) | Node::Error(rows) | Node::Checklist(rows) => {
                for row in rows {
                    self.break_line();
                    self.row(row);
                }
            }
            Node::Call(heading, inner) => {
                self.heading(heading);
                if inner.iter().any(|node| matches!(node, Node::Call(..) | Node::Prose(_))) {
                    self.begin_block();
                    self.quoted(|page| page.nodes(inner));
                } else {
                    self.nodes(inner);
                }
            }
            Node::Script(listing) => self.listing(listing, "sh"),
            Node::Listing(listing) => {
                self.listing(listing, if listing.is_diff() { "diff" } else { "text" })
            }
            Node::More(words, inner) => self.details(words, |page| page.nodes(inner)),
            Node::File(heading) => self.heading(heading),
            Node::Section(heading, inner) => {
                let mut row = heading.lead.clone();
                row.push(if row.text().is_empty() { "" } else { " " }, Style::PLAIN);
                row.push(&heading.subject, Style::BOLD);
                row.push(" ", Style::PLAIN);
                row.append(&heading.joined_notes());
                self.row(&row);
                if let [Node::Prose(_) | Node::Listing(_)] = inner[..] {
                    self.begin_block();
                    self.quoted(|page| page.nodes(inner));
                } else {
                    self.nodes(inner);
                }
            }
            Node::Entry(heading, below) => {
                self.open("- ");
                if heading.anchor.is_some() {
                    self.heading(heading);
                } else {
                    self.words(&format!("{} {}", heading.lead, heading.subject));
                }
                if let Some(below) = below {
                    self.break_line();
                    self.words(below.text());
                }
                self.close();
            }
        }
    }

    fn heading(&mut self, Heading { lead, subject, notes, .. }: &Heading) {
        self.row(lead);
        if !subject.is_empty() {
            self.words(" ");
            self.code(subject);
        }
        for (at, note) in notes.iter().enumerate() {
            self.words(if at == 0 { " " } else { " · " });
            self.words(note.text());
        }
    }

    /// Of the styles, only bold and italics are left.
    fn row(&mut self, row: &Row) {
        let mark = |style: Style| match style {
            _ if style.contains(Style::BOLD) => "**",
            _ if style.contains(Style::ITALIC) => "*",
            _ => "",
        };
        let mut runs: Vec<(String, &str)> = Vec::new();
        for (text, style) in row.spans() {
            match runs.last_mut() {
                Some(last) if last.1 == mark(style) || text.trim().is_empty() => last.0 += text,
                _ => runs.push((text.to_owned(), mark(style))),
            }
        }
        for (text, mark) in runs {
            let words = text.trim();
            if mark.is_empty() || words.is_empty() {
                self.words(&text);
                continue;
            }
            self.words(&text[..text.len() - text.trim_start().len()]);
            self.markup(mark);
            self.words(words);
            self.markup(mark);
            self.words(&text[text.trim_end().len()..]);
        }
    }

    fn prompt(&mut self, listing: &Listing) {
        self.stretches(listing, |page, lines| page.verbatim(joined(lines, false)));
    }

    /// Lines of plain text, with their breaks and indents.
    fn verbatim(&mut self, lines: impl Iterator<Item = impl AsRef<str>>) {
        self.begin_block();
        for line in lines {
            let line = line.as_ref();
            if line.trim().is_empty() {
                self.begin_block();
            } else {
                self.break_line();
                self.markup(&"&nbsp;".repeat(line.len() - line.trim_start_matches(' ').len()));
                self.words(line.trim_start_matches(' '));
            }
        }
    }

    fn listing(&mut self, listing: &Listing, language: &str) {
        let mut header = listing.header().filter(|header| *header != "@@").map(str::to_owned);
        self.stretches(listing, |page, lines| {
            let lines = header.take().into_iter().chain(joined(lines, listing.is_diff()));
            page.fence(language, &lines.collect::<Vec<_>>());
        });
    }

    /// What is cut stands in its place, inside `<details>`.
    fn stretches(&mut self, listing: &Listing, mut write: impl FnMut(&mut Self, &[ListingLine])) {
        for stretch in listing.stretches() {
            match stretch.marker {
                Some(words) => self.details(words, |page| write(page, stretch.lines)),
                None => write(self, stretch.lines),
            }
        }
    }
}

/// The texts of whole lines, from their parts.
fn joined(lines: &[ListingLine], has_signs: bool) -> impl Iterator<Item = String> {
    lines.split_inclusive(|line| !line.row.runs_on()).map(move |parts| {
        let sign = Some(parts[0].sign).filter(|sign| has_signs && *sign != '@');
        let mut text = String::from_iter(sign);
        text.extend(parts.iter().map(|part| part.row.text()));
        text
    })
}

//! The nodes of a report's summary, and of its net change.

use super::{Heading, Node, Outliner, Place, call, reads};
use crate::{
    Call, Row, Style,
    digest::{
        Lead,
        report::{Link, Report},
    },
    model::{
        block::Content,
        summary::{Entry, Line},
    },
};

/// How many entries of a section are in view, and how many lines of the last answer.
const MOST_ENTRIES: usize = 12;
const ANSWER_LINES: usize = 8;
/// Well under what a report keeps, whose own cut may have halved a secret.
const MOST_CAUSE_CELLS: usize = 200;

impl Outliner<'_> {
    /// The summary. The report must have kept its blocks.
    pub fn summary(&mut self, report: &Report) -> Vec<Node> {
        let mut nodes = Vec::new();
        for part in report.summary(&self.endless, None) {
            let Content::Entry(entry) = part.block.content else { continue };
            let (place, call) = match &part.lead {
                Some(Lead::File(at)) => (Some(Place::File(*at)), None),
                Some(Lead::Conversation(link)) => follow(report, link),
                None => (None, None),
            };
            let node = match *entry {
                Entry::Line(line) if nodes.is_empty() && report.title.is_some() => {
                    Node::Title(self.title(report, line.subject.text()))
                }
                Entry::Line(line) if line.subject.spans().any(|span| span.1 == Style::BOLD) => {
                    let (heading, below) = self.entry(line, place);
                    let below = below.map(|row| Node::Remark(vec![row]));
                    nodes.push(Node::Section(heading, Vec::from_iter(below)));
                    continue;
                }
                Entry::Line(line) => {
                    let (heading, below) = self.entry(line, place);
                    let mixed = call.filter(|call| reads::has_mixed_output(call));
                    let is_safe = |cause: &Row| {
                        mixed.is_none_or(|call| reads::is_complaint(call, cause.text()))
                    };
                    Node::Entry(heading, below.filter(is_safe))
                }
                Entry::Phrases(phrases) => {
                    let text = phrases.join(&format!(" {} ", self.layout.glyphs.dot));
                    Node::Remark(vec![self.masked(Row::styled(&text, Style::DIM))])
                }
                Entry::Markdown(start, _) => {
                    // The report has cut it, perhaps in the middle of a secret.
                    let mut texts = report.blocks.iter().rev().map(|kept| &kept.block.content);
                    let whole = texts.find_map(|content| match content {
                        Content::Prose(text) => Some(text),
                        _ => None,
                    });
                    match self.split_prose(whole.unwrap_or(&start), ANSWER_LINES) {
                        (Node::Prose(first), rest) if !rest.is_empty() => {
                            Node::Prose(first + self.layout.glyphs.ellipsis)
                        }
                        (whole, _) => whole,
                    }
                }
            };
            match nodes.last_mut() {
                Some(Node::Section(_, entries)) => entries.push(node),
                _ => nodes.push(node),
            }
        }
        for node in &mut nodes {
            if let Node::Section(_, entries) = node
                && entries.len() > MOST_ENTRIES + 1
            {
                let rest = entries.split_off(MOST_ENTRIES);
                entries.push(Node::More(format!("{} more", rest.len()), rest));
            }
        }
        nodes
    }

    /// The report's title, on one line.
    pub fn title(&mut self, report: &Report, title: &str) -> String {
        // If it is the start of a prompt, that may end in the middle of a secret.
        let words: Vec<&str> = title.split_whitespace().collect();
        let mut contents = report.blocks.iter().map(|kept| &kept.block.content);
        let prompt = contents.find_map(|content| {
            let Content::Prompt(text) = content else { return None };
            let start: Vec<&str> = text.split_whitespace().take(words.len()).collect();
            let is_cut = start != words && start.join(" ").starts_with(title);
            is_cut.then_some(text.as_str())
        });
        self.one_line(prompt.unwrap_or(title))
    }

    /// The net change of the report's file with this index, and where its last edit is.
    pub fn net_change(&mut self, report: &Report, at: usize) -> (Vec<Node>, Option<Place>) {
        let file = &report.files[at];
        let last_edit = file.link.as_ref().and_then(|link| follow(report, link).0);
        // What something else wrote into the file is no more the agent's than what it only read.
        let contents = if file.changed_between {
            let why = crate::digest::report::Lack::Continuity;
            vec![Content::Notice(format!("No net change for {}: {why}", file.path))]
        } else {
            file.contents()
        };
        self.block = None;
        let blocks = contents.into_iter().map(|content| crate::Block { content, gap: false });
        (blocks.flat_map(|block| self.nodes(&block)).collect(), last_edit)
    }

    fn entry(&mut self, line: Line, place: Option<Place>) -> (Heading, Option<Row>) {
        let Line { mut lead, subject, notes: all, below, .. } = line;
        lead.trim_end();
        let mut notes = Row::new();
        for note in all.iter().filter(|note| !note.is_empty()) {
            notes.push(if notes.is_empty() { "" } else { "  " }, Style::PLAIN);
            notes.append(note);
        }
        // A path keeps its end, and its spaces.
        let subject = if line.keeps_end {
            self.masked(subject).text().to_owned()
        } else {
            self.one_line(subject.text())
        };
        let below = below.map(|row| {
            let mut row = self.masked(Row::styled(row.text().trim(), Style::PLAIN));
            row.truncate(MOST_CAUSE_CELLS, self.layout.glyphs.ellipsis);
            row
        });
        (Heading { lead: self.masked(lead), subject, notes, place }, below)
    }
}

/// Where a link leads: to its call, or to its block if the call has no heading.
fn follow<'a>(report: &'a Report, link: &Link) -> (Option<Place>, Option<&'a Call>) {
    let before = report.blocks.partition_point(|kept| kept.index <= link.block);
    let Some(kept) = report.blocks[..before].last() else { return (None, None) };
    let calls = call::with_headings(&kept.block);
    match calls.iter().rposition(|call| call.id == link.call) {
        Some(at) => (Some(Place::Call(kept.index, at)), Some(calls[at])),
        None => (Some(Place::Block(kept.index)), None),
    }
}

//! The nodes of a report's summary.

use super::{Anchor, Heading, Node, Outliner, call};
use crate::{
    Row, Style,
    digest::{
        numbered::NumberedBlock,
        report::{Link, Report},
    },
    model::summary::SummaryLine,
    render::report::{LinkTarget, sections::LinkedLine},
    rules::sharing::Sharing,
};

/// How many entries of a section are in view, and how many lines of the last answer.
const MOST_ENTRIES: usize = 12;
const ANSWER_LINES: usize = 8;
const MOST_CAUSE_CELLS: usize = 200;

impl Outliner<'_> {
    /// The summary. The report must have kept its blocks.
    pub fn summary(&mut self, report: &Report) -> Vec<Node> {
        let mut nodes = Vec::from_iter(self.title(report).map(Node::Title));
        for phrases in report.header(&self.endless.clone()) {
            let text = phrases.join(&format!(" {} ", self.layout.glyphs.dot));
            nodes.push(Node::Remark(vec![self.masked(Row::styled(&text, Style::DIM))]));
        }
        for section in report.sections(&self.endless) {
            let entries = section.entries.into_iter().map(|entry| self.entry(report, entry));
            let mut entries: Vec<_> =
                entries.map(|(heading, below)| Node::Entry(heading, below)).collect();
            if entries.len() > MOST_ENTRIES + 1 {
                let rest = entries.split_off(MOST_ENTRIES);
                entries.push(Node::More(format!("{} more", rest.len()), rest));
            }
            let footers = section.footers.into_iter().map(|footer| self.entry(report, footer));
            entries.extend(
                footers.map(|(heading, below)| {
                    Node::Entry(Heading { anchor: None, ..heading }, below)
                }),
            );
            nodes.push(Node::Section(self.entry(report, (section.heading, None)).0, entries));
        }
        nodes.extend(
            report.other_mishaps().map(|count| Node::Remark(vec![Row::styled(&count, Style::DIM)])),
        );
        if let Some((text, link)) = &report.answer {
            let target = Some(LinkTarget::Conversation(link.clone()));
            let start = match self.split_prose(text, ANSWER_LINES) {
                (Node::Prose(first), rest) if !rest.is_empty() => {
                    Node::Prose(first + self.layout.glyphs.ellipsis)
                }
                (whole, _) => whole,
            };
            nodes.push(Node::Section(
                self.entry(report, (report.answer_heading(), target)).0,
                vec![start],
            ));
        }
        nodes
    }

    /// The report's title, on one line.
    pub fn title(&mut self, report: &Report) -> Option<String> {
        Some(self.one_line(report.title.as_ref()?))
    }

    /// The whole of the agent's last message, and what to call it. A summary ends with its beginning.
    pub fn last_answer(&mut self, report: &Report) -> Option<(String, Node)> {
        let (text, _) = report.answer.as_ref()?;
        Some((report.answer_heading().subject.text().to_owned(), self.prose(text)))
    }

    pub(super) fn entry(
        &mut self,
        report: &Report,
        (line, target): LinkedLine,
    ) -> (Heading, Option<Row>) {
        let is_cause_shared = match (&target, &line.below) {
            (Some(LinkTarget::Conversation(link)), Some(cause)) => is_shared(report, link, cause),
            _ => true,
        };
        let anchor = match target {
            Some(LinkTarget::File(at)) => Some(Anchor::File(at)),
            Some(LinkTarget::Conversation(link)) => follow(report, &link),
            None => None,
        };
        let SummaryLine { mut lead, subject, keeps_end, notes, below } = line;
        lead.trim_end();
        // A path keeps its end, and its spaces.
        let subject = if keeps_end {
            self.masked(subject).text().to_owned()
        } else {
            self.one_line(subject.text())
        };
        let below = below.map(|row| {
            if !is_cause_shared {
                return Row::styled(
                    "Its cause is left out: the output may hold a file",
                    Style::DIM,
                );
            }
            let mut row = self.masked(row);
            row.truncate(MOST_CAUSE_CELLS, self.layout.glyphs.ellipsis);
            row
        });
        (Heading { lead: self.masked(lead), subject, notes, anchor }, below)
    }
}

/// Whether a line of the output of the failed command at `link` may be shared.
fn is_shared(report: &Report, link: &Link, line: &Row) -> bool {
    let here = report.attention.iter().filter(|attention| attention.link.as_ref() == Some(link));
    let mut scripts = here.filter_map(|attention| attention.command.as_deref());
    scripts.all(|script| Sharing::of_script(script, true).allows(line.text()))
}

/// Where a link leads: to its call, or to its block if the call has no heading.
pub(super) fn follow(report: &Report, link: &Link) -> Option<Anchor> {
    let before = report.blocks.partition_point(|numbered| numbered.index <= link.block);
    let NumberedBlock { block, index, .. } = report.blocks[..before].last()?;
    let call = call::with_headings(block).iter().rposition(|call| call.id == link.call);
    Some(call.map_or(Anchor::Block(*index), |at| Anchor::Call(*index, at)))
}

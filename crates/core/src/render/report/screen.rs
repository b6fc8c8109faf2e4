//! A summary as one screen: a header, then sections that share the rows.

use super::{
    LinkTarget, ReportPart,
    sections::{LinkedLine, Section, first_words},
};
use crate::{
    Color, Layout, Row, Style,
    digest::report::Report,
    model::summary::{SummaryItem, SummaryLine},
};

const MOST_ANSWER_ROWS: usize = 8;
/// More of an answer than this cannot fit those rows.
const MOST_ANSWER_BYTES: usize = 4000;

impl Report {
    /// The title, and the phrases under it.
    pub(super) fn title_parts(&self, layout: &Layout) -> Vec<ReportPart> {
        let title = self.title.as_ref().map(|title| {
            SummaryItem::Line(SummaryLine {
                lead: Row::styled("> ", Style::BOLD.fg(Color::CYAN)),
                subject: Row::styled(&first_words(title), Style::BOLD),
                ..SummaryLine::default()
            })
        });
        let header = title.into_iter().chain(self.header(layout).map(SummaryItem::Phrases));
        header.map(|item| ReportPart::new(item, None)).collect()
    }

    /// The summary, in `height` rows if that leaves one for each section. Without a height,
    /// nothing is left out.
    pub fn summary(&self, layout: &Layout, height: Option<usize>) -> Vec<ReportPart> {
        let height = height.unwrap_or(usize::MAX);
        let mut parts = self.title_parts(layout);
        let part = |(line, target)| ReportPart::line(line, target);
        let mishaps = Vec::from_iter(
            self.other_mishaps()
                .map(|count| ReportPart::new(SummaryItem::Phrases(vec![count]), None)),
        );
        let sections = self.sections(layout);
        let answer = |rows| {
            let (text, link) = self.answer.as_ref()?;
            let text = text[..text.ceil_char_boundary(MOST_ANSWER_BYTES)].to_owned();
            let target = LinkTarget::Conversation(link.clone());
            Some(ReportPart::new(SummaryItem::Markdown(text, rows), Some(target)))
        };
        let rows = |parts: &[ReportPart]| {
            parts.iter().map(|part| layout.block(&part.block).len()).sum::<usize>()
        };
        let answers = usize::from(self.answer.is_some());
        let headings = rows(&mishaps)
            + sections.iter().map(|section| 1 + section.footers.len()).sum::<usize>()
            + answers;
        let least = headings
            + answers
            + sections
                .iter()
                .map(|section| section.entries.first().map_or(0, entry_rows))
                .sum::<usize>();
        // On a small screen the empty rows go first, and then the header from its end.
        let gaps = sections.len() + usize::from(!mishaps.is_empty()) + answers;
        let gap = rows(&parts) + least + 2 * gaps <= height;
        while parts.len() > 1 && rows(&parts) + least > height {
            parts.pop();
        }
        let fixed = rows(&parts) + headings + if gap { gaps } else { 0 };
        let answer_needs = rows(answer(MOST_ANSWER_ROWS).as_slice());
        let (shares, answer_rows) = share(&sections, answer_needs, height.saturating_sub(fixed));

        let mut set_off = |mut more: Vec<ReportPart>| {
            more.iter_mut().take(1).for_each(|first| first.block.gap = gap);
            parts.extend(more);
        };
        for (Section { mut heading, mut entries, footers, .. }, shown) in
            sections.into_iter().zip(shares)
        {
            if shown < entries.len() {
                let note = format!("{} not shown", entries.len() - shown);
                heading.notes.push(Row::styled(&note, Style::DIM));
            }
            entries.truncate(shown);
            set_off(
                [(heading, None)].into_iter().chain(entries).chain(footers).map(part).collect(),
            );
        }
        set_off(mishaps);
        if answer_rows > 0
            && let Some(answer) = answer(answer_rows)
        {
            set_off(vec![ReportPart::line(self.answer_heading(), answer.target.clone()), answer]);
        }
        parts
    }
}

/// Hands out `rows` in rounds, so that no section starves another. Returns how many entries each
/// section gets, and the answer's rows.
fn share(sections: &[Section], answer_needs: usize, mut rows: usize) -> (Vec<usize>, usize) {
    let (mut shares, mut answer) = (vec![0; sections.len()], 0);
    loop {
        let before = rows;
        for (section, shown) in sections.iter().zip(&mut shares) {
            // The first round gives each section one entry.
            let pace = if *shown == 0 { 1 } else { section.pace };
            for entry in section.entries[*shown..].iter().take(pace) {
                let Some(left) = rows.checked_sub(entry_rows(entry)) else { break };
                (*shown, rows) = (*shown + 1, left);
            }
        }
        if answer < answer_needs && rows > 0 {
            (answer, rows) = (answer + 1, rows - 1);
        }
        if rows == before {
            return (shares, answer);
        }
    }
}

fn entry_rows((line, _): &LinkedLine) -> usize {
    1 + usize::from(line.below.is_some())
}

//! A table with one row for each turn and subagent.

use super::{
    LinkTarget, ReportPart,
    sections::{first_words, plural},
};
use crate::{
    Layout, Row, Style,
    digest::report::{Report, Stint},
    model::summary::SummaryLine,
};

/// Columns give way, from the cost to the files, before a prompt gets fewer cells than this,
/// or less than a quarter of the row.
const LEAST_PROMPT: usize = 16;
const MOST_ATTENTION: usize = 30;

impl Report {
    /// The [`turn_rows`](Self::turn_rows), each leading to its turn or subagent.
    pub fn turn_parts(&self, layout: &Layout) -> Vec<ReportPart> {
        let stints = self.by_turn.iter().flat_map(|turn| [turn].into_iter().chain(&turn.subagents));
        let part = |(subject, stint): (Row, &Stint)| {
            let line = SummaryLine { subject, ..SummaryLine::default() };
            ReportPart::line(line, Some(LinkTarget::Conversation(stint.link.clone())))
        };
        self.turn_rows(layout).into_iter().zip(stints).map(part).collect()
    }

    /// The digest must have kept the turns.
    pub fn turn_rows(&self, layout: &Layout) -> Vec<Row> {
        let stints: Vec<(&Stint, bool)> = (self.by_turn.iter())
            .flat_map(|turn| {
                [(turn, false)]
                    .into_iter()
                    .chain(turn.subagents.iter().map(|subagent| (subagent, true)))
            })
            .collect();
        let cells: Vec<[Row; 5]> =
            stints.iter().map(|(stint, _)| self.cells(layout, stint)).collect();
        let mut widths: [usize; 5] =
            std::array::from_fn(|at| cells.iter().map(|row| row[at].width()).max().unwrap_or(0));
        let digits = self.by_turn.last().map_or(0, |last| last.turn.to_string().len());
        let taken = |widths: &[usize; 5]| {
            digits
                + 2
                + widths.iter().filter(|width| **width > 0).map(|width| width + 2).sum::<usize>()
        };
        for column in [2, 1, 0, 3] {
            if taken(&widths) + LEAST_PROMPT.max(layout.width / 4) > layout.width {
                widths[column] = 0;
            }
        }
        let prompt = |(stint, is_subagent): &(&Stint, bool)| {
            let mut row = Row::styled(if *is_subagent { "  Agent " } else { "" }, Style::BOLD);
            row.push(&first_words(stint.prompt.as_deref().unwrap_or_default()), Style::PLAIN);
            layout.clone().width(layout.width.saturating_sub(taken(&widths))).fit(row)
        };
        let prompts: Vec<Row> = stints.iter().map(prompt).collect();
        let prompt_width = prompts.iter().map(Row::width).max().unwrap_or(0);
        let row =
            |(((stint, is_subagent), prompt), cells): ((&(&Stint, bool), &Row), &[Row; 5])| {
                let number = if *is_subagent { String::new() } else { stint.turn.to_string() };
                let mut row = Row::styled(&format!("{number:>digits$}  "), Style::DIM);
                row.append(prompt);
                row.pad(prompt_width - prompt.width());
                // Figures line up on the right, and what needs attention on the left.
                for (at, (cell, width)) in
                    cells.iter().zip(widths).enumerate().filter(|(_, (_, width))| *width > 0)
                {
                    row.pad(2 + if at + 1 < cells.len() { width - cell.width() } else { 0 });
                    row.append(cell);
                }
                row.trim_end();
                layout.fit(row)
            };
        stints.iter().zip(&prompts).zip(&cells).map(row).collect()
    }

    /// The time, the tokens, the cost, the files and what needs attention.
    fn cells(&self, layout: &Layout, stint: &Stint) -> [Row; 5] {
        let [time, _, cost] = stint.spent.parts().map(Option::unwrap_or_default);
        let tokens = stint.spent.usage.short_phrase();
        let files = if stint.files_changed > 0 {
            plural(stint.files_changed, "file")
        } else {
            String::new()
        };
        let mut attention = Row::new();
        if let Some(first) = stint.attention.first().and_then(|at| self.attention.get(*at)) {
            let (sign, style) = first.sign(layout);
            attention.push(sign, style);
            attention.push(&format!(" {}", first_words(&first.subject)), Style::PLAIN);
            attention.truncate(MOST_ATTENTION.min(layout.width / 3), layout.glyphs.ellipsis);
            if let more @ 1.. = stint.attention.len() - 1 {
                attention.push(&format!(" +{more}"), Style::DIM);
            }
        }
        let [time, tokens, cost, files] =
            [time, tokens, cost, files].map(|text| Row::styled(&text, Style::DIM));
        [time, tokens, cost, files, attention]
    }
}

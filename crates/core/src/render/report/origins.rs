//! The words for a traced file, and for where its hunks came from.

use super::sections::{plural, shortened};
use crate::{
    Layout, Role, Row, Style,
    digest::{
        report::ChangeKind,
        trail::{Origin, TracedFile, TracedHunk},
    },
    render::diff,
    text::escape,
};

/// Where a diff is from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DiffBase {
    /// It is the log's own net change.
    Log,
    /// It is Git's. The words say against what.
    Git(String),
}

impl DiffBase {
    fn unknown(&self) -> &'static str {
        match self {
            Self::Log => "by no edit in the log",
            Self::Git(_) => "not in this conversation",
        }
    }

    pub(super) fn origin(&self, layout: &Layout, origin: &Origin) -> Row {
        match origin {
            Origin::Edit(maker) => Row::styled(&turns(&[maker.turn]), layout.style(Role::Prompt)),
            Origin::Command(maker, command) => {
                let words =
                    format!("likely by {}, turn {}", shortened(layout, command), maker.turn);
                Row::styled(&words, layout.style(Role::Keyword))
            }
            Origin::Unknown => Row::styled(self.unknown(), layout.style(Role::Attention)),
        }
    }

    pub(super) fn hunk_origin(&self, layout: &Layout, hunk: &TracedHunk) -> Row {
        if hunk.main_edit.is_none() {
            return self.origin(layout, &hunk.origin);
        }
        let mut row = Row::styled(&turns(&hunk.turns), layout.style(Role::Prompt));
        if !hunk.untraced.is_empty() {
            let verb = if hunk.untraced.len() == 1 { "is" } else { "are" };
            let lines = plural(hunk.untraced.len(), "line");
            row.push(&format!("; {lines} with a ? {verb} "), Style::PLAIN);
            let rest =
                if let Origin::Command(..) = hunk.origin { &hunk.origin } else { &Origin::Unknown };
            row.append(&self.origin(layout, rest));
        }
        row
    }

    /// How many of the file's hunks have each origin.
    pub(super) fn file_origins(&self, layout: &Layout, file: &TracedFile) -> Row {
        if let Some(origin) = &file.whole {
            return self.origin(layout, origin);
        }
        let (mut edits, mut mixed, mut unknown, mut commands) = (Vec::new(), 0, 0, Vec::new());
        for hunk in &file.hunks {
            match &hunk.origin {
                command @ Origin::Command(..) => commands.push(command),
                _ if !hunk.has_unknown_lines() => edits.push(&hunk.turns),
                _ if hunk.main_edit.is_some() => mixed += 1,
                _ => unknown += 1,
            }
        }
        let mut numbers: Vec<usize> = edits.iter().copied().flatten().copied().collect();
        numbers.sort_unstable();
        numbers.dedup();
        let parts = [
            (
                edits.len(),
                Row::styled(&format!("from {}", turns(&numbers)), layout.style(Role::Prompt)),
            ),
            (
                commands.len(),
                commands.first().map(|first| self.origin(layout, first)).unwrap_or_default(),
            ),
            (
                mixed,
                Row::styled(&format!("in part {}", self.unknown()), layout.style(Role::Attention)),
            ),
            (unknown, self.origin(layout, &Origin::Unknown)),
        ];
        let mut row = Row::new();
        for (count, words) in parts.iter().filter(|(count, _)| *count > 0) {
            let lead = if row.is_empty() { plural(*count, "hunk") } else { format!("; {count}") };
            row.push(&format!("{lead} "), Style::PLAIN);
            row.append(words);
        }
        row
    }
}

fn turns(numbers: &[usize]) -> String {
    const MOST_NAMED: usize = 4;
    match numbers {
        [only] => format!("turn {only}"),
        _ if numbers.len() > MOST_NAMED => format!("{} turns", numbers.len()),
        _ => {
            format!("turns {}", numbers.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
        }
    }
}

impl TracedFile {
    /// Its path in this style, its counts, and what became of it.
    pub(super) fn title(&self, layout: &Layout, style: Style) -> Row {
        let path = match &self.kind {
            ChangeKind::Moved(from) => format!("{from} {} {}", layout.glyphs.arrow, self.path),
            _ => self.path.clone(),
        };
        let mut row = Row::styled(&escape::spell_out(&path), style);
        if self.counts.added + self.counts.removed > 0 {
            row.pad(2);
            row.append(&diff::counts(layout, self.counts));
        }
        let kind = match self.kind {
            ChangeKind::Created => Some("new file"),
            ChangeKind::Deleted => Some("deleted"),
            ChangeKind::Changed | ChangeKind::Moved(_) => None,
        };
        for note in kind.into_iter().chain(self.notes.iter().map(String::as_str)) {
            row.pad(2);
            row.push(note, Style::DIM);
        }
        row
    }
}

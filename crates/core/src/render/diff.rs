//! Draws a diff: numbers, signs, syntax colours and the words that changed.

use std::{ops::Range, sync::Arc};

use super::{
    marker::{hidden, joined},
    syntax::Highlighter,
};
use crate::{
    Diff, Layout, Role, Row, Style, compare,
    model::diff::{DiffLine, DiffLines, FileStatus, LineCounts, Sign},
    text::{
        escape,
        wrap::{self, Breaks},
    },
};

pub(super) const NO_NEWLINE: &str = "  (no final newline)";
/// Below this much room for code, the indent gives way.
const LEAST_CODE: usize = 28;

pub(super) fn title(layout: &Layout, file: &Diff) -> String {
    match &file.status {
        FileStatus::Renamed(to) => format!("{} {} {to}", file.path, layout.glyphs.arrow),
        _ => file.path.clone(),
    }
}

/// `+N -M` over all of `lines`, and for a single file what became of it.
pub(super) fn notes(layout: &Layout, files: &[Diff], lines: &[Arc<DiffLines>]) -> Vec<Row> {
    let sum = lines.iter().map(|file| file.counts()).fold(LineCounts::default(), LineCounts::plus);
    let mut notes = Vec::from_iter((sum.added + sum.removed > 0).then(|| counts(layout, sum)));
    if let ([file], [lines]) = (files, lines) {
        let status = match file.status {
            FileStatus::Created => Some("new file"),
            FileStatus::Deleted => Some("deleted"),
            FileStatus::Changed | FileStatus::Renamed(_) => None,
        };
        let words = status.into_iter().chain(lines.binary.then_some("binary file"));
        notes.extend(words.map(|note| Row::styled(note, Style::DIM)));
    }
    notes
}

pub(super) fn counts(layout: &Layout, LineCounts { added, removed }: LineCounts) -> Row {
    let mut row = Row::styled(&format!("+{added}"), layout.style(Role::Added));
    row.push(" ", Style::PLAIN);
    row.push(&format!("-{removed}"), layout.style(Role::Removed));
    row
}

/// The name of one file among several.
pub(crate) fn file_heading(
    layout: &Layout,
    file: &Diff,
    lines: &Arc<DiffLines>,
    indent: usize,
) -> Vec<Row> {
    let mut row = Row::styled(&escape::spell_out(&title(layout, file)), Style::PLAIN);
    row.push("  ", Style::PLAIN);
    row.append(&joined(&notes(layout, std::slice::from_ref(file), std::slice::from_ref(lines))));
    row.trim_end();
    let mut rows = Vec::new();
    row.wrap_into([&layout.indent(indent); 2], layout.width, Breaks::Words, &mut rows);
    rows
}

/// What stands left of the code.
struct Gutter {
    margin: usize,
    /// Zero if no numbers are known, or if there is no room for them.
    digits: usize,
}

impl Gutter {
    fn new(layout: &Layout, lines: &DiffLines, indent: usize) -> Self {
        let last = lines.lines.iter().rev().take(64).filter_map(|line| line.number).max();
        let digits = last.map_or(0, |number| number.max(1).ilog10() as usize + 1);
        let digits = if digits + 3 > layout.width / 2 { 0 } else { digits };
        let spare = layout.width.saturating_sub(digits + 3 + LEAST_CODE);
        Self { margin: layout.indent(indent.min(spare.max(2))).text().len(), digits }
    }

    fn width(&self) -> usize {
        self.margin + self.digits + usize::from(self.digits > 0) + 2
    }

    /// With capacity for `more` bytes.
    fn row(&self, number: Option<usize>, sign: &str, style: Style, more: usize) -> Row {
        let mut row = Row::with_capacity(self.width() + more);
        let mut digits = itoa::Buffer::new();
        let number = match number {
            Some(number) if self.digits > 0 => digits.format(number),
            _ => "",
        };
        row.pad(self.margin + self.digits.saturating_sub(number.len()));
        row.push(number, Style::DIM);
        row.pad(usize::from(self.digits > 0));
        row.push(sign, style);
        row.pad(1);
        row
    }
}

pub(super) fn need(layout: &Layout, lines: &DiffLines, indent: usize, most: usize) -> usize {
    let room = layout.width.saturating_sub(Gutter::new(layout, lines, indent).width());
    let mut rows = 0;
    for line in &lines.lines {
        let mut text = escape::spell_out(lines.text(line));
        if line.lacks_newline {
            text.to_mut().push_str(NO_NEWLINE);
        }
        let mut rest = &*text;
        loop {
            rows += 1;
            let first = rest.ceil_char_boundary(1);
            rest = &rest[wrap::fitting(rest, room).max(first)..];
            if rows > most {
                return rows;
            }
            if rest.is_empty() {
                break;
            }
        }
    }
    rows
}

/// Some consecutive lines of a diff.
pub(crate) struct DiffPage<'a> {
    pub lines: &'a DiffLines,
    pub path: &'a str,
    pub range: Range<usize>,
}

impl DiffPage<'_> {
    /// Draws all lines, or fills `share` from the beginning and says how many are left.
    pub fn draw(&self, layout: &Layout, indent: usize, share: Option<usize>, out: &mut Vec<Row>) {
        let gutter = Gutter::new(layout, self.lines, indent);
        let lines = &self.lines.lines[self.range.clone()];
        let end = share.map_or(usize::MAX, |share| out.len() + share.saturating_sub(1));
        let mut highlighter = Highlighter::for_path(layout, self.path);
        let (mut drawn, mut change) = (0, ChangedRun::default());
        while out.len() < end
            && let Some(line) = lines.get(drawn)
        {
            if drawn >= change.added.end {
                change = ChangedRun::at(lines, drawn);
            }
            let partner = change.partner(drawn).map(|at| &lines[at]);
            let (sign, style) = match line.sign {
                Sign::Same => (" ", Style::PLAIN),
                Sign::Removed => ("-", layout.style(Role::Removed)),
                Sign::Added => ("+", layout.style(Role::Added)),
                Sign::Gap => (layout.glyphs.gap, Style::DIM),
            };
            let text = self.lines.text(line);
            let mut first = gutter.row(line.number, sign, style, text.len());
            drawn += 1;
            // Without colours, most lines are copied only once.
            let is_plain = !(layout.syntax || layout.changed_words || line.lacks_newline);
            let fits = (1..=layout.width.saturating_sub(gutter.width())).contains(&text.len());
            if is_plain && fits && escape::is_clean(text) {
                first.push(text, style);
                out.push(first);
                continue;
            }
            let mut code = self.code(layout, line, partner, &mut highlighter);
            if line.lacks_newline {
                code.push(NO_NEWLINE, Style::DIM);
            }
            code.truncate((end - out.len()).saturating_add(1).saturating_mul(layout.width), "");
            if code.is_empty() || code.text().len() + first.width() > layout.width {
                let rest = gutter.row(None, sign, style, 0);
                code.wrap_into([&first, &rest], layout.width, Breaks::Anywhere, out);
            } else {
                first.append(&code);
                out.push(first);
            }
        }
        let in_part = usize::from(out.len() > end);
        out.truncate(end);
        let left = lines[drawn..].iter().filter(|line| line.sign != Sign::Gap).count() + in_part;
        if left > 0 {
            out.push(hidden(layout, gutter.margin, left, in_part));
        }
    }

    /// The code of each line, whole and without a gutter.
    pub fn code_rows(&self, layout: &Layout) -> Vec<Row> {
        let lines = &self.lines.lines[self.range.clone()];
        let mut highlighter = Highlighter::for_path(layout, self.path);
        let mut change = ChangedRun::default();
        let row = |(at, line): (usize, &DiffLine)| {
            if at >= change.added.end {
                change = ChangedRun::at(lines, at);
            }
            let partner = change.partner(at).map(|at| &lines[at]);
            let mut code = self.code(layout, line, partner, &mut highlighter);
            code.push(if line.lacks_newline { NO_NEWLINE } else { "" }, Style::DIM);
            code
        };
        lines.iter().enumerate().map(row).collect()
    }

    fn code(
        &self,
        layout: &Layout,
        line: &DiffLine,
        partner: Option<&DiffLine>,
        highlighter: &mut Highlighter,
    ) -> Row {
        let text = escape::spell_out(self.lines.text(line));
        let [added, removed] = [Role::Added, Role::Removed].map(|role| layout.style(role));
        let (row, base) = match line.sign {
            Sign::Gap => {
                highlighter.restart();
                return Row::new();
            }
            Sign::Same => return highlighter.line(&text, Style::PLAIN),
            // Only the new file's lines go through the highlighter, so that its state stays true.
            Sign::Removed => (Row::styled(&text, removed), removed),
            Sign::Added => (highlighter.line(&text, added), added),
        };
        if !layout.changed_words {
            return row;
        }
        let marks = partner.and_then(|partner| {
            let other = escape::spell_out(self.lines.text(partner));
            match line.sign {
                Sign::Removed => compare::words(&text, &other).map(|[old, _]| old),
                _ => compare::words(&other, &text).map(|[_, new]| new),
            }
        });
        match marks {
            Some(marks) => {
                row.restyled(
                    &marks,
                    |style, marked| if marked { base.and(Style::REVERSED) } else { style },
                )
            }
            None => row,
        }
    }
}

/// A run of removed lines and the run of added lines right after it, which pair up in order.
#[derive(Default)]
struct ChangedRun {
    removed: Range<usize>,
    added: Range<usize>,
}

impl ChangedRun {
    fn at(lines: &[DiffLine], start: usize) -> Self {
        let run = |start: usize, sign| {
            start..start + lines[start..].iter().take_while(|line| line.sign == sign).count()
        };
        let removed = run(start, Sign::Removed);
        Self { added: run(removed.end, Sign::Added), removed }
    }

    fn partner(&self, at: usize) -> Option<usize> {
        let (own, other) = if self.removed.contains(&at) {
            (&self.removed, &self.added)
        } else {
            (&self.added, &self.removed)
        };
        if own.contains(&at) { other.clone().nth(at - own.start) } else { None }
    }
}

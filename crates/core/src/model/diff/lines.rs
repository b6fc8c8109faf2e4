//! The lines of a diff, from comparing two texts or from parsing a patch.

mod shared;

use std::{fmt::Write, ops::Range, sync::Arc};

use super::{HunkLine, Patch, Sign};
use crate::{compare, text::lines::without_ends};

/// Unchanged lines shown around a change.
const CONTEXT: usize = 3;

/// The `+N -M` of a change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineCounts {
    /// N.
    pub added: usize,
    /// M.
    pub removed: usize,
}

impl LineCounts {
    pub(crate) fn plus(self, more: Self) -> Self {
        Self { added: self.added + more.added, removed: self.removed + more.removed }
    }
}

#[derive(Debug)]
pub(crate) struct DiffLine {
    pub sign: Sign,
    pub number: Option<usize>,
    /// Whether this last line has no newline, while that of the other side has one.
    pub lacks_newline: bool,
    bytes: Range<usize>,
}

impl DiffLine {
    const GAP: Self = Self { sign: Sign::Gap, number: None, lacks_newline: false, bytes: 0..0 };
}

#[derive(Debug, Default)]
pub(crate) struct DiffLines {
    text: Arc<String>,
    pub lines: Vec<DiffLine>,
    pub binary: bool,
}

impl DiffLines {
    pub fn text(&self, line: &DiffLine) -> &str {
        let text = &self.text[line.bytes.clone()];
        text.strip_suffix('\r').unwrap_or(text)
    }

    pub fn counts(&self) -> LineCounts {
        let count = |sign| self.lines.iter().filter(|line| line.sign == sign).count();
        LineCounts { added: count(Sign::Added), removed: count(Sign::Removed) }
    }

    /// The lines in `range` as a patch would have them, without numbers.
    pub fn write_source(&self, range: Range<usize>, out: &mut String) {
        self.lines[range].iter().for_each(|line| _ = write!(out, "{}", self.hunk_line(line)));
    }

    fn hunk_line(&self, line: &DiffLine) -> HunkLine<'_> {
        HunkLine { lacks_newline: line.lacks_newline, ..HunkLine::new(line.sign, self.text(line)) }
    }

    pub(super) fn binary() -> Self {
        Self { binary: true, ..Self::default() }
    }

    pub(super) fn compare(old: &str, new: &str, numbered: bool) -> Self {
        let newline_differs =
            !old.is_empty() && !new.is_empty() && old.ends_with('\n') != new.ends_with('\n');
        let side_without_newline = if old.ends_with('\n') { Sign::Added } else { Sign::Removed };
        let [old, new] = [old, new].map(|text| without_ends(text).collect::<Vec<_>>());
        let mut changes = compare::lines(&old, &new);
        let only_newline_differs =
            newline_differs && compare::change_last_line(&old, &new, &mut changes);
        if newline_differs && numbered {
            compare::change_line_before_end(side_without_newline == Sign::Removed, &mut changes);
        }
        // Where an excerpt ends is arbitrary, so its newline is marked only if its last line is the same.
        let marks_newline = only_newline_differs || (newline_differs && numbered);
        let (mut text, mut lines) = (String::new(), Vec::new());
        let mut push = |sign, side: &[&str], range: Range<usize>| {
            for at in range {
                let start = text.len();
                text.push_str(side[at]);
                let number = (numbered && sign != Sign::Gap).then_some(at + 1);
                let lacks_newline =
                    marks_newline && sign == side_without_newline && at + 1 == side.len();
                lines.push(DiffLine { sign, number, lacks_newline, bytes: start..text.len() });
            }
        };
        let mut shown = 0;
        for (at, change) in changes.iter().enumerate() {
            let mut from = change.new.start.saturating_sub(CONTEXT).max(shown);
            // A gap of one line would take the same room as the line.
            if at > 0 && from == shown + 1 {
                from = shown;
            } else if at > 0 && from > shown {
                push(Sign::Gap, &[""], 0..1);
            }
            push(Sign::Same, &new, from..change.new.start);
            push(Sign::Removed, &old, change.old.clone());
            push(Sign::Added, &new, change.new.clone());
            let next = changes.get(at + 1).map_or(new.len(), |next| next.new.start);
            shown = next.min(change.new.end + CONTEXT);
            push(Sign::Same, &new, change.new.end..shown);
        }
        Self { text: Arc::new(text), lines, binary: false }
    }

    pub(super) fn parse(patch: &str) -> Self {
        let Patch { hunks, is_binary, .. } = Patch::parse(patch);
        if is_binary || patch.contains('\0') {
            return Self::binary();
        }
        let (mut text, mut lines) = (String::with_capacity(patch.len()), Vec::new());
        for mut hunk in hunks {
            if !lines.is_empty() {
                lines.push(DiffLine::GAP);
            }
            for HunkLine { sign, text: own, lacks_newline, .. } in hunk.lines {
                let number = hunk.starts.as_mut().map(|[old, new]| {
                    *old += usize::from(sign != Sign::Added);
                    *new += usize::from(sign != Sign::Removed);
                    if sign == Sign::Removed { *old } else { *new }
                });
                let bytes = text.len()..text.len() + own.len();
                lines.push(DiffLine { sign, number, lacks_newline, bytes });
                text.push_str(&own);
            }
        }
        // It is no change if both sides lack the newline, or if the file has only one side.
        let has_one_side = lines.windows(2).all(|pair| pair[0].sign == pair[1].sign);
        let lacking: Vec<_> = lines.iter_mut().filter(|line| line.lacks_newline).collect();
        if has_one_side || !matches!(&lacking[..], [only] if only.sign != Sign::Same) {
            lacking.into_iter().for_each(|line| line.lacks_newline = false);
        }
        Self { text: Arc::new(text), lines, binary: false }
    }
}

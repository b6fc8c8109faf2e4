//! One file's diff with both line numbers, for a page on which each line can be selected.

use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

use super::diff::{Patch, Sign};
use crate::Row;

/// Lines get their syntax colours in batches. One ends at the first definition after the least
/// number of lines, since a grammar must not begin inside a comment or a string.
const BATCH_LINES: Range<usize> = 100..600;

/// A line of a [`Sheet`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SheetLine {
    /// Which of the files has it.
    pub sign: Sign,
    /// Its number in the old and in the new file, if they are known. A file that lacks the line
    /// gives the number of the line before.
    pub numbers: Option<[usize; 2]>,
    /// Without its line ending.
    pub text: String,
    pub(crate) lacks_newline: bool,
}

/// The lines of one file's diff.
#[derive(Debug)]
pub struct Sheet {
    /// It chooses the grammar.
    pub(crate) path: String,
    /// A gap stands wherever the patch leaves lines out between two hunks.
    pub lines: Vec<SheetLine>,
    /// Each batch of lines, and its code once that has been drawn.
    pub(crate) batches: Vec<(Range<usize>, OnceLock<Vec<Row>>)>,
    /// Those of the largest number, or 0 without numbers.
    pub(crate) digits: usize,
}

/// A row or a few of a page of changes.
#[derive(Clone, Debug)]
pub(crate) enum SheetItem {
    /// Words that wrap, and what stands before them.
    Words {
        lead: Row,
        text: Row,
    },
    /// A file's heading, which a rule fills up.
    Heading(Row),
    /// Words in the column of the code.
    Remark {
        digits: usize,
        lead: Row,
        text: Row,
    },
    Code {
        sheet: Arc<Sheet>,
        line: usize,
        is_flagged: bool,
    },
}

impl SheetItem {
    pub fn text(&self) -> &str {
        match self {
            Self::Words { text, .. } | Self::Heading(text) | Self::Remark { text, .. } => {
                text.text()
            }
            Self::Code { sheet, line, .. } => &sheet.lines[*line].text,
        }
    }
}

impl Sheet {
    pub(crate) fn parse(path: &str, patch: &str) -> Self {
        let mut lines = Vec::new();
        for hunk in Patch::parse(patch).hunks {
            if !lines.is_empty() {
                lines.push(SheetLine::GAP);
            }
            let mut numbers = hunk.starts;
            for line in hunk.lines {
                if let Some([old, new]) = &mut numbers {
                    *old += usize::from(line.sign != Sign::Added);
                    *new += usize::from(line.sign != Sign::Removed);
                }
                let text = line.text.strip_suffix('\r').unwrap_or(&line.text).to_owned();
                let lacks_newline = line.lacks_newline && line.sign != Sign::Same;
                lines.push(SheetLine { sign: line.sign, numbers, text, lacks_newline });
            }
        }
        let largest = lines.iter().filter_map(|line| line.numbers).flatten().max();
        let digits = largest.map_or(0, |number| number.max(1).ilog10() as usize + 1);
        Self { path: path.to_owned(), batches: batches(&lines), lines, digits }
    }

    /// The number in the new file of this line or, if it was removed, of the next one that was not.
    pub fn new_number_from(&self, line: usize) -> Option<usize> {
        let rest = self.lines.get(line..)?;
        let kept =
            rest.iter().find(|line| line.sign != Sign::Removed).and_then(|line| line.numbers);
        kept.or(rest.first()?.numbers).map(|[_, new]| new.max(1))
    }

    /// The runs of changed lines.
    pub(crate) fn runs(&self) -> Vec<Range<usize>> {
        let (mut runs, mut start) = (Vec::new(), 0);
        for run in self.lines.chunk_by(|a, b| a.is_changed() == b.is_changed()) {
            if run[0].is_changed() {
                runs.push(start..start + run.len());
            }
            start += run.len();
        }
        runs
    }
}

impl SheetLine {
    pub(crate) const GAP: Self =
        Self { sign: Sign::Gap, numbers: None, text: String::new(), lacks_newline: false };

    /// Whether only one of the files has it.
    pub fn is_changed(&self) -> bool {
        matches!(self.sign, Sign::Added | Sign::Removed)
    }
}

fn batches(lines: &[SheetLine]) -> Vec<(Range<usize>, OnceLock<Vec<Row>>)> {
    let (mut batches, mut start) = (Vec::new(), 0);
    for at in 1..=lines.len() {
        let ends = lines.get(at).is_none_or(|line| {
            // Prose in a long string is not indented either, but seldom ends like this.
            let begins_definition = line.text.starts_with(char::is_alphabetic)
                && ["{", "(", "):"].iter().any(|end| line.text.ends_with(end));
            line.sign == Sign::Gap
                || at - start >= BATCH_LINES.end
                || (at - start >= BATCH_LINES.start && begins_definition)
        });
        if ends {
            batches.push((start..at, OnceLock::new()));
            start = at;
        }
    }
    batches
}

//! A diff as it leaves the machine: without the unchanged rest of its file, and masked.

use std::{borrow::Cow, sync::Arc};

use super::{CONTEXT, DiffLine, DiffLines, Sign};
use crate::{model::diff::Hunk, text::mask::Mask};

impl DiffLines {
    /// The changed lines with their context. Some agents' patches hold the whole file.
    pub fn near_changes(&self) -> Self {
        let mut is_near = vec![false; self.lines.len()];
        for (at, line) in self.lines.iter().enumerate() {
            if matches!(line.sign, Sign::Added | Sign::Removed) {
                let is_context = |at: &usize| self.lines[*at].sign == Sign::Same;
                let before = (0..at).rev().take(CONTEXT).take_while(is_context);
                let after = (at + 1..self.lines.len()).take(CONTEXT).take_while(is_context);
                before.chain(after).chain([at]).for_each(|at| is_near[at] = true);
            }
        }
        let mut lines: Vec<DiffLine> = Vec::with_capacity(self.lines.len());
        for (at, line) in self.lines.iter().enumerate().filter(|pair| is_near[pair.0]) {
            if !lines.is_empty() && !is_near[at - 1] {
                lines.push(DiffLine::GAP);
            }
            lines.push(DiffLine { bytes: line.bytes.clone(), ..*line });
        }
        Self { text: Arc::clone(&self.text), lines, binary: self.binary }
    }

    /// Masks the lines as one text without their signs, which is how they stand in the file.
    pub fn masked(&self, mask: &mut dyn Mask) -> Self {
        let mut text =
            String::with_capacity(self.lines.iter().map(|line| line.bytes.len() + 1).sum());
        self.lines.iter().for_each(|line| text.extend([self.text(line), "\n"]));
        if let Cow::Owned(masked) = mask.apply(&text) {
            text = masked;
        }
        let (ends, mut start) = (memchr::memchr_iter(b'\n', text.as_bytes()), 0);
        let moved = |(line, end): (&DiffLine, usize)| DiffLine {
            bytes: std::mem::replace(&mut start, end + 1)..end,
            ..*line
        };
        let lines = self.lines.iter().zip(ends).map(moved).collect();
        Self { text: Arc::new(text), lines, binary: self.binary }
    }

    /// The lines between the gaps.
    pub fn hunks(&self) -> impl Iterator<Item = Hunk<'_>> {
        // How many lines the new file has gained in the hunks so far.
        let mut growth = 0;
        self.lines.split(|line| line.sign == Sign::Gap).map(move |lines| {
            let starts = lines.first().and_then(|first| {
                let before = first.number?.saturating_sub(1);
                Some(match first.sign {
                    Sign::Removed => [before, before.saturating_add_signed(growth)],
                    _ => [before.saturating_add_signed(-growth), before],
                })
            });
            let hunk =
                Hunk { starts, lines: lines.iter().map(|line| self.hunk_line(line)).collect() };
            let [old, new] = hunk.counts();
            growth += new.cast_signed() - old.cast_signed();
            hunk
        })
    }
}

//! A diff as it leaves the machine: without the unchanged rest of its file, and masked.

use std::{borrow::Cow, sync::Arc};

use super::{CONTEXT, DiffLine, DiffLines, Sign};
use crate::text::mask::Mask;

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
                let (number, lacks_newline) = (None, false);
                lines.push(DiffLine { sign: Sign::Gap, number, lacks_newline, bytes: 0..0 });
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

    /// The hunks of a unified diff.
    pub fn hunks(&self) -> String {
        let (mut text, mut start) = (String::new(), 0);
        for (hunk, header) in self.each_hunk().filter(|_| !self.lines.is_empty()) {
            text.extend([&header, "\n"]);
            self.write_source(start..start + hunk.len(), &mut text);
            start += hunk.len() + 1;
        }
        text
    }

    /// The lines between the gaps, with their header. That is a bare `@@` if their place is not known.
    pub fn each_hunk(&self) -> impl Iterator<Item = (&[DiffLine], String)> {
        // How many lines each side has had in the hunks so far.
        let (mut old_before, mut new_before) = (0, 0);
        self.lines.split(|line| line.sign == Sign::Gap).map(move |hunk| {
            let without = |sign| hunk.iter().filter(|line| line.sign != sign).count();
            let (old, new) = (without(Sign::Added), without(Sign::Removed));
            let header = hunk.first().and_then(|first| {
                let number = first.number?;
                let moved = |plus, minus| number.saturating_add(plus).saturating_sub(minus);
                let (from, to) = match first.sign {
                    Sign::Removed => (number, moved(new_before, old_before)),
                    _ => (moved(old_before, new_before), number),
                };
                // An empty side names the line before it.
                let from = from.saturating_sub(usize::from(old == 0));
                let to = to.saturating_sub(usize::from(new == 0));
                Some(format!("@@ -{from},{old} +{to},{new} @@"))
            });
            (old_before, new_before) = (old_before + old, new_before + new);
            (hunk, header.unwrap_or_else(|| "@@".to_owned()))
        })
    }
}

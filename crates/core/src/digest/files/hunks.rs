//! Fits hunks to the text of a file.

use crate::{
    model::diff::{Hunk, HunkLine, Sign},
    text::lines::{with_ends, without_ends},
};

impl HunkLine<'_> {
    /// Whether it is this line of a file.
    pub(super) fn matches(&self, line: &str) -> bool {
        let line = HunkLine::of_file(self.sign, line);
        if self.is_exact {
            (&self.text, self.lacks_newline) == (&line.text, line.lacks_newline)
        } else {
            self.text.trim() == line.text.trim()
        }
    }
}

impl Hunk<'_> {
    /// How many lines of the old file come before it.
    pub(super) fn start(&self) -> Option<usize> {
        self.starts.map(|[old, _]| old)
    }

    /// Whether it reaches the end of the file. Only there does a patch leave out the context.
    pub(super) fn ends_file(&self) -> bool {
        let has_context = self.lines.iter().any(|line| line.sign == Sign::Same);
        let lacks_trailing = self.lines.last().is_some_and(|line| line.sign != Sign::Same);
        (lacks_trailing && (has_context || self.start() == Some(0)))
            || self.lines.iter().any(|line| line.lacks_newline)
    }
}

/// Gives hunks without line numbers their places in `text`. Fails unless each has exactly one.
pub(super) fn place(hunks: &mut [Hunk], text: &str) -> Option<()> {
    let lines: Vec<&str> = with_ends(text).collect();
    let mut from = 0;
    for hunk in hunks {
        let old: Vec<&HunkLine> = hunk.old_side().collect();
        let length = old.len();
        if hunk.starts.is_none() && length > 0 {
            let windows = lines.get(from..)?.windows(length).enumerate();
            let mut places =
                windows.filter(|(_, lines)| old.iter().zip(*lines).all(|(a, b)| a.matches(b)));
            let first = places.next()?.0;
            hunk.starts = places.next().is_none().then_some([from + first; 2]);
        }
        from = hunk.start()? + length;
    }
    Some(())
}

/// Whether `text` has the hunks' new lines in their places, whatever their indentation.
pub(super) fn lead_to(hunks: &[Hunk], text: &str) -> bool {
    let (mut lines, mut old_at) = (without_ends(text), 0);
    hunks.iter().all(|hunk| {
        let Some(start) = hunk.start() else { return true };
        let Some(between) = start.checked_sub(old_at) else { return false };
        old_at = start + hunk.old_side().count();
        (between == 0 || lines.nth(between - 1).is_some())
            && hunk
                .new_side()
                .all(|new| lines.next().is_some_and(|line| line.trim() == new.text.trim()))
    })
}

//! Compares two texts into the hunks of a patch, exact to the byte.

use std::fmt::Write;

use crate::{
    compare,
    model::diff::{Hunk, HunkLine, LineCounts, Sign},
    text::lines,
};

const CONTEXT: usize = 3;

#[derive(Clone, Debug, Default)]
pub(super) struct Unified {
    pub text: String,
    pub counts: LineCounts,
    /// Whether a hunk ends without context before the file does. Git would look for it at the end.
    pub lacks_context: bool,
}

impl Unified {
    pub fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| lines::with_ends(text).collect::<Vec<_>>());
        let mut unified = Self::default();
        unified.compare(&old, &new, [0, 0], true);
        unified
    }

    /// Adds the hunks for a stretch of the file, which has `starts` old and new lines before it.
    pub fn compare<'a>(
        &mut self,
        old: &[&'a str],
        new: &[&'a str],
        starts: [usize; 2],
        ends_file: bool,
    ) {
        // Among repeated lines a change could slide to the end of the stretch, and lose its context.
        let held = usize::from(!ends_file && !old.is_empty() && old.last() == new.last());
        let changes = compare::lines(&old[..old.len() - held], &new[..new.len() - held]);
        for hunk in changes.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
            let before = first.old.start.min(CONTEXT);
            let after = (old.len() - last.old.end).min(CONTEXT);
            self.lacks_context |= after == 0 && !ends_file;
            let starts =
                [starts[0] + first.old.start - before, starts[1] + first.new.start - before];
            let mut lines = Vec::new();
            let mut add = |sign, run: &[&'a str]| {
                lines.extend(run.iter().map(|line| HunkLine::of_file(sign, line)));
            };
            let mut at = first.old.start - before;
            for change in hunk {
                add(Sign::Same, &old[at..change.old.start]);
                add(Sign::Removed, &old[change.old.clone()]);
                add(Sign::Added, &new[change.new.clone()]);
                self.counts.removed += change.old.len();
                self.counts.added += change.new.len();
                at = change.old.end;
            }
            add(Sign::Same, &old[at..at + after]);
            let _ = write!(self.text, "{}", Hunk { starts: Some(starts), lines });
        }
    }
}

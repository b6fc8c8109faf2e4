//! Writes the hunks of a unified diff, exact to the byte.

use std::{fmt::Write, ops::Range};

use crate::{compare, text::lines};

const CONTEXT: usize = 3;

#[derive(Debug, Default)]
pub(super) struct Unified {
    pub text: String,
    pub added: usize,
    pub removed: usize,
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
    pub fn compare(&mut self, old: &[&str], new: &[&str], starts: [usize; 2], ends_file: bool) {
        // Among repeated lines a change could slide to the end of the stretch, and lose its context.
        let held = usize::from(!ends_file && !old.is_empty() && old.last() == new.last());
        let changes = compare::lines(&old[..old.len() - held], &new[..new.len() - held]);
        for hunk in changes.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
            let (Some(first), Some(last)) = (hunk.first(), hunk.last()) else { continue };
            let before = first.old.start.min(CONTEXT);
            let after = (old.len() - last.old.end).min(CONTEXT);
            self.lacks_context |= after == 0 && !ends_file;
            let old_lines = first.old.start - before..last.old.end + after;
            let new_lines = first.new.start - before..last.new.end + after;
            let (from, to) = (extent(&old_lines, starts[0]), extent(&new_lines, starts[1]));
            let _ = writeln!(self.text, "@@ -{from} +{to} @@");
            let mut at = old_lines.start;
            for change in hunk {
                self.write(' ', &old[at..change.old.start]);
                self.write('-', &old[change.old.clone()]);
                self.write('+', &new[change.new.clone()]);
                self.removed += change.old.len();
                self.added += change.new.len();
                at = change.old.end;
            }
            self.write(' ', &old[at..old_lines.end]);
        }
    }

    fn write(&mut self, sign: char, lines: &[&str]) {
        for line in lines {
            self.text.push(sign);
            self.text.push_str(line);
            if !line.ends_with('\n') {
                self.text.push_str("\n\\ No newline at end of file\n");
            }
        }
    }
}

fn extent(lines: &Range<usize>, offset: usize) -> String {
    match (lines.start + offset, lines.len()) {
        (start, 0) => format!("{start},0"),
        (start, 1) => format!("{}", start + 1),
        (start, count) => format!("{},{count}", start + 1),
    }
}

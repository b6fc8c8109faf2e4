//! Composes hunks: a file of which only the lines that hunks have shown are known.

use std::{collections::VecDeque, sync::Arc};

use super::unified::Unified;
use crate::{
    model::diff::{Hunk, HunkLine, Sign},
    text::lines::with_ends,
};

#[derive(Clone, Debug)]
enum SparseSpan {
    /// This many lines that no hunk has shown, and so none has changed.
    Unseen(usize),
    Kept(Arc<str>),
    Removed(Arc<str>),
    Added(Arc<str>),
}

/// The original and the present file at once, from the top.
#[derive(Clone, Debug, Default)]
pub(super) struct Sparse {
    spans: VecDeque<SparseSpan>,
    /// Whether the spans are known to reach the end of the file.
    ends: bool,
}

impl Sparse {
    /// What the hunks make of `text`, if they fit it.
    pub fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
        let spans = with_ends(text).map(|line| SparseSpan::Kept(line.into())).collect();
        let (file, _) = Self { spans, ends: true }.apply(hunks)?;
        Some(file.present_lines().collect())
    }

    /// The file after hunks with line numbers, or `None` if they contradict what is known of it.
    pub fn then(&self, hunks: &[Hunk]) -> Option<Self> {
        let (mut file, is_last) = self.clone().apply(hunks)?;
        if hunks.last().is_some_and(Hunk::ends_file) {
            file.ends = is_last.then_some(true)?;
        }
        Some(file)
    }

    /// Also says whether no line is known to follow the last hunk.
    fn apply(mut self, hunks: &[Hunk]) -> Option<(Self, bool)> {
        let (mut out, mut at) = (VecDeque::with_capacity(self.spans.len()), 0);
        for hunk in hunks {
            let mut between = hunk.start()?.checked_sub(at)?;
            while between > 0 {
                let span = self.take(between, &mut out)?;
                between -= if let SparseSpan::Unseen(lines) = span { lines } else { 1 };
                out.push_back(span);
            }
            for line in &hunk.lines {
                if line.sign == Sign::Added {
                    out.push_back(SparseSpan::Added(line.with_newline().into()));
                } else {
                    let span = self.take(1, &mut out)?;
                    out.extend(after_line(span, line)?);
                }
            }
            at = hunk.start()? + hunk.old_side().count();
        }
        let is_last = self.spans.iter().all(|span| matches!(span, SparseSpan::Removed(_)));
        out.append(&mut self.spans);
        Some((Self { spans: out, ends: self.ends }, is_last))
    }

    /// The next line of the present file, or up to `most` unseen ones. Removed lines go to `out`.
    fn take(&mut self, most: usize, out: &mut VecDeque<SparseSpan>) -> Option<SparseSpan> {
        loop {
            match self.spans.pop_front() {
                None => return (!self.ends).then_some(SparseSpan::Unseen(most)),
                Some(removed @ SparseSpan::Removed(_)) => out.push_back(removed),
                Some(SparseSpan::Unseen(lines)) if lines > most => {
                    self.spans.push_front(SparseSpan::Unseen(lines - most));
                    return Some(SparseSpan::Unseen(most));
                }
                span => return span,
            }
        }
    }

    /// The known lines of the present file.
    pub fn present_lines(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().filter_map(|span| match span {
            SparseSpan::Kept(line) | SparseSpan::Added(line) => Some(&**line),
            SparseSpan::Unseen(_) | SparseSpan::Removed(_) => None,
        })
    }

    /// The whole original, given the whole present file. `None` if that is not as expected.
    pub fn original(&self, present: &str) -> Option<String> {
        let (mut lines, mut original) = (with_ends(present), String::new());
        for span in &self.spans {
            match span {
                SparseSpan::Unseen(count) => {
                    for _ in 0..*count {
                        original.push_str(lines.next()?);
                    }
                }
                SparseSpan::Kept(line) => {
                    original.push_str(lines.next().filter(|now| *now == &**line)?)
                }
                SparseSpan::Added(line) => drop(lines.next().filter(|now| *now == &**line)?),
                SparseSpan::Removed(line) => original.push_str(line),
            }
        }
        original.extend(lines);
        Some(original)
    }

    /// The net change. Each run of known lines is compared afresh, so that an edit that was taken
    /// back leaves nothing.
    pub fn net(&self) -> Unified {
        let (mut net, mut starts) = (Unified::default(), [0, 0]);
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for span in &self.spans {
            match span {
                SparseSpan::Unseen(lines) => {
                    net.compare(&old, &new, starts, false);
                    starts = [starts[0] + old.len() + lines, starts[1] + new.len() + lines];
                    old.clear();
                    new.clear();
                }
                SparseSpan::Kept(line) => {
                    old.push(&**line);
                    new.push(&**line);
                }
                SparseSpan::Removed(line) => old.push(line),
                SparseSpan::Added(line) => new.push(line),
            }
        }
        net.compare(&old, &new, starts, self.ends);
        net
    }
}

/// What becomes of a present line that a hunk keeps or removes. The outer `None` is a contradiction.
fn after_line(span: SparseSpan, line: &HunkLine) -> Option<Option<SparseSpan>> {
    let is_removed = line.sign == Sign::Removed;
    Some(match span {
        SparseSpan::Kept(text) | SparseSpan::Added(text) if !line.matches(&text) => return None,
        SparseSpan::Kept(text) if is_removed => Some(SparseSpan::Removed(text)),
        SparseSpan::Added(_) if is_removed => None,
        SparseSpan::Unseen(_) if is_removed => {
            Some(SparseSpan::Removed(line.with_newline().into()))
        }
        SparseSpan::Unseen(_) if line.is_exact => {
            Some(SparseSpan::Kept(line.with_newline().into()))
        }
        span => Some(span),
    })
}

//! Composes hunks: a file of which only the lines that hunks have shown are known.

use std::{ops::Range, sync::Arc};

use super::{
    spans::{SpanTree, SparseSpan},
    spellings::Spellings,
    unified::Unified,
};
use crate::{
    model::diff::{Hunk, HunkLine, Sign},
    text::lines::with_ends,
};

/// The original and the present file at once, from the top.
#[derive(Clone, Debug, Default)]
pub(super) struct Sparse {
    spans: SpanTree,
    /// How many lines the present file is known to have.
    length: usize,
    /// Whether it is known to have no more.
    ends: bool,
    /// Of the present lines. It is made when it is first asked.
    spellings: Option<Spellings>,
}

impl Sparse {
    /// A file of which all is known.
    pub fn of(text: &str) -> Self {
        let mut file = Self { ends: true, ..Self::default() };
        for line in with_ends(text) {
            file.spans.insert(file.length, SparseSpan::Kept(line.into()));
            file.length += 1;
        }
        file
    }

    /// What the hunks make of `text`, if they fit it.
    pub fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
        let mut file = Self::of(text);
        file.apply(hunks)?;
        Some(file.present_text())
    }

    /// Like [`apply`](Self::apply), and also learns from the hunks where the file ends.
    pub fn follow(&mut self, hunks: &[Hunk]) -> Option<()> {
        let ends_file = hunks.last().is_some_and(Hunk::ends_file);
        if ends_file && self.fit(hunks)? < self.length {
            return None;
        }
        self.apply(hunks)?;
        self.ends |= ends_file;
        Some(())
    }

    /// Applies hunks with line numbers. If they contradict what is known, nothing changes.
    pub fn apply(&mut self, hunks: &[Hunk]) -> Option<()> {
        self.length = self.length.max(self.fit(hunks)?);
        // From the last, so that the numbers of the others hold.
        for hunk in hunks.iter().rev() {
            let mut at = hunk.start()?;
            for line in &hunk.lines {
                self.apply_line(at, line);
                at += usize::from(line.sign != Sign::Removed);
            }
        }
        Some(())
    }

    /// How many lines there are up to the end of the last hunk, if all fit.
    fn fit(&self, hunks: &[Hunk]) -> Option<usize> {
        let mut at = 0;
        for hunk in hunks {
            at = hunk.start().filter(|start| *start >= at)?;
            for line in hunk.old_side() {
                if self.spans.get(at)?.present().is_some_and(|known| !line.matches(known)) {
                    return None;
                }
                at += 1;
            }
        }
        (!self.ends || at <= self.length).then_some(at)
    }

    fn apply_line(&mut self, at: usize, line: &HunkLine) {
        let own = || Arc::<str>::from(line.with_newline());
        if line.sign == Sign::Added {
            self.length += 1;
            let added = self.noted(own());
            return self.spans.insert(at, SparseSpan::Added(added));
        }
        let Some(span) = self.spans.get(at).cloned() else { return };
        let is_removed = line.sign == Sign::Removed;
        if is_removed {
            self.length -= 1;
            if let (Some(spellings), Some(known)) = (&mut self.spellings, span.present()) {
                spellings.remove(known);
            }
        }
        let after = match span {
            SparseSpan::Kept(text) if is_removed => Some(SparseSpan::Removed(text)),
            SparseSpan::Added(_) if is_removed => None,
            SparseSpan::Unseen(_) if is_removed => Some(SparseSpan::Removed(own())),
            SparseSpan::Unseen(_) if line.is_exact => Some(SparseSpan::Kept(self.noted(own()))),
            SparseSpan::Unseen(_) => Some(SparseSpan::Unseen(1)),
            _ => return,
        };
        self.spans.replace(at, after);
    }

    /// `line` has become a known line of the present file.
    fn noted(&mut self, line: Arc<str>) -> Arc<str> {
        if let Some(spellings) = &mut self.spellings {
            spellings.add(&line);
        }
        line
    }

    /// The known lines of the present file.
    pub fn present_text(&self) -> String {
        self.spans
            .spans()
            .into_iter()
            .filter_map(|span| span.present().map(|line| &**line))
            .collect()
    }

    /// Those of them with these numbers.
    pub fn text_of(&self, lines: Range<usize>) -> String {
        let lines = lines.start..lines.end.min(self.length);
        lines.filter_map(|at| self.spans.get(at)?.present().map(|line| &**line)).collect()
    }

    /// Those of them that the hunks show, whatever their indentation.
    pub fn lines_like(&mut self, hunks: &[Hunk]) -> Vec<&str> {
        let spellings = self.spellings.get_or_insert_with(|| {
            let (mut spellings, spans) = (Spellings::default(), self.spans.spans());
            spans.into_iter().filter_map(SparseSpan::present).for_each(|line| spellings.add(line));
            spellings
        });
        let shown = hunks.iter().flat_map(|hunk| &hunk.lines).map(|line| &*line.text);
        shown.chain([""]).flat_map(|line| spellings.of(line)).collect()
    }

    /// The whole original, given the whole present file. `None` if that is not as expected.
    pub fn original(&self, present: &str) -> Option<String> {
        let (mut lines, mut original) = (with_ends(present), String::new());
        for span in self.spans.spans() {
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
        for span in self.spans.spans() {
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

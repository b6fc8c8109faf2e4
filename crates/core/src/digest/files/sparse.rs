//! Composes hunks: a file of which only the lines that hunks have shown are known.

use std::{collections::VecDeque, sync::Arc};

use super::unified::Unified;
use crate::{
    model::diff::{Hunk, HunkLine, Sign},
    text::lines::with_ends,
};

#[derive(Clone, Debug)]
enum Span {
    /// This many lines that no hunk has shown, and so none has changed.
    Unseen(usize),
    Kept(Arc<str>),
    Removed(Arc<str>),
    Added(Arc<str>),
}

/// The original and the present file at once, from the top.
#[derive(Clone, Debug, Default)]
pub(super) struct Sparse {
    spans: VecDeque<Span>,
    /// Whether the spans are known to reach the end of the file.
    ends: bool,
}

impl Sparse {
    /// What the hunks make of `text`, if they fit it.
    pub fn patched(text: &str, hunks: &[Hunk]) -> Option<String> {
        let spans = with_ends(text).map(|line| Span::Kept(line.into())).collect();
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
                between -= if let Span::Unseen(lines) = span { lines } else { 1 };
                out.push_back(span);
            }
            for line in &hunk.lines {
                if line.sign == Sign::Added {
                    out.push_back(Span::Added(line.with_newline().into()));
                } else {
                    let span = self.take(1, &mut out)?;
                    out.extend(after_line(span, line)?);
                }
            }
            at = hunk.start()? + hunk.old_side().count();
        }
        let is_last = self.spans.iter().all(|span| matches!(span, Span::Removed(_)));
        out.append(&mut self.spans);
        Some((Self { spans: out, ends: self.ends }, is_last))
    }

    /// The next line of the present file, or up to `most` unseen ones. Removed lines go to `out`.
    fn take(&mut self, most: usize, out: &mut VecDeque<Span>) -> Option<Span> {
        loop {
            match self.spans.pop_front() {
                None => return (!self.ends).then_some(Span::Unseen(most)),
                Some(removed @ Span::Removed(_)) => out.push_back(removed),
                Some(Span::Unseen(lines)) if lines > most => {
                    self.spans.push_front(Span::Unseen(lines - most));
                    return Some(Span::Unseen(most));
                }
                span => return span,
            }
        }
    }

    /// The known lines of the present file.
    pub fn present_lines(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().filter_map(|span| match span {
            Span::Kept(line) | Span::Added(line) => Some(&**line),
            Span::Unseen(_) | Span::Removed(_) => None,
        })
    }

    /// The whole original, given the whole present file. `None` if that is not as expected.
    pub fn original(&self, present: &str) -> Option<String> {
        let (mut lines, mut original) = (with_ends(present), String::new());
        for span in &self.spans {
            match span {
                Span::Unseen(count) => {
                    for _ in 0..*count {
                        original.push_str(lines.next()?);
                    }
                }
                Span::Kept(line) => original.push_str(lines.next().filter(|now| *now == &**line)?),
                Span::Added(line) => drop(lines.next().filter(|now| *now == &**line)?),
                Span::Removed(line) => original.push_str(line),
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
                Span::Unseen(lines) => {
                    net.compare(&old, &new, starts, false);
                    starts = [starts[0] + old.len() + lines, starts[1] + new.len() + lines];
                    old.clear();
                    new.clear();
                }
                Span::Kept(line) => {
                    old.push(&**line);
                    new.push(&**line);
                }
                Span::Removed(line) => old.push(line),
                Span::Added(line) => new.push(line),
            }
        }
        net.compare(&old, &new, starts, self.ends);
        net
    }
}

/// What becomes of a present line that a hunk keeps or removes. The outer `None` is a contradiction.
fn after_line(span: Span, line: &HunkLine) -> Option<Option<Span>> {
    let is_removed = line.sign == Sign::Removed;
    Some(match span {
        Span::Kept(text) | Span::Added(text) if !line.matches(&text) => return None,
        Span::Kept(text) if is_removed => Some(Span::Removed(text)),
        Span::Added(_) if is_removed => None,
        Span::Unseen(_) if is_removed => Some(Span::Removed(line.with_newline().into())),
        Span::Unseen(_) if line.is_exact => Some(Span::Kept(line.with_newline().into())),
        span => Some(span),
    })
}

//! The lines of a file in a tree, so that finding one takes time that hardly grows with the file.

use std::{mem, sync::Arc};

/// A node with more parts is split in two.
const MOST_PARTS: usize = 32;
/// The lines after the last known one, of which there may be any number.
const ENDLESS: usize = usize::MAX / 2;

#[derive(Clone, Debug)]
pub(super) enum SparseSpan {
    /// This many lines that no hunk has shown, and so none has changed.
    Unseen(usize),
    Kept(Arc<str>),
    Removed(Arc<str>),
    Added(Arc<str>),
}

impl SparseSpan {
    /// The line of the present file, if it is a known one.
    pub fn present(&self) -> Option<&Arc<str>> {
        match self {
            Self::Kept(line) | Self::Added(line) => Some(line),
            Self::Unseen(_) | Self::Removed(_) => None,
        }
    }

    /// How many lines of the present file it stands for.
    fn lines(&self) -> usize {
        match self {
            Self::Unseen(lines) => *lines,
            Self::Kept(_) | Self::Added(_) => 1,
            Self::Removed(_) => 0,
        }
    }
}

/// Spans in their order. The last is always an endless run of unseen lines.
#[derive(Clone, Debug)]
pub(super) struct SpanTree {
    lines: usize,
    parts: TreeParts,
}

#[derive(Clone, Debug)]
enum TreeParts {
    Spans(Vec<SparseSpan>),
    Trees(Vec<SpanTree>),
}

impl Default for SpanTree {
    fn default() -> Self {
        Self::of(TreeParts::Spans(vec![SparseSpan::Unseen(ENDLESS)]))
    }
}

impl SpanTree {
    fn of(parts: TreeParts) -> Self {
        Self { lines: parts.lines(), parts }
    }

    /// The span that holds this line of the present file, counted from 0.
    pub fn get(&self, line: usize) -> Option<&SparseSpan> {
        let (at, inside) = self.parts.find(line)?;
        match &self.parts {
            TreeParts::Spans(spans) => spans.get(at),
            TreeParts::Trees(trees) => trees[at].get(inside),
        }
    }

    /// Puts `span` before this line.
    pub fn insert(&mut self, line: usize, span: SparseSpan) {
        self.change(line, |spans, at| spans.insert(at, span));
    }

    /// Puts `span`, or nothing, in the place of this one line.
    pub fn replace(&mut self, line: usize, span: Option<SparseSpan>) {
        self.change(line, |spans, at| {
            let rest = match spans[at] {
                SparseSpan::Unseen(lines @ 2..) => Some(SparseSpan::Unseen(lines - 1)),
                _ => None,
            };
            spans.splice(at..=at, span.into_iter().chain(rest));
        });
    }

    /// All but the endless one.
    pub fn spans(&self) -> Vec<&SparseSpan> {
        let (mut all, mut waiting) = (Vec::new(), vec![self]);
        while let Some(tree) = waiting.pop() {
            match &tree.parts {
                TreeParts::Spans(spans) => all.extend(spans),
                TreeParts::Trees(trees) => waiting.extend(trees.iter().rev()),
            }
        }
        all.pop();
        all
    }

    /// `change` gets a list of spans, and the index of the one that begins with `line`.
    fn change(&mut self, line: usize, change: impl FnOnce(&mut Vec<SparseSpan>, usize)) {
        if let Some(second) = self.descend(line, change) {
            *self = Self::of(TreeParts::Trees(vec![mem::take(self), second]));
        }
    }

    /// Returns its own second half, if it has grown too large.
    fn descend(
        &mut self,
        line: usize,
        change: impl FnOnce(&mut Vec<SparseSpan>, usize),
    ) -> Option<Self> {
        let (at, inside) = self.parts.find(line)?;
        let second = match &mut self.parts {
            TreeParts::Spans(spans) => {
                if inside > 0 {
                    let halves = [inside, spans[at].lines() - inside].map(SparseSpan::Unseen);
                    spans.splice(at..=at, halves);
                }
                change(spans, at + usize::from(inside > 0));
                second_half(spans).map(TreeParts::Spans)
            }
            TreeParts::Trees(trees) => {
                if let Some(second) = trees[at].descend(inside, change) {
                    trees.insert(at + 1, second);
                }
                second_half(trees).map(TreeParts::Trees)
            }
        };
        self.lines = self.parts.lines();
        second.map(Self::of)
    }
}

impl TreeParts {
    fn lines(&self) -> usize {
        match self {
            Self::Spans(spans) => spans.iter().map(SparseSpan::lines).sum(),
            Self::Trees(trees) => trees.iter().map(|tree| tree.lines).sum(),
        }
    }

    /// The index of the part that holds `line`, and how many lines come before it there.
    fn find(&self, mut line: usize) -> Option<(usize, usize)> {
        let mut holds = |lines: usize| line.checked_sub(lines).map(|rest| line = rest).is_none();
        let at = match self {
            Self::Spans(spans) => spans.iter().position(|span| holds(span.lines())),
            Self::Trees(trees) => trees.iter().position(|tree| holds(tree.lines)),
        };
        Some((at?, line))
    }
}

fn second_half<T>(parts: &mut Vec<T>) -> Option<Vec<T>> {
    if parts.len() <= MOST_PARTS {
        return None;
    }
    let second = parts.split_off(MOST_PARTS / 2);
    parts.shrink_to_fit();
    Some(second)
}

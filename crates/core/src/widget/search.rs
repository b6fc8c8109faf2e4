//! Finds text wherever it is folded or cut, and opens what hides it.

use std::{borrow::Cow, ops::Range};

use super::document::{Direction, Document, RowRef};
use crate::{Item, Row};

/// How much text is searched between two looks at the keyboard.
const BYTES_AT_A_TIME: usize = 2 << 20;

/// Plain text. It ignores case unless it has a capital letter.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    ignores_case: bool,
}

impl Pattern {
    pub fn new(text: String) -> Self {
        Self { ignores_case: !text.chars().any(char::is_uppercase), text }
    }

    /// The text in lower case, but for characters whose length in bytes would change.
    fn folded<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let lower = |c: char| {
            c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c)
        };
        if !self.ignores_case {
            text.into()
        } else if self.text.is_ascii() {
            text.to_ascii_lowercase().into()
        } else {
            text.chars().map(lower).collect()
        }
    }

    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let text = self.folded(text);
        memchr::memmem::find_iter(text.as_bytes(), &self.text)
            .map(|at| at..at + self.text.len())
            .collect()
    }

    fn is_in(&self, text: &str) -> bool {
        memchr::memmem::find(self.folded(text).as_bytes(), self.text.as_bytes()).is_some()
    }

    /// The two halves of a match that wrapping has cut between `row` and `next`.
    pub fn across(&self, row: &Row, next: &Row) -> Option<[Range<usize>; 2]> {
        let (row, next) = (self.folded(row.text().trim_end()), self.folded(next.text()));
        let start = next.len() - next.trim_start_matches([' ', '+', '-']).len();
        self.text.char_indices().skip(1).find_map(|(cut, _)| {
            let (head, tail) = (self.text[..cut].trim_end(), self.text[cut..].trim_start());
            let is_cut_here = !head.is_empty()
                && !tail.is_empty()
                && row.ends_with(head)
                && next[start..].starts_with(tail);
            is_cut_here.then(|| [row.len() - head.len()..row.len(), start..start + tail.len()])
        })
    }

    /// For each row in which a match begins, its index, once for each match.
    fn rows(&self, item: &Item) -> Vec<usize> {
        let rows = item.rows();
        let count = |at: usize| {
            let is_cut =
                rows.get(at + 1).is_some_and(|next| self.across(&rows[at], next).is_some());
            self.matches(rows[at].text()).len() + usize::from(is_cut)
        };
        (0..rows.len()).flat_map(|at| std::iter::repeat_n(at, count(at))).collect()
    }
}

pub enum SearchStep {
    At(RowRef),
    Nowhere,
    /// The search is not over, and goes on at the next call.
    Later,
}

#[derive(Clone, Debug)]
pub struct RunningSearch {
    direction: Direction,
    /// Where it began, until that block has been searched.
    from: Option<RowRef>,
    /// The block that is being searched.
    block: usize,
    /// Whether all of that block is still to be searched.
    is_fresh: bool,
}

impl RunningSearch {
    pub fn new(from: RowRef, direction: Direction) -> Self {
        Self { direction, from: Some(from), block: from.block, is_fresh: false }
    }

    /// Forward, from before the block's first row.
    pub fn at_block(block: usize) -> Self {
        Self { direction: Direction::Forward, from: None, block, is_fresh: true }
    }

    pub fn block(&self) -> usize {
        self.block
    }

    /// `is_complete` says whether the document has all its blocks.
    pub fn advance(
        &mut self,
        pattern: &Pattern,
        document: &mut Document,
        is_complete: bool,
    ) -> SearchStep {
        let from = self.from.take();
        if (std::mem::take(&mut self.is_fresh) || from.is_some())
            && let Some(place) = self.within(pattern, document, from)
        {
            return SearchStep::At(place);
        }
        let mut searched = 0;
        while searched < BYTES_AT_A_TIME {
            let Some(block) = self.direction.step(self.block, document.len()) else {
                return if is_complete || self.direction == Direction::Back {
                    SearchStep::Nowhere
                } else {
                    SearchStep::Later
                };
            };
            self.block = block;
            let text = document.block(block).map(|block| block.text()).unwrap_or_default();
            searched += text.len() + 256;
            if pattern.is_in(&text)
                && let Some(place) = self.within(pattern, document, None)
            {
                return SearchStep::At(place);
            }
        }
        SearchStep::Later
    }

    /// The next match in the current block, beyond `from`.
    fn within(
        &self,
        pattern: &Pattern,
        document: &mut Document,
        mut from: Option<RowRef>,
    ) -> Option<RowRef> {
        let (block, direction) = (self.block, self.direction);
        let mut entries = document.entries(block);
        let mut entry = from.map_or(direction.start(entries.len()), |from| from.entry);
        loop {
            let item = &entries.get(entry)?.item;
            let is_first = from.is_some_and(|from| from.entry == entry);
            let in_text = pattern.matches(&item.text()).len();
            // Pages of a long result are laid out only if they match.
            let rows = if in_text > 0 || item.can_open() { pattern.rows(item) } else { Vec::new() };
            if item.can_open()
                && in_text > rows.len()
                && !(is_first && direction == Direction::Back)
            {
                let before = entries.len();
                document.toggle(RowRef { block, entry, row: 0 });
                entries = document.entries(block);
                if direction == Direction::Back {
                    from = None;
                    entry += entries.len().saturating_sub(before);
                } else if is_first {
                    from = Some(RowRef { block, entry, row: 0 });
                }
                continue;
            }
            let is_beyond = |row: &&usize| match (from, direction) {
                (Some(from), Direction::Forward) if is_first => **row > from.row,
                (Some(from), Direction::Back) if is_first => **row < from.row,
                _ => true,
            };
            let mut beyond = rows.iter().filter(is_beyond).copied();
            let row =
                if direction == Direction::Forward { beyond.next() } else { beyond.next_back() };
            // The match may be in markup that is not drawn.
            if let Some(row) = row.or((in_text > 0 && rows.is_empty() && !is_first).then_some(0)) {
                return Some(RowRef { block, entry, row });
            }
            entry = direction.step(entry, entries.len())?;
        }
    }
}

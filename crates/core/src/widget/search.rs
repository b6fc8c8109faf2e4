//! Finds text wherever it is folded or cut, and opens what hides it.

use std::{borrow::Cow, ops::Range};

use super::document::{Direction, Document, Place};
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

    /// Lower case, as far as that leaves every character where it is.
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

pub enum Finding {
    At(Place),
    Nowhere,
    /// Not yet: call again.
    Later,
}

#[derive(Clone, Debug)]
pub struct Search {
    direction: Direction,
    /// Where it began, until that block has been searched.
    from: Option<Place>,
    /// The block that is being searched.
    block: usize,
    /// Whether all of that block is still to be searched.
    is_fresh: bool,
}

impl Search {
    pub fn new(from: Place, direction: Direction) -> Self {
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
    ) -> Finding {
        let from = self.from.take();
        if (std::mem::take(&mut self.is_fresh) || from.is_some())
            && let Some(place) = self.within(pattern, document, from)
        {
            return Finding::At(place);
        }
        let mut searched = 0;
        while searched < BYTES_AT_A_TIME {
            let Some(block) = self.direction.step(self.block, document.len()) else {
                return if is_complete || self.direction == Direction::Back {
                    Finding::Nowhere
                } else {
                    Finding::Later
                };
            };
            self.block = block;
            let text = document.block(block).map(|block| block.text()).unwrap_or_default();
            searched += text.len() + 256;
            if pattern.is_in(&text)
                && let Some(place) = self.within(pattern, document, None)
            {
                return Finding::At(place);
            }
        }
        Finding::Later
    }

    /// The next match in the current block, beyond `from`.
    fn within(
        &self,
        pattern: &Pattern,
        document: &mut Document,
        mut from: Option<Place>,
    ) -> Option<Place> {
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
                document.toggle(Place { block, entry, row: 0 });
                entries = document.entries(block);
                from = from
                    .map(|from| if is_first { Place { row: 0, ..from } } else { from })
                    .filter(|_| direction == Direction::Forward);
                if direction == Direction::Back {
                    entry += entries.len().saturating_sub(before);
                }
                continue;
            }
            let is_beyond = |row: &&usize| match (from.filter(|_| is_first), direction) {
                (None, _) => true,
                (Some(from), Direction::Forward) => **row > from.row,
                (Some(from), Direction::Back) => **row < from.row,
            };
            let mut beyond = rows.iter().filter(is_beyond).copied();
            let row =
                if direction == Direction::Forward { beyond.next() } else { beyond.next_back() };
            // The match may be in markup that is not drawn.
            if let Some(row) = row.or((in_text > 0 && rows.is_empty() && !is_first).then_some(0)) {
                return Some(Place { block, entry, row });
            }
            entry = direction.step(entry, entries.len())?;
        }
    }
}

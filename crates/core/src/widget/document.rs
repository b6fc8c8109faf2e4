//! The blocks of a conversation as rows, laid out only where someone looks.
//!
//! There is no global row number: it would take laying everything out to know one.

use std::{borrow::Cow, cell::RefCell, collections::BTreeSet, sync::Arc, time::Duration};

use foldhash::HashMap;

use super::archive::Archive;
use crate::{Block, Item, Landmark, Layout};

/// The most blocks whose rows are cached: several screens' worth.
const MOST_CACHED: usize = 400;

/// A row of a conversation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowRef {
    /// The index of its block.
    pub block: usize,
    pub(super) entry: usize,
    pub(super) row: usize,
}

impl RowRef {
    /// The first row of a block.
    pub fn of_block(block: usize) -> Self {
        Self { block, ..Self::default() }
    }
}

/// Which way to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards the end.
    Forward,
    /// Towards the start.
    Back,
}

impl Direction {
    /// The neighbour of `at` among `count` things.
    pub(super) fn step(self, at: usize, count: usize) -> Option<usize> {
        match self {
            Self::Forward => Some(at + 1).filter(|next| *next < count),
            Self::Back => at.checked_sub(1),
        }
    }

    /// Where a walk through `count` things begins.
    pub(super) fn start(self, count: usize) -> usize {
        if self == Self::Forward { 0 } else { count.saturating_sub(1) }
    }
}

#[derive(Debug)]
pub struct ShownItem {
    pub item: Item,
    /// Its index among the block's items, then among what each opened item holds.
    path: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Document {
    settled: Archive,
    /// The blocks after the settled ones. `None` once they are out of date.
    live: Option<Vec<Block>>,
    /// The time at which the live blocks are drawn.
    now: Duration,
    layout: Layout,
    opened: BTreeSet<(usize, Vec<usize>)>,
    cache: RefCell<HashMap<usize, Arc<[ShownItem]>>>,
}

impl Document {
    pub fn new(layout: Layout) -> Self {
        Self {
            settled: Archive::default(),
            live: None,
            now: Duration::ZERO,
            layout,
            opened: BTreeSet::new(),
            cache: RefCell::default(),
        }
    }

    /// How many blocks there are.
    pub fn len(&self) -> usize {
        self.settled.len() + self.live.as_ref().map_or(0, Vec::len)
    }

    /// How many of them are final.
    pub fn settled(&self) -> usize {
        self.settled.len()
    }

    pub fn block(&self, at: usize) -> Option<Cow<'_, Block>> {
        match at.checked_sub(self.settled.len()) {
            Some(at) => self.live.as_ref()?.get(at).map(Cow::Borrowed),
            None => self.settled.get(at),
        }
    }

    pub fn has(&self, at: usize, landmark: Landmark) -> bool {
        if at < self.settled.len() {
            self.settled.has(at, landmark)
        } else {
            self.block(at).is_some_and(|block| block.has(landmark))
        }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn set_layout(&mut self, layout: Layout) {
        self.layout = layout;
        self.cache.get_mut().clear();
    }

    /// Drops the live blocks, and returns the settled ones for the caller to append to.
    pub fn settle(&mut self) -> &mut Archive {
        for block in self.settled.len()..self.len() {
            self.cache.get_mut().remove(&block);
        }
        self.live = None;
        &mut self.settled
    }

    pub fn lacks_live(&self) -> bool {
        self.live.is_none()
    }

    pub fn set_live(&mut self, live: Vec<Block>, now: Duration) {
        self.settle();
        (self.live, self.now) = (Some(live), now);
    }

    /// What a block shows, with its opened items replaced by what they hold.
    pub fn entries(&self, block: usize) -> Arc<[ShownItem]> {
        if block >= self.len() {
            return Arc::default();
        }
        let mut cache = self.cache.borrow_mut();
        if cache.len() > MOST_CACHED {
            cache.retain(|other, _| other.abs_diff(block) < MOST_CACHED / 4);
        }
        let build = || {
            let mut entries = Vec::new();
            let now = if block < self.settled.len() { Duration::ZERO } else { self.now };
            let layout = Layout { now, ..self.layout.clone() };
            if let Some(content) = self.block(block) {
                self.flatten(block, layout.items(&content), &mut Vec::new(), &mut entries);
            }
            entries.into()
        };
        Arc::clone(cache.entry(block).or_insert_with(build))
    }

    fn flatten(
        &self,
        block: usize,
        items: Vec<Item>,
        path: &mut Vec<usize>,
        out: &mut Vec<ShownItem>,
    ) {
        for (at, item) in items.into_iter().enumerate() {
            path.push(at);
            if item.can_open() && self.opened.contains(&(block, path.clone())) {
                self.flatten(block, item.open(), path, out);
            } else {
                out.push(ShownItem { item, path: path.clone() });
            }
            path.pop();
        }
    }

    /// Opens the item at `place`, or else closes the one that it lies in. Returns where that begins.
    pub fn toggle(&mut self, place: RowRef) -> Option<RowRef> {
        let entries = self.entries(place.block);
        let entry = entries.get(place.entry)?;
        let mut first = place.entry;
        if entry.item.can_open() {
            self.opened.insert((place.block, entry.path.clone()));
        } else {
            let (_, parent) = entry.path.split_last().filter(|(_, parent)| !parent.is_empty())?;
            self.opened
                .retain(|(block, path)| !(*block == place.block && path.starts_with(parent)));
            first = entries.iter().position(|entry| entry.path.starts_with(parent))?;
        }
        self.cache.get_mut().remove(&place.block);
        Some(RowRef { block: place.block, entry: first, row: 0 })
    }

    /// Whether the entry at `place` is part of an opened item.
    pub fn is_inside(&self, place: RowRef) -> bool {
        self.entries(place.block).get(place.entry).is_some_and(|entry| entry.path.len() > 1)
    }

    pub fn item<T>(&self, place: RowRef, read: impl FnOnce(&Item) -> T) -> Option<T> {
        self.entries(place.block).get(place.entry).map(|entry| read(&entry.item))
    }

    pub fn rows(&self, place: RowRef) -> usize {
        self.item(place, |item| item.rows().len()).unwrap_or(0)
    }

    /// The neighbouring entry, at its first row. It may have none.
    pub fn next_entry(&self, place: RowRef, direction: Direction) -> Option<RowRef> {
        if let Some(entry) = direction.step(place.entry, self.entries(place.block).len()) {
            return Some(RowRef { entry, row: 0, ..place });
        }
        let block = direction.step(place.block, self.len())?;
        Some(RowRef { block, entry: direction.start(self.entries(block).len()), row: 0 })
    }

    pub fn step(&self, mut place: RowRef, direction: Direction) -> Option<RowRef> {
        if let Some(row) = direction.step(place.row, self.rows(place)) {
            return Some(RowRef { row, ..place });
        }
        loop {
            place = self.next_entry(place, direction)?;
            if let rows @ 1.. = self.rows(place) {
                return Some(RowRef { row: direction.start(rows), ..place });
            }
        }
    }

    /// `place` and the rows beyond it.
    pub fn walk(&self, place: RowRef, direction: Direction) -> impl Iterator<Item = RowRef> {
        let mut next = Some((place, false));
        // Not `successors`, which would lay out one row more than is asked for.
        std::iter::from_fn(move || {
            let (place, is_given) = next?;
            next = if is_given { self.step(place, direction) } else { Some(place) }
                .map(|place| (place, true));
            next.map(|next| next.0)
        })
    }

    /// The place `rows` rows away, or the last one before the document ends.
    pub fn moved(&self, place: RowRef, direction: Direction, rows: usize) -> RowRef {
        self.walk(place, direction).take(rows.saturating_add(1)).last().unwrap_or(place)
    }

    /// The nearest place that exists, after the document has changed under it.
    pub fn clamp(&self, mut place: RowRef) -> RowRef {
        if place.block >= self.len() {
            place =
                RowRef { block: self.len().saturating_sub(1), entry: usize::MAX, row: usize::MAX };
        }
        place.entry = place.entry.min(self.entries(place.block).len().saturating_sub(1));
        place.row = place.row.min(self.rows(place).saturating_sub(1));
        place
    }

    pub fn end(&self) -> RowRef {
        self.clamp(RowRef::of_block(usize::MAX))
    }
}

//! The part of a document that is in view, the selection in it, and the moves that change them.

use std::time::Duration;

use super::{
    Action,
    archive::Archive,
    document::{
        Direction::{self, Back, Forward},
        Document, RowRef,
    },
    search::{Pattern, RunningSearch, SearchStep},
};
use crate::{Block, Item, Landmark, Layout, Row, digest::report::Link, model::block::Content};

/// The columns left of the text, which mark the selection.
const GUTTER: usize = 2;

/// How far the reading of the input has got. A search waits for more blocks unless it is idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Blocks arrive so fast that the end is not worth laying out.
    Bulk,
    /// Only the last few blocks are still to come.
    Finishing,
    /// All input so far has been read.
    Idle,
}

/// What a status row tells.
#[derive(Clone, Copy, Debug)]
pub struct ViewStatus {
    /// The selected row.
    pub cursor: RowRef,
    /// How many blocks there are.
    pub blocks: usize,
    /// How many of them are final.
    pub settled: usize,
    /// The block that a search has reached.
    pub searching: Option<usize>,
    /// Whether the search has blocks left to look at.
    pub is_busy: bool,
}

/// The state of a [`Conversation`](super::Conversation), apart from its transcript.
#[derive(Clone, Debug)]
pub struct Viewport {
    pub(super) document: Document,
    size: (usize, usize),
    /// Zero if the selection is not marked.
    pub(super) gutter: usize,
    /// Whether rows are drawn without their styles.
    pub(super) is_plain: bool,
    top: RowRef,
    pub(super) cursor: RowRef,
    /// Whether the view keeps to the end as blocks arrive.
    pub(super) is_following: bool,
    loading: Loading,
    pub(super) pattern: Option<Pattern>,
    search: Option<RunningSearch>,
}

impl Viewport {
    pub(super) fn new() -> Self {
        Self {
            document: Document::new(Layout::new(80)),
            size: (80, 24),
            gutter: 0,
            is_plain: false,
            top: RowRef::default(),
            cursor: RowRef::default(),
            is_following: true,
            loading: Loading::Idle,
            pattern: None,
            search: None,
        }
    }

    pub(super) fn set_layout(&mut self, layout: Layout) {
        self.document.set_layout(layout.width(self.size.0.saturating_sub(self.gutter)));
    }

    pub(super) fn set_selectable(&mut self, is_selectable: bool) {
        self.gutter = if is_selectable { GUTTER } else { 0 };
        self.set_layout(self.layout().clone());
    }

    /// For a terminal without colours. Matches still show.
    pub fn set_plain(&mut self, is_plain: bool) {
        self.is_plain = is_plain;
    }

    /// The layout, whose width leaves out the gutter.
    pub fn layout(&self) -> &Layout {
        self.document.layout()
    }

    /// Takes blocks from a transcript that lives elsewhere: some to add for good, and those that
    /// stand after them for now.
    pub fn receive(&mut self, settled: Archive, live: Vec<Block>, loading: Loading) {
        self.document.settle().append(settled);
        self.document.set_live(live, Duration::ZERO);
        self.loading = loading;
    }

    /// Columns and rows. Drawing does this too.
    pub fn resize(&mut self, size: (usize, usize)) {
        let old = std::mem::replace(&mut self.size, size);
        // The end is found afresh, and what lies before it need not be laid out.
        if self.is_following {
            if old.0 != size.0 {
                self.set_layout(self.layout().clone());
            }
        } else if old != size {
            if old.0 != size.0 {
                // The top stays in the same item, at the same fraction of its rows.
                let rows = |document: &Document, place| document.rows(place).max(1);
                let before = [self.top, self.cursor].map(|place| rows(&self.document, place));
                self.set_layout(self.layout().clone());
                self.top.row = self.top.row * rows(&self.document, self.top) / before[0];
                self.cursor.row = self.cursor.row * rows(&self.document, self.cursor) / before[1];
            }
            self.fit_to_document();
            self.keep_cursor_in_view();
        }
    }

    pub(super) fn height(&self) -> usize {
        self.size.1.max(1)
    }

    pub(super) fn visible(&self) -> Vec<RowRef> {
        self.document.walk(self.top, Forward).take(self.height()).collect()
    }

    pub(super) fn position(&self) -> ViewStatus {
        let (blocks, searching) =
            (self.document.len(), self.search.as_ref().map(RunningSearch::block));
        ViewStatus {
            cursor: self.cursor,
            blocks,
            settled: self.document.settled(),
            searching,
            is_busy: searching
                .is_some_and(|block| block + 1 < blocks || self.loading == Loading::Idle),
        }
    }

    /// Whether the last row is in view.
    pub fn shows_end(&self) -> bool {
        self.visible().last().is_some_and(|last| self.document.step(*last, Forward).is_none())
    }

    /// The turn of the selected item, or 0 if there is none.
    pub fn turn(&self) -> usize {
        self.document.block(self.cursor.block).map_or(0, |block| block.turn())
    }

    /// Whether the selected item can be opened.
    pub fn can_open(&self) -> bool {
        self.document.item(self.cursor, Item::can_open) == Some(true)
    }

    /// Whether the selection is part of an opened item.
    pub fn is_inside(&self) -> bool {
        self.document.is_inside(self.cursor)
    }

    /// Keeps to the end if the view does, and moves the top and the cursor to rows that still exist.
    pub(super) fn fit_to_document(&mut self) {
        if self.is_following && self.loading != Loading::Bulk {
            self.cursor = self.document.end();
            self.top = self.document.moved(self.cursor, Back, self.height() - 1);
        }
        (self.top, self.cursor) = (self.document.clamp(self.top), self.document.clamp(self.cursor));
    }

    pub(super) fn act(&mut self, action: Action) -> bool {
        match action {
            Action::Up => self.move_cursor(Back),
            Action::Down => self.move_cursor(Forward),
            Action::PageUp => self.scroll(Back, self.height()),
            Action::PageDown => self.scroll(Forward, self.height()),
            Action::Start => {
                (self.top, self.cursor, self.is_following) = Default::default();
                true
            }
            Action::End => {
                self.is_following = true;
                self.fit_to_document();
                true
            }
            Action::SelectRow(row) => {
                let place = self.visible().get(usize::from(row)).copied();
                (self.cursor, self.is_following) = (place.unwrap_or(self.cursor), false);
                place.is_some()
            }
            Action::Toggle => self.toggle(),
            Action::NextFold => self.next_fold(Forward),
            Action::PreviousFold => self.next_fold(Back),
            Action::Next(landmark) => self.jump(landmark, Forward),
            Action::Previous(landmark) => self.jump(landmark, Back),
            Action::NextMatch => self.begin_search(Forward) && self.finish_search(),
            Action::PreviousMatch => self.begin_search(Back) && self.finish_search(),
        }
    }

    fn move_cursor(&mut self, direction: Direction) -> bool {
        let is_blank = |place: &RowRef| self.document.item(*place, is_gap) == Some(true);
        let next =
            self.document.walk(self.cursor, direction).skip(1).find(|place| !is_blank(place));
        self.is_following = next.is_none() && direction == Forward;
        self.cursor = next.unwrap_or(self.cursor);
        self.keep_cursor_in_view();
        next.is_some()
    }

    fn keep_cursor_in_view(&mut self) {
        if self.cursor < self.top {
            self.top = self.cursor;
        } else if !self.visible().contains(&self.cursor) {
            self.top = self.document.moved(self.cursor, Back, self.height() - 1);
        }
    }

    /// The selection keeps its line of the screen. If nothing can scroll, it goes to that end.
    pub fn scroll(&mut self, direction: Direction, rows: usize) -> bool {
        let (line, before) = (self.selected_line(), self.top);
        self.top = self.document.moved(before, direction, rows);
        self.fill_screen();
        let has_moved = self.top != before;
        self.is_following = direction == Forward && !has_moved;
        self.cursor = self.document.moved(self.top, Forward, if has_moved { line } else { 0 });
        self.fit_to_document();
        has_moved
    }

    /// Scrolls back if the end has left rows empty.
    fn fill_screen(&mut self) {
        self.top = self.document.moved(self.top, Back, self.height() - self.visible().len());
    }

    /// Selects the row nearest to `place`, with some of what leads up to it in view.
    pub fn go_to(&mut self, place: RowRef) {
        let place = self.document.clamp(place);
        (self.cursor, self.is_following) = (place, false);
        self.top = self.document.clamp(self.top);
        if !self.visible().iter().take(self.height() * 2 / 3).any(|shown| *shown == place) {
            self.top = self.document.moved(place, Back, self.height() / 5);
            self.fill_screen();
        }
    }

    /// Selects a block's first words, at the top of the screen.
    pub fn begin_with(&mut self, block: usize) {
        (self.cursor, self.is_following) = (self.find_in(block, |item| !is_gap(item)), false);
        self.top = self.cursor;
        self.fill_screen();
    }

    /// Selects the call that `link` names, or else the first words of its block.
    pub fn follow_link(&mut self, link: &Link) {
        let has_call =
            self.document.entries(link.block).iter().any(|entry| link.is_in(&entry.item));
        let is_wanted = |item: &Item| if has_call { link.is_in(item) } else { !is_gap(item) };
        self.go_to(self.find_in(link.block, is_wanted));
    }

    /// The same, but opens the subagents that the call lies in, and shows the prose before it.
    pub fn show_call(&mut self, link: &Link) {
        self.follow_link(link);
        let hides_call = |item: &Item| item.hides_call(&link.call);
        while self.document.item(self.cursor, hides_call) == Some(true) && self.toggle() {
            self.follow_link(link);
        }
        let is_prose = |block: usize| {
            self.document
                .block(block)
                .is_some_and(|block| matches!(block.content, Content::Prose(_)))
        };
        let above: Vec<RowRef> =
            self.document.walk(self.cursor, Back).take(self.height() / 2 + 1).collect();
        let prose = above.iter().skip_while(|place| !is_prose(place.block));
        let top = prose.take_while(|place| is_prose(place.block)).last().or(above.last());
        self.top = top.copied().unwrap_or(self.top);
        self.fill_screen();
    }

    /// Selects a block's first words, with some of what leads up to them in view.
    pub fn go_to_block(&mut self, block: usize) {
        self.go_to(self.find_in(block, |item| !is_gap(item)));
    }

    /// Selects a block's first words, on this line of the screen if there is enough above them.
    pub fn select_on_line(&mut self, block: usize, line: usize) {
        self.begin_with(block);
        self.top = self.document.moved(self.cursor, Back, line.min(self.height() - 1));
        self.fill_screen();
    }

    /// The line of the screen that the selection is on.
    pub fn selected_line(&self) -> usize {
        self.visible().iter().position(|place| *place == self.cursor).unwrap_or(0)
    }

    /// The block on each line of the screen.
    pub fn visible_blocks(&self) -> Vec<usize> {
        self.visible().iter().map(|place| place.block).collect()
    }

    fn find_in(&self, block: usize, is_wanted: impl Fn(&Item) -> bool) -> RowRef {
        let entry = self.document.entries(block).iter().position(|entry| is_wanted(&entry.item));
        self.document.clamp(RowRef { block, entry: entry.unwrap_or(0), row: 0 })
    }

    fn arrive(&mut self, place: Option<RowRef>) -> bool {
        place.map(|place| self.go_to(place)).is_some()
    }

    fn toggle(&mut self) -> bool {
        let place = self.document.toggle(self.cursor);
        self.top = self.top.min(place.unwrap_or(self.top));
        self.arrive(place)
    }

    fn next_fold(&mut self, direction: Direction) -> bool {
        let next = |place: &RowRef| self.document.next_entry(*place, direction);
        let found = std::iter::successors(next(&self.cursor), next)
            .find(|place| self.document.item(*place, Item::can_open) == Some(true));
        self.arrive(found)
    }

    fn jump(&mut self, landmark: Landmark, direction: Direction) -> bool {
        let (document, from) = (&self.document, self.cursor);
        let blocks =
            std::iter::successors(Some(from.block), |block| direction.step(*block, document.len()));
        let found = blocks.filter(|block| document.has(*block, landmark)).find_map(|block| {
            let entries = document.entries(block);
            let mut places = (0..entries.len())
                .filter(|entry| entries[*entry].item.has(landmark))
                .map(|entry| RowRef { block, entry, row: 0 });
            match direction {
                Forward => places.find(|place| *place > from),
                Back => places.rfind(|place| *place < from),
            }
        });
        self.arrive(found)
    }

    /// The text to highlight and to search for. Empty for none.
    pub fn set_pattern(&mut self, text: &str) {
        self.pattern = (!text.is_empty()).then(|| Pattern::new(text.to_owned()));
        self.search = None;
    }

    /// Begins at the selection, if there is a pattern. [`go_on_searching`](Self::go_on_searching)
    /// does the work.
    pub fn begin_search(&mut self, direction: Direction) -> bool {
        self.search = self.pattern.as_ref().map(|_| RunningSearch::new(self.cursor, direction));
        self.search.is_some()
    }

    /// The same, forward from before a block's first row.
    pub fn begin_search_at(&mut self, block: usize) -> bool {
        self.search = self.pattern.as_ref().map(|_| RunningSearch::at_block(block));
        self.search.is_some()
    }

    /// Searches for a short while. Once the search has ended, says whether it found a match.
    pub fn go_on_searching(&mut self) -> Option<bool> {
        let (Some(search), Some(pattern)) = (&mut self.search, &self.pattern) else {
            return Some(false);
        };
        let is_complete = self.loading == Loading::Idle;
        let place = match search.advance(pattern, &mut self.document, is_complete) {
            SearchStep::Later => return None,
            SearchStep::Nowhere => None,
            SearchStep::At(place) => Some(place),
        };
        self.search = None;
        Some(self.arrive(place))
    }

    pub(super) fn finish_search(&mut self) -> bool {
        while self.position().is_busy {
            if let Some(is_found) = self.go_on_searching() {
                return is_found;
            }
        }
        false
    }
}

/// Whether the item is only the empty row between two blocks.
fn is_gap(item: &Item) -> bool {
    item.rows().iter().all(Row::is_empty)
}

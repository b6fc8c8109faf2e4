//! The pager's state, and the moves that change it. It touches no terminal, file or clock.

mod document;
mod draw;
mod keys;
mod reports;
mod search;
#[cfg(test)]
mod tests;

use toolfold_core::{Item, Landmark, internal::Scope};

use self::{
    document::{
        Direction::{self, Back, Forward},
        Document, Place,
    },
    reports::Shown,
    search::{Finding, Pattern, Search},
};
use super::index::{Progress, Update};
use crate::{look::Look, report::Page};

/// The columns left of the text, which mark the selection.
const GUTTER: usize = 2;

/// What a key asks of the program around the pager.
#[derive(Debug, PartialEq, Eq)]
pub enum Reaction {
    None,
    Quit,
    Copy(String),
    /// Digest this part of the conversation, for [`Pager::show`].
    Report(Scope),
    Suspend,
}

enum Mode {
    Reading,
    Help,
    /// Typing a pattern.
    Typing(String),
    Searching(Search),
    /// Waiting for the block with this index to be read, to search from there.
    Seeking(usize),
    /// Waiting for a report.
    Awaiting(Page),
}

pub struct Pager {
    name: String,
    look: Look,
    /// What is on the screen: the conversation, unless a report is `shown`.
    document: Document,
    shown: Option<Shown>,
    size: (usize, usize),
    top: Place,
    cursor: Place,
    mode: Mode,
    pattern: Option<Pattern>,
    progress: Progress,
    /// Whether the view keeps to the end as blocks arrive.
    at_end: bool,
    /// The answer to the last key.
    message: Option<String>,
    /// What the program around the pager has to say.
    alert: Option<&'static str>,
    warnings: Vec<String>,
}

impl Pager {
    pub fn new(name: &str, look: Look, size: (usize, usize), at_end: bool) -> Self {
        Self {
            name: name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned(),
            document: Document::new(look.layout.clone().width(size.0.saturating_sub(GUTTER))),
            shown: None,
            look,
            size,
            top: Place::default(),
            cursor: Place::default(),
            mode: Mode::Reading,
            pattern: None,
            progress: Progress::Reading(0),
            at_end,
            message: None,
            alert: None,
            warnings: Vec::new(),
        }
    }

    /// Words for the status row, which stay until they are replaced.
    pub fn set_alert(&mut self, alert: Option<&'static str>) {
        self.alert = alert;
    }

    pub fn set_name(&mut self, name: &str) {
        name.clone_into(&mut self.name);
    }

    /// Goes to `text` in the block with this index, once that has been read.
    pub fn seek(&mut self, block: usize, text: &str) {
        self.pattern =
            Some(text).filter(|text| !text.is_empty()).map(|text| Pattern::new(text.into()));
        (self.mode, self.at_end) = (Mode::Seeking(block), false);
    }

    /// The warnings about the input. The status row only counts them.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The rows above the status row.
    fn height(&self) -> usize {
        self.size.1.saturating_sub(1).max(1)
    }

    fn visible(&self) -> Vec<Place> {
        self.document.walk(self.top, Forward).take(self.height()).collect()
    }

    pub fn receive(&mut self, update: Update) {
        match update {
            Update::Read { settled, live, progress, warnings } => {
                let behind_report = self.shown.as_mut().map(|shown| &mut shown.conversation);
                behind_report.unwrap_or(&mut self.document).extend(settled, live);
                self.progress = progress;
                self.warnings.extend(warnings);
            }
            Update::Restart => {
                self.close_report();
                self.document.clear();
                self.warnings.clear();
                (self.at_end, self.mode) = (true, Mode::Reading);
                self.message = Some("The file was replaced, and has been read again".to_owned());
            }
        }
    }

    pub fn resize(&mut self, size: (usize, usize)) {
        let old = std::mem::replace(&mut self.size, size);
        if old.0 != size.0 {
            // The same share of the same item stays at the top.
            let rows = |document: &Document, place| document.rows(place).max(1);
            let before = [self.top, self.cursor].map(|place| rows(&self.document, place));
            self.document.set_width(size.0.saturating_sub(GUTTER));
            if let Some(shown) = &mut self.shown {
                shown.conversation.set_width(size.0.saturating_sub(GUTTER));
            }
            self.top.row = self.top.row * rows(&self.document, self.top) / before[0];
            self.cursor.row = self.cursor.row * rows(&self.document, self.cursor) / before[1];
        }
        if old != size {
            self.fit_to_document();
            self.keep_cursor_in_view();
        }
    }

    /// Whether [`work`](Self::work) should be called again without waiting for a key.
    pub fn is_busy(&self) -> bool {
        let is_caught_up = |search: &Search| {
            search.block() + 1 >= self.document.blocks().len() && !self.is_complete()
        };
        matches!(&self.mode, Mode::Searching(search) if !is_caught_up(search))
    }

    /// Whether the document has all its blocks.
    fn is_complete(&self) -> bool {
        self.shown.is_some() || !matches!(self.progress, Progress::Reading(_))
    }

    /// Goes on with a search for a short while, and brings the view up to date with the document.
    pub fn work(&mut self) {
        let is_complete = self.is_complete();
        // The blocks after it are waited for too, or the hit would land on the last row.
        if let Mode::Seeking(block) = self.mode
            && (block + self.height() < self.document.settled() || self.progress == Progress::Done)
        {
            self.go_to(self.document.clamp(Place { block, ..Place::default() }));
            self.mode = match self.pattern {
                Some(_) => Mode::Searching(Search::at_block(self.cursor.block)),
                None => Mode::Reading,
            };
        }
        if let (Mode::Searching(search), Some(pattern)) = (&mut self.mode, &self.pattern) {
            match search.advance(pattern, &mut self.document, is_complete) {
                Finding::Later => {}
                Finding::Nowhere => {
                    self.message = Some(format!("No match for {} from here on", pattern.text()));
                    self.mode = Mode::Reading;
                }
                Finding::At(place) => {
                    self.mode = Mode::Reading;
                    self.go_to(place);
                }
            }
        }
        self.fit_to_document();
    }

    /// Keeps to the end if the view does, and moves the top and the cursor to rows that still exist.
    fn fit_to_document(&mut self) {
        if self.at_end {
            // What flies by while a big file is read is not worth laying out.
            if self.shown.is_none() && matches!(self.progress, Progress::Reading(..100)) {
                return;
            }
            self.cursor = self.document.end();
            self.top = self.document.moved(self.cursor, Back, self.height() - 1);
        }
        (self.top, self.cursor) = (self.document.clamp(self.top), self.document.clamp(self.cursor));
    }

    fn move_cursor(&mut self, direction: Direction) {
        let is_blank = |place: &Place| {
            self.document.item(*place, |item| item.rows().iter().all(|row| row.text().is_empty()))
                == Some(true)
        };
        let next =
            self.document.walk(self.cursor, direction).skip(1).find(|place| !is_blank(place));
        self.at_end = next.is_none() && direction == Forward;
        self.cursor = next.unwrap_or(self.cursor);
        self.keep_cursor_in_view();
    }

    fn keep_cursor_in_view(&mut self) {
        if self.cursor < self.top {
            self.top = self.cursor;
        } else if !self.visible().contains(&self.cursor) {
            self.top = self.document.moved(self.cursor, Back, self.height() - 1);
        }
    }

    fn scroll(&mut self, direction: Direction, rows: usize) {
        let line = self.visible().iter().position(|place| *place == self.cursor).unwrap_or(0);
        let before = self.top;
        self.top = self.document.moved(before, direction, rows);
        self.fill_screen();
        self.at_end = direction == Forward && self.top == before;
        self.cursor =
            self.document.moved(self.top, Forward, if self.top == before { 0 } else { line });
        self.fit_to_document();
    }

    /// Scrolls back if the end has left rows empty.
    fn fill_screen(&mut self) {
        self.top = self.document.moved(self.top, Back, self.height() - self.visible().len());
    }

    /// Puts the cursor at `place`, with some of what leads up to it in view.
    fn go_to(&mut self, place: Place) {
        (self.cursor, self.at_end) = (place, false);
        self.top = self.document.clamp(self.top);
        if !self.visible().iter().take(self.height() * 2 / 3).any(|shown| *shown == place) {
            self.top = self.document.moved(place, Back, self.height() / 5);
            self.fill_screen();
        }
    }

    fn toggle(&mut self) {
        match self.document.toggle(self.cursor) {
            Some(place) => {
                self.top = self.top.min(place);
                self.go_to(place);
            }
            None => {
                self.message =
                    Some("Nothing is folded here; Tab goes to the next thing that opens".to_owned())
            }
        }
    }

    fn next_openable(&mut self, direction: Direction) {
        let mut places = std::iter::successors(Some(self.cursor), |place| {
            self.document.next_entry(*place, direction)
        })
        .skip(1);
        match places.find(|place| self.document.item(*place, Item::can_open) == Some(true)) {
            Some(place) => self.go_to(place),
            None => self.message = Some("Nothing more to open".to_owned()),
        }
    }

    fn jump(&mut self, landmark: Landmark, direction: Direction) {
        let (document, from) = (&self.document, self.cursor);
        let blocks = std::iter::successors(Some(from.block), |block| {
            direction.step(*block, document.blocks().len())
        });
        let found = blocks
            .filter(|block| document.blocks().get(*block).is_some_and(|block| block.has(landmark)))
            .find_map(|block| {
                let entries = document.entries(block);
                let mut places = (0..entries.len())
                    .filter(|entry| entries[*entry].item.has(landmark))
                    .map(|entry| Place { block, entry, row: 0 });
                match direction {
                    Forward => places.find(|place| *place > from),
                    Back => places.rfind(|place| *place < from),
                }
            });
        let noun = match landmark {
            Landmark::Prompt => "prompt",
            Landmark::Edit => "edit",
            _ => "failure",
        };
        match (found, direction) {
            (Some(place), _) => self.go_to(place),
            (None, Forward) => self.message = Some(format!("No {noun} after this")),
            (None, Back) => self.message = Some(format!("No {noun} before this")),
        }
    }

    fn search(&mut self, direction: Direction) {
        if self.pattern.is_none() {
            self.message = Some("Type / and some text first".to_owned());
            return;
        }
        self.mode = Mode::Searching(Search::new(self.cursor, direction));
        self.work();
    }
}

//! A conversation as a ratatui widget. `toolfold view` is this widget, with keys and a status row.

pub(crate) mod archive;
mod cells;
pub(crate) mod document;
mod screen;
mod search;
pub(crate) mod viewport;

use std::{
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use ratatui_core::{buffer::Buffer, layout::Rect, widgets::Widget};

use self::{
    document::Direction,
    viewport::{ViewStatus, Viewport},
};
use crate::{Event, Item, Landmark, Layout, Transcript};

/// A whole conversation as a ratatui widget: feed it events, and it shows the end of it. Bind keys
/// to [`Action`]s and to [`search`](Self::search), and it is a pager that opens what is folded.
///
/// Only the blocks on screen are laid out, so a frame costs the same however long it has grown.
/// Every result is kept; a [lazy](crate::Body::lazy) one takes no memory until it is shown.
///
/// ```
/// use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
/// use toolfold_core::{Call, Conversation, Status};
///
/// let mut conversation = Conversation::new();
/// let read = Call::new("1").name("ReadFile").target("a.rs").status(Status::Succeeded);
/// conversation.apply(read.output("fn main() {}"));
///
/// let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 1));
/// (&conversation).render(buffer.area, &mut buffer);
/// let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
/// assert_eq!(text, "✓ Read 1 file  a.rs ");
///
/// assert!(conversation.search("main"));
/// assert_eq!(conversation.selected().unwrap().source(), "fn main() {}");
/// ```
#[derive(Debug)]
pub struct Conversation {
    transcript: Transcript,
    /// Drawing takes `&self`, and yet fits the view to its area and keeps what it lays out.
    viewport: Mutex<Viewport>,
}

/// What a reader does in a [`Conversation`]. Pages and rows are those of its last drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Selects the row above.
    Up,
    /// Selects the row below. On the last row, follows the end again.
    Down,
    /// Scrolls back by the widget's height.
    PageUp,
    /// Scrolls on by the widget's height. On the last page, follows the end again.
    PageDown,
    /// Selects the first row.
    Start,
    /// Selects the last row, and follows the end.
    End,
    /// Selects a row, counted from the top of the widget, as a click does.
    SelectRow(u16),
    /// [Opens](Item::open) the selected item, or else closes the one that it lies in.
    Toggle,
    /// Selects the next item that can be opened.
    NextFold,
    /// Selects the previous item that can be opened.
    PreviousFold,
    /// Selects the next prompt, edit or failure.
    Next(Landmark),
    /// Selects the previous prompt, edit or failure.
    Previous(Landmark),
    /// Selects the next match of the last [`search`](Conversation::search).
    NextMatch,
    /// Selects the previous match of the last [`search`](Conversation::search).
    PreviousMatch,
}

impl Conversation {
    /// An empty conversation with the default layout.
    pub fn new() -> Self {
        Self { transcript: Transcript::new(), viewport: Mutex::new(Viewport::new()) }
    }

    /// Draws with this layout, at the width of the area that the widget is given.
    #[must_use]
    pub fn layout(self, layout: Layout) -> Self {
        self.lock().set_layout(layout);
        self
    }

    /// Whether two columns at the left mark what is selected. Off unless set.
    #[must_use]
    pub fn selectable(self, selectable: bool) -> Self {
        self.lock().set_selectable(selectable);
        self
    }

    /// Takes in one event.
    pub fn apply(&mut self, event: impl Into<Event>) {
        self.change(|transcript| transcript.apply(event));
    }

    /// See [`Transcript::finish`].
    pub fn finish(&mut self) {
        self.change(Transcript::finish);
    }

    /// What is still live, to ask whether anything [runs](Transcript::is_running) or
    /// [waits](Transcript::waiting).
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// See [`Transcript::set_time`].
    pub fn set_time(&mut self, now: Duration) {
        self.change(|transcript| transcript.set_time(now));
    }

    /// Scrolls back by `rows`, or towards the end if it is negative. `area` is where the widget is
    /// drawn, which decides where the top is. Once the end is in view, it is followed again.
    pub fn scroll_back(&mut self, rows: isize, area: Rect) {
        if rows == 0 {
            return;
        }
        let mut viewport = self.current();
        viewport.resize((area.width.into(), area.height.into()));
        viewport.fit_to_document();
        let direction = if rows > 0 { Direction::Back } else { Direction::Forward };
        viewport.scroll(direction, rows.unsigned_abs());
        viewport.is_following = viewport.shows_end();
    }

    /// Returns `false` if there is nowhere to go, or nothing to open or close.
    pub fn act(&mut self, action: Action) -> bool {
        self.current().act(action)
    }

    /// Highlights `text`, and selects its next match, or else its first. Returns whether there is
    /// one. What hides the match is opened, and lazy results are fetched on the way.
    ///
    /// Case counts only if `text` has a capital. An empty text ends the highlighting.
    pub fn search(&mut self, text: &str) -> bool {
        let mut viewport = self.current();
        viewport.set_pattern(text);
        viewport.act(Action::NextMatch) || (viewport.begin_search_at(0) && viewport.finish_search())
    }

    /// The selected item, for example to copy its [`source`](Item::source).
    pub fn selected(&self) -> Option<Item> {
        let viewport = self.current();
        viewport.document.item(viewport.cursor, Item::clone)
    }

    /// Whether the view keeps to the end as events arrive, as it does until the reader leaves it.
    pub fn is_following(&self) -> bool {
        self.lock().is_following
    }

    fn change(&mut self, change: impl FnOnce(&mut Transcript)) {
        let viewport = self.viewport.get_mut().unwrap_or_else(PoisonError::into_inner);
        // The live blocks go first. While they share a call, an update would copy its output.
        let settled = viewport.document.settle();
        change(&mut self.transcript);
        settled.extend(self.transcript.take_settled());
    }

    fn lock(&self) -> MutexGuard<'_, Viewport> {
        self.viewport.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The viewport, brought up to date with the transcript.
    fn current(&self) -> MutexGuard<'_, Viewport> {
        let mut viewport = self.lock();
        if viewport.document.lacks_live() {
            viewport.document.set_live(self.transcript.live(), self.transcript.now);
        }
        viewport.fit_to_document();
        viewport
    }
}

impl Clone for Conversation {
    fn clone(&self) -> Self {
        Self { transcript: self.transcript.clone(), viewport: Mutex::new(self.lock().clone()) }
    }
}

impl Default for Conversation {
    fn default() -> Self {
        Self::new()
    }
}

impl Widget for &Conversation {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        if area.is_empty() {
            return;
        }
        let mut viewport = if self.is_following() { self.lock() } else { self.current() };
        viewport.resize((area.width.into(), area.height.into()));
        // R10: at the end, what is live is fitted to the screen, so that a waiting call is in view.
        let mut live = Vec::new();
        if viewport.is_following {
            live = viewport.layout().live(&self.transcript, area.height.into());
        }
        if !live.is_empty() {
            viewport.document.settle();
        }
        viewport.fit_to_document();
        viewport.draw(live, area, buffer);
    }
}

/// What `toolfold view` needs beyond the public methods. It reads millions of blocks, on another thread.
pub trait Paging {
    /// For what has no [`Action`], and for searching in steps.
    fn viewport(&mut self) -> MutexGuard<'_, Viewport>;
    /// Lays nothing out.
    fn position(&self) -> ViewStatus;
}

impl Paging for Conversation {
    fn viewport(&mut self) -> MutexGuard<'_, Viewport> {
        self.current()
    }

    fn position(&self) -> ViewStatus {
        self.lock().position()
    }
}

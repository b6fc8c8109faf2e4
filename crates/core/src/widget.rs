//! Drawing into a ratatui buffer.

use ratatui_core::{
    buffer::Buffer,
    layout::Rect,
    style::{self, Modifier},
    widgets::Widget,
};

use crate::{Block, Color, Event, Layout, Row, Style, Transcript};

/// A whole conversation as a ratatui widget: feed it events, and it shows the end of it.
///
/// Only the blocks on screen are laid out, so a frame costs the same however long it has grown.
///
/// ```
/// use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
/// use toolfold_core::{Call, Conversation, Status};
///
/// let mut conversation = Conversation::new();
/// conversation.apply(Call::new("1").name("ReadFile").target("a.rs").status(Status::Succeeded));
///
/// let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 1));
/// (&conversation).render(buffer.area, &mut buffer);
/// let text: String = buffer.content.iter().map(|cell| cell.symbol()).collect();
/// assert_eq!(text, "✓ Read 1 file  a.rs ");
/// ```
#[derive(Clone, Debug)]
pub struct Conversation {
    transcript: Transcript,
    settled: Vec<Block>,
    layout: Layout,
    /// How many rows of the end are out of view.
    scrolled: usize,
}

impl Conversation {
    /// An empty conversation with the default layout.
    pub fn new() -> Self {
        let transcript = Transcript::without_hidden_results();
        Self { transcript, settled: Vec::new(), layout: Layout::new(80), scrolled: 0 }
    }

    /// Draws with this layout, at the width of the area that the widget is given.
    #[must_use]
    pub fn layout(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    /// Takes in one event.
    pub fn apply(&mut self, event: impl Into<Event>) {
        self.transcript.apply(event);
        self.settled.extend(self.transcript.take_settled());
    }

    /// What is still live, to ask whether anything [runs](Transcript::is_running) or
    /// [waits](Transcript::waiting).
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// See [`Transcript::set_time`].
    pub fn set_time(&mut self, now: std::time::Duration) {
        self.transcript.set_time(now);
    }

    /// Scrolls back by `rows`, or towards the end if it is negative. `area` is where the widget is
    /// drawn, which decides where the top is.
    pub fn scroll_back(&mut self, rows: isize, area: Rect) {
        let wanted = self.scrolled.saturating_add_signed(rows);
        let known = self.last_rows(area, wanted).len();
        self.scrolled = wanted.min(known.saturating_sub(area.height.into()));
    }

    /// Enough rows to fill `area` when scrolled back by `scrolled`, the last row first.
    fn last_rows(&self, area: Rect, scrolled: usize) -> Vec<Row> {
        let (layout, height) = (self.layout.clone().width(area.width.into()), area.height.into());
        let settled =
            self.settled.iter().rev().flat_map(|block| layout.block(block).into_iter().rev());
        let live = layout.live(&self.transcript, height).into_iter().rev();
        live.chain(settled).take(scrolled.saturating_add(height)).collect()
    }
}

impl Default for Conversation {
    fn default() -> Self {
        Self::new()
    }
}

impl Widget for &Conversation {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let rows = self.last_rows(area, self.scrolled);
        for (row, line) in rows.iter().rev().zip(area.rows()) {
            row.render(line, buffer);
        }
    }
}

impl Widget for &Row {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let area = area.intersection(buffer.area);
        let mut x = area.x;
        for (text, style) in self.spans().filter(|_| !area.is_empty()) {
            let room = usize::from(area.right() - x);
            x = buffer.set_stringn(x, area.y, text, room, convert(style)).0;
        }
    }
}

fn convert(own: Style) -> style::Style {
    let color = |color| match color {
        Color::Indexed(index) => style::Color::Indexed(index),
        Color::Rgb(r, g, b) => style::Color::Rgb(r, g, b),
    };
    let modifiers = [
        (Style::BOLD, Modifier::BOLD),
        (Style::DIM, Modifier::DIM),
        (Style::ITALIC, Modifier::ITALIC),
        (Style::UNDERLINED, Modifier::UNDERLINED),
        (Style::REVERSED, Modifier::REVERSED),
        (Style::STRUCK, Modifier::CROSSED_OUT),
    ];
    let colors =
        style::Style { fg: own.fg.map(color), bg: own.bg.map(color), ..style::Style::new() };
    let present = modifiers.into_iter().filter(|pair| own.contains(pair.0));
    present.fold(colors, |style, pair| style.add_modifier(pair.1))
}

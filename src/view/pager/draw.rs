//! Draws the pager's state into a buffer.

use ratatui::buffer::Buffer;
use toolfold_core::{Color, Item, Row, Style};

use super::{GUTTER, Mode, Pager, document::Direction, reports::Shown};
use crate::view::{
    cells::{put, reverse},
    index::Progress,
};

const HELP: [(&str, &str); 15] = [
    ("j k, arrows", "down, up"),
    ("Space b", "a page down, up"),
    ("d u", "half a page down, up"),
    ("g G", "the start, the end"),
    ("Enter", "open or close the item"),
    ("Tab Shift+Tab", "next, previous fold"),
    ("p P", "next, previous prompt"),
    ("e E", "next, previous edit"),
    ("f F", "next, previous failure"),
    ("s S", "summary: all, this turn"),
    ("c C", "net change: all, this turn"),
    ("/ n N", "search, also in folds"),
    ("y", "copy the item's source"),
    ("Shift+drag", "select text"),
    ("q", "leave"),
];

impl Pager {
    pub fn draw(&self, buffer: &mut Buffer) {
        if let Mode::Help = self.mode {
            help(self, buffer);
        } else {
            conversation(self, buffer);
        }
        let y = self.size.1.saturating_sub(1);
        put(&self.look, &status(self), (0, y), buffer);
        reverse(0..self.size.0, y, buffer);
    }
}

fn help(pager: &Pager, buffer: &mut Buffer) {
    let layout = pager.look.layout.clone().width(pager.size.0.saturating_sub(1));
    for (y, (keys, action)) in HELP.iter().enumerate().take(pager.height()) {
        let mut row = Row::styled(&format!("{keys:<14}"), Style::BOLD);
        row.push(action, Style::PLAIN);
        put(&pager.look, &layout.fit(row), (1, y), buffer);
    }
}

fn conversation(pager: &Pager, buffer: &mut Buffer) {
    let mut cut_match = None;
    for (y, place) in pager.visible().into_iter().enumerate() {
        pager.document.item(place, |item| {
            let Some(row) = item.rows().get(place.row) else { return };
            put(&pager.look, row, (GUTTER, y), buffer);
            if (place.block, place.entry) == (pager.cursor.block, pager.cursor.entry) {
                let (cursor, rest) = if pager.look.ascii { ("#", "|") } else { ("▌", "▏") };
                let mark = if place == pager.cursor { cursor } else { rest };
                put(&pager.look, &Row::styled(mark, Style::PLAIN.fg(Color::CYAN)), (0, y), buffer);
            }
            let Some(pattern) = &pager.pattern else { return };
            let mut matches = pattern.matches(row.text());
            matches.extend(cut_match.take());
            if let Some([head, tail]) =
                item.rows().get(place.row + 1).and_then(|next| pattern.across(row, next))
            {
                matches.push(head);
                cut_match = Some(tail);
            }
            let column = |at: usize| {
                GUTTER + Row::styled(row.text().get(..at).unwrap_or_default(), Style::PLAIN).width()
            };
            for bytes in matches {
                reverse(column(bytes.start)..column(bytes.end), y, buffer);
            }
        });
    }
}

fn status(pager: &Pager) -> Row {
    let blocks = pager.document.blocks().len().max(1);
    let plain = |row: Row| Row::styled(&format!(" {row}"), Style::PLAIN);
    let padded = |text: &str| Row::styled(&format!(" {text}"), Style::PLAIN);
    match (&pager.mode, pager.message.as_deref().or(pager.alert)) {
        (Mode::Help, _) => return padded("Any key returns"),
        (Mode::Typing(typed), _) => return padded(&format!("/{typed}_")),
        (Mode::Searching(search), _) => {
            return padded(&format!("Searching at {}%, Esc stops", search.block() * 100 / blocks));
        }
        (Mode::Seeking(_), _) => return padded("Reading up to the hit, Esc stops"),
        (Mode::Awaiting(_), _) => return padded("Summing up, Esc stops"),
        (Mode::Reading, Some(message)) => return padded(message),
        (Mode::Reading, None) => {}
    }
    let is_last_row = |place: &_| pager.document.step(*place, Direction::Forward).is_none();
    let place = match if pager.shown.is_some() { Progress::Done } else { pager.progress } {
        Progress::Reading(percent) => format!("indexing {percent}%"),
        Progress::Waiting if pager.at_end => "following".to_owned(),
        _ if pager.visible().last().is_some_and(is_last_row) => "end".to_owned(),
        _ => format!("{}%", pager.cursor.block * 100 / blocks),
    };
    let enter = if let Some(shown) = &pager.shown {
        if shown.lead(pager.cursor).is_some() { "Enter jumps" } else { "q returns" }
    } else if pager.document.item(pager.cursor, Item::can_open) == Some(true) {
        "Enter opens"
    } else if pager.document.is_inside(pager.cursor) {
        "Enter closes"
    } else {
        ""
    };
    let warnings = match pager.warnings.len() {
        0 => String::new(),
        1 => "1 warning".to_owned(),
        count => format!("{count} warnings"),
    };
    let right = plain(pager.look.dotted([enter, &warnings, &place, "? help "]));
    let room = pager.size.0.saturating_sub(right.width());
    let name = pager.shown.as_ref().map_or_else(|| pager.name.clone(), Shown::title);
    let mut row = if room > 4 {
        pager.look.layout.clone().width(room).fit(padded(&name))
    } else {
        Row::new()
    };
    row.push(&" ".repeat(room.saturating_sub(row.width())), Style::PLAIN);
    row.append(&right);
    row
}

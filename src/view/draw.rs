//! Draws the pager's state into a buffer.

use std::ops::Range;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Modifier, Style as CellStyle},
    widgets::Widget,
};
use toolfold_core::{Color, Item, Row, Style};

use super::{
    index::Progress,
    pager::{GUTTER, Mode, Pager},
};
use crate::look::Look;

const HELP: [(&str, &str); 13] = [
    ("j k, arrows", "down, up"),
    ("Space b", "a page down, up"),
    ("d u", "half a page down, up"),
    ("g G", "the start, the end"),
    ("Enter", "open or close the item"),
    ("Tab Shift+Tab", "next, previous fold"),
    ("p P", "next, previous prompt"),
    ("e E", "next, previous edit"),
    ("f F", "next, previous failure"),
    ("/ n N", "search, also in folds"),
    ("y", "copy the item's source"),
    ("Shift+drag", "select text"),
    ("q", "leave"),
];

/// Draws `row` on line `y` from column `x`.
pub(super) fn put(look: &Look, row: &Row, (x, y): (usize, usize), buffer: &mut Buffer) {
    let area = Rect::new(x as u16, y as u16, buffer.area.width, 1).intersection(buffer.area);
    match look.color {
        true => row.render(area, buffer),
        false => Row::styled(row.text(), Style::PLAIN).render(area, buffer),
    }
}

/// Reverses some cells, which shows with or without colours.
pub(super) fn reverse(columns: Range<usize>, y: usize, buffer: &mut Buffer) {
    let area = Rect::new(columns.start as u16, y as u16, columns.len() as u16, 1)
        .intersection(buffer.area);
    buffer.set_style(area, CellStyle::new().add_modifier(Modifier::REVERSED));
}

pub(super) fn pager(pager: &Pager, buffer: &mut Buffer) {
    if let Mode::Help = pager.mode {
        for (y, (keys, action)) in HELP.iter().enumerate().take(pager.height()) {
            let mut row = Row::styled(&format!("{keys:<14}"), Style::BOLD);
            row.push(action, Style::PLAIN);
            put(
                &pager.look,
                &pager.look.layout.clone().width(pager.size.0.saturating_sub(1)).fit(row),
                (1, y),
                buffer,
            );
        }
    } else {
        conversation(pager, buffer);
    }
    let y = pager.size.1.saturating_sub(1);
    put(&pager.look, &status(pager), (0, y), buffer);
    reverse(0..pager.size.0, y, buffer);
}

fn conversation(pager: &Pager, buffer: &mut Buffer) {
    let mut cut_match = None;
    for (y, place) in pager.visible().into_iter().enumerate() {
        pager.document.item(place, |item| {
            let Some(row) = item.rows().get(place.row) else { return };
            put(&pager.look, row, (GUTTER, y), buffer);
            if (place.block, place.entry) == (pager.cursor.block, pager.cursor.entry) {
                let mark = match (place == pager.cursor, pager.look.ascii) {
                    (true, false) => "▌",
                    (false, false) => "▏",
                    (true, true) => "#",
                    (false, true) => "|",
                };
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
    let blocks = pager.document.blocks.len().max(1);
    let plain = |row: Row| Row::styled(&format!(" {row}"), Style::PLAIN);
    let said = |text: &str| Row::styled(&format!(" {text}"), Style::PLAIN);
    match (&pager.mode, pager.message.as_deref().or(pager.alert)) {
        (Mode::Help, _) => return said("Any key returns"),
        (Mode::Asking(typed), _) => return said(&format!("/{typed}_")),
        (Mode::Searching(search), _) => {
            return said(&format!("Searching at {}%, Esc stops", search.block * 100 / blocks));
        }
        (Mode::Reading, Some(message)) => return said(message),
        (Mode::Reading, None) => {}
    }
    let place = match pager.progress {
        Progress::Reading(percent) => format!("indexing {percent}%"),
        Progress::Waiting if pager.at_end => "following".to_owned(),
        _ if pager.visible().last().is_some_and(|last| {
            pager.document.step(*last, super::document::Direction::Forward).is_none()
        }) =>
        {
            "end".to_owned()
        }
        _ => format!("{}%", pager.cursor.block * 100 / blocks),
    };
    let enter = match pager.document.item(pager.cursor, Item::can_open) {
        Some(true) => "Enter opens",
        _ if pager.document.is_inside(pager.cursor) => "Enter closes",
        _ => "",
    };
    let warnings = match pager.warnings.len() {
        0 => String::new(),
        1 => "1 warning".to_owned(),
        count => format!("{count} warnings"),
    };
    let right = plain(pager.look.dotted([enter, &warnings, &place, "? help "]));
    let room = pager.size.0.saturating_sub(right.width());
    let mut row = if room > 4 {
        pager.look.layout.clone().width(room).fit(said(&pager.name))
    } else {
        Row::new()
    };
    row.push(&" ".repeat(room.saturating_sub(row.width())), Style::PLAIN);
    row.append(&right);
    row
}

//! Draws the pager's state into a buffer.

use ratatui::{buffer::Buffer, layout::Rect, widgets::Widget};
use toolfold_core::{Row, Style, internal::Paging};

use super::{Pager, PagerMode, reports::ShownReport};
use crate::view::{
    cells::{put, reverse},
    index::ReadProgress,
};

const LEAST_WIDTH_FOR_ALL: usize = 60;

const HELP: [(&str, &str); 16] = [
    ("j k, arrows", "down, up"),
    ("Space b", "a page down, up"),
    ("d u", "half a page down, up"),
    ("g G", "the start, the end"),
    ("Enter", "open or close the item"),
    ("Tab Shift+Tab", "next, previous fold"),
    ("p P", "next, previous prompt"),
    ("e E", "next, previous edit"),
    ("f F", "next, previous failure"),
    ("t", "outline of the turns"),
    ("s S", "summary: all, this turn"),
    ("c C", "net change: all, this turn"),
    ("/ n N", "search, also in folds"),
    ("y", "copy the item's source"),
    ("Shift+drag", "select text"),
    ("q", "leave"),
];

const CHANGES_HELP: [(&str, &str); 15] = [
    ("j k Space b", "down, up; by a page"),
    ("] [", "next, previous hunk"),
    ("} {", "next, previous file"),
    ("x X", "hunk of unknown origin"),
    ("Enter", "go to the hunk's call"),
    ("", "or open hidden lines"),
    ("m", "mark the file as seen"),
    ("o", "open $EDITOR here"),
    ("v", "begin a range"),
    ("a", "add a comment"),
    ("Y", "copy all comments"),
    ("y", "copy the range or file"),
    ("/ n N", "search"),
    ("s t", "summary, turns"),
    ("q", "leave"),
];

impl Pager {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        if let PagerMode::Help = self.mode {
            help(self, buffer);
        } else {
            let left = self.draw_sidebar(buffer);
            let area = Rect::new(left as u16, 0, (self.size.0 - left) as u16, self.height() as u16);
            (&*self.front()).render(area, buffer);
            self.draw_range(buffer);
        }
        let y = self.size.1.saturating_sub(1);
        let status = status(self);
        put(&self.look, &status, (0, y), buffer);
        reverse(0..self.size.0, y, buffer);
    }
}

fn help(pager: &mut Pager, buffer: &mut Buffer) {
    let keys = if pager.changes().is_some() { &CHANGES_HELP[..] } else { &HELP };
    let layout = pager.look.layout.clone().width(pager.size.0.saturating_sub(1));
    for (y, (keys, action)) in keys.iter().enumerate().take(pager.height()) {
        let mut row = Row::styled(&format!("{keys:<14}"), Style::BOLD);
        row.push(action, Style::PLAIN);
        put(&pager.look, &layout.fit(row), (1, y), buffer);
    }
}

fn status(pager: &mut Pager) -> Row {
    let position = pager.front().position();
    let percent = |block: usize| block * 100 / position.blocks.max(1);
    let plain = |row: Row| Row::styled(&format!(" {row}"), Style::PLAIN);
    let padded = |text: &str| Row::styled(&format!(" {text}"), Style::PLAIN);
    match (&pager.mode, pager.message.as_deref().or(pager.alert)) {
        (PagerMode::Help, _) => return padded("Any key returns"),
        (PagerMode::Typing(typed), _) => return padded(&format!("/{typed}_")),
        (PagerMode::Commenting { at, typed }, _) => {
            let place = pager.comments[*at].place();
            let line = format!("{}: {typed}_", place.rsplit('/').next().unwrap_or(&place));
            // The end stays in view.
            let tails = line.char_indices().map(|(at, _)| &line[at..]).rev().map(padded);
            let fits = |tail: &Row| tail.width() <= pager.size.0;
            return tails.take_while(fits).last().unwrap_or_default();
        }
        (PagerMode::Searching, _) => {
            let reached = percent(position.searching.unwrap_or_default());
            return padded(&format!("Searching at {reached}%, Esc stops"));
        }
        (PagerMode::Seeking(_), _) => return padded("Reading up to the hit, Esc stops"),
        (PagerMode::Awaiting(_), _) => return padded("Summing up, Esc stops"),
        (PagerMode::Reading, Some(message)) => return padded(message),
        (PagerMode::Reading, None) => {}
    }
    let place = match if pager.shown.is_some() { ReadProgress::Done } else { pager.progress } {
        ReadProgress::Reading(percent) => format!("indexing {percent}%"),
        ReadProgress::Waiting if pager.conversation.is_following() => "following".to_owned(),
        _ if pager.front().viewport().shows_end() => "end".to_owned(),
        _ => format!("{}%", percent(position.cursor.block)),
    };
    let enter = if let Some(shown) = &pager.shown {
        shown.hint()
    } else if pager.can_go_back() {
        "q returns"
    } else if pager.conversation.viewport().can_open() {
        "Enter opens"
    } else if pager.conversation.viewport().is_inside() {
        "Enter closes"
    } else {
        ""
    };
    let warnings = match pager.warnings.len() {
        0 => String::new(),
        1 => "1 warning".to_owned(),
        count => format!("{count} warnings"),
    };
    let comments = match pager.comments.len() {
        0 => String::new(),
        1 => "1 comment".to_owned(),
        count => format!("{count} comments"),
    };
    let turn = match pager.conversation.viewport().turn() {
        turn @ 1.. if pager.shown.is_none() => format!("turn {turn}"),
        _ => String::new(),
    };
    // On a narrow screen, the hint for Enter would leave no room to say what is shown.
    let is_narrow = pager.size.0 < LEAST_WIDTH_FOR_ALL && pager.shown.is_none();
    let (enter, place) = match (is_narrow, pager.lead.is_empty()) {
        (false, _) => (enter, &*place),
        (true, true) => ("", &*place),
        (true, false) => ("", ""),
    };
    let right = plain(pager.look.dotted([enter, &comments, &warnings, &turn, place, "? help "]));
    let room = pager.size.0.saturating_sub(right.width());
    let name = pager.shown.as_ref().map_or_else(
        || pager.look.dotted([&pager.lead, &pager.name]).to_string(),
        ShownReport::title,
    );
    let mut row = if room > 4 {
        pager.look.layout.clone().width(room).fit(padded(&name))
    } else {
        Row::new()
    };
    row.push(&" ".repeat(room.saturating_sub(row.width())), Style::PLAIN);
    row.append(&right);
    row
}

//! Draws the lines of a summary.

use crate::{
    Layout, Row, Style,
    model::summary::{SummaryItem, SummaryLine},
    render::{markdown, message},
};

/// Notes give way before the subject gets fewer cells than this.
const LEAST_SUBJECT: usize = 16;

pub(crate) fn of_item(layout: &Layout, item: &SummaryItem) -> Vec<Row> {
    match item {
        SummaryItem::Line(line) => line.rows(layout),
        SummaryItem::Phrases(phrases) => message::phrases(layout, phrases.iter().cloned()),
        SummaryItem::Markdown(text, most) => beginning(layout, text, *most),
        SummaryItem::Sheet(item) => super::sheet::rows(layout, item),
    }
}

/// The first rows that hold any text, from the first word on. The last one says if there is more.
fn beginning(layout: &Layout, text: &str, most: usize) -> Vec<Row> {
    let mut rows = markdown::rows(layout, text, 2);
    rows.retain(|row| !row.text().trim().is_empty());
    let words = rows.iter().position(|row| row.text().contains(char::is_alphanumeric));
    rows.drain(..words.unwrap_or(0));
    let is_cut = rows.len() > most;
    rows.truncate(most);
    if is_cut && let Some(last) = rows.last_mut() {
        last.push(&format!(" {}", layout.glyphs.ellipsis), Style::DIM);
        last.truncate(layout.width, layout.glyphs.ellipsis);
        last.runs_on = false;
    }
    rows
}

impl SummaryLine {
    pub(super) fn rows(&self, layout: &Layout) -> Vec<Row> {
        // A heading has no lead, and is not cut for a note.
        let least =
            if self.lead.is_empty() { layout.width } else { LEAST_SUBJECT.max(layout.width / 2) };
        let least = least.min(self.subject.width());
        let (mut room, mut notes) = (layout.width.saturating_sub(self.lead.width()), Row::new());
        for note in self.notes.iter().filter(|note| !note.is_empty()) {
            let Some(left) = room.checked_sub(note.width() + 2).filter(|left| *left >= least)
            else {
                break;
            };
            notes.push("  ", Style::PLAIN);
            notes.append(note);
            room = left;
        }
        let mut row = self.lead.clone();
        row.append(&self.subject_in(room, layout.glyphs.ellipsis));
        row.append(&notes);
        let below =
            self.below.as_ref().map(|below| Row::styled(&format!("    {below}"), Style::PLAIN));
        [Some(row), below].into_iter().flatten().map(|row| layout.fit(row)).collect()
    }

    fn subject_in(&self, room: usize, ellipsis: &str) -> Row {
        let (mut subject, text) = (self.subject.clone(), self.subject.text());
        if self.keeps_end && subject.width() > room {
            let tail = |at: usize| Row::styled(&format!("{ellipsis}{}", &text[at..]), Style::PLAIN);
            let from = text.ceil_char_boundary(text.len().saturating_sub(room.saturating_mul(4)));
            let mut tails = text[from..].char_indices().map(|(at, _)| tail(from + at));
            subject = tails.find(|tail| tail.width() <= room).unwrap_or(subject);
        }
        subject.truncate(room, ellipsis);
        subject
    }
}

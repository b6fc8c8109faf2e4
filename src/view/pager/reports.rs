//! The summary and the net diff, which take the conversation's place in the pager for a while.

use std::mem;

use toolfold_core::internal::{Lead, Link, Report, Scope};

use super::{
    Mode, Pager, Reaction,
    document::{Document, Place},
};
use crate::{report::Page, view::index::Progress};

/// A report that is on the screen.
pub struct Shown {
    pub page: Page,
    report: Report,
    /// For each block, where Enter goes.
    leads: Vec<Option<Lead>>,
    /// The summary's selected row, if the net diff was entered from there.
    back_to_summary: Option<Place>,
    /// The conversation, which goes on growing meanwhile, and the reader's place in it.
    pub conversation: Document,
    place: (Place, Place, bool),
}

impl Shown {
    /// What the status row calls it.
    pub fn title(&self) -> String {
        let page = if self.page == Page::Summary { "Summary" } else { "Net change" };
        self.report.turn.map_or(page.to_owned(), |turn| format!("{page} of turn {turn}"))
    }

    pub fn lead(&self, place: Place) -> Option<&Lead> {
        self.leads.get(place.block)?.as_ref()
    }
}

impl Pager {
    /// Asks the program around the pager for a report, which comes to [`show`](Self::show).
    pub(super) fn request(&mut self, page: Page, is_of_turn: bool) -> Reaction {
        let cursor = self.shown.as_ref().map_or(self.cursor, |shown| shown.place.1);
        self.mode = Mode::Awaiting(page);
        Reaction::Report(if is_of_turn { Scope::TurnOfBlock(cursor.block) } else { Scope::Whole })
    }

    /// Whether the report that was asked for is still wanted.
    pub fn awaits_report(&self) -> bool {
        matches!(self.mode, Mode::Awaiting(_))
    }

    /// Takes the report that was asked for, or why there is none.
    pub fn show(&mut self, report: Result<Report, String>) {
        let Mode::Awaiting(page) = self.mode else { return };
        self.mode = Mode::Reading;
        match report {
            Ok(report) => self.open(page, report),
            Err(problem) => self.message = Some(problem),
        }
    }

    fn open(&mut self, page: Page, report: Report) {
        self.close_report();
        let layout = self.document.layout().clone().max_rows(0);
        let parts =
            if page == Page::Summary { report.summary(&layout, None) } else { report.changes() };
        let (blocks, leads) = parts.into_iter().map(|part| (part.block, part.lead)).unzip();
        let conversation = mem::replace(&mut self.document, Document::new(layout));
        self.document.extend(blocks, Vec::new());
        let place =
            (mem::take(&mut self.top), mem::take(&mut self.cursor), mem::take(&mut self.at_end));
        self.shown =
            Some(Shown { page, report, leads, back_to_summary: None, conversation, place });
    }

    /// Returns to the conversation, and gives back the report.
    pub(super) fn close_report(&mut self) -> Option<Report> {
        let shown = self.shown.take()?;
        self.document = shown.conversation;
        (self.top, self.cursor, self.at_end) = shown.place;
        self.fit_to_document();
        self.keep_cursor_in_view();
        Some(shown.report)
    }

    /// Goes one step back: from the net diff to the summary that led there, or to the conversation.
    pub(super) fn leave_report(&mut self) {
        let place = self.shown.as_ref().and_then(|shown| shown.back_to_summary);
        if let (Some(report), Some(place)) = (self.close_report(), place) {
            self.open(Page::Summary, report);
            self.go_to(self.document.clamp(place));
        }
    }

    /// A file in the summary leads to its net diff, and from there to its last edit.
    pub(super) fn follow_lead(&mut self) {
        let Some(shown) = &self.shown else { return };
        let link = match shown.lead(self.cursor).cloned() {
            Some(file @ Lead::File(_)) if shown.page == Page::Summary => {
                return self.open_file(&file);
            }
            Some(Lead::File(at)) => shown.report.files.get(at).and_then(|file| file.link.clone()),
            Some(Lead::Conversation(link)) => Some(link),
            None => None,
        };
        match link {
            Some(link) => self.follow_link(&link),
            None => self.message = Some("This leads nowhere; q returns".to_owned()),
        }
    }

    fn open_file(&mut self, file: &Lead) {
        let from = self.cursor;
        let Some(report) = self.close_report() else { return };
        self.open(Page::Changes, report);
        let Some(shown) = &mut self.shown else { return };
        shown.back_to_summary = Some(from);
        let block = shown.leads.iter().position(|lead| lead.as_ref() == Some(file)).unwrap_or(0);
        self.cursor = self.first_words(block);
        self.top = self.cursor;
        self.fill_screen();
    }

    fn follow_link(&mut self, link: &Link) {
        let blocks = self.shown.as_ref().map_or(0, |shown| shown.conversation.blocks().len());
        if link.block >= blocks && matches!(self.progress, Progress::Reading(_)) {
            self.message = Some("That part has not been indexed yet".to_owned());
            return;
        }
        self.close_report();
        let entry =
            self.document.entries(link.block).iter().position(|entry| link.is_in(&entry.item));
        let place = entry.map(|entry| Place { block: link.block, entry, row: 0 });
        self.go_to(place.unwrap_or_else(|| self.first_words(link.block)));
    }

    /// A block's first row that is not the gap above it.
    fn first_words(&self, block: usize) -> Place {
        let entries = self.document.entries(block);
        let is_gap = |rows: &[toolfold_core::Row]| rows.iter().all(|row| row.text().is_empty());
        let entry = entries.iter().position(|entry| !is_gap(entry.item.rows())).unwrap_or(0);
        self.document.clamp(Place { block, entry, row: 0 })
    }
}

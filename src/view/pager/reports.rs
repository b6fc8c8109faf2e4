//! The summary and the net diff, which take the conversation's place in the pager for a while.

use toolfold_core::{
    Action, Conversation,
    internal::{Archive, Link, LinkTarget, Loading, Paging, Report, RowRef, Scope},
};

use super::{Pager, PagerMode, Reaction};
use crate::{report::Page, view::index::ReadProgress};

/// A report that is on the screen.
pub struct ShownReport {
    pub page: Page,
    report: Report,
    /// For each block, where Enter goes.
    leads: Vec<Option<LinkTarget>>,
    /// The summary's selected row, if the net diff was entered from there.
    back_to_summary: Option<RowRef>,
    pub widget: Conversation,
}

impl ShownReport {
    /// What the status row calls it.
    pub fn title(&self) -> String {
        let page = if self.page == Page::Summary { "Summary" } else { "Net change" };
        match self.report.scope {
            Scope::Whole => page.to_owned(),
            Scope::Turns(first, last) if first == last => format!("{page} of turn {first}"),
            Scope::Turns(first, last) => format!("{page} of turns {first} to {last}"),
        }
    }

    /// Where the selected row leads.
    pub fn lead(&self) -> Option<&LinkTarget> {
        self.leads.get(self.widget.position().cursor.block)?.as_ref()
    }
}

impl Pager {
    /// Asks the program around the pager for a report, which comes to [`show`](Self::show).
    pub(super) fn request(&mut self, page: Page, is_of_turn: bool) -> Reaction {
        let turn = self.conversation.viewport().turn().max(1);
        self.mode = PagerMode::Awaiting(page);
        Reaction::Report(if is_of_turn { Scope::Turns(turn, turn) } else { Scope::Whole })
    }

    /// Whether the report that was asked for is still wanted.
    pub fn awaits_report(&self) -> bool {
        matches!(self.mode, PagerMode::Awaiting(_))
    }

    /// Takes the report that was asked for, or why there is none.
    pub fn show(&mut self, report: Result<Report, String>) {
        let PagerMode::Awaiting(page) = self.mode else { return };
        self.mode = PagerMode::Reading;
        match report {
            Ok(report) => self.open(page, report),
            Err(problem) => self.message = Some(problem),
        }
    }

    fn open(&mut self, page: Page, report: Report) {
        let layout = self.conversation.viewport().layout().clone().max_rows(0);
        let parts =
            if page == Page::Summary { report.summary(&layout, None) } else { report.changes() };
        let (blocks, leads): (Archive, _) =
            parts.into_iter().map(|part| (part.block, part.target)).unzip();
        let mut widget = self.empty_widget(layout);
        widget.act(Action::Start);
        widget.viewport().receive(blocks, Vec::new(), Loading::Idle);
        self.shown = Some(ShownReport { page, report, leads, back_to_summary: None, widget });
    }

    /// Goes one step back: from the net diff to the summary that led there, or to the conversation.
    pub(super) fn leave_report(&mut self) {
        if let Some(ShownReport { report, back_to_summary: Some(place), .. }) = self.shown.take() {
            self.open(Page::Summary, report);
            self.front().viewport().go_to(place);
        }
    }

    /// A file in the summary leads to its net diff, and from there to its last edit.
    pub(super) fn follow_lead(&mut self) {
        let Some(shown) = &self.shown else { return };
        let link = match shown.lead().cloned() {
            Some(file @ LinkTarget::File(_)) if shown.page == Page::Summary => {
                return self.open_file(&file);
            }
            Some(LinkTarget::File(at)) => {
                shown.report.files.get(at).and_then(|file| file.link.clone())
            }
            Some(LinkTarget::Conversation(link)) => Some(link),
            None => None,
        };
        match link {
            Some(link) => self.follow_link(&link),
            None => self.message = Some("This leads nowhere; q returns".to_owned()),
        }
    }

    fn open_file(&mut self, file: &LinkTarget) {
        let Some(summary) = self.shown.take() else { return };
        self.open(Page::Changes, summary.report);
        let Some(shown) = &mut self.shown else { return };
        shown.back_to_summary = Some(summary.widget.position().cursor);
        let block = shown.leads.iter().position(|lead| lead.as_ref() == Some(file)).unwrap_or(0);
        shown.widget.viewport().begin_with(block);
    }

    fn follow_link(&mut self, link: &Link) {
        let is_ahead = link.block >= self.conversation.position().blocks;
        if is_ahead && matches!(self.progress, ReadProgress::Reading(_)) {
            self.message = Some("That part has not been indexed yet".to_owned());
        } else {
            self.shown = None;
            self.conversation.viewport().follow_link(link);
        }
    }
}

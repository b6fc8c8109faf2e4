//! The summary, the outline and the net diff, which take the conversation's place for a while.

use toolfold_core::{
    Action, Conversation,
    internal::{Archive, Link, LinkTarget, Loading, Paging, Report, Scope},
};

use super::{Changes, Pager, PagerMode, Reaction};
use crate::view::index::ReadProgress;

/// The pages that a key asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageKind {
    Summary,
    Turns,
    Changes,
}

/// A page that is on the screen, or that `q` returns to.
pub struct ShownReport {
    pub body: PageBody,
    /// The page that it was entered from, if it was not from the conversation.
    pub back: Option<Box<ShownReport>>,
    /// Whether leaving it ends the pager.
    pub is_home: bool,
    pub widget: Conversation,
}

pub enum PageBody {
    /// The summary or the outline, with where Enter goes from each block.
    Links {
        name: &'static str,
        report: Box<Report>,
        leads: Vec<Option<LinkTarget>>,
    },
    Changes(Box<Changes>),
}

/// A page's name, with the turns that it is of.
pub fn scoped(name: &str, scope: Scope) -> String {
    match scope {
        Scope::Whole => name.to_owned(),
        Scope::Turns(first, last) if first == last => format!("{name} of turn {first}"),
        Scope::Turns(first, last) => format!("{name} of turns {first} to {last}"),
    }
}

impl ShownReport {
    /// What the status row calls it.
    pub fn title(&self) -> String {
        match &self.body {
            PageBody::Links { name, report, .. } => scoped(name, report.scope),
            PageBody::Changes(changes) => changes.title(&self.widget),
        }
    }

    /// What a key does on the selected row.
    pub fn hint(&self) -> &'static str {
        match &self.body {
            PageBody::Changes(changes) => changes.hint(&self.widget),
            PageBody::Links { .. } if self.lead().is_some() => "Enter jumps",
            PageBody::Links { .. } => "q returns",
        }
    }

    fn lead(&self) -> Option<&LinkTarget> {
        let PageBody::Links { leads, .. } = &self.body else { return None };
        leads.get(self.widget.position().cursor.block)?.as_ref()
    }

    /// The page among it and those behind it that no other page takes the place of.
    fn lasting(self) -> Option<Box<Self>> {
        let is_review = matches!(&self.body, PageBody::Changes(changes) if changes.is_review());
        if self.is_home || is_review { Some(Box::new(self)) } else { self.back?.lasting() }
    }
}

impl Pager {
    /// Asks the program around the pager for a report, which comes to [`show`](Self::show).
    pub(super) fn request(&mut self, page: PageKind, is_of_turn: bool) -> Reaction {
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
            Err(problem) => self.say(problem),
        }
    }

    fn open(&mut self, page: PageKind, report: Report) {
        let back = self.shown.take().and_then(ShownReport::lasting);
        let layout = self.conversation.viewport().layout().clone().max_rows(0);
        let (name, parts) = match page {
            PageKind::Summary => ("Summary", report.summary(&layout, None)),
            PageKind::Turns => ("Turns", report.turn_parts(&layout)),
            PageKind::Changes => {
                return self.open_changes(Changes::of_report(&report, &layout), back);
            }
        };
        let (blocks, leads): (Archive, _) =
            parts.into_iter().map(|part| (part.block, part.target)).unzip();
        let mut widget = self.empty_widget(layout);
        widget.act(Action::Start);
        widget.viewport().receive(blocks, Vec::new(), Loading::Idle);
        if page == PageKind::Turns {
            let turn = self.conversation.viewport().turn();
            let earlier = report.by_turn.iter().take_while(|row| row.turn < turn);
            widget.viewport().go_to_block(earlier.map(|row| 1 + row.subagents.len()).sum());
        }
        let body = PageBody::Links { name, report: Box::new(report), leads };
        self.shown = Some(ShownReport { body, back, is_home: false, widget });
    }

    /// Goes one step back, to the row that led here.
    pub(super) fn go_back(&mut self) -> Reaction {
        self.shown = match self.shown.take() {
            Some(shown) if shown.is_home => return Reaction::Quit,
            Some(shown) => shown.back.map(|back| *back),
            None if self.left_pages.is_empty() => return Reaction::Quit,
            None => self.left_pages.pop(),
        };
        let pattern = self.pattern.clone();
        self.front().viewport().set_pattern(&pattern);
        Reaction::None
    }

    /// Whether there is a page, or the conversation, to go back to.
    pub(super) fn can_go_back(&self) -> bool {
        self.shown.as_ref().map_or(!self.left_pages.is_empty(), |shown| !shown.is_home)
    }

    /// A file in the summary leads to its net diff.
    pub(super) fn follow_lead(&mut self) {
        let Some(shown @ ShownReport { body: PageBody::Links { report, .. }, .. }) = &self.shown
        else {
            return;
        };
        match shown.lead().cloned() {
            Some(LinkTarget::File(file)) => {
                let changes = Changes::of_report(report, &self.look.layout);
                let at = report.net_files().position(|(at, _)| at == file);
                let summary = self.shown.take().map(Box::new);
                self.open_changes(changes, summary);
                self.go_to_file(at.unwrap_or(0));
            }
            Some(LinkTarget::Conversation(link)) => self.follow_link(&link),
            None => self.say("This leads nowhere; q returns"),
        }
    }

    /// A page of changes waits for the reader to come back.
    pub(super) fn follow_link(&mut self, link: &Link) {
        let is_ahead = link.block >= self.conversation.position().blocks;
        if is_ahead && matches!(self.progress, ReadProgress::Reading(_)) {
            return self.say("That part has not been indexed yet");
        }
        match self.shown.take() {
            Some(shown @ ShownReport { body: PageBody::Changes(_), .. }) => {
                self.left_pages.push(shown);
                self.conversation.viewport().show_call(link);
            }
            shown => {
                self.left_pages.extend(shown.and_then(ShownReport::lasting).map(|page| *page));
                self.conversation.viewport().follow_link(link);
            }
        }
    }
}

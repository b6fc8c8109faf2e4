//! The core's `Conversation` widget with modes, reports and a status row around it. It touches no
//! terminal, file or clock.

mod changes;
mod comments;
mod draw;
mod keys;
mod reports;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use toolfold_core::{
    Action, Conversation, Landmark, Layout,
    internal::{Archive, Direction, Loading, Paging, RowRef, Scope},
};

pub use self::changes::Changes;
use self::{
    comments::Comment,
    reports::{PageKind, ShownReport},
};
use super::index::{IndexUpdate, ReadProgress};
use crate::output::look::Look;

/// What a key asks of the program around the pager.
#[derive(Debug, PartialEq, Eq)]
pub enum Reaction {
    None,
    Quit,
    Copy(String),
    /// Digest this part of the conversation, for [`Pager::show`].
    Report(Scope),
    /// Open the first of these files that exists in the user's editor.
    Edit {
        places: Vec<PathBuf>,
        line: usize,
    },
    Suspend,
}

enum PagerMode {
    Reading,
    Help,
    /// Typing a pattern.
    Typing(String),
    Searching,
    /// Waiting for the block with this index to be read, to search from there.
    Seeking(usize),
    /// Waiting for a report.
    Awaiting(PageKind),
    /// Typing the words of the comment with this index.
    Commenting {
        at: usize,
        typed: String,
    },
}

pub struct Pager {
    /// The conversation's title or, until that is known, its file's name.
    name: String,
    /// What stands before that in the status row.
    lead: String,
    look: Look,
    /// It still receives blocks while a report covers it.
    conversation: Conversation,
    shown: Option<ShownReport>,
    /// The pages from which the reader went into the conversation, the last one last.
    left_pages: Vec<ShownReport>,
    comments: Vec<Comment>,
    size: (usize, usize),
    mode: PagerMode,
    /// What is searched for. Empty for nothing.
    pattern: String,
    progress: ReadProgress,
    /// What the status row says about the last key, such as that nothing was found.
    message: Option<String>,
    /// A lasting notice from the caller, for the status row.
    alert: Option<&'static str>,
    warnings: Vec<String>,
}

impl Pager {
    pub fn new(name: &str, look: Look, size: (usize, usize), at_end: bool) -> Self {
        let mut pager = Self {
            name: name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned(),
            lead: String::new(),
            conversation: Conversation::new(),
            shown: None,
            left_pages: Vec::new(),
            comments: Vec::new(),
            look,
            size,
            mode: PagerMode::Reading,
            pattern: String::new(),
            progress: ReadProgress::Reading(0),
            message: None,
            alert: None,
            warnings: Vec::new(),
        };
        pager.start_afresh();
        if !at_end {
            pager.conversation.act(Action::Start);
        }
        pager
    }

    fn start_afresh(&mut self) {
        self.conversation = self.empty_widget(self.look.layout.clone());
        self.conversation.viewport().receive(Archive::default(), Vec::new(), Loading::Bulk);
    }

    fn empty_widget(&self, layout: Layout) -> Conversation {
        let mut widget = Conversation::new().layout(layout).selectable(true);
        let mut viewport = widget.viewport();
        viewport.resize((self.size.0, self.height()));
        viewport.set_plain(!self.look.color);
        viewport.set_pattern(&self.pattern);
        drop(viewport);
        widget
    }

    /// What is on the screen: the conversation, or a report.
    fn front(&mut self) -> &mut Conversation {
        self.shown.as_mut().map_or(&mut self.conversation, |shown| &mut shown.widget)
    }

    /// Words for the status row, which stay until they are replaced.
    pub fn set_alert(&mut self, alert: Option<&'static str>) {
        self.alert = alert;
    }

    pub fn set_lead(&mut self, lead: String) {
        self.lead = lead;
    }

    fn set_pattern(&mut self, text: String) {
        self.conversation.viewport().set_pattern(&text);
        self.front().viewport().set_pattern(&text);
        self.pattern = text;
    }

    /// Goes to `text` in the block with this index, once that has been read.
    pub fn seek(&mut self, block: usize, text: &str) {
        self.set_pattern(text.to_owned());
        self.conversation.act(Action::Start);
        self.mode = PagerMode::Seeking(block);
    }

    /// The warnings about the input. The status row only counts them.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The reader's comments as one prompt, with the one that is being typed.
    pub fn take_comments(&mut self) -> Option<String> {
        self.stop_typing();
        comments::prompt(&std::mem::take(&mut self.comments))
    }

    fn stop_typing(&mut self) {
        if let PagerMode::Commenting { at, typed } =
            std::mem::replace(&mut self.mode, PagerMode::Reading)
        {
            self.end_comment(at, Some(&typed));
        }
    }

    /// Words for the status row, until the next key.
    pub fn say(&mut self, message: impl Into<String>) {
        self.message = Some(message.into());
    }

    /// The rows above the status row.
    fn height(&self) -> usize {
        self.size.1.saturating_sub(1).max(1)
    }

    pub fn receive(&mut self, update: IndexUpdate) {
        match update {
            IndexUpdate::Read { settled, live, progress, warnings } => {
                let loading = match progress {
                    ReadProgress::Reading(..100) => Loading::Bulk,
                    ReadProgress::Reading(_) => Loading::Finishing,
                    ReadProgress::Waiting | ReadProgress::Done => Loading::Idle,
                };
                self.conversation.viewport().receive(settled, live, loading);
                self.progress = progress;
                self.warnings.extend(warnings);
            }
            IndexUpdate::Title(title) => self.name = title,
            IndexUpdate::Restart => {
                self.start_afresh();
                self.warnings.clear();
                self.stop_typing();
                (self.shown, self.left_pages) = (None, Vec::new());
                self.message = Some("The file was replaced, and has been read again".to_owned());
            }
        }
    }

    pub fn resize(&mut self, size: (usize, usize)) {
        if std::mem::replace(&mut self.size, size) != size {
            let size = (size.0, self.height());
            self.conversation.viewport().resize(size);
        }
    }

    /// Whether [`work`](Self::work) should be called again without waiting for a key.
    pub fn is_busy(&self) -> bool {
        let front = self.shown.as_ref().map_or(&self.conversation, |shown| &shown.widget);
        matches!(self.mode, PagerMode::Searching) && front.position().is_busy
    }

    /// Goes on with a search for a short while.
    pub fn work(&mut self) {
        // The blocks after it are waited for too, or the hit would land on the last row.
        if let PagerMode::Seeking(block) = self.mode
            && (block + self.height() < self.conversation.position().settled
                || self.progress == ReadProgress::Done)
        {
            self.conversation.viewport().go_to(RowRef::of_block(block));
            let block = self.conversation.position().cursor.block;
            let has_begun = self.conversation.viewport().begin_search_at(block);
            self.mode = if has_begun { PagerMode::Searching } else { PagerMode::Reading };
        }
        if let PagerMode::Searching = self.mode {
            let Some(is_found) = self.front().viewport().go_on_searching() else { return };
            self.mode = PagerMode::Reading;
            if !is_found {
                self.message = Some(format!("No match for {} from here on", self.pattern));
            }
        }
    }

    fn act(&mut self, action: Action) {
        if self.front().act(action) {
            return;
        }
        let noun = |landmark| match landmark {
            Landmark::Prompt => "prompt",
            Landmark::Edit => "edit",
            _ => "failure",
        };
        let lacks_end = self.shown.is_none() && matches!(self.progress, ReadProgress::Reading(_));
        self.message = Some(match action {
            Action::Next(_) | Action::NextFold if lacks_end => {
                "None so far; the rest is still being read".to_owned()
            }
            Action::Toggle => {
                "Nothing is folded here; Tab goes to the next thing that opens".to_owned()
            }
            Action::NextFold | Action::PreviousFold => "Nothing more to open".to_owned(),
            Action::Next(landmark) => format!("No {} after this", noun(landmark)),
            Action::Previous(landmark) => format!("No {} before this", noun(landmark)),
            _ => return,
        });
    }

    fn scroll(&mut self, direction: Direction, rows: usize) {
        self.front().viewport().scroll(direction, rows);
    }

    /// In steps, unlike [`Action::NextMatch`], so that a gigabyte never blocks a key.
    fn search(&mut self, direction: Direction) {
        if self.front().viewport().begin_search(direction) {
            self.mode = PagerMode::Searching;
            self.work();
        } else {
            self.message = Some("Type / and some text first".to_owned());
        }
    }
}

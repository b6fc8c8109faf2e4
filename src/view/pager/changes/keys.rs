//! What the keys do on a page of changes.

use std::ops::Range;

use crossterm::event::KeyCode;
use toolfold_core::internal::{
    Direction::{self, Back, Forward},
    FileState, Origin, Paging, Spot, TracedFile,
    export::without_controls,
};

use super::Changes;
use crate::view::pager::{
    Pager, PagerMode, Reaction,
    comments::{self, Comment},
};

/// What a key goes to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stop {
    Hunk,
    UnknownHunk,
    File,
}

impl Changes {
    /// The file and the lines that a key is about: the range, the selected line, or the hunk under
    /// the selected origin. There are no lines on a heading.
    pub(super) fn chosen(&self, spot: &Spot) -> Option<(usize, Range<usize>)> {
        if let Some((file, start)) = self.range_start {
            let end = match spot.place() {
                Some((own, line)) if own == file => line.unwrap_or(start),
                _ => start,
            };
            return Some((file, start.min(end)..start.max(end) + 1));
        }
        match *spot {
            Spot::Line { file, line } => Some((file, line..line + 1)),
            Spot::Origin { file, .. } => {
                Some((file, self.hunk(spot).map_or(0..0, |hunk| hunk.lines.clone())))
            }
            Spot::Heading(file) | Spot::Listed(file) => Some((file, 0..0)),
            _ => None,
        }
    }

    /// A closed file is a stop for its hunks, unless it was seen. Of a hunk that is only in part
    /// unknown, those parts are the stops.
    fn is_stop(&self, at: usize, stop: Stop) -> bool {
        let spot = &self.spots[at];
        let follows_origin = || matches!(self.spots[..at].last(), Some(Spot::Origin { .. }));
        match (spot, stop) {
            (Spot::Heading(_), Stop::File) => true,
            (_, Stop::File) => false,
            (&Spot::Heading(file), _) => {
                self.page.states[file] == FileState::Closed
                    && (stop == Stop::Hunk || self.page.files[file].has_unknown_change())
            }
            (Spot::Origin { .. }, Stop::Hunk) => true,
            (&Spot::Origin { file, .. }, Stop::UnknownHunk) => match self.hunk(spot) {
                Some(hunk) => hunk.has_unknown_lines() && hunk.untraced.is_empty(),
                None => self.page.files[file].whole == Some(Origin::Unknown),
            },
            (&Spot::Line { line, .. }, _) => self.hunk(spot).is_some_and(|hunk| {
                let begins_hunk = hunk.lines.start == line && !follows_origin();
                let is_untraced = |line: &usize| hunk.untraced.binary_search(line).is_ok();
                match stop {
                    Stop::Hunk => begins_hunk,
                    _ if !hunk.has_unknown_lines() => false,
                    _ if hunk.untraced.is_empty() => begins_hunk,
                    _ => {
                        is_untraced(&line) && !line.checked_sub(1).as_ref().is_some_and(is_untraced)
                    }
                }
            }),
            _ => false,
        }
    }
}

impl Pager {
    /// `None` if the key means nothing special here.
    pub(in crate::view::pager) fn changes_key(&mut self, code: KeyCode) -> Option<Reaction> {
        let (changes, widget) = self.changes()?;
        let spot = changes.spot(widget).clone();
        match code {
            KeyCode::Char(']') | KeyCode::Tab => self.go_to_stop(Stop::Hunk, Forward),
            KeyCode::Char('[') | KeyCode::BackTab => self.go_to_stop(Stop::Hunk, Back),
            KeyCode::Char('}' | 'e') => self.go_to_stop(Stop::File, Forward),
            KeyCode::Char('{' | 'E') => self.go_to_stop(Stop::File, Back),
            KeyCode::Char('x') => self.go_to_stop(Stop::UnknownHunk, Forward),
            KeyCode::Char('X') => self.go_to_stop(Stop::UnknownHunk, Back),
            KeyCode::Char('v') | KeyCode::Esc if changes.range_start.is_some() => {
                changes.range_start = None
            }
            KeyCode::Char('v') => match changes.chosen(&spot) {
                Some((file, lines)) if !lines.is_empty() => {
                    changes.range_start = Some((file, lines.start))
                }
                _ => self.say("A range begins on a line of code"),
            },
            KeyCode::Char('m') => self.toggle_seen(&spot),
            KeyCode::Char('a') => self.begin_comment(&spot),
            KeyCode::Char('o') => return self.edit(&spot).or(Some(Reaction::None)),
            KeyCode::Char('y') => return self.copy_lines(&spot),
            KeyCode::Enter => self.enter(spot),
            _ => return None,
        }
        Some(Reaction::None)
    }

    fn go_to_stop(&mut self, stop: Stop, direction: Direction) {
        let Some((changes, widget)) = self.changes() else { return };
        let (from, is_stop) =
            (widget.position().cursor.block, |at: &usize| changes.is_stop(*at, stop));
        let found = match direction {
            Forward => (from + 1..changes.spots.len()).find(is_stop),
            Back => (0..from).rfind(is_stop),
        };
        match (found, stop) {
            (Some(block), Stop::File) => widget.viewport().begin_with(block),
            (Some(block), _) => widget.viewport().go_to_block(block),
            (None, _) => {
                let noun = match stop {
                    Stop::Hunk => "hunk",
                    Stop::UnknownHunk => "hunk of unknown origin",
                    Stop::File => "file",
                };
                self.say(format!(
                    "No {noun} {} this",
                    if direction == Forward { "after" } else { "before" }
                ));
            }
        }
    }

    fn enter(&mut self, spot: Spot) {
        let Some((changes, _)) = self.changes() else { return };
        match spot {
            Spot::Margin(Some(link)) => self.follow_link(&link),
            Spot::Margin(None) => self.say("This leads nowhere"),
            Spot::Listed(file) => self.go_to_file(file),
            Spot::Note { .. } => self.begin_comment(&spot),
            Spot::Heading(file) if !changes.page.is_open(file) => {
                changes.page.states[file] = FileState::Open;
                self.refresh_changes();
            }
            Spot::Hidden { file, lines } => {
                let rest = changes.page.open(file, lines.clone());
                let spot = if rest.len() > 1 {
                    Spot::Hidden { file, lines: rest }
                } else {
                    Spot::Line { file, line: lines.start }
                };
                self.lay_out_changes(Some(spot));
            }
            _ => match changes.maker(&spot).map(|maker| maker.link.clone()) {
                Some(link) => self.follow_link(&link),
                None => self.say("No call in the log made this"),
            },
        }
    }

    /// A file that was seen closes, and the next one that was not takes its place.
    fn toggle_seen(&mut self, spot: &Spot) {
        let Some((changes, _)) = self.changes() else { return };
        let Some(file) = spot.file() else { return self.say("Select a file first") };
        let states = &mut changes.page.states;
        let was_seen = states[file] == FileState::Seen;
        states[file] = if was_seen { FileState::Open } else { FileState::Seen };
        let next = (file..states.len()).chain(0..file).find(|at| states[*at] != FileState::Seen);
        changes.range_start = None;
        self.lay_out_changes(Some(if let Spot::Listed(_) = spot {
            spot.clone()
        } else {
            Spot::Heading(file)
        }));
        match (next, spot) {
            (None, _) => self.say("Every file is marked as seen"),
            (_, Spot::Listed(_)) => {}
            (Some(next), _) => self.go_to_file(next),
        }
    }

    fn begin_comment(&mut self, spot: &Spot) {
        let Some((changes, _)) = self.changes() else { return };
        if let (Spot::Note { note, .. }, None) = (spot, changes.range_start) {
            let at = changes.notes[*note];
            self.mode = PagerMode::Commenting { at, typed: self.comments[at].text.clone() };
            return;
        }
        let Some((file, lines)) = changes.chosen(spot) else {
            return self.say("Select a line of code or a file to comment on");
        };
        let TracedFile { path, sheet, .. } = &changes.page.files[file];
        let comment =
            Comment { path: path.clone(), lines: sheet.lines[lines].to_vec(), text: String::new() };
        self.mode = PagerMode::Commenting { at: self.comments.len(), typed: String::new() };
        self.comments.push(comment);
    }

    /// Without `typed`, the comment stays as it was. One without words is dropped.
    pub(in crate::view::pager) fn end_comment(&mut self, at: usize, typed: Option<&str>) {
        if let Some(typed) = typed {
            typed.trim().clone_into(&mut self.comments[at].text);
        }
        self.comments.retain(|comment| !comment.text.is_empty());
        self.changes().into_iter().for_each(|(changes, _)| changes.range_start = None);
        self.refresh_changes();
    }

    fn edit(&mut self, spot: &Spot) -> Option<Reaction> {
        let (changes, _) = self.changes()?;
        let Some(file) = spot.file() else {
            self.say("Select a file first");
            return None;
        };
        let traced = &changes.page.files[file];
        let at = spot
            .place()
            .and_then(|(_, line)| line)
            .or(traced.hunks.first().map(|hunk| hunk.lines.start));
        let line = at.and_then(|at| traced.sheet.new_number_from(at));
        Some(Reaction::Edit { places: changes.places(file), line: line.unwrap_or(1) })
    }

    /// The range, or else the file's diff.
    fn copy_lines(&mut self, spot: &Spot) -> Option<Reaction> {
        let (changes, _) = self.changes()?;
        let text = match changes.range_start.and(changes.chosen(spot)) {
            Some((file, lines)) => comments::quote(&changes.page.files[file].sheet.lines[lines]),
            None => {
                let file = spot.file()?;
                let path = without_controls(&changes.page.files[file].path);
                format!("{path}\n{}", comments::quote(&changes.page.shown(file)))
            }
        };
        changes.range_start = None;
        Some(self.copy(text.trim_end_matches('\n').to_owned()))
    }
}

//! A line that matches.

use std::{ops::Range, time::SystemTime};

use unicode_normalization::UnicodeNormalization;

use super::{
    blocks::BlockPlace,
    passage::{Passage, PassageKind},
};

/// How many bytes of a long line are kept on each side of the match.
const CONTEXT: usize = 200;

#[derive(Clone, Debug)]
pub struct Hit {
    /// The index among the conversation's blocks.
    pub block: usize,
    pub turn: Option<usize>,
    pub time: Option<SystemTime>,
    pub kind: PassageKind,
    pub is_said: bool,
    pub is_failure: bool,
    pub is_in_subagent: bool,
    pub call_id: Option<String>,
    /// The start of what its call is about.
    pub subject: Option<String>,
    /// The line in which the match begins, or a part of it.
    pub line: String,
    pub range: Range<usize>,
    /// Whether the line goes on before and after.
    pub is_cut: [bool; 2],
    /// Whether the log has the match in decomposed letters. `line` never has.
    is_decomposed: bool,
}

impl Hit {
    /// `found` lies in `text`, which is `written` in composed letters.
    pub fn new(
        passage: Passage,
        (text, written): (&str, &str),
        found: Range<usize>,
        place: BlockPlace,
    ) -> Self {
        let (at, line) = (found.start, line_around(text, found.start));
        let until = text.floor_char_boundary(found.end.min(line.end).min(at + 5 * CONTEXT));
        let first = line.start.max(text.floor_char_boundary(at.saturating_sub(CONTEXT)));
        let last = line.end.min(text.floor_char_boundary(until + CONTEXT));
        let about = passage.call.and_then(|call| call.subject().or(call.targets().next()));
        let about = about.and_then(|about| about.lines().next());
        Self {
            block: place.index,
            turn: place.turn,
            time: passage.call.and_then(|call| call.started_at()).or(place.time),
            kind: passage.kind,
            is_said: passage.is_said(),
            is_failure: passage.is_failure(),
            is_in_subagent: passage.is_in_subagent,
            call_id: passage.call.map(|call| call.id().to_owned()),
            subject: about.map(|about| about[..about.floor_char_boundary(CONTEXT)].to_owned()),
            line: text[first..last].to_owned(),
            range: at - first..until - first,
            is_cut: [first > line.start, last < line.end],
            is_decomposed: text.len() != written.len() && !written.contains(&text[at..until]),
        }
    }

    pub fn matched(&self) -> &str {
        &self.line[self.range.clone()]
    }

    /// The match as the viewer has it.
    pub fn as_written(&self) -> String {
        if self.is_decomposed { self.matched().nfd().collect() } else { self.matched().to_owned() }
    }
}

/// The line that `at` lies in, without its newline.
pub fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    start..text[at..].find('\n').map_or(text.len(), |length| at + length)
}

//! The lines of a block that match.

use std::ops::Range;

use toolfold_core::Block;
use unicode_normalization::UnicodeNormalization;

use super::{
    passage::{self, Passage, PassageKind},
    query::{Query, composed},
};

/// How many bytes of a long line are kept on each side of the match.
const CONTEXT: usize = 200;

#[derive(Clone, Debug)]
pub struct Hit {
    /// The index among the conversation's blocks.
    pub block: usize,
    pub kind: PassageKind,
    pub is_failure: bool,
    pub is_in_subagent: bool,
    /// The start of what its call is about.
    pub call: Option<String>,
    /// The line in which the match begins, or a part of it.
    pub line: String,
    pub range: Range<usize>,
    /// Whether the line goes on before and after.
    pub is_cut: [bool; 2],
    /// Whether the log has the match in decomposed letters. `line` never has.
    is_decomposed: bool,
}

impl Hit {
    pub fn matched(&self) -> &str {
        &self.line[self.range.clone()]
    }

    /// The match as the viewer has it.
    pub fn as_written(&self) -> String {
        if self.is_decomposed { self.matched().nfd().collect() } else { self.matched().to_owned() }
    }
}

/// Adds one hit for each matching line, until there are `most`.
pub fn collect(block: &Block, index: usize, query: &Query, most: usize, hits: &mut Vec<Hit>) {
    passage::walk(block, false, &mut |passage, text| add(passage, text, index, query, most, hits));
}

pub fn collect_title(title: &str, query: &Query, hits: &mut Vec<Hit>) {
    let passage = Passage { kind: PassageKind::Title, call: None, is_in_subagent: false };
    add(passage, title, 0, query, 1, hits);
}

fn add(
    passage: Passage,
    written: &str,
    block: usize,
    query: &Query,
    most: usize,
    hits: &mut Vec<Hit>,
) {
    if !query.parts.is_empty() && !query.parts.iter().any(|part| passage.is_in(*part)) {
        return;
    }
    let (text, mut from) = (&*composed(written), 0);
    while from < text.len()
        && hits.len() < most
        && let Some(found) = query.pattern().find_at(text, from)
        && found.start() < text.len()
    {
        let at = found.start();
        let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[at..].find('\n').map_or(text.len(), |length| at + length);
        let until = text.floor_char_boundary(found.end().min(end).min(at + 5 * CONTEXT));
        let first = start.max(text.floor_char_boundary(at.saturating_sub(CONTEXT)));
        let last = end.min(text.floor_char_boundary(until + CONTEXT));
        let about = passage.call.and_then(|call| call.subject().or(call.targets().next()));
        let about = about.and_then(|about| about.lines().next());
        hits.push(Hit {
            block,
            kind: passage.kind,
            is_failure: passage.is_failure(),
            is_in_subagent: passage.is_in_subagent,
            call: about.map(|about| about[..about.floor_char_boundary(CONTEXT)].to_owned()),
            line: text[first..last].to_owned(),
            range: at - first..until - first,
            is_cut: [first > start, last < end],
            is_decomposed: text.len() != written.len() && !written.contains(&text[at..until]),
        });
        from = end + 1;
    }
}

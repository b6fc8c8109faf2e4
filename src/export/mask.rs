//! Finds secrets and home directories in a text, and counts them.
//!
//! The fuzzer builds this module on its own, so it uses nothing else of the program.

mod assignments;
mod cues;
mod homes;
mod idioms;
mod joints;
mod names;
mod pattern;
mod private_keys;
mod statements;
#[cfg(test)]
mod tests;
mod values;
mod vendors;

use std::{cmp::Reverse, collections::HashSet, ops::Range, sync::LazyLock};

use toolfold_core::internal::{
    export::{Mask, Redaction},
    hash,
};

use self::{cues::Cues, homes::Homes};

const SECRET: &str = "[redacted]";
const HOME: &str = "~";

static CUES: LazyLock<Cues> = LazyLock::new(|| Cues::new(vendors::cues().chain(idioms::cues())));

pub struct Masker {
    /// `None` if nothing is to be masked.
    homes: Option<Homes>,
    /// What has been found. A text can be masked several times, so only different ones count.
    secrets: HashSet<u64>,
    found_homes: HashSet<u64>,
}

impl Masker {
    /// `directory` is the conversation's, which may lie in the home of someone else.
    pub fn new(home: &str, directory: &str) -> Self {
        Self { homes: Some(Homes::new(home, directory)), ..Self::off() }
    }

    pub fn off() -> Self {
        Self { homes: None, secrets: HashSet::new(), found_homes: HashSet::new() }
    }

    /// Such as `masked 2 secrets and 1 home directory`.
    pub fn tally(&self) -> String {
        let secrets = self.secrets.len();
        let homes = match self.found_homes.len() {
            0 => String::new(),
            1 => " and 1 home directory".to_owned(),
            count => format!(" and {count} home directories"),
        };
        format!("masked {secrets} secret{}{homes}", if secrets == 1 { "" } else { "s" })
    }
}

impl Mask for Masker {
    fn find(&mut self, text: &str) -> Vec<Redaction> {
        let Some(homes) = &self.homes else { return Vec::new() };
        let mut secrets = secrets_despite_escapes(text);
        secrets.sort_by_key(|bytes| (bytes.start, Reverse(bytes.end)));
        secrets.dedup_by(|next, first| {
            let overlaps = next.start < first.end;
            first.end = if overlaps { first.end.max(next.end) } else { first.end };
            overlaps
        });

        let mut found = Vec::new();
        for (bytes, home) in homes.find(text) {
            let next = secrets.get(secrets.partition_point(|secret| secret.end <= bytes.start));
            if next.is_none_or(|secret| secret.start >= bytes.end) {
                self.found_homes.insert(hash(home));
                found.push((bytes, HOME));
            }
        }
        for bytes in secrets {
            self.secrets.insert(hash(&text[bytes.clone()]));
            found.extend(lines(text, bytes).map(|line| (line, SECRET)));
        }
        found.sort_by_key(|(bytes, _)| bytes.start);
        found
    }
}

/// In any order, and they may overlap.
fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for index in CUES.found_in(text) {
        match index.checked_sub(vendors::cues().len()) {
            None => vendors::find(index, text, &mut found),
            Some(index) => idioms::find(index, text, &mut found),
        }
    }
    private_keys::find(text, &mut found);
    assignments::find(text, &mut found);
    found
}

/// Markdown may spell a name `API\_KEY`, and a token likewise.
fn secrets_despite_escapes(text: &str) -> Vec<Range<usize>> {
    if !text.contains("\\_") {
        return secrets(text);
    }
    // Where each backslash is missing from the plain text.
    let escapes: Vec<_> =
        text.match_indices("\\_").enumerate().map(|(earlier, (at, _))| at - earlier).collect();
    let original = |at: usize| at + escapes.partition_point(|escape| *escape < at);
    let found = secrets(&text.replace("\\_", "_"));
    found.into_iter().map(|bytes| original(bytes.start)..original(bytes.end)).collect()
}

/// The part of each line that lies in `bytes`, without the blanks around it. The lines stay, so
/// that a diff keeps its numbers.
fn lines(text: &str, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut next = bytes.start;
    text[bytes].split('\n').filter_map(move |line| {
        let start = next;
        next += line.len() + 1;
        let words = start + line.len() - line.trim_start().len()..start + line.trim_end().len();
        (!words.is_empty()).then_some(words)
    })
}

//! Finds secrets and home directories in a text, and counts them.
//!
//! The fuzzer builds this module on its own, so it uses nothing else of the program.

mod assignments;
mod homes;
mod pattern;
mod shapes;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, collections::HashSet, ops::Range};

use toolfold_core::internal::{
    export::{Mask, Replacement},
    hash,
};

use self::homes::Homes;

const SECRET: &str = "[redacted]";
const HOME: &str = "~";

pub struct Masker {
    /// `None` if nothing is to be masked.
    homes: Option<Homes>,
    /// What has been found. A text can be masked several times, so only different ones count.
    secrets: HashSet<u64>,
    found_homes: HashSet<usize>,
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
    fn find(&mut self, text: &str) -> Vec<Replacement> {
        let Some(homes) = &self.homes else { return Vec::new() };
        let mut secrets = Vec::new();
        if shapes::is_suspect(text) {
            shapes::find(text, &mut secrets);
            assignments::find(text, &mut secrets);
        }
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
                self.found_homes.insert(home);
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

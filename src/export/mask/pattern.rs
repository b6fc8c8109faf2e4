//! Patterns and lists of words. They know only ASCII, which keeps them small and fast.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder, RegexSet, RegexSetBuilder};

pub fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

pub fn compile_set(patterns: &[String]) -> RegexSet {
    RegexSetBuilder::new(patterns).unicode(false).build().expect("the patterns are valid")
}

/// Words with blanks between them.
pub struct WordList {
    text: &'static str,
    words: OnceLock<Vec<&'static str>>,
}

impl WordList {
    pub const fn new(text: &'static str) -> Self {
        Self { text, words: OnceLock::new() }
    }

    /// In any case.
    pub fn has(&self, word: &str) -> bool {
        let words = self.words.get_or_init(|| self.text.split(' ').collect());
        words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
    }
}

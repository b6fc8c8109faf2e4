//! What is looked for, and where.

use std::borrow::Cow;

use regex::{Regex, RegexBuilder};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::passage::SearchScope;
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Query {
    pattern: Regex,
    /// Empty for all.
    pub parts: Vec<SearchScope>,
}

impl Query {
    /// Case counts only if `text` has a capital letter.
    pub fn new(text: &str, is_regex: bool, parts: &[SearchScope]) -> Result<Self> {
        let text = composed(text);
        let pattern = if is_regex { text.into_owned() } else { regex::escape(&text) };
        let pattern = RegexBuilder::new(&pattern)
            .case_insensitive(!has_capital(&pattern))
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(|error| {
                // A syntax error repeats the pattern on several lines, and ends with its cause.
                let error = error.to_string();
                let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
                Error::new(format!("cannot search for this pattern: {cause}"))
            })?;
        Ok(Self { pattern, parts: parts.to_vec() })
    }

    pub fn pattern(&self) -> &Regex {
        &self.pattern
    }
}

/// The one spelling in which canonically equivalent texts are compared.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect::<String>().into()
    }
}

/// The capitals of `\W`, `\p{Greek}` or `\xFF` do not count.
fn has_capital(pattern: &str) -> bool {
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match (chars.next(), chars.peek()) {
                (Some('p' | 'P' | 'x' | 'u'), Some('{')) => drop(chars.find(|c| *c == '}')),
                (Some('p' | 'P'), _) => drop(chars.next()),
                (Some('x'), _) => drop(chars.nth(1)),
                (Some('u'), _) => drop(chars.nth(3)),
                _ => {}
            },
            c if c.is_uppercase() => return true,
            _ => {}
        }
    }
    false
}

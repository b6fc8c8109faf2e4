//! What is looked for, and where.

use std::borrow::Cow;

use regex::{Regex, RegexBuilder};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::{
    echo,
    passage::{Passage, SearchScope},
};
use crate::error::{Error, Result};

#[derive(Clone)]
pub struct Query {
    /// All of them must occur in a conversation.
    each: Vec<Regex>,
    any: Regex,
    /// Empty for all.
    parts: Vec<SearchScope>,
}

impl Query {
    /// Case counts only in a text that has a capital letter.
    pub fn new(texts: &[impl AsRef<str>], is_regex: bool, parts: &[SearchScope]) -> Result<Self> {
        let one = |text: &str| {
            let text = composed(text);
            let pattern = if is_regex { text.into_owned() } else { regex::escape(&text) };
            compile(&pattern, has_capital(&pattern))
        };
        let each = texts.iter().map(|text| one(text.as_ref())).collect::<Result<Vec<_>>>()?;
        let branch = |pattern: &Regex| {
            format!("(?{}:{pattern})", if has_capital(pattern.as_str()) { "" } else { "i" })
        };
        let any = match &each[..] {
            [only] => only.clone(),
            _ => compile(&each.iter().map(branch).collect::<Vec<_>>().join("|"), true)?,
        };
        Ok(Self { each, any, parts: parts.to_vec() })
    }

    pub fn each(&self) -> &[Regex] {
        &self.each
    }

    pub fn any(&self) -> &Regex {
        &self.any
    }

    /// Earlier searches count only in a part that is asked for.
    pub fn covers(&self, passage: &Passage) -> bool {
        if self.parts.is_empty() {
            !passage.call.and_then(|call| call.subject()).is_some_and(echo::is_a_search)
        } else {
            self.parts.iter().any(|part| passage.is_in(*part))
        }
    }
}

fn compile(pattern: &str, heeds_case: bool) -> Result<Regex> {
    let mut builder = RegexBuilder::new(pattern);
    builder.case_insensitive(!heeds_case).multi_line(true).crlf(true).build().map_err(|error| {
        // A syntax error repeats the pattern on several lines, and ends with its cause.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        Error::new(format!("cannot search for this pattern: {cause}"))
    })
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

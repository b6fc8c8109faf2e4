//! What the user has typed into the picker.

use crate::{
    error::Result,
    search::{passage::SearchScope, query::Query},
};

const QUOTES: [char; 2] = ['"', '\''];

#[derive(Clone, PartialEq, Eq)]
pub struct Typed {
    pub text: String,
    pub is_regex: bool,
    pub parts: Vec<SearchScope>,
    /// Whether a conversation's agent and project count as words of its title.
    pub is_browsing: bool,
}

impl Typed {
    /// What one would type to look for these texts.
    pub fn line_of(texts: &[String]) -> String {
        let quoted = |text: &String| {
            let ways = [text.clone(), format!("\"{text}\""), format!("'{text}'")];
            ways.into_iter().find(|way| phrases(way) == [text]).unwrap_or_else(|| text.clone())
        };
        texts.iter().map(quoted).collect::<Vec<_>>().join(" ")
    }

    /// `None` while there is nothing to look for.
    pub fn query(&self) -> Result<Option<Query>> {
        let texts = phrases(&self.text);
        (!texts.is_empty()).then(|| Query::new(&texts, self.is_regex, &self.parts)).transpose()
    }
}

/// The words, and what stands in quotes. Unlike in a shell, a quote inside a word and a backslash
/// are themselves, and a phrase need not be closed yet.
fn phrases(line: &str) -> Vec<&str> {
    let (mut phrases, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next() {
        let (phrase, after) = match rest.strip_prefix(QUOTES) {
            Some(inside) => inside
                .split_once(&format!("{first} "))
                .unwrap_or((inside.strip_suffix(first).unwrap_or(inside), "")),
            None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        if !phrase.is_empty() {
            phrases.push(phrase);
        }
        rest = after.trim_start();
    }
    phrases
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_make_a_phrase_only_at_the_ends_of_words() {
        assert_eq!(
            phrases(r#" pool "timed out" don't \d 'not yet"#),
            ["pool", "timed out", "don't", r"\d", "not yet"]
        );
        assert!(phrases(r#""" ""#).is_empty());
        let texts = ["pool", "timed out", r#"say "no" now"#, "'a'"].map(String::from);
        assert_eq!(phrases(&Typed::line_of(&texts)), texts);
    }
}

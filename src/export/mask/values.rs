//! Where a value ends, and how much it looks like a secret.

use std::ops::Range;

use super::{
    names::{self, is_in_name},
    pattern::WordList,
};

/// How little a value looks like language. Each is more than the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ValueLook {
    /// It only says that there is a value, or where that comes from.
    Placeholder,
    /// Several words.
    Phrase,
    Word,
    /// Letters with digits or signs, as in `hunter2`.
    Mixed,
    /// Long, with a stretch that is neither a word nor a number. A hash is too.
    Random,
    /// Random, in both cases.
    Noise,
}

/// Types, constants and what else stands where a secret could.
static NO_SECRETS: WordList = WordList::new(
    "true false yes off none null nil undefined empty string str text bytes \
    bool boolean int integer number any unknown object varchar password passwd pass pwd secret \
    token key value redacted masked hidden required confirm optional unset set missing sha1 sha256 sha512 \
    md5 base64 argon2 argon2id pbkdf2 oauth2 ed25519 uint8array bytes32 await new not the write read inherit",
);

/// What code commonly takes a setting from.
static OWNERS: WordList = WordList::new("self this process os env config settings args var");

pub fn look(value: &str) -> ValueLook {
    let runs = || value.split(|c: char| !c.is_ascii_alphanumeric());
    let has_sign = value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '&']);
    let has_letter = |text| count(text, u8::is_ascii_alphabetic) > 0;
    let has_both_cases =
        |run| count(run, u8::is_ascii_uppercase).min(count(run, u8::is_ascii_lowercase)) > 0;
    let is_random = |run: &str| {
        is_jumbled(run)
            || run.len() >= 8
                && count(run, u8::is_ascii_digit) >= 4
                && count(run, u8::is_ascii_alphabetic) > 0
    };
    if is_placeholder(value) {
        ValueLook::Placeholder
    } else if value.contains(char::is_whitespace) {
        ValueLook::Phrase
    } else if value.len() >= 16 && runs().any(|run| is_jumbled(run) && has_both_cases(run)) {
        ValueLook::Noise
    } else if value.len() >= 16 && runs().any(is_random) {
        ValueLook::Random
    } else if value.len() >= 6
        && has_letter(value)
        && (count(value, u8::is_ascii_digit) > 0 || has_sign)
    {
        ValueLook::Mixed
    } else {
        ValueLook::Word
    }
}

pub fn count(text: &str, is_wanted: fn(&u8) -> bool) -> usize {
    text.bytes().filter(is_wanted).count()
}

/// Whether case and digits change more often than in any name.
fn is_jumbled(run: &str) -> bool {
    let is_change = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    let changes = run.as_bytes().windows(2).filter(is_change).count();
    let has_many_capitals = count(run, u8::is_ascii_uppercase) * 3 >= run.len();
    run.len() >= 12 && changes >= 4 && (changes * 4 >= run.len() || has_many_capitals)
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_plain = |name: &[u8]| {
        !name.iter().any(u8::is_ascii_digit) || !name.iter().any(u8::is_ascii_lowercase)
    };
    let is_reference = match value.as_bytes() {
        [b'$' | b'#' | b'%', b'{' | b'(', ..] | [b'{', b'{', ..] | [b'\\', b'$', ..] => true,
        [b'$' | b'%' | b':', name @ ..] => {
            is_plain(name)
                && name.iter().all(|b| b.is_ascii_alphanumeric() || b"_%:./->".contains(b))
        }
        [b'<', .., b'>'] => true,
        [b'<' | b'{' | b'[' | b'=' | b'(' | b'!' | b'*', rest @ ..] => is_plain(rest),
        _ => value.contains("${"),
    };
    let is_path = ["//", "./", "../", "~/", "http://", "https://", "/Users/"]
        .iter()
        .any(|start| value.starts_with(start))
        || value.get(1..3) == Some(":\\")
        || value.strip_prefix('/').and_then(|path| path.split('/').next()).is_some_and(|top| {
            top.len() > 1 && top.bytes().all(|b| b.is_ascii_lowercase() || b == b'-')
        });
    let is_version =
        value.contains('.') && value.chars().all(|c| c.is_ascii_digit() || ".^~>=".contains(c));
    let is_shortened = ["...", "…", "xxx", "***"].iter().any(|end| lower.ends_with(end));
    let is_blank = !lower.contains(|c: char| c.is_alphanumeric() && c != 'x');
    let is_advice =
        lower.split(['_', '-', ' ', '/']).any(|word| word == "your" || word == "redacted");
    value.len() < 3
        || is_reference
        || is_path
        || is_shortened
        || is_blank
        || is_advice
        || NO_SECRETS.has(value.trim_end_matches(['!', '?']))
        || is_version
}

/// Whether a value without quotes is a call, an index or a member, and so not the secret itself.
pub fn is_expression(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '$', '@']);
    let path = value.split(['(', '[', '<', '{']).next().unwrap_or(value);
    let is_path = path.chars().all(|c| is_in_name(c) || ".:?!>".contains(c));
    let has_members =
        path.contains(['.', ':', '>']) && !path.split(['.', ':', '_']).any(is_jumbled);
    is_path
        && !path.starts_with(|c: char| c.is_ascii_digit())
        && (path.len() < value.len() || has_members)
}

/// Whether a value without quotes surely fetches another. A password can have dots and brackets too.
pub fn is_lookup(value: &str, after: &str) -> bool {
    let first = value.split('.').next().unwrap_or(value);
    let last = value.rsplit('.').next().unwrap_or(value);
    if !is_expression(value) {
        false
    } else if value.contains(['(', '[']) {
        value.contains(['"', '\''])
            || value.ends_with(['(', '['])
            || after.starts_with([')', ']', ',', '"', '\''])
    } else {
        OWNERS.has(first)
            || first.contains('_')
                && first.len() < value.len()
                && count(first, u8::is_ascii_digit) == 0
            || names::has_cue(last) && count(last, u8::is_ascii_digit) == 0
    }
}

/// Whether a value without quotes could be the name of a variable or a type.
pub fn is_identifier(value: &str) -> bool {
    let value = value.trim_matches(['&', '*', '!', '?', '$', '@']);
    value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !value.starts_with(|c: char| c.is_ascii_digit())
        && !is_jumbled(value)
}

/// What stands between the quotes that open at `start`, if any do.
pub fn quoted_at(text: &str, start: usize) -> Option<Range<usize>> {
    let quotes = ["\"\"\"", "\"", "'", "`", "\\\""];
    let quote = quotes.into_iter().find(|quote| text[start..].starts_with(quote))?;
    let start = start + quote.len();
    let inside = &text[start..];
    let is_end = |&(at, c): &(usize, char)| {
        c == '\n' || inside[at..].starts_with(quote) && !inside[..at].ends_with('\\')
    };
    let inside = &inside[..inside.char_indices().find(is_end).map_or(inside.len(), |(at, _)| at)];
    // In `grep "TOKEN=" .env` the quote closes something else.
    let is_closing = inside
        .starts_with([' ', ')', ']', '}', '>', ',', ';', ':', '.', '+', '\\', '"', '\''])
        && look(inside) < ValueLook::Random;
    Some(start..start + if is_closing { 0 } else { inside.len() })
}

/// The word that begins at `start`, without the punctuation after it.
pub fn word_at(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let is_end = |&(at, c): &(usize, char)| {
        let after = &rest[at + c.len_utf8()..];
        match c {
            '"' | '\'' | '`' => !after.starts_with(|c: char| c.is_ascii_alphanumeric()),
            '\\' => after.starts_with(['n', 'r', '"']),
            '<' => after.starts_with('/'),
            // The next parameter of an address or a connection, or the next command.
            '&' | ';' | ',' => {
                let after_name = after.trim_start_matches(|c| is_in_name(c) || c == ' ');
                after.starts_with('&')
                    || after_name.starts_with('=') && after_name.len() < after.len()
            }
            c => c.is_whitespace(),
        }
    };
    let word = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    let word = word.trim_end_matches([',', ';', ':', ')', '\\']);
    let word = if word.starts_with(['{', '[']) { word } else { word.trim_end_matches(['}', ']']) };
    let word = if word.ends_with("..") { word } else { word.trim_end_matches('.') };
    start..start + word.len()
}

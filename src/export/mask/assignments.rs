//! Secrets that can be told only by the name that they are given, as in `API_TOKEN=…`.
//!
//! Code is full of such names, so the less a line looks like a setting, the more its value must
//! look like a secret.

use std::{ops::Range, sync::LazyLock};

use regex::bytes::Regex;

use super::pattern::compile;

/// The end of a name, and what joins it to its value.
pub const NAME: &str = concat!(
    "(?i:token|secret|pass(?:word|wd|phrase)?|pwd|key(?:_base)?|credentials?)",
    r#"(?:\\?["']\]?)?[ \t]*(?::=|=>|[:=])[ \t]*"#,
);
static NAMED: LazyLock<Regex> = LazyLock::new(|| compile(NAME));

/// A value is judged by so many bytes, which bounds the time for a line full of names.
const JUDGED_BYTES: usize = 120;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Someone chose it, so it can be any word.
    Password,
    Token,
    /// Most keys are those of maps and caches.
    AnyKey,
}

pub fn find(text: &str, found: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for named in NAMED.find_iter(text.as_bytes()) {
        let joint = text[named.range()].trim_start_matches(is_in_name);
        let before = &text[..named.end() - joint.len()];
        let name = &before[before.trim_end_matches(is_in_name).len()..];
        let Some(kind) = kind(name).filter(|_| named.start() >= done) else { continue };
        let judged = &text[..text.floor_char_boundary(named.end() + JUDGED_BYTES)];
        let (bytes, is_quoted) = value_at(judged, named.end());
        let value = &text[bytes];
        let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        let is_setting = joint == "=" && (is_variable || name.starts_with("--"));
        let is_secret = match kind {
            _ if is_placeholder(value) => false,
            Kind::AnyKey => is_variable && value.len() >= 16 && is_random(value),
            _ if is_setting => is_quoted || !is_code(value),
            Kind::Password if is_quoted => !value.contains(' ') || is_variable,
            _ if !is_quoted && is_code(value) => false,
            Kind::Password => is_variable || has_digits_and_letters(value),
            Kind::Token => value.len() >= if is_variable { 8 } else { 16 } && is_random(value),
        };
        if is_secret {
            let (bytes, _) = value_at(text, named.end());
            done = bytes.end;
            found.push(bytes);
        }
    }
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn kind(name: &str) -> Option<Kind> {
    let plain = name.replace(['_', '-'], "").to_ascii_lowercase();
    let ends_with = |endings: &[&str]| endings.iter().any(|ending| plain.ends_with(ending));
    let keys = ["apikey", "secretkey", "accesskey", "privatekey", "accountkey", "masterkey"];
    let is_short_password = name.ends_with("_PASS") || name.ends_with("_PWD");
    match () {
        () if is_short_password || ends_with(&["password", "passwd", "passphrase"]) => {
            Some(Kind::Password)
        }
        () if ends_with(&["pass", "pwd", "publickey", "pubkey"]) => None,
        () if ends_with(&["key"]) && !ends_with(&keys) => Some(Kind::AnyKey),
        () => Some(Kind::Token),
    }
}

/// The value that begins at `start`, without its quotes, and whether it has any.
fn value_at(text: &str, start: usize) -> (Range<usize>, bool) {
    let rest = &text[start..];
    if let Some(quote) = ["\"", "'", "\\\""].into_iter().find(|quote| rest.starts_with(quote)) {
        let (inside, start) = (&rest[quote.len()..], start + quote.len());
        let is_end = |(at, c): &(usize, char)| {
            *c == '\n' || (inside[*at..].starts_with(quote) && !inside[..*at].ends_with('\\'))
        };
        let length = inside.char_indices().find(is_end).map_or(inside.len(), |(at, _)| at);
        // In `grep "TOKEN=" .env` the quote closes something else.
        let is_closing = inside.starts_with([' ', ')', ',', ';', '+', '\n']);
        return (start..start + if is_closing { 0 } else { length }, true);
    }
    let is_end = |&(at, c): &(usize, char)| match c {
        '"' | '\'' | '`' => true,
        '\\' => rest[at..].starts_with("\\n"),
        // The next parameter of an address, or the next command.
        '&' | ';' => {
            rest[at..].starts_with("&&")
                || rest[at + 1..].trim_start_matches(is_in_name).starts_with('=')
        }
        c => c.is_whitespace(),
    };
    let word = &rest[..rest.char_indices().find(is_end).map_or(rest.len(), |(at, _)| at)];
    let word = word.trim_end_matches([',', ';', ')', '}', ']', '\\']);
    let word = word.strip_suffix('.').filter(|word| !word.ends_with('.')).unwrap_or(word);
    (start..start + word.len(), false)
}

/// Whether it only says that there is a value, or where that comes from.
pub fn is_placeholder(value: &str) -> bool {
    const WORDS: [&str; 16] = [
        "true",
        "false",
        "none",
        "null",
        "nil",
        "undefined",
        "string",
        "str",
        "password",
        "pass",
        "secret",
        "token",
        "redacted",
        "required",
        "unset",
        "value",
    ];
    let lower = value.to_ascii_lowercase();
    let is_reference = match value.as_bytes() {
        [b'$', b'{' | b'(', ..] | [b'<' | b'{' | b'[' | b'=' | b'(', ..] => true,
        [b'$' | b'%', name @ ..] => {
            name.iter().all(|b| b.is_ascii_alphabetic() || b"_%".contains(b))
        }
        _ => false,
    };
    let is_shortened = ["...", "…", "xxx"].iter().any(|end| lower.ends_with(end));
    let is_blank = !lower.contains(|c: char| c.is_alphanumeric() && c != 'x');
    let is_advice = lower.split(['_', '-']).any(|word| word == "your");
    value.len() < 3
        || is_reference
        || is_shortened
        || is_blank
        || is_advice
        || WORDS.contains(&&*lower)
}

/// A call, a member or a variable's name in capitals.
fn is_code(value: &str) -> bool {
    let is_name = |part: &str| {
        !part.is_empty()
            && part.len() < 30
            && part.chars().all(|c| c.is_ascii_alphabetic() || "_?!".contains(c))
    };
    let path = value.split(['(', '[', '<']).next().unwrap_or(value);
    let is_call =
        path.len() < value.len() && path.chars().all(|c| is_in_name(c) || ".:&".contains(c));
    is_call || value.starts_with("!!") || (value.contains('.') && value.split('.').all(is_name))
}

fn has_digits_and_letters(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

/// Whether some stretch of it is neither a word nor a number.
fn is_random(value: &str) -> bool {
    let mut parts = value.split(|c: char| !c.is_ascii_alphanumeric());
    !value.contains(' ') && parts.any(|part| part.len() >= 8 && has_digits_and_letters(part))
}

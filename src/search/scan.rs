//! The quick look at a log's bytes. It may be wrong only in saying that a log could match.
//!
//! Between the bytes and the drawing, quotes and spaces change, but words do not. So it asks
//! for each word that a match must have, in any spelling that JSON allows.

use std::{
    io::{self, Read},
    sync::LazyLock,
};

use regex::bytes::{Captures, Regex};
use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange, Hir, HirKind};
use toolfold_agents::internal::{
    input::{CHUNK, read_some},
    saved::{Located, Unread, unpacked},
};
use unicode_normalization::{UnicodeNormalization, char::canonical_combining_class};

use super::query::Query;

/// Each word is a pass over the log, so only the longest are asked for.
const MOST_WORDS: usize = 4;
const MOST_WORD_CHARS: usize = 24;
/// How much of one chunk is seen again with the next: a word, with a colour for each letter.
const OVERLAP: usize = 2048;
const UTF_16_MARKS: [&[u8]; 2] = [&[0xff, 0xfe], &[0xfe, 0xff]];

/// What can hide a word: a terminal's escape, a backspace, or a letter as `\u0041`. Without the `+`,
/// `regex` would list every spelling of a short word, and be ten times slower.
const DISGUISE: &str = r"\\u00(?:1[bB]|08|3[0-9]|[4-7])|\\b+";

static DISGUISES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let escape = r"\\+u001[bB]";
    let string = format!(r"[\]PX^_](?-u:[^\\])*(?:\\+u0007|{escape}\\\\)?");
    let sequence = format!(r"{escape}(?:\[[0-?]*[ -/]*[@-~]|{string}|[ -/]*[0-~])");
    let letter = r"\\+u00(3[0-9]|[4-7][[:xdigit:]])";
    Regex::new(&format!(r"{sequence}|{letter}|[^\\]\\+(?:b|u0008)")).ok()
});

pub struct Scan {
    words: Vec<Word>,
}

/// Any of several words, where the pattern has alternatives.
struct Word {
    plain: Regex,
    plain_or_disguise: Regex,
}

impl Scan {
    pub fn new(query: &Query) -> Self {
        let parsed = query.each().iter().filter_map(|it| regex_syntax::parse(it.as_str()).ok());
        let mut needed: Vec<_> = parsed.flat_map(|hir| needs(&hir)).collect();
        needed.sort_by_key(|words| std::cmp::Reverse(shortest(words)));
        let word = |words: &Vec<String>| {
            let plain = words.iter().map(|word| spellings(word)).collect::<Vec<_>>().join("|");
            Some(Word {
                plain_or_disguise: Regex::new(&format!("{plain}|{DISGUISE}")).ok()?,
                plain: Regex::new(&plain).ok()?,
            })
        };
        Self { words: needed.iter().filter_map(word).take(MOST_WORDS).collect() }
    }

    pub fn may_match(&self, log: &Located, unread: &Unread, is_wanted: &dyn Fn() -> bool) -> bool {
        let companions = std::cell::LazyCell::new(|| log.companions(unread));
        self.words.iter().all(|word| {
            let holds = |path, bytes: io::Result<_>| {
                let found = bytes.and_then(|bytes| word.is_in(bytes, is_wanted));
                unread.check(path, found).unwrap_or(false)
            };
            log.title.as_ref().is_some_and(|title| word.plain.is_match(title.as_bytes()))
                || holds(&log.path, log.open())
                || companions.iter().any(|path| holds(path, unpacked(path)))
        })
    }

    #[cfg(test)]
    pub fn may_be_in(&self, bytes: &[u8]) -> bool {
        self.words.iter().all(|word| word.is_in(bytes, &|| true).unwrap())
    }
}

impl Word {
    fn is_in(&self, mut bytes: impl Read, is_wanted: &dyn Fn() -> bool) -> io::Result<bool> {
        let (mut buffer, mut kept) = (vec![0; OVERLAP + CHUNK], 0);
        while let length @ 1.. = read_some(&mut bytes, &mut buffer[kept..])? {
            let chunk = &buffer[..kept + length];
            let is_utf_16 = kept == 0 && UTF_16_MARKS.iter().any(|mark| chunk.starts_with(mark));
            if is_utf_16 || self.is_in_chunk(chunk) {
                return Ok(true);
            }
            if !is_wanted() {
                break;
            }
            let end = chunk.len();
            kept = end.min(OVERLAP);
            buffer.copy_within(end - kept..end, 0);
        }
        Ok(false)
    }

    fn is_in_chunk(&self, chunk: &[u8]) -> bool {
        let mut from = 0;
        // Only the surroundings of a disguise are worth undoing.
        while let Some(found) = self.plain_or_disguise.find_at(chunk, from) {
            let start = found.start().saturating_sub(OVERLAP / 8);
            let near = &chunk[start..chunk.len().min(found.end() + 2 * OVERLAP)];
            let Some(disguises) = &*DISGUISES else { return true };
            if self.plain.is_match(near) || self.plain.is_match(&disguises.replace_all(near, undo))
            {
                return true;
            }
            from = chunk.len().min(found.end() + OVERLAP);
        }
        false
    }
}

fn undo(disguise: &Captures) -> Vec<u8> {
    let code = disguise.get(1).and_then(|hex| std::str::from_utf8(hex.as_bytes()).ok());
    code.and_then(|hex| u8::from_str_radix(hex, 16).ok()).into_iter().collect()
}

fn shortest(words: &[String]) -> usize {
    words.iter().map(String::len).min().unwrap_or(0)
}

/// A match holds one word out of each of these lists.
fn needs(hir: &Hir) -> Vec<Vec<String>> {
    match hir.kind() {
        HirKind::Literal(literal) => with_few_spellings(&String::from_utf8_lossy(&literal.0))
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .map(|word| vec![word.chars().take(MOST_WORD_CHARS).collect()])
            .collect(),
        HirKind::Capture(capture) => needs(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => needs(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(needs).collect(),
        HirKind::Alternation(branches) => {
            let best = |branch| needs(branch).into_iter().max_by_key(|words| shortest(words));
            let all: Option<Vec<Vec<String>>> = branches.iter().map(best).collect();
            all.map(|all| all.concat()).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

/// The text with a space for each letter that can be composed in more than two ways: one with several
/// accents, or with an accent that stays apart.
fn with_few_spellings(text: &str) -> String {
    let is_accent = |c: &char| canonical_combining_class(*c) != 0;
    let following = text.chars().skip(1).chain([' ']);
    let keep = |(c, next): (char, char)| {
        let has_many = is_accent(&c) || is_accent(&next) || c.nfd().filter(is_accent).count() > 1;
        if has_many { ' ' } else { c }
    };
    text.chars().zip(following).map(keep).collect()
}

/// A pattern for the word in any case, composed or not.
fn spellings(word: &str) -> String {
    let letter = |c: char| {
        let mut cases = ClassUnicode::new([ClassUnicodeRange::new(c, c)]);
        cases.case_fold_simple();
        let mut forms = Vec::new();
        for c in cases.iter().flat_map(|range| range.start()..=range.end()) {
            forms.push(escaped_or_not(c));
            if c.nfd().nth(1).is_some() {
                forms.push(c.nfd().map(|part| format!("(?:{})", escaped_or_not(part))).collect());
            }
        }
        format!("(?:{})", forms.join("|"))
    };
    word.chars().map(letter).collect()
}

/// JSON within JSON has more backslashes.
fn escaped_or_not(c: char) -> String {
    if c.is_ascii() {
        return c.to_string();
    }
    let escape = |unit: &u16| format!(r"\\+u(?i-u:{unit:04x})");
    format!("{c}|{}", c.encode_utf16(&mut [0; 2]).iter().map(escape).collect::<String>())
}

//! Splits a command line into simple commands, and gives up at any syntax beyond them.

use std::{iter::Peekable, str::Chars};

const HARMLESS_REDIRECTIONS: [&str; 3] = ["2>/dev/null", "2> /dev/null", "2>&1"];

#[derive(Default)]
pub(super) struct Simple {
    pub words: Vec<String>,
    pub is_piped_into: bool,
}

pub(super) fn split(line: &str) -> Option<Vec<Simple>> {
    let (mut commands, mut current) = (Vec::new(), Simple::default());
    let mut rest = line.trim_matches([' ', '\t', '\n']);
    let ends_word = |rest: &str| rest.is_empty() || rest.starts_with([' ', '\t', ';', '|', '&']);
    while !rest.is_empty() {
        let operator = ["&&", "|", ";"].into_iter().find(|operator| rest.starts_with(operator));
        let redirected = HARMLESS_REDIRECTIONS.iter().find_map(|text| rest.strip_prefix(text));
        if let Some(operator) = operator {
            current.words.first()?;
            let next = Simple { words: Vec::new(), is_piped_into: operator == "|" };
            commands.push(std::mem::replace(&mut current, next));
            rest = &rest[operator.len()..];
            if rest.is_empty() && operator == ";" {
                return Some(commands);
            }
        } else if let Some(after) = redirected.filter(|after| ends_word(after)) {
            rest = after;
        } else {
            let (word, length) = word(rest)?;
            current.words.push(word);
            rest = &rest[length..];
        }
        rest = rest.trim_start_matches([' ', '\t']);
    }
    current.words.first()?;
    commands.push(current);
    Some(commands)
}

/// The word at the start of `text`, without its quotes, and how many bytes it took.
fn word(text: &str) -> Option<(String, usize)> {
    let mut reader = Reader { chars: text.chars().peekable(), taken: 0 };
    let mut word = String::new();
    while reader.chars.peek().is_some_and(|c| !matches!(c, ' ' | '\t' | ';' | '|' | '&')) {
        match reader.next()? {
            '\'' => loop {
                match reader.next()? {
                    '\'' => break,
                    c => word.push(c),
                }
            },
            '"' => double_quoted(&mut reader, &mut word)?,
            '\\' => word.push(reader.next()?),
            '$' | '`' | '<' | '>' | '(' | ')' | '{' | '}' => return None,
            '#' | '=' if reader.taken == 1 => return None,
            c => word.push(c),
        }
    }
    (reader.taken > 0).then_some((word, reader.taken))
}

fn double_quoted(reader: &mut Reader, word: &mut String) -> Option<()> {
    loop {
        match reader.next()? {
            '"' => return Some(()),
            '`' => return None,
            // Only where it cannot begin an expansion, as at the end of a regular expression.
            '$' if !matches!(reader.chars.peek(), Some('"' | '|' | ')' | ' ')) => return None,
            '\\' if matches!(reader.chars.peek(), Some('"' | '\\' | '$' | '`')) => {
                word.push(reader.next()?)
            }
            c => word.push(c),
        }
    }
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    taken: usize,
}

impl Reader<'_> {
    /// `None` at the end, and at a control character such as a newline.
    fn next(&mut self) -> Option<char> {
        let c = self.chars.next().filter(|c| !c.is_control() || *c == '\t')?;
        self.taken += c.len_utf8();
        Some(c)
    }
}

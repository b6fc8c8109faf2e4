//! Splits a command line into simple commands, and gives up at any syntax beyond them.

use std::{iter::Peekable, str::Chars};

/// The quoting rules of the shell that runs a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Posix,
    PowerShell,
    /// Its commands never fold.
    Unknown,
}

impl Syntax {
    /// That of the shell with this name or path.
    pub fn of(shell: &str) -> Self {
        let name = shell.rsplit(['/', '\\']).next().unwrap_or(shell).to_ascii_lowercase();
        match name.trim_end_matches(".exe") {
            "sh" | "bash" | "zsh" | "dash" => Self::Posix,
            "powershell" | "pwsh" => Self::PowerShell,
            _ => Self::Unknown,
        }
    }

    /// The redirections that write no file, and whether each hides errors.
    fn harmless_redirections(self) -> &'static [(&'static str, bool)] {
        match self {
            Self::Posix => &[("2>/dev/null", true), ("2> /dev/null", true), ("2>&1", false)],
            _ => &[("2>$null", true), ("2>&1", false)],
        }
    }
}

#[derive(Default)]
pub(super) struct Simple {
    pub words: Vec<String>,
    pub is_piped_into: bool,
    pub hides_errors: bool,
    /// Whether a pattern among the words could expand to a flag, given a file with such a name.
    pub may_expand_to_flag: bool,
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '|' | '&')
}

pub(super) fn split(line: &str, syntax: Syntax) -> Option<Vec<Simple>> {
    let (mut commands, mut current) = (Vec::new(), Simple::default());
    let mut rest = line.trim_matches([' ', '\t', '\n']);
    while !rest.is_empty() {
        let operator =
            ["&&", "|", ";", "\n"].into_iter().find(|operator| rest.starts_with(operator));
        let redirection = syntax.harmless_redirections().iter().find(|(text, _)| {
            rest.strip_prefix(text).is_some_and(|after| after.chars().next().is_none_or(ends_word))
        });
        if let Some(operator) = operator {
            current.words.first()?;
            let next = Simple { is_piped_into: operator == "|", ..Simple::default() };
            commands.push(std::mem::replace(&mut current, next));
            rest = rest[operator.len()..].trim_start_matches([' ', '\t', '\n']);
            if rest.is_empty() && operator == ";" {
                return Some(commands);
            }
        } else if let Some((text, hides_errors)) = redirection {
            current.hides_errors |= hides_errors;
            rest = &rest[text.len()..];
        } else {
            let mut reader = WordReader { chars: rest.chars().peekable(), taken: 0 };
            let word = match syntax {
                Syntax::Posix => reader.posix_word(&mut current.may_expand_to_flag)?,
                Syntax::PowerShell => reader.powershell_word(&mut current.may_expand_to_flag)?,
                Syntax::Unknown => return None,
            };
            current.words.push(word);
            if reader.taken == 0 {
                return None;
            }
            rest = rest.get(reader.taken..)?;
        }
        rest = rest.trim_start_matches([' ', '\t']);
    }
    current.words.first()?;
    commands.push(current);
    Some(commands)
}

/// Whether a pattern that begins with this text can match the name `-delete` or `--pre=sh`.
fn may_be_flag(start: &str) -> bool {
    start.is_empty() || (start.starts_with('-') && !start.contains('='))
}

struct WordReader<'a> {
    chars: Peekable<Chars<'a>>,
    taken: usize,
}

impl WordReader<'_> {
    /// `None` at the end, and at a control character such as a newline.
    fn next(&mut self) -> Option<char> {
        let c = self.chars.next().filter(|c| !c.is_control() || *c == '\t')?;
        self.taken += c.len_utf8();
        Some(c)
    }

    fn is_in_word(&mut self) -> bool {
        self.chars.peek().is_some_and(|c| !ends_word(*c))
    }

    /// The next word, without its quotes.
    fn posix_word(&mut self, may_expand_to_flag: &mut bool) -> Option<String> {
        let mut word = String::new();
        while self.is_in_word() {
            match self.next()? {
                '\'' => loop {
                    match self.next()? {
                        '\'' => break,
                        c => word.push(c),
                    }
                },
                '"' => self.posix_double_quoted(&mut word)?,
                '\\' => word.push(self.next()?),
                '$' | '`' | '<' | '>' | '(' | ')' | '{' | '}' => return None,
                '#' | '=' if self.taken == 1 => return None,
                c => {
                    *may_expand_to_flag |= matches!(c, '*' | '?' | '[') && may_be_flag(&word);
                    word.push(c);
                }
            }
        }
        Some(word)
    }

    fn posix_double_quoted(&mut self, word: &mut String) -> Option<()> {
        loop {
            match self.next()? {
                '"' => return Some(()),
                '`' => return None,
                // Only where it cannot begin an expansion, as at the end of a regular expression.
                '$' if !matches!(self.chars.peek(), Some('"' | '|' | ')' | ' ')) => return None,
                '\\' if matches!(self.chars.peek(), Some('"' | '\\' | '$' | '`')) => {
                    word.push(self.next()?)
                }
                c => word.push(c),
            }
        }
    }

    /// A word that is either bare or one quoted string. A backslash escapes nothing.
    fn powershell_word(&mut self, may_expand_to_flag: &mut bool) -> Option<String> {
        let mut word = String::new();
        let Some(quote) = self.chars.peek().copied().filter(|c| matches!(c, '\'' | '"')) else {
            while self.is_in_word() {
                let c =
                    self.next().filter(|c| c.is_alphanumeric() || "-_./\\:*?~=+".contains(*c))?;
                *may_expand_to_flag |= matches!(c, '*' | '?') && may_be_flag(&word);
                word.push(c);
            }
            return Some(word);
        };
        self.next()?;
        loop {
            match self.next()? {
                c if c == quote => return (!self.is_in_word()).then_some(word),
                // Typographic quotes end a string too, and a `"` splits a program's argument anew.
                '\u{2018}'..='\u{201f}' | '"' => return None,
                '$' | '`' if quote == '"' => return None,
                c => word.push(c),
            }
        }
    }
}

//! The boundary between foreign text and Markdown.
//!
//! Parsers disagree in corners, so what is written here stays out of them: every fence follows an
//! empty line, and nesting is shallow.

use std::mem;

/// Deeper quotes and lists get no further indent. GitHub's parser has a limit of its own.
const MOST_DEPTH: usize = 10;

/// A quote or a list item.
struct Container {
    marker: String,
    has_line: bool,
}

#[derive(Default)]
pub struct MarkdownWriter {
    /// Whole lines.
    pub text: String,
    line: String,
    /// If the line ends in an address, where a backslash would keep GitHub from making it a link.
    address: Option<usize>,
    containers: Vec<Container>,
    has_lines: bool,
    /// If an empty line is due, how many containers it lies in.
    gap: Option<usize>,
    /// In a table, a heading or a link, which a line break would end.
    pub is_one_line: bool,
}

impl MarkdownWriter {
    /// Our own text.
    pub fn markup(&mut self, markup: &str) {
        if markup.starts_with(' ') {
            self.address = None;
        } else if !markup.starts_with(['*', '~']) {
            self.break_address();
        }
        // An exclamation mark would make a link an image.
        if markup.starts_with('[') && self.line.ends_with('!') {
            self.line.pop();
            self.line.push_str("&#33;");
        }
        self.line.push_str(markup);
    }

    /// Foreign text without control characters, to be read as it is.
    pub fn words(&mut self, text: &str) {
        let text = if self.line.is_empty() { text.trim_start() } else { text };
        let mut before = self.line.chars().next_back();
        let mut is_number = self.line.len() < 10 && self.line.bytes().all(|b| b.is_ascii_digit());
        for (at, c) in text.char_indices() {
            let mut after = text[at + c.len_utf8()..].chars();
            let is_markup = match c {
                '\\' | '*' | '[' | ']' | '~' | '|' | '$' => true,
                '_' => !(is_in_word(before) && is_in_word(after.next())),
                '&' => after
                    .take(40)
                    .find(|c| *c != '#' && !c.is_alphanumeric())
                    .is_none_or(|c| c == ';'),
                '>' | '-' | '+' | '=' | ':' => before.is_none(),
                '#' => before.is_none_or(|before| before == ' ' && !is_in_word(after.next())),
                '.' | ')' => is_number && before.is_some(),
                _ => false,
            };
            let begins_address = match c {
                ':' => text[at..].starts_with("://") && self.ends_with(&["http", "https", "ftp"]),
                '.' => self.ends_with(&["www"]),
                _ => false,
            };
            if is_markup || begins_address || matches!(c, '<' | '`') {
                self.break_address();
            }
            if begins_address || c == ' ' {
                self.address = begins_address.then_some(self.line.len());
            }
            match c {
                '<' => self.line.push_str("&lt;"),
                '`' => self.line.push_str("&#96;"),
                '&' if is_markup => self.line.push_str("&amp;"),
                c => self.line.extend(is_markup.then_some('\\').into_iter().chain([c])),
            }
            (before, is_number) = (Some(c), is_number && c.is_ascii_digit());
        }
    }

    fn ends_with(&self, words: &[&str]) -> bool {
        let end = |length: usize| &self.line.as_bytes()[self.line.len().saturating_sub(length)..];
        words.iter().any(|word| end(word.len()).eq_ignore_ascii_case(word.as_bytes()))
    }

    /// GitHub takes all up to the next blank for a part of an address, even a backslash or the
    /// backtick that opens some code.
    fn break_address(&mut self) {
        if let Some(at) = self.address.take() {
            self.line.insert(at, '\\');
        }
    }

    /// Foreign text in a fixed font.
    pub fn code(&mut self, code: &str) {
        let has_delimiter = code.contains('`') || (self.is_one_line && code.contains('|'));
        if has_delimiter || self.line.ends_with('`') || code.trim() != code {
            self.markup("<code>");
            self.words(code);
            self.markup("</code>");
        } else if !code.is_empty() {
            self.markup(&format!("`{code}`"));
        }
    }

    /// Foreign lines, in a fence that is longer than any that they hold.
    pub fn fence(&mut self, language: &str, lines: &[impl AsRef<str>]) {
        let longest = |mark| {
            let runs = lines.iter().flat_map(|line| line.as_ref().split(move |c| c != mark));
            runs.map(str::len).max().unwrap_or(0)
        };
        // GitHub's parser counts a fence only up to 255.
        const MOST: usize = 250;
        let (mark, length) = match longest('`') {
            length @ ..MOST => ("`", length),
            _ => ("~", longest('~')),
        };
        self.begin_block();
        if length >= MOST {
            for line in lines {
                self.break_line();
                self.code(line.as_ref());
            }
            return self.begin_block();
        }
        let fence = mark.repeat((length + 1).max(3));
        self.write_line(&format!("{fence}{language}"));
        lines.iter().for_each(|line| self.write_line(line.as_ref()));
        self.write_line(&fence);
        self.begin_block();
    }

    /// What `write` writes opens at a click on the foreign `summary`.
    pub fn details(&mut self, summary: &str, write: impl FnOnce(&mut Self)) {
        self.begin_block();
        self.markup(&format!("<details>{}", maud::html! { summary { (summary) } }.0));
        self.begin_block();
        write(self);
        self.begin_block();
        self.markup("</details>");
        self.begin_block();
    }

    pub fn quoted(&mut self, write: impl FnOnce(&mut Self)) {
        self.open("> ");
        write(self);
        self.close();
    }

    /// Begins a quote or a list item.
    pub fn open(&mut self, marker: &str) {
        self.end_line();
        self.containers.push(Container { marker: marker.to_owned(), has_line: false });
    }

    pub fn close(&mut self) {
        self.end_line();
        self.containers.pop();
        self.gap = self.gap.map(|depth| depth.min(self.containers.len()));
    }

    /// What follows is set off by an empty line.
    pub fn begin_block(&mut self) {
        self.end_line();
        let depth = self.containers.iter().take_while(|container| container.has_line).count();
        self.gap = self.has_lines.then_some(depth);
    }

    /// Begins a new line of the same paragraph, unless this one is empty.
    pub fn break_line(&mut self) {
        if self.is_one_line {
            self.markup("<br>");
        } else if !self.line.is_empty() {
            let line = mem::take(&mut self.line);
            self.write_line(&format!("{}  ", line.trim_end()));
        }
    }

    pub fn end_line(&mut self) {
        let line = mem::take(&mut self.line);
        if !line.is_empty() {
            self.write_line(line.trim_end());
        }
    }

    fn write_line(&mut self, line: &str) {
        self.address = None;
        if let Some(depth) = self.gap.take() {
            self.write_margin(depth, true);
            self.text.push('\n');
        }
        self.write_margin(self.containers.len(), line.is_empty());
        self.text.extend([line, "\n"]);
        self.has_lines = true;
    }

    fn write_margin(&mut self, depth: usize, is_alone: bool) {
        for Container { marker, has_line } in self.containers.iter_mut().take(depth.min(MOST_DEPTH))
        {
            if mem::replace(has_line, true) && marker != "> " {
                self.text.extend(marker.chars().map(|_| ' '));
            } else {
                self.text.push_str(marker);
            }
        }
        if is_alone {
            self.text.truncate(self.text.trim_end_matches(' ').len());
        }
    }
}

fn is_in_word(c: Option<char>) -> bool {
    c.is_some_and(char::is_alphanumeric)
}

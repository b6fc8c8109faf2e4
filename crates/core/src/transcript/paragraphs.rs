//! Cuts streaming Markdown into pieces that later text cannot change.
//!
//! The cuts depend on whole lines only, so they fall in the same places however the text arrives.

#[derive(Clone, Debug, Default)]
pub(super) struct Paragraphs {
    text: String,
    /// Whether `text` is more than white space.
    is_visible: bool,
    /// How much of `text` has been looked at: always whole lines.
    scanned: usize,
    /// The character and length of the fence that is open.
    fence: Option<(char, usize)>,
    after_blank: bool,
    in_list: bool,
}

impl Paragraphs {
    pub fn open(&self) -> &str {
        &self.text
    }

    pub fn is_visible(&self) -> bool {
        self.is_visible
    }

    /// Adds text, and returns the pieces that it completes.
    pub fn push(&mut self, chunk: &str) -> Vec<String> {
        self.is_visible |= !chunk.trim_start().is_empty();
        let mut search = self.text.len();
        let mut text = std::mem::take(&mut self.text);
        text.push_str(chunk);
        let (mut pieces, mut start) = (Vec::new(), 0);
        while let Some(length) = text[search..].find('\n') {
            search += length + 1;
            let at = std::mem::replace(&mut self.scanned, search);
            if self.begins_piece(&text[at..search]) && !text[start..at].trim().is_empty() {
                pieces.push(text[start..at].to_owned());
                start = at;
            }
        }
        text.drain(..start);
        self.scanned -= start;
        self.text = text;
        pieces
    }

    /// Ends the text, and returns what is left of it.
    pub fn finish(&mut self) -> Vec<String> {
        if !self.is_visible() {
            *self = Self::default();
            return Vec::new();
        }
        let mut pieces = self.push("\n");
        pieces.push(std::mem::take(self).text);
        pieces
    }

    fn begins_piece(&mut self, line: &str) -> bool {
        let bare = line.trim();
        if let Some((mark, length)) = self.fence {
            if bare.len() >= length && bare.chars().all(|c| c == mark) {
                self.fence = None;
            }
            return false;
        }
        let after_blank = std::mem::replace(&mut self.after_blank, bare.is_empty());
        let item = list_item(bare);
        self.fence = opening_fence(item.unwrap_or(bare));
        if line.starts_with(char::is_whitespace) {
            return false;
        }
        // A list stays whole, since its numbers depend on its first item.
        let begins = after_blank && !(self.in_list && item.is_some());
        self.in_list = item.is_some() || (self.in_list && !after_blank);
        begins
    }
}

/// What follows the marker, if the line is a list item.
fn list_item(line: &str) -> Option<&str> {
    let digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if digits.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    digits.strip_prefix(marks)?.strip_prefix(' ').map(str::trim_start)
}

fn opening_fence(line: &str) -> Option<(char, usize)> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let rest = line.trim_start_matches(mark);
    let length = line.len() - rest.len();
    (length >= 3 && !(mark == '`' && rest.contains('`'))).then_some((mark, length))
}

//! Long pastes, each of which stands in the draft as a short placeholder.

/// A paste above either limit becomes a placeholder.
pub const MOST_LINES: usize = 10;
const MOST_CHARACTERS: usize = 1000;

pub fn is_long(text: &str) -> bool {
    text.lines().nth(MOST_LINES).is_some() || text.chars().nth(MOST_CHARACTERS).is_some()
}

struct Paste {
    placeholder: String,
    text: String,
}

/// They are kept for the whole chat, since undo and yank can bring a placeholder back at any time.
#[derive(Default)]
pub struct Pastes(Vec<Paste>);

impl Pastes {
    /// What is to stand in the draft for `text`.
    pub fn shorten(&mut self, text: String) -> String {
        if !is_long(&text) {
            return text;
        }
        let size = match text.lines().count() {
            1 => format!("{} characters", text.chars().count()),
            lines => format!("{lines} lines"),
        };
        let placeholder = format!("[Paste {}: {size}]", self.0.len() + 1);
        self.0.push(Paste { placeholder: placeholder.clone(), text });
        placeholder
    }

    /// `draft` with the text of each placeholder. What was pasted is not searched again.
    pub fn expand(&self, mut draft: &str) -> String {
        let mut whole = String::new();
        while let Some(at) = draft.find('[') {
            whole.push_str(&draft[..at]);
            let paste = self.0.iter().find(|paste| draft[at..].starts_with(&paste.placeholder));
            whole.push_str(paste.map_or("[", |paste| &paste.text));
            draft = &draft[at + paste.map_or(1, |paste| paste.placeholder.len())..];
        }
        whole + draft
    }

    /// `line` without the long pastes in it.
    pub fn remove_from(&self, line: &str) -> String {
        let texts = self.0.iter().map(|paste| paste.text.trim()).filter(|text| !text.is_empty());
        texts.fold(line.to_owned(), |line, text| line.replace(text, " "))
    }

    /// The lengths of the two parts of the placeholder that holds the byte at `inside`, if one does:
    /// before the caret, and after it.
    pub fn around(&self, line: &str, caret: usize, inside: usize) -> Option<(usize, usize)> {
        let found = self.0.iter().flat_map(|paste| line.match_indices(&paste.placeholder));
        let range =
            found.map(|(at, text)| at..at + text.len()).find(|range| range.contains(&inside))?;
        Some((caret.saturating_sub(range.start), range.end.saturating_sub(caret)))
    }
}

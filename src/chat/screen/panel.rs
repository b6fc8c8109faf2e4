//! The panel under the draft: completions, or the help.

use toolfold_core::{Row, Style};

use super::{draft::SIGN, painter::Painter};
use crate::chat::{
    composer::{Completion, Panel, draft::cells},
    selection,
};

const MOST_COMPLETIONS: usize = 8;
/// The cells of a key in the help, and of a key with its meaning.
const HELP_KEY: usize = 11;
const HELP_COLUMN: usize = 44;

const HELP: [(&str, &str); 18] = [
    ("Enter", "send, or steer the turn"),
    ("Ctrl+J", "new line; also Shift+Enter"),
    ("Up, Down", "history"),
    ("Ctrl+R", "search the history"),
    ("Ctrl+V", "paste an image"),
    ("Ctrl+G", "edit in $EDITOR"),
    ("@", "mention a file or image"),
    ("/", "commands"),
    ("!", "run a shell command"),
    ("Ctrl+F", "focus a running command"),
    ("Ctrl+O", "view all that is hidden"),
    ("Shift+Tab", "change the mode"),
    ("y, n", "allow or reject, once"),
    ("Tab", "queue; or go to a question"),
    ("Esc", "cancel the turn"),
    ("Ctrl+C", "clear, cancel, then quit"),
    ("Ctrl+D", "quit"),
    ("Ctrl+Z", "suspend; fg returns"),
];

impl Painter<'_> {
    pub fn panel(&self, height: usize) -> Vec<Row> {
        match self.chat.composer().panel() {
            Panel::None => Vec::new(),
            Panel::Help => self.help(height),
            Panel::Completion(completion) => self.completions(completion, height),
        }
    }

    fn completions(&self, completion: &Completion, height: usize) -> Vec<Row> {
        let (all, picked) = (completion.candidates(), completion.picked());
        let shown = selection::visible(all.len(), picked, height.min(MOST_COMPLETIONS));
        let widest = all[shown.clone()].iter().map(|one| cells(&one.text)).max().unwrap_or(0);
        let row = |at: usize| {
            let candidate = &all[at];
            let mut row = Row::styled("  ", Style::PLAIN);
            row.push(&candidate.text, if at == picked { Style::REVERSED } else { Style::PLAIN });
            if !candidate.description.is_empty() {
                row.push(&" ".repeat(widest + 2 - cells(&candidate.text)), Style::PLAIN);
                row.push(&candidate.description, Style::DIM);
            }
            self.layout.fit(row)
        };
        shown.map(row).collect()
    }

    fn help(&self, height: usize) -> Vec<Row> {
        let length = HELP.len().div_ceil((self.width / HELP_COLUMN).clamp(1, 2));
        let row = |at: usize| {
            let mut row = Row::new();
            for (column, (key, meaning)) in HELP.iter().skip(at).step_by(length).enumerate() {
                row.push(
                    &" ".repeat((SIGN + column * HELP_COLUMN).saturating_sub(row.width())),
                    Style::PLAIN,
                );
                row.push(&format!("{key:<HELP_KEY$}"), Style::BOLD);
                row.push(meaning, Style::PLAIN);
            }
            self.layout.fit(row)
        };
        (0..length.min(height)).map(row).collect()
    }
}

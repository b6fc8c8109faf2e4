//! The draft, and any other field that text is typed into.

use toolfold_core::{Color, Row, Style};

use super::painter::Painter;
use crate::chat::{
    composer::draft::{Window, cells},
    connection::Phase,
    state::Focus,
};

/// The columns of the sign before the draft.
pub const SIGN: usize = 2;

pub fn caret_column(window: &Window) -> usize {
    SIGN + window.rows.get(window.caret).map_or(0, |[before, ..]| cells(before))
}

impl Painter<'_> {
    pub fn draft(&self, window: &Window, draws_caret: bool) -> Vec<Row> {
        let is_active = self.chat.draft_has_keys();
        let sign =
            Row::styled("> ", if is_active { Style::BOLD.fg(Color::CYAN) } else { Style::DIM });
        let mut rows = self.text_field(window, &sign, draws_caret);
        if self.chat.composer().draft().is_empty()
            && let [row] = rows.as_mut_slice()
        {
            row.push(if draws_caret { "" } else { " " }, Style::PLAIN);
            row.append(&self.look.phrases(self.placeholder(), self.width.saturating_sub(SIGN + 1)));
            *row = self.layout.fit(std::mem::take(row));
        }
        rows
    }

    pub fn text_field(&self, window: &Window, sign: &Row, draws_caret: bool) -> Vec<Row> {
        let row = |(at, [before, under, after]): (usize, &[String; 3])| {
            let blank = || Row::styled(&" ".repeat(sign.width()), Style::PLAIN);
            let mut row = if at == 0 && window.is_at_top { sign.clone() } else { blank() };
            row.push(before, Style::PLAIN);
            if at == window.caret && draws_caret {
                row.push(if under.is_empty() { " " } else { under }, Style::REVERSED);
            } else {
                row.push(under, Style::PLAIN);
            }
            row.push(after, Style::PLAIN);
            self.layout.fit(row)
        };
        window.rows.iter().enumerate().map(row).collect()
    }

    /// What the empty draft says.
    fn placeholder(&self) -> Vec<&'static str> {
        let chat = self.chat;
        let connection = chat.connection();
        let has_begun = connection.resumable().is_some()
            || connection.turns() > 0
            || chat.shell().has_been_used();
        match (chat.phase(), chat.focus()) {
            _ if chat.command_has_keys() => vec!["Keys go to the command", "Ctrl+F leaves it"],
            (_, Focus::Command(_)) => vec!["Ctrl+F leaves the command"],
            (_, Focus::Instead) => vec!["What should it do instead?"],
            _ if !chat.questions().is_empty() => vec![],
            _ if chat.shell().is_running() => {
                vec!["Ctrl+F types into the command", "Ctrl+C stops it"]
            }
            (Phase::Working, _) if connection.can_steer() => {
                vec!["Esc cancels", "Enter steers", "Tab queues", "Ctrl+O shows hidden lines"]
            }
            (Phase::Working, _) => vec!["Esc cancels", "Enter queues", "Ctrl+O shows hidden lines"],
            (Phase::Cancelling, _) => vec!["Ctrl+C quits", "/restart restarts the agent"],
            (Phase::SigningIn, _) => vec!["Esc gives up"],
            _ if has_begun => {
                vec!["? for help", "Ctrl+O shows hidden lines"]
            }
            _ => vec!["? for help", "/ for commands", "@ for files", "! for the shell"],
        }
    }
}

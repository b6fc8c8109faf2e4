//! A question: its text, which scrolls, and its choices pinned below.

use toolfold_core::{Color, Row, Style};

use super::painter::Painter;
use crate::chat::{
    connection::Phase,
    questions::{Choice, Question, QuestionPages, Visibility},
    selection,
    state::Focus,
};

const MOST_MENU_ROWS: usize = 12;
/// The least columns and rows in which a question is shown.
const LEAST_WIDTH: usize = 20;
const LEAST_BODY_ROWS: usize = 3;

impl Painter<'_> {
    /// At most `height` rows. If the body does not fit, `paging` is told how it scrolls.
    pub fn question(
        &self,
        question: &Question,
        body: &[Row],
        height: usize,
        paging: &mut QuestionPages,
    ) -> Vec<Row> {
        let has_keys = self.chat.question_has_keys();
        let mut pinned = Vec::new();
        if let Some(typed) =
            question.typed().filter(|typed| !(question.is_menu() && typed.is_empty()))
        {
            let window = typed.window(self.width.saturating_sub(4), (height / 4).max(1));
            pinned = self.text_field(&window, &Row::styled("  : ", Style::DIM), has_keys);
            if let ([row], true) = (pinned.as_mut_slice(), typed.is_empty()) {
                row.push(
                    if question.offers_values() { "your own answer" } else { "your answer" },
                    Style::DIM,
                );
                *row = self.layout.fit(std::mem::take(row));
            }
        }
        let choices = question.choices();
        let most = height
            .saturating_sub(pinned.len() + 1 + body.len().min((height / 2).max(LEAST_BODY_ROWS)))
            .clamp(1, MOST_MENU_ROWS);
        let shown = selection::visible(choices.len(), question.picked().unwrap_or(0), most);
        let unseen = choices.len() - shown.len();
        let mut wrapped: Vec<Row> =
            shown.clone().flat_map(|at| self.choice(question, choices[at], at, true)).collect();
        if wrapped.len() > most {
            wrapped = shown.flat_map(|at| self.choice(question, choices[at], at, false)).collect();
        }
        pinned.extend(wrapped);

        let room = height.saturating_sub(pinned.len() + 1);
        let is_legible = room >= body.len().clamp(1, LEAST_BODY_ROWS) && self.width >= LEAST_WIDTH;
        if !is_legible && !question.is_menu() {
            paging.visibility = Visibility::Nothing;
            return Vec::from_iter((height > 0).then(|| self.too_small()));
        }
        let mut rows = self.page(body, question.scroll(), room, paging);
        rows.extend(pinned);
        rows.push(self.guide(question, unseen, paging.visibility));
        rows.truncate(height);
        rows
    }

    /// What stands in the place of a question that has no room.
    pub fn too_small(&self) -> Row {
        let long = "? The window is too small to show the question. Enlarge it to answer.";
        let text = if long.len() <= self.width { long } else { "? Window too small" };
        self.layout.fit(Row::styled(text, Style::PLAIN.fg(Color::YELLOW)))
    }

    fn page(
        &self,
        body: &[Row],
        scroll: usize,
        height: usize,
        paging: &mut QuestionPages,
    ) -> Vec<Row> {
        if body.len() <= height {
            return body.to_vec();
        }
        paging.rows = height.saturating_sub(1);
        paging.last_scroll = body.len() - paging.rows;
        let first = scroll.min(paging.last_scroll);
        paging.visibility =
            if first < paging.last_scroll { Visibility::Part } else { Visibility::End };
        let mut rows = body[first..first + paging.rows].to_vec();
        let counts = [(first, "above (PgUp)"), (paging.last_scroll - first, "below (PgDn)")];
        let counts: Vec<String> = counts
            .iter()
            .filter(|count| count.0 > 0)
            .map(|(rows, side)| format!("{rows} {side}"))
            .collect();
        let note = Row::styled(
            &format!("    More: {}", counts.join(", ")),
            Style::PLAIN.fg(Color::YELLOW),
        );
        rows.extend((height > 0).then(|| self.layout.fit(note)));
        rows
    }

    /// An agent's option is wrapped if there is room, since its end may say what it allows.
    fn choice(&self, question: &Question, choice: &Choice, at: usize, may_wrap: bool) -> Vec<Row> {
        let is_held = self
            .chat
            .questions()
            .held_key()
            .is_some_and(|key| Some(key.to_ascii_lowercase()) == choice.key);
        let is_picked = is_held || (question.picked() == Some(at) && self.chat.question_has_keys());
        let mut label =
            Row::styled(&choice.label, if is_picked { Style::REVERSED } else { Style::PLAIN });
        if !choice.note.is_empty() {
            label.push(&format!("  {}", choice.note), Style::DIM);
        }
        let parts = if may_wrap && !question.is_menu() {
            self.layout.clone().width(self.width.saturating_sub(5)).wrap(&label)
        } else {
            vec![label]
        };
        let row = |(index, part): (usize, &Row)| {
            let key = if index == 0 { choice.key.unwrap_or(' ') } else { ' ' };
            let mark = if is_picked && index == 0 { '>' } else { ' ' };
            let lead =
                if question.is_menu() { format!("{mark} ") } else { format!("{mark} {key}  ") };
            let mut row = Row::styled(&lead, Style::BOLD);
            row.append(part);
            self.layout.fit(row)
        };
        parts.iter().enumerate().map(row).collect()
    }

    /// The row that says how to answer, which depends on where the keys go.
    fn guide(&self, question: &Question, unseen: usize, visibility: Visibility) -> Row {
        let chat = self.chat;
        let (more, waiting) =
            (format!("{unseen} more"), format!("{} more to answer", chat.questions().len() - 1));
        let draft_has_text =
            !chat.composer().draft().is_empty() && *chat.focus() != Focus::Question;
        let mut phrases = if question.is_menu() && question.choices().is_empty() {
            vec!["Nothing matches", "Esc closes"]
        } else if question.is_menu() {
            vec!["Enter picks", "Esc closes", "type to filter"]
        } else if chat.command_has_keys() {
            vec!["Ctrl+F first, to answer"]
        } else if *chat.focus() == Focus::Instead {
            vec!["Enter rejects and sends", "Esc goes back"]
        } else if draft_has_text && chat.phase() == Phase::Down {
            vec!["Enter restarts it and sends", "Tab to choose"]
        } else if draft_has_text {
            vec!["Tab first, to answer"]
        } else if visibility == Visibility::Part && chat.questions().has_unread_part() {
            vec!["PgDn to the end, to allow"]
        } else if question.has_boxes() && question.typed().is_some() {
            vec!["Arrows and Space tick", "or type your own, then Enter"]
        } else if question.has_boxes() {
            vec!["Arrows and Space tick", "Enter picks"]
        } else if question.typed().is_some() && question.offers_values() {
            vec!["Arrows pick, or type your own", "then Enter"]
        } else if question.typed().is_some() {
            vec!["Type, then Enter"]
        } else {
            vec!["Arrows and Enter pick"]
        };
        phrases.splice(0..0, (unseen > 0).then_some(more.as_str()));
        phrases.extend((chat.questions().len() > 1).then_some(waiting.as_str()));
        if question.request().is_some() && *chat.focus() != Focus::Instead {
            phrases.push("Esc cancels the turn");
        }
        let mut row = Row::styled("  ", Style::PLAIN);
        row.append(&self.look.phrases(phrases, self.width.saturating_sub(2)));
        self.layout.fit(row)
    }
}

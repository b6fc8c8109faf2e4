//! A question: its text, which scrolls, and its choices pinned below.

use toolfold_core::{Color, Layout, Row, Style};

use super::{Painter, input};
use crate::chat::{
    question::{Choice, Purpose, Question},
    state::{Focus, Phase, Room},
};

const MOST_MENU_ROWS: usize = 12;

/// A title with fewer words of its own only repeats the call, as "Writing to a.txt" does.
const LEAST_NEW_WORDS: usize = 3;

/// All of what is asked: the whole command or diff, or else the question's own words.
pub fn body(question: &Question, layout: &Layout, width: usize) -> Vec<Row> {
    if let Purpose::Approval { asked: Some(call), .. } = &question.purpose {
        let mut rows = layout.approval(call);
        let drawn = rows.iter().map(Row::text).collect::<String>().to_lowercase();
        let title = question.text.to_lowercase();
        let words = title.split(|c: char| !c.is_alphanumeric()).take(100);
        if words.filter(|word| !drawn.contains(word)).count() >= LEAST_NEW_WORDS {
            rows.extend(layout.wrap(&Row::styled(&question.text, Style::ITALIC)));
        }
        return rows;
    }
    let mut rows = Vec::new();
    for line in question.text.lines() {
        let style = if rows.is_empty() { Style::BOLD } else { Style::PLAIN };
        for part in layout.clone().width(width.saturating_sub(2)).wrap(&Row::styled(line, style)) {
            let mut row = Row::styled(
                if rows.is_empty() { "? " } else { "  " },
                Style::PLAIN.fg(Color::YELLOW),
            );
            row.append(&part);
            rows.push(layout.fit(row));
        }
    }
    rows
}

impl Painter<'_> {
    pub(super) fn question(
        &self,
        question: &Question,
        body: &[Row],
        height: usize,
        room: &mut Room,
    ) -> Vec<Row> {
        let has_keys = self.chat.question_has_keys();
        let mut pinned = Vec::new();
        if let Some(typed) =
            question.typed.as_ref().filter(|typed| !(question.is_menu() && typed.is_empty()))
        {
            let window = typed.window(self.width.saturating_sub(4), (height / 4).max(1));
            pinned = self.text_field(&window, &Row::styled("  : ", Style::DIM), has_keys);
        }
        let choices = question.choices();
        let most = height
            .saturating_sub(pinned.len() + 1 + body.len().min(height / 2))
            .clamp(1, MOST_MENU_ROWS);
        let shown = input::visible(choices.len(), question.picked.unwrap_or(0), most);
        let unseen = choices.len() - shown.len();
        let mut wrapped: Vec<Row> =
            shown.clone().flat_map(|at| self.choice(question, choices[at], at, true)).collect();
        if wrapped.len() > most {
            wrapped = shown.flat_map(|at| self.choice(question, choices[at], at, false)).collect();
        }
        pinned.extend(wrapped);
        pinned.push(self.guide(question, unseen));

        let mut rows = self.page(body, question.scroll, height.saturating_sub(pinned.len()), room);
        rows.extend(pinned);
        rows.truncate(height);
        rows
    }

    fn page(&self, body: &[Row], scroll: usize, height: usize, room: &mut Room) -> Vec<Row> {
        if body.len() <= height {
            return body.to_vec();
        }
        room.page = height.saturating_sub(1);
        room.last_scroll = body.len() - room.page;
        let first = scroll.min(room.last_scroll);
        let mut rows = body[first..first + room.page].to_vec();
        let counts = [(first, "above (PgUp)"), (room.last_scroll - first, "below (PgDn)")];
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
        let is_held =
            self.chat.held_key.is_some_and(|held| Some(held.0.to_ascii_lowercase()) == choice.key);
        let is_picked = is_held || (question.picked == Some(at) && self.chat.question_has_keys());
        let mut label =
            Row::styled(&choice.label, if is_picked { Style::REVERSED } else { Style::PLAIN });
        if !choice.note.is_empty() {
            label.push(&format!("  {}", choice.note), Style::DIM);
        }
        let parts = match may_wrap && !question.is_menu() {
            true => self.layout.clone().width(self.width.saturating_sub(5)).wrap(&label),
            false => vec![label],
        };
        let row = |(index, part): (usize, &Row)| {
            let key = choice.key.filter(|_| index == 0).unwrap_or(' ');
            let mark = if is_picked && index == 0 { '>' } else { ' ' };
            let lead =
                if question.is_menu() { format!("{mark} ") } else { format!("{mark} {key}  ") };
            let mut row = Row::styled(&lead, Style::BOLD);
            row.append(part);
            self.layout.fit(row)
        };
        parts.iter().enumerate().map(row).collect()
    }

    /// How to answer, as the keys stand.
    fn guide(&self, question: &Question, unseen: usize) -> Row {
        let chat = self.chat;
        let (more, waiting) =
            (format!("{unseen} more"), format!("{} more to answer", chat.questions.len() - 1));
        let mut phrases = match (question.is_menu(), &question.typed) {
            (true, _) if question.choices().is_empty() => vec!["Nothing matches", "Esc closes"],
            (true, _) => vec!["Enter picks", "Esc closes", "type to filter"],
            _ if chat.types_into_command() => vec!["Ctrl+F first, to answer"],
            _ if chat.phase == Phase::Down
                && !chat.draft.is_empty()
                && chat.focus != Focus::Question =>
            {
                vec!["Enter restarts it and sends", "Tab to choose"]
            }
            _ if !chat.draft.is_empty() && chat.focus != Focus::Question => {
                vec!["Tab first, to answer"]
            }
            (_, Some(_)) => vec!["Type, then Enter"],
            (_, None) => vec!["Arrows and Enter pick"],
        };
        phrases.splice(0..0, (unseen > 0).then_some(more.as_str()));
        phrases.extend((chat.questions.len() > 1).then_some(waiting.as_str()));
        phrases.extend(question.request().map(|_| "Esc cancels the turn"));
        let mut row = Row::styled("  ", Style::PLAIN);
        row.append(&self.look.phrases(phrases, self.width.saturating_sub(2)));
        self.layout.fit(row)
    }
}

//! What a question asks, as rows. The screen and plain mode show the same.

use toolfold_core::{Color, Layout, Row, Style};

use super::{question::Question, subject::Subject};

/// The call, with the request's own title under its heading, where no long diff can push it away.
fn approval(subject: &Subject, title: &str, layout: &Layout, width: usize) -> Vec<Row> {
    let mut notes = Vec::new();
    if subject.has_changed() {
        notes.push(Row::styled(
            "The agent changed this call after it asked",
            Style::PLAIN.fg(Color::YELLOW),
        ));
    }
    if !subject.shows(title) {
        let label = if subject.has_changed() { "Its title was: " } else { "" };
        notes.push(Row::styled(&format!("{label}{title}"), Style::ITALIC));
    }
    let narrower = layout.clone().width(width.saturating_sub(2));
    let indented = notes.iter().flat_map(|note| narrower.wrap(note)).map(|part| {
        let mut row = Row::styled("  ", Style::PLAIN);
        row.append(&part);
        layout.fit(row)
    });
    let mut rows = layout.approval(subject.call());
    // A heading ends in its status, which alone is yellow after the sign.
    let ends_heading = |row: &Row| {
        row.spans().last().is_some_and(|(text, style)| {
            style == Style::PLAIN.fg(Color::YELLOW) && text.ends_with("approval")
        })
    };
    let at = rows.iter().position(ends_heading).map_or(rows.len(), |at| at + 1);
    rows.splice(at..at, indented);
    rows
}

/// All of what is asked: the whole command or diff, or else the question's own words.
pub fn body(question: &Question, layout: &Layout, width: usize) -> Vec<Row> {
    if let Some(subject) = question.subject() {
        return approval(subject, question.text(), layout, width);
    }
    let mut rows = Vec::new();
    for line in question.text().lines() {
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

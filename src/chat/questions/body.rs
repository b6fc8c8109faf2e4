//! What a question asks, as rows. The screen and plain mode show the same.

use toolfold_core::{Color, Layout, Row, Style};

use super::question::Question;

/// A title with fewer words of its own only repeats the call, as "Writing to a.txt" does.
const LEAST_NEW_WORDS: usize = 3;

/// All of what is asked: the whole command or diff, or else the question's own words.
pub fn body(question: &Question, layout: &Layout, width: usize) -> Vec<Row> {
    if let Some(call) = question.call() {
        let mut rows = layout.approval(call);
        let drawn = rows.iter().map(Row::text).collect::<String>().to_lowercase();
        let title = question.text().to_lowercase();
        let words = title.split(|c: char| !c.is_alphanumeric()).take(100);
        if words.filter(|word| !drawn.contains(word)).count() >= LEAST_NEW_WORDS {
            rows.extend(layout.wrap(&Row::styled(question.text(), Style::ITALIC)));
        }
        return rows;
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

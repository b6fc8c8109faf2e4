//! The help and a question's choices, in words that suit someone who answers with whole lines.

use toolfold_core::{Layout, Row, Style};

use crate::chat::{connection::Named, questions::Question};

const HELP: &str = "Type a prompt and press Enter; end a line with \\ to go on. !command runs a shell \
command, and @path sends a file or an image. Ctrl+C cancels the turn, then quits. The commands are:";

pub fn sentence(layout: &Layout, text: &str) -> Vec<Row> {
    layout.wrap(&Row::styled(text, Style::PLAIN))
}

pub fn help(layout: &Layout, commands: &[Named]) -> Vec<Row> {
    let mut rows = sentence(layout, HELP);
    for Named { name, description, .. } in commands {
        rows.push(layout.fit(Row::styled(&format!("  /{name}: {description}"), Style::PLAIN)));
    }
    rows
}

pub fn choices(layout: &Layout, question: &Question) -> Vec<Row> {
    let mut rows = Vec::new();
    let takes_text = question.typed_answer().is_some();
    // Where a number could be the answer itself, a slash marks it as a choice.
    let sign = if takes_text && !question.offers_values() { "/" } else { "" };
    for (at, choice) in question.choices().into_iter().enumerate() {
        let key = choice.key.map(|key| format!(" or {key}")).unwrap_or_default();
        let note =
            if choice.note.is_empty() { String::new() } else { format!(" ({})", choice.note) };
        rows.extend(sentence(layout, &format!("  {sign}{}{key}: {}{note}", at + 1, choice.label)));
    }
    let how = if takes_text && question.offers_values() {
        "Type a number or your own answer, then Enter."
    } else if takes_text {
        "Type your answer, then Enter."
    } else if question.is_menu() {
        "Type a number, then Enter. Enter alone changes nothing."
    } else {
        "Type a number or letter, then Enter."
    };
    rows.extend(sentence(layout, how));
    rows
}

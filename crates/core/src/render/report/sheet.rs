//! Draws the lines of a page of changes: both line numbers, and syntax colours on both sides.

use std::ops::Range;

use crate::{
    Layout, Role, Row, Style, compare,
    model::{
        diff::Sign,
        sheet::{Sheet, SheetItem},
    },
    render::{diff::NO_NEWLINE, syntax::Highlighter},
    text::{escape, wrap::Breaks},
};

/// Below this much room for code, a line has one number and not two.
const LEAST_CODE: usize = 48;

pub(super) fn rows(layout: &Layout, item: &SheetItem) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut hang = |lead: &Row, text: &Row| {
        text.wrap_into([lead, &Row::blank(lead.width())], layout.width, Breaks::Words, &mut rows)
    };
    match item {
        SheetItem::Words { lead, text } => hang(lead, text),
        SheetItem::Remark { digits, lead, text } => {
            let mut margin = Row::blank(numbers(layout, *digits, [None; 2]).width());
            margin.append(lead);
            hang(&margin, text);
        }
        SheetItem::Heading(text) => {
            hang(&Row::new(), text);
            if let Some(last) = rows.last_mut()
                && let Some(room @ 2..) = layout.width.checked_sub(last.width() + 1)
            {
                last.push(&format!(" {}", layout.glyphs.rule.repeat(room)), Style::DIM);
            }
        }
        SheetItem::Code { sheet, line, is_flagged } => {
            code_line(layout, sheet, *line, *is_flagged, &mut rows)
        }
    }
    rows
}

fn numbers(layout: &Layout, digits: usize, [old, new]: [Option<usize>; 2]) -> Row {
    let shown = match digits {
        0 => &[][..],
        _ if layout.width < LEAST_CODE + 2 * digits + 4 => &[new.or(old)],
        _ => &[old, new],
    };
    let cell = |number: &Option<usize>| {
        format!("{:>digits$} ", number.map(|number| number.to_string()).unwrap_or_default())
    };
    Row::styled(&shown.iter().map(cell).collect::<String>(), Style::DIM)
}

fn code_line(layout: &Layout, sheet: &Sheet, at: usize, is_flagged: bool, out: &mut Vec<Row>) {
    let line = &sheet.lines[at];
    let (sign, style) = sign(layout, line.sign);
    let number =
        |side: usize, absent| if line.sign == absent { None } else { Some(line.numbers?[side]) };
    let gutter = |shown| {
        let mut row = numbers(layout, sheet.digits, shown);
        row.push(sign, style);
        if is_flagged {
            row.push("?", layout.style(Role::Attention).and(Style::BOLD));
        } else {
            row.pad(1);
        }
        row
    };
    let first = gutter([number(0, Sign::Added), number(1, Sign::Removed)]);
    let (batch, code) = &sheet.batches[sheet.batches.partition_point(|(batch, _)| batch.end <= at)];
    let code = &code.get_or_init(|| code_rows(layout, sheet, batch.clone()))[at - batch.start];
    code.wrap_into([&first, &gutter([None; 2])], layout.width, Breaks::Anywhere, out);
}

fn sign(layout: &Layout, sign: Sign) -> (&'static str, Style) {
    match sign {
        Sign::Same => (" ", Style::PLAIN),
        Sign::Removed => ("-", layout.style(Role::Removed)),
        Sign::Added => ("+", layout.style(Role::Added)),
        Sign::Gap => (layout.glyphs.gap, Style::DIM),
    }
}

/// Each file has a highlighter of its own, so that the state of both stays true.
fn code_rows(layout: &Layout, sheet: &Sheet, batch: Range<usize>) -> Vec<Row> {
    let lines = &sheet.lines[batch];
    let [mut old, mut new] = [(); 2].map(|()| Highlighter::for_path(layout, &sheet.path));
    let last_removed = lines.iter().rposition(|line| line.sign == Sign::Removed);
    let mut rows = Vec::with_capacity(lines.len());
    for (at, line) in lines.iter().enumerate() {
        let (text, (_, style)) = (escape::spell_out(&line.text), sign(layout, line.sign));
        if line.sign == Sign::Same && Some(at) < last_removed {
            old.line(&text, style);
        }
        rows.push(if line.sign == Sign::Removed { &mut old } else { &mut new }.line(&text, style));
    }
    let mut start = 0;
    for run in lines.chunk_by(|a, b| a.is_changed() == b.is_changed()) {
        let removed = run.iter().take_while(|line| line.sign == Sign::Removed).count();
        if layout.changed_words {
            let (old, new) = rows[start..start + run.len()].split_at_mut(removed);
            old.iter_mut().zip(new).for_each(|(old, new)| mark_words(layout, [old, new]));
        }
        start += run.len();
    }
    for (row, _) in rows.iter_mut().zip(lines).filter(|(_, line)| line.lacks_newline) {
        row.push(NO_NEWLINE, Style::DIM);
    }
    rows
}

fn mark_words(layout: &Layout, rows: [&mut Row; 2]) {
    let Some(marks) = compare::words(rows[0].text(), rows[1].text()) else { return };
    for ((row, marks), role) in rows.into_iter().zip(marks).zip([Role::Removed, Role::Added]) {
        let mark = layout.style(role).and(Style::REVERSED);
        *row = row.restyled(&marks, |style, is_marked| if is_marked { mark } else { style });
    }
}

//! Plans and to-do lists, as checklists.

use super::{heading, piece::RESULT_INDENT};
use crate::{
    Layout, Role, Row, Status, Step, Style,
    model::plan::{Plan, Progress},
    text::wrap::Breaks,
};

pub(crate) fn title(layout: &Layout, plan: &Plan) -> Row {
    let mut row = heading::start(layout, Status::Succeeded, "Plan");
    row.push("  ", Style::PLAIN);
    row.push(&plan.progress(), Style::DIM);
    layout.fit(row)
}

pub(super) fn block(layout: &Layout, plan: &Plan) -> Vec<Row> {
    let mut rows = vec![title(layout, plan)];
    rows.extend(checklist(layout, plan.changed_steps(), RESULT_INDENT));
    rows
}

/// The box, after the indent, and the words.
fn parts(layout: &Layout, step: &Step, indent: usize) -> (Row, Row) {
    let (box_style, style) = match step.progress {
        Progress::Pending => (Style::PLAIN, Style::PLAIN),
        Progress::Active => (layout.style(Role::Running), Style::PLAIN),
        Progress::Done => (layout.style(Role::Success), Style::DIM),
        Progress::Dropped => (Style::DIM, Style::DIM.and(Style::STRUCK)),
    };
    let mut first = layout.indent(indent);
    first.push(step.checkbox(), box_style);
    (first, Row::styled(step.text.trim(), style))
}

pub(crate) fn checklist<'a>(
    layout: &Layout,
    steps: impl Iterator<Item = &'a Step>,
    indent: usize,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for step in steps {
        let (first, words) = parts(layout, step, indent);
        words.wrap_into(
            [&first, &Row::blank(first.width())],
            layout.width,
            Breaks::Words,
            &mut rows,
        );
    }
    rows
}

/// A row for each step that is still to do, as far as `height` allows.
pub(crate) fn remaining(layout: &Layout, steps: &[Step], height: usize) -> Vec<Row> {
    let to_do = |step: &&Step| step.is_open();
    let left = steps.iter().filter(to_do).count();
    let line = |(at, step)| {
        let (mut row, words) = parts(layout, step, 2);
        row.append(&words);
        if at + 1 == height && left > height {
            row.push(&format!("  +{} more", left - height), Style::DIM);
        }
        layout.fit(row)
    };
    steps.iter().filter(to_do).take(height).enumerate().map(line).collect()
}

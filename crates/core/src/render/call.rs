//! Lays one call out as slots: headings, whose rows are fixed, and results, which are drawn once
//! the group has shared out its rows.

use std::sync::Arc;

use super::{
    diff, heading, markdown,
    marker::more_calls,
    piece::RESULT_INDENT,
    plan,
    result::{Drawable, Shape},
};
use crate::{
    Call, Category, Landmark, Layout, Row, Status, Style, budget,
    call::{Reply, Timing},
    diff::{Diff, DiffLines},
    fold,
};

/// How many of a subagent's rows are reserved for its answer.
const ANSWER_ROWS: usize = 12;

pub(super) enum Slot {
    Rows(Vec<Row>),
    Result(Drawable),
}

impl Slot {
    pub fn fixed_rows(&self) -> usize {
        match self {
            Self::Rows(rows) => rows.len(),
            Self::Result(_) => 0,
        }
    }

    /// For a result, its rows, counted only until it is clear that they exceed `room`.
    pub fn need(&self, layout: &Layout, room: usize) -> Option<usize> {
        match self {
            Self::Rows(_) => None,
            Self::Result(result) => Some(result.need(layout, room.max(budget::LEAST))),
        }
    }
}

/// `rows` is what the call may take if it is a subagent.
pub(super) fn slots(layout: &Layout, call: &Call, indent: usize, rows: usize) -> Vec<Slot> {
    let files = if fold::shows_changes(call) { files(call) } else { Vec::new() };
    let note = if fold::says_result_is_hidden(call) {
        Row::styled("output hidden", Style::DIM)
    } else {
        diff_totals(call, &files)
    };
    let mut slots = vec![Slot::Rows(heading::call(layout, call, note, indent))];
    let indent = indent + RESULT_INDENT;
    actions(layout, call, indent, rows, &mut slots);
    if !fold::hides_result(call)
        && !fold::diffs_replace_result(call)
        && let Some(shape) = reply(layout, call, indent)
    {
        slots.push(Slot::Result(Drawable { shape, indent }));
    }
    for (file, lines) in call.diffs.iter().zip(files) {
        if names_each_file(call) {
            slots.push(Slot::Rows(diff::file_heading(layout, file, &lines, indent - 2)));
        }
        let shape = Shape::Diff { lines, path: file.path.clone() };
        slots.push(Slot::Result(Drawable { shape, indent }));
    }
    slots
}

/// Whether each diff needs a heading, because the call's own does not name its file.
pub(crate) fn names_each_file(call: &Call) -> bool {
    call.diffs.len() > 1 || call.kind() == Category::Command
}

fn diff_totals(call: &Call, files: &[DiffLines]) -> Row {
    if fold::diffs_replace_result(call) { diff::notes(&call.diffs, files) } else { Row::new() }
}

fn files(call: &Call) -> Vec<DiffLines> {
    // A zero byte makes a file count as binary, which would hide a script from whoever approves it.
    let lines = if call.state() == Status::Waiting { Diff::lines_as_text } else { Diff::lines };
    call.diffs.iter().map(lines).collect()
}

fn reply(layout: &Layout, call: &Call, indent: usize) -> Option<Shape> {
    let runs = matches!(call.state(), Status::Pending | Status::Running);
    let text = |text: Arc<String>| match (runs, call.is_focused()) {
        (true, true) => Shape::Latest(text, layout.max_rows),
        (true, false) => Shape::Latest(text, budget::RUNNING),
        (false, _) => Shape::Output(text),
    };
    Some(match &call.reply {
        Some(Reply::Output(body)) => text(body.load()),
        Some(Reply::More(more)) => text(Arc::new(more.clone())),
        Some(Reply::Answer(body)) => Shape::Rows(markdown::rows(layout, &body.load(), indent)),
        Some(Reply::Image(description)) => Shape::Rows(vec![image(layout, description, indent)]),
        Some(Reply::Plan(_)) if !fold::shows_changes(call) => return None,
        Some(Reply::Plan(steps)) => {
            Shape::Rows(plan::checklist(layout, steps.changed_steps(), indent))
        }
        None if call.state().is_final() => Shape::Rows(markdown::rows(
            layout,
            &call.conversation.as_ref()?.closing_prose(),
            indent,
        )),
        None => return None,
    })
}

pub(crate) fn image(layout: &Layout, description: &str, indent: usize) -> Row {
    let mut row = layout.indent(indent);
    match description {
        "" | "image" => row.push("[image]", Style::DIM),
        _ => {
            row.push(&format!("[image: {}]", description.trim_start_matches("image/")), Style::DIM)
        }
    }
    layout.fit(row)
}

/// A subagent's own calls. What it gathered is only counted. Its failures always show, and of its
/// other actions the latest that there is room for.
fn actions(layout: &Layout, call: &Call, indent: usize, rows: usize, slots: &mut Vec<Slot>) {
    let urgent = |child: &Call| {
        Landmark::Failure.is_in(child) || child.any(&|call| call.state() == Status::Waiting)
    };
    let worth_a_row = |child: &&Arc<Call>| {
        let current = call.state().is_final() || child.state().is_open();
        let drawn_apart = layout.leaves_out(child);
        // A call in the background already has a row that says so.
        let is_repeat = child.timing == Timing::Late
            && child.state() == Status::Background
            && child.conversation.is_none();
        !drawn_apart && !is_repeat && (urgent(child) || (current && !fold::joins_summary(child)))
    };
    let children: Vec<&Arc<Call>> = call.children().filter(worth_a_row).collect();
    let room = (rows - ANSWER_ROWS.min(rows / 3)) / (1 + budget::LEAST);
    let optional = children.iter().filter(|child| !urgent(child)).count();
    let mut left_out = children.len().saturating_sub(room).min(optional);
    if left_out > 0 {
        slots.push(Slot::Rows(vec![more_calls(layout, indent, left_out)]));
    }
    for child in children {
        if left_out > 0 && !urgent(child) {
            left_out -= 1;
        } else {
            slots.extend(self::slots(layout, child, indent, rows / 2));
        }
    }
}

/// A call's rows without any result, and with all of a long command.
pub(crate) fn whole_heading(layout: &Layout, call: &Call, files: &[DiffLines]) -> Vec<Row> {
    heading::call(&layout.clone().max_rows(0), call, diff_totals(call, files), 0)
}

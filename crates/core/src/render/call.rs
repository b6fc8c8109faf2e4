//! Lays one call out as slots: headings, whose rows are fixed, and results, which are drawn once
//! the group has shared out its rows.

use std::sync::Arc;

use super::{
    diff, heading, markdown,
    marker::more_calls,
    piece::RESULT_INDENT,
    plan,
    result::{Drawable, ResultShape},
};
use crate::{
    Call, Category, Layout, Row, Status, Style,
    model::{
        call::CallReply,
        diff::{Diff, DiffLines},
    },
    rules::{
        budget::{self, Claim, Need},
        cause::Certainty,
        fold, summary,
    },
    text::wrap::Breaks,
};

/// How many of a subagent's rows are reserved for its heading and the count of its other calls.
const OWN_ROWS: usize = 4;
/// How many are reserved for its answer.
const ANSWER_ROWS: usize = 12;
/// How many are reserved for the output of each of its failures, before its other calls get any.
const FAILURE_ROWS: usize = 15;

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
    pub fn need(&self, layout: &Layout, room: usize) -> Option<Need> {
        match self {
            Self::Rows(_) => None,
            Self::Result(result) => {
                Some(Need { rows: result.need(layout, room.max(ANSWER_ROWS)), claim: result.claim })
            }
        }
    }

    /// The fewest rows in which the slot is worth drawing.
    fn least_rows(&self, layout: &Layout) -> usize {
        let Self::Result(result) = self else { return self.fixed_rows() };
        let least = match result.claim {
            Claim::Failure => FAILURE_ROWS,
            Claim::AtLeast(rows) => rows.max(budget::LEAST),
        };
        result.need(layout, least).min(least)
    }
}

/// `rows` is what the call may take if it is a subagent.
pub(super) fn slots(layout: &Layout, call: &Call, indent: usize, rows: usize) -> Vec<Slot> {
    let files = files(call);
    let notes = result_notes(layout, call, &files);
    let mut slots = vec![Slot::Rows(heading::call(layout, call, notes, indent))];
    let indent = indent + RESULT_INDENT;
    actions(layout, call, indent, rows, &mut slots);
    if !fold::hides_result(call)
        && !fold::diffs_replace_result(call)
        && let Some(shape) = reply(layout, call, indent)
    {
        let claim = match shape {
            ResultShape::Output(_, Some(Certainty::Certain)) => Claim::Failure,
            _ if call.conversation.is_some() => Claim::AtLeast(answer_rows(rows)),
            _ => Claim::AtLeast(budget::LEAST),
        };
        slots.push(Slot::Result(Drawable { shape, indent, claim }));
    }
    for (file, lines) in call.outcome.diffs.iter().zip(files) {
        if names_each_file(call) {
            slots.push(Slot::Rows(diff::file_heading(layout, file, &lines, indent - 2)));
        }
        let shape = ResultShape::Diff { lines, path: file.path.clone() };
        slots.push(Slot::Result(Drawable { shape, indent, claim: Claim::AtLeast(budget::LEAST) }));
    }
    slots
}

/// What a call's heading says of its result.
pub(super) fn result_notes(layout: &Layout, call: &Call, files: &[Arc<DiffLines>]) -> Vec<Row> {
    if fold::says_result_is_hidden(call) {
        vec![Row::styled("output hidden", Style::DIM)]
    } else {
        diff_totals(layout, call, files)
    }
}

/// Whether each diff needs a heading, because the call's own does not name its file.
pub(crate) fn names_each_file(call: &Call) -> bool {
    call.outcome.diffs.len() > 1 || call.kind() == Category::Command
}

fn diff_totals(layout: &Layout, call: &Call, files: &[Arc<DiffLines>]) -> Vec<Row> {
    if fold::diffs_replace_result(call) {
        diff::notes(layout, &call.outcome.diffs, files)
    } else {
        Vec::new()
    }
}

fn files(call: &Call) -> Vec<Arc<DiffLines>> {
    // A zero byte makes a file count as binary, which would hide a script from whoever approves it.
    let lines = if call.state() == Status::Waiting { Diff::lines_as_text } else { Diff::lines };
    fold::shown_diffs(call).iter().map(lines).collect()
}

fn reply(layout: &Layout, call: &Call, indent: usize) -> Option<ResultShape> {
    let runs = call.state().is_active();
    let text = |text: Arc<String>| match (runs, call.is_focused()) {
        (true, true) => ResultShape::Latest(text, layout.max_rows),
        (true, false) => ResultShape::Latest(text, budget::RUNNING),
        (false, _) => ResultShape::Output(text, Certainty::of(call)),
    };
    Some(match &call.outcome.reply {
        Some(CallReply::Output(body) | CallReply::More(body)) => text(body.load()),
        Some(CallReply::Answer(body)) => {
            ResultShape::Rows(markdown::rows(layout, &body.load(), indent))
        }
        Some(CallReply::Image(description)) => {
            ResultShape::Rows(vec![image(layout, description, indent)])
        }
        Some(CallReply::Plan(_)) if !fold::shows_changes(call) => return None,
        Some(CallReply::Plan(steps)) => {
            ResultShape::Rows(plan::checklist(layout, steps.changed_steps(), indent))
        }
        None if call.state().is_final() => ResultShape::Rows(markdown::rows(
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

/// A subagent's urgent actions, and of its others the latest that there is room for.
fn actions(layout: &Layout, call: &Call, indent: usize, rows: usize, slots: &mut Vec<Slot>) {
    let children: Vec<&Call> = fold::actions(call).collect();
    let lay_out = |child: &Call| self::slots(layout, child, indent, rows / 2);
    let least_rows =
        |slots: &[Slot]| slots.iter().map(|slot| slot.least_rows(layout)).sum::<usize>();

    let mut drawn: Vec<_> =
        children.iter().map(|child| fold::is_urgent(child).then(|| lay_out(child))).collect();
    let taken: usize = drawn.iter().flatten().map(|slots| least_rows(slots)).sum();
    let answer = if call.state().is_final() { answer_rows(rows) } else { 0 };
    let mut room = rows.saturating_sub(OWN_ROWS.min(rows / 4) + answer + taken);
    for (child, drawn) in children.iter().zip(&mut drawn).rev().filter(|pair| pair.1.is_none()) {
        let slots = lay_out(child);
        let Some(left) = room.checked_sub(least_rows(&slots)) else { break };
        (room, *drawn) = (left, Some(slots));
    }
    let left_out = children.iter().zip(&drawn).filter(|pair| pair.1.is_none());
    let left_out: Vec<&Call> = left_out.map(|(child, _)| *child).collect();
    if !left_out.is_empty() {
        slots.push(Slot::Rows(left_out_calls(layout, &left_out, indent)));
    }
    slots.extend(drawn.into_iter().flatten().flatten());
}

fn answer_rows(rows: usize) -> usize {
    ANSWER_ROWS.min(rows / 3)
}

/// Counts the calls that have no row, and names the files that they changed: no edit goes unseen.
pub(super) fn left_out_calls(layout: &Layout, calls: &[&Call], indent: usize) -> Vec<Row> {
    let mut row = more_calls(layout, 0, calls.len());
    let mut paths = Vec::new();
    calls.iter().for_each(|call| changed_files(call, &mut paths));
    if !paths.is_empty() {
        let names = summary::file_names(paths.iter().map(String::as_str)).join(", ");
        row.push(&format!(" {} changed {names}", layout.glyphs.dot), Style::DIM);
    }
    let mut rows = Vec::new();
    row.wrap_into(
        [&layout.indent(indent), &layout.indent(indent + 2)],
        layout.width,
        Breaks::Words,
        &mut rows,
    );
    rows
}

fn changed_files(call: &Call, paths: &mut Vec<String>) {
    paths.extend(call.changes().iter().map(|diff| diff.path.clone()));
    call.children().for_each(|child| changed_files(child, paths));
}

/// A call's rows without any result, and with all of a long command.
pub(crate) fn whole_heading(layout: &Layout, call: &Call, files: &[Arc<DiffLines>]) -> Vec<Row> {
    heading::call(&layout.clone().max_rows(0), call, diff_totals(layout, call, files), 0)
}

//! The rows that name a call, or count several. R5: names and counts are bold at every status.

use std::{sync::Arc, time::Duration};

use super::{
    diff,
    marker::{hidden, joined},
};
use crate::{
    Call, Category, Layout, Role, Row, Status, Style,
    model::{
        call::{CallReply, FirstOutput, Timing},
        counts::Counts,
    },
    rules::{
        cause,
        summary::{self, Tense},
    },
    text::{
        escape,
        wrap::{self, Breaks},
    },
};

/// A running call shows its time from here on.
const SLOW: Duration = Duration::from_secs(3);
/// A call that has ended shows its time from here on.
const TOOK_LONG: Duration = Duration::from_secs(10);
/// The rows of a long command, unless there is no limit at all.
const MOST_ROWS: usize = 12;
/// A reason is meant to be a few words, and is outside the budget of the results.
const MOST_REASON_CELLS: usize = 120;

fn sign(layout: &Layout, status: Status) -> (&'static str, Style) {
    let (sign, role) = match status {
        Status::Unknown => return (layout.glyphs.unknown, Style::PLAIN),
        Status::Succeeded | Status::Background => (layout.glyphs.succeeded, Role::Success),
        Status::Failed => (layout.glyphs.failed, Role::Failure),
        Status::Rejected | Status::Cancelled | Status::Unfinished => {
            (layout.glyphs.stopped, Role::Attention)
        }
        Status::Waiting => ("?", Role::Attention),
        Status::Pending | Status::Running => (layout.spinner(layout.now), Role::Running),
    };
    (sign, layout.style(role))
}

/// A sign, then bold words.
pub(super) fn start(layout: &Layout, status: Status, words: &str) -> Row {
    signed(sign(layout, status), words)
}

fn signed((sign, style): (&str, Style), words: &str) -> Row {
    let mut row = Row::with_capacity(96);
    row.push(sign, style);
    row.push(" ", Style::PLAIN);
    row.push(words, Style::BOLD);
    row
}

fn elapsed(layout: &Layout, since: Duration) -> Option<String> {
    layout.now.checked_sub(since).filter(|time| *time >= SLOW).map(crate::text::elapsed)
}

/// R3: the count, then as many targets as fit. Always one row.
pub(super) fn summary(layout: &Layout, calls: &[Arc<Call>]) -> Row {
    let open = calls.iter().filter(|call| call.state().is_open());
    let count = |tense| Counts::of(calls).phrase(&layout.phrases, tense);
    let mut row = match open.map(|call| call.times.started).min() {
        None if calls.iter().any(|call| call.state() == Status::Unknown) => {
            start(layout, Status::Unknown, &count(Tense::Past))
        }
        None => start(layout, Status::Succeeded, &count(Tense::Past)),
        Some(since) => {
            let words = count(Tense::Present) + layout.glyphs.ellipsis;
            let mut row = start(layout, Status::Running, &words);
            if let Some(time) = elapsed(layout, since) {
                row.push(&format!(" {time}"), Style::DIM);
            }
            row
        }
    };
    let room = layout.width.saturating_sub(row.width() + 2);
    let targets = targets(layout, &summary::targets(calls), room);
    if !targets.is_empty() {
        row.push("  ", Style::PLAIN);
        row.append(&targets);
    }
    layout.fit(row)
}

fn targets(layout: &Layout, names: &[&str], room: usize) -> Row {
    let more = |left: usize| if left == 0 { String::new() } else { format!(" +{left} more") };
    let (mut list, mut used) = (Row::new(), 0);
    let mut best = None;
    for (at, name) in names.iter().enumerate() {
        if at > 0 {
            list.push(", ", Style::DIM);
        }
        list.push(name, Style::DIM);
        used = list.width();
        if used > room {
            break;
        }
        if used + more(names.len() - at - 1).len() <= room {
            best = Some((at + 1, list.text().len()));
        }
    }
    let mut row = Row::new();
    if let Some((shown, bytes)) = best {
        row.append_part(&list, 0..bytes);
        row.push(&more(names.len() - shown), Style::DIM);
    } else if used > 0 {
        // Part of the first name says more than a bare count.
        let rest = more(names.len() - 1);
        if room >= rest.len() + 6 {
            row.push(names[0], Style::DIM);
            row.truncate(room - rest.len(), layout.glyphs.ellipsis);
            row.push(&rest, Style::DIM);
        }
    }
    row
}

pub(crate) fn subject(layout: &Layout, call: &Call) -> String {
    match (&call.request.subject, call.outcome.diffs.as_slice()) {
        (Some(subject), _) => subject.trim().to_owned(),
        (None, [only]) => diff::title(layout, only),
        (None, files @ [_, _, ..]) if call.state() == Status::Succeeded => {
            format!("{} files", files.len())
        }
        (None, files) if call.request.targets.is_empty() => {
            files.iter().map(|file| file.path.as_str()).collect::<Vec<_>>().join(", ")
        }
        (None, _) => call.request.targets.join(", "),
    }
}

/// A call's sign and name.
pub(super) fn lead(layout: &Layout, call: &Call) -> Row {
    let is_in_doubt = call.context.timing == Timing::Overdue
        || (call.context.awaits_end && call.state() == Status::Background)
        || matches!(cause::first_output(call), Some(FirstOutput::NamesError));
    let sign = if is_in_doubt {
        (layout.glyphs.overdue, layout.style(Role::Running))
    } else {
        sign(layout, call.state())
    };
    signed(sign, call.request.name.as_deref().unwrap_or("Tool"))
}

/// A call's own rows: its sign, name, subject and notes.
pub(super) fn call(
    layout: &Layout,
    call: &Call,
    result_notes: Vec<Row>,
    indent: usize,
) -> Vec<Row> {
    let mut line = lead(layout, call);
    let margin = layout.indent(indent);
    // Further rows line up under the subject, which keeps them apart from the output.
    let hanging = layout.indent(indent + (line.width() + 1).min(12));

    let subject = subject(layout, call);
    let mut rows = Vec::new();
    let mut lines = subject.lines().peekable();
    // Whoever is to allow a command must be able to tell a new line from a wrapped one.
    let newline = if call.state() == Status::Waiting { layout.glyphs.newline } else { "" };
    if let Some(first) = lines.next() {
        line.push(" ", Style::PLAIN);
        line.push(&escape::spell_out(first), Style::PLAIN);
        line.push(lines.peek().map_or("", |_| newline), Style::DIM);
    }
    line.wrap_into([&margin, &hanging], layout.width, Breaks::Words, &mut rows);
    let most = if layout.max_rows == usize::MAX { usize::MAX } else { MOST_ROWS };
    while rows.len() < most
        && let Some(text) = lines.next()
    {
        let mut line = Row::styled(&escape::spell_out(text), Style::PLAIN);
        line.push(lines.peek().map_or("", |_| newline), Style::DIM);
        rows.extend(line.wrap_indented(&hanging, layout.width));
    }
    let (in_part, unseen) = (usize::from(rows.len() > most), lines.clone().count());
    // A marker for one short line would take the same room as the line.
    if unseen == 1
        && let Some(last) = lines.next()
    {
        let line = Row::styled(&escape::spell_out(last), Style::PLAIN);
        rows.extend(line.wrap_indented(&hanging, layout.width).take(2));
    }
    if unseen > 1 || rows.len() > most.saturating_add(1) {
        rows.truncate(most);
        rows.push(hidden(layout, hanging.width(), unseen + in_part, in_part));
    }

    let notes = joined(&notes(layout, call, result_notes));
    match rows.last_mut() {
        _ if notes.is_empty() => {}
        Some(last) if last.width() + 2 + wrap::width(notes.text()) <= layout.width => {
            last.push("  ", Style::PLAIN);
            last.append(&notes);
        }
        _ => notes.wrap_into([&hanging; 2], layout.width, Breaks::Words, &mut rows),
    }
    rows
}

/// The `notes` on a call's result, and then those on how it stands.
pub(super) fn notes(layout: &Layout, call: &Call, mut notes: Vec<Row>) -> Vec<Row> {
    let mut note = |text: &str, style| notes.push(Row::styled(text, style));
    let (state, attention) = (call.state(), layout.style(Role::Attention));
    if let (Some(CallReply::Plan(plan)), Status::Succeeded) = (&call.outcome.reply, state) {
        note(&plan.progress(), Style::DIM);
    }
    let tense = if state.is_final() { Tense::Past } else { Tense::Present };
    if let Some(recap) = call.conversation.as_ref().and_then(|subagent| subagent.recap(tense)) {
        note(&recap.phrase(&layout.phrases, tense, layout.glyphs.dot), Style::DIM);
    }
    match (state, call.outcome.exit_code) {
        (Status::Failed, Some(code)) if code != 0 => {
            note(&format!("exit {code}"), layout.style(Role::Failure));
        }
        (Status::Rejected, _) => note("rejected", attention),
        (Status::Cancelled, _) => note("cancelled", attention),
        (Status::Unfinished, _) => note("unfinished", attention),
        (Status::Unknown, _) => note("result unknown", Style::DIM),
        (Status::Waiting, _) => note("needs approval", attention),
        (Status::Background, _) if call.context.awaits_end => {
            note("running in the background", Style::DIM)
        }
        (Status::Background, _) => note("started in the background", Style::DIM),
        _ if call.context.timing == Timing::Overdue => note("still running", Style::DIM),
        (Status::Pending | Status::Running, _) => {
            if let Some(time) = elapsed(layout, call.times.started) {
                note(&time, Style::DIM);
            }
        }
        _ => {}
    }
    if let Some(reason) =
        call.outcome.reason.as_deref().map(str::trim).filter(|text| !text.is_empty())
    {
        let style = match state {
            Status::Failed => layout.style(Role::Failure),
            _ if state.is_stopped() => attention,
            _ => Style::DIM,
        };
        let mut reason = Row::styled(reason, style);
        reason.truncate(MOST_REASON_CELLS, layout.glyphs.ellipsis);
        note(reason.text(), style);
    }
    // Files are read and written at once. If that took long, the call was waiting for approval.
    let runs = matches!(call.kind(), Category::Command | Category::Agent | Category::Other);
    let has_run = state.is_final() && !matches!(state, Status::Rejected | Status::Unfinished);
    if let Some(time) = call.times.duration.filter(|time| runs && has_run && *time >= TOOK_LONG) {
        note(&crate::text::elapsed(time), Style::DIM);
    }
    if call.context.timing == Timing::Late && state.is_final() {
        note("continued from above", Style::DIM);
    }
    if call.request.by_user {
        note("run by you", Style::DIM);
    }
    notes
}

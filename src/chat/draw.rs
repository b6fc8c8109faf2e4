//! The live area. From the top: the work, the plan, the queue, a question, the draft, its panel and
//! the status row. Room is handed out from the bottom.

mod input;
mod question;

use std::time::Duration;

use toolfold_core::{Layout, Row, Style, internal::elapsed};

pub use self::question::body;
use super::state::{Chat, Focus, Phase, Room};
use crate::{look::Look, terminal::inline::Frame};

const MOST_PLAN_ROWS: usize = 6;
const MOST_QUEUE_ROWS: usize = 3;
/// The time that something has taken is shown from here on.
const SLOW: Duration = Duration::from_secs(3);
/// The agent's silence is pointed out from here on.
const LONG_SILENCE: Duration = Duration::from_secs(60);

/// The rows that are slow to lay out, kept so that a key can be echoed without doing it again.
#[derive(Default)]
pub struct Cache {
    work: Option<Vec<Row>>,
    /// With the number of the question and the width that it is for.
    body: Option<((u64, usize), Vec<Row>)>,
}

impl Cache {
    pub fn forget_work(&mut self) {
        self.work = None;
    }
}

struct Painter<'a> {
    chat: &'a Chat,
    look: &'a Look,
    layout: &'a Layout,
    width: usize,
}

/// `layout` is for `width`. The frame is always shorter than the screen.
pub fn frame(
    chat: &Chat,
    look: &Look,
    layout: &Layout,
    (width, rows): (usize, usize),
    cache: &mut Cache,
) -> (Frame, Room) {
    let painter = Painter { chat, look, layout, width };
    let height = rows.saturating_sub(1).max(1);
    let mut room = Room { draft_width: width.saturating_sub(input::SIGN), ..Room::default() };
    let question = chat.questions.front();

    let mut below =
        painter.panel(height.saturating_sub(3) / if question.is_some() { 3 } else { 1 });
    below.extend((height > 2).then(|| painter.status()));
    let window =
        chat.draft.window(room.draft_width, height.saturating_sub(below.len() + 1).min(height / 3));
    let mut left = height.saturating_sub(below.len() + window.rows.len());

    let mut above = Vec::new();
    if let Some(question) = question {
        let key = (question.number, width);
        cache.body.take_if(|cached| cached.0 != key);
        let (_, body) = cache.body.get_or_insert_with(|| (key, body(question, layout, width)));
        above = painter.question(question, body, left, &mut room);
    }
    left -= above.len();
    let mut middle = match chat.phase {
        Phase::Working if question.is_none() => {
            layout.plan(&chat.transcript, MOST_PLAN_ROWS.min(left / 3))
        }
        _ => Vec::new(),
    };
    middle.extend(painter.queue(MOST_QUEUE_ROWS.min(left / 3)));
    left -= middle.len();

    // A waiting call stands with its group. All else is set apart from the work by an empty row.
    let gap = (left > 0).then(Row::new);
    left -= usize::from(gap.is_some());
    let waiting = question.and_then(|question| question.call());
    let work = cache.work.get_or_insert_with(|| match waiting {
        Some(path) => layout.live_without(&chat.transcript, path, left),
        None => layout.live(&chat.transcript, left),
    });
    let mut rows = work[work.len().saturating_sub(left)..].to_vec();
    match waiting {
        Some(_) => rows.extend(above.into_iter().chain(gap).chain(middle)),
        None => rows.extend(gap.into_iter().chain(middle).chain(above)),
    }

    let has_keys = chat.draft_has_keys();
    let is_alone = has_keys && window.caret == 0 && rows.iter().all(|row| row.text().is_empty());
    let cursor =
        is_alone.then(|| (rows.len(), input::caret_column(&window).min(width.saturating_sub(1))));
    rows.extend(painter.draft(&window, has_keys && !is_alone));
    rows.extend(below);
    (Frame { rows, cursor }, room)
}

impl Painter<'_> {
    fn queue(&self, height: usize) -> Vec<Row> {
        let queue = &self.chat.queue;
        let shown = if queue.len() > height { height.saturating_sub(1) } else { queue.len() };
        let lines = queue
            .iter()
            .take(shown)
            .map(|line| format!("> {}", &line[..line.floor_char_boundary(4 * self.width)]));
        let mut rows: Vec<Row> =
            lines.map(|line| self.with_note(Row::styled(&line, Style::DIM), "queued")).collect();
        if shown < queue.len().min(height) {
            rows.push(
                self.layout
                    .fit(Row::styled(&format!("  +{} queued", queue.len() - shown), Style::DIM)),
            );
        }
        rows
    }

    /// `row` gives way to the note.
    fn with_note(&self, row: Row, note: &str) -> Row {
        let mut row = self.layout.clone().width(self.width.saturating_sub(note.len() + 2)).fit(row);
        row.push(&format!("  {note}"), Style::DIM.and(Style::ITALIC));
        self.layout.fit(row)
    }

    /// What is going on, in a few words.
    fn activity(&self) -> Option<String> {
        let chat = self.chat;
        let spent = chat.now.saturating_sub(chat.since);
        let time = if spent < SLOW { String::new() } else { format!(" {}", elapsed(spent)) };
        let silence = chat.now.saturating_sub(chat.heard);
        let doing = match chat.phase {
            _ if !chat.questions.is_empty() => return None,
            Phase::Idle | Phase::Choosing | Phase::Down => return None,
            Phase::Starting | Phase::Opening => format!("Starting{time}"),
            Phase::Replaying => "Resuming".to_owned(),
            Phase::SigningIn => format!("Signing in{time}"),
            Phase::Working if silence >= LONG_SILENCE && !chat.transcript.is_running() => {
                format!("Working{time}, silent for {}m", silence.as_secs() / 60)
            }
            Phase::Working => format!("Working{time}"),
            Phase::Cancelling => format!("Cancelling{time}"),
        };
        Some(format!("{} {doing}", self.layout.spinner(chat.now)))
    }

    fn status(&self) -> Row {
        let chat = self.chat;
        if let Some((hint, _)) = &chat.hint {
            return self.layout.fit(Row::styled(&format!("  {hint}"), Style::PLAIN));
        }
        let knob = |category| chat.offer.knob(category).map(|knob| knob.current_name().to_owned());
        let context = chat.offer.context.map(|used| format!("{used}% context"));
        let lead = self.activity().unwrap_or_default();
        let indent = if lead.is_empty() { "  " } else { "" };
        let mut parts = [Some(lead), Some(chat.name.clone()), knob("model"), knob("mode"), context]
            .map(Option::unwrap_or_default);
        // In a narrow terminal the mode stays longest, since it says what may happen unasked.
        let mut dispensable = [1, 2, 4].into_iter();
        loop {
            let mut row = Row::styled(indent, Style::PLAIN);
            row.append(&self.look.dotted(&parts));
            match dispensable.next().filter(|_| row.width() > self.width) {
                Some(at) => parts[at].clear(),
                None => return self.layout.fit(row),
            }
        }
    }

    /// What the empty draft says.
    fn placeholder(&self) -> Vec<&'static str> {
        let chat = self.chat;
        match (chat.phase, &chat.focus) {
            _ if chat.types_into_command() => vec!["Keys go to the command", "Ctrl+F leaves it"],
            (_, Focus::Command(_)) => vec!["Ctrl+F leaves the command"],
            _ if !chat.questions.is_empty() => vec![],
            _ if chat.command.is_some() => vec!["Ctrl+F types into the command", "Ctrl+C stops it"],
            (Phase::Working, _) => vec!["Esc cancels", "Ctrl+O shows hidden lines"],
            (Phase::Cancelling, _) => vec!["Ctrl+C quits", "/restart restarts the agent"],
            (Phase::SigningIn, _) => vec!["Esc gives up"],
            _ if chat.resumable().is_some() || chat.turns + chat.commands_run > 0 => {
                vec!["? for help", "Ctrl+O shows hidden lines"]
            }
            _ => vec!["? for help", "/ for commands", "@ for files", "! for the shell"],
        }
    }
}

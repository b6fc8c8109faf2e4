//! The status and the output in one update of a call.

use toolfold_core::{Call, Status};

use super::{
    content::{self, Quality, RawOutput},
    quirks::{Extras, Piece, Quirks},
    tracked::{Occasion, Phase, Source, Tracked, Turn},
    wire::{Terminal, Update},
};
use crate::decode::{
    context::Context,
    markup,
    tool::{
        outcome::{Outcome, Reply},
        shape::Shape,
    },
};

/// One update of a call, with all that is needed to read it.
pub(super) struct Progress<'a> {
    pub update: &'a Update<'a>,
    pub extras: &'a Extras<'a>,
    pub quirks: &'a dyn Quirks,
    pub occasion: Occasion,
    pub turn: Turn,
}

impl Progress<'_> {
    pub fn read(&self, tracked: &mut Tracked, cx: &Context) -> Call {
        let status = self.status(tracked);
        let ending = status.filter(|status| !matches!(status, Status::Waiting | Status::Running));
        let raw: RawOutput = self.update.raw_output.parse();
        tracked.note_exit(&Terminal {
            exit_code: raw.exit_code,
            signal: raw.signal,
            ..Terminal::default()
        });
        let has_exited = !self.quirks.habits().guesses_exit_codes
            && tracked.note_exit(&self.update.meta.get("terminal_exit").parse());

        let call = self.terminal_output(tracked);
        let mut outcome = self.content(tracked, ending, cx);
        if ending.is_none() {
            outcome.status = status;
        }
        self.details(tracked, &mut outcome, cx);
        if !matches!(outcome.reply, Reply::Nothing) && tracked.output == Source::None {
            tracked.output = Source::Content;
        }
        if ending.is_none() && tracked.phase != Phase::Ended {
            if status == Some(Status::Waiting) {
                tracked.phase = Phase::Asking;
            }
            tracked.has_complaint |= outcome.has_complaint;
            return tracked.tool.end(call, outcome);
        }
        if ending.is_none() && has_exited {
            outcome.status = Some(Status::Succeeded);
        }
        tracked.phase = Phase::Ended;
        outcome.exit_code = outcome.exit_code.or(tracked.exit_code);
        outcome.lacks_exit_code |=
            self.quirks.habits().may_hide_failures && tracked.tool.shape == Shape::Shell;
        self.correct(tracked, &mut outcome);
        tracked.end(call, outcome)
    }

    fn status(&self, tracked: &Tracked) -> Option<Status> {
        match &*self.update.status.text() {
            _ if self.occasion == Occasion::Permission => Some(Status::Waiting),
            "completed" => Some(Status::Succeeded),
            "failed" => Some(Status::Failed),
            "cancelled" | "canceled" => Some(Status::Cancelled),
            "rejected" | "declined" => Some(Status::Rejected),
            // Only the user's answer ends the wait.
            "in_progress" if tracked.phase == Phase::Open => Some(Status::Running),
            _ => None,
        }
    }

    /// Live output, which version 1 has only as an extension that several agents share.
    fn terminal_output(&self, tracked: &mut Tracked) -> Call {
        let (call, meta) = (tracked.update(), &self.update.meta);
        let output = meta.get("terminal_output").or(meta.get("terminal_output_delta"));
        let Some(data) = output.parse::<Terminal>().data.string() else { return call };
        match self.quirks.terminal_piece(self.update, &data) {
            Piece::Whole(text) => tracked.with_terminal(call, text, self.quirks),
            Piece::More("") => call,
            Piece::More(text) => tracked.with_more(call, text.to_owned()),
        }
    }

    /// What the content says, or `rawOutput` for want of any.
    fn content(&self, tracked: &Tracked, ending: Option<Status>, cx: &Context) -> Outcome {
        let (update, tool) = (self.update, &tracked.tool);
        let describes = self.quirks.habits().describes_in_content
            && (tool.shape != Shape::Other || self.occasion != Occasion::Permission);
        let is_output = ending.is_some() || tracked.phase == Phase::Ended || !describes;
        let mut outcome = Outcome::default();
        if is_output && !self.extras.is_progress_note {
            let has_text = !markup::blocks(update.content).is_empty();
            let (raw, stderr) =
                if has_text { Default::default() } else { content::raw_text(update.raw_output) };
            let text = if has_text { update.content } else { raw };
            outcome = tool.read_result(text, ending.unwrap_or(Status::Running), cx);
            if let Some(stderr) = stderr.string() {
                outcome.has_complaint |= tool.has_complaint(&stderr);
                let stdout = markup::plain(raw);
                let both = if stdout.contains(&*stderr) {
                    stdout
                } else {
                    format!("{}\n{stderr}", stdout.trim_end())
                };
                outcome.show(Reply::Output(both.into()));
            }
            // A list of content replaces the one before, also if it is empty.
            let is_emptied = update.content.is_array() && update.content.is_empty();
            if is_emptied
                && tracked.output == Source::Content
                && matches!(outcome.reply, Reply::Nothing)
            {
                outcome.reply = Reply::Output("".into());
            }
        }
        if self.extras.is_image {
            outcome.reply = Reply::Image("image".to_owned());
        } else if tracked.output == Source::Direct {
            outcome.reply = Reply::Nothing;
        }
        outcome
    }

    fn details(&self, tracked: &mut Tracked, outcome: &mut Outcome, cx: &Context) {
        let (details, tool) = (self.extras.details, &tracked.tool);
        if details.exists()
            && self.quirks.read_details(outcome, details, tool.shape, &tool.file, cx)
        {
            tracked.output = Source::Direct;
        }
        if !outcome.diffs.is_empty() {
            tracked.diff = Quality::Numbered;
        }
    }

    /// Version 1 has only `failed` for a call that was refused or stopped.
    fn correct(&self, tracked: &Tracked, outcome: &mut Outcome) {
        if outcome.is(Status::Failed) {
            outcome.status = tracked.stopped.or(outcome.status);
        }
        let was_killed = outcome.exit_code.is_none_or(|code| !(1..128).contains(&code));
        match outcome.status {
            Some(Status::Failed | Status::Rejected)
                if self.turn == Turn::Cancelling && was_killed =>
            {
                outcome.status = Some(Status::Cancelled);
            }
            Some(Status::Succeeded)
                if self.turn == Turn::Cancelling && !tracked.signal.is_empty() =>
            {
                outcome.status = Some(Status::Cancelled)
            }
            Some(Status::Failed) if self.extras.was_refused => {
                outcome.status = Some(Status::Rejected)
            }
            _ => self.quirks.correct(outcome, self.update, self.turn != Turn::Idle),
        }
    }
}

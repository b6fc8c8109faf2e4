//! The status and the output in one update of a call.

use toolfold_core::{Call, Status};

use super::{
    call_update::{CallUpdate, TerminalText, TextUse},
    content::{self, Quality, RawOutput},
    tracked::{CallPhase, Occasion, OutputSource, Tracked, TurnPhase},
    wire::Terminal,
};
use crate::decode::{
    context::Context,
    markup,
    tool::{
        outcome::{Outcome, Reply},
        shape::Shape,
    },
};

impl CallUpdate<'_> {
    pub(super) fn progress(&self, tracked: &mut Tracked, cx: &Context) -> Call {
        let status = match self.status {
            _ if self.occasion == Occasion::Permission => Some(Status::Waiting),
            // Only the user's answer ends the wait.
            Some(Status::Running) if tracked.phase != CallPhase::Open => None,
            status => status,
        };
        let ending = status.filter(|status| !matches!(status, Status::Waiting | Status::Running));
        let raw: RawOutput = self.sent.raw_output.parse();
        tracked.note_exit(&Terminal {
            exit_code: raw.exit_code,
            signal: raw.signal,
            ..Terminal::default()
        });
        let has_exited = tracked.note_exit(&self.exit);

        let call = match &self.terminal {
            Some(TerminalText::Whole(text)) => tracked.with_terminal(tracked.update(), text),
            Some(TerminalText::More(text)) if !text.is_empty() => {
                tracked.with_more(tracked.update(), text.to_string())
            }
            _ => tracked.update(),
        };
        let mut outcome = self.content(tracked, ending, cx);
        if ending.is_none() {
            outcome.status = status;
        }
        self.details(tracked, &mut outcome, cx);
        if !matches!(outcome.reply, Reply::Nothing) && tracked.output == OutputSource::None {
            tracked.output = OutputSource::Content;
        }
        if ending.is_none() && tracked.phase != CallPhase::Ended {
            if status == Some(Status::Waiting) {
                tracked.phase = CallPhase::Asking;
            }
            tracked.has_complaint |= outcome.has_complaint;
            return tracked.tool.end(call, outcome);
        }
        if ending.is_none() && has_exited {
            outcome.status = Some(Status::Succeeded);
        }
        tracked.phase = CallPhase::Ended;
        outcome.exit_code = outcome.exit_code.or(tracked.exit_code);
        outcome.lacks_exit_code |= self.may_hide_failure && tracked.tool.shape == Shape::Shell;
        self.correct(tracked, &mut outcome);
        tracked.end(call, outcome)
    }

    /// What the content says, or `rawOutput` for want of any.
    fn content(&self, tracked: &Tracked, ending: Option<Status>, cx: &Context) -> Outcome {
        let (update, tool) = (self.sent, &tracked.tool);
        let describes = self.text_use == TextUse::DescriptionFirst
            && (tool.shape != Shape::Other || self.occasion != Occasion::Permission);
        let is_output = ending.is_some() || tracked.phase == CallPhase::Ended || !describes;
        let mut outcome = Outcome::default();
        if is_output && self.text_use != TextUse::Note {
            let has_text = !markup::blocks(update.content).is_empty();
            let (raw, stderr) =
                if has_text { Default::default() } else { content::raw_text(self.raw_output) };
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
                && tracked.output == OutputSource::Content
                && matches!(outcome.reply, Reply::Nothing)
            {
                outcome.reply = Reply::Output("".into());
            }
        }
        if tracked.output == OutputSource::Direct {
            outcome.reply = Reply::Nothing;
        }
        outcome
    }

    fn details(&self, tracked: &mut Tracked, outcome: &mut Outcome, cx: &Context) {
        let Some(details) = &self.details else { return };
        (details.read)(outcome, details.json, tracked.tool.shape, &tracked.tool.file, cx);
        if details.is_final && !matches!(outcome.reply, Reply::Nothing) {
            tracked.output = OutputSource::Direct;
        }
        if !self.diffs.is_empty() {
            outcome.diffs.clone_from(&self.diffs);
        }
        if !outcome.diffs.is_empty() {
            tracked.diff = Quality::Numbered;
        }
    }

    /// Version 1 has only `failed` for a call that was refused or stopped.
    fn correct(&self, tracked: &Tracked, outcome: &mut Outcome) {
        if outcome.is(Status::Failed) {
            outcome.status = Some(self.failure);
        }
        let was_killed = outcome.exit_code.is_none_or(|code| !(1..128).contains(&code));
        let was_stopped = match outcome.status {
            Some(Status::Failed | Status::Rejected) => was_killed,
            Some(Status::Succeeded) => !tracked.signal.is_empty(),
            _ => false,
        };
        if was_stopped && self.turn == TurnPhase::Cancelling {
            outcome.status = Some(Status::Cancelled);
        }
    }
}

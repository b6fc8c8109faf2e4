//! What an export as data needs to know of a call, beyond what [`CallView`] promises.

use std::time::{Duration, SystemTime};

use crate::{
    Block, CallView, Diff,
    digest::{numbered, report::LineCounts},
    model::{call::Timing, diff::Sign},
    rules::fold,
    text::mask::Mask,
};

/// The facts of one call.
#[derive(Debug)]
pub struct Facts<'a> {
    /// When it began.
    pub started: Option<SystemTime>,
    /// How long it took.
    pub duration: Option<Duration>,
    /// Whether it continues a call of an earlier block.
    pub is_continuation: bool,
    /// The changes that did happen. Each has its counts and masked hunks, if it has lines.
    pub changes: Vec<(&'a Diff, Option<(LineCounts, String)>)>,
    /// The conversation of its subagent, with a block for each message.
    pub subagent: Vec<Block>,
}

impl<'a> Facts<'a> {
    /// Compares or parses the call's diffs.
    pub fn of(view: CallView<'a>, mask: &mut dyn Mask) -> Self {
        let call = view.0;
        let change = |diff: &'a Diff| {
            let lines = diff.lines();
            let (added, removed) = (lines.count(Sign::Added), lines.count(Sign::Removed));
            let mut text = || lines.masked(mask).hunks().map(|hunk| format!("{hunk:#}")).collect();
            (diff, (!lines.lines.is_empty()).then(|| (LineCounts { added, removed }, text())))
        };
        let mut subagent = view.subagent();
        subagent.dedup_by(|next, block| numbered::join(block, next));
        Self {
            started: call.times.stamp,
            duration: call
                .times
                .duration
                .filter(|time| call.times.stamp.is_some() || !time.is_zero()),
            is_continuation: call.context.timing == Timing::Late,
            changes: call
                .outcome
                .diffs
                .iter()
                .filter(|_| fold::shows_changes(call))
                .map(change)
                .collect(),
            subagent,
        }
    }
}

/// Whether the user ran the call.
pub fn is_by_user(call: CallView) -> bool {
    call.0.request.by_user
}

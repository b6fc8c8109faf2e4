//! R3 to R8: which calls of a group fold, and which results show.

use std::sync::Arc;

use crate::{
    Call, Category, Diff, Landmark, Status,
    model::call::{CallReply, Timing},
    rules::summary,
};

/// A group, sorted into what is drawn, from top to bottom.
#[derive(Clone, Debug, Default)]
pub(crate) struct Arrangement {
    /// The calls that the summary row stands for.
    pub folded: Vec<Arc<Call>>,
    pub badge: Option<String>,
    /// The calls that get a row each, in call order.
    pub single: Vec<Arc<Call>>,
}

pub(crate) fn arrange(calls: &[Arc<Call>]) -> Arrangement {
    // R8: every path gets the badge.
    let badge = summary::badge(calls);
    // R7: memory alone is the badge alone.
    if calls.iter().all(|call| {
        call.request.memory && call.state() == Status::Succeeded && call.conversation.is_none()
    }) {
        return Arrangement { badge, ..Arrangement::default() };
    }
    // R6: no summary row at all.
    if calls.iter().any(|call| forces_expansion(call)) {
        return Arrangement { folded: Vec::new(), badge, single: calls.to_vec() };
    }
    // R3: partition.
    let (folded, single) = calls.iter().cloned().partition(|call| joins_summary(call));
    Arrangement { folded, badge, single }
}

/// R6.
fn forces_expansion(call: &Call) -> bool {
    let finished_subagent = call.kind() == Category::Agent
        && matches!(call.state(), Status::Succeeded | Status::Failed);
    matches!(call.state(), Status::Waiting | Status::Failed)
        || call.request.by_user
        || call.is_focused()
        || finished_subagent
}

/// R3, with the exceptions of R4: a stopped call and an image leave the summary.
fn joins_summary(call: &Call) -> bool {
    call.folds()
        && call.state().is_untroubled()
        && call.context.timing == Timing::InPlace
        && gave_text(call)
}

/// R4. What a folding call prints while it runs is hidden too, since it is about to be.
pub(crate) fn hides_result(call: &Call) -> bool {
    call.folds()
        && call.state().is_untroubled()
        && gave_text(call)
        && !call.request.by_user
        && !call.is_focused()
}

/// R6: a row that is headed `Shell` and hides its result must say so, or it would pass for a
/// command that printed nothing.
pub(crate) fn says_result_is_hidden(call: &Call) -> bool {
    let named_shell = call.request.name.as_deref().map(Category::of) == Some(Category::Command);
    hides_result(call) && (named_shell || call.kind() == Category::Command)
}

/// A change that did not happen is not drawn as if it had.
pub(crate) fn shows_changes(call: &Call) -> bool {
    let went_wrong = call.state().is_stopped() || call.state() == Status::Failed;
    !went_wrong || !call.changes().is_empty()
}

pub(crate) fn shown_diffs(call: &Call) -> &[Diff] {
    if shows_changes(call) { &call.outcome.diffs } else { &[] }
}

/// An edit's result only confirms its diffs, while a command's output says something else.
pub(crate) fn diffs_replace_result(call: &Call) -> bool {
    !call.outcome.diffs.is_empty() && shows_changes(call) && call.kind() != Category::Command
}

/// The calls of a subagent that deserve a row: what it gathered is only counted. While it runs,
/// those are its open calls and the urgent ones.
pub(crate) fn actions(subagent: &Call) -> impl Iterator<Item = &Call> {
    subagent.children().map(Arc::as_ref).filter(|call| {
        // A call in the background already has a row that says so.
        let is_repeat = call.context.timing == Timing::Late
            && call.state() == Status::Background
            && call.conversation.is_none();
        let is_current = subagent.state().is_final() || call.state().is_open();
        !call.context.is_drawn_apart
            && !is_repeat
            && (is_urgent(call) || (is_current && !joins_summary(call)))
    })
}

/// Whether one of a subagent's actions is in view however little room there is.
pub(crate) fn is_urgent(action: &Call) -> bool {
    Landmark::Failure.is_in(action) || action.holds_waiting()
}

/// Whether the call was to read and nothing else, however it ended. One that turned out to hide a
/// failure no longer folds, but is the only kind of command that has targets.
pub(crate) fn was_to_read(call: &Call) -> bool {
    let has_folded = call.kind() == Category::Command && !call.request.targets.is_empty();
    !call.request.by_user && (call.folds() || has_folded)
}

fn gave_text(call: &Call) -> bool {
    call.outcome.diffs.is_empty()
        && call.conversation.is_none()
        && !matches!(call.outcome.reply, Some(CallReply::Image(_) | CallReply::Plan(_)))
}

/// Whether a response only gathers and nothing in it went wrong, so that it joins its like.
pub(crate) fn only_gathers(response: &[Arc<Call>]) -> bool {
    response.iter().all(|call| {
        let well = call.state().is_open() || call.state().is_untroubled();
        call.folds() && well && !call.request.by_user
    })
}

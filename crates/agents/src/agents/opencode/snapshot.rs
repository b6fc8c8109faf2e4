//! What a turn changed, which an export keeps with the user's message.

use toolfold_core::{
    Diff, Event,
    internal::{Basis, Fidelity},
};

use crate::{
    decode::context::Context,
    json::{Json, wire},
};

wire! {
    struct SnapshotSummary {
        diffs: Json<'a>,
    }

    struct FileDiff {
        file: Json<'a>,
        status: Json<'a>,
        patch: Json<'a>,
        /// Older versions have these in place of the patch.
        before: Json<'a>,
        after: Json<'a>,
    }
}

/// The root of the worktree, to which the snapshots' paths are relative, with its last separator.
/// `inside` is the way from there to the conversation's `directory`.
pub fn root(directory: &str, inside: &str) -> String {
    match directory.strip_suffix(inside) {
        Some(root) if !inside.is_empty() => root.to_owned(),
        _ => String::new(),
    }
}

pub fn event(summary: Json, root: &str, cx: &Context) -> Event {
    let diff = |file: &FileDiff| {
        let path = format!("{root}{}", file.file.text());
        // A patch that Git has written holds only hunks.
        let diff = if file.patch.head().starts_with("diff --git ") {
            Diff::patch(path, cx.text_body(file.patch))
        } else if !file.patch.is_empty() {
            let basis = Basis { fidelity: Fidelity::WholeFile, ..Basis::default() };
            basis.under(Diff::patch(path, cx.text_body(file.patch)))
        } else if !(file.before.is_empty() && file.after.is_empty()) {
            Diff::between(path, cx.text_body(file.before), cx.text_body(file.after))
        } else {
            Diff::patch(path, "")
        };
        match &*file.status.text() {
            "added" => diff.created(),
            "deleted" => diff.deleted(),
            _ => diff,
        }
    };
    Event::Snapshot(summary.parse::<SnapshotSummary>().diffs.list().iter().map(diff).collect())
}

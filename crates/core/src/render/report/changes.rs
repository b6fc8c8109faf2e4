//! The net change as blocks, so that it is drawn like any other diff.

use std::sync::Arc;

use super::{LinkTarget, ReportPart};
use crate::{
    Block, Call, Category, Diff, Layout, Status,
    digest::report::{ChangeKind, ChangedFile, PatchObstacle, Report},
    model::{block::Content, diff::FileStatus},
};

const UNSEEN: &str = "Commands can change files unseen: this holds only what the log records";

impl Report {
    /// One diff for each file, or its edits one after another. Draw them with no limit on rows.
    pub fn changes(&self) -> Vec<ReportPart> {
        let mut parts = Vec::new();
        for (at, file) in self.files.iter().enumerate() {
            for (index, content) in file.contents().into_iter().enumerate() {
                let block = Block { content, gap: index == 0 && at > 0 };
                parts.push(ReportPart { block, target: Some(LinkTarget::File(at)) });
            }
        }
        self.add_closing_notice(&mut parts);
        parts
    }

    /// One row for each file, and their sum.
    pub fn change_counts(&self, layout: &Layout) -> Vec<ReportPart> {
        let files = self.files.iter().enumerate();
        let mut parts: Vec<ReportPart> = files
            .map(|(at, file)| ReportPart::line(file.line(layout), Some(LinkTarget::File(at))))
            .collect();
        if !parts.is_empty() {
            parts.push(ReportPart::line(self.files_heading(layout), None));
        }
        self.add_closing_notice(&mut parts);
        parts
    }

    /// What a reader of the net change must know of it as a whole.
    pub fn caveat(&self) -> Option<&'static str> {
        match (self.files.is_empty(), self.ran_commands) {
            (true, true) => {
                Some("The log records no net change, but commands can change files unseen")
            }
            (true, false) => Some("The log records no net change"),
            (false, ran_commands) => ran_commands.then_some(UNSEEN),
        }
    }

    fn add_closing_notice(&self, parts: &mut Vec<ReportPart>) {
        if let Some(caveat) = self.caveat() {
            let block =
                Block { content: Content::Notice(caveat.to_owned()), gap: !parts.is_empty() };
            parts.push(ReportPart { block, target: None });
        }
    }
}

impl ChangedFile {
    pub(crate) fn contents(&self) -> Vec<Content> {
        let group = |name: &str, diff: Diff, reason: &str| {
            let call = Call::new("").name(name).category(Category::Edit).status(Status::Succeeded);
            Content::Group(vec![Arc::new(call.diff(diff).reason(reason))])
        };
        let hunks = match &self.hunks {
            Ok(hunks) => hunks,
            Err(obstacle) => {
                let notice =
                    Content::Notice(format!("No net change for {}: {obstacle}", self.path));
                let edits = self.edits.iter().enumerate().map(|(at, edit)| {
                    let mut edit = edit.clone();
                    edit.path = self.first_path().to_owned();
                    if *obstacle == PatchObstacle::OldText && edit.is_created() {
                        edit.status = FileStatus::Changed;
                    }
                    group("Edit", edit, &format!("{} of {}", at + 1, self.edits.len()))
                });
                return [notice].into_iter().chain(edits).collect();
            }
        };
        let diff = Diff::patch(self.first_path(), hunks.as_str());
        let (name, diff) = match self.kind {
            ChangeKind::Changed => ("Changed", diff),
            ChangeKind::Created => ("Created", diff),
            ChangeKind::Deleted => ("Deleted", diff),
            ChangeKind::Moved(_) => ("Moved", diff.renamed(&self.path)),
        };
        let between = "includes what something else changed between two edits";
        vec![group(name, diff, if self.changed_between { between } else { "" })]
    }
}

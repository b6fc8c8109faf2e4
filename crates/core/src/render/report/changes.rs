//! The net change as blocks, so that it is drawn like any other diff.

use std::sync::Arc;

use super::{LinkTarget, ReportPart};
use crate::{
    Block, Call, Category, Diff, Layout, Status,
    digest::report::{ChangeKind, ChangedFile, PatchObstacle, Report, Unseen, UnseenKind},
    model::{block::Content, diff::FileStatus},
};

const UNSEEN: &str = "Commands can change files unseen: this holds only what the log records";

impl Report {
    /// One diff for each file, or its edits one after another. Draw them with no limit on rows.
    pub fn changes(&self) -> Vec<ReportPart> {
        let mut parts = Vec::new();
        for (at, file) in self.net_files() {
            for (index, content) in file.contents().into_iter().enumerate() {
                let block = Block::alone(content, index == 0 && at > 0);
                parts.push(ReportPart { block, target: Some(LinkTarget::File(at)) });
            }
        }
        self.add_closing_notices(&mut parts);
        parts
    }

    /// One row for each file, and their sum.
    pub fn change_counts(&self, layout: &Layout) -> Vec<ReportPart> {
        let files = self.net_files();
        let mut parts: Vec<ReportPart> = files
            .map(|(at, file)| ReportPart::line(file.line(layout), Some(LinkTarget::File(at))))
            .collect();
        if !parts.is_empty() {
            parts.push(ReportPart::line(self.files_heading(layout), None));
        }
        self.add_closing_notices(&mut parts);
        parts
    }

    /// The files that are not set aside, with their indices.
    pub fn net_files(&self) -> impl Iterator<Item = (usize, &ChangedFile)> {
        self.files.iter().enumerate().filter(|(_, file)| !file.is_aside)
    }

    /// The edits that the log tells of and does not hold. Commands are not among them.
    pub fn gaps(&self) -> impl Iterator<Item = &Unseen> {
        self.unseen.iter().filter(|unseen| unseen.kind != UnseenKind::Command)
    }

    /// Whether the patch holds every edit that the log shows, but for files that are set aside.
    pub fn is_patch_whole(&self) -> bool {
        let is_in_patch = |(_, file): (_, &ChangedFile)| file.hunks.is_ok() && !file.is_outside;
        self.net_files().all(is_in_patch) && self.gaps().next().is_none()
    }

    /// That there is no net change, or that commands may have changed more.
    pub fn caveat(&self) -> Option<&'static str> {
        let has_change = self.is_narrowed || self.net_files().next().is_some();
        match (has_change, self.ran_commands) {
            (false, true) => {
                Some("The log records no net change, but commands can change files unseen")
            }
            (false, false) => Some("The log records no net change"),
            (true, ran_commands) => ran_commands.then_some(UNSEEN),
        }
    }

    /// All that a reader must know of the net change as a whole, if no summary stands beside it.
    pub fn caveats(&self) -> Vec<String> {
        let aside = match self.files.iter().filter(|file| file.is_aside).count() {
            0 => None,
            1 => Some("Set aside: 1 plan, memory or temporary file".to_owned()),
            count => Some(format!("Set aside: {count} plans, memories or temporary files")),
        };
        let gaps = self.gaps().map(|gap| gap.text.clone());
        gaps.chain(aside).chain(self.caveat().map(String::from)).collect()
    }

    fn add_closing_notices(&self, parts: &mut Vec<ReportPart>) {
        for (at, caveat) in self.caveats().into_iter().enumerate() {
            let block = Block::alone(Content::Notice(caveat), at == 0 && !parts.is_empty());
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
                let notice = Content::Notice(format!("Cannot rebuild {}: {obstacle}", self.path));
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

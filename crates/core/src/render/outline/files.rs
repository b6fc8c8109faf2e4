//! The nodes of what became of a file.

use super::{Anchor, Heading, Listing, Node, Outliner, summary::follow};
use crate::{
    Diff, Row, Style,
    digest::report::{ChangeKind, ChangedFile, PatchObstacle, Report},
    render::diff,
};

/// Each edit already stands in its turn. So many are drawn again, for files without a net change.
pub(super) const MOST_REPEATED_EDITS: usize = 1000;

/// A file's net change, or else its edits.
#[derive(Debug)]
pub struct FileOutline {
    /// Its path and counts.
    pub heading: Heading,
    /// Never empty.
    pub nodes: Vec<Node>,
    /// Where it was last edited.
    pub last_edit: Option<Anchor>,
}

impl Outliner<'_> {
    /// The report's file with this index. The report must have kept its blocks and its edits.
    pub fn file(&mut self, report: &Report, at: usize) -> FileOutline {
        let file = &report.files[at];
        let nodes = match &file.hunks {
            // What something else wrote into the file is no more the agent's than what it only read.
            Ok(_) if file.changed_between => self.edits(file, PatchObstacle::Continuity),
            Ok(hunks) => vec![self.net_change(file, hunks)],
            Err(obstacle) => self.edits(file, *obstacle),
        };
        FileOutline {
            heading: self.entry(report, (file.line(&self.endless), None)).0,
            nodes,
            last_edit: file.link.as_ref().and_then(|link| follow(report, link)),
        }
    }

    fn net_change(&mut self, file: &ChangedFile, hunks: &str) -> Node {
        let lines = Diff::patch(file.first_path(), hunks).lines().near_changes().masked(self.mask);
        let layout = match file.kind {
            ChangeKind::Moved(_) if lines.lines.is_empty() => return remark("It was only moved."),
            _ if lines.lines.is_empty() => return remark("It is empty."),
            ChangeKind::Deleted => self.endless.clone().syntax(false),
            _ => self.layout_for_code(lines.lines.len()),
        };
        Node::Listing(Listing::of_diff(&layout, &lines, &file.path))
    }

    fn edits(&mut self, file: &ChangedFile, obstacle: PatchObstacle) -> Vec<Node> {
        let count = file.edits.len();
        let shown = count.min(self.repeated_edits);
        self.repeated_edits -= shown;
        // They have syntax colours in their turns, and those are most of a page's cost.
        let layout = self.endless.clone().syntax(false);
        let mut nodes = Vec::new();
        for (at, edit) in file.edits[..shown].iter().enumerate() {
            let all = edit.lines();
            let near = all.near_changes();
            // A write whose old text is not known has all of its lines as unchanged ones.
            let is_all_written = near.lines.is_empty() && obstacle == PatchObstacle::OldText;
            let lines = if is_all_written { all.as_ref() } else { &near }.masked(self.mask);
            if lines.lines.is_empty() {
                continue;
            }
            if count > 1 {
                let subject = format!("Edit {} of {count}", at + 1);
                let counts = (!is_all_written).then(|| diff::counts(&layout, lines.counts()));
                let notes = Vec::from_iter(counts);
                nodes.push(Node::File(Heading { subject, notes, ..Heading::default() }));
            }
            nodes.push(Node::Listing(Listing::of_diff(&layout, &lines, &file.path)));
        }
        let start = match (nodes.is_empty(), count) {
            (true, _) => "Its change cannot be rebuilt",
            (false, 1) => "This is its edit, not a net change",
            (false, _) => "These are its edits, not a net change",
        };
        nodes.insert(0, remark(&format!("{start}: {obstacle}.")));
        if shown < count {
            nodes.push(remark(&format!(
                "Of its {count} edits, {} stand only in their turns.",
                count - shown
            )));
        }
        nodes
    }
}

fn remark(words: &str) -> Node {
    Node::Remark(vec![Row::styled(words, Style::DIM)])
}

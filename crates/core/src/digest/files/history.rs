//! Follows one file through its edits, and keeps only what its net change needs.

use std::sync::Arc;

use super::{hunks, indentation, sparse::Sparse, unified::Unified};
use crate::{
    Body, Diff,
    digest::report::PatchObstacle,
    model::diff::{
        Basis, Fidelity, FileStatus, Hunk, HunkLine, LineCounts, Patch, Replacement, Sign,
    },
    text::lines::with_ends,
};

/// A file's text, or `None` if there is no such file.
type Contents = Option<Arc<String>>;

#[derive(Clone, Debug, Default)]
enum PresentText {
    #[default]
    Untouched,
    /// Only if the original is known too.
    Whole(Contents),
    /// The same for a file that exists, in the form in which hunks are quick to apply.
    Lines(Sparse),
    Hunks(Sparse),
    /// With the sum of the edits' lines, if each of them is known.
    Lost(PatchObstacle, Option<LineCounts>),
}

#[derive(Clone, Debug, Default)]
pub(super) struct FileHistory {
    original: Option<Contents>,
    present: PresentText,
    /// Whether an edit found the file other than the one before had left it.
    pub changed_between: bool,
}

/// What the log showed of a file before it was edited.
pub(super) struct EarlierReads<'a> {
    pub was_read: bool,
    /// All of it, since its last edit.
    pub whole: Option<Body>,
    /// Exact parts of it.
    pub excerpts: &'a [Body],
}

pub(super) struct NetChange {
    pub existed: bool,
    pub exists: bool,
    pub unified: Unified,
}

impl FileHistory {
    pub fn apply(&mut self, diff: &Diff, seen: &EarlierReads) {
        if let Err(obstacle) = self.follow(diff, seen) {
            let lines = diff.lines();
            let is_known = !lines.lines.is_empty() && obstacle != PatchObstacle::OldText;
            self.lose(obstacle, is_known.then(|| lines.counts()));
        }
    }

    /// Gives up on the file, until an edit shows the whole of it again.
    pub fn lose(&mut self, obstacle: PatchObstacle, lines: Option<LineCounts>) {
        let (obstacle, so_far) = match (&self.present, self.compare()) {
            (PresentText::Lost(first, lines), _) => (*first, *lines),
            (_, net) => (obstacle, Some(net.map(|net| net.unified.counts).unwrap_or_default())),
        };
        let sum = so_far.zip(lines).map(|(so_far, lines)| so_far.plus(lines));
        self.changed_between |= obstacle == PatchObstacle::Continuity;
        self.present = PresentText::Lost(obstacle, sum);
    }

    /// Whether the file was made and deleted again, so that its path is free.
    pub fn never_was(&self) -> bool {
        matches!((&self.original, &self.present), (Some(None), PresentText::Whole(None)))
    }

    /// Whether the last edit deleted it.
    pub fn is_gone(&self) -> bool {
        matches!(self.present, PresentText::Whole(None))
    }

    pub fn net(&self) -> Result<NetChange, (PatchObstacle, Option<LineCounts>)> {
        match (&self.present, self.compare()) {
            (PresentText::Lost(obstacle, lines), _) => Err((*obstacle, *lines)),
            (_, None) => Ok(NetChange { existed: true, exists: true, unified: Unified::default() }),
            (_, Some(net)) if net.unified.text.contains('\0') => Err((PatchObstacle::Binary, None)),
            (_, Some(net)) if net.unified.lacks_context => {
                Err((PatchObstacle::Context, Some(net.unified.counts)))
            }
            (_, Some(net)) => Ok(net),
        }
    }

    fn compare(&self) -> Option<NetChange> {
        let between = |old: &Contents, new: Option<&String>| {
            let [before, after] = [old.as_deref(), new].map(|text| text.map_or("", |text| text));
            let unified = Unified::between(before, after);
            NetChange { existed: old.is_some(), exists: new.is_some(), unified }
        };
        match (&self.original, &self.present) {
            (Some(old), PresentText::Whole(new)) => Some(between(old, new.as_deref())),
            (Some(old), PresentText::Lines(file)) => Some(between(old, Some(&file.present_text()))),
            (_, PresentText::Hunks(file)) => {
                Some(NetChange { existed: true, exists: true, unified: file.net() })
            }
            _ => None,
        }
    }

    fn follow(&mut self, diff: &Diff, seen: &EarlierReads) -> Result<(), PatchObstacle> {
        if diff.is_binary() {
            return Err(PatchObstacle::Binary);
        }
        let basis = diff.basis();
        let text = diff.patch_text().map(Body::text).unwrap_or_default();
        let patch = Patch::parse(&text);
        let is_cut = patch.is_damaged || basis.fidelity == Fidelity::Unusable;
        let hunks = if is_cut { Vec::new() } else { patch.hunks };
        let [before, after] = whole_texts(diff, &basis, &hunks);

        // Only a whole new text needs the earlier read, whose line endings may have been changed.
        let needs_read = after.is_some() && self.original.is_none();
        let read = if needs_read { seen.whole.as_ref() } else { None };
        let before = if diff.is_created() { None } else { before };
        let before = before.or_else(|| read.map(Body::load));

        let is_first = matches!(self.present, PresentText::Untouched);
        match before {
            // Some agents call every whole file that they write new.
            _ if diff.is_created() && read.is_none() && (seen.was_read || !is_first) => {}
            _ if diff.is_created() && read.is_none() => self.observe(None),
            Some(text) => self.observe(Some(text)),
            None => {}
        }
        if diff.is_deleted() {
            return self.set(None);
        }
        let is_idle = |replacement: &Replacement| replacement.old.text() == replacement.new.text();
        match after {
            None if hunks.is_empty() && basis.replacement.as_ref().is_some_and(is_idle) => Ok(()),
            Some(text) if self.original.is_some() || diff.is_created() || hunks.is_empty() => {
                self.set(Some(text))
            }
            None if basis.replacement.is_none() && hunks.is_empty() => match diff.status {
                _ if is_cut => Err(PatchObstacle::Cut),
                FileStatus::Renamed(_) => Ok(()),
                _ => Err(PatchObstacle::Lines),
            },
            _ => self
                .edit(&basis, hunks, seen)
                .map_err(|lack| if is_cut { PatchObstacle::Cut } else { lack }),
        }
    }

    /// Takes in the whole file as an edit found it.
    fn observe(&mut self, found: Contents) {
        match &self.present {
            PresentText::Untouched => self.original = Some(found.clone()),
            PresentText::Whole(expected) => self.changed_between |= *expected != found,
            PresentText::Lines(file) => {
                self.changed_between |= found.as_deref() != Some(&file.present_text());
            }
            PresentText::Hunks(file) => match found.as_ref().and_then(|text| file.original(text)) {
                Some(original) => self.original = Some(Some(Arc::new(original))),
                None => self.lose(PatchObstacle::Continuity, Some(LineCounts::default())),
            },
            PresentText::Lost(..) => {}
        }
        if self.original.is_some() {
            self.present = PresentText::Whole(found);
        }
    }

    fn set(&mut self, contents: Contents) -> Result<(), PatchObstacle> {
        self.original.as_ref().ok_or(PatchObstacle::OldText)?;
        self.present = PresentText::Whole(contents);
        Ok(())
    }

    /// A change to a part of the file.
    fn edit(
        &mut self,
        basis: &Basis,
        mut hunks: Vec<Hunk>,
        seen: &EarlierReads,
    ) -> Result<(), PatchObstacle> {
        let is_numbered = !hunks.is_empty() && hunks.iter().all(|hunk| hunk.start().is_some());
        // An edit that brings the whole file costs that much anyway.
        if is_numbered && basis.before.is_none() && self.edit_lines(basis, &hunks).is_some() {
            return Ok(());
        }
        let mut untouched = Sparse::default();
        let file = match &mut self.present {
            PresentText::Lost(obstacle, _) => return Err(*obstacle),
            PresentText::Whole(None) => return Err(PatchObstacle::Continuity),
            PresentText::Whole(Some(text)) => {
                let edited = edit_whole(text, basis, hunks)?;
                return self.set(Some(Arc::new(edited)));
            }
            PresentText::Lines(file) => {
                let edited = edit_whole(&file.present_text(), basis, hunks)?;
                return self.set(Some(Arc::new(edited)));
            }
            _ if !is_numbered => return Err(PatchObstacle::Place),
            PresentText::Untouched => &mut untouched,
            PresentText::Hunks(file) => file,
        };
        if basis.fidelity != Fidelity::Exact {
            let excerpts: Vec<_> = seen.excerpts.iter().map(Body::text).collect();
            let mut known = file.lines_like(&hunks);
            known.extend(excerpts.iter().map(|text| &**text));
            restore(&mut hunks, basis, &known)?;
        }
        file.follow(&hunks).ok_or(PatchObstacle::Continuity)?;
        if let PresentText::Untouched = self.present {
            self.present = PresentText::Hunks(untouched);
        }
        Ok(())
    }

    /// Edits a file of which all is known, and looks only at the lines around the hunks.
    fn edit_lines(&mut self, basis: &Basis, hunks: &[Hunk]) -> Option<()> {
        if let PresentText::Whole(Some(text)) = &self.present {
            self.present = PresentText::Lines(Sparse::of(text));
        }
        let PresentText::Lines(file) = &mut self.present else { return None };
        if basis.fidelity == Fidelity::Exact && basis.replacement.is_none() {
            return file.apply(hunks);
        }
        // The replaced text can reach beyond the hunks' context.
        let replaced = basis.replacement.as_ref().map(|replacement| replacement.old.text());
        let margin = replaced.map_or(0, |old| with_ends(&old).count()) + 1;
        let (first, last) = (hunks.first()?, hunks.last()?);
        let start = first.start()?.saturating_sub(margin);
        let old = file.text_of(start..last.start()? + last.old_side().count() + margin);
        let mut shifted = hunks.to_vec();
        for hunk in &mut shifted {
            hunk.starts = Some([hunk.start()?.checked_sub(start)?; 2]);
        }
        let new = edit_whole(&old, basis, shifted).ok()?;
        let removed = with_ends(&old).map(|line| HunkLine::of_file(Sign::Removed, line));
        let added = with_ends(&new).map(|line| HunkLine::of_file(Sign::Added, line));
        file.apply(&[Hunk { starts: Some([start; 2]), lines: removed.chain(added).collect() }])
    }
}

/// The whole file before and after, as far as the change holds them.
fn whole_texts(diff: &Diff, basis: &Basis, hunks: &[Hunk]) -> [Option<Arc<String>>; 2] {
    let is_whole = match basis.fidelity {
        Fidelity::Exact => diff.is_created() || diff.is_deleted(),
        fidelity => fidelity == Fidelity::WholeFile,
    };
    let only = match hunks {
        [hunk] if is_whole && hunk.start() == Some(0) => Some(hunk),
        _ => None,
    };
    let old = || only.map(|hunk| hunk.old_side().map(HunkLine::with_newline).collect::<String>());
    let new = || only.map(|hunk| hunk.new_side().map(HunkLine::with_newline).collect::<String>());
    [
        basis.before.as_ref().map(Body::load).or_else(|| old().map(Arc::new)),
        basis.after.as_ref().map(Body::load).or_else(|| new().map(Arc::new)),
    ]
}

fn restore(hunks: &mut [Hunk], basis: &Basis, known: &[&str]) -> Result<(), PatchObstacle> {
    let [old, new] = match (&basis.replacement, &basis.after) {
        (Some(replacement), _) => [replacement.old.text(), replacement.new.text()],
        (None, after) => ["".into(), after.as_ref().map(Body::text).unwrap_or_default()],
    };
    indentation::restore(hunks, basis.fidelity, known, [&old, &new])
        .ok_or(PatchObstacle::Indentation)
}

/// Tools bend a replacement in small ways, such as by taking the newline with a deleted line. So
/// it counts only if the patch agrees, and otherwise the patch does.
fn edit_whole(text: &str, basis: &Basis, mut hunks: Vec<Hunk>) -> Result<String, PatchObstacle> {
    let replaced = basis.replacement.as_ref().and_then(|replacement| replace(text, replacement));
    if let Some(edited) = replaced.filter(|edited| hunks::lead_to(&hunks, edited)) {
        return Ok(edited);
    }
    if hunks.is_empty() {
        return Err(PatchObstacle::Place);
    }
    restore(&mut hunks, basis, &[text])?;
    hunks::place(&mut hunks, text).ok_or(PatchObstacle::Place)?;
    Sparse::patched(text, &hunks).ok_or(PatchObstacle::Continuity)
}

fn replace(text: &str, replacement: &Replacement) -> Option<String> {
    let (mut old, mut new) = (replacement.old.text(), replacement.new.text());
    if old.is_empty() {
        return text.is_empty().then(|| new.into_owned());
    }
    // Tools keep a file's line endings, whichever the model wrote.
    let is_crlf = |text: &str| {
        text.split_inclusive('\n').all(|line| !line.ends_with('\n') || line.ends_with("\r\n"))
    };
    if text.contains('\r') && is_crlf(text) && !old.contains('\r') && !new.contains('\r') {
        (old, new) = (old.replace('\n', "\r\n").into(), new.replace('\n', "\r\n").into());
    }
    let mut places = memchr::memmem::find_iter(text.as_bytes(), old.as_bytes());
    let first = places.next()?;
    match places.next() {
        None => Some([&text[..first], &new, &text[first + old.len()..]].concat()),
        Some(_) => replacement.everywhere.then(|| text.replace(&*old, &new)),
    }
}

//! The page of changes: the net change, or Git's diff under review.

mod keys;
mod sidebar;

use std::path::{Component, Path, PathBuf};

use toolfold_core::{
    Conversation, Layout,
    internal::{Archive, ChangePage, DiffBase, Loading, Maker, Paging, Report, Spot, TracedHunk},
};

use super::{
    Pager,
    reports::{PageBody, ShownReport, scoped},
};

/// A page of changes, and where the reader is in it.
pub struct Changes {
    page: ChangePage,
    title: String,
    /// Where its files may lie on this machine, the likeliest first.
    folders: Vec<PathBuf>,
    /// What each of the widget's blocks stands for.
    spots: Vec<Spot>,
    /// Which comment each of the page's notes is.
    notes: Vec<usize>,
    /// The file and the line at which a range begins.
    range_start: Option<(usize, usize)>,
    /// Zero if there is none.
    sidebar_width: usize,
}

impl Changes {
    /// The report's digest must have kept the edits and the trail.
    pub fn of_report(report: &Report, layout: &Layout) -> Self {
        let page = ChangePage::new(report, report.trace_net_change(), DiffBase::Log, layout);
        Self::new(
            page,
            scoped("Net change", report.scope),
            vec![report.directory.clone().into(), ".".into()],
        )
    }

    pub fn of_repository(page: ChangePage, top: PathBuf) -> Self {
        Self::new(page, "Review".to_owned(), vec![top])
    }

    fn new(page: ChangePage, title: String, folders: Vec<PathBuf>) -> Self {
        let (spots, notes) = Default::default();
        Self { page, title, folders, spots, notes, range_start: None, sidebar_width: 0 }
    }

    pub fn is_review(&self) -> bool {
        self.page.base != DiffBase::Log
    }

    fn spot(&self, widget: &Conversation) -> &Spot {
        self.spots.get(widget.position().cursor.block).unwrap_or(&Spot::Margin(None))
    }

    fn hunk(&self, spot: &Spot) -> Option<&TracedHunk> {
        let (Spot::Origin { file, line } | Spot::Line { file, line }) = *spot else { return None };
        let hunks = &self.page.files[file].hunks;
        hunks
            .get(hunks.partition_point(|hunk| hunk.lines.end <= line))
            .filter(|hunk| hunk.lines.start <= line)
    }

    /// The call behind the hunk at this spot. Elsewhere in a file, behind the nearest hunk.
    fn maker(&self, spot: &Spot) -> Option<&Maker> {
        let (file, line) = spot.place()?;
        let (file, line) = (&self.page.files[file], line.unwrap_or(0));
        let distance = |hunk: &&TracedHunk| {
            hunk.lines.start.saturating_sub(line) + (line + 1).saturating_sub(hunk.lines.end)
        };
        match &file.whole {
            Some(origin) => origin.maker(),
            None => file.hunks.iter().min_by_key(distance)?.maker(),
        }
    }

    /// Where a file may be. One that leaves the folders has no such place.
    fn places(&self, file: usize) -> Vec<PathBuf> {
        let path = Path::new(&self.page.files[file].path);
        let stays_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
        let folders = if stays_inside { &self.folders[..] } else { &[] };
        folders.iter().map(|folder| folder.join(path)).collect()
    }

    /// What the status row calls it: with the selected file, since its heading may be out of view.
    pub fn title(&self, widget: &Conversation) -> String {
        let Some((file, _)) = self.spot(widget).place() else { return self.title.clone() };
        let path = &self.page.files[file].path;
        let name = path.rsplit('/').next().unwrap_or(path);
        format!("{} {}/{} {name}", self.title, file + 1, self.page.files.len())
    }

    /// What a key does on the selected row.
    pub fn hint(&self, widget: &Conversation) -> &'static str {
        match self.spot(widget) {
            _ if self.range_start.is_some() => "a comments",
            Spot::Hidden { .. } => "Enter opens",
            Spot::Note { .. } => "Enter edits",
            Spot::Heading(file) if !self.page.is_open(*file) => "Enter opens",
            Spot::Margin(Some(_)) | Spot::Listed(_) => "Enter jumps",
            spot if self.maker(spot).is_some() => "Enter jumps",
            _ => "",
        }
    }
}

impl Pager {
    /// Shows a page of changes. `back` is what it was entered from.
    pub(super) fn open_changes(&mut self, changes: Changes, back: Option<Box<ShownReport>>) {
        let (body, widget) = (PageBody::Changes(Box::new(changes)), Conversation::new());
        self.shown = Some(ShownReport { body, back, is_home: false, widget });
        self.lay_out_changes(None);
    }

    /// Shows a page of changes that the pager begins and ends with.
    pub fn begin_with_changes(&mut self, changes: Changes) {
        self.open_changes(changes, None);
        self.shown.iter_mut().for_each(|shown| shown.is_home = true);
    }

    pub(super) fn changes(&mut self) -> Option<(&mut Changes, &mut Conversation)> {
        match &mut self.shown {
            Some(ShownReport { body: PageBody::Changes(changes), widget, .. }) => {
                Some((changes, widget))
            }
            _ => None,
        }
    }

    /// Makes the page's blocks anew. The selection keeps its line of the screen, and goes to `spot`
    /// or else to the first row after that.
    fn lay_out_changes(&mut self, spot: Option<Spot>) {
        let layout = self.look.layout.clone().max_rows(0);
        let (mut new, size) = (self.empty_widget(layout.clone()), (self.size.0, self.height()));
        let Some(ShownReport { body: PageBody::Changes(changes), widget, .. }) = &mut self.shown
        else {
            return;
        };
        let comments = self.comments.iter().enumerate();
        let notes: Vec<_>;
        (changes.notes, notes) = comments
            .filter_map(|(at, comment)| Some((at, comment.note(&changes.page.files)?)))
            .unzip();
        changes.sidebar_width = changes.sidebar_width_in(size.0);
        let blocks: Archive;
        (blocks, changes.spots) =
            changes.page.blocks(&layout, &notes, changes.sidebar_width > 0).into_iter().unzip();
        let block = spot.and_then(|spot| {
            let at_or_after = || changes.spots.iter().position(|own| own.place() >= spot.place());
            changes.spots.iter().position(|own| *own == spot).or_else(at_or_after)
        });
        let mut viewport = new.viewport();
        viewport.resize((size.0 - changes.sidebar_width, size.1));
        viewport.receive(blocks, Vec::new(), Loading::Idle);
        viewport.select_on_line(block.unwrap_or(0), widget.viewport().selected_line());
        drop(viewport);
        *widget = new;
    }

    /// The same, around the selected row.
    pub(super) fn refresh_changes(&mut self) {
        let spot = self.changes().map(|(changes, widget)| changes.spot(widget).clone());
        self.lay_out_changes(spot);
    }

    /// Puts the heading of a file of the page at the top.
    pub(super) fn go_to_file(&mut self, file: usize) {
        if let Some((changes, widget)) = self.changes()
            && let Some(block) = changes.spots.iter().position(|spot| *spot == Spot::Heading(file))
        {
            widget.viewport().begin_with(block);
        }
    }
}

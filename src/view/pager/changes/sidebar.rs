//! Draws what a page of changes has around its widget: the list of files, and the marked range.

use ratatui::buffer::Buffer;
use toolfold_core::{
    Row, Style,
    internal::{Paging, Spot},
};

use super::Changes;
use crate::view::{
    cells::{put, reverse},
    pager::Pager,
};

/// A narrower screen has no sidebar.
const LEAST_WIDTH: usize = 100;
/// A file's mark before its name, and a space and the rule after it.
const FRAME: usize = 4;
/// The cells after the selection's mark that show a line to be in the range.
const RANGE_CELLS: usize = 4;

impl Changes {
    pub(super) fn sidebar_width_in(&self, width: usize) -> usize {
        let longest = self.page.files.iter().map(|file| file.path.len()).max().unwrap_or(0);
        if width < LEAST_WIDTH || self.page.files.len() < 2 {
            0
        } else {
            (longest + FRAME).min(width / 4)
        }
    }

    /// The file on the sidebar's first line, so that the selected one is in view.
    fn first_in_sidebar(&self, selected: Option<usize>, height: usize) -> usize {
        selected
            .unwrap_or(0)
            .saturating_sub(height / 2)
            .min(self.page.files.len().saturating_sub(height))
    }
}

impl Pager {
    /// Returns the columns that it takes.
    pub(in crate::view::pager) fn draw_sidebar(&mut self, buffer: &mut Buffer) -> usize {
        let (look, screen, height) = (self.look.clone(), self.size.0, self.height());
        if self
            .changes()
            .is_some_and(|(changes, _)| changes.sidebar_width != changes.sidebar_width_in(screen))
        {
            self.refresh_changes();
        }
        let Some((changes, widget)) =
            self.changes().filter(|(changes, _)| changes.sidebar_width > 0)
        else {
            return 0;
        };
        let (width, selected) =
            (changes.sidebar_width, changes.spot(widget).place().map(|(file, _)| file));
        let (layout, first) =
            (look.layout.clone().width(width - 2), changes.first_in_sidebar(selected, height));
        let rule = Row::styled(if look.ascii { "|" } else { "│" }, Style::DIM);
        for (y, file) in (first..first + height).enumerate() {
            if file < changes.page.files.len() {
                put(&look, &changes.page.sidebar_row(&layout, file), (0, y), buffer);
            }
            if Some(file) == selected {
                reverse(2..width - 1, y, buffer);
            }
            put(&look, &rule, (width - 1, y), buffer);
        }
        width
    }

    pub(in crate::view::pager) fn draw_range(&mut self, buffer: &mut Buffer) {
        let Some((changes, widget)) = self.changes() else { return };
        let Some((file, lines)) = changes.range_start.and(changes.chosen(changes.spot(widget)))
        else {
            return;
        };
        let left = changes.sidebar_width + 1;
        for (y, block) in widget.viewport().visible_blocks().into_iter().enumerate() {
            if matches!(changes.spots.get(block), Some(Spot::Line { file: own, line }) if *own == file && lines.contains(line))
            {
                reverse(left..left + RANGE_CELLS, y, buffer);
            }
        }
    }

    /// Returns whether the click was in the sidebar.
    pub(in crate::view::pager) fn click_sidebar(&mut self, (x, y): (usize, usize)) -> bool {
        let height = self.height();
        let Some((changes, widget)) =
            self.changes().filter(|(changes, _)| x < changes.sidebar_width)
        else {
            return false;
        };
        let selected = changes.spot(widget).place().map(|(file, _)| file);
        let file = changes.first_in_sidebar(selected, height) + y;
        self.go_to_file(file);
        true
    }
}

//! Puts rows into ratatui's buffer, for the pager and the picker.

use std::ops::Range;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Modifier, Style as CellStyle},
    widgets::Widget,
};
use toolfold_core::{Row, Style};

use crate::output::look::Look;

/// Draws `row` on line `y` from column `x`.
pub fn put(look: &Look, row: &Row, (x, y): (usize, usize), buffer: &mut Buffer) {
    let area = Rect::new(x as u16, y as u16, buffer.area.width, 1).intersection(buffer.area);
    if look.color {
        row.render(area, buffer);
    } else {
        Row::styled(row.text(), Style::PLAIN).render(area, buffer);
    }
}

/// Reverses some cells, which shows with or without colours.
pub fn reverse(columns: Range<usize>, y: usize, buffer: &mut Buffer) {
    let area = Rect::new(columns.start as u16, y as u16, columns.len() as u16, 1)
        .intersection(buffer.area);
    buffer.set_style(area, CellStyle::new().add_modifier(Modifier::REVERSED));
}

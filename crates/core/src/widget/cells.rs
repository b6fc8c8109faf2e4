//! Puts rows into a ratatui buffer.

use ratatui_core::{
    buffer::Buffer,
    layout::Rect,
    style::{self, Modifier},
    widgets::Widget,
};

use crate::{Color, Row, Style};

impl Widget for &Row {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let area = area.intersection(buffer.area);
        if area.is_empty() {
            return;
        }
        let mut x = area.x;
        for (text, style) in self.spans() {
            let room = usize::from(area.right() - x);
            x = buffer.set_stringn(x, area.y, text, room, convert(style)).0;
        }
    }
}

fn convert(own: Style) -> style::Style {
    let color = |color| match color {
        Color::Indexed(index) => style::Color::Indexed(index),
        Color::Rgb(r, g, b) => style::Color::Rgb(r, g, b),
    };
    let modifiers = [
        (Style::BOLD, Modifier::BOLD),
        (Style::DIM, Modifier::DIM),
        (Style::ITALIC, Modifier::ITALIC),
        (Style::UNDERLINED, Modifier::UNDERLINED),
        (Style::REVERSED, Modifier::REVERSED),
        (Style::STRUCK, Modifier::CROSSED_OUT),
    ];
    let colors =
        style::Style { fg: own.fg.map(color), bg: own.bg.map(color), ..style::Style::new() };
    let present = modifiers.into_iter().filter(|pair| own.contains(pair.0));
    present.fold(colors, |style, pair| style.add_modifier(pair.1))
}

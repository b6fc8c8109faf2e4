//! A row's text with its colours. The first sixteen follow the page's theme.

use std::fmt::Write;

use maud::Render;
use toolfold_core::{Color, Row, Style};

const CLASSES: [(Style, &str); 4] =
    [(Style::DIM, "d "), (Style::ITALIC, "i "), (Style::UNDERLINED, "u "), (Style::STRUCK, "s ")];

pub struct Styled<'a> {
    row: &'a Row,
    /// In a changed line of a diff, the colour that its background stands for.
    implied: Option<Color>,
}

impl<'a> Styled<'a> {
    pub fn new(row: &'a Row) -> Self {
        Self { row, implied: None }
    }

    pub fn in_diff(row: &'a Row, implied: Option<Color>) -> Self {
        Self { row, implied }
    }
}

impl Render for Styled<'_> {
    fn render_to(&self, out: &mut String) {
        let plain = self.implied.map_or(Style::PLAIN, |color| Style::PLAIN.fg(color));
        for (text, style) in self.row.spans() {
            let tag = match style {
                _ if style == plain || style == Style::PLAIN => {
                    write_text(text, out);
                    continue;
                }
                _ if self.implied.is_some() && style.contains(Style::REVERSED) => "mark",
                _ if style.contains(Style::BOLD) => "b",
                _ => "span",
            };
            out.extend(["<", tag]);
            if tag != "mark" && style != Style::BOLD {
                let color = style.foreground().filter(|color| Some(*color) != self.implied);
                write_attributes(style, color, out);
            }
            out.push('>');
            write_text(text, out);
            out.extend(["</", tag, ">"]);
        }
    }
}

/// maud escapes byte by byte, and most texts need none of that.
fn write_text(text: &str, out: &mut String) {
    match memchr::memchr3(b'<', b'>', b'&', text.as_bytes()) {
        Some(_) => text.render_to(out),
        None => out.push_str(text),
    }
}

fn write_attributes(style: Style, color: Option<Color>, out: &mut String) {
    out.push_str(" class=\"");
    out.extend(CLASSES.iter().filter(|(part, _)| style.contains(*part)).map(|(_, class)| *class));
    out.push_str(if style.contains(Style::REVERSED) { "r " } else { "" });
    let _ = match (color, style.background()) {
        // Both colours are the program's own, and must suit each other rather than the page.
        (color, Some(behind)) => {
            let color = legible(color.map(rgb), rgb(behind));
            write!(out, "on\" style=\"--fg:{};--bg:{}", hex(color), hex(rgb(behind)))
        }
        (Some(Color::Indexed(index @ ..16)), None) => write!(out, "c{index}"),
        (Some(color), None) => write!(out, "own\" style=\"--fg:{}", hex(rgb(color))),
        (None, None) => Ok(()),
    };
    out.truncate(out.trim_end().len());
    out.push('"');
}

/// The program's own colour if it can be read on `behind`, or else black or white.
fn legible(own: Option<[u8; 3]>, behind: [u8; 3]) -> [u8; 3] {
    /// What WCAG 2 asks of normal text. One of black and white always has it.
    const LEAST_CONTRAST: f32 = 4.5;
    let stands_out = |color: &[u8; 3]| {
        let (one, other) = (luminance(*color) + 0.05, luminance(behind) + 0.05);
        one.max(other) / one.min(other) >= LEAST_CONTRAST
    };
    own.into_iter().chain([[255; 3]]).find(stands_out).unwrap_or([0; 3])
}

/// The relative luminance of sRGB.
fn luminance(color: [u8; 3]) -> f32 {
    let [red, green, blue] = color.map(|channel| match f32::from(channel) / 255.0 {
        level @ ..=0.04045 => level / 12.92,
        level => ((level + 0.055) / 1.055).powf(2.4),
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

fn hex([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// As xterm has them, but for its glaring first sixteen.
fn rgb(color: Color) -> [u8; 3] {
    const FIRST: [u32; 16] = [
        0x000000, 0xcd3131, 0x0dbc79, 0xe5e510, 0x2472c8, 0xbc3fbc, 0x11a8cd, 0xe5e5e5, 0x666666,
        0xf14c4c, 0x23d18b, 0xf5f543, 0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff,
    ];
    match color {
        Color::Rgb(red, green, blue) => [red, green, blue],
        Color::Indexed(index @ ..16) => {
            let [_, channels @ ..] = FIRST[usize::from(index)].to_be_bytes();
            channels
        }
        Color::Indexed(index @ ..232) => [36, 6, 1]
            .map(|place| (index - 16) / place % 6)
            .map(|level| if level == 0 { 0 } else { 55 + 40 * level }),
        Color::Indexed(index) => [8 + 10 * (index - 232); 3],
        _ => [128; 3],
    }
}

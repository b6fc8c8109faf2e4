use std::fmt::Write;

/// A terminal colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Color {
    /// An entry of the terminal's palette. The default colours are all among the first 16.
    Indexed(u8),
    /// A true colour.
    Rgb(u8, u8, u8),
}

impl Color {
    /// Palette entry 1: failures and removed lines.
    pub const RED: Self = Self::Indexed(1);
    /// Palette entry 2: successes and added lines.
    pub const GREEN: Self = Self::Indexed(2);
    /// Palette entry 3: what waits or was stopped.
    pub const YELLOW: Self = Self::Indexed(3);
    pub(crate) const BLUE: Self = Self::Indexed(4);
    pub(crate) const MAGENTA: Self = Self::Indexed(5);
    /// Palette entry 6: the user's prompt and what is running.
    pub const CYAN: Self = Self::Indexed(6);

    /// `base` is 30 for the foreground and 40 for the background.
    fn write_sgr(self, base: u8, out: &mut String) {
        let _ = match self {
            Self::Indexed(n @ 0..8) => write!(out, ";{}", base + n),
            Self::Indexed(n @ 8..16) => write!(out, ";{}", base + 52 + n),
            Self::Indexed(n) => write!(out, ";{};5;{n}", base + 8),
            Self::Rgb(r, g, b) => write!(out, ";{};2;{r};{g};{b}", base + 8),
        };
    }
}

/// How a stretch of text looks. The default is the terminal's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Style {
    pub(crate) fg: Option<Color>,
    pub(crate) bg: Option<Color>,
    /// Bit `n` stands for SGR attribute `n`.
    attributes: u16,
}

const BOLD: u16 = 1;
const DIM: u16 = 2;
const ITALIC: u16 = 3;
const UNDERLINED: u16 = 4;
const REVERSED: u16 = 7;
const STRUCK: u16 = 9;

impl Style {
    /// The terminal's own style.
    pub const PLAIN: Self = Self { fg: None, bg: None, attributes: 0 };
    /// For names and counts.
    pub const BOLD: Self = Self::PLAIN.with(BOLD);
    /// For what matters less.
    pub const DIM: Self = Self::PLAIN.with(DIM);
    /// For a selection or a caret.
    pub const REVERSED: Self = Self::PLAIN.with(REVERSED);
    /// For emphasis.
    pub const ITALIC: Self = Self::PLAIN.with(ITALIC);
    /// For links.
    pub const UNDERLINED: Self = Self::PLAIN.with(UNDERLINED);
    /// For text that was taken back.
    pub const STRUCK: Self = Self::PLAIN.with(STRUCK);

    /// This style with a foreground colour.
    #[must_use]
    pub const fn fg(mut self, color: Color) -> Self {
        self.fg = Some(color);
        self
    }

    /// Both styles at once. Where both have a colour, that of `other` wins.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            fg: other.fg.or(self.fg),
            bg: other.bg.or(self.bg),
            attributes: self.attributes | other.attributes,
        }
    }

    /// Whether this style has all that `other` has, as in `style.contains(Style::BOLD)`.
    pub fn contains(self, other: Self) -> bool {
        self.and(other) == self
    }

    /// The colour of the text, unless it is the terminal's own.
    pub fn foreground(self) -> Option<Color> {
        self.fg
    }

    /// The colour behind the text. Only a command's output can have one.
    pub fn background(self) -> Option<Color> {
        self.bg
    }

    const fn with(mut self, attribute: u16) -> Self {
        self.attributes |= 1 << attribute;
        self
    }

    /// Applies an SGR code that takes no arguments. Blinking and concealing are left out.
    pub(crate) fn apply_sgr(&mut self, code: u16) {
        let palette = |first: u16| Some(Color::Indexed((code - first) as u8));
        match code {
            0 => *self = Self::PLAIN,
            BOLD | DIM | ITALIC | UNDERLINED | REVERSED | STRUCK => *self = self.with(code),
            22 => self.attributes &= !(1 << BOLD | 1 << DIM),
            23 | 24 | 27 | 29 => self.attributes &= !(1 << (code - 20)),
            30..=37 => self.fg = palette(30),
            90..=97 => self.fg = palette(82),
            40..=47 => self.bg = palette(40),
            100..=107 => self.bg = palette(92),
            39 => self.fg = None,
            49 => self.bg = None,
            _ => {}
        }
    }

    /// Writes the sequence that sets this style, whatever came before.
    pub(crate) fn write_sgr(self, out: &mut String) {
        out.push_str("\x1b[0");
        for attribute in 1..=9 {
            if self.attributes & (1 << attribute) != 0 {
                out.push(';');
                out.push(char::from(b'0' + attribute));
            }
        }
        if let Some(color) = self.fg {
            color.write_sgr(30, out);
        }
        if let Some(color) = self.bg {
            color.write_sgr(40, out);
        }
        out.push('m');
    }
}

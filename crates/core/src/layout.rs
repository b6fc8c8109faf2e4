//! The settings of a drawing. The methods that draw with them are in `render` and `item`.

mod colors;
mod glyphs;

use std::time::Duration;

pub(crate) use self::colors::Colors;
pub use self::colors::Role;
use self::glyphs::Glyphs;
use crate::{Category, Color, Row, Style, Tense, rules::summary::Phrases, text::wrap::Breaks};

/// R10: the rows of a finished group.
const DEFAULT_MAX_ROWS: usize = 100;

/// Turns calls and blocks into rows. No row is wider than the width.
#[derive(Clone, Debug)]
#[must_use]
pub struct Layout {
    pub(crate) width: usize,
    /// `usize::MAX` for no limit.
    pub(crate) max_rows: usize,
    pub(crate) glyphs: &'static Glyphs,
    pub(crate) colors: Colors,
    pub(crate) phrases: Phrases,
    pub(crate) syntax: bool,
    pub(crate) changed_words: bool,
    pub(crate) now: Duration,
}

impl Layout {
    /// A layout for `width` cells. It reads well from 20.
    pub fn new(width: usize) -> Self {
        Self {
            width: width.max(1),
            max_rows: DEFAULT_MAX_ROWS,
            glyphs: &Glyphs::UNICODE,
            colors: Colors::default(),
            phrases: Phrases::ENGLISH,
            syntax: true,
            changed_words: true,
            now: Duration::ZERO,
        }
    }

    /// The same layout for another width.
    pub fn width(self, width: usize) -> Self {
        Self { width: width.max(1), ..self }
    }

    /// The rows that a finished group or a prompt may take: 100 unless set, and 0 for no limit.
    pub fn max_rows(self, rows: usize) -> Self {
        Self { max_rows: if rows == 0 { usize::MAX } else { rows }, ..self }
    }

    /// Whether signs, spinners and rules are drawn in ASCII. The agent's own text is not changed.
    pub fn ascii(self, ascii: bool) -> Self {
        Self { glyphs: if ascii { &Glyphs::ASCII } else { &Glyphs::UNICODE }, ..self }
    }

    /// Whether code gets syntax colours. On unless set; it is by far the slowest part of a layout.
    pub fn syntax(self, syntax: bool) -> Self {
        Self { syntax, ..self }
    }

    /// Whether diffs mark the words that changed. On unless set; turn it off if styles are unused.
    pub fn changed_words(self, changed_words: bool) -> Self {
        Self { changed_words, ..self }
    }

    /// The colour for one role. Colours in a command's own output stay as they are.
    ///
    /// ```
    /// use toolfold_core::{Call, Color, Layout, Role, Status};
    ///
    /// let orange = Color::Rgb(230, 120, 0);
    /// let layout = Layout::new(80).color(Role::Failure, orange);
    /// let rows = layout.group([Call::new("1").status(Status::Failed)]);
    /// let (sign, style) = rows[0].spans().next().unwrap();
    /// assert_eq!((sign, style.foreground()), ("✗", Some(orange)));
    /// ```
    pub fn color(mut self, role: Role, color: Color) -> Self {
        self.colors.set(role, color);
        self
    }

    /// The words that count calls, in summary rows and recaps. `phrase` gives the whole phrase for
    /// a count of at least 1, or `None` for the English one. Phrases are joined by commas, and each
    /// after the first begins in lower case.
    ///
    /// ```
    /// use toolfold_core::{Call, Category, Layout, Status, Tense};
    ///
    /// let layout = Layout::new(80).phrases(|category, tense, count| match (category, tense, count) {
    ///     (Category::Read, Tense::Past, 1) => Some("1 Datei gelesen".into()),
    ///     (Category::Read, Tense::Past, _) => Some(format!("{count} Dateien gelesen")),
    ///     _ => None,
    /// });
    /// let read = Call::new("1").name("ReadFile").target("a.rs").status(Status::Succeeded);
    /// assert_eq!(layout.group([read])[0].text(), "✓ 1 Datei gelesen  a.rs");
    /// ```
    pub fn phrases(
        self,
        phrase: impl Fn(Category, Tense, usize) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self { phrases: Phrases::new(Box::new(phrase)), ..self }
    }

    /// Wraps a row of your own at spaces.
    pub fn wrap(&self, row: &Row) -> Vec<Row> {
        let mut rows = Vec::new();
        row.wrap_into([&Row::new(); 2], self.width, Breaks::Words, &mut rows);
        rows
    }

    /// Shortens a row of your own to the width.
    pub fn fit(&self, mut row: Row) -> Row {
        row.truncate(self.width, self.glyphs.ellipsis);
        row
    }

    /// The spinner's frame at this time.
    pub fn spinner(&self, now: Duration) -> &'static str {
        let frames = self.glyphs.spinner;
        frames[(now.as_millis() / 100) as usize % frames.len()]
    }

    pub(crate) fn style(&self, role: Role) -> Style {
        self.colors.style(role)
    }

    /// An indent of `cells`, or less where that would leave too little room for text.
    pub(crate) fn indent(&self, cells: usize) -> Row {
        Row::blank(cells.min(self.width / 3))
    }
}

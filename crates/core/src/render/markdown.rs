//! Draws Markdown. Nothing here recurses, so no nesting can overflow the stack.

mod table;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use self::table::MarkdownTable;
use super::{output, syntax::Highlighter};
use crate::{
    Layout, Role, Row, Style,
    text::{escape, wrap::Breaks},
};

/// The parser visits every open quote and list for each line, which takes quadratic time if they
/// nest without limit. Text with more marks than this before a line is drawn as it is.
const MOST_MARK_BYTES: usize = 1000;

pub(crate) fn rows(layout: &Layout, text: &str, indent: usize) -> Vec<Row> {
    let text = escape::strip(text);
    if text.lines().any(may_nest_too_deeply) {
        return output::source(layout, &text, Style::PLAIN, indent);
    }
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut parser = Parser::new_ext(&text, options);
    let mut writer = RowBuilder::new(layout, indent);
    for event in parser.by_ref() {
        writer.take(event);
    }
    writer.end_line();
    // A link's definition may be in another block than the link, so it is shown, not swallowed.
    let mut definitions: Vec<_> = parser.reference_definitions().iter().collect();
    definitions.sort_by_key(|(_, definition)| definition.span.start);
    for (name, definition) in definitions {
        writer.line.push(&format!("[{name}]: {}", without_data(&definition.dest)), Style::DIM);
        writer.end_line();
    }
    writer.rows
}

pub(super) fn may_nest_too_deeply(line: &str) -> bool {
    let is_mark = |byte: &u8| byte.is_ascii_digit() || b" \t>-*+.)".contains(byte);
    line.as_bytes().get(..MOST_MARK_BYTES).is_some_and(|start| start.iter().all(is_mark))
}

/// An address, unless it is a whole file in Base64.
pub fn without_data(url: &str) -> &str {
    if url.starts_with("data:") { url.split([';', ',']).next().unwrap_or(url) } else { url }
}

/// A quote or a list item: what it puts before its first row, and before the others.
struct Nesting {
    first: Option<Row>,
    rest: Row,
}

struct RowBuilder<'a> {
    layout: &'a Layout,
    margin: Row,
    rows: Vec<Row>,
    line: Row,
    styles: Vec<Style>,
    containers: Vec<Nesting>,
    /// The next number of each list that is open.
    lists: Vec<Option<u64>>,
    /// The address of each open link, and where its text begins in `line`.
    links: Vec<(String, usize)>,
    /// The code block that is open: its highlighter, and its text so far.
    code: Option<(Highlighter, String)>,
    table: Option<MarkdownTable>,
    gap_due: bool,
}

impl<'a> RowBuilder<'a> {
    fn new(layout: &'a Layout, indent: usize) -> Self {
        Self {
            layout,
            margin: layout.indent(indent),
            rows: Vec::new(),
            line: Row::new(),
            styles: Vec::new(),
            containers: Vec::new(),
            lists: Vec::new(),
            links: Vec::new(),
            code: None,
            table: None,
            gap_due: false,
        }
    }

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or_default()
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) => match &mut self.code {
                Some((_, code)) => code.push_str(&text),
                None => self.line.push(&text, self.style()),
            },
            Event::Code(text) => {
                self.line.push(&text, self.style().and(self.layout.style(Role::InlineCode)))
            }
            Event::InlineHtml(html) if matches!(&*html, "<br>" | "<br/>" | "<br />") => {
                self.take(Event::HardBreak)
            }
            Event::InlineHtml(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                self.line.push(&text, self.style());
            }
            Event::Html(text) => {
                self.line.push(text.trim_end(), self.style());
                self.end_line();
            }
            Event::FootnoteReference(name) => self.line.push(&format!("[^{name}]"), self.style()),
            Event::SoftBreak | Event::HardBreak if self.table.is_some() => {
                self.line.push(" ", Style::PLAIN)
            }
            // Agents write for terminals, and mean their line breaks.
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::TaskListMarker(done) => {
                self.line.push(if done { "[x] " } else { "[ ] " }, Style::PLAIN)
            }
            Event::Rule => {
                self.end_line();
                self.line.push(&self.layout.glyphs.rule.repeat(self.room().min(40)), Style::DIM);
                self.end_block();
            }
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Emphasis => self.push_style(Style::ITALIC),
            Tag::Strong | Tag::TableHead => self.push_style(Style::BOLD),
            Tag::Strikethrough => self.push_style(Style::STRUCK),
            Tag::Heading { level, .. } => {
                self.end_line();
                let top = level <= HeadingLevel::H2;
                self.push_style(if top { Style::BOLD.and(Style::UNDERLINED) } else { Style::BOLD });
            }
            Tag::Link { dest_url, .. } => {
                self.links.push((without_data(&dest_url).to_owned(), self.line.text().len()));
                self.push_style(Style::UNDERLINED);
            }
            Tag::Image { dest_url, .. } => {
                self.line.push("[image] ", Style::DIM);
                self.links.push((without_data(&dest_url).to_owned(), self.line.text().len()));
                self.push_style(Style::PLAIN);
            }
            Tag::BlockQuote(_) => {
                self.end_line();
                self.fill_gap();
                let bar = Row::styled(&format!("{} ", self.layout.glyphs.quote), Style::DIM);
                self.containers.push(Nesting { first: None, rest: bar });
            }
            Tag::List(first) => {
                self.end_line();
                self.lists.push(first);
            }
            Tag::Item => {
                self.end_line();
                self.fill_gap();
                let marker = match self.lists.last_mut() {
                    Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
                    _ => format!("{} ", self.layout.glyphs.bullet),
                };
                let first = Row::styled(&marker, Style::PLAIN);
                self.containers
                    .push(Nesting { rest: Row::blank(first.width()), first: Some(first) });
            }
            Tag::CodeBlock(kind) => {
                self.end_line();
                let language = match &kind {
                    CodeBlockKind::Fenced(info) => info.split([' ', ',', ':']).next().unwrap_or(""),
                    CodeBlockKind::Indented => "",
                };
                self.code = Some((Highlighter::for_language(self.layout, language), String::new()));
            }
            Tag::Table(alignments) => {
                self.end_line();
                self.table = Some(MarkdownTable::new(alignments));
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::TableHead => {
                self.styles.pop();
            }
            TagEnd::Heading(_) => {
                self.styles.pop();
                self.end_block();
            }
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                if let Some((url, start)) = self.links.pop()
                    && !url.is_empty()
                {
                    let rest = link_suffix(self.line.text().get(start..).unwrap_or_default(), &url);
                    self.line.push(&rest, Style::DIM);
                }
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::BlockQuote(_) | TagEnd::Item => {
                self.end_line();
                if self.containers.last().is_some_and(|item| item.first.is_some()) {
                    self.emit(&Row::new());
                }
                self.containers.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.gap_due |= self.lists.is_empty();
            }
            TagEnd::CodeBlock => self.end_code(),
            TagEnd::TableCell => {
                if let Some(table) = &mut self.table {
                    table.push(std::mem::take(&mut self.line));
                }
            }
            TagEnd::Table => {
                if let Some(table) = self.table.take() {
                    for row in table.rows(self.layout, self.room()) {
                        self.emit(&row);
                    }
                }
                self.gap_due = true;
            }
            _ => {}
        }
    }

    fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().and(style));
    }

    /// What the open containers put before a row. However deep they are, half the width is left.
    fn prefix(&self, first: bool) -> Row {
        let mut prefix = self.margin.clone();
        let mut room = (self.layout.width / 2).saturating_sub(prefix.width());
        let marks = self.containers.iter().rev().map(|container| match &container.first {
            Some(marker) if first => marker,
            _ => &container.rest,
        });
        let fits = |mark: &&Row| room.checked_sub(mark.width()).map(|left| room = left).is_some();
        let innermost: Vec<&Row> = marks.take_while(fits).collect();
        innermost.into_iter().rev().for_each(|mark| prefix.append(mark));
        prefix
    }

    fn room(&self) -> usize {
        self.layout.width - self.prefix(false).width()
    }

    fn fill_gap(&mut self) {
        if std::mem::take(&mut self.gap_due) && !self.rows.is_empty() {
            let mut row = self.prefix(false);
            row.trim_end();
            self.rows.push(row);
        }
    }

    fn emit(&mut self, line: &Row) {
        self.fill_gap();
        let (first, rest) = (self.prefix(true), self.prefix(false));
        line.wrap_into([&first, &rest], self.layout.width, Breaks::Words, &mut self.rows);
        for container in self.containers.iter_mut().rev().take(self.layout.width) {
            container.first = None;
        }
    }

    fn end_line(&mut self) {
        if !self.line.is_empty() {
            let line = std::mem::take(&mut self.line);
            self.emit(&line);
        }
    }

    fn end_block(&mut self) {
        self.end_line();
        self.gap_due = true;
    }

    /// Code has no gutter, border or list indent, so that it copies as it was written.
    fn end_code(&mut self) {
        let Some((mut highlighter, code)) = self.code.take() else { return };
        if self.containers.last().is_some_and(|item| item.first.is_some()) {
            self.emit(&Row::new());
        }
        self.fill_gap();
        for text in code.lines() {
            let first = self.rows.len();
            let line = highlighter.line(&escape::spell_out(text), Style::PLAIN);
            line.wrap_into([&self.margin; 2], self.layout.width, Breaks::Anywhere, &mut self.rows);
            let last = self.rows.len() - 1;
            self.rows[first..last].iter_mut().for_each(|row| row.runs_on = self.margin.is_empty());
        }
        self.gap_due = true;
    }
}

/// What must follow a link's words to say where it leads. `src/a.rs:7` says all of
/// `/home/me/src/a.rs#L7`, and `src/a.rs` lacks only the line.
pub fn link_suffix(words: &str, url: &str) -> String {
    // Images can nest, so the words may be most of a huge line. No more than the address can match.
    let words = &words[..words.ceil_char_boundary(url.len() + 1)];
    let (name, said) = file_and_line(words);
    let (path, line) = file_and_line(url.strip_prefix("file://").unwrap_or(url));
    let folder = path.strip_suffix(name);
    let is_named = !name.is_empty()
        && !path.contains("://")
        && folder.is_some_and(|folder| folder.is_empty() || folder.ends_with('/'));
    match line {
        _ if words == url => String::new(),
        _ if !is_named => format!(" ({url})"),
        Some(line) if said.is_none() => format!(":{}", line.replace('L', "").replace('C', ":")),
        _ => String::new(),
    }
}

/// Splits `a.rs:7`, `a.rs:7:2` or `a.rs#L7-L9`.
fn file_and_line(text: &str) -> (&str, Option<&str>) {
    let file = text.trim_end_matches(|c: char| c.is_ascii_digit() || ":#LC-–".contains(c));
    let mark = text[file.len()..].find([':', '#']).map(|at| file.len() + at);
    let place = mark.and_then(|at| {
        let line = text[at..].strip_prefix("#L").or_else(|| text[at..].strip_prefix(':'))?;
        line.starts_with(|c: char| c.is_ascii_digit()).then_some((&text[..at], Some(line)))
    });
    place.unwrap_or((text, None))
}

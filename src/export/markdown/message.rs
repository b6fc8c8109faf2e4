//! An agent's Markdown, written anew. Passed on as it is, it could leave a fence or a tag open.

use pulldown_cmark::{Alignment, CodeBlockKind, Event, Tag, TagEnd};

use super::MarkdownWriter;
use crate::export::prose;

/// GitHub draws these instead of showing them, and a drawing can fetch images.
const DRAWN: [&str; 6] = ["mermaid", "geojson", "topojson", "stl", "math", "suggestion"];
/// A larger number begins no item.
const LAST_NUMBER: u64 = 999_999_999;

/// What the end of an element needs to know of its start.
#[derive(Default)]
struct OpenTag {
    /// The next number of each list.
    lists: Vec<Option<u64>>,
    url: String,
    columns: Vec<Alignment>,
    language: Option<String>,
    /// Whether the line is a heading or a table's row, which a link inside it must not end.
    was_one_line: bool,
}

impl MarkdownWriter {
    pub(super) fn message(&mut self, text: &str) {
        let (mut open, mut words) = (OpenTag::default(), String::new());
        for event in prose::events(text) {
            // What must be escaped depends on the characters around it.
            if let Event::Text(text) = &event {
                words.push_str(text);
                continue;
            }
            match open.language.take() {
                Some(language) => self.fence(&language, &words.lines().collect::<Vec<_>>()),
                None => self.words(&words),
            }
            words.clear();
            match event {
                Event::Start(tag) => self.start(tag, &mut open),
                Event::End(tag) => self.end(tag, &mut open),
                Event::Code(code) => self.code(&code),
                Event::HardBreak => self.break_line(),
                Event::TaskListMarker(is_done) => {
                    self.markup(if is_done { "[x] " } else { "[ ] " })
                }
                Event::Rule => {
                    self.begin_block();
                    self.markup("***");
                    self.begin_block();
                }
                _ => {}
            }
        }
    }

    fn start(&mut self, tag: Tag, open: &mut OpenTag) {
        match tag {
            Tag::Paragraph => self.begin_block(),
            Tag::Heading { level, .. } => {
                self.begin_block();
                self.markup(&format!("{} ", "#".repeat(level as usize)));
                self.is_one_line = true;
            }
            Tag::BlockQuote(_) => {
                self.begin_block();
                self.open("> ");
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
                let is_drawn = DRAWN.contains(&&*language);
                open.language = Some(if is_drawn { "text" } else { &language }.to_owned());
            }
            Tag::List(first) => {
                // Only a list that begins with 1 can follow a line of text.
                if open.lists.is_empty() || first.is_some_and(|first| first != 1) {
                    self.begin_block();
                }
                open.lists.push(first);
            }
            Tag::Item => match open.lists.last_mut() {
                Some(Some(number)) => {
                    self.open(&format!("{number}. "));
                    *number = LAST_NUMBER.min(*number + 1);
                }
                _ => self.open("- "),
            },
            Tag::Table(columns) => {
                self.begin_block();
                (open.columns, self.is_one_line) = (columns, true);
            }
            Tag::TableHead | Tag::TableRow => self.markup("|"),
            Tag::TableCell => self.markup(" "),
            Tag::Emphasis => self.markup("*"),
            Tag::Strong => self.markup("**"),
            Tag::Strikethrough => self.markup("~~"),
            Tag::Link { dest_url, .. } => {
                self.markup("[");
                open.url = destination(&dest_url);
                open.was_one_line = std::mem::replace(&mut self.is_one_line, true);
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, open: &mut OpenTag) {
        match tag {
            TagEnd::Paragraph => self.begin_block(),
            TagEnd::Heading(_) | TagEnd::Table => {
                self.is_one_line = false;
                self.begin_block();
            }
            TagEnd::BlockQuote(_) => {
                self.close();
                self.begin_block();
            }
            TagEnd::List(_) => {
                open.lists.pop();
                if open.lists.is_empty() {
                    self.begin_block();
                }
            }
            TagEnd::Item => self.close(),
            TagEnd::TableHead => {
                self.end_line();
                self.markup("|");
                for column in &open.columns {
                    self.markup(match column {
                        Alignment::None => "---|",
                        Alignment::Left => ":--|",
                        Alignment::Center => ":-:|",
                        Alignment::Right => "--:|",
                    });
                }
                self.end_line();
            }
            TagEnd::TableRow => self.end_line(),
            TagEnd::TableCell => self.markup(" |"),
            TagEnd::Emphasis => self.markup("*"),
            TagEnd::Strong => self.markup("**"),
            TagEnd::Strikethrough => self.markup("~~"),
            TagEnd::Link => {
                self.markup(&format!("]({})", open.url));
                self.is_one_line = open.was_one_line;
            }
            _ => {}
        }
    }
}

/// An address in which nothing can end a link or a table's cell.
fn destination(url: &str) -> String {
    let mut safe = String::with_capacity(url.len());
    for byte in url.bytes() {
        if byte.is_ascii_graphic() && !b"()<>[]\\`|\"".contains(&byte) {
            safe.push(byte.into());
        } else {
            safe += &format!("%{byte:02X}");
        }
    }
    safe
}

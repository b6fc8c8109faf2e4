//! An agent's Markdown as events that can do nothing but format text.
//!
//! There is no raw HTML among them, no image, no control character and no link but to the web or
//! to mail. Both documents write their prose from these alone.

use std::sync::LazyLock;

use pulldown_cmark::{
    CodeBlockKind, CowStr, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
    TextMergeStream,
};
use regex::Regex;
use toolfold_core::{
    Row, Style,
    internal::export::{link_suffix, without_data},
};

/// A link or an image that is open.
struct OpenLink<'a> {
    url: CowStr<'a>,
    is_live: bool,
    words: String,
}

#[derive(Default)]
struct ProseFilter<'a> {
    events: Vec<Event<'a>>,
    links: Vec<OpenLink<'a>>,
    /// The text of the code block that is open.
    code: Option<String>,
}

/// A code block holds exactly one text. Headings begin at the third level, under the document's own.
pub fn events(text: &str) -> Vec<Event<'_>> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut parser, mut filter) = (Parser::new_ext(text, options), ProseFilter::default());
    parser.by_ref().for_each(|event| filter.take(event));
    // A link's definition may be meant for another message, so it is shown, not swallowed.
    let mut definitions: Vec<_> = parser.reference_definitions().iter().collect();
    definitions.sort_by_key(|(_, definition)| definition.span.start);
    for (name, definition) in definitions {
        filter.events.push(Event::Start(Tag::Paragraph));
        filter.text(format!("[{name}]: {}", without_data(&definition.dest)).into());
        filter.events.push(Event::End(TagEnd::Paragraph));
    }
    filter.events
}

/// The same, with each bare address as a link. GitHub makes those by itself.
pub fn with_links(events: Vec<Event<'_>>) -> Vec<Event<'_>> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"https?://[!#-&*-;=?-Z_a-z~]*[0-9A-Za-z/=_]"#).expect("the pattern is valid")
    });
    let (mut linked, mut is_verbatim) = (Vec::with_capacity(events.len()), false);
    for event in TextMergeStream::new(events.into_iter()) {
        match &event {
            Event::Start(Tag::Link { .. } | Tag::CodeBlock(_)) => is_verbatim = true,
            Event::End(TagEnd::Link | TagEnd::CodeBlock) => is_verbatim = false,
            Event::Text(text) if !is_verbatim && ADDRESS.is_match(text) => {
                let (words, mut at) = (|words: &str| Event::Text(words.to_owned().into()), 0);
                for found in ADDRESS.find_iter(text) {
                    let Some(address) = live_address(found.as_str()) else { continue };
                    linked.extend([words(&text[at..found.start()]), Event::Start(link(address))]);
                    linked.extend([words(found.as_str()), Event::End(TagEnd::Link)]);
                    at = found.end();
                }
                linked.push(words(&text[at..]));
                continue;
            }
            _ => {}
        }
        linked.push(event);
    }
    linked
}

fn link(address: String) -> Tag<'static> {
    let (link_type, title, id) = (LinkType::Inline, "".into(), "".into());
    Tag::Link { link_type, dest_url: address.into(), title, id }
}

impl<'a> ProseFilter<'a> {
    fn take(&mut self, event: Event<'a>) {
        let event = match event {
            Event::InlineHtml(html) if matches!(&*html, "<br>" | "<br/>" | "<br />") => {
                Event::HardBreak
            }
            Event::Text(text) | Event::InlineHtml(text) => return self.text(text),
            Event::Html(line) => {
                self.text(line.trim_end().to_owned().into());
                if !line.ends_with('\n') {
                    return;
                }
                Event::HardBreak
            }
            Event::Code(code) => {
                self.note_words(&code);
                Event::Code(clean(code))
            }
            // Agents write for terminals, and mean their line breaks.
            Event::SoftBreak => Event::HardBreak,
            Event::Start(tag) => return self.start(tag),
            Event::End(tag) => return self.end(tag),
            event => event,
        };
        self.events.push(event);
    }

    fn text(&mut self, text: CowStr<'a>) {
        if let Some(code) = &mut self.code {
            return code.push_str(&text);
        }
        self.note_words(&text);
        self.events.push(Event::Text(clean(text)));
    }

    fn note_words(&mut self, text: &str) {
        if let Some(link) = self.links.last_mut() {
            link.words.push_str(text);
        }
    }

    fn start(&mut self, tag: Tag<'a>) {
        let tag = match tag {
            Tag::HtmlBlock => Tag::Paragraph,
            Tag::Heading { level, id, classes, attrs } => {
                Tag::Heading { level: lower(level), id, classes, attrs }
            }
            Tag::CodeBlock(kind) => {
                self.code = Some(String::new());
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let is_in_name = |c: char| c.is_ascii_alphanumeric() || "+#-_".contains(c);
                let language = info.split(|c| !is_in_name(c)).next().unwrap_or_default();
                Tag::CodeBlock(CodeBlockKind::Fenced(language.to_ascii_lowercase().into()))
            }
            Tag::Image { dest_url: url, .. } => {
                self.text("[image] ".into());
                return self.links.push(OpenLink { url, is_live: false, words: String::new() });
            }
            Tag::Link { link_type, dest_url: url, .. } => {
                let address =
                    if link_type == LinkType::Email { &format!("mailto:{url}") } else { &*url };
                let address = if self.links.is_empty() { live_address(address) } else { None };
                self.links.push(OpenLink { url, is_live: address.is_some(), words: String::new() });
                let Some(address) = address else { return };
                link(address)
            }
            tag => tag,
        };
        self.events.push(Event::Start(tag));
    }

    fn end(&mut self, tag: TagEnd) {
        let tag = match tag {
            TagEnd::HtmlBlock => {
                self.events.pop_if(|last| *last == Event::HardBreak);
                TagEnd::Paragraph
            }
            TagEnd::Heading(level) => TagEnd::Heading(lower(level)),
            TagEnd::CodeBlock => {
                self.events.push(Event::Text(self.code.take().unwrap_or_default().into()));
                tag
            }
            TagEnd::Link | TagEnd::Image => match self.links.pop() {
                Some(OpenLink { is_live: true, .. }) => tag,
                Some(OpenLink { url, words, .. }) => {
                    return self.text(link_suffix(&words, without_data(&url)).into());
                }
                None => return,
            },
            tag => tag,
        };
        self.events.push(Event::End(tag));
    }
}

/// The parser has turned entities such as `&#27;` into the characters that they stand for.
fn clean(text: CowStr) -> CowStr {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text;
    }
    Row::styled(&text, Style::PLAIN).to_string().into()
}

fn lower(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

/// The address as a browser reads it, if it is safe to follow.
fn live_address(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    matches!(url.scheme(), "http" | "https" | "mailto").then(|| url.into())
}

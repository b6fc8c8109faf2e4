//! The wrappers that agents put around text: XML-like tags, code fences and content blocks.

use crate::json::{Json, wire};

/// The number at the start of `text`.
pub fn number(text: &str) -> Option<i64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
    text[..end].parse().ok()
}

/// The first line of a text, and no more of it than a heading can use.
pub fn one_line(text: &str) -> String {
    const MOST_BYTES: usize = 160;
    let line = text.trim().lines().next().unwrap_or_default();
    let kept = &line[..line.floor_char_boundary(MOST_BYTES)];
    if kept.len() < text.trim().len() { format!("{kept}...") } else { kept.to_owned() }
}

/// What is inside `<tag>`, if `text` begins with that, and otherwise all of `text`.
pub fn unwrapped<'a>(text: &'a str, tag: &str) -> &'a str {
    let is_wrapped = text.strip_prefix('<').is_some_and(|rest| rest.starts_with(tag));
    is_wrapped.then(|| inside(text, tag)).flatten().unwrap_or(text)
}

/// What stands between the first `<tag>` and the last `</tag>`: for a text that can quote its tag.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// What stands in the first `<tag>`: for a short field, which a later text may quote.
pub fn field<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.split_once(&format!("</{tag}>"))?.0)
}

pub struct Element<'a> {
    pub tag: &'a str,
    pub attributes: &'a str,
    pub content: &'a str,
}

/// The element at the start of `text` and what follows it, if no words share its last line.
pub fn first_element(text: &str) -> Option<(Element<'_>, &str)> {
    let (opening, rest) = text.trim_start().strip_prefix('<')?.split_once('>')?;
    let (tag, attributes) = opening.split_once(' ').unwrap_or((opening, ""));
    let (content, after) = rest.split_once(&format!("</{tag}>"))?;
    let ends_line =
        after.trim_start_matches(' ').chars().next().is_none_or(|c| "\r\n<".contains(c));
    ends_line
        .then_some((Element { tag, attributes, content }, after.trim_start_matches(['\r', '\n'])))
}

/// The elements in `text`, if it holds nothing else.
pub fn only_elements(mut text: &str) -> Option<Vec<Element<'_>>> {
    let mut elements = Vec::new();
    while !text.trim_start().is_empty() {
        let (element, rest) = first_element(text)?;
        elements.push(element);
        text = rest;
    }
    Some(elements).filter(|elements| !elements.is_empty())
}

/// `text` without the elements named in `tags` that stand at its start or its end, on lines of
/// their own. Any other is being talked about.
pub fn without<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    let opens_one = |text: &str| {
        text.trim_start()
            .strip_prefix('<')
            .is_some_and(|rest| tags.iter().any(|tag| rest.starts_with(tag)))
    };
    while opens_one(text)
        && let Some((element, rest)) = first_element(text)
        && tags.contains(&element.tag)
    {
        text = rest;
    }
    while text.trim_end().ends_with('>')
        && let Some(tag) = tags.iter().find(|tag| text.trim_end().ends_with(&format!("</{tag}>")))
        && let Some((before, _)) = text.rsplit_once(&format!("<{tag}>"))
        && before.ends_with(['\n', '>'])
    {
        text = before.trim_end();
    }
    text
}

/// What is inside a code fence that encloses all of `text`. The start of a text will do.
pub fn unfenced(text: &str) -> &str {
    if !text.starts_with("```") {
        return text;
    }
    let Some((fence, rest)) = text.split_once('\n') else { return text };
    let ticks = &fence[..fence.len() - fence.trim_start_matches('`').len()];
    rest.trim_end().strip_suffix(ticks).unwrap_or(rest)
}

wire! {
    /// A content block, as the models' APIs, MCP and ACP all have them.
    pub struct ContentBlock {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub text: Json<'a>,
        pub name: Json<'a>,
        pub uri: Json<'a>,
        pub annotations: Json<'a>,
        title: Json<'a>,
        url: Json<'a>,
        tool_name: Json<'a>,
        #[serde(rename = "mimeType")]
        mime_type: Json<'a>,
        media_type: Json<'a>,
        source: Json<'a>,
        resource: Json<'a>,
        /// ACP puts a block inside another.
        content: Json<'a>,
    }
}

impl ContentBlock<'_> {
    /// The media type, or just `image`, if this is an image.
    pub fn image(&self) -> Option<String> {
        matches!(&*self.kind.text(), "image" | "input_image" | "local_image").then(|| {
            let media_type = self.mime_type.or(self.source.parse::<ContentBlock>().media_type);
            media_type.string().map_or_else(|| "image".to_owned(), String::from)
        })
    }

    /// The block's text, or a note that stands for it. Never Base64.
    pub fn plain(&self) -> String {
        if self.image().is_some() {
            return "[image]".to_owned();
        }
        if let Some(url) =
            self.url.string().filter(|url| !self.text.exists() && !url.starts_with("data:"))
        {
            return format!("{}  {url}", self.title.text()).trim_start().to_owned();
        }
        let resource: ContentBlock = self.resource.parse();
        match self.text.or(self.tool_name).or(resource.text).or(self.uri).or(resource.uri).string()
        {
            Some(text) => text.into_owned(),
            None if self.text.exists() => String::new(),
            None => self.kind.string().map(|kind| format!("[{kind}]")).unwrap_or_default(),
        }
    }
}

/// The content blocks in `json`, which may be one block, or ACP's list of wrapped ones.
pub fn blocks(json: Json<'_>) -> Vec<ContentBlock<'_>> {
    let all = json.list::<ContentBlock>().into_iter();
    all.filter(|block| !matches!(&*block.kind.text(), "diff" | "terminal"))
        .map(|block| if block.kind.is("content") { block.content.parse() } else { block })
        .collect()
}

/// The text of a string or of content blocks.
pub fn plain(json: Json) -> String {
    if json.is_string() {
        return json.text().into_owned();
    }
    let mut texts: Vec<String> = blocks(json).iter().map(ContentBlock::plain).collect();
    texts.retain(|text| !text.is_empty());
    if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") }
}

/// The text of an element as it was before it was escaped. Text that has a bare `&`, `<` or `>`
/// never was.
pub fn unescaped(text: &str) -> String {
    const ENTITIES: [(&str, &str); 5] =
        [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    let is_entity =
        |(at, _): (usize, &str)| ENTITIES.iter().any(|entity| text[at..].starts_with(entity.0));
    if text.contains(['<', '>']) || !text.match_indices('&').all(is_entity) {
        return text.to_owned();
    }
    ENTITIES.iter().fold(text.to_owned(), |text, (entity, sign)| text.replace(entity, sign))
}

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

/// What stands between `<tag>` and `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// `text` without the elements named in `tags` that stand at its start or its end. One in the
/// middle is being talked about.
pub fn without<'a>(mut text: &'a str, tags: &[&str]) -> &'a str {
    let is_at =
        |text: &str, tag: &str| text.starts_with(tag) && text[tag.len()..].starts_with(['>', ' ']);
    while let Some(rest) = text.trim_start().strip_prefix('<')
        && let Some(tag) = tags.iter().find(|tag| is_at(rest, tag))
        && let Some((_, after)) = rest.split_once(&format!("</{tag}>"))
    {
        text = after.trim_start_matches(['\r', '\n']);
    }
    while text.trim_end().ends_with('>')
        && let Some(tag) = tags.iter().find(|tag| text.trim_end().ends_with(&format!("</{tag}>")))
        && let Some((before, _)) = text.rsplit_once(&format!("<{tag}>"))
    {
        text = before.trim_end();
    }
    text
}

/// What is inside a code fence that encloses all of `text`. The start of a text will do.
pub fn unfenced(text: &str) -> &str {
    let Some((fence, rest)) = text.split_once('\n').filter(|_| text.starts_with("```")) else {
        return text;
    };
    let ticks = &fence[..fence.len() - fence.trim_start_matches('`').len()];
    rest.trim_end().strip_suffix(ticks).unwrap_or(rest)
}

wire! {
    /// A content block, as the models' APIs, MCP and ACP all have them.
    pub struct Block {
        #[serde(rename = "type")]
        pub kind: Json<'a>,
        pub text: Json<'a>,
        pub name: Json<'a>,
        pub uri: Json<'a>,
        pub annotations: Json<'a>,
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

impl Block<'_> {
    /// The media type, or just `image`, if this is an image.
    pub fn image(&self) -> Option<String> {
        matches!(&*self.kind.text(), "image" | "input_image" | "local_image").then(|| {
            let media_type = self.mime_type.or(self.source.parse::<Block>().media_type);
            media_type.string().map_or_else(|| "image".to_owned(), String::from)
        })
    }

    /// The block's text, or a note that stands for it. Never Base64.
    pub fn plain(&self) -> String {
        if self.image().is_some() {
            return "[image]".to_owned();
        }
        let resource: Block = self.resource.parse();
        match self.text.or(self.tool_name).or(resource.text).or(self.uri).or(resource.uri).string()
        {
            Some(text) => text.into_owned(),
            None if self.text.exists() => String::new(),
            None => self.kind.string().map(|kind| format!("[{kind}]")).unwrap_or_default(),
        }
    }
}

/// The content blocks in `json`, which may be one block, or ACP's list of wrapped ones.
pub fn blocks(json: Json<'_>) -> Vec<Block<'_>> {
    let all = json.list::<Block>().into_iter();
    all.filter(|block| !matches!(&*block.kind.text(), "diff" | "terminal"))
        .map(|block| if block.kind.is("content") { block.content.parse() } else { block })
        .collect()
}

/// The text of a string or of content blocks.
pub fn plain(json: Json) -> String {
    if json.is_string() {
        return json.text().into_owned();
    }
    let mut texts: Vec<String> = blocks(json).iter().map(Block::plain).collect();
    texts.retain(|text| !text.is_empty());
    if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") }
}

//! A message of the user as content blocks, in the form that this agent can take.

use std::path::{Path, PathBuf};

use agent_client_protocol_schema::v1 as acp;
use base64::{Engine, prelude::BASE64_STANDARD};
use url::Url;

use super::capabilities::Capabilities;

/// The largest image that is sent to an agent which names no lower limit.
pub const MOST_IMAGE_BYTES: u64 = 20 << 20;

/// A file or folder that a message refers to.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// As the user wrote it.
    pub name: String,
    /// Absolute.
    pub path: PathBuf,
    pub content: FileContent,
}

#[derive(Clone, Debug)]
pub enum FileContent {
    /// An image above [`MOST_IMAGE_BYTES`] is read only far enough to tell that it is too large.
    Image {
        media_type: &'static str,
        bytes: Vec<u8>,
    },
    Text(String),
    /// A folder, or a file that is large, binary or cannot be read.
    Other,
}

/// What the user sends.
pub struct UserPrompt<'a> {
    pub text: &'a str,
    pub attachments: &'a [Attachment],
    /// What the user's own commands have written since the last prompt.
    pub shell_reports: &'a [String],
    pub briefing: Option<&'a str>,
}

pub struct Blocks {
    pub blocks: Vec<acp::ContentBlock>,
    /// Sentences for the user, about the images that go only as links.
    pub problems: Vec<String>,
}

impl Blocks {
    pub fn has_links(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block, acp::ContentBlock::ResourceLink(_)))
    }
}

impl UserPrompt<'_> {
    pub(in crate::chat::connection) fn blocks(&self, agent: &Capabilities) -> Blocks {
        // An agent would take a path at the very start for one of its commands.
        let is_first = |file: &Attachment| {
            file.name.starts_with('/') && self.text.replace('\\', "").starts_with(&file.name)
        };
        let sign = if self.attachments.iter().any(is_first) { "Image: " } else { "" };
        let mut blocks = vec![acp::ContentBlock::from(format!("{sign}{}", self.text))];
        let (mut problems, mut images) = (Vec::new(), Vec::new());
        let misreads_links = agent.notes().misreads_links;
        let embeds_text = agent.takes_embedded_files && agent.notes().wants_text_embedded;
        for Attachment { name, path, content } in self.attachments {
            let Some(uri) = uri(path) else { continue };
            match content {
                FileContent::Image { media_type, bytes } => {
                    match refusal(agent, bytes.len() as u64, images.len() as u64) {
                        Some(why) => problems.push(format!("{name} goes only as a link: {why}")),
                        None => {
                            images.push((BASE64_STANDARD.encode(bytes), *media_type, uri));
                            continue;
                        }
                    }
                }
                FileContent::Text(text) if embeds_text => {
                    let file = acp::TextResourceContents::new(text.clone(), uri.as_str());
                    blocks
                        .push(embedded(acp::EmbeddedResourceResource::TextResourceContents(file)));
                    continue;
                }
                FileContent::Text(_) | FileContent::Other => {}
            }
            let uri =
                if misreads_links { format!("file://{}", path.display()) } else { uri.into() };
            blocks.push(acp::ContentBlock::ResourceLink(acp::ResourceLink::new(name.clone(), uri)));
        }
        let embeds_images = blocks.len() > 1 && agent.notes().drops_images_beside_files;
        blocks.extend(images.into_iter().map(|(data, media_type, uri)| {
            if embeds_images {
                let file = acp::BlobResourceContents::new(data, uri.as_str()).mime_type(media_type);
                embedded(acp::EmbeddedResourceResource::BlobResourceContents(file))
            } else {
                acp::ContentBlock::Image(acp::ImageContent::new(data, media_type))
            }
        }));
        blocks.extend(self.shell_reports.iter().cloned().map(acp::ContentBlock::from));
        blocks.extend(self.briefing.map(|text| acp::ContentBlock::from(text.to_owned())));
        Blocks { blocks, problems }
    }
}

fn embedded(file: acp::EmbeddedResourceResource) -> acp::ContentBlock {
    acp::ContentBlock::Resource(acp::EmbeddedResource::new(file))
}

/// Why an image of this size cannot follow `earlier` others.
fn refusal(agent: &Capabilities, bytes: u64, earlier: u64) -> Option<String> {
    let Some(limits) = agent.images else { return Some("the agent takes no images".to_owned()) };
    let most_bytes = limits.bytes.map_or(MOST_IMAGE_BYTES, |most| most.min(MOST_IMAGE_BYTES));
    if bytes > most_bytes {
        return Some(format!(
            "an image may have at most {:.1} MiB",
            most_bytes as f64 / f64::from(1 << 20)
        ));
    }
    let most = limits.per_prompt.filter(|most| earlier >= *most)?;
    Some(format!("the agent takes at most {most} images at a time"))
}

/// `None` if the path is not absolute. A folder that is written with its slash keeps it.
fn uri(path: &Path) -> Option<Url> {
    if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        Url::from_directory_path(path).ok()
    } else {
        Url::from_file_path(path).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_escapes_what_would_end_its_path_and_keeps_a_folders_slash() {
        let uri = |path: &str| uri(Path::new(path)).unwrap().to_string();
        assert_eq!(uri("/shop/ü #1?%.txt"), "file:///shop/%C3%BC%20%231%3F%25.txt");
        assert_eq!(uri("/shop/src/"), "file:///shop/src/");
    }
}

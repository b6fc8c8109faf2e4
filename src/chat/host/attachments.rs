//! Reads the files that a message refers to.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use crate::chat::{
    connection::{Attachment, FileContent, MOST_IMAGE_BYTES},
    effect::FileMention,
};

/// A longer text is left for the agent to read, in as much as it needs.
const MOST_TEXT_BYTES: u64 = 128 * 1024;

/// The files that exist, each once.
pub fn read(mentions: &[FileMention], directory: &Path) -> Vec<Attachment> {
    let mut files: Vec<Attachment> = Vec::new();
    for mention in mentions {
        let readings = mention.readings.iter().filter(|name| !name.is_empty());
        let found =
            readings.map(|name| (name, locate(name, directory))).find(|(_, path)| path.exists());
        let Some((name, path)) =
            found.filter(|(_, path)| files.iter().all(|file| file.path != *path))
        else {
            continue;
        };
        let content = content(&path).unwrap_or(FileContent::Other);
        if !mention.is_bare || matches!(content, FileContent::Image { .. }) {
            files.push(Attachment { name: name.clone(), path, content });
        }
    }
    files
}

fn locate(name: &str, directory: &Path) -> PathBuf {
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => directory.join(name),
    }
}

fn content(path: &Path) -> io::Result<FileContent> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Ok(FileContent::Other);
    }
    let (mut file, mut bytes) = (File::open(path)?.take(MOST_TEXT_BYTES + 1), Vec::new());
    file.read_to_end(&mut bytes)?;
    if let Some(media_type) = image_type(&bytes) {
        file.set_limit(MOST_IMAGE_BYTES);
        file.read_to_end(&mut bytes)?;
        return Ok(FileContent::Image { media_type, bytes });
    }
    let text =
        String::from_utf8(bytes).ok().filter(|text| file.limit() > 0 && !text.contains('\0'));
    Ok(text.map_or(FileContent::Other, FileContent::Text))
}

/// The kinds that models take. A file's name may lie, and a wrong type fails the whole turn.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

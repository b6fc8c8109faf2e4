//! Reads a file that may grow, and notices when it is truncated, rewritten or replaced.

use std::{fs::File, io, path::PathBuf};

use toolfold_agents::internal::input::{CHUNK, Store};

use crate::platform;

/// How much of each end of what was read is compared, to notice a file that was rewritten in place.
const FINGERPRINT: usize = 256;

/// What has happened to a file since it was last read.
#[derive(Debug, PartialEq, Eq)]
pub enum FileUpdate {
    None,
    Grown,
    /// What was read is no longer in it. The follower is now at the start of the new content.
    Replaced,
}

pub struct Follower {
    store: Store,
    /// Without a path, only the open file is watched, and not the name that it had.
    path: Option<PathBuf>,
    offset: u64,
    first_bytes: Vec<u8>,
    last_bytes: Vec<u8>,
}

impl Follower {
    pub fn new(store: Store, path: Option<PathBuf>) -> Self {
        Self { store, path, offset: 0, first_bytes: Vec::new(), last_bytes: Vec::new() }
    }

    /// The file that is being read.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// How many bytes have been read.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many per cent of the file have been read.
    pub fn percent(&self) -> io::Result<u8> {
        let length = self.store.metadata()?.len().max(self.offset);
        Ok((self.offset.saturating_mul(100).checked_div(length).unwrap_or(100)) as u8)
    }

    /// The next bytes, or none at the file's present end.
    pub fn read(&mut self) -> io::Result<Vec<u8>> {
        let bytes = self.store.read(self.offset, CHUNK)?;
        if !bytes.is_empty() {
            self.offset += bytes.len() as u64;
            self.first_bytes.extend(bytes.iter().take(FINGERPRINT - self.first_bytes.len()));
            self.last_bytes = bytes[bytes.len().saturating_sub(FINGERPRINT)..].to_vec();
        }
        Ok(bytes)
    }

    /// Looks at the file once, without waiting.
    pub fn check(&mut self) -> io::Result<FileUpdate> {
        let open = self.store.metadata()?;
        let at_path = self.path.as_ref().and_then(|path| File::open(path).ok());
        let successor = at_path
            .filter(|file| file.metadata().is_ok_and(|new| !platform::is_same_file(&new, &open)));
        if successor.is_some() || !self.still_holds_what_was_read() {
            let store = successor.map_or_else(|| self.store.clone(), Store::new);
            *self = Self::new(store, self.path.take());
            return Ok(FileUpdate::Replaced);
        }
        Ok(if open.len() > self.offset { FileUpdate::Grown } else { FileUpdate::None })
    }

    fn still_holds_what_was_read(&self) -> bool {
        let holds =
            |at: u64, bytes: &[u8]| self.store.read(at, bytes.len()).is_ok_and(|now| now == bytes);
        holds(0, &self.first_bytes)
            && holds(self.offset - self.last_bytes.len() as u64, &self.last_bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn growth_is_read_on_and_new_content_from_its_start() {
        let folder = tempfile::tempdir().unwrap();
        let (path, other) = (folder.path().join("log"), folder.path().join("other"));
        fs::write(&path, "one").unwrap();
        let mut file = Follower::new(Store::new(File::open(&path).unwrap()), Some(path.clone()));
        assert_eq!(file.read().unwrap(), b"one");
        let mut next = || (file.check().unwrap(), String::from_utf8(file.read().unwrap()).unwrap());
        assert_eq!(next(), (FileUpdate::None, String::new()));

        fs::write(&path, "one two").unwrap();
        assert_eq!(next(), (FileUpdate::Grown, " two".into()));
        fs::write(&path, "six two").unwrap();
        assert_eq!(next(), (FileUpdate::Replaced, "six two".into()));
        fs::write(&path, "six").unwrap();
        assert_eq!(next(), (FileUpdate::Replaced, "six".into()));
        fs::write(&other, "six").unwrap();
        fs::rename(&other, &path).unwrap();
        assert_eq!(next(), (FileUpdate::Replaced, "six".into()));
    }
}

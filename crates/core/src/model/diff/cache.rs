//! Keeps a diff's lines while its call is live, and so is drawn at every frame.
//!
//! Once the call has settled they are let go: a viewer holds every block of a conversation, and
//! must not come to hold every diff that has been scrolled past.

use std::sync::{Arc, Mutex};

use super::lines::DiffLines;

/// How to read a file that holds a zero byte.
#[derive(Clone, Copy)]
pub(super) enum ZeroBytes {
    MeanBinary,
    AreText,
}

/// The lines for each of the [`ZeroBytes`].
type Entries = [Option<Arc<DiffLines>>; 2];

/// Keeps nothing unless it was made by [`LinesCache::on`]. Clones share what is kept.
#[derive(Clone, Debug, Default)]
pub(super) struct LinesCache(Option<Arc<Mutex<Option<Entries>>>>);

impl LinesCache {
    pub fn on() -> Self {
        Self(Some(Arc::new(Mutex::new(Some(Entries::default())))))
    }

    /// Turns the cache off for all its clones.
    pub fn turn_off(&self) {
        if let Some(Ok(mut entries)) = self.0.as_deref().map(Mutex::lock) {
            *entries = None;
        }
    }

    pub fn get_or(&self, key: ZeroBytes, make: impl FnOnce() -> DiffLines) -> Arc<DiffLines> {
        if let Some(Ok(mut entries)) = self.0.as_deref().map(Mutex::lock)
            && let Some(entries) = entries.as_mut()
        {
            return Arc::clone(entries[key as usize].get_or_insert_with(|| Arc::new(make())));
        }
        Arc::new(make())
    }
}

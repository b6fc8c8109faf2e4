//! A map that forgets its oldest keys, so that no decoder's memory grows with its input.

use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

/// At least this many of the latest keys are kept, and at most twice as many.
const KEPT: usize = 3584;

pub struct Recent<V> {
    newer: HashMap<u64, V>,
    older: HashMap<u64, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { newer: HashMap::default(), older: HashMap::default() }
    }
}

pub fn hash(key: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}

impl<V> Recent<V> {
    pub fn get(&self, key: impl Hash) -> Option<&V> {
        let key = hash(key);
        self.newer.get(&key).or_else(|| self.older.get(&key))
    }

    pub fn remove(&mut self, key: impl Hash) -> Option<V> {
        let key = hash(key);
        self.newer.remove(&key).or_else(|| self.older.remove(&key))
    }

    /// Returns whether the key is new.
    pub fn insert(&mut self, key: impl Hash, value: V) -> bool {
        if self.newer.len() >= KEPT {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let key = hash(key);
        let was_older = self.older.remove(&key).is_some();
        self.newer.insert(key, value).is_none() && !was_older
    }
}

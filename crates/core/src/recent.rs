//! A map that forgets its oldest keys, so that memory does not grow with the input.

#![allow(missing_docs)]
use std::hash::{BuildHasher, Hash};

use foldhash::HashMap;

/// Keeps at least the latest `KEPT` keys, and at most twice as many. Only a key's hash is stored.
#[derive(Clone, Debug)]
pub struct Recent<V, const KEPT: usize = 3584> {
    newer: HashMap<u64, V>,
    older: HashMap<u64, V>,
}

impl<V, const KEPT: usize> Default for Recent<V, KEPT> {
    fn default() -> Self {
        Self { newer: HashMap::default(), older: HashMap::default() }
    }
}

/// The same in every run, so that output never depends on a random seed.
pub fn hash(key: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(key)
}

impl<V, const KEPT: usize> Recent<V, KEPT> {
    pub fn get(&self, key: impl Hash) -> Option<&V> {
        let key = hash(key);
        self.newer.get(&key).or_else(|| self.older.get(&key))
    }

    pub fn get_mut(&mut self, key: impl Hash) -> Option<&mut V> {
        let key = hash(key);
        self.newer.get_mut(&key).or_else(|| self.older.get_mut(&key))
    }

    pub fn contains(&self, key: impl Hash) -> bool {
        self.get(key).is_some()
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

    /// In no particular order.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.older.values_mut().chain(self.newer.values_mut())
    }
}

//! Which files the system says were written, so that thousands of logs need not be asked in turn.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher, event::ModifyKind};

#[derive(Default)]
pub struct WrittenFiles {
    pub paths: HashSet<PathBuf>,
    /// Whether any of them has appeared or been renamed.
    pub has_new: bool,
    /// Whether the system has lost count.
    pub has_gaps: bool,
}

pub struct FileWatcher {
    watcher: Option<RecommendedWatcher>,
    written: Arc<Mutex<WrittenFiles>>,
    /// For each folder that was asked for, its real path if it is watched.
    roots: HashMap<PathBuf, Option<PathBuf>>,
}

impl FileWatcher {
    pub fn new() -> Self {
        let written = Arc::<Mutex<WrittenFiles>>::default();
        let shared = Arc::clone(&written);
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            shared.lock().unwrap_or_else(PoisonError::into_inner).add(event);
        });
        Self { watcher: watcher.ok(), written, roots: HashMap::new() }
    }

    /// Watches all under `root`. Returns whether that has begun just now.
    pub fn watch(&mut self, root: &Path) -> bool {
        if self.roots.contains_key(root) {
            return false;
        }
        let real = root.canonicalize().ok().filter(|real| {
            let watched = self.watcher.as_mut().map(|it| it.watch(real, RecursiveMode::Recursive));
            log::debug!("watching {real:?}: {watched:?}");
            matches!(watched, Some(Ok(())))
        });
        let has_begun = real.is_some();
        self.roots.insert(root.to_owned(), real);
        has_begun
    }

    pub fn watches(&self, root: &Path) -> bool {
        self.roots.get(root).is_some_and(Option::is_some)
    }

    /// Those since the last call, spelt as their roots were.
    pub fn take(&self) -> WrittenFiles {
        let written =
            std::mem::take(&mut *self.written.lock().unwrap_or_else(PoisonError::into_inner));
        let respelt = written.paths.iter().flat_map(|path| {
            let roots = self.roots.iter();
            roots
                .filter_map(|(root, real)| Some(root.join(path.strip_prefix(real.as_ref()?).ok()?)))
        });
        WrittenFiles { paths: respelt.collect(), ..written }
    }
}

impl WrittenFiles {
    fn add(&mut self, event: notify::Result<notify::Event>) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            self.has_gaps = true;
            return;
        };
        match event.kind {
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return,
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) => {}
            _ => self.has_new = true,
        }
        // SQLite writes this file for a reader too, so a look would cause the next.
        let is_index = |path: &PathBuf| path.as_os_str().as_encoded_bytes().ends_with(b"-shm");
        self.paths.extend(event.paths.into_iter().filter(|path| !is_index(path)));
    }
}

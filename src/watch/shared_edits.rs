//! Notices when two conversations that both run have edited the same file.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use toolfold_core::internal::Report;

use crate::conversations::{self, Standing};

/// By their logs, those that run, each with the files that it is known to have edited.
#[derive(Default)]
pub struct SharedEdits(BTreeMap<PathBuf, (Arc<Standing>, BTreeSet<PathBuf>)>);

impl SharedEdits {
    pub fn follow(&mut self, now: &Arc<Standing>) {
        let before = self.0.remove(&now.saved.path);
        if now.state.is_running() {
            let mut files = before.map(|(_, files)| files).unwrap_or_default();
            files.extend(now.activity.iter().flat_map(|activity| activity.edited.iter().cloned()));
            self.0.insert(now.saved.path.clone(), (Arc::clone(now), files));
        }
    }

    pub fn forget(&mut self, log: &Path) {
        self.0.remove(log);
    }

    pub fn running(&self) -> impl Iterator<Item = &Arc<Standing>> {
        self.0.values().map(|(standing, _)| standing)
    }

    /// A sentence for each such file. The end of a log shows only the latest edits, so the
    /// earlier ones come from its `report`.
    pub fn warnings<'a>(&self, report: impl Fn(&Path) -> Option<&'a Report>) -> Vec<String> {
        let mut editors = BTreeMap::<PathBuf, Vec<&Standing>>::new();
        for (log, (standing, latest)) in &self.0 {
            let earlier = report(log).into_iter().flat_map(|report| {
                let files = report.files.iter().filter(|file| !file.is_aside);
                files.map(|file| Path::new(&report.directory).join(&file.path))
            });
            for file in earlier.chain(latest.iter().cloned()).collect::<BTreeSet<_>>() {
                editors.entry(file).or_default().push(standing);
            }
        }
        let shared = editors.into_iter().filter(|(_, editors)| editors.len() > 1);
        shared.map(|(file, editors)| sentence(&file, &editors)).collect()
    }
}

fn sentence(file: &Path, editors: &[&Standing]) -> String {
    let ids = conversations::ShortIds::of(editors.iter().map(|it| &it.saved));
    let names: Vec<String> =
        editors.iter().map(|it| format!("{} {}", it.saved.agent, ids.get(&it.saved))).collect();
    let inside = editors.iter().find_map(|it| file.strip_prefix(it.saved.directory.as_ref()?).ok());
    format!("{} is edited by {}", inside.unwrap_or(file).display(), names.join(" and "))
}

//! The copy that Kimi Code makes of a file before a turn first changes it.

use std::{
    collections::VecDeque,
    fs,
    path::{Path, PathBuf},
};

use crate::{
    decode::subagents::SubagentLogs,
    json::{Json, Object, wire},
    saved::logs::side_file,
};

pub const TRACKED: &str = "file_history.tracked";

wire! {
    struct TrackingRecord {
        #[serde(rename = "type")]
        kind: Json<'a>,
        time: Json<'a>,
        path: Json<'a>,
        entry: Object<HistoryEntry<'a>>,
    }

    struct HistoryEntry {
        key: Json<'a>,
        size: Json<'a>,
        oversize: Json<'a>,
    }
}

pub struct FileCopy {
    pub path: String,
    pub existed: bool,
    pub text: Option<String>,
}

impl FileCopy {
    /// `record` is of `log`, beside which the copy lies.
    pub fn named_in(record: &str, log: Option<&Path>) -> Self {
        let TrackingRecord { path, entry, .. } = Json::new(record).parse();
        Self {
            path: path.text().into_owned(),
            existed: entry.key.or(entry.size).exists() || entry.oversize.is_true(),
            text: log.and_then(|log| text_of(&entry, log)),
        }
    }
}

fn text_of(entry: &HistoryEntry, log: &Path) -> Option<String> {
    let key = entry.key.text();
    let name = key.strip_prefix("file-history/")?;
    // So a log cannot point at other files.
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '@');
    let file = log.with_file_name("file-history").join(name);
    if !is_plain || !file.is_file() {
        return None;
    }
    let is_whole = |text: &String| entry.size.int() == i64::try_from(text.len()).ok();
    fs::read_to_string(file).ok().filter(is_whole)
}

/// The copies for a subagent's edits, which only the main log names.
#[derive(Default)]
pub struct MainHistory {
    log: PathBuf,
    /// With their times, in order.
    records: VecDeque<(i64, String)>,
}

impl MainHistory {
    pub fn beside(logs: &SubagentLogs) -> Self {
        let Some(log) = logs.in_neighbour("main") else { return Self::default() };
        let text = side_file(&log);
        let records = text.lines().filter(|line| line.contains(TRACKED)).filter_map(|line| {
            let record: TrackingRecord = Json::new(line).parse();
            record.kind.is(TRACKED).then_some((record.time.int()?, line.to_owned()))
        });
        Self { records: records.collect(), log }
    }

    /// The copies that were made between these times. Earlier ones are dropped.
    pub fn between(&mut self, start: i64, end: i64) -> Vec<FileCopy> {
        let made = self.records.drain(..self.records.partition_point(|(time, _)| *time <= end));
        let made = made.filter(|(time, _)| *time >= start);
        made.map(|(_, record)| FileCopy::named_in(&record, Some(&self.log))).collect()
    }
}

//! Reads a conversation in the background. Results stay in the file, as byte ranges.

use std::{
    io::Read,
    path::PathBuf,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender},
    },
    time::{Duration, Instant},
};

use toolfold_agents::internal::{
    input::{Backing, CHUNK, Store},
    saved,
};
use toolfold_core::{
    Block, Transcript,
    internal::{Archive, Scope, first_words},
};

use crate::{
    conversations::Standing,
    error::{Result, ResultExt},
    input::{Feed, FileUpdate, Follower, Rereadable},
    report::job::Wake,
    threads::{self, Chunk},
};

/// How often a file that is followed is looked at.
const POLL: Duration = Duration::from_millis(100);
/// How often progress is reported.
const REPORT: Duration = Duration::from_millis(50);
/// Up to this offset every chunk is reported at once, so that the first screen appears early.
const EAGER_BYTES: u64 = 8 * CHUNK as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadProgress {
    /// This many per cent have been read.
    Reading(u8),
    /// All there is has been read, and more may come.
    Waiting,
    Done,
}

pub enum IndexUpdate {
    /// Blocks to add for good, and those that stand after them for now.
    Read {
        settled: Archive,
        live: Vec<Block>,
        progress: ReadProgress,
        warnings: Vec<String>,
    },
    Title(String),
    /// The file was truncated or replaced, and is read again.
    Restart,
}

/// The file that holds what has been read, and its path if it has one.
type SharedStore = Arc<Mutex<Option<(Store, Option<PathBuf>)>>>;

/// Dropping it stops the thread.
pub struct Indexer {
    updates: Receiver<Result<IndexUpdate>>,
    standings: Sender<Arc<Standing>>,
    kept: SharedStore,
    is_wanted: Arc<AtomicBool>,
}

impl Indexer {
    pub fn spawn(origin: Rereadable, scope: Scope, name: &str, follow: bool, wake: Wake) -> Self {
        let (sender, updates) = mpsc::channel();
        let is_wanted = Arc::new(AtomicBool::new(true));
        let kept = SharedStore::default();
        let (standings, inbox) = mpsc::channel();
        let mut worker = Worker {
            settled: Archive::default(),
            title: None,
            standing: None,
            standings: inbox,
            name: name.to_owned(),
            follow,
            scope,
            sender,
            wake,
            kept: Arc::clone(&kept),
            is_wanted: Arc::clone(&is_wanted),
        };
        std::thread::spawn(move || {
            let result = match origin {
                Rereadable::File(store, path) => worker.file(store, path),
                Rereadable::Pipe(pipe) => worker.pipe(pipe),
            };
            result.unwrap_or_else(|error| worker.send(Err(error)));
        });
        Self { updates, standings, kept, is_wanted }
    }

    /// Has the open calls drawn as the conversation stands.
    pub fn set_standing(&self, standing: Arc<Standing>) {
        let _ = self.standings.send(standing);
    }

    /// The input that has been read so far, for a report to read again.
    pub fn origin(&self) -> Option<Rereadable> {
        let kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner).clone();
        kept.map(|(store, path)| Rereadable::File(store, path))
    }

    pub fn updates(&self) -> impl Iterator<Item = Result<IndexUpdate>> {
        self.updates.try_iter()
    }
}

impl Drop for Indexer {
    fn drop(&mut self) {
        self.is_wanted.store(false, Ordering::Relaxed);
    }
}

struct Worker {
    /// What has settled since the last report.
    settled: Archive,
    /// The one that was last reported.
    title: Option<String>,
    standing: Option<Arc<Standing>>,
    standings: Receiver<Arc<Standing>>,
    name: String,
    follow: bool,
    scope: Scope,
    sender: Sender<Result<IndexUpdate>>,
    wake: Wake,
    kept: SharedStore,
    is_wanted: Arc<AtomicBool>,
}

impl Worker {
    fn send(&self, update: Result<IndexUpdate>) {
        let _ = self.sender.send(update);
        (self.wake)();
    }

    /// Packs what settles at once, so that no more than a chunk's blocks are ever unpacked.
    fn push(&mut self, feed: &mut Feed, bytes: &[u8]) -> Result<()> {
        feed.push(bytes)?;
        self.settled.extend(feed.sink.take_settled());
        Ok(())
    }

    fn report(&mut self, feed: &mut Feed, progress: ReadProgress) {
        let mut settled = std::mem::take(&mut self.settled);
        settled.extend(feed.sink.take_settled());
        let preview = (progress == ReadProgress::Waiting).then(|| feed.as_it_stands());
        let live = match preview {
            Some(mut preview) => {
                self.standing.iter().for_each(|standing| standing.mark(&mut preview));
                [preview.take_settled(), preview.live()].concat()
            }
            None => feed.sink.live(),
        };
        let title = feed.title.clone().finish();
        if title != self.title {
            self.title = title;
            self.send(Ok(IndexUpdate::Title(first_words(
                self.title.as_deref().unwrap_or_default(),
            ))));
        }
        self.send(Ok(IndexUpdate::Read {
            settled,
            live,
            progress,
            warnings: feed.take_warnings(),
        }));
    }

    fn keep(&self, store: &Store, path: Option<PathBuf>) {
        *self.kept.lock().unwrap_or_else(PoisonError::into_inner) = Some((store.clone(), path));
    }

    fn is_wanted(&self) -> bool {
        self.is_wanted.load(Ordering::Relaxed)
    }

    fn pipe(&mut self, pipe: Box<dyn Read + Send>) -> Result<()> {
        let spool = Store::spool().context("cannot make a temporary file")?;
        self.keep(&spool, None);
        let mut feed = Feed::new(
            &self.name,
            None,
            Backing::Spool(spool),
            self.scope.restrict(Transcript::new()),
        );
        let (sender, chunks) = mpsc::sync_channel(4);
        threads::spawn_chunk_reader(pipe, sender, |chunk| chunk);
        let (mut reported, mut is_behind) = (Instant::now(), false);
        while self.is_wanted() {
            match chunks.recv_timeout(if is_behind { REPORT } else { Duration::MAX }) {
                Ok(Chunk::Bytes(bytes)) => self.push(&mut feed, &bytes)?,
                Ok(Chunk::End(read)) => {
                    read.with_context(|| self.unreadable())?;
                    break;
                }
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => break,
            }
            is_behind = reported.elapsed() < REPORT;
            if !is_behind {
                self.report(&mut feed, ReadProgress::Waiting);
                reported = Instant::now();
            }
        }
        feed.finish().and(feed.check_turns(self.scope))?;
        self.report(&mut feed, ReadProgress::Done);
        Ok(())
    }

    fn file(&mut self, store: Store, path: Option<PathBuf>) -> Result<()> {
        let new_feed = |worker: &Self, file: &Follower| {
            worker.keep(file.store(), path.clone());
            let backing = Backing::File(file.store().clone());
            Feed::new(
                &worker.name,
                path.as_deref(),
                backing,
                worker.scope.restrict(Transcript::new()),
            )
        };
        let mut file = Follower::new(store, path.clone());
        let mut feed = new_feed(self, &file);
        while self.is_wanted() {
            let is_at_start = file.offset() == 0;
            self.read_to_end(&mut file, &mut feed)?;
            if is_at_start && let Some(title) = path.as_deref().and_then(saved::title_apart) {
                feed.title.give(title);
            }
            if !self.follow {
                feed.finish().and(feed.check_turns(self.scope))?;
                self.report(&mut feed, ReadProgress::Done);
                break;
            }
            self.report(&mut feed, ReadProgress::Waiting);
            if self.wait_for_change(&mut file)? == FileUpdate::Replaced {
                self.send(Ok(IndexUpdate::Restart));
                feed = new_feed(self, &file);
            }
        }
        Ok(())
    }

    fn read_to_end(&mut self, file: &mut Follower, feed: &mut Feed) -> Result<()> {
        let mut reported = Instant::now();
        while self.is_wanted() {
            let bytes = file.read().with_context(|| self.unreadable())?;
            self.push(feed, &bytes)?;
            if bytes.is_empty() {
                break;
            }
            if file.offset() <= EAGER_BYTES || reported.elapsed() >= REPORT {
                let percent = file.percent().with_context(|| self.unreadable())?;
                self.report(feed, ReadProgress::Reading(percent));
                reported = Instant::now();
            }
        }
        Ok(())
    }

    /// Returns [`FileUpdate::None`] if the state has changed, or the viewer has been closed.
    fn wait_for_change(&mut self, file: &mut Follower) -> Result<FileUpdate> {
        let mut change = FileUpdate::None;
        while change == FileUpdate::None && self.is_wanted() {
            std::thread::sleep(POLL);
            change = file.check().with_context(|| self.unreadable())?;
            if let Some(standing) = self.standings.try_iter().last() {
                self.standing = Some(standing);
                break;
            }
        }
        Ok(change)
    }

    fn unreadable(&self) -> String {
        format!("cannot read {}", self.name)
    }
}

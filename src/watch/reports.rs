//! Sums conversations up in the background. Of a long log that has grown, only the rest is read.

use std::{
    collections::{HashMap, VecDeque},
    path::{Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    time::SystemTime,
};

use toolfold_agents::internal::input::Backing;
use toolfold_core::internal::{Digest, Report, Scope, State};

use crate::{
    conversations::Standing,
    error::{Error, Result},
    input::{Feed, FileUpdate, Follower, Rereadable, Source},
    report::{self, job::Wake},
};

/// A shorter log is simply read again.
const LONG: u64 = 4 << 20;
/// How many long logs are kept as far as they have been read.
const MOST_KEPT: usize = 6;
/// After this many chunks of a long log, it sees whether another is wanted first.
const CHUNKS_AT_ONCE: usize = 64;

/// A report is out of date once either differs.
type Version = (SystemTime, State);

fn version(standing: &Standing) -> Version {
    (standing.saved.modified, standing.state)
}

/// Dropping it stops the thread.
pub struct Reports {
    wishes: Sender<Vec<Arc<Standing>>>,
    results: Receiver<(Arc<Standing>, Result<Report>)>,
    asked: Vec<(PathBuf, Version)>,
    made: HashMap<PathBuf, (Version, Result<Report>)>,
}

impl Reports {
    pub fn start(wake: Wake) -> Self {
        let ((wishes, inbox), (outbox, results)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || work(&inbox, &outbox, &wake));
        Self { wishes, results, asked: Vec::new(), made: HashMap::new() }
    }

    /// Takes in what has been made, asks for the rest of these in their order, and forgets all others.
    /// One that runs is summed up once, and not again until its turn is over.
    pub fn want(&mut self, wanted: &[&Arc<Standing>]) {
        for (standing, report) in self.results.try_iter() {
            self.made.insert(standing.saved.path.clone(), (version(&standing), report));
        }
        self.made.retain(|path, _| wanted.iter().any(|it| it.saved.path == *path));
        let is_made = |it: &Standing| {
            let made = self.made.get(&it.saved.path);
            made.is_some_and(|(made, _)| it.state.is_running() || *made == version(it))
        };
        let missing: Vec<_> = wanted.iter().filter(|it| !is_made(it)).copied().cloned().collect();
        let asked: Vec<_> = missing.iter().map(|it| (it.saved.path.clone(), version(it))).collect();
        if asked != self.asked {
            self.asked = asked;
            let _ = self.wishes.send(missing);
        }
    }

    /// Of the conversation as it stands.
    pub fn current(&self, standing: &Standing) -> Option<&Result<Report>> {
        let (made, report) = self.made.get(&standing.saved.path)?;
        (*made == version(standing)).then_some(report)
    }

    /// However old it is.
    pub fn last(&self, log: &Path) -> Option<&Report> {
        self.made.get(log)?.1.as_ref().ok()
    }
}

struct LongLog {
    path: PathBuf,
    file: Follower,
    feed: Feed<Digest>,
}

fn work(
    inbox: &Receiver<Vec<Arc<Standing>>>,
    outbox: &Sender<(Arc<Standing>, Result<Report>)>,
    wake: &Wake,
) -> Option<()> {
    let (mut queue, mut kept) = (VecDeque::new(), Vec::new());
    loop {
        match inbox.try_recv() {
            Ok(wishes) => queue = wishes.into(),
            Err(TryRecvError::Disconnected) => return None,
            Err(TryRecvError::Empty) => match queue.front() {
                None => queue = inbox.recv().ok()?.into(),
                Some(standing) => {
                    if let Some(report) = read_on(standing, &mut kept).transpose() {
                        outbox.send((queue.pop_front()?, report.map(without_hunks))).ok()?;
                        wake();
                    }
                }
            },
        }
    }
}

fn digest_for(standing: &Standing, mut digest: Digest) -> Digest {
    digest.set_title(standing.saved.title.clone());
    digest.set_state(standing.state);
    digest
}

/// `None` while there is more to read. `kept` has the one that was last read at its end.
fn read_on(standing: &Standing, kept: &mut Vec<LongLog>) -> Result<Option<Report>> {
    let (path, name) = (&standing.saved.path, "the conversation");
    let known = kept.iter().position(|log| log.path == *path).map(|at| kept.remove(at));
    let known =
        known.and_then(|mut log| (log.file.check().ok()? != FileUpdate::Replaced).then_some(log));
    let mut log = match known {
        Some(log) => log,
        None => match Rereadable::of(Source::open(Some(path))?)? {
            Rereadable::File(store, _) if store.metadata()?.len() >= LONG => LongLog {
                path: path.clone(),
                feed: Feed::new(
                    name,
                    Some(path),
                    Backing::File(store.clone()),
                    Digest::new(Scope::Whole),
                ),
                file: Follower::new(store, Some(path.clone())),
            },
            short => {
                let digest = digest_for(standing, Digest::new(Scope::Whole));
                return Ok(Some(report::read(short, name, digest, || true)?.0));
            }
        },
    };
    let mut report = None;
    for _ in 0..CHUNKS_AT_ONCE {
        let bytes = log.file.read()?;
        if bytes.is_empty() {
            let digest = digest_for(standing, log.feed.as_it_stands());
            report = Some(digest.finish().map_err(|turns| Error::no_such_turn(name, turns))?);
            break;
        }
        log.feed.push(&bytes)?;
    }
    kept.push(log);
    kept.drain(..kept.len().saturating_sub(MOST_KEPT));
    Ok(report)
}

/// A summary only asks whether there are any.
fn without_hunks(mut report: Report) -> Report {
    report
        .files
        .iter_mut()
        .filter_map(|file| file.hunks.as_mut().ok())
        .for_each(|hunks| *hunks = String::new());
    report
}

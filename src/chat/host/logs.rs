//! What a chat learns from the agent's saved logs.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader},
    ops::ControlFlow,
    path::Path,
};

use toolfold_agents::internal::{
    acp::client::LastUsed,
    agents,
    input::{Backing, Store},
    saved::{Filter, Located, Unread, locate, with_id},
};
use toolfold_core::{Block, Event, Transcript, Usage};

use crate::{
    chat::connection::{LogLookup, PastSession, SessionId},
    conversations,
    input::{Feed, Rereadable, Sink, Source},
};

/// The conversations in the logs of the agent with this name, the latest first.
pub fn sessions(agent: &str, directory: &Path) -> Vec<PastSession> {
    let own = conversations::resumable(agent, directory.to_owned()).into_iter();
    own.map(|saved| PastSession {
        when: conversations::age(&saved),
        id: SessionId::new(saved.id),
        title: saved.title,
    })
    .collect()
}

fn log_of(agent: &'static str, id: &SessionId) -> Option<Located> {
    let own = locate(&Filter { agent: Some(agent), ..Filter::default() }, &Unread::default());
    own.into_iter().find(|log| log.id == id.as_str())
}

/// The whole conversation, for a fork with the turns that it has inherited.
fn source(agent: &'static str, id: &SessionId) -> Option<Source> {
    let log = log_of(agent, id)?;
    let own = Source::open(Some(&log.path)).ok()?;
    match log.with_inherited() {
        Some(bytes) => Some(Source { path: None, bytes: bytes.ok()?, ..own }),
        None => Some(own),
    }
}

pub fn open(agent: &'static str, id: &SessionId) -> Option<Rereadable> {
    Rereadable::of(source(agent, id)?).ok()
}

/// Finds the agent's conversation whose id is this or begins with it, and draws its log.
pub fn look_up(agent: &'static str, id: &SessionId) -> LogLookup {
    if let Some(source) = source(agent, id) {
        return LogLookup::Found(id.clone(), blocks(source).unwrap_or_default());
    }
    let found = with_id(id.as_str(), &Unread::default()).into_iter();
    let ids: HashSet<String> = found.filter(|it| it.agent == agent).map(|it| it.id).collect();
    match ids.iter().next().map(SessionId::new) {
        None => LogLookup::Missing,
        Some(_) if ids.len() > 1 => LogLookup::Ambiguous(ids.len()),
        Some(whole) => {
            let blocks = source(agent, &whole).and_then(blocks);
            LogLookup::Found(whole, blocks.unwrap_or_default())
        }
    }
}

/// Results go to a temporary file of ours, since the agent may rewrite its log when it loads it.
fn blocks(source: Source) -> Option<Vec<Block>> {
    let backing = Store::spool().map_or(Backing::Memory, Backing::Spool);
    let transcript = Transcript::without_hidden_results();
    let mut feed = Feed::new(&source.name, source.path.as_deref(), backing, transcript);
    feed.read(source.bytes, |_| Ok(ControlFlow::Continue(()))).ok()?;
    for warning in feed.take_warnings() {
        feed.sink.apply(Event::Notice(format!("In its log: {warning}")));
    }
    Some(feed.sink.take_settled())
}

/// What a log tells of its last turn.
#[derive(Default)]
pub struct LoggedTurn {
    pub usages: Vec<Usage>,
    pub dollars: f64,
    total_dollars: f64,
    /// The last error, unless the model has answered since.
    pub failure: Option<String>,
}

impl Sink for LoggedTurn {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Prompt(_) => {
                *self = Self { total_dollars: self.total_dollars, ..Self::default() }
            }
            Event::Error(error) => self.failure = Some(error),
            Event::Text(_) | Event::Thought(_) | Event::Call(_) => self.failure = None,
            Event::Usage(usage) => self.usages.push(usage),
            Event::TotalCostUsd(total) => {
                self.dollars += total - std::mem::replace(&mut self.total_dollars, total)
            }
            _ => {}
        }
    }
}

pub fn last_turn(agent: &'static str, id: &SessionId) -> Option<LoggedTurn> {
    let source = source(agent, id)?;
    let mut feed = Feed::new(&source.name, None, Backing::Memory, LoggedTurn::default());
    feed.read(source.bytes, |_| Ok(ControlFlow::Continue(()))).ok()?;
    Some(feed.sink)
}

/// `None` unless the log is read to its end, since any line may change the mode.
pub fn last_used(agent: &'static str, id: &SessionId) -> Option<LastUsed> {
    let read = agents::named(agent)?.client_notes().last_used?;
    let mut is_whole = true;
    let mut lines =
        BufReader::new(log_of(agent, id)?.open().ok()?).split(b'\n').map_while(|line| {
            is_whole = line.is_ok();
            Some(String::from_utf8_lossy(&line.ok()?).into_owned())
        });
    let last = read(&mut lines);
    is_whole.then_some(last)
}

//! What a chat learns from the agent's saved logs.

use std::{
    io::{BufRead, BufReader},
    path::Path,
};

use toolfold_agents::internal::{
    acp::client::LastUsed,
    agents,
    saved::{Filter, Located, Unread, locate},
};

use crate::{
    chat::connection::{PastSession, SessionId},
    conversations,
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

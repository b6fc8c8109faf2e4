//! Panes of tmux: the titles that agents give them, and going to one. Their screens are never read.

use std::{
    collections::HashMap,
    io::{self, Read},
    process::{Command, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

/// A server that takes longer counts as gone.
const PATIENCE: Duration = Duration::from_secs(2);
/// Titles are asked for again after this time.
const FRESH: Duration = Duration::from_millis(600);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pane {
    id: String,
    /// `None` for the server that tmux itself would choose.
    socket: Option<String>,
}

impl Pane {
    /// `server` is what tmux puts in `$TMUX`: its socket and two numbers.
    pub(super) fn new(id: &str, server: Option<&str>) -> Option<Self> {
        id.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self { id: id.to_owned(), socket: server.and_then(socket).map(str::to_owned) })
    }

    /// Makes it the current pane, and takes the user there if they are in the same tmux.
    pub fn go_to(&self) -> io::Result<()> {
        let id = &*self.id;
        self.ask(&["select-window", "-t", id, ";", "select-pane", "-t", id])?;
        let own = std::env::var("TMUX").unwrap_or_default();
        if socket(&own).is_none_or(|own| self.socket.as_deref().is_some_and(|its| its != own)) {
            let socket = self.socket.iter().flat_map(|socket| ["-S", socket]);
            let words = ["tmux"].into_iter().chain(socket).chain(["attach", "-t", id]);
            let command = shlex::try_join(words).map_err(io::Error::other)?;
            return Err(io::Error::other(format!("you are not in its tmux; run {command}")));
        }
        self.ask(&["switch-client", "-t", id]).map(drop)
    }

    fn ask(&self, words: &[&str]) -> io::Result<String> {
        let mut command = Command::new("tmux");
        // Without `-u`, it replaces all but ASCII where the locale does not name UTF-8.
        command.arg("-u").args(self.socket.iter().flat_map(|socket| ["-S", socket])).args(words);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (out, (sender, answer)) = (child.stdout.take(), mpsc::channel());
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = out.map(|mut out| out.read_to_end(&mut bytes));
            sender.send(bytes)
        });
        let answer = answer.recv_timeout(PATIENCE);
        if answer.is_err() {
            child.kill()?;
        }
        match (child.wait()?.success(), answer) {
            (true, Ok(bytes)) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            _ => Err(io::Error::other(format!("tmux cannot reach the pane {}", self.id))),
        }
    }
}

fn socket(server: &str) -> Option<&str> {
    server.rsplitn(3, ',').nth(2)
}

/// For each server, when it was asked and its lines of a pane's id and title.
#[derive(Default)]
pub(super) struct PaneTitles(HashMap<Option<String>, (Instant, String)>);

impl PaneTitles {
    pub fn of(&mut self, pane: &Pane) -> Option<String> {
        self.0.retain(|_, (asked, _)| asked.elapsed() < FRESH);
        let (_, lines) = self.0.entry(pane.socket.clone()).or_insert_with(|| {
            let lines = pane.ask(&["list-panes", "-a", "-F", "#{pane_id} #{pane_title}"]);
            (Instant::now(), lines.unwrap_or_default())
        });
        let title = lines.lines().find_map(|line| line.strip_prefix(&pane.id)?.strip_prefix(' '));
        title.map(str::to_owned)
    }
}

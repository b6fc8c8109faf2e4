//! Connects a pager to the terminal and to its input. Both `view` and `chat` run one.

use std::{
    io::{self, Stdout},
    path::PathBuf,
    sync::{Arc, mpsc::Sender},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use crossterm::event::Event;
use ratatui::{Terminal, backend::CrosstermBackend};
use toolfold_agents::internal::input::CHUNK;
use toolfold_core::internal::{Digest, Scope};

use super::{
    index::Indexer,
    pager::{Changes, Pager, Reaction},
};
use crate::{
    conversations::{self, Standing},
    editor,
    error::{Error, Result, ResultExt},
    input::Rereadable,
    output::look::Look,
    platform,
    report::job::{Job, Wake},
    terminal,
    watch::monitor::Monitor,
};

/// A pager on the alternate screen, with the thread that reads for it.
pub struct Viewer {
    pager: Pager,
    indexer: Indexer,
    /// The turns that are shown.
    scope: Scope,
    /// Makes the report that the pager waits for.
    job: Option<Job>,
    /// For a saved conversation that is followed.
    monitor: Option<Monitor>,
    standing: Option<Arc<Standing>>,
    look: Look,
    wake: Wake,
    screen: FullScreen,
    comment_sink: Option<Sender<String>>,
}

impl Drop for Viewer {
    fn drop(&mut self) {
        if let (Some(prompt), Some(sink)) = (self.pager.take_comments(), &self.comment_sink) {
            let _ = sink.send(prompt);
        }
    }
}

pub type FullScreen = Terminal<CrosstermBackend<io::BufWriter<Stdout>>>;

/// An empty full screen, to draw on with ratatui.
pub fn screen() -> io::Result<FullScreen> {
    // Clearing through ratatui asks where the cursor is, which can block for seconds.
    terminal::write("\x1b[H\x1b[2J")?;
    Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(CHUNK, io::stdout())))
}

/// Puts text on the terminal's clipboard.
pub fn copy(text: &str) -> io::Result<()> {
    terminal::write(&format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)))
}

/// Opens the first of these files that exists, and waits for the editor to end.
fn edit(places: &[PathBuf], line: usize) -> Result<()> {
    let file = places.iter().find(|place| place.is_file());
    let file =
        std::path::absolute(file.ok_or_else(|| Error::new("That file is not in this project"))?)?;
    let (mut command, name) = editor::command()?;
    command.args(editor::at_line(&name, &file, line));
    // The conversation may have come through standard input.
    if let Some(keyboard) = platform::typed_input() {
        command.stdin(keyboard);
    }
    terminal::lend(|| command.status())?
        .with_context(|| format!("Cannot start {name}; set $EDITOR"))?;
    Ok(())
}

impl Viewer {
    /// `wake` is called from another thread when there is more to [`draw`](Self::draw).
    pub fn open(
        origin: Rereadable,
        scope: Scope,
        name: &str,
        follow: bool,
        look: &Look,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self> {
        let pager = Pager::new(name, look.clone(), terminal::size(), follow);
        let wake: Wake = Arc::new(wake);
        let indexer = Indexer::spawn(origin, scope, name, follow, Wake::clone(&wake));
        Ok(Self {
            pager,
            indexer,
            scope,
            job: None,
            monitor: None,
            standing: None,
            look: look.clone(),
            wake,
            screen: screen()?,
            comment_sink: None,
        })
    }

    /// Shows a page of changes in front of the conversation. Leaving that leaves the viewer.
    pub fn beginning_with(mut self, changes: Changes) -> Self {
        self.pager.begin_with_changes(changes);
        self
    }

    /// The reader's comments as one prompt, if there are any.
    pub fn take_comments(&mut self) -> Option<String> {
        self.pager.take_comments()
    }

    /// However it ends, the reader's comments then go to `sink` as one prompt.
    pub fn sending_comments(mut self, sink: Sender<String>) -> Self {
        self.comment_sink = Some(sink);
        self
    }

    /// Whether it should be drawn again without waiting for a key, to go on with a search.
    pub fn is_busy(&self) -> bool {
        self.pager.is_busy()
    }

    pub fn set_alert(&mut self, alert: Option<&'static str>) {
        self.pager.set_alert(alert);
    }

    /// Keeps up with the state of the saved conversation at `log`.
    pub fn watch_state(&mut self, log: PathBuf) {
        self.monitor = Some(Monitor::of_log(log, Wake::clone(&self.wake)));
    }

    fn show_state(&mut self) {
        let news = self.monitor.iter().flat_map(|monitor| monitor.news.try_iter());
        if let Some(standing) = news.flat_map(|news| news.standings).last() {
            self.indexer.set_standing(Arc::clone(&standing));
            self.standing = Some(standing);
        }
        if let Some(standing) = &self.standing {
            let (saved, word) = (&standing.saved, standing.state.word());
            let state = format!("{word} {}", conversations::span(saved.modified));
            self.pager.set_lead(self.look.dotted([&*state, saved.agent]).to_string());
        }
    }

    /// Goes to `text` in the block with this index, once that has been read.
    pub fn seek(&mut self, block: usize, text: &str) {
        self.pager.seek(block, text);
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        self.pager.take_warnings()
    }

    /// Returns whether the viewer stays open.
    pub fn input(&mut self, event: &Event) -> io::Result<bool> {
        match self.pager.input(event) {
            Reaction::None => {}
            Reaction::Quit => return Ok(false),
            Reaction::Copy(text) => copy(&text)?,
            Reaction::Edit { places, line } => {
                self.pager.say(match edit(&places, line) {
                    Ok(()) => "The page still shows the file as it was".to_owned(),
                    Err(error) => error.to_string(),
                });
                self.screen = screen()?;
            }
            Reaction::Report(scope) => {
                let origin = self.indexer.origin();
                let open = || origin.ok_or_else(|| Error::new("nothing has been read yet"));
                let scope = if scope == Scope::Whole { self.scope } else { scope };
                let digest = Digest::new(scope).seen_within(self.scope).keeping_edits();
                let digest = digest.keeping_trail().keeping_turns();
                self.job = Some(Job::spawn(open, digest, Wake::clone(&self.wake)));
            }
            Reaction::Suspend => {
                terminal::lend(platform::suspend)?;
                self.screen = screen()?;
            }
        }
        Ok(true)
    }

    /// Takes in what has been read, goes on with a search, and draws.
    pub fn draw(&mut self) -> Result<()> {
        self.pager.resize(terminal::size());
        self.show_state();
        for update in self.indexer.updates() {
            self.pager.receive(update?);
        }
        if let Some(report) = self.job.as_ref().and_then(Job::take) {
            self.pager.show(report.map_err(|error| error.to_string()));
        }
        self.job.take_if(|_| !self.pager.awaits_report());
        self.pager.work();
        self.screen.draw(|frame| self.pager.draw(frame.buffer_mut()))?;
        Ok(())
    }
}

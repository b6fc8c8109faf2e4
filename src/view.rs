//! `toolfold view`: the loop around the pager and the picker.

mod document;
mod draw;
pub mod index;
pub mod pager;
mod picker;
mod search;
#[cfg(test)]
mod tests;

use std::{
    io::{self, IsTerminal, Stdout},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc::{self, Receiver, Sender},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use crossterm::event::Event;
use ratatui::{Terminal, backend::CrosstermBackend};

use self::{
    index::{Indexer, Origin, Update},
    pager::{Pager, Reaction},
    picker::{Choice, Picker},
};
use crate::{
    cli::Drawing,
    error::{Result, ResultExt},
    feed::Source,
    look::{self, Look},
    platform::{self, Signal},
    print,
    saved::{self, Saved},
    settings::Settings,
    terminal::{self, Guard, Mode, events},
    threads::Pause,
};

/// A pager on the alternate screen, with the thread that reads for it.
pub struct Viewer {
    pub pager: Pager,
    indexer: Indexer,
    screen: Screen,
}

type Screen = Terminal<CrosstermBackend<io::BufWriter<Stdout>>>;

fn screen() -> io::Result<Screen> {
    // Clearing through ratatui asks where the cursor is, which can block for seconds.
    terminal::write("\x1b[H\x1b[2J")?;
    Terminal::new(CrosstermBackend::new(io::BufWriter::with_capacity(
        toolfold_agents::internal::input::CHUNK,
        io::stdout(),
    )))
}

impl Viewer {
    /// `wake` is called from another thread when there is news to [`draw`](Self::draw).
    pub fn open(
        origin: Origin,
        name: &str,
        follow: bool,
        look: &Look,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let pager = Pager::new(name, look.clone(), terminal::size(), follow);
        Ok(Self { pager, indexer: Indexer::spawn(origin, name, follow, wake), screen: screen()? })
    }

    /// Returns whether the viewer stays open.
    pub fn take(&mut self, event: &Event) -> io::Result<bool> {
        match self.pager.input(event) {
            Reaction::None => {}
            Reaction::Quit => return Ok(false),
            Reaction::Copy(text) => {
                terminal::write(&format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)))?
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
        for update in self.indexer.updates() {
            match update {
                Update::Failed(error) => return Err(error),
                update => self.pager.receive(update),
            }
        }
        self.pager.work();
        self.screen.draw(|frame| draw::pager(&self.pager, frame.buffer_mut()))?;
        Ok(())
    }
}

enum Message {
    Keys(Vec<Event>, Pause),
    Signal(Signal),
    Wake,
}

/// What ends the viewer or the picker, other than leaving it.
pub enum Exit {
    Program(ExitCode),
    Resume(Box<Saved>),
}

struct Session {
    look: Look,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// Keeps the key reader waiting, so that it takes nothing from whoever has the terminal next.
    last_keys: Option<Pause>,
    warnings: Vec<String>,
}

pub fn run(file: Option<PathBuf>, follow: bool, drawing: &Drawing) -> Result<Exit> {
    let look = Look::new(drawing, &Settings::load()?);
    let picks = file.is_none() && io::stdin().is_terminal();
    if !io::stdout().is_terminal() || look::is_dumb_terminal() {
        let code = if picks {
            saved::list(false)
        } else {
            print::draw(Source::open(file.as_deref())?, None, look)
        };
        return code.map(Exit::Program);
    }
    let picker = match picks {
        true => Some(Picker::new(saved::here()?, look.clone())),
        false => None,
    };
    if picker.as_ref().is_some_and(Picker::is_empty) {
        terminal::write(&format!("There are {}\n", saved::nothing_found(false)))?;
        return Ok(Exit::Program(ExitCode::SUCCESS));
    }
    let source = picker.is_none().then(|| Source::open(file.as_deref())).transpose()?;

    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(Message::Signal(signal))))?;
    let guard = Guard::enter(Mode::FullScreen).context("cannot use the terminal")?;
    events::spawn(sender.clone(), Message::Keys);
    let mut session = Session { look, sender, messages, last_keys: None, warnings: Vec::new() };
    let exit = match (picker, source) {
        (Some(picker), _) => session.pick(picker, follow)?,
        (None, Some(source)) => session.view(source, follow)?,
        (None, None) => None,
    };
    if let Some(pause) = session.last_keys {
        pause.end_thread();
    }
    drop(guard);
    session.warnings.iter().for_each(|warning| terminal::warn(warning));
    Ok(exit.unwrap_or(Exit::Program(ExitCode::SUCCESS)))
}

impl Session {
    /// The next keys, if any. It does not wait if there is work to do.
    fn next(&mut self, is_busy: bool) -> Result<Vec<Event>, Exit> {
        self.last_keys = None;
        let message =
            if is_busy { self.messages.try_recv().ok() } else { self.messages.recv().ok() };
        match message {
            Some(Message::Keys(batch, _)) if batch.is_empty() => {
                Err(Exit::Program(ExitCode::FAILURE))
            }
            Some(Message::Keys(batch, pause)) => {
                self.last_keys = Some(pause);
                Ok(batch)
            }
            Some(Message::Signal(Signal::Terminate(code))) => Err(Exit::Program(code.into())),
            Some(Message::Signal(Signal::Interrupt)) => {
                Err(Exit::Program(platform::INTERRUPTED.into()))
            }
            Some(Message::Signal(Signal::Suspend)) => Ok(vec![events::control('z')]),
            Some(Message::Signal(Signal::Resize) | Message::Wake) | None => Ok(Vec::new()),
        }
    }

    fn view(&mut self, source: Source, follow: bool) -> Result<Option<Exit>> {
        let (sender, name) = (self.sender.clone(), source.name.clone());
        let wake = move || drop(sender.send(Message::Wake));
        let mut viewer = Viewer::open(Origin::of(source)?, &name, follow, &self.look, wake)?;
        loop {
            viewer.draw()?;
            match self.next(viewer.pager.is_busy()) {
                Err(exit) => return Ok(Some(exit)),
                Ok(batch) => {
                    for event in batch {
                        if !viewer.take(&event)? {
                            self.warnings = std::mem::take(&mut viewer.pager.warnings);
                            return Ok(None);
                        }
                    }
                }
            }
        }
    }

    fn pick(&mut self, mut picker: Picker, follow: bool) -> Result<Option<Exit>> {
        let mut screen = screen()?;
        loop {
            picker.prepare(terminal::size());
            screen.draw(|frame| picker.draw(frame.buffer_mut()))?;
            let choices: Vec<Choice> = match self.next(false) {
                Err(exit) => return Ok(Some(exit)),
                Ok(batch) => batch.iter().filter_map(|event| picker.input(event)).collect(),
            };
            for choice in choices {
                match choice {
                    Choice::Quit => return Ok(None),
                    Choice::Resume(saved) => return Ok(Some(Exit::Resume(Box::new(saved)))),
                    Choice::Suspend => terminal::lend(platform::suspend)?,
                    Choice::View(saved) => match Source::open(Some(&saved.path))
                        .and_then(|source| self.view(source, follow))
                    {
                        Ok(None) => self.warnings.clear(),
                        Ok(exit) => return Ok(exit),
                        Err(error) => picker.problem = Some(error.to_string()),
                    },
                }
                screen = self::screen()?;
            }
        }
    }
}

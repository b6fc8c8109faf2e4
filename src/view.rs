//! The full screen: the loop around the pager and the picker.

mod cells;
mod index;
mod latest;
mod pager;
mod picker;
mod viewer;

use std::{
    path::PathBuf,
    process::ExitCode,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
};

use crossterm::event::Event;
use toolfold_core::internal::Scope;

use self::picker::Picked;
pub use self::{
    pager::Changes,
    picker::{Picker, typed::Typed},
    viewer::Viewer,
};
use crate::{
    conversations::{Saved, resume_command},
    error::{Result, ResultExt},
    input::{Rereadable, Source},
    output::look::Look,
    platform::{self, Signal},
    report::job::Wake,
    search::hit::Hit,
    terminal::{self, Guard, Mode, events},
    threads::Pause,
};

/// What the full screen opens with.
pub enum Start {
    Picker(Box<Picker>),
    Viewer {
        source: Source,
        follow: bool,
    },
    /// A page of changes, with its conversation behind it.
    Changes {
        changes: Box<Changes>,
        origin: Rereadable,
        name: String,
        scope: Scope,
    },
    /// The latest conversation of this directory, and each that begins there later.
    Latest(PathBuf),
}

enum ViewMessage {
    Keys(Vec<Event>, Pause),
    Signal(Signal),
    Wake,
}

/// What ends the viewer or the picker, other than leaving it.
pub enum Exit {
    Program(ExitCode),
    /// In `chat`.
    Resume(Box<Saved>),
    /// In the agent's own interface.
    HandOver(Box<Saved>),
}

struct EventLoop {
    look: Look,
    sender: Sender<ViewMessage>,
    messages: Receiver<ViewMessage>,
    /// Keeps the key reader waiting, so that it takes nothing from whoever has the terminal next.
    key_reader: Option<Pause>,
    warnings: Vec<String>,
    /// Takes each viewer's comments, which are copied and printed at the end.
    comments: Sender<String>,
}

pub fn run(start: Start, look: Look) -> Result<Exit> {
    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(ViewMessage::Signal(signal))))?;
    let guard = Guard::enter(Mode::FullScreen).context("cannot use the terminal")?;
    events::spawn(sender.clone(), ViewMessage::Keys);
    let (comments, prompts) = mpsc::channel();
    let mut event_loop =
        EventLoop { look, sender, messages, key_reader: None, warnings: Vec::new(), comments };
    let exit = match start {
        Start::Picker(picker) => event_loop.pick(*picker),
        Start::Viewer { source, follow } => event_loop.view(source, follow, None, || Ok(())),
        Start::Latest(directory) => latest::follow(&mut event_loop, directory),
        Start::Changes { changes, origin, name, scope } => {
            let viewer = event_loop.viewer(origin, scope, &name, false);
            let exit = viewer
                .and_then(|viewer| event_loop.show(viewer.beginning_with(*changes), || Ok(())));
            // They were given when the conversation was first read.
            event_loop.warnings.clear();
            exit
        }
    };
    if let Some(pause) = event_loop.key_reader {
        pause.end_thread();
    }
    drop(guard);
    event_loop.warnings.iter().for_each(|warning| terminal::warn(warning));
    let prompts = prompts.try_iter().collect::<Vec<_>>().join("\n");
    if !prompts.is_empty() {
        viewer::copy(&prompts).and_then(|()| terminal::write(&prompts))?;
    }
    Ok(exit?.unwrap_or(Exit::Program(ExitCode::SUCCESS)))
}

impl EventLoop {
    /// The next keys, if any. It does not wait if there is work to do.
    fn next(&mut self, is_busy: bool) -> Result<Vec<Event>, Exit> {
        self.key_reader = None;
        let message =
            if is_busy { self.messages.try_recv().ok() } else { self.messages.recv().ok() };
        match message {
            Some(ViewMessage::Keys(batch, _)) if batch.is_empty() => {
                Err(Exit::Program(ExitCode::FAILURE))
            }
            Some(ViewMessage::Keys(batch, pause)) => {
                self.key_reader = Some(pause);
                Ok(batch)
            }
            Some(ViewMessage::Signal(Signal::Terminate(code))) => Err(Exit::Program(code.into())),
            Some(ViewMessage::Signal(Signal::Interrupt)) => {
                Err(Exit::Program(platform::INTERRUPTED.into()))
            }
            Some(ViewMessage::Signal(Signal::Suspend)) => Ok(vec![events::control('z')]),
            Some(ViewMessage::Signal(Signal::Resize) | ViewMessage::Wake) | None => Ok(Vec::new()),
        }
    }

    fn waker(&self) -> impl Fn() + Send + Sync + use<> {
        let sender = self.sender.clone();
        move || drop(sender.send(ViewMessage::Wake))
    }

    fn open(&self, source: Source, follow: bool) -> Result<Viewer> {
        let name = source.name.clone();
        let scope = source.scope;
        let log = source.found_at.clone();
        let mut viewer = self.viewer(Rereadable::of(source)?, scope, &name, follow)?;
        if follow && let Some(log) = log {
            viewer.watch_state(log);
        }
        Ok(viewer)
    }

    fn viewer(&self, origin: Rereadable, scope: Scope, name: &str, follow: bool) -> Result<Viewer> {
        let viewer = Viewer::open(origin, scope, name, follow, &self.look, self.waker())?;
        Ok(viewer.sending_comments(self.comments.clone()))
    }

    /// `meanwhile` is called before each frame.
    fn view(
        &mut self,
        source: Source,
        follow: bool,
        hit: Option<&Hit>,
        meanwhile: impl FnMut() -> Result<()>,
    ) -> Result<Option<Exit>> {
        let mut viewer = self.open(source, follow)?;
        if let Some(hit) = hit {
            viewer.seek(hit.block, &hit.as_written());
        }
        self.show(viewer, meanwhile)
    }

    fn show(
        &mut self,
        mut viewer: Viewer,
        mut meanwhile: impl FnMut() -> Result<()>,
    ) -> Result<Option<Exit>> {
        loop {
            meanwhile()?;
            viewer.draw()?;
            match self.next(viewer.is_busy()) {
                Err(exit) => return Ok(Some(exit)),
                Ok(batch) => {
                    for event in batch {
                        if !viewer.input(&event)? {
                            self.warnings = viewer.take_warnings();
                            return Ok(None);
                        }
                    }
                }
            }
        }
    }

    fn pick(&mut self, mut picker: Picker) -> Result<Option<Exit>> {
        let mut screen = viewer::screen()?;
        let wake: Wake = Arc::new(self.waker());
        loop {
            keep_up(&mut picker, &wake)?;
            screen.draw(|frame| picker.draw(frame.buffer_mut()))?;
            let choices: Vec<Picked> = match self.next(false) {
                Err(exit) => return Ok(Some(exit)),
                Ok(batch) => batch.iter().filter_map(|event| picker.input(event)).collect(),
            };
            for choice in choices {
                match choice {
                    Picked::Quit => return Ok(None),
                    Picked::Resume(saved) => match picker::resuming::chat_obstacle(&saved) {
                        None => return Ok(Some(Exit::Resume(Box::new(saved)))),
                        Some(obstacle) => picker.show_problem(obstacle),
                    },
                    Picked::HandOver(saved) => match resume_command(&saved) {
                        Ok(_) => return Ok(Some(Exit::HandOver(Box::new(saved)))),
                        Err(error) => picker.show_problem(error.to_string()),
                    },
                    Picked::Pane(saved) => {
                        if let Err(error) = picker::resuming::go_to_pane(&saved) {
                            picker.show_problem(error.to_string());
                        }
                    }
                    Picked::Suspend => terminal::lend(platform::suspend)?,
                    Picked::View { saved, hit, follow } => {
                        let viewed = Source::for_viewer(Some(&saved.path), follow).and_then(|it| {
                            self.view(it, follow, hit.as_deref(), || keep_up(&mut picker, &wake))
                        });
                        match viewed {
                            Ok(None) => self.warnings.clear(),
                            Ok(exit) => return Ok(exit),
                            Err(error) => picker.show_problem(error.to_string()),
                        }
                    }
                }
                screen = viewer::screen()?;
            }
        }
    }
}

/// Takes in the picker's news, and passes them on to a user who looks at another window.
fn keep_up(picker: &mut Picker, wake: &Wake) -> Result<()> {
    picker.prepare(terminal::size(), wake);
    terminal::set_title(&picker.headline())?;
    Ok(picker.take_alerts().iter().try_for_each(|alert| terminal::alert(alert))?)
}

//! The loop around a chat on a terminal that can redraw.

use std::{fs, process::Command, sync::mpsc::Receiver, time::Duration};

use crossterm::event::Event;

use super::{
    Message,
    draft::Draft,
    draw::{self, Cache},
    host::Host,
    state::{Phase, Request},
};
use crate::{
    error::{Error, Result, ResultExt},
    look::{BlockRenderer, Look},
    platform::{self, Signal},
    terminal::{
        self, Guard, Mode, events,
        inline::{FRAME, Inline, SPIN},
    },
    threads::Pause,
    view::{Origin, Viewer},
};

/// The exit status when the terminal has gone away, as after SIGHUP.
const HUNG_UP: u8 = 129;

/// Who has the terminal. The agent is heard all the while.
enum Occupant {
    Chat,
    Viewer(Box<Viewer>),
    /// An editor or a sign-in.
    Program,
}

enum End {
    Quit,
    Signal(u8),
}

struct Screen<'a> {
    host: &'a mut Host,
    look: &'a Look,
    inline: Inline,
    occupant: Occupant,
    /// Keeps the key reader off the terminal, for as long as another program has it.
    last_keys: Option<Pause>,
    cache: Cache,
    /// Each turn has its own allowance of syntax colours.
    renderer: (u64, BlockRenderer),
    size: (usize, usize),
    last_frame: Duration,
    is_behind: bool,
}

/// Returns the exit status if a signal ended it.
pub fn run(host: &mut Host, messages: Receiver<Message>, look: &Look) -> Result<Option<u8>> {
    let _guard = Guard::enter(Mode::Inline).context("cannot use the terminal")?;
    events::spawn(host.sender.clone(), Message::Keys);
    let mut screen = Screen {
        host,
        look,
        inline: Inline::new(look.color, true),
        occupant: Occupant::Chat,
        last_keys: None,
        cache: Cache::default(),
        renderer: Default::default(),
        size: terminal::size(),
        last_frame: Duration::ZERO,
        is_behind: false,
    };
    screen.draw()?;
    let end = loop {
        if let Some(end) = screen.step(&messages)? {
            break end;
        }
    };
    screen.host.chat.leave();
    screen.host.perform();
    screen.take_back()?;
    screen.settle();
    screen.inline.clear()?;
    Ok(if let End::Signal(code) = end { Some(code) } else { None })
}

impl Screen<'_> {
    fn step(&mut self, messages: &Receiver<Message>) -> Result<Option<End>> {
        let next_frame = match &self.occupant {
            Occupant::Viewer(viewer) if viewer.is_busy() => Some(Duration::ZERO),
            Occupant::Viewer(_) | Occupant::Program => None,
            Occupant::Chat if self.is_behind => Some(self.last_frame + FRAME),
            Occupant::Chat => self.host.chat.is_busy().then_some(self.last_frame + SPIN),
        };
        for message in self.host.wait(messages, next_frame) {
            let is_lent = matches!(self.occupant, Occupant::Program);
            match message {
                Message::Keys(batch, _) if batch.is_empty() => {
                    return Ok(Some(End::Signal(HUNG_UP)));
                }
                Message::Keys(batch, pause) => {
                    self.last_keys = Some(pause);
                    self.keys(events::recognise_paste(batch))?;
                }
                Message::Signal(Signal::Terminate(code)) => return Ok(Some(End::Signal(code))),
                Message::Signal(Signal::Interrupt) if is_lent => {}
                Message::Signal(Signal::Suspend) if is_lent => platform::suspend(),
                Message::Signal(Signal::Interrupt) => self.keys(vec![events::control('c')])?,
                Message::Signal(Signal::Suspend) => self.keys(vec![events::control('z')])?,
                Message::Signal(Signal::Resize) => self.resize(),
                Message::Edited(text) => {
                    self.take_back()?;
                    match text {
                        Ok(text) => {
                            self.host.chat.edit(|draft| *draft = Draft::of(text.trim_end()))
                        }
                        Err(error) => self.host.chat.hint(&error.to_string()),
                    }
                }
                message => {
                    if let Message::SignedIn(_) = message {
                        self.take_back()?;
                    }
                    self.host.take(message);
                }
            }
            if let Some(end) = self.serve()? {
                return Ok(Some(end));
            }
        }
        self.host.chat.tick();
        let end = self.serve()?;
        self.draw()?;
        Ok(end)
    }

    fn keys(&mut self, batch: Vec<Event>) -> Result<()> {
        for event in &batch {
            match &mut self.occupant {
                Occupant::Viewer(viewer) => {
                    self.host.chat.last_key = self.host.chat.now;
                    if !viewer.input(event)? {
                        self.take_back()?;
                    }
                }
                _ => self.host.chat.input(event),
            }
        }
        // The echo waits for nothing: the agent's work stays as the last frame had it.
        if let Occupant::Chat = self.occupant {
            let frame = self.frame();
            self.inline.redraw(frame)?;
        }
        Ok(())
    }

    /// Does what the chat has asked for.
    fn serve(&mut self) -> Result<Option<End>> {
        self.host.perform();
        for request in std::mem::take(&mut self.host.chat.requests) {
            match request {
                Request::Quit => return Ok(Some(End::Quit)),
                Request::Bell => terminal::write("\x07")?,
                _ if !matches!(self.occupant, Occupant::Chat) => {}
                Request::Suspend => {
                    self.make_way(Mode::Normal)?;
                    platform::suspend();
                    self.take_back()?;
                }
                Request::View => self.view()?,
                Request::Edit(text) => {
                    self.make_way(Mode::Normal)?;
                    self.host.in_background(move || Message::Edited(edit(&text)));
                }
                Request::SignIn(invocation) => {
                    self.make_way(Mode::Normal)?;
                    self.host.sign_in(invocation);
                }
            }
        }
        if !matches!(self.occupant, Occupant::Program) {
            self.last_keys = None;
        }
        Ok(None)
    }

    fn view(&mut self) -> Result<()> {
        let Some(spool) = self.host.tape.spool() else {
            self.host.chat.hint("The viewer needs a temporary file, and none can be written");
            return Ok(());
        };
        self.make_way(Mode::FullScreen)?;
        let sender = self.host.sender.clone();
        let wake = move || drop(sender.send(Message::Wake));
        let viewer =
            Viewer::open(Origin::File(spool, None), &self.host.chat.name, true, self.look, wake)?;
        self.occupant = Occupant::Viewer(Box::new(viewer));
        Ok(())
    }

    fn make_way(&mut self, mode: Mode) -> Result<()> {
        self.settle();
        self.inline.clear()?;
        self.host.chat.hide_question();
        self.occupant = Occupant::Program;
        terminal::set_mode(mode)?;
        Ok(())
    }

    fn take_back(&mut self) -> Result<()> {
        self.occupant = Occupant::Chat;
        terminal::set_mode(Mode::Inline)?;
        self.resize();
        Ok(())
    }

    fn resize(&mut self) {
        self.size = terminal::size();
        self.inline.invalidate();
        self.cache.forget_work();
        self.host.resize();
    }

    fn settle(&mut self) {
        let chat = &mut self.host.chat;
        if self.renderer.0 != chat.turns {
            self.renderer = (chat.turns, BlockRenderer::default());
        }
        let layout = self.look.layout.clone().width(self.size.0);
        for block in chat.transcript.take_settled() {
            self.inline.settle(&self.renderer.1.rows(&layout, &block));
        }
    }

    fn frame(&mut self) -> terminal::inline::Frame {
        let layout = self.renderer.1.layout(&self.look.layout).width(self.size.0);
        let (frame, room) =
            draw::frame(&self.host.chat, self.look, &layout, self.size, &mut self.cache);
        self.host.chat.room = room;
        frame
    }

    fn draw(&mut self) -> Result<()> {
        match &mut self.occupant {
            Occupant::Program => {}
            Occupant::Viewer(viewer) => {
                let chat = &self.host.chat;
                viewer.set_alert(match chat.phase {
                    Phase::Down => Some("The agent has ended: q returns"),
                    _ => chat.questions.front().map(|_| "The agent is asking: q returns"),
                });
                viewer.draw()?;
            }
            Occupant::Chat => {
                self.settle();
                let is_first = self.last_frame.is_zero();
                self.is_behind = self.host.now() < self.last_frame + FRAME
                    && !is_first
                    && !self.inline.has_backlog();
                if !self.is_behind {
                    self.cache.forget_work();
                    let frame = self.frame();
                    self.inline.draw(frame)?;
                    self.last_frame = self.host.now();
                    self.host.chat.show_question(self.last_frame);
                }
            }
        }
        Ok(())
    }
}

/// Lets the user's editor change `text`.
fn edit(text: &str) -> Result<String> {
    let named =
        ["VISUAL", "EDITOR"].iter().flat_map(std::env::var).find(|name| !name.trim().is_empty());
    let named = named.unwrap_or_else(|| "vi".to_owned());
    let words = shlex::split(&named).unwrap_or_default();
    let (program, arguments) =
        words.split_first().ok_or_else(|| Error::new(format!("`{named}` is no command")))?;
    let file = tempfile::Builder::new().prefix("prompt-").suffix(".md").tempfile()?;
    fs::write(file.path(), text)?;
    let status = Command::new(program).args(arguments).arg(file.path()).status();
    let status = status.with_context(|| format!("Cannot start {program}; set $EDITOR"))?;
    if !status.success() {
        return Err(Error::new(format!("{program} failed, so the draft is as it was")));
    }
    Ok(String::from_utf8_lossy(&fs::read(file.path())?).into_owned())
}

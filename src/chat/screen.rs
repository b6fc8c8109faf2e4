//! The loop around a chat on a terminal that can redraw.

pub(super) mod cache;
mod draft;
pub(super) mod frame;
mod pace;
mod painter;
mod panel;
mod question;
mod queue;
mod status;

use std::{
    io::{self, IsTerminal},
    sync::mpsc::Receiver,
    time::Duration,
};

use crossterm::event::Event;

use self::{cache::LiveRowCache, pace::FramePace};
use super::{
    connection::Phase,
    effect::UiRequest,
    host::{Host, HostEvent},
    scrollback::Scrollback,
};
use crate::{
    error::{Result, ResultExt},
    input::Rereadable,
    output::look::{BlockRenderer, Look},
    platform::{self, HUNG_UP, Signal},
    terminal::{
        self, Guard, Mode, events,
        inline::{Inline, LiveArea},
    },
    threads::Pause,
    view::Viewer,
};

/// The rows that `/summary` leaves free for the draft and the status row.
const COMPOSER_ROWS: usize = 6;

/// Who has the terminal. The agent's messages are dealt with whoever it is.
enum Foreground {
    Chat,
    Viewer(Box<Viewer>),
    /// An editor or a sign-in.
    Program,
}

enum ChatExit {
    Quit,
    Signal(u8),
}

struct ScreenLoop<'a> {
    host: &'a mut Host,
    look: &'a Look,
    scrollback: Scrollback,
    inline: Inline,
    foreground: Foreground,
    /// Keeps the key reader off the terminal, for as long as another program has it.
    key_reader: Option<Pause>,
    cache: LiveRowCache,
    /// A renderer colours only so many rows, so each turn gets a new one.
    renderer_turn: u64,
    size: (usize, usize),
    pace: FramePace,
    /// Whether a frame was left out for coming too soon after the last, and is still owed.
    is_behind: bool,
}

/// Returns the exit status if a signal ended it.
pub fn run(
    host: &mut Host,
    messages: Receiver<HostEvent>,
    look: &Look,
    scrollback: Scrollback,
) -> Result<Option<u8>> {
    let _guard = Guard::enter(Mode::Inline).context("cannot use the terminal")?;
    events::spawn(host.sender(), HostEvent::Keys);
    let mut screen = ScreenLoop {
        host,
        look,
        scrollback,
        inline: Inline::new(look.color, true),
        foreground: Foreground::Chat,
        key_reader: None,
        cache: LiveRowCache::default(),
        renderer_turn: 0,
        size: terminal::size(),
        pace: FramePace::default(),
        is_behind: false,
    };
    screen.draw()?;
    let end = loop {
        if let Some(end) = screen.step(&messages).transpose() {
            break end;
        }
    };
    let closed = screen.close();
    match end {
        // After a hang-up nothing can be written, which is no further failure.
        Ok(ChatExit::Signal(code)) => Ok(Some(code)),
        Err(_) if !io::stdout().is_terminal() => Ok(Some(HUNG_UP)),
        end => end.and(closed).map(|()| None),
    }
}

impl ScreenLoop<'_> {
    fn close(&mut self) -> Result<()> {
        self.take_comments();
        self.host.leave();
        self.reclaim_terminal()?;
        self.settle();
        Ok(self.inline.clear()?)
    }

    fn step(&mut self, messages: &Receiver<HostEvent>) -> Result<Option<ChatExit>> {
        let next_frame = match &self.foreground {
            Foreground::Viewer(viewer) if viewer.is_busy() => Some(Duration::ZERO),
            Foreground::Viewer(_) | Foreground::Program => None,
            Foreground::Chat if self.is_behind => Some(self.pace.next_frame()),
            Foreground::Chat => self.host.chat.is_busy().then_some(self.pace.next_spin()),
        };
        for message in self.host.wait(messages, next_frame) {
            let is_lent = matches!(self.foreground, Foreground::Program);
            match message {
                HostEvent::Keys(batch, _) if batch.is_empty() => {
                    return Ok(Some(ChatExit::Signal(HUNG_UP)));
                }
                HostEvent::Keys(batch, pause) => {
                    self.key_reader = Some(pause);
                    self.keys(events::recognise_paste(batch))?;
                }
                HostEvent::Signal(Signal::Terminate(code)) => {
                    return Ok(Some(ChatExit::Signal(code)));
                }
                HostEvent::Signal(Signal::Interrupt) if is_lent => {}
                HostEvent::Signal(Signal::Suspend) if is_lent => platform::suspend(),
                HostEvent::Signal(Signal::Interrupt) => self.keys(vec![events::control('c')])?,
                HostEvent::Signal(Signal::Suspend) => self.keys(vec![events::control('z')])?,
                HostEvent::Signal(Signal::Resize) => self.resize(),
                HostEvent::Edited(text) => {
                    self.host.end_foreground_job();
                    self.reclaim_terminal()?;
                    match text {
                        Ok(text) => self.host.chat.replace_draft(text.trim_end()),
                        Err(error) => self.host.chat.hint(&error.to_string()),
                    }
                }
                message => {
                    if let HostEvent::SignedIn(_) = message {
                        self.reclaim_terminal()?;
                    }
                    self.host.receive(message);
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
            match &mut self.foreground {
                Foreground::Viewer(viewer) => {
                    self.host.chat.user_is_present();
                    if !viewer.input(event)? {
                        self.reclaim_terminal()?;
                    }
                }
                _ => self.host.chat.input(event),
            }
        }
        // Keys are echoed at once. The agent's work, which is slow to lay out, waits for its frame.
        if let Foreground::Chat = self.foreground {
            let frame = self.frame();
            self.inline.redraw(frame)?;
        }
        Ok(())
    }

    /// Does what the chat has asked for.
    fn serve(&mut self) -> Result<Option<ChatExit>> {
        self.host.perform();
        for request in self.host.chat.take_requests() {
            match request {
                UiRequest::Quit => return Ok(Some(ChatExit::Quit)),
                UiRequest::Bell => terminal::alert(&self.host.chat.headline())?,
                _ if !matches!(self.foreground, Foreground::Chat) => {}
                UiRequest::Suspend => {
                    self.lend_terminal(Mode::Normal)?;
                    platform::suspend();
                    self.reclaim_terminal()?;
                }
                UiRequest::View => self.view()?,
                UiRequest::Review => self.review()?,
                UiRequest::Append(printout) => {
                    self.settle();
                    let size = (self.size.0, self.size.1.saturating_sub(COMPOSER_ROWS));
                    self.inline.settle(&self.host.rows(printout, self.look, size));
                }
                UiRequest::Suggest(text) => self.host.chat.suggest(&text),
                UiRequest::Edit(text) => {
                    self.lend_terminal(Mode::Normal)?;
                    self.host.edit(&text);
                }
                UiRequest::SignIn(invocation) => {
                    self.lend_terminal(Mode::Normal)?;
                    self.host.sign_in(invocation);
                }
            }
        }
        if !matches!(self.foreground, Foreground::Program) {
            self.key_reader = None;
        }
        Ok(None)
    }

    fn view(&mut self) -> Result<()> {
        if let Some(origin) = self.host.viewed() {
            self.foreground = Foreground::Viewer(Box::new(self.open_viewer(origin)?));
        }
        Ok(())
    }

    fn review(&mut self) -> Result<()> {
        if let Some((changes, origin)) = self.host.review(self.look) {
            self.foreground =
                Foreground::Viewer(Box::new(self.open_viewer(origin)?.beginning_with(changes)));
        }
        Ok(())
    }

    fn open_viewer(&mut self, origin: Rereadable) -> Result<Viewer> {
        self.lend_terminal(Mode::FullScreen)?;
        let sender = self.host.sender();
        let wake = move || drop(sender.send(HostEvent::Wake));
        let name = self.host.chat.connection().name();
        Viewer::open(origin, Default::default(), name, true, self.look, wake)
    }

    /// The viewer's comments go into the draft, unsent.
    fn take_comments(&mut self) {
        if let Foreground::Viewer(viewer) = &mut self.foreground
            && let Some(prompt) = viewer.take_comments()
        {
            self.host.chat.add_to_draft(&prompt);
        }
    }

    fn lend_terminal(&mut self, mode: Mode) -> Result<()> {
        self.settle();
        self.inline.clear()?;
        self.host.chat.hide_question();
        self.foreground = Foreground::Program;
        terminal::set_mode(mode)?;
        Ok(())
    }

    fn reclaim_terminal(&mut self) -> Result<()> {
        self.take_comments();
        self.foreground = Foreground::Chat;
        terminal::set_mode(Mode::Inline)?;
        self.resize();
        Ok(())
    }

    fn resize(&mut self) {
        self.size = terminal::size();
        self.inline.invalidate();
        self.cache.refresh_work();
        self.host.resize();
        self.host.chat.resized();
    }

    fn settle(&mut self) {
        let chat = &mut self.host.chat;
        if self.renderer_turn != chat.connection().turns() {
            self.renderer_turn = chat.connection().turns();
            self.scrollback.renderer = BlockRenderer::default();
        }
        let layout = self.look.layout.clone().width(self.size.0);
        for block in chat.take_settled() {
            self.inline.settle(&self.scrollback.rows(&layout, &block));
        }
    }

    fn frame(&mut self) -> LiveArea {
        let layout = self.scrollback.renderer.layout(&self.look.layout).width(self.size.0);
        let (frame, geometry) =
            frame::frame(&self.host.chat, self.look, &layout, self.size, &mut self.cache);
        self.host.chat.set_geometry(geometry);
        frame
    }

    fn draw(&mut self) -> Result<()> {
        if !matches!(self.foreground, Foreground::Program) {
            terminal::set_title(&self.host.chat.headline())?;
        }
        match &mut self.foreground {
            Foreground::Program => {}
            Foreground::Viewer(viewer) => {
                let chat = &self.host.chat;
                viewer.set_alert(match chat.phase() {
                    Phase::Down => Some("The agent has ended: q returns"),
                    _ => chat.questions().first().map(|_| "The agent is asking: q returns"),
                });
                // A log that cannot be read must not end the chat.
                if self.host.or_hint(viewer.draw()).is_none() {
                    self.reclaim_terminal()?;
                    return self.draw();
                }
            }
            Foreground::Chat => {
                self.settle();
                let began = self.host.now();
                self.is_behind = began < self.pace.next_frame() && !self.inline.has_backlog();
                if !self.is_behind {
                    self.cache.refresh_work();
                    let frame = self.frame();
                    let layout_time = self.host.now() - began;
                    self.inline.draw(frame)?;
                    let now = self.host.now();
                    self.pace.drew(now, layout_time);
                    self.host.chat.show_question(now);
                }
            }
        }
        Ok(())
    }
}

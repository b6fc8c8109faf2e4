//! The loop around a chat that only appends lines: for screen readers, dumb terminals and pipes.

mod input;
pub(super) mod stalls;
mod text;

use std::{
    io::{self, IsTerminal},
    sync::mpsc::Receiver,
};

use toolfold_core::{Layout, Row};

use self::stalls::StallReminder;
use super::{
    composer::{PromptDelivery, commands},
    connection::Phase,
    effect::{ProjectLabel, UiRequest},
    host::{Host, HostEvent},
    questions,
    scrollback::Scrollback,
};
use crate::{
    error::Result,
    output::look::{self, DEFAULT_WIDTH, Look},
    platform::{self, Signal},
    report,
    terminal::{self, rows::RowWriter},
    threads::{self, Pause},
};

const NO_VIEWER: &str = "The viewer needs the full screen. To see all lines here, start with \
--max-rows 0; to open them later, start with --record FILE.";

struct PlainLoop<'a> {
    host: &'a mut Host,
    look: &'a Look,
    scrollback: Scrollback,
    /// Keeps the reader off the terminal while a sign-in has it.
    line_reader: Option<Pause>,
    has_input: bool,
    was_ready: bool,
    /// Only for someone who types. What a script gets does not depend on timing.
    stalls: Option<StallReminder>,
}

/// Returns the exit status if a signal ended it.
pub fn run(
    host: &mut Host,
    messages: Receiver<HostEvent>,
    look: &Look,
    scrollback: Scrollback,
) -> Result<Option<u8>> {
    threads::spawn_batch_reader(input::read_lines, host.sender(), HostEvent::Lines);
    let is_typed = io::stdin().is_terminal();
    let mut plain = PlainLoop {
        host,
        look,
        scrollback,
        line_reader: None,
        has_input: true,
        was_ready: false,
        stalls: is_typed.then(StallReminder::default),
    };
    let signalled = 'chat: loop {
        let reminder = plain.stalls.as_ref().and_then(|stalls| stalls.due(&plain.host.chat));
        for message in plain.host.wait(&messages, reminder) {
            let chat = &mut plain.host.chat;
            match message {
                // A terminal that has hung up is one no longer, unlike one that has sent Ctrl+D.
                HostEvent::Lines(..) if is_typed && !io::stdin().is_terminal() => {
                    break 'chat Some(platform::HUNG_UP);
                }
                HostEvent::Lines(lines, pause) => {
                    (plain.has_input, plain.line_reader) = (!lines.is_empty(), Some(pause));
                    // What a pipe brings was written before any of the answers, and corrects none.
                    chat.input_lines(
                        &lines,
                        if is_typed { PromptDelivery::Steering } else { PromptDelivery::Queued },
                    );
                }
                HostEvent::Signal(Signal::Terminate(code)) => break 'chat Some(code),
                HostEvent::Signal(Signal::Interrupt)
                    if chat.phase() == Phase::SigningIn && plain.line_reader.is_some() => {}
                HostEvent::Signal(Signal::Interrupt) => chat.interrupt(),
                HostEvent::Signal(Signal::Suspend) => platform::suspend(),
                HostEvent::SignedIn(result) => {
                    plain.line_reader = None;
                    chat.signed_in(result);
                }
                message => plain.host.receive(message),
            }
        }
        plain.host.chat.tick();
        plain.write()?;
        if !plain.serve()? {
            break None;
        }
    };
    plain.host.leave();
    plain.has_input = false;
    match plain.write() {
        Err(error) if signalled.is_none() => Err(error.into()),
        _ => Ok(signalled),
    }
}

impl PlainLoop<'_> {
    /// Does what the chat has asked for. Returns whether it goes on.
    fn serve(&mut self) -> Result<bool> {
        for request in self.host.chat.take_requests() {
            match request {
                UiRequest::Quit => return Ok(false),
                UiRequest::Bell if !io::stdout().is_terminal() => {}
                UiRequest::Bell if look::is_dumb_terminal() => terminal::write("\x07")?,
                UiRequest::Bell => terminal::alert(&self.host.chat.headline())?,
                UiRequest::View | UiRequest::Review => {
                    self.append(&text::sentence(&self.layout(), NO_VIEWER))?
                }
                UiRequest::Append(printout) => {
                    self.write()?;
                    let size = (self.width(), report::DEFAULT_HEIGHT);
                    let rows = self.host.rows(printout, self.look, size);
                    self.append(&rows)?;
                }
                UiRequest::SignIn(invocation) => {
                    self.host.sign_in(invocation);
                    return Ok(true);
                }
                _ => {}
            }
        }
        let chat = &mut self.host.chat;
        if !chat.connection().signs_in_on_terminal() {
            self.line_reader = None;
        }
        let goes_on = self.has_input || chat.goes_on_alone();
        self.host.perform();
        Ok(goes_on)
    }

    fn width(&self) -> usize {
        if io::stdout().is_terminal() { terminal::size().0 } else { DEFAULT_WIDTH }
    }

    fn layout(&self) -> Layout {
        self.look.layout.clone().width(self.width())
    }

    fn append(&self, rows: &[Row]) -> io::Result<()> {
        let mut out = RowWriter::new(self.look.color);
        out.push(rows);
        out.flush()
    }

    /// Appends what has settled, and what the user has not been told yet.
    fn write(&mut self) -> io::Result<()> {
        self.host.perform();
        let layout = self.layout();
        let blocks = self.host.chat.take_settled();
        let mut rows: Vec<Row> =
            blocks.iter().flat_map(|block| self.scrollback.rows(&layout, block)).collect();
        if let Some(hint) = self.host.chat.take_hint() {
            rows.extend(text::sentence(&layout, &hint));
        }
        if self.host.chat.take_help() {
            let commands = commands::all(self.host.chat.connection().offer().commands());
            rows.extend(text::help(&layout, &commands));
        }
        let chat = &self.host.chat;
        if let Some(stall) = self.stalls.as_mut().and_then(|stalls| stalls.take(chat)) {
            rows.extend(text::sentence(&layout, &stall));
        }
        if let Some(question) = chat.questions().first()
            && !chat.questions().is_shown()
        {
            rows.extend(questions::body(question, &layout, self.width()));
            rows.extend(text::choices(&layout, question));
        }
        let is_ready = chat.phase() == Phase::Idle
            && chat.questions().is_empty()
            && !chat.shell().is_running();
        if is_ready && !self.was_ready && self.has_input && io::stdin().is_terminal() {
            let ProjectLabel { path, branch, .. } = chat.project();
            let branch = branch.as_ref().map(|branch| format!(", on {branch}")).unwrap_or_default();
            let more = match (chat.connection().turns(), chat.context().job_count()) {
                (0, _) => format!(" in {path}{branch}. Type ? for help"),
                (_, Some(jobs)) => format!(", with {jobs} in the background"),
                (_, None) => String::new(),
            };
            rows.extend(text::sentence(
                &layout,
                &format!("{} is ready{more}.", chat.connection().name()),
            ));
        }
        self.was_ready = is_ready;
        self.append(&rows)?;
        let now = self.host.now();
        self.host.chat.show_question(now);
        Ok(())
    }
}

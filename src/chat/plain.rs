//! The loop around a chat that only appends lines: for screen readers, dumb terminals and pipes.

use std::{
    io::{self, BufRead, IsTerminal},
    sync::mpsc::Receiver,
    time::Duration,
};

use toolfold_core::{Layout, Row, Style};

use super::{
    Message, draw,
    host::Host,
    question::Question,
    state::{Panel, Phase, Request},
};
use crate::{
    error::Result,
    look::{BlockRenderer, DEFAULT_WIDTH, Look},
    platform::{self, Signal},
    terminal::{self, rows::RowWriter},
    threads::{self, Pause},
};

/// Lines that follow each other within this time on a terminal were pasted.
const BURST: Duration = Duration::from_millis(10);

const HELP: &str = "Type a prompt and press Enter; end a line with \\ to go on. !command runs a shell \
command. Ctrl+C cancels the turn, then quits. The commands are:";
const NO_VIEWER: &str = "The viewer needs the full screen. To see all lines here, start with \
--max-rows 0; to open them later, start with --record FILE.";

struct Plain<'a> {
    host: &'a mut Host,
    look: &'a Look,
    renderer: BlockRenderer,
    /// Keeps the reader off the terminal while a sign-in has it.
    last_lines: Option<Pause>,
    has_input: bool,
    was_ready: bool,
}

/// Returns the exit status if a signal ended it.
pub fn run(host: &mut Host, messages: Receiver<Message>, look: &Look) -> Result<Option<u8>> {
    threads::spawn_batch_reader(read_lines, host.sender.clone(), Message::Lines);
    let mut plain = Plain {
        host,
        look,
        renderer: BlockRenderer::default(),
        last_lines: None,
        has_input: true,
        was_ready: false,
    };
    let signalled = 'chat: loop {
        for message in plain.host.wait(&messages, None) {
            let chat = &mut plain.host.chat;
            match message {
                Message::Lines(lines, pause) => {
                    (plain.has_input, plain.last_lines) = (!lines.is_empty(), Some(pause));
                    chat.take_lines(&lines);
                }
                Message::Signal(Signal::Terminate(code)) => break 'chat Some(code),
                Message::Signal(Signal::Interrupt)
                    if chat.phase == Phase::SigningIn && plain.last_lines.is_some() => {}
                Message::Signal(Signal::Interrupt) => chat.interrupt(),
                Message::Signal(Signal::Suspend) => platform::suspend(),
                Message::SignedIn(result) => {
                    plain.last_lines = None;
                    chat.signed_in(result);
                }
                message => plain.host.take(message),
            }
        }
        plain.host.chat.tick();
        plain.write()?;
        if !plain.serve()? {
            break None;
        }
    };
    plain.host.chat.leave();
    plain.has_input = false;
    plain.write()?;
    Ok(signalled)
}

/// The next line, and on a terminal those that were pasted with it. None at the end of the input.
fn read_lines() -> Vec<String> {
    let read = || {
        let mut line = Vec::new();
        io::stdin().lock().read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
        Some(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).to_owned())
    };
    let mut lines = Vec::from_iter(read());
    while io::stdin().is_terminal()
        && platform::stdin_is_ready(BURST)
        && let Some(line) = read()
    {
        lines.push(line);
    }
    lines
}

impl Plain<'_> {
    /// Does what the chat has asked for. Returns whether it goes on.
    fn serve(&mut self) -> Result<bool> {
        for request in std::mem::take(&mut self.host.chat.requests) {
            match request {
                Request::Quit => return Ok(false),
                Request::Bell if io::stdout().is_terminal() => terminal::write("\x07")?,
                Request::View => self.say(&self.sentence(NO_VIEWER))?,
                Request::SignIn(invocation) => {
                    self.host.sign_in(invocation);
                    return Ok(true);
                }
                _ => {}
            }
        }
        let chat = &mut self.host.chat;
        if chat.phase != Phase::SigningIn || !chat.asked.is_empty() {
            self.last_lines = None;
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

    fn sentence(&self, text: &str) -> Vec<Row> {
        self.layout().wrap(&Row::styled(text, Style::PLAIN))
    }

    fn say(&self, rows: &[Row]) -> io::Result<()> {
        let mut out = RowWriter::new(self.look.color);
        out.push(rows);
        out.flush()
    }

    /// Appends what has settled, and what the user has not been told yet.
    fn write(&mut self) -> io::Result<()> {
        self.host.perform();
        let layout = self.layout();
        let blocks = self.host.chat.transcript.take_settled();
        let mut rows: Vec<Row> =
            blocks.iter().flat_map(|block| self.renderer.rows(&layout, block)).collect();
        if let Some((hint, _)) = self.host.chat.hint.take() {
            rows.extend(self.sentence(&hint));
        }
        if let Panel::Help = std::mem::take(&mut self.host.chat.panel) {
            rows.extend(self.sentence(HELP));
            for command in self.host.chat.commands() {
                rows.push(layout.fit(Row::styled(
                    &format!("  /{}: {}", command.name, command.description),
                    Style::PLAIN,
                )));
            }
        }
        let chat = &self.host.chat;
        if let Some(question) = chat.questions.front().filter(|question| question.shown.is_none()) {
            rows.extend(draw::body(question, &layout, self.width()));
            rows.extend(self.choices(question));
        }
        let is_ready =
            chat.phase == Phase::Idle && chat.questions.is_empty() && chat.command.is_none();
        if is_ready && !self.was_ready && self.has_input && io::stdin().is_terminal() {
            let help = if chat.turns == 0 { " Type ? for help." } else { "" };
            rows.extend(self.sentence(&format!("{} is ready.{help}", chat.name)));
        }
        self.was_ready = is_ready;
        self.say(&rows)?;
        let now = self.host.now();
        self.host.chat.show_question(now);
        Ok(())
    }

    fn choices(&self, question: &Question) -> Vec<Row> {
        let mut rows = Vec::new();
        let takes_text = question.typed_answer().is_some();
        for (at, choice) in question.choices().into_iter().enumerate() {
            let key = choice.key.map(|key| format!(" or {key}")).unwrap_or_default();
            let note =
                if choice.note.is_empty() { String::new() } else { format!(" ({})", choice.note) };
            let sign = if takes_text { "/" } else { "" };
            rows.extend(self.sentence(&format!("  {sign}{}{key}: {}{note}", at + 1, choice.label)));
        }
        rows.extend(self.sentence(match (takes_text, question.is_menu()) {
            (true, _) => "Type your answer, then Enter.",
            (_, true) => "Type a number, then Enter. Enter alone changes nothing.",
            _ => "Type a number or letter, then Enter.",
        }));
        rows
    }
}

//! `!command`: how it is drawn, which keys reach it, and what the agent is told of it.

use std::time::Duration;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use serde_json::{Value, json};
use toolfold_agents::internal::{acp::USER_SHELL, attachments::Report, input::TextStream};
use toolfold_core::{Call, Row, Style};

use super::{
    protocol,
    state::{Chat, Effect, Focus},
};

/// How much of each end of the output is kept for the agent.
const END_BYTES: usize = 16 * 1024;
/// Beyond this only the two ends are drawn, so that `!yes` cannot fill the memory or the disk.
const MOST_DRAWN: usize = 8 << 20;
/// A Ctrl+C this soon after a command's end was meant for the command.
const LATE: Duration = Duration::from_millis(700);
const REDRAW: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Command {
    pub id: String,
    line: String,
    text: TextStream,
    head: String,
    tail: String,
    total: usize,
    drawn: Duration,
}

impl Command {
    fn ends(&self) -> String {
        match self.total - self.head.len() - self.tail.len() {
            0 => format!("{}{}", self.head, self.tail),
            lost => format!("{}\n[{lost} bytes left out]\n{}", self.head, self.tail),
        }
    }

    fn report(&self, exit_code: Option<i64>) -> String {
        let plain = |line: &str| {
            let last = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
            let cells: Vec<_> =
                last.split('\t').map(|cell| Row::styled(cell, Style::PLAIN).to_string()).collect();
            cells.join("\t")
        };
        let output: Vec<String> = self.ends().lines().map(plain).collect();
        Report { line: self.line.clone(), output: output.join("\n"), exit_code }.text()
    }
}

impl Chat {
    pub(super) fn run_command(&mut self, line: &str) {
        self.commands_run += 1;
        let id = format!("own {}", self.commands_run);
        self.command = Some(Command { id, line: line.to_owned(), ..Command::default() });
        self.tell_of_command(json!({"title": line}));
        self.effects.push(Effect::RunCommand(line.to_owned()));
    }

    fn tell_of_command(&mut self, mut update: Value) {
        if let Some(command) = &self.command {
            update["toolCallId"] = json!(command.id);
            self.note(protocol::note(USER_SHELL, update));
        }
    }

    pub(super) fn command_output(&mut self, bytes: &[u8]) {
        let Some(command) = &mut self.command else { return };
        let text = command.text.push(bytes);
        let room = if command.tail.is_empty() { END_BYTES - command.head.len() } else { 0 };
        let (first, rest) = text.split_at(text.floor_char_boundary(room));
        command.head.push_str(first);
        command.tail.push_str(rest);
        command
            .tail
            .drain(..command.tail.ceil_char_boundary(command.tail.len().saturating_sub(END_BYTES)));
        command.total += text.len();
        if command.total <= MOST_DRAWN {
            self.tell_of_command(json!({"data": text}));
        } else if self.now >= command.drawn + REDRAW {
            command.drawn = self.now;
            let update = json!({"output": command.ends()});
            self.tell_of_command(update);
        }
    }

    /// No code means that the user has stopped it.
    pub(super) fn end_command(&mut self, code: Option<i64>) {
        let Some(command) = &self.command else { return };
        let mut update = match code {
            Some(code) => json!({"exitStatus": {"exitCode": code}}),
            None => json!({"status": "cancelled"}),
        };
        if command.total > MOST_DRAWN {
            update["output"] = json!(command.ends());
        }
        self.reports.push(command.report(code));
        self.tell_of_command(update);
        (self.command, self.late_interrupt) = (None, code.map(|_| self.now + LATE));
        // A `y` that was meant for the command may be on its way.
        self.hide_question();
        self.effects.push(Effect::StopCommand);
    }

    /// Ctrl+F.
    pub(super) fn toggle_focus(&mut self) {
        let call = match std::mem::take(&mut self.focus) {
            Focus::Command(id) => Call::new(id).focused(false),
            _ => {
                let Some(id) = self.transcript.running_command().map(str::to_owned) else {
                    return self.hint("No command is running");
                };
                self.focus = Focus::Command(id.clone());
                Call::new(id).focused(true)
            }
        };
        self.apply(call);
    }

    /// Whether keys go to the user's own command.
    pub(super) fn types_into_command(&self) -> bool {
        matches!((&self.focus, &self.command), (Focus::Command(id), Some(command)) if *id == command.id)
    }
}

/// What a terminal sends for a key.
pub fn key_bytes(key: KeyEvent) -> Vec<u8> {
    let text = match key.code {
        KeyCode::Char(c @ '4'..='7') if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return vec![c as u8 - b'4' + 0x1c];
        }
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return vec![c as u8 & 0x1f];
        }
        KeyCode::Char(c) => &c.to_string(),
        KeyCode::Enter => "\r",
        KeyCode::Tab => "\t",
        KeyCode::Backspace => "\x7f",
        KeyCode::Esc => "\x1b",
        KeyCode::Up => "\x1b[A",
        KeyCode::Down => "\x1b[B",
        KeyCode::Right => "\x1b[C",
        KeyCode::Left => "\x1b[D",
        KeyCode::Home => "\x1b[H",
        KeyCode::End => "\x1b[F",
        KeyCode::Delete => "\x1b[3~",
        _ => "",
    };
    let escape = if key.modifiers.contains(KeyModifiers::ALT) { "\x1b" } else { "" };
    [escape, text].concat().into_bytes()
}

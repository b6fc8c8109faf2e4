//! The user's own `!command`: how it is drawn, and what the agent is told of it.

mod keys;
mod output;

use std::time::Duration;

use crossterm::event::KeyEvent;
use serde_json::{Value, json};
use toolfold_agents::internal::{acp::USER_SHELL, attachments::ShellReport};

use self::output::ShellOutput;
use super::{context::ChatContext, effect::Effect};

/// Beyond this only the two ends are drawn, so that `!yes` cannot fill the memory or the disk.
const MOST_DRAWN: usize = 8 << 20;
/// How often those two ends are drawn anew.
const REDRAW: Duration = Duration::from_millis(500);
/// A Ctrl+C this soon after a command's end was meant for the command.
const LATE_INTERRUPT: Duration = Duration::from_millis(700);

struct RunningCommand {
    /// The id of its call in the transcript.
    call: String,
    line: String,
    output: ShellOutput,
    ends_drawn: Duration,
}

impl RunningCommand {
    fn draw(&self, context: &mut ChatContext, mut update: Value) {
        update["toolCallId"] = json!(self.call);
        context.note(USER_SHELL, update);
    }
}

#[derive(Default)]
pub struct Shell {
    running: Option<RunningCommand>,
    commands_run: u64,
    /// Until when one Ctrl+C is still taken to be for the command that has just ended.
    late_interrupt: Option<Duration>,
    /// What the commands wrote, for the next prompt.
    reports: Vec<String>,
    /// The reports that went with a steering message, which the agent may still drop.
    unread_reports: Vec<String>,
}

impl Shell {
    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the call with this id is the running command.
    pub fn runs_call(&self, id: &str) -> bool {
        self.running.as_ref().is_some_and(|command| command.call == id)
    }

    pub fn has_been_used(&self) -> bool {
        self.commands_run > 0
    }

    pub fn run(&mut self, context: &mut ChatContext, line: &str) {
        self.commands_run += 1;
        let command = RunningCommand {
            call: format!("own {}", self.commands_run),
            line: line.to_owned(),
            output: ShellOutput::default(),
            ends_drawn: Duration::ZERO,
        };
        command.draw(context, json!({"title": line}));
        self.running = Some(command);
        context.effect(Effect::RunCommand(line.to_owned()));
    }

    pub fn type_key(&self, context: &mut ChatContext, key: KeyEvent) {
        context.effect(Effect::TypeIn(keys::key_bytes(key)));
    }

    pub fn type_text(&self, context: &mut ChatContext, text: &str) {
        context.effect(Effect::TypeIn(text.into()));
    }

    pub fn receive(&mut self, context: &mut ChatContext, bytes: &[u8]) {
        let Some(command) = &mut self.running else { return };
        let text = command.output.push(bytes);
        if command.output.total_bytes() <= MOST_DRAWN {
            command.draw(context, json!({"data": text}));
        } else if context.now() >= command.ends_drawn + REDRAW {
            command.ends_drawn = context.now();
            command.draw(context, json!({"output": command.output.ends()}));
        }
    }

    /// No exit code means that the user has stopped it.
    pub fn end(&mut self, context: &mut ChatContext, exit_code: Option<i64>) {
        let Some(command) = self.running.take() else { return };
        let mut update = match exit_code {
            Some(code) => json!({"exitStatus": {"exitCode": code}}),
            None => json!({"status": "cancelled"}),
        };
        if command.output.total_bytes() > MOST_DRAWN {
            update["output"] = json!(command.output.ends());
        }
        command.draw(context, update);
        let report =
            ShellReport { line: command.line, output: command.output.plain_ends(), exit_code };
        self.reports.push(report.text());
        self.late_interrupt = exit_code.map(|_| context.now() + LATE_INTERRUPT);
        context.effect(Effect::StopCommand);
    }

    /// Whether a Ctrl+C now was meant for the command that has just ended. Only one can have been.
    pub fn claims_late_interrupt(&mut self, now: Duration) -> bool {
        self.late_interrupt.take().is_some_and(|until| now < until)
    }

    pub fn reports(&self) -> &[String] {
        &self.reports
    }

    /// The oldest reports have gone into the running turn.
    pub fn lend_reports(&mut self, count: usize) {
        self.unread_reports.extend(self.reports.drain(..count.min(self.reports.len())));
    }

    /// If the agent has lost the message that carried them, they go with the next prompt.
    pub fn settle_reports(&mut self, is_lost: bool) {
        let unread = std::mem::take(&mut self.unread_reports);
        if is_lost {
            self.reports.splice(..0, unread);
        }
    }

    /// The oldest reports have reached the agent.
    pub fn forget_reports(&mut self, count: usize) {
        self.reports.drain(..count.min(self.reports.len()));
    }
}

//! Turns the user's messages into events.

use toolfold_core::{Call, Event, Status};

use super::{
    attachments::{self, ShellReport},
    user_message::{self, ShellResult, UserMessage},
};
use crate::agent::Agent;

/// Each link at the end of a prompt costs a pass over it.
const MOST_LINKS: usize = 64;

/// A `!` command.
pub fn own_command(id: &str) -> Call {
    Call::new(id).name("Shell").by_user()
}

#[derive(Clone, Default)]
pub struct User {
    /// How many `!` commands there have been, which gives each its id.
    commands: u64,
}

impl User {
    /// The events for a text that `agent` stored as the user's.
    pub fn read(&mut self, agent: &dyn Agent, text: &str) -> Vec<Event> {
        self.events(agent, agent.read_user_message(text))
    }

    pub fn events(&mut self, agent: &dyn Agent, message: UserMessage) -> Vec<Event> {
        match message {
            UserMessage::Nothing => Vec::new(),
            UserMessage::Words(text) => self.prompt(agent, &text),
            UserMessage::Interruption => user_message::interruption().into(),
            UserMessage::Summary => vec![user_message::compacted()],
            UserMessage::TaskEnd(end) => vec![end.event()],
            UserMessage::Notice(text) => vec![Event::Notice(text)],
            UserMessage::Error(text) => vec![Event::Error(text)],
            UserMessage::Shell { command, result } => self.shell(command, result),
        }
    }

    fn prompt(&mut self, agent: &dyn Agent, text: &str) -> Vec<Event> {
        let (words, reports) = attachments::split(text);
        let mut words = words.as_str();
        for _ in 0..MOST_LINKS {
            let Some(shorter) = agent.without_mention_link(words) else { break };
            words = shorter.trim_end();
        }
        let mut events: Vec<Event> =
            reports.into_iter().flat_map(|report| self.reported(report)).collect();
        events.push(Event::Prompt(words.to_owned()));
        events.extend(attachments::briefing_notice(text));
        events
    }

    fn shell(&mut self, command: Option<String>, result: Option<ShellResult>) -> Vec<Event> {
        let mut events = Vec::new();
        if let Some(command) = command {
            self.commands += 1;
            events.extend([Event::EndOfTurn, self.last_command().subject(command).into()]);
        }
        if let Some(ShellResult { output, exit_code }) = result {
            let mut call = self.last_command().output(output).status(Status::Succeeded);
            if let Some(code) = exit_code {
                call = call.exit_code(code);
            }
            events.push(call.into());
        }
        events
    }

    fn reported(&mut self, report: ShellReport) -> [Event; 2] {
        self.commands += 1;
        let call = self.last_command().subject(report.line).output(report.output);
        let call = match report.exit_code {
            Some(code) => call.status(Status::Succeeded).exit_code(code),
            None => call.status(Status::Cancelled),
        };
        [Event::EndOfTurn, call.into()]
    }

    fn last_command(&self) -> Call {
        own_command(&format!("!{}", self.commands))
    }
}

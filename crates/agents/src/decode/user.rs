//! Sorts what agents store as user messages. Much of it is bookkeeping, which the user never said.

use toolfold_core::{Call, Event, Status};

use super::{
    Context,
    attachments::{self, Report},
    markup, outcome,
};

/// Elements that agents put before or after the user's words.
const BOOKKEEPING: &[&str] = &[
    "system-reminder",
    "local-command-caveat",
    "local-command-stdout",
    "user-prompt-submit-hook",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "session_context",
    "hook_context",
    "state_snapshot",
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "turn_aborted",
    "subagent_notification",
    "user_action",
    "skill",
];
pub const COMPACTED: &str = "Conversation compacted";
pub const REWOUND: &str = "Rewound: what follows replaces an earlier turn above";
pub const INTERRUPTED: &str = "Interrupted";

/// The end of a call that ran in the background.
pub struct Notification {
    pub call: String,
    pub status: String,
    pub summary: String,
    pub answer: Option<String>,
}

impl Notification {
    /// The update that ends the call.
    pub fn update(&self) -> Call {
        let status = match self.status.as_str() {
            "completed" => Status::Succeeded,
            "stopped" | "killed" | "cancelled" => Status::Cancelled,
            _ => Status::Failed,
        };
        let code =
            self.summary.rsplit_once("exit code ").and_then(|(_, rest)| outcome::number(rest));
        let call = Call::new(&self.call).status(status);
        match (&self.answer, code) {
            (Some(answer), _) => call.answer(answer.as_str()),
            (None, Some(code)) => call.exit_code(code),
            (None, None) if status == Status::Failed => call.output(self.summary.as_str()),
            (None, None) => call,
        }
    }
}

pub enum Said {
    Nothing,
    Words(String),
    Interruption,
    Summary,
    Notification(Notification),
    /// A `!` command. Claude Code stores the command and its output as two messages.
    Shell {
        command: Option<String>,
        result: Option<(String, Option<i64>)>,
    },
    Error(String),
}

pub fn classify(text: &str) -> Said {
    let mut text = markup::without(text, BOOKKEEPING).trim();
    let mut interrupted = false;
    while let Some(mark) = ["[Function Response: ", "[Request interrupted by user"]
        .iter()
        .position(|mark| text.starts_with(mark))
        && let Some((_, rest)) = text.split_once(']')
    {
        interrupted |= mark == 1;
        text = rest.trim_start();
    }
    let tagged = |tag| markup::inside(text, tag).map(str::to_owned);
    let starts = |start| text.starts_with(start);
    if text.is_empty() {
        if interrupted { Said::Interruption } else { Said::Nothing }
    } else if starts("# AGENTS.md instructions for ")
        || starts("Caveat: The messages below were generated")
    {
        Said::Nothing
    } else if starts("This session is being continued from a previous conversation") {
        Said::Summary
    } else if starts("<task-notification>") {
        let field = |tag| tagged(tag).unwrap_or_default();
        let (call, status, summary) = (field("tool-use-id"), field("status"), field("summary"));
        Said::Notification(Notification { call, status, summary, answer: tagged("result") })
    } else if starts("<command-")
        && let Some(name) = tagged("command-name")
    {
        let line = format!(
            "/{} {}",
            name.trim_start_matches('/'),
            tagged("command-args").unwrap_or_default()
        );
        Said::Words(line.trim_end().to_owned())
    } else if starts("<local-command-stderr>") {
        tagged("local-command-stderr").map_or(Said::Nothing, Said::Error)
    } else if starts("<bash-input>") || starts("<bash-stdout>") || starts("<bash-stderr>") {
        let parts: Vec<String> =
            ["bash-stdout", "bash-stderr"].into_iter().filter_map(tagged).collect();
        Said::Shell {
            command: tagged("bash-input"),
            result: (!parts.is_empty()).then(|| (parts.join("\n"), None)),
        }
    } else {
        gemini_shell(text).unwrap_or_else(|| Said::Words(text.to_owned()))
    }
}

fn gemini_shell(text: &str) -> Option<Said> {
    let rest = text.strip_prefix("I ran the following shell command:\n")?;
    let (command, result) = rest.split_once("\n\nThis produced the following result:\n")?;
    let (command, result) = (markup::unfenced(command).trim(), markup::unfenced(result));
    let failure = result.strip_prefix("Command exited with code ");
    let output = failure.map_or(result, |rest| rest.split_once('\n').map_or("", |pair| pair.1));
    let result = Some((output.to_owned(), failure.and_then(outcome::number)));
    Some(Said::Shell { command: Some(command.to_owned()), result })
}

/// A `!` command.
pub fn own_command(id: &str) -> Call {
    Call::new(id).name("Shell").by_user()
}

pub fn interruption() -> [Event; 2] {
    [Event::Notice(INTERRUPTED.to_owned()), Event::Interrupted]
}

/// Turns what was said into events.
#[derive(Clone, Default)]
pub struct User {
    commands: u64,
}

impl User {
    pub fn events(&mut self, said: Said) -> Vec<Event> {
        match said {
            Said::Nothing => Vec::new(),
            Said::Words(text) => {
                let (words, reports) = attachments::split(&text);
                let mut events: Vec<Event> =
                    reports.into_iter().flat_map(|report| self.reported(report)).collect();
                events.push(Event::Prompt(words));
                events
            }
            Said::Interruption => interruption().into(),
            Said::Summary => vec![Event::Notice(COMPACTED.to_owned())],
            Said::Notification(notification) if notification.call.is_empty() => {
                vec![Event::Notice(notification.summary)]
            }
            Said::Notification(notification) => vec![notification.update().into()],
            Said::Error(text) => vec![Event::Error(text)],
            Said::Shell { command, result } => {
                self.commands += u64::from(command.is_some());
                let call = self.last_command();
                let mut events: Vec<Event> = command.iter().map(|_| Event::EndOfTurn).collect();
                let mut call = command.into_iter().fold(call, Call::subject);
                if let Some((output, code)) = result {
                    call = code
                        .into_iter()
                        .fold(call.output(output).status(Status::Succeeded), Call::exit_code);
                }
                events.push(call.into());
                events
            }
        }
    }

    fn last_command(&self) -> Call {
        own_command(&format!("!{}", self.commands))
    }

    fn reported(&mut self, report: Report) -> Vec<Event> {
        self.commands += 1;
        let status = if report.exit_code.is_some() { Status::Succeeded } else { Status::Cancelled };
        let call = self.last_command().status(status);
        let call = report.exit_code.into_iter().fold(call.subject(report.line), Call::exit_code);
        vec![Event::EndOfTurn, call.output(report.output).into()]
    }

    pub fn hear(&mut self, text: &str, cx: &mut Context) {
        cx.events.extend(self.events(classify(text)));
    }
}

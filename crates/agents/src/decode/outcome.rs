//! What a call's result says once the agent's wrappers and misreports are seen through.

use toolfold_core::{Body, Call, Category, Diff, Status};

use super::{
    Agent, Context,
    json::Json,
    markup::{self, Block},
    tools::{Shape, Traits},
};

/// How the error begins when a call did not run, or was stopped. Only the start counts, since a
/// command's own output can say anything.
const STOPPED: &[(&str, Status)] = &[
    ("The user doesn't want to proceed with this tool use", Status::Rejected),
    ("The user doesn't want to take this action", Status::Rejected),
    ("User refused permission", Status::Rejected),
    ("Claude requested permissions to", Status::Rejected),
    ("Permission to use ", Status::Rejected),
    ("Permission for this action", Status::Rejected),
    ("Qwen Code requires permission to use", Status::Rejected),
    ("Tool execution denied by policy", Status::Rejected),
    ("The user rejected permission", Status::Rejected),
    ("The user has specified a rule which prevents", Status::Rejected),
    ("[Operation Cancelled] Reason: User did not allow", Status::Rejected),
    ("[Operation Cancelled]", Status::Cancelled),
    ("[Request interrupted by user", Status::Cancelled),
    ("Interrupted by user", Status::Cancelled),
    ("The tool had already completed; its output was discarded", Status::Cancelled),
    ("Tool execution aborted", Status::Cancelled),
    ("Tool use aborted", Status::Cancelled),
    ("Response was lost or interrupted", Status::Unfinished),
];
const CANCELLED_COMMAND: [&str; 2] = ["Command cancelled by user", "Command was cancelled by user"];
const TOO_LARGE: &str = "Output too large. ";
const LAUNCHED: [&str; 4] = [
    "Async agent launched",
    "Background agent launched",
    "Command running in background with ID",
    "Background shell started",
];

#[derive(Clone, Debug, Default)]
pub enum Reply {
    #[default]
    Nothing,
    Output(Body),
    Answer(Body),
    Image(String),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub status: Option<Status>,
    pub exit_code: Option<i64>,
    pub reply: Reply,
    pub diffs: Vec<Diff>,
    /// What was asked as a read turned out to be a directory.
    pub is_listing: bool,
}

/// The status that an error's wording gives away, from its start and its end.
pub fn stopped(error: &str, tail: &str) -> Option<Status> {
    let error = error.trim_start_matches("<tool_use_error>").trim_start_matches("Error: ");
    let line = error.lines().next().unwrap_or_default();
    let named = |start, end| line.starts_with(start) && line.contains(end);
    if named("Tool \"", "\" was canceled by the user")
        || named("Tool execution for \"", "denied by policy")
    {
        return Some(Status::Rejected);
    }
    let status = STOPPED.iter().find(|entry| error.starts_with(entry.0))?.1;
    // Claude Code words a cancelled call like a refused one, and then adds this.
    let was_running = tail.contains("The instruction to stop and wait still stands");
    Some(if was_running { Status::Cancelled } else { status })
}

/// The number at the start of `text`.
pub fn number(text: &str) -> Option<i64> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '-').unwrap_or(text.len());
    text[..end].parse().ok()
}

impl Outcome {
    pub fn of(status: Status) -> Self {
        Self { status: Some(status), ..Self::default() }
    }

    /// Reads a result as the model got it: a string or content blocks. Only its two ends are looked
    /// at now; the rest waits until it is drawn.
    pub fn read(traits: Traits, result: Json, status: Status, cx: &Context) -> Self {
        let blocks = markup::blocks(result);
        let ends =
            [blocks.first(), blocks.last()].map(|block| block.map_or(result, |block| block.text));
        let head = ends[0].head();
        let head = if traits.agent == Agent::Claude { markup::unfenced(&head) } else { &head };
        let mut outcome = Self::of(status);

        if status != Status::Succeeded
            && let Some(status) = stopped(head, &ends[1].tail())
        {
            outcome.status = Some(status);
            if let Some((_, words)) = markup::plain(result).split_once("the user said:\n") {
                outcome.reply = Reply::Output(words.trim_end_matches('`').into());
            }
            return outcome;
        }
        let launches =
            matches!(traits.shape, Shape::Shell | Shape::Agent) && status == Status::Succeeded;
        if launches && LAUNCHED.iter().any(|start| head.starts_with(start)) {
            return Self::of(Status::Background);
        }
        if traits.shape == Shape::Shell {
            outcome.read_command_end(traits.agent, head, &ends[1].tail());
        }
        if traits.shape == Shape::Agent
            && traits.agent == Agent::Opencode
            && head.contains("state=\"error\"")
        {
            outcome.status = Some(Status::Failed);
        }
        let body = || cx.body(result, move |result| cleaned(traits, &markup::plain(result)));
        outcome.reply = match (blocks.iter().find_map(Block::image), traits.shape) {
            (Some(image), _) if blocks.len() == 1 || traits.shape == Shape::Read => {
                Reply::Image(image)
            }
            _ if result.is_empty() || (blocks.is_empty() && !result.is_string()) => Reply::Nothing,
            _ if head
                .strip_prefix("Exit code ")
                .is_some_and(|code| code.trim().parse::<i64>().is_ok())
                && outcome.exit_code.is_some() =>
            {
                Reply::Nothing
            }
            (_, Shape::Agent) => Reply::Answer(body()),
            _ => Reply::Output(body()),
        };
        outcome
    }

    fn read_command_end(&mut self, agent: Agent, head: &str, tail: &str) {
        let after = |text: &str, mark| text.rsplit_once(mark).and_then(|(_, rest)| number(rest));
        let head = head.trim_start_matches("<untrusted_context>\n");
        let is_report = head.starts_with("Command: ")
            || head.starts_with("Output: ")
            || head.starts_with("Tool output was too large")
            || head.starts_with(TOO_LARGE);
        match agent {
            Agent::Claude if self.status != Some(Status::Succeeded) => {
                self.exit_code = head.strip_prefix("Exit code ").and_then(number);
            }
            Agent::Gemini | Agent::Qwen
                if CANCELLED_COMMAND.iter().any(|start| head.starts_with(start)) =>
            {
                self.status = Some(Status::Cancelled);
            }
            Agent::Gemini | Agent::Qwen if is_report => {
                self.exit_code = after(tail, "\nExit Code: ")
            }
            Agent::Opencode => match markup::inside(tail, "shell_metadata")
                .or_else(|| markup::inside(tail, "bash_metadata"))
            {
                Some(note) if note.contains("aborted") => self.status = Some(Status::Cancelled),
                Some(note) if note.contains("timeout") => self.status = Some(Status::Failed),
                _ => {}
            },
            _ => {}
        }
    }

    /// Replaces the reply, unless the call was refused or sent to the background, when there is none.
    pub fn show(&mut self, reply: Reply) {
        if !matches!(self.status, Some(Status::Rejected | Status::Background)) {
            self.reply = reply;
        }
    }

    pub fn apply(mut self, mut call: Call, traits: Traits) -> Call {
        let is_silent = matches!(self.reply, Reply::Nothing);
        let ran = matches!(self.status, Some(Status::Failed | Status::Succeeded));
        if traits.may_find_nothing && self.exit_code == Some(1) && is_silent && ran {
            (self.status, self.exit_code) = (Some(Status::Succeeded), None);
        }
        // These have shown what they did in their arguments; the result is a mere receipt.
        let is_receipt = matches!(traits.shape, Shape::Todo | Shape::Task | Shape::Proposal)
            && self.status == Some(Status::Succeeded);
        call = match self.reply {
            Reply::Output(body) if !is_receipt => call.output(body),
            Reply::Answer(body) => call.answer(body),
            Reply::Image(description) => call.image(description),
            _ => call,
        };
        if self.is_listing {
            call = call.name("ListFiles").category(Category::List);
        }
        call = self.diffs.into_iter().fold(call, Call::diff);
        call = self.exit_code.into_iter().fold(call, Call::exit_code);
        self.status.into_iter().fold(call, Call::status)
    }
}

/// A result without what was added to it for the model.
pub fn cleaned(traits: Traits, text: &str) -> String {
    let is_command = traits.shape == Shape::Shell;
    let text = match traits.agent {
        Agent::Claude => {
            let text = if traits.shape == Shape::Agent { text } else { markup::unfenced(text) };
            let text =
                markup::without(text, &["system-reminder", "tools-used-before-summary", "usage"]);
            let text = unwrapped(unwrapped(text, "tool_use_error"), "persisted-output");
            let text = text
                .rsplit_once("\nagentId: ")
                .filter(|_| traits.shape == Shape::Agent)
                .map_or(text, |pair| pair.0);
            let first = text.split_once('\n').filter(|(first, _)| {
                is_command && first.strip_prefix("Exit code ").and_then(number).is_some()
            });
            let text = first.map_or(text, |pair| pair.1);
            let marked =
                text.trim_end().rsplit_once('\n').filter(|pair| pair.1.starts_with("[result-id: "));
            match marked.map_or(text, |pair| pair.0) {
                "(Bash completed with no output)" => "",
                text => text,
            }
        }
        Agent::Gemini if is_command && text.starts_with(TOO_LARGE) => {
            let (note, report) = text.split_once('\n').unwrap_or((text, ""));
            return format!(
                "{}\n{note}",
                command_report(unwrapped(report, "untrusted_context").trim_matches('\n'))
            );
        }
        Agent::Gemini | Agent::Qwen if is_command => {
            command_report(unwrapped(text, "untrusted_context").trim_matches('\n'))
        }
        Agent::Gemini | Agent::Qwen => {
            if let Some(error) = super::gemini::mcp_error(text) {
                return error;
            }
            unwrapped(text, "untrusted_context")
        }
        Agent::Opencode if traits.shape == Shape::Agent => markup::inside(text, "task_result")
            .or_else(|| markup::inside(text, "task_error"))
            .unwrap_or(text),
        Agent::Opencode if is_command && text.contains("aborted the command") => {
            markup::without(text, &["shell_metadata", "bash_metadata"])
        }
        Agent::Opencode | Agent::Codex | Agent::Unknown => text,
    };
    text.to_owned()
}

fn unwrapped<'a>(text: &'a str, tag: &str) -> &'a str {
    let is_wrapped = text.strip_prefix('<').is_some_and(|rest| rest.starts_with(tag));
    is_wrapped.then(|| markup::inside(text, tag)).flatten().unwrap_or(text)
}

/// The output in the report that Gemini CLI and Qwen Code write about a command.
fn command_report(text: &str) -> &str {
    if CANCELLED_COMMAND.iter().any(|start| text.starts_with(start)) {
        return text.split_once(":\n").map_or("", |pair| pair.1);
    }
    let output = match text.strip_prefix("Output: ") {
        Some(output) => Some(output),
        None if text.starts_with("Command: ") => text.split_once("\nOutput: ").map(|pair| pair.1),
        None => None,
    };
    let Some(mut output) = output else { return text };
    const FIELDS: [&str; 5] =
        ["Process Group PGID: ", "Background PIDs: ", "Signal: ", "Exit Code: ", "Error: (none)"];
    while let Some((before, last)) = output.rsplit_once('\n')
        && FIELDS.iter().any(|field| last.starts_with(field))
    {
        output = before;
    }
    if output == "(empty)" { "" } else { output }
}

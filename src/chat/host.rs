//! All of a chat's input and output but the terminal's: it carries out the effects, and tells the
//! chat what its processes do.

mod attachments;
mod clipboard;
mod edited;
mod editor;
mod files;
mod foreground;
pub mod history;
mod jobs;
mod logs;
mod message;
mod pages;
mod process;
mod project;
mod pty;
mod recorder;
mod relay;

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitStatus,
    sync::mpsc::{Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use toolfold_agents::internal::input::{Frame, Framer};

pub use self::message::HostEvent;
use self::{
    foreground::ForegroundJob,
    message::{AgentEvent, RunId, ShellEvent},
    process::Process,
    pty::Pty,
    recorder::Recorder,
};
use super::{
    connection::LogLookup,
    effect::{AgentCommand, Effect},
    state::Chat,
};
use crate::{
    error::{Error, Result, ResultExt},
    platform,
    settings::Launch,
    terminal,
};

/// The exit code that a shell gives a command which it cannot start.
const CANNOT_START: i64 = 127;

pub struct Host {
    pub chat: Chat,
    recorder: Recorder,
    sender: Sender<HostEvent>,
    launch: Launch,
    /// The history's file, for as long as it can be written.
    history: Option<PathBuf>,
    framer: Framer,
    agent: Option<(RunId, Process)>,
    shell: Option<(RunId, Pty)>,
    foreground_job: Option<ForegroundJob>,
    /// Where the clipboard's images lie until the chat ends.
    images: Option<TempDir>,
    last_run: RunId,
    start: Instant,
}

impl Host {
    /// Fails if the agent cannot be started at all, before the terminal has been touched.
    pub fn start(
        chat: Chat,
        launch: Launch,
        record: Option<&Path>,
        history: Option<PathBuf>,
        sender: Sender<HostEvent>,
    ) -> Result<Self> {
        let run = RunId::default();
        let agent = Some((run, Process::start(&launch, run, &sender)?));
        let mut host = Self {
            chat,
            recorder: Recorder::new(record)?,
            sender,
            launch,
            history,
            framer: Framer::default(),
            agent,
            shell: None,
            foreground_job: None,
            images: None,
            last_run: run,
            start: Instant::now(),
        };
        host.perform();
        Ok(host)
    }

    /// For the threads that the loop starts itself.
    pub fn sender(&self) -> Sender<HostEvent> {
        self.sender.clone()
    }

    pub fn now(&self) -> Duration {
        self.start.elapsed()
    }

    /// The messages that have come by `until`, or by the chat's own deadline. Keys are first.
    pub fn wait(
        &mut self,
        messages: &Receiver<HostEvent>,
        until: Option<Duration>,
    ) -> Vec<HostEvent> {
        self.recorder.flush();
        let until = until.into_iter().chain(self.chat.deadline()).min();
        let first = messages
            .recv_timeout(until.map_or(Duration::MAX, |until| until.saturating_sub(self.now())));
        let mut batch: Vec<HostEvent> = first.into_iter().chain(messages.try_iter()).collect();
        batch.sort_by_key(|message| !matches!(message, HostEvent::Keys(..)));
        self.chat.set_time(self.now());
        batch
    }

    /// Deals with any message that is not the terminal's.
    pub fn receive(&mut self, message: HostEvent) {
        let shell_run = self.shell.as_ref().map(|(run, _)| *run);
        match message {
            HostEvent::Agent(run, event, _pause) if Some(run) == self.agent_run() => match event {
                AgentEvent::Output(bytes) => self.frame(Some(&bytes)),
                AgentEvent::Stderr(bytes) => self.chat.receive_stderr(&bytes),
                AgentEvent::Ended(how) => {
                    self.frame(None);
                    self.chat.agent_ended(&how);
                }
            },
            HostEvent::Shell(run, event, _pause) if Some(run) == shell_run => match event {
                ShellEvent::Output(bytes) => self.chat.command_output(&bytes),
                ShellEvent::Exited(code) => self.chat.end_command(Some(code)),
            },
            HostEvent::Files(paths) => self.chat.found_files(paths),
            HostEvent::Image(path) => self.chat.pasted_image(path),
            HostEvent::Saved(found) => self.chat.found_sessions(found),
            HostEvent::Log(id, log) => self.chat.found_log(&id, log),
            HostEvent::LastUsed(id, last) => self.chat.found_last_used(&id, last),
            HostEvent::Failure(failure) => self.chat.found_failure(failure),
            HostEvent::SignedIn(result) => self.chat.signed_in(result),
            _ => {}
        }
        self.perform();
    }

    fn agent_run(&self) -> Option<RunId> {
        self.agent.as_ref().map(|(run, _)| *run)
    }

    /// Cuts the agent's output into messages for the chat. No bytes mean that the output has ended.
    fn frame(&mut self, bytes: Option<&[u8]>) {
        let (mut framer, run) = (std::mem::take(&mut self.framer), self.agent_run());
        let mut take = |frame: Frame| {
            match frame {
                Frame::Record(record) => {
                    self.recorder.record(record.text);
                    // Before the message, with which the turn's recap is drawn.
                    if self.chat.connection().needs_spending_before(record)
                        && let Some(turn) =
                            self.log_key().and_then(|(agent, id)| logs::last_turn(agent, id))
                    {
                        self.chat.found_spending(turn.usages, turn.dollars);
                    }
                    self.chat.receive(record);
                }
                Frame::Text(_, line) => self.chat.receive_stray(&String::from_utf8_lossy(line)),
                Frame::Skipped(_, why) => {
                    self.chat.notice(&format!("A message was skipped: {why}"))
                }
                Frame::SkippedText { piece, is_last } => self.chat.receive_skipped(piece, is_last),
                Frame::Damage => {}
                Frame::Binary(_) => self.chat.receive_stray("(binary data)"),
            }
            // At once, so that the recorder gets the messages in the order in which they were decoded.
            self.perform();
        };
        match bytes {
            Some(bytes) => framer.push(bytes, &mut take),
            None => framer.finish(&mut take),
        }
        // Half a line from an agent that has since been replaced must not begin its successor's output.
        if self.agent_run() == run {
            self.framer = framer;
        }
    }

    /// Carries out the chat's effects, and those that they lead to.
    pub fn perform(&mut self) {
        while let effects = self.chat.take_effects()
            && !effects.is_empty()
        {
            for effect in effects {
                self.carry_out(effect);
            }
        }
        if let Some(problem) = self.recorder.take_problem() {
            self.chat.error(&problem);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Start => self.restart_agent(),
            Effect::Stop => self.agent = None,
            Effect::Send(line) => {
                self.recorder.record(&line);
                if let Some((_, agent)) = &self.agent {
                    agent.send(line);
                }
            }
            Effect::Note(line) => self.recorder.note(&line),
            Effect::Remember(text) => {
                if let Some(path) = &self.history
                    && let Err(error) = history::append(path, text)
                {
                    self.history = None;
                    self.chat.hint(&format!("The history cannot be saved: {error}"));
                }
            }
            Effect::RunCommand(line) => self.run_command(&line),
            Effect::TypeIn(bytes) => {
                if let Some((_, pty)) = &self.shell {
                    pty.type_in(bytes);
                }
            }
            Effect::StopCommand => self.shell = None,
            Effect::ListFiles => {
                let directory = self.directory();
                self.in_background(move || HostEvent::Files(files::list(&directory)));
            }
            Effect::FindProject => self.chat.found_project(project::find(&self.directory())),
            Effect::ReadFiles(id, mentions) => {
                self.chat.attach(id, attachments::read(&mentions, &self.directory()))
            }
            Effect::PasteImage => {
                match self.images.take().map_or_else(platform::private_folder, Ok) {
                    Ok(folder) => {
                        let folder = self.images.insert(folder).path().to_owned();
                        self.in_background(move || {
                            HostEvent::Image(clipboard::save_image(&folder))
                        });
                    }
                    Err(error) => {
                        self.chat.pasted_image(Err(error).context("Cannot save the image"))
                    }
                }
            }
            Effect::ListSaved => {
                let agent = self.chat.connection().known_name().unwrap_or(&self.launch.name);
                let (directory, agent) = (self.directory(), agent.to_owned());
                self.in_background(move || HostEvent::Saved(logs::sessions(&agent, &directory)));
            }
            Effect::ReadLog(id) => {
                let agent = self.chat.connection().known_name();
                self.in_background(move || {
                    let log = agent.map_or(LogLookup::Missing, |agent| logs::look_up(agent, &id));
                    HostEvent::Log(id, log)
                });
            }
            Effect::ReadEdited(paths) => {
                self.chat.found_edited(&edited::read(paths, &self.directory()))
            }
            Effect::ReadFailure => {
                if let Some((agent, id)) = self.log_key().map(|(agent, id)| (agent, id.clone())) {
                    self.in_background(move || {
                        HostEvent::Failure(logs::last_turn(agent, &id).and_then(|it| it.failure))
                    });
                }
            }
            Effect::ReadLastUsed(id) => {
                let agent = self.chat.connection().known_name();
                self.in_background(move || {
                    let last = agent.and_then(|agent| logs::last_used(agent, &id));
                    HostEvent::LastUsed(id, last.unwrap_or_default())
                });
            }
        }
    }

    fn restart_agent(&mut self) {
        (self.agent, self.framer, self.last_run) = (None, Framer::default(), self.last_run.next());
        match Process::start(&self.launch, self.last_run, &self.sender) {
            Ok(process) => self.agent = Some((self.last_run, process)),
            Err(error) => self.chat.agent_cannot_start(&error.to_string()),
        }
    }

    fn run_command(&mut self, line: &str) {
        self.last_run = self.last_run.next();
        match Pty::start(line, terminal::size(), self.last_run, &self.sender) {
            Ok(pty) => self.shell = Some((self.last_run, pty)),
            Err(error) => {
                self.chat.command_output(error.to_string().as_bytes());
                self.chat.end_command(Some(CANNOT_START));
            }
        }
    }

    fn directory(&self) -> PathBuf {
        self.chat.connection().directory().into()
    }

    fn in_background(&self, work: impl FnOnce() -> HostEvent + Send + 'static) {
        let sender = self.sender();
        thread::spawn(move || drop(sender.send(work())));
    }

    /// Runs the user's editor, which needs the terminal until [`HostEvent::Edited`] comes.
    pub fn edit(&mut self, text: &str) {
        match editor::start(text, self.sender()) {
            Ok(job) => self.foreground_job = Some(job),
            Err(error) => drop(self.sender.send(HostEvent::Edited(Err(error)))),
        }
    }

    /// Ends the editor or sign-in if it still runs, and removes its files.
    pub fn end_foreground_job(&mut self) {
        self.foreground_job = None;
    }

    /// Ends the chat. The agent is stopped when the host is dropped.
    pub fn leave(&mut self) {
        self.end_foreground_job();
        self.chat.leave();
        self.perform();
    }

    /// Gives the user's command the terminal's present size.
    pub fn resize(&self) {
        if let Some((_, pty)) = &self.shell {
            pty.resize(terminal::size());
        }
    }

    /// Runs the agent's own sign-in, which needs the terminal until [`HostEvent::SignedIn`] comes.
    pub fn sign_in(&mut self, invocation: AgentCommand) {
        let mut command =
            platform::command(invocation.program.as_ref().unwrap_or(&self.launch.program));
        let is_kept = |word: &&String| {
            invocation.program.is_none() && !invocation.dropped_flags.contains(&word.as_str())
        };
        let kept: Vec<&String> = self.launch.arguments.iter().filter(is_kept).collect();
        // A wrapper that adds the flag itself would start a second server, which waits in silence.
        if !invocation.dropped_flags.is_empty() && kept.len() == self.launch.arguments.len() {
            let error = Error::new("This command cannot open the agent's own interface");
            let error = error.hint("sign in there in another terminal, then restart it here");
            return drop(self.sender.send(HostEvent::SignedIn(Err(error))));
        }
        command.args(kept).args(invocation.arguments).envs(invocation.variables);
        let outcome = |status: io::Result<ExitStatus>| match status {
            Ok(status) if !status.success() => {
                Err(Error::new(format!("Signing in failed ({status})")))
            }
            status => status.map(drop).context("Cannot start signing in"),
        };
        let report = move |status| HostEvent::SignedIn(outcome(status));
        match ForegroundJob::start(&mut command, None, self.sender(), report) {
            Ok(job) => self.foreground_job = Some(job),
            Err(error) => drop(self.sender.send(report(Err(error)))),
        }
    }
}

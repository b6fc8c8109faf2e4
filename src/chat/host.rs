//! Carries out a chat's effects, and brings it the news of its processes.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::mpsc::{Receiver, Sender},
    thread,
    time::{Duration, Instant},
};

use toolfold_agents::internal::input::{Frame, Framer};

use super::{
    Message, history, mentions,
    offer::{Earlier, Invocation},
    process::{self, Process},
    pty::{self, Pty},
    state::{Chat, Effect},
    tape::Tape,
};
use crate::{
    error::{Error, Result, ResultExt},
    saved,
    settings::Launch,
    terminal,
};

pub struct Host {
    pub chat: Chat,
    pub tape: Tape,
    pub sender: Sender<Message>,
    launch: Launch,
    history: Option<PathBuf>,
    framer: Framer,
    /// Each with the number of its run.
    agent: Option<(u64, Process)>,
    shell: Option<(u64, Pty)>,
    runs: u64,
    start: Instant,
}

impl Host {
    /// Fails if the agent cannot be started at all, before the terminal has been touched.
    pub fn start(
        chat: Chat,
        launch: Launch,
        record: Option<&Path>,
        history: Option<PathBuf>,
        sender: Sender<Message>,
    ) -> Result<Self> {
        let agent = Some((0, Process::start(&launch, 0, &sender)?));
        let (tape, framer, start) = (Tape::new(record)?, Framer::default(), Instant::now());
        let mut host = Self {
            chat,
            tape,
            sender,
            launch,
            history,
            framer,
            agent,
            shell: None,
            runs: 0,
            start,
        };
        host.chat.greet();
        host.perform();
        Ok(host)
    }

    pub fn now(&self) -> Duration {
        self.start.elapsed()
    }

    /// The messages that have come by `until`, or by the chat's own deadline. Keys are first.
    pub fn wait(&mut self, messages: &Receiver<Message>, until: Option<Duration>) -> Vec<Message> {
        self.tape.flush();
        let until = until.into_iter().chain(self.chat.deadline()).min();
        let first = messages
            .recv_timeout(until.map_or(Duration::MAX, |until| until.saturating_sub(self.now())));
        let mut batch: Vec<Message> = first.into_iter().chain(messages.try_iter()).collect();
        batch.sort_by_key(|message| !matches!(message, Message::Keys(..)));
        self.chat.set_time(self.now());
        batch
    }

    /// Deals with any message that is not the terminal's.
    pub fn take(&mut self, message: Message) {
        let is_agents = |run| self.agent.as_ref().is_some_and(|agent| agent.0 == run);
        let is_shells = |run| self.shell.as_ref().is_some_and(|shell| shell.0 == run);
        match message {
            Message::Agent(run, news, _pause) if is_agents(run) => match news {
                process::News::Output(bytes) => self.frame(Some(&bytes)),
                process::News::Stderr(bytes) => self.chat.hear_stderr(&bytes),
                process::News::Ended(how) => {
                    self.frame(None);
                    self.chat.ended(&how);
                }
            },
            Message::Shell(run, news, _pause) if is_shells(run) => match news {
                pty::News::Output(bytes) => self.chat.command_output(&bytes),
                pty::News::Exited(code) => self.chat.end_command(Some(code)),
            },
            Message::Files(paths) => self.chat.found_files(paths),
            Message::Saved(found) => self.chat.listed(found),
            Message::SignedIn(result) => self.chat.signed_in(result),
            _ => {}
        }
        self.perform();
    }

    /// No bytes mean that the output has ended.
    fn frame(&mut self, bytes: Option<&[u8]>) {
        let (mut framer, run) = (std::mem::take(&mut self.framer), self.runs);
        let mut take = |frame: Frame| {
            match frame {
                Frame::Record(record) => {
                    self.tape.record(record.text);
                    self.chat.hear(record);
                }
                Frame::Text(_, line) => self.chat.hear_stray(&String::from_utf8_lossy(line)),
                Frame::Skipped(_, why) => {
                    self.chat.notice(&format!("A message was skipped: {why}"))
                }
                Frame::Binary(_) => self.chat.hear_stray("(binary data)"),
            }
            // At once, so that the tape has the messages in the order in which they were decoded.
            self.perform();
        };
        match bytes {
            Some(bytes) => framer.push(bytes, &mut take),
            None => framer.finish(&mut take),
        }
        if self.agent.as_ref().is_some_and(|agent| agent.0 <= run) {
            self.framer = framer;
        }
    }

    pub fn perform(&mut self) {
        while !self.chat.effects.is_empty() {
            for effect in std::mem::take(&mut self.chat.effects) {
                self.carry_out(effect);
            }
        }
        if let Some(problem) = self.tape.take_problem() {
            self.chat.error(&problem);
        }
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Start => {
                (self.agent, self.framer, self.runs) = (None, Framer::default(), self.runs + 1);
                match Process::start(&self.launch, self.runs, &self.sender) {
                    Ok(process) => self.agent = Some((self.runs, process)),
                    Err(error) => self.chat.fail(&error.to_string()),
                }
            }
            Effect::Stop => self.agent = None,
            Effect::Send(line) => {
                self.tape.record(&line);
                self.agent.iter().for_each(|(_, agent)| agent.send(line.clone()));
            }
            Effect::Note(line) => self.tape.note(&line),
            Effect::Remember(text) => {
                if let Some(Err(error)) =
                    self.history.as_ref().map(|path| history::append(path, text))
                {
                    self.history = None;
                    self.chat.hint(&format!("The history cannot be saved: {error}"));
                }
            }
            Effect::RunCommand(line) => {
                self.runs += 1;
                match Pty::start(&line, terminal::size(), self.runs, &self.sender) {
                    Ok(pty) => self.shell = Some((self.runs, pty)),
                    Err(error) => {
                        self.chat.command_output(error.to_string().as_bytes());
                        self.chat.end_command(Some(127));
                    }
                }
            }
            Effect::TypeIn(bytes) => {
                self.shell.iter().for_each(|(_, pty)| pty.type_in(bytes.clone()))
            }
            Effect::StopCommand => self.shell = None,
            Effect::ListFiles => {
                let directory = PathBuf::from(&self.chat.directory);
                self.in_background(move || Message::Files(mentions::list(&directory)));
            }
            Effect::ListSaved => {
                let (directory, agent) =
                    (PathBuf::from(&self.chat.directory), self.launch.name.clone());
                self.in_background(move || {
                    let own = saved::find(Some(&directory))
                        .into_iter()
                        .filter(|saved| saved.agent == agent);
                    Message::Saved(
                        own.map(|saved| Earlier {
                            when: saved::age(&saved),
                            id: saved.id,
                            title: saved.title,
                        })
                        .collect(),
                    )
                });
            }
        }
    }

    pub fn in_background(&self, work: impl FnOnce() -> Message + Send + 'static) {
        let sender = self.sender.clone();
        thread::spawn(move || drop(sender.send(work())));
    }

    pub fn resize(&self) {
        self.shell.iter().for_each(|(_, pty)| pty.resize(terminal::size()));
    }

    /// Runs the agent's own sign-in, which needs the terminal until [`Message::SignedIn`] comes.
    pub fn sign_in(&self, invocation: Invocation) {
        let mut command = Command::new(&self.launch.program);
        command.args(&self.launch.arguments).args(invocation.arguments).envs(invocation.variables);
        let mut run = move || {
            let status = command.status().context("Cannot start signing in")?;
            if !status.success() {
                return Err(Error::new(format!("Signing in failed ({status})")));
            }
            Ok(())
        };
        self.in_background(move || Message::SignedIn(run()));
    }
}

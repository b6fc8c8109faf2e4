//! The agent's process, and the threads that talk to it so that nothing else ever waits for it.

use std::{
    io::{self, Write},
    process::{ExitStatus, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use super::{
    message::{AgentEvent, HostEvent, RunId},
    relay::relay,
};
use crate::{
    error::{Error, Result},
    platform::{self, ProcessGroup},
    settings::Launch,
    threads,
};

/// How long output may still arrive after the exit. An agent that closes its output gets twice as
/// long to exit, so that the exit status is what the user is told.
const LAST_OUTPUT: Duration = Duration::from_millis(500);
/// How long an agent gets to end by itself, and then again after it has been told to.
const GRACE: Duration = Duration::from_millis(700);

pub struct Process {
    input: Option<Sender<String>>,
    exited: Receiver<()>,
    group: ProcessGroup,
}

impl Process {
    pub fn start(launch: &Launch, run: RunId, sender: &Sender<HostEvent>) -> Result<Self> {
        let mut command = platform::command(&launch.program);
        command.args(&launch.arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            platform::in_own_group(&mut command).spawn().map_err(|why| failure(launch, why))?;
        let group = ProcessGroup::led_by(child.id());

        let (input, lines) = mpsc::channel::<String>();
        if let Some(mut stdin) = child.stdin.take() {
            thread::spawn(move || {
                lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes()))
            });
        }
        let post = {
            let sender = sender.clone();
            move |event| {
                threads::send_and_wait(&sender, |pause| HostEvent::Agent(run, event, pause))
            }
        };
        // Nothing is sent on these two: each is closed when its last holder is done.
        let ((reading, all_read), (running, exited)) = (mpsc::channel::<()>(), mpsc::channel());
        if let Some(stdout) = child.stdout.take() {
            let (post, reading) = (post.clone(), reading.clone());
            thread::spawn(move || {
                relay(stdout, |bytes| post(AgentEvent::Output(bytes)));
                drop(reading);
                thread::sleep(2 * LAST_OUTPUT);
                post(AgentEvent::Ended("closed its output".to_owned()));
            });
        }
        if let Some(stderr) = child.stderr.take() {
            let post = post.clone();
            thread::spawn(move || {
                relay(stderr, |bytes| post(AgentEvent::Stderr(bytes)));
                drop(reading);
            });
        }
        thread::spawn(move || {
            let status = child.wait();
            drop(running);
            let _ = all_read.recv_timeout(LAST_OUTPUT);
            post(AgentEvent::Ended(status.map_or_else(|_| "has ended".to_owned(), describe)));
        });
        Ok(Self { input: Some(input), exited, group })
    }

    pub fn send(&self, line: String) {
        let _ = self.input.as_ref().map(|input| input.send(line + "\n"));
    }
}

/// Closes the agent's input, then asks its whole group to end. Dropping the group kills the rest.
impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        let is_stuck = self.exited.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout);
        if is_stuck || self.group.is_alive() {
            self.group.terminate();
            let asked = Instant::now();
            while self.group.is_alive() && asked.elapsed() < GRACE {
                thread::sleep(Duration::from_millis(10));
            }
        }
    }
}

fn describe(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => format!("was ended by {}", status.to_string().replace("signal:", "signal")),
    }
}

fn failure(launch: &Launch, why: io::Error) -> Error {
    let program = &launch.program;
    let cannot_start = Error::new(format!("cannot start `{program}`"));
    match (why.kind(), launch.install) {
        (io::ErrorKind::NotFound, Some(install)) => {
            Error::new(format!("`{program}` is not on the PATH. To install it:"))
                .hint_below(format!("  {install}"))
        }
        (io::ErrorKind::NotFound, None) => cannot_start.caused_by("no such program"),
        _ => cannot_start.caused_by(why),
    }
}

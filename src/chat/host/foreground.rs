//! A program that has borrowed the terminal: the user's editor, or the agent's own sign-in.

use std::{
    io,
    process::{Command, ExitStatus},
    sync::mpsc::{self, Receiver, Sender, TryRecvError},
    thread,
    time::Duration,
};

use tempfile::TempDir;

use super::message::HostEvent;
use crate::platform;

/// How long it gets to end, once it has been told to.
const GRACE: Duration = Duration::from_millis(700);

/// Dropping it ends the program, and then removes its files.
pub struct ForegroundJob {
    id: u32,
    /// Nothing is sent on it: it is closed when the program has ended.
    exited: Receiver<()>,
    _files: Option<TempDir>,
}

impl ForegroundJob {
    /// `report` makes the message that tells of the program's end.
    pub fn start(
        command: &mut Command,
        files: Option<TempDir>,
        sender: Sender<HostEvent>,
        report: impl FnOnce(io::Result<ExitStatus>) -> HostEvent + Send + 'static,
    ) -> io::Result<Self> {
        let mut child = command.spawn()?;
        let (id, (running, exited)) = (child.id(), mpsc::channel());
        thread::spawn(move || {
            let status = child.wait();
            drop(running);
            let _ = sender.send(report(status));
        });
        Ok(Self { id, exited, _files: files })
    }
}

impl Drop for ForegroundJob {
    fn drop(&mut self) {
        if self.exited.try_recv() == Err(TryRecvError::Empty) {
            platform::end_family(self.id, GRACE);
        }
    }
}

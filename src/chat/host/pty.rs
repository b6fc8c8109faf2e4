//! Runs one of the user's own commands in a pseudo-terminal.

use std::{
    fmt::Display,
    io::Write,
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use portable_pty::{CommandBuilder, MasterPty, PtySize};

use super::{
    message::{HostEvent, RunId, ShellEvent},
    relay::relay,
};
use crate::{
    error::{Error, Result},
    platform::{self, ProcessGroup},
    threads,
};

/// How long output may still arrive after the exit: what the command left behind may hold it open.
const LAST_OUTPUT: Duration = Duration::from_millis(200);
/// The columns by which output is indented.
const INDENT: usize = 4;

/// Dropping it ends the command.
pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    keys: Sender<Vec<u8>>,
    _group: Option<ProcessGroup>,
}

fn size((columns, rows): (usize, usize)) -> PtySize {
    let small = |cells: usize| u16::try_from(cells.max(1)).unwrap_or(u16::MAX);
    PtySize { cols: small(columns.saturating_sub(INDENT)), rows: small(rows), ..PtySize::default() }
}

/// The library's errors list their causes only in the alternate format.
fn from_library(error: impl Display) -> Error {
    Error::new(format!("{error:#}"))
}

impl Pty {
    pub fn start(
        line: &str,
        screen: (usize, usize),
        run: RunId,
        sender: &Sender<HostEvent>,
    ) -> Result<Self> {
        let pair = portable_pty::native_pty_system().openpty(size(screen)).map_err(from_library)?;
        let [shell, flag] = platform::shell();
        let mut command = CommandBuilder::new(shell);
        command.args([flag.as_str(), line]);
        command.cwd(std::env::current_dir()?);
        // Output is drawn as lines, so a pager would only wait for keys.
        ["PAGER", "GIT_PAGER", "MANPAGER"].iter().for_each(|name| command.env(name, "cat"));
        let mut child = pair.slave.spawn_command(command).map_err(from_library)?;
        let group = child.process_id().map(ProcessGroup::led_by);

        let reader = pair.master.try_clone_reader().map_err(from_library)?;
        let mut writer = pair.master.take_writer().map_err(from_library)?;
        let (keys, typed) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || typed.iter().try_for_each(|bytes| writer.write_all(&bytes)));
        let post = {
            let sender = sender.clone();
            move |event| {
                threads::send_and_wait(&sender, |pause| HostEvent::Shell(run, event, pause))
            }
        };
        let ((reading, all_read), post_output) = (mpsc::channel::<()>(), post.clone());
        thread::spawn(move || {
            relay(reader, |bytes| post_output(ShellEvent::Output(bytes)));
            drop(reading);
        });
        thread::spawn(move || {
            let code = child.wait().map_or(1, |status| status.exit_code().into());
            let _ = all_read.recv_timeout(LAST_OUTPUT);
            post(ShellEvent::Exited(code));
        });
        Ok(Self { master: pair.master, keys, _group: group })
    }

    pub fn type_in(&self, bytes: Vec<u8>) {
        let _ = self.keys.send(bytes);
    }

    pub fn resize(&self, screen: (usize, usize)) {
        let _ = self.master.resize(size(screen));
    }
}

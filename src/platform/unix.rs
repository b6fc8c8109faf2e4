//! Linux, macOS and the like.

use std::{
    fs::{File, Metadata, OpenOptions, Permissions},
    io::{self, IsTerminal},
    os::fd::AsFd,
    os::unix::{
        fs::{MetadataExt, OpenOptionsExt, PermissionsExt},
        process::CommandExt,
    },
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use rustix::{
    event::{PollFd, PollFlags, poll},
    io::{Errno, retry_on_intr},
    process::{self, Pid},
    termios::{self, LocalModes, OptionalActions},
};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGWINCH};

use super::Signal;

/// For a user who has named no editor.
pub const EDITOR: &str = "vi";

/// A launcher such as `npx` passes on the Ctrl+C that the terminal has sent us too. In `chat` the
/// first cancels and the second quits, so two within this time count as one.
const REPEATED_INTERRUPT: Duration = Duration::from_millis(200);

/// A terminal here always obeys escape sequences.
pub fn enable_escape_sequences() {}

/// Calls `send` from a thread of its own for each signal, which then no longer ends the program.
pub fn on_signals(send: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH])?;
    std::thread::spawn(move || {
        let mut interrupted: Option<Instant> = None;
        for signal in &mut signals {
            if signal == SIGINT {
                if interrupted.is_some_and(|at| at.elapsed() < REPEATED_INTERRUPT) {
                    continue;
                }
                interrupted = Some(Instant::now());
            }
            send(match signal {
                SIGINT => Signal::Interrupt,
                SIGTSTP => Signal::Suspend,
                SIGWINCH => Signal::Resize,
                other => Signal::Terminate(128 + other as u8),
            });
        }
    });
    Ok(())
}

/// Stops the job until the shell continues it. SIGTSTP is taken by our own handler, and SIGSTOP
/// would stop even a job that no shell can continue. The system discards SIGTTIN in that case.
pub fn suspend() {
    let _ = process::kill_current_process_group(process::Signal::TTIN);
}

/// Whether typed keys show on the terminal that is written to.
pub fn set_echo(echo: bool) {
    let is_foreground =
        termios::tcgetpgrp(io::stdout()).is_ok_and(|group| group == process::getpgrp());
    if is_foreground && let Ok(mut modes) = termios::tcgetattr(io::stdout()) {
        modes.local_modes.set(LocalModes::ECHO, echo);
        let _ = termios::tcsetattr(io::stdout(), OptionalActions::Now, &modes);
    }
}

/// For files that only their owner may read.
pub fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

/// A temporary folder that only its owner may enter.
pub fn private_folder() -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("toolfold-")
        .permissions(Permissions::from_mode(0o700))
        .tempdir()
}

/// Like [`private`], for a file that existed already. A device or a pipe is left as it is.
pub fn make_private(file: &File) {
    if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
        let _ = file.set_permissions(Permissions::from_mode(0o600));
    }
}

/// Whether there is input within this time.
pub fn stdin_is_ready(within: Duration) -> bool {
    is_ready(io::stdin(), within)
}

/// Whether a read would return at once: with input, or because there will be no more.
fn is_ready(input: impl AsFd, within: Duration) -> bool {
    let (mut polled, within) = ([PollFd::new(&input, PollFlags::IN)], within.try_into().ok());
    retry_on_intr(|| poll(&mut polled, within.as_ref())).is_ok_and(|ready| ready > 0)
        && !polled[0].revents().contains(PollFlags::NVAL)
}

/// The terminal's input, as bytes.
pub struct Keyboard(File);

/// The terminal to read keys from, also if standard input comes from elsewhere.
pub fn typed_input() -> Option<File> {
    stdin_file().filter(File::is_terminal).or_else(|| File::open("/dev/tty").ok())
}

impl Keyboard {
    pub fn open() -> Option<Self> {
        typed_input().map(Self)
    }

    pub fn is_ready(&self, within: Duration) -> bool {
        is_ready(&self.0, within)
    }

    /// Waits for input. No bytes, or an error, mean that the terminal is gone.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match retry_on_intr(|| rustix::io::read(&self.0, &mut *buffer)) {
                // Another program may have left the terminal non-blocking.
                Err(Errno::AGAIN) => drop(self.is_ready(Duration::from_secs(60))),
                result => return Ok(result?),
            }
        }
    }
}

pub fn is_closed_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    (a.dev(), a.ino()) == (b.dev(), b.ino())
}

/// Standard input as a file, to ask what kind it is.
pub fn stdin_file() -> Option<std::fs::File> {
    io::stdin().as_fd().try_clone_to_owned().ok().map(Into::into)
}

/// Bypasses the line buffer of standard output, which would cut a frame in two at its last
/// newline and make it flicker.
pub fn unbuffered(out: io::StdoutLock<'_>) -> impl io::Write {
    struct UnbufferedStdout<'a>(io::StdoutLock<'a>);
    impl io::Write for UnbufferedStdout<'_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.flush()?;
            Ok(rustix::io::write(&self.0, bytes)?)
        }

        fn flush(&mut self) -> io::Result<()> {
            self.0.flush()
        }
    }
    UnbufferedStdout(out)
}

/// A command for a program that the user has named.
pub fn command(program: &str) -> Command {
    Command::new(program)
}

/// Lets the program take this one's place. It returns only if that fails.
pub fn hand_over(command: &mut Command) -> io::Result<std::process::ExitCode> {
    Err(command.exec())
}

/// The words of a command line, or `None` if a quote is not closed.
pub fn split_words(line: &str) -> Option<Vec<String>> {
    shlex::split(line)
}

/// The user's shell, and the flag that gives it a command.
pub fn shell() -> [String; 2] {
    [
        std::env::var("SHELL")
            .ok()
            .filter(|shell| !shell.is_empty())
            .unwrap_or_else(|| "/bin/sh".to_owned()),
        "-c".to_owned(),
    ]
}

/// Agents often run behind a launcher, so each gets a process group, and the group is ended.
pub fn in_own_group(command: &mut Command) -> &mut Command {
    command.process_group(0)
}

/// Ends a child that shares our process group, as one with the terminal must, and all that it
/// has started. They are asked first, and get `grace` to tidy up.
pub fn end_family(child: u32, grace: Duration) {
    let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let numbers: Vec<u32> = listing.split_whitespace().flat_map(str::parse).collect();
    let (mut family, mut at) = (vec![child], 0);
    // The bound ends the walk if reused ids make the listing a circle.
    while at <= numbers.len()
        && let Some(&parent) = family.get(at)
    {
        family.extend(numbers.chunks_exact(2).filter(|ids| ids[1] == parent).map(|ids| ids[0]));
        at += 1;
    }
    let mut family: Vec<Pid> = family.iter().filter_map(|id| Pid::from_raw(*id as i32)).collect();
    family.retain(|id| process::kill_process(*id, process::Signal::TERM).is_ok());
    let asked = Instant::now();
    while !family.is_empty() && asked.elapsed() < grace {
        std::thread::sleep(Duration::from_millis(10));
        family.retain(|id| process::test_kill_process(*id).is_ok());
    }
    for id in family {
        let _ = process::kill_process(id, process::Signal::KILL);
    }
}

/// The process group that a child leads. It does not outlive this value, nor this program.
pub struct ProcessGroup {
    id: Option<Pid>,
    /// A shell that ends the group if this program is killed. It notices by its input closing.
    watchdog: Option<Child>,
}

impl ProcessGroup {
    pub fn led_by(child: u32) -> Self {
        const WATCH: &str = r#"read _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0""#;
        // A signal to group 1 would go to every process.
        let id = if child > 1 { Pid::from_raw(child as i32) } else { None };
        let mut watchdog = Command::new("/bin/sh");
        watchdog
            .args(["-c", WATCH, &child.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self { id, watchdog: id.and_then(|_| in_own_group(&mut watchdog).spawn().ok()) }
    }

    pub fn is_alive(&self) -> bool {
        self.id.is_some_and(|id| process::test_kill_process_group(id).is_ok())
    }

    pub fn terminate(&self) {
        let _ = self.id.map(|id| process::kill_process_group(id, process::Signal::TERM));
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.id.map(|id| process::kill_process_group(id, process::Signal::KILL));
        if let Some(watchdog) = &mut self.watchdog {
            let _ = watchdog.kill();
            let _ = watchdog.wait();
        }
    }
}

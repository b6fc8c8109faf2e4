//! Windows. `scripts/check-systems` type-checks this file. It has never been run on Windows itself.

use std::{
    fs::{File, Metadata, OpenOptions},
    io,
    process::Command,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use signal_hook::consts::{SIGBREAK, SIGINT};

use super::Signal;
pub use super::windows_words::split_words;

pub const EDITOR: &str = "notepad";

/// How often the console is looked at.
const POLL: Duration = Duration::from_millis(100);

/// A console prints them as text by default. crossterm's check for support turns them on.
pub fn enable_escape_sequences() {
    crossterm::ansi_support::supports_ansi();
}

/// There is no signal for a resize, and the console tells of one only among its keys, which
/// `print` does not read. So the size is polled.
pub fn on_signals(send: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
    let caught = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGBREAK] {
        signal_hook::flag::register_usize(signal, Arc::clone(&caught), signal as usize)?;
    }
    let mut size = crossterm::terminal::size().ok();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(POLL);
            match caught.swap(0, Ordering::Relaxed) as i32 {
                0 => {}
                SIGINT => send(Signal::Interrupt),
                other => send(Signal::Terminate(128 + other as u8)),
            }
            if std::mem::replace(&mut size, crossterm::terminal::size().ok()) != size {
                send(Signal::Resize);
            }
        }
    });
    Ok(())
}

pub fn suspend() {}

pub fn set_echo(_: bool) {}

pub fn private(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn private_folder() -> io::Result<tempfile::TempDir> {
    tempfile::tempdir()
}

pub fn make_private(_: &File) {}

pub fn stdin_is_ready(_: Duration) -> bool {
    false
}

/// A named pipe has an error of its own for this, to which Rust gives no kind.
pub fn is_closed_pipe(error: &io::Error) -> bool {
    const ERROR_PIPE_NOT_CONNECTED: i32 = 233;
    error.kind() == io::ErrorKind::BrokenPipe
        || error.raw_os_error() == Some(ERROR_PIPE_NOT_CONNECTED)
}

pub fn is_same_file(a: &Metadata, b: &Metadata) -> bool {
    a.created().ok() == b.created().ok()
}

pub fn stdin_file() -> Option<File> {
    None
}

pub fn unbuffered(out: io::StdoutLock<'_>) -> impl io::Write {
    out
}

/// `Command` by itself looks only for an `.exe`, and npm installs an agent as a `.cmd`.
pub fn command(program: &str) -> Command {
    Command::new(which::which(program).unwrap_or_else(|_| program.into()))
}

/// Waits for the program, and leaves Ctrl+C to it.
pub fn hand_over(command: &mut Command) -> io::Result<std::process::ExitCode> {
    on_signals(|_| {})?;
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.unwrap_or(1).into())
}

pub fn shell() -> [String; 2] {
    ["cmd".to_owned(), "/C".to_owned()]
}

pub fn in_own_group(command: &mut Command) -> &mut Command {
    command
}

/// It cannot be made on Windows, whose console gives keys and not bytes.
pub enum Keyboard {}

impl Keyboard {
    pub fn open() -> Option<Self> {
        None
    }

    pub fn is_ready(&self, _: Duration) -> bool {
        match *self {}
    }

    pub fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}

pub fn end_family(child: u32, _: Duration) {
    drop(ProcessGroup(child));
}

pub struct ProcessGroup(u32);

impl ProcessGroup {
    pub fn led_by(child: u32) -> Self {
        Self(child)
    }

    pub fn is_alive(&self) -> bool {
        false
    }

    pub fn terminate(&self) {
        let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &self.0.to_string()]).output();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.terminate();
    }
}

/// The console to read keys from, also if standard input comes from elsewhere.
pub fn typed_input() -> Option<File> {
    File::options().read(true).write(true).open("CONIN$").ok()
}

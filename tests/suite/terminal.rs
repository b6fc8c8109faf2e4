//! Runs a program in a pseudo-terminal, against an emulated terminal.

use std::{
    io::{Read, Write},
    sync::{Arc, Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::program::{BINARY, Home};

/// Only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

pub struct Emulator {
    pub terminal: avt::Terminal,
    /// All that the program has written.
    pub raw: String,
}

pub struct Terminal {
    emulator: Arc<Mutex<Emulator>>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
}

pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        thread::sleep(Duration::from_millis(10));
    }
    true
}

impl Terminal {
    pub fn toolfold(home: &Home, arguments: &[&str]) -> Self {
        Self::start(home, &[&[BINARY], arguments].concat())
    }

    /// 80 columns by 24 rows.
    pub fn start(home: &Home, words: &[&str]) -> Self {
        Self::start_sized(home, words, 80, 24)
    }

    pub fn start_sized(home: &Home, words: &[&str], cols: u16, rows: u16) -> Self {
        let size = PtySize { cols, rows, ..PtySize::default() };
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        command.env_clear();
        command.cwd(home.path());
        command.env("HOME", home.path());
        for (name, value) in [
            ("PATH", "/usr/bin:/bin"),
            ("TERM", "xterm-256color"),
            ("SHELL", "/bin/sh"),
            ("PS1", "$ "),
        ] {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let terminal = avt::Terminal::with_scrollback(cols.into(), rows.into(), None).unwrap();
        let emulator = Arc::new(Mutex::new(Emulator { terminal, raw: String::new() }));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&emulator));
        thread::spawn(move || {
            let (mut buffer, mut held) = ([0; 1 << 16], Vec::new());
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                held.extend_from_slice(&buffer[..length]);
                let whole =
                    str::from_utf8(&held).map_or_else(|error| error.valid_up_to(), str::len);
                let text = String::from_utf8(held.drain(..whole).collect()).unwrap();
                let Ok(mut emulator) = shared.lock() else { return };
                emulator.terminal.feed(text.as_str());
                emulator.raw.push_str(&text);
            }
        });
        Self { emulator, keys: pair.master.take_writer().unwrap(), master: pair.master, child }
    }

    pub fn emulator(&self) -> MutexGuard<'_, Emulator> {
        self.emulator.lock().unwrap()
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub fn screen(&self) -> String {
        let rows: Vec<String> = self
            .emulator()
            .terminal
            .screen()
            .visible_rows()
            .map(|row| row.text().trim_end().to_owned())
            .collect();
        rows.join("\n")
    }

    /// The scrollback and the screen, with wrapped rows joined.
    pub fn history(&self) -> String {
        let lines = self.emulator().terminal.primary_screen().text();
        lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&self, text: &str) {
        assert!(eventually(|| self.screen().contains(text)), "no {text:?} in\n{}", self.history());
    }

    #[track_caller]
    pub fn stops_showing(&self, text: &str) {
        assert!(
            eventually(|| !self.screen().contains(text)),
            "still {text:?} in\n{}",
            self.screen()
        );
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.emulator().terminal.resize(cols.into(), rows.into());
        self.master.resize(PtySize { cols, rows, ..PtySize::default() }).unwrap();
    }

    pub fn signal(&self, name: &str) {
        let id = self.child.process_id().unwrap().to_string();
        assert!(
            std::process::Command::new("/bin/sh")
                .args(["-c", "kill -s $0 $1", name, &id])
                .status()
                .unwrap()
                .success()
        );
    }

    #[track_caller]
    pub fn exit_code(&mut self) -> u32 {
        assert!(
            eventually(|| self.child.try_wait().unwrap().is_some()),
            "it goes on:\n{}",
            self.history()
        );
        self.child.wait().unwrap().exit_code()
    }

    #[track_caller]
    pub fn is_restored(&self) {
        let is_normal = |terminal: &avt::Terminal| {
            terminal.cursor().visible
                && !terminal.bracketed_paste_mode()
                && terminal.active_screen_kind() == avt::ScreenKind::Primary
        };
        assert!(eventually(|| is_normal(&self.emulator().terminal)));
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON") && modes.contains("ECHO |"), "{modes}");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
        }
    }
}

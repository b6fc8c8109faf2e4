//! Everything that differs between Unix and Windows.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_words;

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// The exit status after Ctrl+C, as a shell would report it.
pub const INTERRUPTED: u8 = 130;
/// The exit status when the terminal has gone away, as after SIGHUP.
pub const HUNG_UP: u8 = 129;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Interrupt,
    /// The program is to end, with this exit status.
    Terminate(u8),
    #[cfg_attr(windows, expect(dead_code, reason = "Windows has no job control"))]
    Suspend,
    Resize,
}

//! `toolfold demo`: a recording of a real agent, played through the same decoder as any other input.

use std::{
    io::{self, IsTerminal, Read},
    process::ExitCode,
    time::Duration,
};

use crate::{
    cli::Drawing, error::Result, input::Source, output::look::Look, print, settings::Settings,
};

const RECORDING: &str = include_str!("../../assets/demo.jsonl");

/// Gives a line at a time, at about the pace at which an agent would.
struct Player {
    rest: &'static [u8],
    /// Whether the call that was announced last runs a command.
    is_in_command: bool,
}

impl Player {
    /// The pause before a line. It goes by the protocol's own words alone.
    fn pause_before(&mut self, line: &str) -> Duration {
        if line.contains(r#""sessionUpdate":"tool_call""#) {
            self.is_in_command = line.contains(r#""kind":"execute""#);
        }
        let is_approval = line.contains(r#""outcome":"selected""#);
        let is_result =
            line.contains(r#""status":"completed""#) || line.contains(r#""status":"failed""#);
        let milliseconds = if is_approval {
            900
        } else if is_result && self.is_in_command {
            700
        } else if is_result {
            250
        } else {
            35
        };
        Duration::from_millis(milliseconds)
    }
}

impl Read for Player {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length =
            self.rest.iter().position(|byte| *byte == b'\n').map_or(self.rest.len(), |at| at + 1);
        let line = String::from_utf8_lossy(&self.rest[..length]);
        std::thread::sleep(self.pause_before(&line));
        (&mut self.rest).take(length as u64).read(buffer)
    }
}

pub fn run(width: Option<usize>, drawing: &Drawing) -> Result<ExitCode> {
    let (rest, is_live) = (RECORDING.as_bytes(), io::stdout().is_terminal());
    let bytes: Box<dyn Read + Send> =
        if is_live { Box::new(Player { rest, is_in_command: false }) } else { Box::new(rest) };
    let source = Source {
        name: "the demo".to_owned(),
        path: None,
        found_at: None,
        bytes,
        is_live,
        scope: Default::default(),
    };
    print::run(source, width, Look::new(drawing, &Settings::load()?), print::EndingCheck::Nothing)
}

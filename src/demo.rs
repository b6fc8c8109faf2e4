//! `toolfold demo`: a recording of Qwen Code, played through the same decoder as any other input.

use std::{
    io::{self, IsTerminal, Read},
    process::ExitCode,
    time::Duration,
};

use anyhow::Result;

use crate::{cli::Drawing, feed::Source, look::Look, print, settings::Settings};

const RECORDING: &str = include_str!("../assets/demo.jsonl");

/// Gives a line at a time, at about the pace at which an agent would.
struct Player {
    rest: &'static [u8],
}

impl Read for Player {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length =
            self.rest.iter().position(|byte| *byte == b'\n').map_or(self.rest.len(), |at| at + 1);
        let line = String::from_utf8_lossy(&self.rest[..length]);
        std::thread::sleep(Duration::from_millis(match line {
            _ if line.contains(r#""outcome":"selected""#) => 900,
            _ if line.contains("shell_result") => 700,
            _ if line.contains(r#""status":"completed""#) => 250,
            _ => 35,
        }));
        (&mut self.rest).take(length as u64).read(buffer)
    }
}

pub fn run(width: Option<usize>, drawing: &Drawing) -> Result<ExitCode> {
    let (rest, is_live) = (RECORDING.as_bytes(), io::stdout().is_terminal());
    let bytes: Box<dyn Read + Send> =
        if is_live { Box::new(Player { rest }) } else { Box::new(rest) };
    let source = Source { name: "the demo".to_owned(), path: None, bytes, is_live };
    print::draw(source, width, Look::new(drawing, &Settings::load()?))
}

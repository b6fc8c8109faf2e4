//! `toolfold summary`: what a conversation amounts to, on one screen or as JSON.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use toolfold_core::internal::Digest;

use super::reporting;
use crate::{
    cli::report::SummaryArgs,
    error::Result,
    report::{self, DEFAULT_HEIGHT, LEAST_HEIGHT, json},
    terminal::{self, rows::RowWriter},
};

/// The command, the note on which conversation it is, and the next prompt share the screen.
const SHELL_ROWS: usize = 4;

pub fn run(arguments: &SummaryArgs) -> Result<ExitCode> {
    let look = reporting::look(&arguments.output)?;
    let source = reporting::open(&arguments.input)?;
    let digest = Digest::new(source.scope);
    let digest = if arguments.turns { digest.keeping_turns() } else { digest };
    let log = source.found_at.as_deref().and_then(|path| std::path::absolute(path).ok());
    let report = reporting::read(source, digest)?;
    if arguments.json {
        terminal::write(&json::line(&report, log.as_deref(), arguments.turns))?;
        return Ok(ExitCode::SUCCESS);
    }
    let screen = || terminal::size().1.saturating_sub(SHELL_ROWS).max(LEAST_HEIGHT);
    let height = arguments.max_rows.or_else(|| io::stdout().is_terminal().then(screen));
    let height = Some(height.unwrap_or(DEFAULT_HEIGHT)).filter(|rows| *rows > 0);
    let mut out = RowWriter::new(look.color);
    out.push(&if arguments.turns {
        report.turn_rows(&look.layout)
    } else {
        report::summary_rows(&report, &look.layout, height)
    });
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

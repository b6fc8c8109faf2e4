//! `toolfold diff`: a conversation's net change, drawn or as a patch.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use toolfold_core::{
    Row, Style,
    internal::{ChangedFile, Digest, Report},
};

use super::reporting;
use crate::{
    cli::{When, report::DiffArgs},
    error::Result,
    output::github_actions,
    report,
    terminal::{self, rows::RowWriter},
};

/// The exit status if a file could not be rebuilt.
const INCOMPLETE: u8 = 3;

pub fn run(arguments: &DiffArgs) -> Result<ExitCode> {
    let look = reporting::look(&arguments.output)?;
    let draws_diffs =
        !arguments.stat && (io::stdout().is_terminal() || arguments.output.color == When::Always);
    let digest = Digest::new(arguments.input.turn.unwrap_or_default());
    let digest = if draws_diffs { digest.keeping_edits() } else { digest };
    let report = reporting::read(&arguments.input, digest)?;
    if draws_diffs || arguments.stat {
        let parts = if draws_diffs { report.changes() } else { report.change_counts(&look.layout) };
        let mut out = RowWriter::new(look.color);
        for rows in report::rows(&parts, &look.layout) {
            out.push(&rows);
            out.flush()?;
        }
        for file in report.files.iter().filter(|file| is_missing(file)) {
            if let Err(obstacle) = &file.hunks {
                terminal::warn(&format!("no net change for {}: {obstacle}", name(file)));
            }
        }
    } else {
        write_patch(&report)?;
    }
    Ok(if report.files.iter().any(is_missing) { INCOMPLETE.into() } else { ExitCode::SUCCESS })
}

/// A file outside the directory is not expected in the patch.
fn is_missing(file: &ChangedFile) -> bool {
    file.hunks.is_err() && !file.is_outside
}

/// On one line, so that a path cannot pass for a message.
fn name(file: &ChangedFile) -> Row {
    Row::styled(&file.path, Style::PLAIN)
}

fn write_patch(report: &Report) -> Result<()> {
    for patch in report.files.iter().filter_map(ChangedFile::patch) {
        terminal::write(&github_actions::shielded(patch))?;
    }
    for file in &report.files {
        let name = name(file);
        terminal::warn(&match &file.hunks {
            _ if file.is_outside => {
                format!("left out {name}: it is outside the conversation's directory, or in .git")
            }
            Err(obstacle) => format!("left out {name}: {obstacle}"),
            Ok(_) if file.changed_between => {
                format!(
                    "something else changed {name} between two edits, and the patch includes that"
                )
            }
            Ok(_) => continue,
        });
    }
    if let Some(caveat) = report.caveat() {
        terminal::warn(&caveat.to_lowercase());
    }
    Ok(())
}

//! `toolfold export`: a conversation as a document or as data, to a file or to standard output.

use std::{io, path::Path, process::ExitCode};

use super::reporting;
use crate::{
    cli::report::ExportArgs,
    error::{Error, Result, ResultExt},
    export::{self, ExportFormat, Masker, destination::Destination},
    output::github_actions,
    terminal,
};

pub fn run(arguments: &ExportArgs) -> Result<ExitCode> {
    let path = arguments.output.as_deref().filter(|path| *path != Path::new("-"));
    let format =
        arguments.format.or_else(|| path.and_then(ExportFormat::of_path)).unwrap_or_default();
    if arguments.brief && format != ExportFormat::Markdown {
        let hint = "leave out --brief, or use --format markdown";
        return Err(Error::new("a brief export is always Markdown").hint(hint));
    }
    let source = reporting::open(&arguments.input)?;
    let destination = path.map(|path| Destination::new(path, &source)).transpose()?;
    let digest = format.digest(source.scope);
    let report = reporting::read(source, digest)?;

    let mut masker = if arguments.no_redact { Masker::off() } else { export::masker(&report) };
    let mut write = |out: &mut dyn io::Write| {
        if arguments.brief {
            out.write_all(export::brief::text(&report, &mut masker).as_bytes())?;
            out.flush()?;
        } else {
            export::write(format, &report, &mut masker, out)?;
        }
        reporting::ensure_log_held()
    };
    match destination {
        Some(destination) => destination.fill(write)?,
        None => {
            let escapes =
                if format == ExportFormat::Html { ["&#58;", "&#91;"] } else { [r"\:", r"\["] };
            write(&mut github_actions::GuardedStdout::new(escapes))
                .context("cannot write the export")?
        }
    }
    if !arguments.no_redact {
        terminal::warn(&masker.tally());
    }
    // Freeing a long conversation call by call takes time, and the process is about to end.
    std::mem::forget(report);
    Ok(ExitCode::SUCCESS)
}

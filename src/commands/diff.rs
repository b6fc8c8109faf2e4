//! `toolfold diff`: a conversation's net change, drawn or as a patch.

use std::{
    env,
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

use toolfold_agents::internal::saved::work_tree_top;
use toolfold_core::{
    Row, Style,
    internal::{ChangedFile, Digest, DirectorySource, Report},
};

use super::reporting;
use crate::{
    cli::{When, report::DiffArgs},
    error::Result,
    output::github_actions,
    report,
    terminal::{self, rows::RowWriter},
    view::Changes,
};

/// The exit status if the log shows an edit that the patch lacks.
const INCOMPLETE: u8 = 3;
const OUTSIDE: &str = "it is outside the conversation's directory, or in .git";

pub fn run(arguments: &DiffArgs) -> Result<ExitCode> {
    let look = reporting::look(&arguments.output)?;
    let draws_diffs =
        !arguments.stat && (io::stdout().is_terminal() || arguments.output.color == When::Always);
    let source = reporting::open(&arguments.input)?;
    let digest = Digest::new(source.scope);
    let digest = if draws_diffs { digest.keeping_edits() } else { digest };
    let may_be_paged = draws_diffs && !arguments.no_pager && reporting::can_page();
    let digest =
        if may_be_paged { digest.keeping_trail().seen_within(source.scope) } else { digest };
    let (mut report, kept) = reporting::read_for_pager(source, digest, may_be_paged)?;
    if !arguments.path.is_empty() {
        for path in report.keep_only(&arguments.path) {
            warn(&format!("the log records no net change at {path}"));
        }
    }
    if draws_diffs || arguments.stat {
        let parts = if draws_diffs { report.changes() } else { report.change_counts(&look.layout) };
        let height = terminal::size().1;
        let is_long = || report::rows(&parts, &look.layout).flatten().nth(height - 1).is_some();
        if let Some(kept) = kept
            && is_long()
        {
            let code = reporting::page(kept, Changes::of_report(&report, &look.layout), look)?;
            if code != ExitCode::SUCCESS {
                return Ok(code);
            }
        } else {
            let mut out = RowWriter::new(look.color);
            for rows in report::rows(&parts, &look.layout) {
                out.push(&rows);
                out.flush()?;
            }
        }
        for file in report.files.iter().filter(|file| !file.is_aside) {
            match &file.hunks {
                Err(obstacle) => warn(&format!("cannot rebuild {}: {obstacle}", file.path)),
                Ok(_) if file.is_outside => {
                    warn(&format!("no patch can hold {}: {OUTSIDE}", file.path))
                }
                Ok(_) => {}
            }
        }
    } else {
        write_patch(&report)?;
    }
    reporting::ensure_log_held()?;
    Ok(if report.is_patch_whole() { ExitCode::SUCCESS } else { INCOMPLETE.into() })
}

/// On one line, so that a path cannot pass for a message.
fn warn(message: &str) {
    terminal::warn(Row::styled(message, Style::PLAIN).text());
}

fn write_patch(report: &Report) -> Result<()> {
    let mut is_empty = true;
    for patch in report.files.iter().filter_map(ChangedFile::patch) {
        terminal::write(&github_actions::shielded(patch))?;
        is_empty = false;
    }
    for file in report.files.iter().filter(|file| !file.is_aside) {
        let name = &file.path;
        warn(&match &file.hunks {
            _ if file.is_outside => format!("left out {name}: {OUTSIDE}"),
            Err(obstacle) => format!("left out {name}: {obstacle}"),
            Ok(_) if file.changed_between => {
                format!(
                    "something else changed {name} between two edits, and the patch includes that"
                )
            }
            Ok(_) => continue,
        });
    }
    for caveat in report.caveats() {
        warn(&caveat.to_lowercase());
    }
    let has_outside = report.files.iter().any(|file| file.is_outside && !file.is_aside);
    match report.directory_source {
        DirectorySource::Later if !is_empty => {
            warn(&format!(
                "the conversation went on in {}, and the patch is relative to that",
                report.directory
            ));
        }
        DirectorySource::Assumed if has_outside => {
            warn(
                "the input names no directory, so this one is assumed: run toolfold where the agent ran",
            );
        }
        _ => {}
    }
    if !is_empty && let Some(advice) = how_to_apply(Path::new(&report.directory)) {
        warn(&advice);
    }
    Ok(())
}

/// `git apply` takes a patch's paths from the top of the repository, and passes in silence over
/// those that do not then lie in the present folder.
fn how_to_apply(directory: &Path) -> Option<String> {
    let here = env::current_dir().ok()?;
    let top = work_tree_top(&here)?;
    // A conversation from elsewhere is meant for the present folder.
    let target = if work_tree_top(directory) == Some(top) { directory } else { &here };
    let inside =
        target.strip_prefix(top).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if inside.is_empty() {
        let advice = format!("the patch is relative to {}: run `git apply` there", top.display());
        return (here != top).then_some(advice);
    }
    let folder = shlex::try_quote(&inside).ok()?;
    let place = if target.starts_with(&here) { "" } else { " at the top" };
    Some(format!(
        "the patch is relative to the subfolder {inside}, where plain `git apply` misses its files: \
         use `git apply --directory={folder}`{place}, or `patch -p1` in that folder"
    ))
}

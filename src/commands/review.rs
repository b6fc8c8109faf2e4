//! `toolfold review`: Git's diff, with the origin of each hunk.

use std::process::ExitCode;

use toolfold_core::internal::{Digest, Scope};

use super::reporting;
use crate::{
    cli::{
        TurnArgs,
        report::{InputArgs, ReviewArgs},
    },
    error::Result,
    git::Repository,
    review::{Against, READING_CONTEXT, TRACING_CONTEXT, json},
    terminal::{self, rows::RowWriter},
    view::Changes,
};

pub fn run(arguments: &ReviewArgs) -> Result<ExitCode> {
    let look = reporting::look(&arguments.output)?;
    let repository = Repository::here()?;
    let named = arguments.against.as_deref().map(|revision| Against::named(&repository, revision));
    let named = named.transpose()?;
    let source =
        reporting::open(&InputArgs { file: arguments.file.clone(), turns: TurnArgs::default() })?;
    let is_paged = !arguments.json && !arguments.stat && reporting::can_page();
    let digest = Digest::new(Scope::Whole).keeping_trail();
    let (report, kept) = reporting::read_for_pager(source, digest, is_paged)?;
    let against = named.map_or_else(|| Against::start_of(&repository, &report), Ok)?;
    let context = if is_paged { READING_CONTEXT } else { TRACING_CONTEXT };
    let files = against.trace(&repository, &report, context)?;
    reporting::ensure_log_held()?;
    if arguments.json {
        if arguments.against.is_none() {
            terminal::warn(&format!("against {}", against.words()));
        }
        report.gaps().for_each(|gap| terminal::warn(&gap.text));
        terminal::write(&json::line(against.commit.as_deref(), &files)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let page = against.page(&report, files, &look.layout);
    if let (Some(kept), false) = (kept, page.files.is_empty()) {
        return reporting::page(kept, Changes::of_repository(page, repository.top), look);
    }
    let mut out = RowWriter::new(look.color);
    page.overview(&look.layout).iter().for_each(|(block, _)| out.push(&look.layout.block(block)));
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

//! What `summary`, `diff` and `export` share: which conversation is meant, and how wide the output is.

use std::{
    io::{self, BufRead, IsTerminal},
    path::PathBuf,
};

use toolfold_agents::internal::input::has_lost_text;
use toolfold_core::internal::{Digest, Report};

use crate::{
    cli::report::{InputArgs, OutputArgs},
    conversations::{self, Area, Filter},
    error::{Error, Result},
    input::{Rereadable, Source},
    output::look::{DEFAULT_WIDTH, Look},
    report,
    settings::Settings,
    terminal,
};

pub fn open(input: &InputArgs) -> Result<Source> {
    Source::open(choose(input)?.as_deref())?.within(input.turns.turn)
}

/// Reads the conversation, and passes on the warnings about it.
pub fn read(source: Source, mut digest: Digest) -> Result<Report> {
    if let (None, Some(packed)) = (&source.path, &source.found_at) {
        report::add_title(&mut digest, packed);
    }
    let name = source.name.clone();
    let (report, warnings) = report::read(Rereadable::of(source)?, &name, digest, || true)?;
    warnings.iter().for_each(|warning| terminal::warn(warning));
    ensure_log_held()?;
    Ok(report)
}

/// Results are fetched from the log when they are needed, so this is due after the last use of a report.
pub fn ensure_log_held() -> io::Result<()> {
    if has_lost_text() {
        return Err(io::Error::other("the log was rewritten while it was read; try again"));
    }
    Ok(())
}

/// What [`Source::open`] is to be given.
fn choose(input: &InputArgs) -> Result<Option<PathBuf>> {
    if input.file.is_some() || has_piped_input()? {
        return Ok(input.file.clone());
    }
    let mut filter = Filter::of(Area::only(conversations::here()?));
    let latest = conversations::look_for(&mut filter, |filter, unread| {
        Ok(conversations::latest(filter, unread))
    })?;
    let latest = &latest.ok_or_else(|| Error::new(conversations::nothing_found(false)))?;
    let (agent, age, path) = (latest.agent, conversations::age(latest), latest.path.display());
    terminal::warn(&format!("the latest conversation here is {agent}'s, {age}: {path}"));
    Ok(Some(latest.path.clone()))
}

/// Scripts and hooks often run with an empty standard input, which is no conversation.
fn has_piped_input() -> Result<bool> {
    if io::stdin().is_terminal() {
        return Ok(false);
    }
    Ok(!io::stdin().lock().fill_buf()?.is_empty())
}

pub fn width(output: &OutputArgs) -> usize {
    let own = io::stdout().is_terminal().then(|| terminal::size().0);
    output.width.or(own).unwrap_or(DEFAULT_WIDTH)
}

/// The look, with its layout at the output's width.
pub fn look(output: &OutputArgs) -> Result<Look> {
    let mut look = Look::new(&output.drawing(), &Settings::load()?);
    look.layout = look.layout.width(width(output));
    Ok(look)
}

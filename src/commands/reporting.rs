//! What `summary` and `diff` share: which conversation is meant, and how wide the output is.

use std::io::{self, BufRead, IsTerminal};

use toolfold_core::internal::{Digest, Report};

use crate::{
    cli::report::{Input, Output},
    error::{Error, Result},
    feed::Source,
    look::{DEFAULT_WIDTH, Look},
    origin::Origin,
    report, saved,
    settings::Settings,
    terminal,
};

/// Reads the conversation, and passes on the warnings about it.
pub fn read(input: &Input, digest: Digest) -> Result<Report> {
    let (origin, name) = open(input)?;
    let reading = report::read(origin, &name, digest, || true)?;
    reading.warnings.iter().for_each(|warning| terminal::warn(warning));
    Ok(reading.report)
}

fn open(input: &Input) -> Result<(Origin, String)> {
    let opened = |source: Source| {
        let name = source.name.clone();
        Ok((Origin::of(source)?, name))
    };
    if input.file.is_some() {
        return opened(Source::open(input.file.as_deref())?);
    }
    if has_piped_input()? {
        return opened(Source::open(None)?);
    }
    let found = saved::of_directory(saved::here()?);
    let latest = found.first().ok_or_else(|| Error::new(saved::nothing_found(false)))?;
    let (agent, age, path) = (latest.agent, saved::age(latest), latest.path.display());
    terminal::warn(&format!("the latest conversation here is {agent}'s, {age}: {path}"));
    opened(Source::open(Some(&latest.path))?)
}

/// Scripts and hooks often run with an empty standard input, which is no conversation.
fn has_piped_input() -> Result<bool> {
    if io::stdin().is_terminal() {
        return Ok(false);
    }
    Ok(!io::stdin().lock().fill_buf()?.is_empty())
}

pub fn width(output: &Output) -> usize {
    let own = io::stdout().is_terminal().then(|| terminal::size().0);
    output.width.or(own).unwrap_or(DEFAULT_WIDTH)
}

/// The look, with its layout at the output's width.
pub fn look(output: &Output) -> Result<Look> {
    let mut look = Look::new(&output.drawing(), &Settings::load()?);
    look.layout = look.layout.width(width(output));
    Ok(look)
}

//! What `summary`, `diff`, `review` and `export` share: which conversation is meant, and how wide the output is.

use std::{
    io::{self, BufRead, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use toolfold_agents::internal::input::has_lost_text;
use toolfold_core::internal::{Digest, Report, Scope};

use crate::{
    cli::report::{InputArgs, OutputArgs},
    conversations,
    error::{Result, ResultExt},
    input::{Rereadable, Source},
    output::look::{self, DEFAULT_WIDTH, Look},
    report,
    settings::Settings,
    terminal,
    view::{self, Changes},
};

pub fn open(input: &InputArgs) -> Result<Source> {
    Source::open(choose(input)?.as_deref())?.within(input.turns.turn)
}

/// Reads the conversation, and passes on the warnings about it.
pub fn read(source: Source, digest: Digest) -> Result<Report> {
    Ok(read_for_pager(source, digest, false)?.0)
}

/// A conversation that was read, and that a pager can read again.
pub struct KeptInput {
    origin: Rereadable,
    name: String,
    scope: Scope,
}

/// The same as [`read`], and keeps the conversation if it `may_be_paged`.
pub fn read_for_pager(
    source: Source,
    mut digest: Digest,
    may_be_paged: bool,
) -> Result<(Report, Option<KeptInput>)> {
    if let (None, Some(packed)) = (&source.path, &source.found_at) {
        report::add_title(&mut digest, packed);
        report::add_state(&mut digest, packed);
    }
    let (name, scope) = (source.name.clone(), source.scope);
    let (mut input, mut kept) = (Rereadable::of(source)?, None);
    if may_be_paged {
        let [first, origin] = input.twice().with_context(|| format!("cannot read {name}"))?;
        (input, kept) = (first, Some(KeptInput { origin, name: name.clone(), scope }));
    }
    let (report, warnings) = report::read(input, &name, digest, || true)?;
    warnings.iter().for_each(|warning| terminal::warn(warning));
    ensure_log_held()?;
    Ok((report, kept))
}

pub fn can_page() -> bool {
    io::stdout().is_terminal() && !look::is_dumb_terminal()
}

/// Shows a page of changes, with the conversation behind it.
pub fn page(input: KeptInput, changes: Changes, look: Look) -> Result<ExitCode> {
    let (KeptInput { origin, name, scope }, changes) = (input, Box::new(changes));
    match view::run(view::Start::Changes { changes, origin, name, scope }, look)? {
        view::Exit::Program(code) => Ok(code),
        view::Exit::Resume(_) | view::Exit::HandOver(_) => Ok(ExitCode::SUCCESS),
    }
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
    Ok(Some(conversations::latest_here()?.path))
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

//! `toolfold print`: a stream or a log, to standard output.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
};

use crate::{
    cli, conversations,
    error::Result,
    input::Source,
    output::look::Look,
    print::{self, EndingCheck},
    settings::Settings,
};

pub fn run(arguments: &cli::PrintArgs) -> Result<ExitCode> {
    let look = Look::new(&arguments.drawing, &Settings::load()?);
    let check = if arguments.check { EndingCheck::Ending } else { EndingCheck::Nothing };
    // Nobody types a log.
    let is_bare = arguments.file.is_none() && io::stdin().is_terminal();
    let file =
        if is_bare { Some(conversations::latest_here()?.path) } else { arguments.file.clone() };
    print::run(
        Source::open(file.as_deref())?.within(arguments.turns.turn)?,
        arguments.width,
        look,
        check,
    )
}

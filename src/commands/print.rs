//! `toolfold print`: a stream or a log, to standard output.

use std::process::ExitCode;

use crate::{
    cli,
    error::Result,
    input::Source,
    output::look::Look,
    print::{self, Check},
    settings::Settings,
};

pub fn run(arguments: &cli::PrintArgs) -> Result<ExitCode> {
    let look = Look::new(&arguments.drawing, &Settings::load()?);
    let check = if arguments.check { Check::Ending } else { Check::Nothing };
    print::run(
        Source::open(arguments.file.as_deref())?.within(arguments.turns.turn)?,
        arguments.width,
        look,
        check,
    )
}

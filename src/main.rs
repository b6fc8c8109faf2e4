//! The `toolfold` program. `docs/architecture.md` has the map.

mod chat;
mod cli;
mod commands;
mod conversations;
mod editor;
mod error;
mod export;
mod fuzzy;
mod git;
mod input;
mod output;
mod platform;
mod print;
mod report;
mod review;
mod search;
mod settings;
mod terminal;
mod threads;
mod view;
mod watch;

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

use crate::{
    cli::{Cli, Command},
    error::{Error, Result},
};

fn main() -> ExitCode {
    platform::enable_escape_sequences();
    let cli = Cli::read();
    if cli.debug {
        terminal::debug::enable();
    }
    match run(cli) {
        Ok(code) => code,
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            terminal::warn(&error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        None => run_without_command(cli.print),
        Some(Command::Print(arguments)) => commands::print::run(&arguments),
        Some(Command::View { file, follow, turns, drawing }) => {
            commands::view::run(file, follow, turns, drawing)
        }
        Some(Command::Summary(arguments)) => commands::summary::run(&arguments),
        Some(Command::Diff(arguments)) => commands::diff::run(&arguments),
        Some(Command::Review(arguments)) => commands::review::run(&arguments),
        Some(Command::Export(arguments)) => commands::export::run(&arguments),
        Some(Command::List(arguments)) => commands::list::run(&arguments),
        Some(Command::Search(arguments)) => commands::search::run(&arguments),
        Some(Command::Watch(arguments)) => commands::watch::run(arguments),
        Some(Command::Resume { conversation }) => commands::resume::run(conversation.as_deref()),
        Some(Command::Skill) => commands::manual::skill(),
        Some(Command::Chat(arguments)) => commands::chat::run(arguments),
        Some(Command::Demo { width, drawing }) => commands::demo::run(width, &drawing),
        Some(Command::Completions { shell }) => commands::manual::completions(shell),
        Some(Command::Man) => commands::manual::page(),
    }
}

/// Prints a file or a pipe. With neither, it offers the saved conversations.
fn run_without_command(arguments: cli::PrintArgs) -> Result<ExitCode> {
    if arguments.file.is_none() && !arguments.check && io::stdin().is_terminal() {
        return if io::stdout().is_terminal() {
            commands::view::run(None, false, arguments.turns, arguments.drawing)
        } else {
            commands::list::run(&cli::find::ListArgs::default())
        };
    }
    if let Some(word) = arguments.file.as_deref().and_then(Path::to_str)
        && word.chars().all(char::is_alphabetic)
        && !Path::new(word).exists()
    {
        let error = Error::new(format!("`{word}` is neither a file nor a command"));
        return Err(match cli::nearest_command(word) {
            Some(command) => error.hint(format!("did you mean `toolfold {command}`?")),
            None => error.hint("see `toolfold --help`"),
        });
    }
    commands::print::run(&arguments)
}

//! The `toolfold` program. `docs/architecture.md` has the map.

mod chat;
mod cli;
mod demo;
mod error;
mod examples;
mod feed;
mod fuzzy;
mod look;
mod platform;
mod print;
mod saved;
mod settings;
mod terminal;
mod threads;
mod view;

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{CommandFactory, Parser};

use crate::{
    cli::{Cli, Command, Drawing},
    error::{Error, Result, ResultExt},
};

fn main() -> ExitCode {
    match run(Cli::parse()) {
        Ok(code) => code,
        Err(error) if error.is_closed_pipe() => ExitCode::SUCCESS,
        Err(error) => {
            terminal::warn(&error.to_string());
            ExitCode::FAILURE
        }
    }
}

fn run(cli: Cli) -> Result<ExitCode> {
    let is_interactive = io::stdin().is_terminal() && io::stdout().is_terminal();
    match cli.command {
        None if cli.print.file.is_none() && is_interactive => {
            browse(None, false, cli.print.drawing)
        }
        None if cli.print.file.is_none() && io::stdin().is_terminal() => saved::list(false),
        None => match cli.print.file.as_deref().and_then(Path::to_str) {
            Some(word) if word.chars().all(char::is_alphabetic) && !Path::new(word).exists() => {
                Err(Error::new(format!("`{word}` is neither a file nor a command"))
                    .hint("see `toolfold --help`"))
            }
            _ => print::run(&cli.print),
        },
        Some(Command::Print(arguments)) => print::run(&arguments),
        Some(Command::View { file, follow, drawing }) => browse(file, follow, drawing),
        Some(Command::List { all }) => saved::list(all),
        Some(Command::Chat(arguments)) => chat::run(arguments),
        Some(Command::Demo { width, drawing }) => demo::run(width, &drawing),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "toolfold", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
        Some(Command::Man) => {
            cli::write_manual(&mut io::stdout().lock())?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// The viewer or the picker, and then the chat that the picker may lead to.
fn browse(file: Option<PathBuf>, follow: bool, drawing: Drawing) -> Result<ExitCode> {
    let look = look::Look::new(&drawing, &settings::Settings::load()?);
    let picks = file.is_none() && io::stdin().is_terminal();
    let open = || feed::Source::open(file.as_deref());
    if !io::stdout().is_terminal() || look::is_dumb_terminal() {
        return if picks { saved::list(false) } else { print::draw(open()?, None, look) };
    }
    let start = if picks {
        let picker = view::Picker::new(saved::here()?, look.clone());
        if picker.is_empty() {
            terminal::write(&format!("There are {}\n", saved::nothing_found(false)))?;
            return Ok(ExitCode::SUCCESS);
        }
        view::Start::Picker(Box::new(picker))
    } else {
        view::Start::Viewer(open()?)
    };
    let saved = match view::run(start, follow, look)? {
        view::Exit::Program(code) => return Ok(code),
        view::Exit::Resume(saved) => saved,
    };
    if let Some(directory) = &saved.directory {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot resume in {}", directory.display()))?;
    }
    let (agent, resume) = (Some(saved.agent.to_owned()), Some(Some(saved.id)));
    chat::run(cli::Chat { agent, resume, drawing, ..cli::Chat::default() })
}

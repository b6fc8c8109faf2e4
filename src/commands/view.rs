//! `toolfold view`: the viewer or the picker, and then the chat that the picker may lead to.

use std::{
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
};

use super::{chat, list, resume};
use crate::{
    cli::{self, Drawing},
    conversations::{self, Unread},
    error::{Error, Result, ResultExt},
    input::Source,
    output::look::{self, Look},
    print,
    settings::Settings,
    terminal, view,
};

/// Without a terminal that can redraw, it lists or prints instead.
pub fn run(
    file: Option<PathBuf>,
    follow: bool,
    turns: cli::TurnArgs,
    drawing: Drawing,
) -> Result<ExitCode> {
    let look = Look::new(&drawing, &Settings::load()?);
    let picks = file.is_none() && io::stdin().is_terminal();
    if picks && turns.turn.is_some() {
        return Err(Error::new("--turn needs a conversation").hint("name its file or id"));
    }
    if follow && turns.turn.is_some_and(cli::TurnRange::counts_from_end) {
        return Err(Error::new("a conversation that is followed has no last turn to count from"));
    }
    if !io::stdout().is_terminal() || look::is_dumb_terminal() {
        return if picks {
            list::run(&cli::find::ListArgs::default())
        } else {
            print::run(
                Source::open(file.as_deref())?.within(turns.turn)?,
                None,
                look,
                print::EndingCheck::Nothing,
            )
        };
    }
    let unread = Unread::default();
    let start = if !picks {
        view::Start::Viewer {
            source: Source::for_viewer(file.as_deref(), follow)?.within(turns.turn)?,
            follow,
        }
    } else if follow {
        view::Start::Latest(conversations::here()?)
    } else if let Some(picker) =
        view::Picker::browsing(conversations::here()?, look.clone(), &unread)
    {
        view::Start::Picker(Box::new(picker))
    } else {
        conversations::warn_of(&unread);
        terminal::write(&format!("There are {}\n", conversations::nothing_found(true)))?;
        return Ok(ExitCode::SUCCESS);
    };
    show(start, look, drawing)
}

pub fn show(start: view::Start, look: Look, drawing: Drawing) -> Result<ExitCode> {
    let saved = match view::run(start, look)? {
        view::Exit::Program(code) => return Ok(code),
        view::Exit::HandOver(saved) => return resume::start(&saved),
        view::Exit::Resume(saved) => saved,
    };
    if let Some(directory) = &saved.directory {
        std::env::set_current_dir(directory)
            .with_context(|| format!("cannot resume in {}", directory.display()))?;
    }
    let (agent, resume) = (Some(saved.agent.to_owned()), Some(Some(saved.id)));
    chat::run(cli::ChatArgs { agent, resume, drawing, ..cli::ChatArgs::default() })
}

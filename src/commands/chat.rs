//! `toolfold chat`: which agent to start, and with which conversation and first prompt.

mod choice;

use std::{path::Path, process::ExitCode};

use clap::{CommandFactory, error::ErrorKind};
use toolfold_core::{Row, internal::Digest};

use super::reporting;
use crate::{
    chat::{self, Briefing, Goal, SessionId, Setup},
    cli::{self, examples},
    error::{Result, ResultExt},
    export,
    input::Source,
    output::look::Look,
    settings::{Launch, Settings},
    terminal::rows::RowWriter,
};

pub fn run(arguments: cli::ChatArgs) -> Result<ExitCode> {
    let settings = Settings::load()?;
    let look = Look::new(&arguments.drawing, &settings);
    let (launch, prompt) = agent_and_prompt(&arguments, &settings, &look)?;
    let briefing = arguments.from.as_deref().map(briefing).transpose()?;
    let keeps_all_rows = arguments.drawing.max_rows.or(settings.max_rows) == Some(0);
    let goal = match arguments.resume {
        _ if arguments.latest => Goal::Latest,
        Some(Some(id)) => Goal::Load(SessionId::new(id)),
        Some(None) => Goal::Pick,
        None => Goal::New,
    };
    let (name, is_named) = (launch.name.clone(), arguments.command.is_empty());
    let cli::ChatArgs { mode, model, record, plain, .. } = arguments;
    let setup = Setup {
        launch,
        is_named,
        goal,
        mode,
        model,
        prompt,
        briefing,
        record,
        plain,
        keeps_all_rows,
    };
    let outcome = chat::run(setup, &look)?;

    if let Some(id) = outcome.resumable {
        let mut out = RowWriter::new(look.color);
        let line = how_to_resume(&name, &arguments.command, &id, outcome.unsaved_mode.as_deref())?;
        out.push(&[Row::new(), look.dotted([line])]);
        out.flush()?;
    }
    Ok(outcome.status.into())
}

fn briefing(conversation: &Path) -> Result<Briefing> {
    let digest = Digest::default().keeping_blocks();
    let report = reporting::read(Source::open(Some(conversation))?, digest)?;
    let text = export::briefing::text(&report, &mut export::masker(&report));
    Ok(Briefing::new(report.agent, text))
}

/// Tells the agent from the first prompt, since either may be left out.
fn agent_and_prompt(
    arguments: &cli::ChatArgs,
    settings: &Settings,
    look: &Look,
) -> Result<(Launch, Option<String>)> {
    let cli::ChatArgs { agent: first, prompt: second, command, .. } = arguments;
    let program = command.first().and_then(|program| Path::new(program).file_name());
    let names_agent = first.as_deref().is_some_and(|name| settings.agent(name).is_ok());
    if let Some(launch) = Launch::of(&program.unwrap_or_default().to_string_lossy(), command) {
        if names_agent || second.is_some() {
            let message = format!(
                "name an agent or give a command after `--`, not both. \
                 To add flags, give the agent's whole command, as in `{}`",
                examples::chat_with_flags()
            );
            cli::Cli::command().error(ErrorKind::ArgumentConflict, message).exit()
        }
        return Ok((launch, first.clone()));
    }
    match first {
        // Several words are a prompt. One word is more likely a misspelt name.
        Some(name) if names_agent || second.is_some() || !name.contains(' ') => {
            Ok((settings.agent(name)?, second.clone()))
        }
        _ => Ok((choice::default_or_chosen(settings, look)?, first.clone())),
    }
}

/// `command` is the agent's, if the user gave one in place of a name.
fn how_to_resume(
    name: &str,
    command: &[String],
    id: &SessionId,
    mode: Option<&str>,
) -> Result<String> {
    let flag = |flag, value| format!("--{flag} {}", shlex::try_quote(value).unwrap_or_default());
    let mode = mode.map(|mode| format!(" {}", flag("mode", mode))).unwrap_or_default();
    let resume = flag("resume", id.as_str()) + &mode;
    if command.is_empty() {
        return Ok(format!("To resume: toolfold chat {name} {resume}"));
    }
    let command = shlex::try_join(command.iter().map(String::as_str))
        .context("cannot quote the agent's command")?;
    Ok(format!("To resume: toolfold chat {resume} -- {command}"))
}

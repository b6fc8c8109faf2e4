//! `toolfold chat`: a client for any agent that speaks ACP.
//!
//! [`state::Chat`] holds all decisions and touches no process, terminal or clock. [`host`] carries
//! out its effects, and either [`screen`] or [`plain`] is the loop around the two.

mod answers;
mod commands;
mod completion;
mod draft;
mod draw;
mod form;
mod history;
mod host;
mod incoming;
mod keys;
mod lines;
mod mentions;
mod offer;
mod plain;
mod process;
mod protocol;
mod pty;
mod question;
mod screen;
mod session;
mod shell;
mod state;
mod tape;
#[cfg(test)]
mod tests;

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
    sync::mpsc,
};

use clap::{CommandFactory, error::ErrorKind};
use crossterm::event::Event;

use self::{host::Host, offer::Earlier, session::Goal, state::Chat};
use crate::{
    cli,
    error::{Result, ResultExt},
    examples,
    look::{self, Look},
    platform::{self, Signal},
    saved,
    settings::{self, Launch, Settings},
    terminal::rows::RowWriter,
    threads::Pause,
};

/// What the threads tell the loop. The numbers say which run of a process the news is from.
enum Message {
    Keys(Vec<Event>, Pause),
    /// In plain mode. None at all means that the input has ended.
    Lines(Vec<String>, Pause),
    Signal(Signal),
    Agent(u64, process::News, Pause),
    Shell(u64, pty::News, Pause),
    Files(Vec<String>),
    Saved(Vec<Earlier>),
    /// The editor has ended, with this text.
    Edited(Result<String>),
    /// The agent's own sign-in has ended.
    SignedIn(Result<()>),
    /// The viewer has news.
    Wake,
}

pub fn run(arguments: cli::Chat) -> Result<ExitCode> {
    let settings = Settings::load()?;
    let look = Look::new(&arguments.drawing, &settings);
    let program = arguments.command.first().and_then(|program| Path::new(program).file_name());
    let own = Launch::of(&program.unwrap_or_default().to_string_lossy(), &arguments.command);
    let is_named =
        arguments.agent.as_deref().is_some_and(|name| settings.agent(Some(name)).is_ok());
    let (launch, prompt) = match own {
        Some(_) if is_named || arguments.prompt.is_some() => {
            let hint = format!(
                "name an agent or give a command after `--`, not both. \
                 To add flags, give the agent's whole command, as in `{}`",
                examples::chat_with_flags()
            );
            cli::Cli::command().error(ErrorKind::ArgumentConflict, hint).exit()
        }
        Some(launch) => (launch, arguments.agent),
        // No agent's name has a space, and a single word is more likely one that is misspelt.
        None if !is_named
            && arguments.prompt.is_none()
            && arguments.agent.as_ref().is_some_and(|word| word.contains(' ')) =>
        {
            (settings.agent(None)?, arguments.agent)
        }
        None => (settings.agent(arguments.agent.as_deref())?, arguments.prompt),
    };
    let goal = match (arguments.latest, arguments.resume) {
        (true, _) => Goal::Latest,
        (_, Some(id)) => id.map_or(Goal::Pick, Goal::Load),
        (_, None) => Goal::New,
    };
    let invocation = match arguments.command.as_slice() {
        [] => [launch.name.clone(), String::new()],
        words => {
            let command = shlex::try_join(words.iter().map(String::as_str));
            [String::new(), format!("-- {}", command.context("cannot quote the agent's command")?)]
        }
    };

    let history = settings::history_path();
    let recalled = history.as_deref().map(history::load).unwrap_or_default();
    let directory = saved::here()?.to_string_lossy().into_owned();
    let mut chat = Chat::new(&launch.name, directory, goal, recalled);
    chat.queue.extend(prompt);
    chat.is_named = arguments.command.is_empty();

    let (sender, messages) = mpsc::channel();
    let signals = sender.clone();
    platform::on_signals(move |signal| drop(signals.send(Message::Signal(signal))))?;
    let mut host = Host::start(chat, launch, arguments.record.as_deref(), history, sender)?;
    let has_screen = io::stdin().is_terminal() && io::stdout().is_terminal();
    let signalled = match has_screen && !arguments.plain && !look::is_dumb_terminal() {
        true => screen::run(&mut host, messages, &look)?,
        false => plain::run(&mut host, messages, &look)?,
    };

    if let (Some(id), true, None) = (host.chat.resumable(), has_screen, signalled) {
        let [agent, command] = invocation;
        let words = [
            "To resume: toolfold chat",
            &agent,
            "--resume",
            &shlex::try_quote(id).unwrap_or_default(),
            &command,
        ];
        let words: Vec<&str> = words.into_iter().filter(|word| !word.is_empty()).collect();
        let mut out = RowWriter::new(look.color);
        out.push(&[toolfold_core::Row::new(), look.dotted([words.join(" ")])]);
        out.flush()?;
    }
    Ok(signalled.unwrap_or(u8::from(host.chat.has_failed())).into())
}

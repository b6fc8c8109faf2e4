//! Our `/commands`, and how they share their names with the agent's.

use crate::{
    chat::connection::{Connection, Named, OptionCategory},
    report::Page,
};

/// Reaches our command when the agent has one of the same name.
const PREFIX: &str = "toolfold:";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SlashCommand {
    Help,
    Mode,
    Model,
    Options,
    Queue,
    New,
    Clear,
    Resume,
    Rewind,
    Fork,
    Jobs,
    Stop,
    View,
    Review,
    Report(Page),
    Briefing,
    Login,
    Restart,
    Quit,
}

impl SlashCommand {
    /// Whether it runs at once. Otherwise it waits behind what is queued, until the agent is idle.
    pub fn can_run(self, is_in_turn: bool) -> bool {
        match self {
            Self::Help
            | Self::Queue
            | Self::Jobs
            | Self::View
            | Self::Review
            | Self::Report(_)
            | Self::Briefing
            | Self::Restart
            | Self::Quit => true,
            Self::Mode | Self::Model | Self::Options => is_in_turn,
            Self::New
            | Self::Clear
            | Self::Resume
            | Self::Rewind
            | Self::Fork
            | Self::Stop
            | Self::Login => false,
        }
    }
}

const OURS: [(&str, SlashCommand, &str); 19] = [
    ("help", SlashCommand::Help, "Show the keys"),
    ("mode", SlashCommand::Mode, "Choose what the agent may do without asking"),
    ("model", SlashCommand::Model, "Choose the model"),
    ("options", SlashCommand::Options, "Change any of the agent's options"),
    ("queue", SlashCommand::Queue, "Send what follows after this turn, and not into it"),
    ("new", SlashCommand::New, "Start a new conversation"),
    ("resume", SlashCommand::Resume, "Go back to an earlier conversation"),
    ("rewind", SlashCommand::Rewind, "Go back to an earlier prompt; files stay as they are"),
    ("fork", SlashCommand::Fork, "Go on in a copy of this conversation"),
    ("jobs", SlashCommand::Jobs, "Show the commands that run in the background"),
    ("stop", SlashCommand::Stop, "Stop all commands that run in the background"),
    ("view", SlashCommand::View, "Open the conversation in the viewer"),
    ("summary", SlashCommand::Report(Page::Summary), "Say what has changed and what still fails"),
    ("diff", SlashCommand::Report(Page::Changes), "Show the net change to each file"),
    ("review", SlashCommand::Review, "Review Git's diff, and put your comments into the draft"),
    ("briefing", SlashCommand::Briefing, "Show what --from hands over"),
    ("login", SlashCommand::Login, "Sign in"),
    ("restart", SlashCommand::Restart, "Restart the agent, in the same conversation"),
    ("quit", SlashCommand::Quit, "Leave"),
];

fn has(commands: &[Named], name: &str) -> bool {
    commands.iter().any(|command| command.name == name)
}

/// Ours and then the agent's, under the names that reach them.
pub fn all(agents: &[Named]) -> Vec<Named> {
    let ours = OURS.iter().map(|(name, _, description)| Named {
        id: (*name).to_owned(),
        name: format!("{}{name}", if has(agents, name) { PREFIX } else { "" }),
        description: (*description).to_owned(),
        group: String::new(),
    });
    ours.chain(agents.iter().cloned()).collect()
}

/// Whether a line is a command, ours or the agent's, and does not just begin with a path.
pub fn is_command(line: &str) -> bool {
    let word = line.split(char::is_whitespace).next().unwrap_or_default();
    word.strip_prefix('/').is_some_and(|name| !name.contains('/'))
}

/// Our command and what follows it, or `None` for a line that is not one of our commands.
pub fn parse<'a>(line: &'a str, connection: &Connection) -> Option<(SlashCommand, &'a str)> {
    let line = line.strip_prefix('/')?;
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let offer = connection.offer();
    // An agent's own `/clear` may move to another conversation, whose id ACP has no way to tell.
    if connection.clears_with(word) || (word == "clear" && rest.trim().is_empty()) {
        return Some((SlashCommand::Clear, ""));
    }
    // An agent's own `/model` can draw no menu over ACP, and its choice would not outlast `/new`.
    let category = [OptionCategory::Mode, OptionCategory::Model]
        .into_iter()
        .find(|category| category.to_string() == word);
    let option = category.and_then(|category| offer.option_for(category));
    let is_choice = option
        .is_some_and(|option| rest.trim().is_empty() || option.value_called(rest.trim()).is_some());
    let is_ours = is_choice || !has(offer.commands(), word);
    let name = word.strip_prefix(PREFIX).or(is_ours.then_some(word))?;
    let name = if name == "exit" { "quit" } else { name };
    let (_, command, _) = OURS.iter().find(|(ours, ..)| *ours == name)?;
    Some((*command, rest.trim()))
}

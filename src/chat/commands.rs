//! What a line that the user sends means: a prompt, `!command`, or one of our `/commands`.

use super::{
    offer::Named,
    question::{Action, Choice, Purpose, Question},
    session::Goal,
    state::{Chat, Panel, Phase, Request},
};

/// Reaches our command when the agent has one of the same name.
const PREFIX: &str = "toolfold:";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Help,
    Mode,
    Model,
    Options,
    New,
    Resume,
    View,
    Login,
    Restart,
    Quit,
}

const OURS: [(&str, Command, &str); 10] = [
    ("help", Command::Help, "Show the keys"),
    ("mode", Command::Mode, "Choose what the agent may do without asking"),
    ("model", Command::Model, "Choose the model"),
    ("options", Command::Options, "Change any of the agent's options"),
    ("new", Command::New, "Start a new conversation"),
    ("resume", Command::Resume, "Go back to an earlier conversation"),
    ("view", Command::View, "Open the conversation in the viewer"),
    ("login", Command::Login, "Sign in"),
    ("restart", Command::Restart, "Restart the agent, in the same conversation"),
    ("quit", Command::Quit, "Leave"),
];

impl Chat {
    fn agent_has(&self, name: &str) -> bool {
        self.offer.commands.iter().any(|command| command.name == name)
    }

    /// Ours and then the agent's, under the names that reach them.
    pub(super) fn commands(&self) -> Vec<Named> {
        let ours = OURS.iter().map(|(name, _, description)| Named {
            id: (*name).to_owned(),
            name: format!("{}{name}", if self.agent_has(name) { PREFIX } else { "" }),
            description: (*description).to_owned(),
        });
        ours.chain(self.offer.commands.iter().cloned()).collect()
    }

    /// Our command, and what follows it.
    fn parse<'a>(&self, line: &'a str) -> Option<(Command, &'a str)> {
        let line = line.strip_prefix('/')?;
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let name = word.strip_prefix(PREFIX).or((!self.agent_has(word)).then_some(word))?;
        let name = if name == "exit" { "quit" } else { name };
        OURS.iter().find(|ours| ours.0 == name).map(|ours| (ours.1, rest.trim()))
    }

    /// Returns whether the line was taken.
    pub fn submit(&mut self, line: &str) -> bool {
        let line = line.trim_end();
        if line.is_empty() {
            return true;
        }
        if line.starts_with('!') && self.command.is_some() {
            self.hint("Your last command is still running: Ctrl+F types into it, Ctrl+C stops it");
            return false;
        }
        self.remember(line);
        let is_open = matches!(self.phase, Phase::Working | Phase::Cancelling);
        let runs_now = match self.parse(line) {
            Some((Command::Help | Command::View | Command::Restart | Command::Quit, _)) => true,
            Some((Command::Mode | Command::Model | Command::Options, _)) => is_open,
            _ => line.starts_with('!'),
        };
        if runs_now {
            self.carry_out(line);
        } else {
            self.queue.push_back(line.to_owned());
            if self.phase == Phase::Down { self.restart() } else { self.work_off_queue() }
        }
        true
    }

    pub(super) fn work_off_queue(&mut self) {
        while self.phase == Phase::Idle
            && !self.has_menu()
            && let Some(line) = self.queue.pop_front()
        {
            self.carry_out(&line);
        }
    }

    fn carry_out(&mut self, line: &str) {
        match (line.strip_prefix('!').map(str::trim), self.parse(line)) {
            (Some(""), _) => self.hint("Type a command after the !"),
            (Some(command), _) => self.run_command(command),
            (_, None) => self.prompt(line.to_owned()),
            (_, Some((command, argument))) => match command {
                Command::Help => self.panel = Panel::Help,
                Command::Mode => self.choose("mode", argument),
                Command::Model => self.choose("model", argument),
                Command::Options => self.list_options(),
                Command::New => self.open(Goal::New),
                Command::Resume if argument.is_empty() => self.open(Goal::Pick),
                Command::Resume => self.open(Goal::Load(argument.to_owned())),
                Command::View => self.requests.push(Request::View),
                Command::Login => self.offer_sign_in(Purpose::Menu),
                Command::Restart => self.restart(),
                Command::Quit => self.requests.push(Request::Quit),
            },
        }
    }

    /// `category` is `mode` or `model`.
    pub(super) fn choose(&mut self, category: &str, value: &str) {
        match self.offer.knob(category).filter(|_| self.session.is_some()) {
            Some(knob) => self.turn_knob(&knob.id.clone(), value),
            None => self.hint(&format!("{} offers no choice of {category}", self.name)),
        }
    }

    fn list_options(&mut self) {
        let choices: Vec<Choice> = (self.offer.knobs.iter())
            .map(|knob| {
                Choice::new(&knob.name, Action::Knob(knob.id.clone())).note(knob.current_name())
            })
            .collect();
        match choices.is_empty() {
            true => self.hint(&format!("{} offers no options", self.name)),
            false => self.ask(Question::menu("Options", choices, 0)),
        }
    }
}

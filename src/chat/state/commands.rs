//! What a line that the user sends does: it is a prompt, a `!command`, or one of our `/commands`.

use super::{Chat, Focus};
use crate::chat::{
    composer::{
        Delivery, Outgoing,
        commands::{self, Command},
    },
    connection::{Category, Goal, Phase, SessionId, WantedBy},
    effect::Request,
    questions::menus,
};

impl Chat {
    /// Carries a line out, or puts it in the outbox if it is for the agent or must wait for it.
    /// `wish` is how a message should go during a turn. Returns whether the line was taken.
    pub(super) fn submit(&mut self, line: &str, wish: Delivery) -> bool {
        let line = line.trim_end();
        if line.is_empty() {
            return true;
        }
        if line.starts_with('!') && self.shell.is_running() {
            self.hint("Your last command is still running: Ctrl+F types into it, Ctrl+C stops it");
            return false;
        }
        self.composer.remember(&mut self.context, line);
        let is_in_turn = matches!(self.phase(), Phase::Working | Phase::Cancelling);
        match (line.strip_prefix('!').map(str::trim), self.own_command(line)) {
            (Some(""), _) => self.hint("Type a command after the !"),
            (Some(command), _) => self.shell.run(&mut self.context, command),
            (_, Some((Command::Queue, words))) if !words.is_empty() => {
                self.enqueue(words, Delivery::Queued)
            }
            (_, Some((command, argument))) if command.can_run(is_in_turn) => {
                self.run_own(command, argument)
            }
            (_, None) if self.focus == Focus::Instead => self.redirect(line),
            _ if self.connection.can_steer() && !commands::is_command(line) => {
                self.enqueue(line, wish)
            }
            _ => self.enqueue(line, Delivery::Queued),
        }
        true
    }

    fn enqueue(&mut self, line: &str, delivery: Delivery) {
        self.composer.enqueue(line.to_owned(), delivery);
        self.prepare_steering();
        if self.phase() == Phase::Down {
            self.connection.restart(&mut self.context);
        }
    }

    fn own_command<'a>(&self, line: &'a str) -> Option<(Command, &'a str)> {
        commands::parse(line, self.connection.offer())
    }

    /// A line whose turn has come.
    pub(super) fn carry_out(&mut self, message: &Outgoing) {
        match (message.line().strip_prefix('!'), self.own_command(message.line())) {
            (Some(_), _) => drop(self.submit(message.line(), Delivery::Queued)),
            (_, Some((command, argument))) => self.run_own(command, argument),
            _ => self.prompt(message),
        }
    }

    fn run_own(&mut self, command: Command, argument: &str) {
        let (connection, context) = (&mut self.connection, &mut self.context);
        match command {
            Command::Help => self.composer.show_help(),
            Command::Mode => self.choose(Category::Mode, argument),
            Command::Model => self.choose(Category::Model, argument),
            Command::Options => self.list_options(),
            Command::Queue => context.hint("Type a message after /queue"),
            Command::New => connection.open(context, Goal::New),
            Command::Resume if argument.is_empty() => connection.open(context, Goal::Pick),
            Command::Resume => connection.open(context, Goal::Load(SessionId::new(argument))),
            Command::View => context.request(Request::View),
            Command::Report(page) => context.request(Request::Report(page)),
            Command::Briefing if self.briefing.is_some() => context.request(Request::Briefing),
            Command::Briefing => {
                context.hint("There is none: `toolfold chat --from FILE` makes one")
            }
            Command::Login => connection.offer_sign_in(context, WantedBy::User),
            Command::Restart => connection.restart(context),
            Command::Quit => context.request(Request::Quit),
        }
    }

    /// Sets the mode or the model. Without a `value`, opens its menu.
    pub(super) fn choose(&mut self, category: Category, value: &str) {
        match self.connection.offer().option_for(category).filter(|_| self.connection.has_session())
        {
            Some(option) => self.choose_value(&option.id.clone(), value),
            None => {
                self.hint(&format!("{} offers no choice of {category}", self.connection.name()))
            }
        }
    }

    fn list_options(&mut self) {
        match self.connection.offer().options() {
            [] => self.hint(&format!("{} offers no options", self.connection.name())),
            options => self.ask(menus::options(options)),
        }
    }
}

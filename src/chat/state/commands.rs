//! What a line that the user sends does: it is a prompt, a `!command`, or one of our `/commands`.

use super::{Chat, Focus};
use crate::chat::{
    composer::{
        commands::{self, Command},
        mentions,
    },
    connection::{Category, Goal, Phase, Prompt, SessionId, WantedBy},
    effect::Request,
    questions::menus,
};

impl Chat {
    /// Carries a line out, or queues it if it must wait for the agent. Returns whether it was taken.
    pub(super) fn submit(&mut self, line: &str) -> bool {
        let line = line.trim_end();
        if line.is_empty() {
            return true;
        }
        if line.starts_with('!') && self.shell.is_running() {
            self.hint("Your last command is still running: Ctrl+F types into it, Ctrl+C stops it");
            return false;
        }
        let is_own = line.starts_with('!')
            || commands::parse(line, self.connection.offer().commands()).is_some();
        if self.focus == Focus::Instead && !is_own {
            self.redirect(line);
            return true;
        }
        self.composer.remember(&mut self.context, line);
        let is_in_turn = matches!(self.phase(), Phase::Working | Phase::Cancelling);
        let skips_queue = match commands::parse(line, self.connection.offer().commands()) {
            Some((Command::Help | Command::View | Command::Restart | Command::Quit, _)) => true,
            Some((Command::Mode | Command::Model | Command::Options, _)) => is_in_turn,
            _ => line.starts_with('!'),
        };
        if skips_queue {
            self.carry_out(line);
        } else {
            self.composer.enqueue(line.to_owned());
            if self.phase() == Phase::Down {
                self.connection.restart(&mut self.context);
            }
        }
        true
    }

    pub(super) fn carry_out(&mut self, line: &str) {
        match line.strip_prefix('!').map(str::trim) {
            Some("") => self.hint("Type a command after the !"),
            Some(command) => self.shell.run(&mut self.context, command),
            None => match commands::parse(line, self.connection.offer().commands()) {
                Some((command, argument)) => self.run_own(command, argument),
                None => self.prompt(line),
            },
        }
    }

    fn prompt(&mut self, text: &str) {
        let links = mentions::links(text, self.connection.directory().as_ref());
        // An agent would take what follows one of its commands for arguments.
        let shell_reports =
            if text.starts_with('/') { Vec::new() } else { self.shell.take_reports() };
        self.connection
            .prompt(&mut self.context, Prompt { text: text.to_owned(), links, shell_reports });
    }

    fn run_own(&mut self, command: Command, argument: &str) {
        let (connection, context) = (&mut self.connection, &mut self.context);
        match command {
            Command::Help => self.composer.show_help(),
            Command::Mode => self.choose(Category::Mode, argument),
            Command::Model => self.choose(Category::Model, argument),
            Command::Options => self.list_options(),
            Command::New => connection.open(context, Goal::New),
            Command::Resume if argument.is_empty() => connection.open(context, Goal::Pick),
            Command::Resume => connection.open(context, Goal::Load(SessionId::new(argument))),
            Command::View => context.request(Request::View),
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

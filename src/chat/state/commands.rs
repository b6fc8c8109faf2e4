//! What a line that the user sends does: it is a prompt, a `!command`, or one of our `/commands`.

use super::{Chat, Focus};
use crate::chat::{
    composer::{
        Outgoing, PromptDelivery,
        commands::{self, SlashCommand},
    },
    connection::{Goal, OptionCategory, Phase, SessionId, WantedBy},
    effect::{Printout, UiRequest},
    questions::menus,
};

impl Chat {
    /// Carries a line out, or puts it in the outbox if it is for the agent or must wait for it.
    /// `wish` is how a message should go during a turn. Returns whether the line was taken.
    pub(super) fn submit(&mut self, line: &str, wish: PromptDelivery) -> bool {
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
            (_, Some((SlashCommand::Queue, words))) if !words.is_empty() => {
                self.enqueue(words, PromptDelivery::Queued)
            }
            (_, Some((command, argument))) if command.can_run(is_in_turn) => {
                self.run_own(command, argument)
            }
            (_, None) if self.focus == Focus::Instead => self.redirect(line),
            _ if self.connection.can_steer() && !commands::is_command(line) => {
                self.enqueue(line, wish)
            }
            _ => self.enqueue(line, PromptDelivery::Queued),
        }
        true
    }

    fn enqueue(&mut self, line: &str, delivery: PromptDelivery) {
        self.composer.enqueue(line.to_owned(), delivery);
        self.prepare_steering();
        if self.phase() == Phase::Down {
            self.connection.restart(&mut self.context);
        }
    }

    fn own_command<'a>(&self, line: &'a str) -> Option<(SlashCommand, &'a str)> {
        commands::parse(line, &self.connection)
    }

    /// Whether the first line in the outbox is for the agent.
    pub(super) fn has_prompt_next(&self) -> bool {
        let next = self.composer.outbox().iter().next().map(Outgoing::line);
        next.is_some_and(|line| !line.starts_with('!') && self.own_command(line).is_none())
    }

    /// Runs or sends a line that has waited in the outbox.
    pub(super) fn carry_out(&mut self, message: &Outgoing) {
        match (message.line().strip_prefix('!'), self.own_command(message.line())) {
            (Some(_), _) => drop(self.submit(message.line(), PromptDelivery::Queued)),
            (_, Some((command, argument))) => self.run_own(command, argument),
            _ => self.prompt(message),
        }
    }

    fn run_own(&mut self, command: SlashCommand, argument: &str) {
        let (connection, context) = (&mut self.connection, &mut self.context);
        match command {
            SlashCommand::Help => self.composer.show_help(),
            SlashCommand::Mode => self.choose(OptionCategory::Mode, argument),
            SlashCommand::Model => self.choose(OptionCategory::Model, argument),
            SlashCommand::Options => self.list_options(),
            SlashCommand::Queue => context.hint("Type a message after /queue"),
            SlashCommand::New => connection.open(context, Goal::New),
            SlashCommand::Clear => connection.clear(context),
            SlashCommand::Resume if argument.is_empty() => connection.open(context, Goal::Pick),
            SlashCommand::Resume => connection.open(context, Goal::Load(SessionId::new(argument))),
            SlashCommand::Rewind => match connection.rewind_points() {
                Ok(points) => self.ask(menus::rewind(points)),
                Err(why) => context.notice(&why),
            },
            SlashCommand::Fork => connection.fork(context, None),
            SlashCommand::Jobs | SlashCommand::Stop if context.job_count().is_none() => {
                context.hint("No command is known to run in the background")
            }
            SlashCommand::Jobs => context.request(UiRequest::Append(Printout::Jobs)),
            SlashCommand::Stop => connection.stop_jobs(context),
            SlashCommand::View => context.request(UiRequest::View),
            SlashCommand::Review => context.request(UiRequest::Review),
            SlashCommand::Report(page) => {
                context.request(UiRequest::Append(Printout::Report(page)))
            }
            SlashCommand::Briefing if self.briefing.is_some() => {
                context.request(UiRequest::Append(Printout::Briefing))
            }
            SlashCommand::Briefing => {
                context.hint("There is none: `toolfold chat --from FILE` makes one")
            }
            SlashCommand::Login => connection.offer_sign_in(context, WantedBy::User),
            SlashCommand::Restart => connection.restart(context),
            SlashCommand::Quit => context.request(UiRequest::Quit),
        }
    }

    /// Sets the mode or the model. Without a `value`, opens its menu.
    pub(super) fn choose(&mut self, category: OptionCategory, value: &str) {
        match self.connection.offer().option_for(category) {
            Some(option) if self.connection.has_session() => {
                self.choose_value(&option.id.clone(), value)
            }
            _ => self.hint(&format!("{} offers no choice of {category}", self.connection.name())),
        }
    }

    fn list_options(&mut self) {
        match self.connection.offer().options() {
            [] => self.hint(&format!("{} offers no options", self.connection.name())),
            options => self.ask(menus::options(options)),
        }
    }
}

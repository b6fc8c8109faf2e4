//! The conversation for the viewer, the reports and the review: from the agent's log, or the wire.

use toolfold_core::Row;

use super::{Host, jobs, logs};
use crate::{
    chat::{connection::SessionId, effect::Printout},
    error::{Error, Result},
    git::Repository,
    input::Rereadable,
    output::look::Look,
    report,
    review::{self, Against},
    view::Changes,
};

impl Host {
    /// The agent's name and the open conversation's id, by which its log is found.
    pub(super) fn log_key(&self) -> Option<(&'static str, &SessionId)> {
        let connection = self.chat.connection();
        connection.known_name().zip(connection.session_id())
    }

    fn log(&self) -> Option<Rereadable> {
        self.log_key().and_then(|(agent, id)| logs::open(agent, id))
    }

    /// All that went over the wire.
    fn wire(&mut self) -> Result<Rereadable> {
        let no_spool = || Error::new("That needs a temporary file, and none can be written");
        Ok(Rereadable::File(self.recorder.spool().ok_or_else(no_spool)?, None))
    }

    /// The conversation for the viewer. If there is none, a hint says why.
    pub fn viewed(&mut self) -> Option<Rereadable> {
        let log = if self.chat.is_ahead_of_log() { None } else { self.log() };
        let viewed = log.map_or_else(|| self.wire(), Ok);
        self.or_hint(viewed)
    }

    pub fn or_hint<T>(&mut self, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.chat.hint(error.to_string().lines().next().unwrap_or_default()))
            .ok()
    }

    /// Reads the open conversation from the agent's log, which holds more than the wire. Without
    /// one that can be read, it takes all that went over the wire.
    fn read_conversation<T>(&mut self, read: impl Fn(Rereadable) -> Result<T>) -> Result<T> {
        match self.log().map(&read) {
            Some(Ok(result)) => Ok(result),
            _ => read(self.wire()?),
        }
    }

    /// If there is nothing to write, a hint says why.
    pub fn rows(&mut self, printout: Printout, look: &Look, size: (usize, usize)) -> Vec<Row> {
        let layout = look.layout.clone().width(size.0);
        match printout {
            Printout::Jobs => jobs::rows(self.chat.context(), &layout),
            Printout::Briefing => {
                self.chat.briefing().map(|briefing| briefing.rows(&layout)).unwrap_or_default()
            }
            Printout::Report(page) => {
                let rows = self.read_conversation(|input| report::page(input, page, look, size));
                self.or_hint(rows).map(|rows| [vec![Row::new()], rows].concat()).unwrap_or_default()
            }
        }
    }

    /// Git's diff traced to the conversation, and that conversation. If there is none, a hint says why.
    pub fn review(&mut self, look: &Look) -> Option<(Changes, Rereadable)> {
        let review = Repository::here().and_then(|repository| {
            let (report, origin) = self.read_conversation(review::read)?;
            let against = Against::start_of(&repository, &report)?;
            let files = against.trace(&repository, &report, review::READING_CONTEXT)?;
            if files.is_empty() {
                return Err(Error::new(format!("No file differs from {}", against.words())));
            }
            let page = against.page(&report, files, &look.layout);
            Ok((Changes::of_repository(page, repository.top), origin))
        });
        self.or_hint(review)
    }
}

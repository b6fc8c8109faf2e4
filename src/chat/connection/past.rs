//! The earlier conversations that an agent lists.

use std::path::Path;

use jiff::{fmt::temporal::Pieces, tz::Offset};
use toolfold_agents::internal::json::{Json, wire};

use super::{entry::Entry, ids::SessionId};

wire! {
    #[serde(rename_all = "camelCase")]
    struct ListResult {
        sessions: Json<'a>,
        next_cursor: Json<'a>,
    }
}

/// A conversation that can be resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PastSession {
    pub id: SessionId,
    pub title: String,
    /// When it was last used: an ISO 8601 time, or words such as `2h ago`.
    pub when: String,
}

impl PastSession {
    /// An ISO 8601 time is shown to the minute, in the agent's own zone. Other text is kept.
    pub fn time(&self) -> String {
        let Ok(pieces) = Pieces::parse(&self.when) else { return self.when.clone() };
        let Some(time) = pieces.time() else { return self.when.clone() };
        let zone = if pieces.to_numeric_offset() == Some(Offset::UTC) { " UTC" } else { "" };
        format!("{}{zone}", pieces.date().to_datetime(time).strftime("%Y-%m-%d %H:%M"))
    }
}

/// One answer to `session/list`.
pub struct Page {
    pub sessions: Vec<PastSession>,
    pub next_cursor: Option<String>,
}

impl Page {
    /// Leaves out the conversations of other directories, which some agents list all the same.
    pub fn of(result: Json, directory: &str) -> Self {
        let result: ListResult = result.parse();
        let is_here =
            |entry: &&Entry| entry.cwd.string().is_none_or(|cwd| Path::new(&*cwd) == directory);
        let session = |entry: &Entry| PastSession {
            id: SessionId::new(entry.session_id.text()),
            title: entry.title.or(entry.session_id).text().into_owned(),
            when: entry.updated_at.text().into_owned(),
        };
        Self {
            sessions: result.sessions.list::<Entry>().iter().filter(is_here).map(session).collect(),
            next_cursor: result.next_cursor.string().map(String::from),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_shown_to_the_minute_and_other_text_as_it_is() {
        for (when, shown) in [
            ("2026-01-02T10:00:59.123Z", "2026-01-02 10:00 UTC"),
            ("2026-01-02T10:00:00+00:00", "2026-01-02 10:00 UTC"),
            ("2026-01-02T10:00:00+02:00", "2026-01-02 10:00"),
            ("2026-01-02", "2026-01-02"),
            ("last Tuesday", "last Tuesday"),
        ] {
            let session =
                PastSession { id: SessionId::new("s"), title: String::new(), when: when.into() };
            assert_eq!(session.time(), shown);
        }
    }
}

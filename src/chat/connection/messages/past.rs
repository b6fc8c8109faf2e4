//! The earlier conversations that an agent lists.

use std::{cmp::Reverse, collections::HashSet, path::Path};

use jiff::{Timestamp, fmt::temporal::Pieces, tz::Offset};
use toolfold_agents::internal::json::{Json, wire};

use super::{element::ListElement, ids::SessionId};

/// The list is not paged beyond either of these.
const MOST_SESSIONS: usize = 500;
const MOST_PAGES: usize = 1000;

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
    /// A time without a zone counts as UTC.
    fn instant(&self) -> Option<Timestamp> {
        let pieces = Pieces::parse(&self.when).ok()?;
        let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
        offset.to_timestamp(pieces.date().to_datetime(pieces.time().unwrap_or_default())).ok()
    }

    /// An ISO 8601 time is shown to the minute, in the agent's own zone. Other text is kept.
    pub fn time(&self) -> String {
        let Ok(pieces) = Pieces::parse(&self.when) else { return self.when.clone() };
        let Some(time) = pieces.time() else { return self.when.clone() };
        let zone = if pieces.to_numeric_offset() == Some(Offset::UTC) { " UTC" } else { "" };
        format!("{}{zone}", pieces.date().to_datetime(time).strftime("%Y-%m-%d %H:%M"))
    }
}

/// The answers to `session/list` so far.
#[derive(Default)]
pub struct SessionPages {
    sessions: Vec<PastSession>,
    cursors: HashSet<String>,
}

impl SessionPages {
    /// Leaves out the conversations of other directories, which some agents list all the same.
    /// Returns the cursor to go on with: an empty page may only have been emptied by such a filter.
    pub fn add_page(&mut self, result: Json, directory: &str) -> Option<String> {
        let result: ListResult = result.parse();
        let is_here = |entry: &&ListElement| {
            entry.cwd.string().is_none_or(|cwd| Path::new(&*cwd) == directory)
        };
        let session = |entry: &ListElement| PastSession {
            id: SessionId::new(entry.session_id.text()),
            title: entry.title.or(entry.session_id).text().into_owned(),
            when: entry.updated_at.text().into_owned(),
        };
        self.sessions
            .extend(result.sessions.list::<ListElement>().iter().filter(is_here).map(session));
        let cursor = result.next_cursor.string()?.into_owned();
        let has_room = self.sessions.len() < MOST_SESSIONS && self.cursors.len() < MOST_PAGES;
        (has_room && self.cursors.insert(cursor.clone())).then_some(cursor)
    }

    /// Each once. Those without a time come last, in the agent's order.
    pub fn newest_first(mut self) -> Vec<PastSession> {
        self.sessions.sort_by_cached_key(|session| Reverse(session.instant()));
        let mut seen = HashSet::new();
        self.sessions.retain(|session| seen.insert(session.id.as_str().to_owned()));
        self.sessions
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

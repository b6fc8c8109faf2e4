//! Logs in which each record names its parent keep an abandoned branch, with no mark on it.

use toolfold_core::{Event, internal::Recent};

use crate::json::Json;

const NOTICE: &str = "Rewound: what follows replaces an earlier turn above";

/// What has been printed stays, so a rewind is a notice under it.
pub fn rewound() -> [Event; 2] {
    [Event::EndOfTurn, Event::Notice(NOTICE.to_owned())]
}

#[derive(Default)]
pub struct RecordTree {
    seen: Recent<()>,
    /// The records that a prompt has followed.
    prompted: Recent<()>,
    /// The conversation whose directory has been announced.
    session: Option<String>,
}

impl RecordTree {
    /// A resumed or forked log repeats records.
    pub fn is_repeat(&mut self, id: Json) -> bool {
        id.exists() && !self.seen.insert(id.raw(), ())
    }

    /// Whether this is the first record of its conversation. A log's directory follows the shell
    /// around, and paths are to stay relative to where it began.
    pub fn begins_session(&mut self, session: Json) -> bool {
        let is_another = self.session.as_deref() != Some(&*session.text());
        if is_another {
            self.session = Some(session.text().into_owned());
        }
        is_another
    }

    pub fn session(&self) -> &str {
        self.session.as_deref().unwrap_or_default()
    }

    /// Notes a prompt. A second one after the same record is a rewind.
    pub fn prompt_rewinds(&mut self, session: Json, parent: Json) -> bool {
        !self.prompted.insert((session.raw(), parent.raw()), ())
    }
}

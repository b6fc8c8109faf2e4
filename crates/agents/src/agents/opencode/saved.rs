//! opencode's database, read as the records of an export.
//!
//! The file also holds credentials. Only the tables of sessions, messages and parts are read.

mod v2;

use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use rusqlite::{Connection, OpenFlags, OptionalExtension};
use serde_json::{Value, json};
use toolfold_core::internal::MOST_SUBAGENT_DEPTH;

use super::parts::DAMAGED_ROW;
use crate::{
    json::without_lone_surrogates,
    saved::interface::{Interface, command_line},
    saved::logs::{
        Bytes, ListedLog, Pace, SavedLogs, Survey, file_name, growing, pass_over, variable,
    },
};

const UNTITLED: &str = "New session - ";
const SESSIONS: &str = "SELECT id, directory, title, max(time_updated, coalesce((SELECT time_updated
         FROM message WHERE session_id = session.id ORDER BY time_created DESC, id DESC LIMIT 1), 0))
     FROM session WHERE parent_id IS NULL";

const BEFORE_THE_LAST: &str = "SELECT time_created, id FROM message WHERE session_id = ?1
     ORDER BY time_created DESC, id DESC LIMIT 1 OFFSET 4";

/// That of opencode, or of a fork.
pub struct Database {
    /// Of the program, its folder and its file.
    pub name: &'static str,
    /// The variable that names another file.
    pub variable: &'static str,
}

static INTERFACE: Interface = Interface {
    resume: Some(|saved| command_line([saved.agent, "-s", &saved.id])),
    stops_at_refusal: true,
    ..Interface::UNKNOWN
};

impl SavedLogs for Database {
    fn interface(&self) -> &'static Interface {
        &INTERFACE
    }

    fn find(&self, survey: &Survey) -> Vec<ListedLog> {
        let data = variable("XDG_DATA_HOME").unwrap_or_else(|| survey.home.join(".local/share"));
        let folder = data.join(self.name);
        // Builds outside the release channels have a database of their own.
        let is_database = |path: &PathBuf| {
            file_name(path).starts_with(self.name) && file_name(path).ends_with(".db")
        };
        let files = match variable(self.variable) {
            Some(path) => vec![folder.join(path)],
            None => survey.unread.children(&folder).filter(is_database).collect(),
        };
        let read = |path: &PathBuf| {
            if !path.is_file() {
                return pass_over(path, "there is no such file");
            }
            if survey.unread.has(path) {
                // A locked database is waited for only once.
                return None;
            }
            log::debug!("looked in the database {path:?}");
            sessions(path).map_or_else(|error| survey.unread.note(path, error), Some)
        };
        files.iter().filter_map(read).flatten().collect()
    }

    fn assemble(&self, path: &Path, pace: Pace) -> Option<io::Result<Bytes>> {
        let id = Some(file_name(path)).filter(|id| id.starts_with("ses_"))?;
        let database = path.parent().filter(|database| database.is_file())?;
        match v2::V2Export::open(database, id, pace) {
            Ok(Some(export)) => return Some(Ok(growing(Box::new(export), pace))),
            Ok(None) => {}
            Err(error) => return Some(Err(io::Error::other(error))),
        }
        Some(match SessionExport::open(database, id, pace) {
            Ok(Some(export)) => Ok(growing(Box::new(export), pace)),
            Ok(None) => Err(io::Error::other("the database has no such conversation")),
            Err(error) => Err(io::Error::other(error)),
        })
    }

    fn last_records(&self, path: &Path) -> Option<io::Result<Bytes>> {
        let (database, id) = (path.parent()?, file_name(path));
        if v2::V2Export::open(database, id, Pace::Once).ok()?.is_some() {
            return None;
        }
        let mut export = SessionExport::open(database, id, Pace::Once).ok()??;
        let before = export
            .connection
            .query_row(BEFORE_THE_LAST, [id], |row| Ok((row.get(0)?, row.get(1)?)));
        export.after = before.ok()?;
        Some(Ok(Box::new(export)))
    }
}

/// Not as `immutable`, which would miss what a running opencode has in its write-ahead log.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    Ok(connection)
}

fn has_table(connection: &Connection, name: &str) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?1")?.exists([name])
}

/// opencode 2 copies the sessions into tables of its own, and leaves the old ones.
fn sessions(database: &Path) -> rusqlite::Result<Vec<ListedLog>> {
    let connection = connect(database)?;
    let (is_v2, mut logs) = (has_table(&connection, v2::TABLE)?, Vec::new());
    if !is_v2 || has_table(&connection, "session")? {
        logs.extend(listed(&connection, SESSIONS, database)?);
    }
    if is_v2 {
        logs.extend(listed(&connection, v2::SESSIONS, database)?);
    }
    let by_path: BTreeMap<_, _> = logs.into_iter().map(|log| (log.path.clone(), log)).collect();
    Ok(by_path.into_values().collect())
}

fn listed(
    connection: &Connection,
    query: &str,
    database: &Path,
) -> rusqlite::Result<Vec<ListedLog>> {
    let mut query = connection.prepare(query)?;
    let logs = query.query_map([], |row| {
        let since_epoch = Duration::from_millis(row.get::<_, i64>(3)?.max(0).unsigned_abs());
        Ok(ListedLog {
            likely_directory: None,
            path: database.join(row.get::<_, String>(0)?),
            directory: Some(row.get::<_, String>(1)?.into()),
            title: row.get::<_, Option<String>>(2)?.filter(|title| !title.starts_with(UNTITLED)),
            modified: UNIX_EPOCH.checked_add(since_epoch),
        })
    })?;
    logs.collect()
}

/// One session as lines of JSON: its header, and then a message at a time.
struct SessionExport {
    connection: Connection,
    session: String,
    pace: Pace,
    /// The time and id of the last message that has been given.
    after: Position,
    line: Cursor<Vec<u8>>,
}

type Position = (i64, String);
const START: Position = (i64::MIN, String::new());

impl SessionExport {
    fn open(database: &Path, session: &str, pace: Pace) -> rusqlite::Result<Option<Self>> {
        let connection = connect(database)?;
        let info = connection.query_row("SELECT * FROM session WHERE id = ?1", [session], |row| {
            // Older databases have no `path`.
            let [directory, path, title, revert, version] = ["directory", "path", "title", "revert", "version"]
                .map(|name| row.get::<_, String>(name).ok());
            let revert = revert.and_then(|revert| serde_json::from_str::<Value>(&revert).ok());
            Ok(json!({
                "id": session, "directory": directory, "path": path, "title": title, "revert": revert,
                "version": version, "time": {"created": row.get::<_, i64>("time_created").ok()},
            }))
        });
        Ok(info.optional()?.map(|info| Self {
            connection,
            session: session.to_owned(),
            pace,
            after: START,
            line: Cursor::new(format!("{}\n", json!({"info": info, "messages": []})).into()),
        }))
    }

    /// The session's first message after `after`, without its parts.
    fn next(&self, session: &str, after: &Position) -> rusqlite::Result<Option<(Position, Value)>> {
        let mut query = self.connection.prepare(
            "SELECT time_created, id, data FROM message
             WHERE session_id = ?1 AND (time_created, id) > (?2, ?3) ORDER BY time_created, id LIMIT 1",
        )?;
        let message = query.query_row((session, after.0, &after.1), |row| {
            let id: String = row.get(1)?;
            let info = object(row.get_ref(2)?.as_bytes()?, &[("id", &id), ("sessionID", session)]);
            Ok(((row.get(0)?, id), info))
        });
        message.optional()
    }

    /// A task's part gets the messages of its subagent, which an export lacks.
    fn with_parts(&self, id: &str, info: Value, depth: usize) -> rusqlite::Result<Value> {
        let mut query = self
            .connection
            .prepare("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id")?;
        let parts = query.query_map([id], |row| {
            let own: String = row.get(0)?;
            Ok(object(row.get_ref(1)?.as_bytes()?, &[("id", &own), ("messageID", id)]))
        })?;
        let mut parts = parts.collect::<rusqlite::Result<Vec<Value>>>()?;
        for part in &mut parts {
            if part["tool"] == "task" && depth < MOST_SUBAGENT_DEPTH {
                part["subagent"] = self.subagent(&part["state"], &info, depth + 1)?.into();
            }
        }
        Ok(json!({"info": info, "parts": parts}))
    }

    /// What a subagent did while its task ran. A later task may take the same subagent up again.
    fn subagent(&self, task: &Value, parent: &Value, depth: usize) -> rusqlite::Result<Vec<Value>> {
        let mut messages = Vec::new();
        let Some(session) = task["metadata"]["sessionId"].as_str() else { return Ok(messages) };
        let is_child = "SELECT 1 FROM session WHERE id = ?1 AND parent_id = ?2 AND id != ?2";
        if !self.connection.prepare(is_child)?.exists((session, parent["sessionID"].as_str()))? {
            return Ok(messages);
        }
        let mut after = (parent["time"]["created"].as_i64().unwrap_or(i64::MIN), String::new());
        let end = task["time"]["end"].as_i64().unwrap_or(i64::MAX);
        while let Some((at, info)) = self.next(session, &after)?.filter(|(at, _)| at.0 <= end) {
            messages.push(self.with_parts(&at.1, info, depth)?);
            after = at;
        }
        Ok(messages)
    }

    fn next_line(&mut self) -> rusqlite::Result<Vec<u8>> {
        let Some((at, info)) = self.next(&self.session, &self.after)? else {
            return Ok(Vec::new());
        };
        // opencode rewrites a message until it is complete, and a line cannot be taken back.
        let is_open = self.pace == Pace::Following && info["time"]["completed"].is_null();
        if is_open && self.next(&self.session, &at)?.is_none() {
            return Ok(Vec::new());
        }
        let line = format!("{}\n", self.with_parts(&at.1, info, 0)?);
        self.after = at;
        Ok(line.into())
    }
}

impl Read for SessionExport {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() >= self.line.get_ref().len() as u64 {
            self.line = Cursor::new(self.next_line().map_err(io::Error::other)?);
        }
        self.line.read(buffer)
    }
}

/// A row's JSON with the ids that the table keeps in its columns. A damaged row gets a type that
/// the decoder warns about.
fn object(data: &[u8], ids: &[(&str, &str)]) -> Value {
    let text = String::from_utf8_lossy(data);
    let text = without_lone_surrogates(&text).map_or(text, Into::into);
    let parsed = serde_json::from_str(&text).ok().filter(Value::is_object);
    let mut value = parsed.unwrap_or_else(|| json!({"type": DAMAGED_ROW}));
    for (key, id) in ids {
        value[key] = (*id).into();
    }
    value
}

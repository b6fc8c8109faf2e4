//! The tables of opencode 2, whose rows are given the shape of the first version's export.

use std::{
    io::{self, Cursor, Read},
    path::Path,
};

use rusqlite::{Connection, OptionalExtension};
use serde_json::{Value, json};
use toolfold_core::internal::MOST_SUBAGENT_DEPTH;

use super::{connect, has_table, object};
use crate::{agents::opencode::parts::BY_USER, saved::logs::Pace};

pub const TABLE: &str = "session_v2";
pub const SESSIONS: &str =
    "SELECT id, directory, title, max(time_updated, coalesce((SELECT time_updated
         FROM session_message WHERE session_id = session_v2.id ORDER BY seq DESC LIMIT 1), 0))
     FROM session_v2 WHERE parent_id IS NULL";

/// One session as lines of JSON: its header, and then a row at a time.
pub struct V2Export {
    connection: Connection,
    session: String,
    pace: Pace,
    /// The number of the last row that has been given.
    after: i64,
    line: Cursor<Vec<u8>>,
}

struct MessageRow {
    number: i64,
    kind: String,
    data: Value,
}

impl V2Export {
    /// `None` if these tables do not have the session.
    pub fn open(database: &Path, session: &str, pace: Pace) -> rusqlite::Result<Option<Self>> {
        let connection = connect(database)?;
        if !has_table(&connection, TABLE)? {
            return Ok(None);
        }
        // The table has the directory that the session has last moved to.
        let query = "SELECT coalesce((SELECT data ->> '$.previous.location.directory'
                 FROM session_message WHERE session_id = ?1 AND type = 'location-switched'
                 AND json_valid(data) ORDER BY seq LIMIT 1), directory) AS first_directory, *
             FROM session_v2 WHERE id = ?1";
        let info = connection.query_row(query, [session], |row| {
            let [directory, title, revert] =
                ["first_directory", "title", "revert"].map(|name| row.get::<_, String>(name).ok());
            let revert = revert.and_then(|revert| serde_json::from_str::<Value>(&revert).ok());
            Ok(json!({"id": session, "directory": directory, "title": title, "revert": revert}))
        });
        Ok(info.optional()?.map(|info| Self {
            connection,
            session: session.to_owned(),
            pace,
            after: i64::MIN,
            line: Cursor::new(format!("{}\n", json!({"info": info, "messages": []})).into()),
        }))
    }

    fn next(&self, session: &str, after: i64) -> rusqlite::Result<Option<MessageRow>> {
        let mut query = self.connection.prepare(
            "SELECT seq, type, id, data FROM session_message
             WHERE session_id = ?1 AND seq > ?2 ORDER BY seq LIMIT 1",
        )?;
        let row = query.query_row((session, after), |row| {
            let data = object(row.get_ref(3)?.as_bytes()?, &[("id", &row.get::<_, String>(2)?)]);
            Ok(MessageRow { number: row.get(0)?, kind: row.get(1)?, data })
        });
        row.optional()
    }

    /// A subagent's messages all go to the call that started it, since it runs in the background.
    fn with_subagents(
        &self,
        row: &MessageRow,
        session: &str,
        depth: usize,
    ) -> rusqlite::Result<Vec<Value>> {
        let mut messages = messages(row);
        let parts = messages.iter_mut().filter_map(|message| message["parts"].as_array_mut());
        for part in parts.flatten() {
            let state = &part["state"];
            if part["tool"] == "task"
                && depth < MOST_SUBAGENT_DEPTH
                && state["input"]["sessionID"].is_null()
                && let Some(child) = state["metadata"]["sessionID"].as_str()
            {
                part["subagent"] = self.subagent(child, session, depth + 1)?.into();
            }
        }
        Ok(messages)
    }

    fn subagent(&self, session: &str, parent: &str, depth: usize) -> rusqlite::Result<Vec<Value>> {
        let (mut messages, mut after) = (Vec::new(), i64::MIN);
        let is_child = "SELECT 1 FROM session_v2 WHERE id = ?1 AND parent_id = ?2 AND id != ?2";
        if self.connection.prepare(is_child)?.exists((session, parent))? {
            while let Some(row) = self.next(session, after)? {
                messages.extend(self.with_subagents(&row, session, depth)?);
                after = row.number;
            }
        }
        Ok(messages)
    }

    fn next_line(&mut self) -> rusqlite::Result<Vec<u8>> {
        let Some(row) = self.next(&self.session, self.after)? else { return Ok(Vec::new()) };
        // opencode rewrites a row until it is complete, and a line cannot be taken back.
        let is_open = self.pace == Pace::Following
            && ["assistant", "shell"].contains(&&*row.kind)
            && row.data["time"]["completed"].is_null();
        if is_open && self.next(&self.session, row.number)?.is_none() {
            return Ok(Vec::new());
        }
        self.after = row.number;
        let lines = if row.kind == "location-switched" {
            vec![json!({"info": {"directory": row.data["location"]["directory"]}, "messages": []})]
        } else {
            self.with_subagents(&row, &self.session, 0)?
        };
        // A row of bookkeeping is a blank line, since no bytes would mean the end.
        Ok((lines.iter().map(Value::to_string).collect::<Vec<_>>().join("\n") + "\n").into())
    }
}

impl Read for V2Export {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() >= self.line.get_ref().len() as u64 {
            self.line = Cursor::new(self.next_line().map_err(io::Error::other)?);
        }
        self.line.read(buffer)
    }
}

fn messages(MessageRow { kind, data, .. }: &MessageRow) -> Vec<Value> {
    let message = |role: &str, parts: Vec<Value>| {
        let info = json!({"id": data["id"], "role": role, "time": data["time"]});
        json!({"info": info, "parts": parts})
    };
    // Only a damaged row has a type in its data.
    match data["type"].as_str().unwrap_or(kind) {
        "user" => {
            let file =
                |it: &Value| json!({"type": "file", "filename": it["name"], "mime": it["mime"]});
            let words = json!({"type": "text", "text": data["text"]});
            vec![message(
                "user",
                [words].into_iter().chain(items(&data["files"]).map(file)).collect(),
            )]
        }
        "assistant" => {
            let mut parts: Vec<_> =
                items(&data["content"]).enumerate().map(|it| part(it, data)).collect();
            let (reason, tokens, cost) = (&data["finish"], &data["tokens"], &data["cost"]);
            parts.push(
                json!({"type": "step-finish", "reason": reason, "tokens": tokens, "cost": cost}),
            );
            let mut message = message("assistant", parts);
            message["info"]["modelID"] = data["model"]["id"].clone();
            message["info"]["error"] = if data["error"]["type"] == "aborted" {
                json!({"name": "MessageAbortedError"})
            } else {
                data["error"].clone()
            };
            vec![message]
        }
        "shell" => {
            let status = if data["status"] == "running" { "running" } else { "completed" };
            let state = json!({"status": status, "input": {"command": data["command"]},
                "output": data["output"]["output"], "metadata": {"exit": data["exit"]}});
            let call =
                json!({"type": "tool", "tool": "bash", "callID": data["id"], "state": state});
            let mark = json!({"type": "text", "text": BY_USER, "synthetic": true});
            vec![message("user", vec![mark]), message("assistant", vec![call])]
        }
        "compaction" if data["status"] == "completed" => {
            let mut message = message("assistant", Vec::new());
            message["info"]["summary"] = true.into();
            vec![message]
        }
        "compaction" | "agent-switched" | "model-switched" | "location-switched" | "synthetic"
        | "system" | "skill" | "idle" => Vec::new(),
        unknown => vec![message("assistant", vec![json!({"type": unknown})])],
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Text and reasoning have the shape that they had.
fn part((at, content): (usize, &Value), message: &Value) -> Value {
    if content["type"] != "tool" {
        return content.clone();
    }
    let (state, time) = (&content["state"], &content["time"]);
    let texts = items(&state["content"]).filter_map(|item| item["text"].as_str());
    let output = texts.collect::<Vec<_>>().join("\n");
    let mut metadata = Value::Object(state["metadata"].as_object().cloned().unwrap_or_default());
    let mut status = state["status"].clone();
    let name = content["name"].as_str().unwrap_or_default();
    match name {
        "shell" if metadata["status"] == "running" => status = "running".into(),
        "shell" if metadata["timeout"] == true || metadata["signal"].is_string() => {
            metadata["exit"] = Value::Null;
        }
        "write" => metadata["exists"] = (!output.starts_with("Created ")).into(),
        "edit" => metadata["diff"] = metadata["files"][0]["patch"].clone(),
        _ => {}
    }
    let tool = match name {
        "shell" => "bash",
        "subagent" => "task",
        name => name,
    };
    let state = json!({"status": status, "input": state["input"], "output": output,
        "error": state["error"]["message"], "metadata": metadata,
        "time": {"start": time["ran"], "end": time["completed"]}});
    // Calls are put in the order of their parts' ids.
    json!({"type": "tool", "id": format!("{at:08}"), "messageID": message["id"], "callID": content["id"],
        "tool": tool, "state": state})
}

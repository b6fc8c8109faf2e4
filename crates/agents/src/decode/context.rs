use std::{collections::BTreeMap, path::Path};

use toolfold_core::{Body, Event};

use super::json::Json;
use crate::input::Record;

/// More kinds than this are counted together, so that junk cannot fill the memory.
const MOST_UNKNOWN_KINDS: usize = 20;

/// How many records of each unknown type were skipped.
pub type Unknown = BTreeMap<String, u64>;

/// One record, and where what it means goes.
pub struct Context<'a> {
    pub record: Record<'a>,
    pub events: &'a mut Vec<Event>,
    pub unknown: &'a mut Unknown,
    /// The file being read, beside which subagents' logs may lie.
    pub log: Option<&'a Path>,
    /// How many subagents' logs deep this one is.
    pub depth: u8,
}

impl<'a> Context<'a> {
    pub fn parse<T: serde::Deserialize<'a>>(&self) -> serde_json::Result<T> {
        serde_json::from_str(self.record.text)
    }

    pub fn emit(&mut self, event: impl Into<Event>) {
        self.events.push(event.into());
    }

    /// Emits into the conversation of a subagent. `path` holds the calls that lead to it, outermost
    /// first, and is empty for the main conversation.
    pub fn emit_in(&mut self, path: &[String], event: impl Into<Event>) {
        let nest = |event, id: &String| Event::Within(id.clone(), Box::new(event));
        self.events.push(path.iter().rev().fold(event.into(), nest));
    }

    /// A whole message of the agent.
    pub fn say(&mut self, path: &[String], text: impl Into<String>) {
        let text = text.into();
        if !text.trim().is_empty() {
            self.emit_in(path, Event::Text(text));
            self.emit_in(path, Event::EndOfText);
        }
    }

    /// A whole thought.
    pub fn think(&mut self, path: &[String], text: &str) {
        if !text.trim().is_empty() {
            self.emit_in(path, Event::Thought(format!("{text}\n\n")));
        }
    }

    pub fn skip_unknown(&mut self, kind: &str) {
        let is_room = self.unknown.len() < MOST_UNKNOWN_KINDS || self.unknown.contains_key(kind);
        let kind = match kind {
            "" => "(no type)",
            _ if is_room => &kind[..kind.floor_char_boundary(60)],
            _ => "(others)",
        };
        *self.unknown.entry(kind.to_owned()).or_default() += 1;
    }

    /// A body that `read` makes from `json` if it is ever drawn. Until then `json` is not touched.
    pub fn body(&self, json: Json, read: impl Fn(Json) -> String + Send + Sync + 'static) -> Body {
        let slice = self.record.slice(json.raw());
        Body::lazy(move || {
            let text = slice.with(|raw| read(Json::new(raw)));
            text.unwrap_or_else(|| "[the file no longer holds this]".to_owned())
        })
    }

    /// A body that is the string `json`.
    pub fn text_body(&self, json: Json) -> Body {
        self.body(json, |json| json.text().into_owned())
    }
}

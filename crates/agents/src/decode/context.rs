//! What a decoder works with: one record, and where its meaning goes.

use std::path::PathBuf;

use toolfold_core::{
    Body, Call, Event,
    internal::{CallDetails, SubagentWork},
};

use super::{
    setting::Setting,
    subagents::{SubagentLogs, SubagentQuery},
};
use crate::{
    input::Record,
    json::{self, Json},
};

pub struct Context<'a> {
    pub record: Record<'a>,
    pub events: &'a mut Vec<Event>,
    pub setting: &'a mut Setting,
    /// The files beside the input, if it is a file.
    pub logs: Option<&'a SubagentLogs>,
    /// The types in the record that the decoder did not know.
    pub unknown: Vec<String>,
}

impl<'a> Context<'a> {
    pub fn new(
        record: Record<'a>,
        events: &'a mut Vec<Event>,
        setting: &'a mut Setting,
        logs: Option<&'a SubagentLogs>,
    ) -> Self {
        Self { record, events, setting, logs, unknown: Vec::new() }
    }

    pub fn parse<T: serde::Deserialize<'a>>(&self) -> serde_json::Result<T> {
        json::parse(self.record.text)
    }

    pub fn emit(&mut self, event: impl Into<Event>) {
        self.events.push(event.into());
    }

    /// Says in which directory the conversation takes place.
    pub fn set_directory(&mut self, directory: &str) {
        directory.clone_into(&mut self.setting.directory);
        self.emit(Event::Directory(directory.to_owned()));
    }

    /// The same surroundings for a record that had to wait.
    pub fn for_record<'b>(&'b mut self, text: &'b str) -> Context<'b> {
        Context::new(Record::detached(text, self.record.line), self.events, self.setting, self.logs)
    }

    /// Emits into the conversation of a subagent. `path` holds the calls that lead to it, outermost
    /// first, and is empty for the main conversation.
    pub fn emit_in(&mut self, path: &[String], event: impl Into<Event>) {
        self.events.push(Self::within(path, event.into()));
    }

    pub fn emit_all_in(&mut self, path: &[String], events: impl IntoIterator<Item = Event>) {
        self.events.extend(events.into_iter().map(|event| Self::within(path, event)));
    }

    /// `event` as part of the conversation at `path`.
    pub fn within(path: &[String], event: Event) -> Event {
        path.iter().rev().fold(event, |event, id| Event::Within(id.clone(), Box::new(event)))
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
        self.unknown.push(kind[..kind.floor_char_boundary(60)].to_owned());
    }

    /// Emits a subagent's own log into its call, which lies at `path`. Returns whether there is one.
    pub fn attach(&mut self, path: &[String], search: &SubagentQuery) -> bool {
        let events = self.logs.and_then(|logs| logs.read(search));
        self.attach_events(path, search.call, events)
    }

    /// The same for a call of the main conversation, and a log that the decoder has found itself.
    pub fn attach_log(&mut self, call: &str, log: Option<PathBuf>) -> bool {
        let events = self.logs.zip(log).and_then(|(logs, log)| logs.read_at(log));
        self.attach_events(&[], call, events)
    }

    fn attach_events(&mut self, path: &[String], call: &str, events: Option<Vec<Event>>) -> bool {
        let Some(events) = events else { return false };
        if events.is_empty() {
            self.emit_in(path, Call::new(call).subagent_work(SubagentWork::ShownEarlier));
        }
        let path = [path, &[call.to_owned()]].concat();
        for event in events.into_iter().filter(|event| !matches!(event, Event::Directory(_))) {
            self.emit_in(&path, event);
        }
        true
    }

    /// A body that `read` makes from `json` if it is ever drawn. Until then `json` is not touched.
    pub fn body(&self, json: Json, read: impl Fn(Json) -> String + Send + Sync + 'static) -> Body {
        self.record.slice(json.raw()).into_body(move |raw| read(Json::new(raw)))
    }

    /// A body for `json`, if it is a string.
    pub fn whole_text(&self, json: Json) -> Option<Body> {
        json.is_string().then(|| self.text_body(json))
    }

    /// A body that is the string `json`.
    pub fn text_body(&self, json: Json) -> Body {
        self.body(json, |json| json.text().into_owned())
    }
}

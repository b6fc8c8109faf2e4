//! What all parts of a chat share: the time, the transcript, and the way to the world outside.

use std::{mem, time::Duration};

use serde_json::{Value, json};
use toolfold_agents::internal::{
    acp::{Acp, client::BackgroundCommand, wire::Message},
    input::Record,
};
use toolfold_core::{Block, Call, Event, Transcript, Usage, internal::LiveTranscript};

use super::effect::{Effect, UiRequest};

/// Someone who has pressed no key for this long may be looking elsewhere, and gets a bell.
const AWAY: Duration = Duration::from_secs(10);
const HINT_LASTS: Duration = Duration::from_secs(4);

struct TimedHint {
    text: String,
    ends: Duration,
}

pub struct ChatContext {
    now: Duration,
    last_key: Duration,
    transcript: Transcript,
    revision: u64,
    decoder: Acp,
    /// The sum of all that was given to [`spend`](Self::spend).
    dollars: f64,
    hint: Option<TimedHint>,
    effects: Vec<Effect>,
    requests: Vec<UiRequest>,
}

impl ChatContext {
    pub fn new() -> Self {
        Self {
            now: Duration::ZERO,
            last_key: Duration::ZERO,
            transcript: Transcript::without_hidden_results(),
            revision: 0,
            decoder: Acp::default(),
            dollars: 0.0,
            hint: None,
            effects: Vec::new(),
            requests: Vec::new(),
        }
    }

    /// The time since the chat began.
    pub fn now(&self) -> Duration {
        self.now
    }

    pub fn set_time(&mut self, now: Duration) {
        self.now = now;
        self.transcript.set_time(now);
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// A number that changes whenever the transcript may have, other than by the passing of time.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn apply(&mut self, event: impl Into<Event>) {
        self.revision += 1;
        self.transcript.apply(event);
    }

    pub fn notice(&mut self, text: &str) {
        self.apply(Event::Notice(text.to_owned()));
    }

    pub fn error(&mut self, text: &str) {
        self.apply(Event::Error(text.to_owned()));
    }

    pub fn take_settled(&mut self) -> Vec<Block> {
        self.transcript.take_settled()
    }

    /// Settles the whole transcript.
    pub fn finish(&mut self) {
        self.revision += 1;
        self.transcript.finish();
    }

    /// Draws a message into the transcript. All messages, ours too, go through the decoder that
    /// draws recordings, so that a chat and its recording cannot differ.
    pub fn decode<'a>(&mut self, record: Record<'a>) -> serde_json::Result<Message<'a>> {
        let mut events = Vec::new();
        let message = self.decoder.decode(record, &mut events)?;
        events.into_iter().for_each(|event| self.apply(event));
        Ok(message)
    }

    /// Where a call is in the transcript: the ids of the subagents around it, and then its own.
    pub fn path_to(&self, session: &str, call: &str) -> Vec<String> {
        self.decoder.path_to(session, call)
    }

    /// The commands that run in the background, each with its call.
    pub fn background_commands(&self) -> impl Iterator<Item = (&BackgroundCommand, &Call)> {
        let commands = self.decoder.background_commands();
        commands.filter_map(|it| Some((it, self.transcript.in_background(&it.path)?)))
    }

    /// Such as `2 jobs`, if any command runs in the background.
    pub fn job_count(&self) -> Option<String> {
        match self.background_commands().count() {
            0 => None,
            1 => Some("1 job".to_owned()),
            count => Some(format!("{count} jobs")),
        }
    }

    /// Adds to the running turn what the wire does not tell.
    pub fn spend(&mut self, usages: Vec<Usage>, dollars: f64) {
        self.dollars += dollars;
        usages.into_iter().for_each(|usage| self.apply(Event::Usage(usage)));
        self.apply(Event::TotalCostUsd(self.dollars));
    }

    /// Leaves out the agent's replay of the conversation that is loaded next.
    pub fn skip_replay(&mut self, session: &str) {
        self.decoder.skip_replay(session);
    }

    /// Draws what stands in the place of such a replay.
    pub fn append(&mut self, blocks: Vec<Block>) {
        self.revision += 1;
        self.transcript.append(blocks);
    }

    /// Sends a message to the agent.
    pub fn send(&mut self, line: String) {
        let _ = self.decode(Record::detached(&line, 0));
        self.effect(Effect::Send(line));
    }

    /// A message of our own, which goes to the transcript and the viewer but never to the agent.
    pub fn note(&mut self, method: &str, update: Value) {
        self.note_with(method, json!({"update": update}));
    }

    /// A [`note`](Self::note) whose parameters are more than an update.
    pub fn note_with(&mut self, method: &str, params: Value) {
        self.note_line(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// A [`note`](Self::note) that is a whole message already.
    pub fn note_line(&mut self, line: String) {
        let _ = self.decode(Record::detached(&line, 0));
        self.effect(Effect::Note(line));
    }

    pub fn effect(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        mem::take(&mut self.effects)
    }

    pub fn request(&mut self, request: UiRequest) {
        self.requests.push(request);
    }

    pub fn take_requests(&mut self) -> Vec<UiRequest> {
        mem::take(&mut self.requests)
    }

    /// Shows a few words in place of the status row, for a few seconds or until the next key.
    pub fn hint(&mut self, text: &str) {
        self.hint = Some(TimedHint { text: text.to_owned(), ends: self.now + HINT_LASTS });
    }

    pub fn current_hint(&self) -> Option<&str> {
        self.hint.as_ref().map(|hint| hint.text.as_str())
    }

    pub fn hint_ends(&self) -> Option<Duration> {
        self.hint.as_ref().map(|hint| hint.ends)
    }

    pub fn take_hint(&mut self) -> Option<String> {
        self.hint.take().map(|hint| hint.text)
    }

    pub fn expire_hint(&mut self) {
        self.hint.take_if(|hint| hint.ends <= self.now);
    }

    /// The user has just typed, and so needs no bell for a while.
    pub fn user_is_present(&mut self) {
        self.last_key = self.now;
    }

    pub fn ring_if_away(&mut self) {
        if self.now >= self.last_key + AWAY {
            self.request(UiRequest::Bell);
        }
    }
}

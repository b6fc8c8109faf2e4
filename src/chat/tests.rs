//! A chat without a terminal, a process or a clock: keys and messages in, effects and rows out.

mod approvals;
mod background;
mod forking;
mod forms;
mod frames;
mod inquiries;
mod placing;
mod planning;
mod preferences;
mod questions;
mod resuming;
mod sessions;
mod stalls;
mod steering;
mod typing;

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use serde_json::{Value, json};
use toolfold_agents::internal::input::Record;
use toolfold_core::Layout;

use super::{
    composer::Composer,
    connection::{Connection, Goal, LogLookup, Preferences},
    effect::{Effect, UiRequest},
    screen::{cache::LiveRowCache, frame::frame},
    state::{Chat, Geometry},
};
use crate::{output::look::Look, terminal::inline::LiveArea};

struct Test {
    chat: Chat,
    /// The last request, whose answer is due.
    asked: Value,
    size: (usize, usize),
    effects: Vec<Effect>,
    requests: Vec<UiRequest>,
}

impl Test {
    fn starting(goal: Goal) -> Self {
        Self::preferring(goal, Preferences::default())
    }

    fn preferring(goal: Goal, preferences: Preferences) -> Self {
        let connection =
            Connection::new("mock", true, "/shop".to_owned(), goal).preferring(preferences);
        let chat = Chat::start(connection, Composer::new(vec!["earlier".to_owned()]));
        Self { chat, asked: Value::Null, size: (80, 24), effects: Vec::new(), requests: Vec::new() }
    }

    /// All effects so far, but for the messages that [`sent`](Self::sent) has returned.
    fn effects(&mut self) -> &mut Vec<Effect> {
        for effect in self.chat.take_effects() {
            match effect {
                Effect::ReadLog(id) => self.chat.found_log(&id, LogLookup::Missing),
                effect => self.effects.push(effect),
            }
        }
        self.effects.extend(self.chat.take_effects());
        &mut self.effects
    }

    /// All requests so far.
    fn requests(&mut self) -> &[UiRequest] {
        self.requests.extend(self.chat.take_requests());
        &self.requests
    }

    /// `session` is the answer to `session/new`, but for the id.
    fn ready(mut session: Value) -> Self {
        let mut test = Self::starting(Goal::New);
        test.reply("initialize", json!({"protocolVersion": 1}));
        session["sessionId"] = json!("s");
        test.reply("session/new", session);
        test
    }

    /// In a turn with an agent that answers `initialize` in this way.
    fn working_with(greeting: Value) -> Self {
        let mut test = Self::starting(Goal::New);
        test.reply("initialize", greeting);
        test.reply("session/new", json!({"sessionId": "s"}));
        test.press("Go\r");
        test.expect("session/prompt");
        test
    }

    fn working() -> Self {
        Self::working_with(json!({"protocolVersion": 1}))
    }

    fn receive(&mut self, message: Value) {
        self.receive_line(&message.to_string());
    }

    fn receive_line(&mut self, line: &str) {
        self.chat.receive(Record::detached(line, 1));
        if !self.chat.questions().is_shown() {
            self.draw();
        }
    }

    /// What the loop tells the chat after a frame.
    fn draw(&mut self) {
        self.chat.set_geometry(self.frame(self.size).1);
        self.chat.show_question(self.chat.context().now());
    }

    fn update(&mut self, update: Value) {
        self.receive(
            json!({"method": "session/update", "params": {"sessionId": "s", "update": update}}),
        );
    }

    /// The messages to the agent since the last call.
    fn sent(&mut self) -> Vec<Value> {
        let sent = self.effects().extract_if(.., |effect| matches!(effect, Effect::Send(_)));
        sent.filter_map(|effect| {
            if let Effect::Send(line) = effect { serde_json::from_str(&line).ok() } else { None }
        })
        .collect()
    }

    /// The parameters of the one message that has been sent.
    #[track_caller]
    fn expect(&mut self, method: &str) -> Value {
        let sent = self.sent();
        assert!(sent.len() == 1 && sent[0]["method"] == method, "{sent:?}");
        if !sent[0]["id"].is_null() {
            self.asked = sent[0]["id"].clone();
        }
        sent[0]["params"].clone()
    }

    fn answer(&mut self, result: Value) {
        self.receive(json!({"id": self.asked, "result": result}));
    }

    #[track_caller]
    fn reply(&mut self, method: &str, result: Value) -> Value {
        let params = self.expect(method);
        self.answer(result);
        params
    }

    /// Arrows are `↑` and `↓`, PgDn is `⇟`, Shift+Tab is `⇤`, and other keys are as a terminal sends them.
    fn press(&mut self, keys: &str) {
        for key in keys.chars() {
            let (code, modifiers) = match key {
                '\r' => (KeyCode::Enter, KeyModifiers::NONE),
                '\t' => (KeyCode::Tab, KeyModifiers::NONE),
                '\x1b' => (KeyCode::Esc, KeyModifiers::NONE),
                '↑' => (KeyCode::Up, KeyModifiers::NONE),
                '↓' => (KeyCode::Down, KeyModifiers::NONE),
                '⇟' => (KeyCode::PageDown, KeyModifiers::NONE),
                '\x7f' => (KeyCode::Backspace, KeyModifiers::NONE),
                '⇤' => (KeyCode::BackTab, KeyModifiers::SHIFT),
                '\x01'..='\x1a' => {
                    (KeyCode::Char((key as u8 + b'`') as char), KeyModifiers::CONTROL)
                }
                letter => (KeyCode::Char(letter), KeyModifiers::NONE),
            };
            self.chat.input(&Event::Key(KeyEvent::new(code, modifiers)));
            self.draw();
        }
    }

    fn wait(&mut self, milliseconds: u64) {
        self.chat.set_time(self.chat.context().now() + Duration::from_millis(milliseconds));
        self.chat.tick();
        self.draw();
    }

    fn frame(&self, size: (usize, usize)) -> (LiveArea, Geometry) {
        let look = Look { layout: Layout::new(size.0).syntax(false), color: true, ascii: false };
        frame(&self.chat, &look, &look.layout, size, &mut LiveRowCache::default())
    }

    /// What has settled, and the live area.
    #[track_caller]
    fn shows(&self, text: &str) {
        let blocks = self.chat.transcript().clone().take_settled();
        let settled = blocks.iter().flat_map(|block| Layout::new(80).syntax(false).block(block));
        let screen: String =
            settled.chain(self.frame(self.size).0.rows).map(|row| format!("{row}\n")).collect();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
    }

    /// The agent asks, as request `id`, whether it may run a command.
    fn ask(&mut self, id: i64, command: &str) {
        let options = json!([
            {"optionId": "forever", "name": "Always", "kind": "allow_always"},
            {"optionId": "never", "name": "Never", "kind": "reject_always"},
            {"optionId": "no", "name": "Reject", "kind": "reject_once"},
            {"optionId": "once", "name": "Allow", "kind": "allow_once"},
        ]);
        let call =
            json!({"toolCallId": command, "kind": "execute", "rawInput": {"command": command}});
        let params = json!({"sessionId": "s", "toolCall": call, "options": options});
        self.receive(json!({"id": id, "method": "session/request_permission", "params": params}));
    }
}

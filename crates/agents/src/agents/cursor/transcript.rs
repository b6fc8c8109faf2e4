//! Cursor's saved transcript. It has no results, ids, times or directory.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use toolfold_core::{Call, Event, Status};

use super::{Cursor, saved};
use crate::{
    decode::{
        context::Context,
        errors,
        format::{Decoder, Evidence, Format},
        markup,
        tool::{Tool, arguments::Arguments, shape::Shape},
        user::User,
        user_message,
    },
    json::{Json, Members, Object, wire},
};

pub const FORMAT: Format = Format {
    name: "Cursor's transcript",
    recognise,
    decoder: || Box::new(CursorTranscript::default()),
};

/// What stands in place of a thought.
const REDACTED: &str = "[REDACTED]";

fn recognise(record: &Members) -> Evidence {
    Evidence::Likely.when(match &*record.get("type").text() {
        "" => record.has("role") && record.get("message").parse::<Members>().has("content"),
        kind => kind == "turn_ended" && record.has("status"),
    })
}

wire! {
    struct CursorLine {
        #[serde(rename = "type")]
        kind: Json<'a>,
        role: Json<'a>,
        message: Object<CursorMessage<'a>>,
        status: Json<'a>,
        error: Json<'a>,
    }

    pub struct CursorMessage {
        pub content: Json<'a>,
    }

    struct CursorBlock {
        #[serde(rename = "type")]
        kind: Json<'a>,
        text: Json<'a>,
        name: Json<'a>,
        input: Json<'a>,
    }
}

#[derive(Default)]
struct CursorTranscript {
    user: User,
    /// How many there have been, which names each.
    responses: u64,
    calls: u64,
    /// The subagents' logs that a call has taken.
    claimed: Vec<PathBuf>,
}

impl Decoder for CursorTranscript {
    fn record(&mut self, cx: &mut Context) -> serde_json::Result<()> {
        let line: CursorLine = cx.parse()?;
        if self.responses == 0 {
            find_directory(cx, saved::trusted_directory);
        }
        match &*line.kind.or(line.role).text() {
            "user" if line.role.exists() => {
                cx.events.extend(self.user.read(&Cursor, &markup::plain(line.message.content)));
            }
            "assistant" if line.role.exists() => self.response(line.message.content, cx),
            "turn_ended" => end_turn(&line, cx),
            other => cx.skip_unknown(other),
        }
        Ok(())
    }
}

impl CursorTranscript {
    fn response(&mut self, content: Json, cx: &mut Context) {
        self.responses += 1;
        cx.say(&[], without_thought(&content.text()));
        for block in content.list::<CursorBlock>() {
            match &*block.kind.text() {
                "text" => cx.say(&[], without_thought(&block.text.text())),
                "tool_use" => self.call(&block, cx),
                other => cx.skip_unknown(other),
            }
        }
    }

    fn call(&mut self, block: &CursorBlock, cx: &mut Context) {
        self.calls += 1;
        let (id, arguments) = (format!("call-{}", self.calls), Arguments::of(&Cursor, block.input));
        if let Some(file) = arguments.path() {
            find_directory(cx, |project| saved::directory_above(&file, project).map(PathBuf::from));
        }
        let mut tool = Tool::of(&Cursor, &block.name.text());
        let call = Call::new(&id).response(&self.responses.to_string());
        let call = tool.describe(call, block.input, cx);
        if tool.shape == Shape::Agent {
            cx.emit(call);
            self.attach_subagent(&id, &arguments.members.get("prompt").text(), cx);
            cx.emit(Call::new(id).status(Status::Unknown));
        } else {
            cx.emit(call.status(Status::Unknown));
        }
    }

    /// No id joins a subagent's log to its call, but its first message is the call's prompt.
    fn attach_subagent(&mut self, call: &str, prompt: &str, cx: &mut Context) {
        let Some(logs) = cx.logs else { return };
        let entries = fs::read_dir(logs.log().with_file_name(saved::SUBAGENTS));
        let mut files: Vec<_> =
            entries.into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        files.sort();
        let is_own = |file: &PathBuf| {
            !self.claimed.contains(file) && first_query(file).is_some_and(|it| it == prompt.trim())
        };
        let log = files.into_iter().find(is_own);
        self.claimed.extend(log.clone());
        cx.attach_log(call, log);
    }
}

fn first_query(log: &Path) -> Option<String> {
    // Opening a named pipe would wait for ever.
    if !log.is_file() {
        return None;
    }
    let first = BufReader::new(File::open(log).ok()?).lines().next()?.ok()?;
    let text = markup::plain(Json::new(&first).parse::<CursorLine>().message.content);
    Some(markup::inside(&text, "user_query").unwrap_or(&text).trim().to_owned())
}

/// Until the directory is known, asks `find` for it with the folder of the transcript's project.
fn find_directory(cx: &mut Context, find: impl FnOnce(&Path) -> Option<PathBuf>) {
    if cx.setting.directory.is_empty()
        && let Some(directory) = cx.logs.and_then(|logs| find(saved::project_of(logs.log())?))
    {
        cx.set_directory(&directory.to_string_lossy());
    }
}

fn without_thought(prose: &str) -> &str {
    match prose.trim_end().strip_suffix(REDACTED) {
        Some(before) if before.is_empty() || before.ends_with('\n') => before,
        _ => prose,
    }
}

fn end_turn(line: &CursorLine, cx: &mut Context) {
    if line.status.is("aborted") || line.error.is("User aborted request") {
        return cx.events.extend(user_message::interruption());
    }
    if !line.status.is("success") {
        cx.emit(errors::message(line.error).map_or_else(errors::turn_failed, Event::Error));
    }
    cx.emit(Event::EndOfTurn);
}

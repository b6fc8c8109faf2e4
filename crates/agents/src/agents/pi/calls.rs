//! Pairs pi's calls with their results.

use toolfold_core::{
    Call, Event, Status,
    internal::{CallDetails, Recent, UNKNOWN_START},
};

use super::{Pi, diff};
use crate::{
    decode::{
        context::Context,
        markup,
        tool::{Tool, arguments::Arguments, shape::Shape},
        usage,
    },
    json::{Json, Members, wire},
};

wire! {
    /// The calls that a script has made. Their results are not recorded, only their errors.
    struct NestedCalls {
        calls: Json<'a>,
        complete: Json<'a>,
    }

    #[serde(rename_all = "camelCase")]
    struct NestedCall {
        id: Json<'a>,
        name: Json<'a>,
        /// Left out if they are large.
        arguments: Json<'a>,
        status: Json<'a>,
        error: Json<'a>,
        duration_ms: Json<'a>,
    }
}

/// A result, which the log and the stream spell differently.
pub struct Ended<'a> {
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub content: Json<'a>,
    pub details: Json<'a>,
    pub is_error: Json<'a>,
    pub milliseconds: Json<'a>,
}

struct OpenPiCall {
    tool: Tool,
    /// For a read of a file from its first line, with no limit.
    asks_for_whole_file: bool,
    path: String,
}

#[derive(Default)]
pub struct PiCalls {
    open: Recent<Box<OpenPiCall>>,
    /// The stream sends a result up to five times.
    ended: Recent<()>,
    /// A write does not say whether its file existed. These did.
    files: Recent<()>,
}

impl PiCalls {
    pub fn is_open(&self, id: Json) -> bool {
        self.open.contains(id.raw())
    }

    /// `call` with all that its name and arguments tell.
    pub fn begin(
        &mut self,
        call: Call,
        id: Json,
        name: Json,
        arguments: Json,
        cx: &Context,
    ) -> Call {
        let mut tool = Tool::of(&Pi, &name.text());
        let mut call = tool.describe(call, arguments, cx);
        let (mut path, mut asks_for_whole_file) = (tool.file.clone(), false);
        match tool.shape {
            Shape::Read => {
                let members: Members = arguments.parse();
                path = Arguments::of(&Pi, arguments).path().unwrap_or_default().into_owned();
                asks_for_whole_file = !members.has("offset") && !members.has("limit");
            }
            Shape::List if Arguments::of(&Pi, arguments).path().is_none() => {
                call = call.target(".")
            }
            _ => {}
        }
        let inside = path.strip_prefix(&cx.setting.directory).unwrap_or(&path);
        let path = inside.trim_start_matches("./").trim_start_matches('/').to_owned();
        self.ended.remove(id.raw());
        self.open.insert(id.raw(), Box::new(OpenPiCall { tool, asks_for_whole_file, path }));
        call
    }

    /// Draws the calls within a script, unless the stream has sent them as they ran.
    pub fn nested(&mut self, json: Json, response: &str, cx: &mut Context) {
        let NestedCalls { calls, complete } = json.parse();
        let mut has_news = false;
        for NestedCall { id, name, arguments, status, error, duration_ms } in calls.list() {
            if self.ended.remove(id.raw()).is_some() || self.open.remove(id.raw()).is_some() {
                continue;
            }
            has_news = true;
            let call = self.begin(Call::new(id.text()).response(response), id, name, arguments, cx);
            cx.emit(if arguments.exists() {
                call
            } else {
                call.subject("(its arguments are not in the log)")
            });
            if status.is("unfinished") {
                self.open.remove(id.raw());
                cx.emit(Call::new(id.text()).status(Status::Unfinished));
                continue;
            }
            let is_error = Json::new(if status.is("ok") { "false" } else { "true" });
            let (content, details, milliseconds) = (error, Json::default(), duration_ms);
            self.end(&Ended { id, name, content, details, is_error, milliseconds }, cx);
            // Some models number their calls afresh in every response.
            self.ended.remove(id.raw());
        }
        if has_news && complete.raw() == "false" {
            let notice = "The log holds the calls of this script only in part";
            cx.events.extend([Event::Notice(notice.to_owned()), Event::Skipped]);
        }
    }

    pub fn end(&mut self, result: &Ended, cx: &mut Context) {
        if !self.ended.insert(result.id.raw(), ()) {
            return;
        }
        let mut call = Call::new(result.id.text());
        let open = self.open.remove(result.id.raw()).unwrap_or_else(|| {
            let tool = Tool::of(&Pi, &result.name.text());
            call = tool.named(call.clone()).subject(UNKNOWN_START);
            Box::new(OpenPiCall { tool, asks_for_whole_file: false, path: String::new() })
        });
        let status = if result.is_error.is_true() { Status::Failed } else { Status::Succeeded };
        let mut outcome = open.tool.read_result(result.content, status, cx);
        if outcome.is(Status::Succeeded) && !open.path.is_empty() {
            let is_known = !self.files.insert(&open.path, ());
            match open.tool.shape {
                Shape::Edit => {
                    outcome.diffs.extend(diff::of_edit(result.details, &open.tool.file, cx))
                }
                Shape::Write if is_known => outcome.overwrote = true,
                Shape::Write => call = call.may_create(),
                Shape::Read if open.asks_for_whole_file && result.details.is_empty() => {
                    let is_text = result.content.exists()
                        && !result.content.raw().contains("\"Read image file [");
                    if is_text {
                        call = call.whole_file(cx.body(result.content, markup::plain));
                    }
                }
                _ => {}
            }
        }
        if let Some(duration) = usage::milliseconds(result.milliseconds) {
            call = call.duration(duration);
        }
        cx.emit(open.tool.end(call, outcome));
    }
}

//! Pairs Kimi Code's calls with their results.

use toolfold_core::{
    Call, Status,
    internal::{CallDetails, Recent},
};

use super::{
    Kimi,
    edits::{KimiChange, KimiEdits, appending},
    history::FileCopy,
    wording,
};
use crate::{
    decode::{
        context::Context,
        tool::{Tool, shape::Shape},
    },
    json::Json,
};

/// What says whether a call has failed.
#[derive(Clone, Copy)]
pub enum FailureMark<'a> {
    IsError(Json<'a>),
    Wording,
}

struct OpenKimiCall {
    tool: Tool,
    /// As JSON, for a call that works on a file.
    arguments: String,
}

#[derive(Default)]
pub struct KimiCalls {
    open: Recent<Box<OpenKimiCall>>,
    edits: KimiEdits,
}

impl KimiCalls {
    pub fn take_copy(&mut self, copy: FileCopy, cx: &Context) {
        self.edits.take_copy(copy, &cx.setting.directory);
    }

    pub fn begin(&mut self, call: Call, id: Json, name: &str, arguments: Json, cx: &mut Context) {
        let appended = if name == "Write" { appending(arguments) } else { None };
        let (name, arguments) =
            appended.as_deref().map_or((name, arguments), |edit| ("Edit", Json::new(edit)));
        let mut tool = Tool::of(&Kimi, name);
        let call = tool.describe(call, arguments, cx);
        cx.emit(call.status(Status::Running));
        let is_on_file = matches!(tool.shape, Shape::Read | Shape::Edit | Shape::Write);
        let arguments = if is_on_file { arguments.raw() } else { "" }.to_owned();
        self.open.insert(id.raw(), Box::new(OpenKimiCall { tool, arguments }));
    }

    pub fn end(&mut self, id: Json, result: Json, mark: FailureMark, cx: &mut Context) {
        let mut call = Call::new(id.text());
        let open = self.open.remove(id.raw()).unwrap_or_else(|| {
            let tool = Tool::of(&Kimi, "");
            call = tool.named(call.clone()).subject("(its start is not in the input)");
            Box::new(OpenKimiCall { tool, arguments: String::new() })
        });
        let (tool, arguments) = (&open.tool, Json::new(&open.arguments));
        let has_failed = match mark {
            FailureMark::IsError(is_error) => is_error.is_true(),
            FailureMark::Wording => wording::has_failed(tool.shape, result),
        };
        let status = if has_failed { Status::Failed } else { Status::Succeeded };
        let mut outcome = tool.read_result(result, status, cx);
        let result = (!has_failed).then_some(result);
        match self.edits.follow(tool.shape, arguments, result, &cx.setting.directory) {
            Some(KimiChange::Placed(diff)) => outcome.diffs.push(diff),
            Some(KimiChange::MayCreate) => call = call.may_create(),
            Some(KimiChange::Overwrote) => outcome.overwrote = true,
            None => {}
        }
        cx.emit(tool.end(call, outcome));
    }
}

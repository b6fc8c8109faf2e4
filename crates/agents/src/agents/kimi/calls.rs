//! Pairs Kimi Code's calls with their results, and places its edits in their files.

use toolfold_core::{
    Call, Diff, Status,
    internal::{CallDetails, Recent},
};

use super::{Kimi, history::FileCopy, wording};
use crate::{
    decode::{
        context::Context,
        known_files::{KnownFiles, file_key, replaced},
        markup,
        tool::{Tool, arguments::Arguments, outcome::Outcome, shape::Shape},
    },
    json::{Json, wire},
};

wire! {
    struct KimiChange {
        path: Json<'a>,
        old_string: Json<'a>,
        new_string: Json<'a>,
        content: Json<'a>,
        mode: Json<'a>,
    }
}

/// For a `Write` that appends, the arguments of an `Edit` that adds the same text.
pub fn appending(arguments: Json) -> Option<String> {
    let KimiChange { path, content, mode, .. } = arguments.parse();
    (mode.is("append") && path.exists() && content.exists()).then(|| {
        format!(r#"{{"path":{},"new_string":{},"mode":"append"}}"#, path.raw(), content.raw())
    })
}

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
    files: KnownFiles,
    /// Whether a file exists, where that is known.
    exists: Recent<bool>,
}

impl KimiCalls {
    pub fn take_copy(&mut self, copy: FileCopy, cx: &Context) {
        let key = file_key(&copy.path, &cx.setting.directory);
        self.exists.insert(key, copy.existed);
        match copy.text {
            Some(text) => self.files.keep_copy(key, text),
            None => drop(self.files.take(key)),
        }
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
        match tool.shape {
            // Nothing in a later edit would tell that these have changed its file.
            Shape::Shell => self.files.forget_seen(),
            Shape::Agent => (self.files, self.exists) = Default::default(),
            _ if !has_failed && let Some(path) = Arguments::of(&Kimi, arguments).path() => {
                let key = file_key(&path, &cx.setting.directory);
                let existed = self.exists.remove(key);
                self.exists.insert(key, true);
                if tool.shape != Shape::Read {
                    let diff = self.diff(key, &arguments.parse(), existed, result);
                    call = changed(call, tool.shape, diff, existed, &mut outcome);
                }
            }
            _ => {}
        }
        cx.emit(tool.end(call, outcome));
    }

    /// Between the whole texts, if the old one is known.
    fn diff(
        &mut self,
        key: &str,
        change: &KimiChange,
        existed: Option<bool>,
        result: Json,
    ) -> Option<Diff> {
        let before = self.files.take(key).or_else(|| (existed == Some(false)).then(String::new));
        let after = match &before {
            _ if change.content.exists() => change.content.text().into_owned(),
            Some(before) if change.mode.is("append") => before.clone() + &change.new_string.text(),
            Some(before) => {
                let times = markup::number(result.head().strip_prefix("Replaced ")?)?;
                let (old, new) = (change.old_string.text(), change.new_string.text());
                replaced(before, &old, &new, times.try_into().ok()?)?
            }
            None => return None,
        };
        let Some(before) = before else {
            self.files.see(key, after);
            return None;
        };
        let diff = self.files.change(key, &change.path.text(), before, after);
        Some(if existed == Some(false) { diff.created() } else { diff })
    }
}

/// A write does not say whether it has replaced a file.
fn changed(
    call: Call,
    shape: Shape,
    diff: Option<Diff>,
    existed: Option<bool>,
    outcome: &mut Outcome,
) -> Call {
    match (diff, existed) {
        (Some(diff), _) => outcome.diffs.push(diff),
        (None, None) if shape == Shape::Write => return call.may_create(),
        (None, _) => outcome.overwrote = shape == Shape::Write,
    }
    call
}

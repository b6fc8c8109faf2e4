//! Pairs Cline's calls with their results. Each part of a batch is drawn as a call of its own,
//! since one can fail beside others that succeed.

use toolfold_core::{Call, Status, internal::Recent};

use super::{
    Cline,
    edits::{self, ClineEdits},
    results::{self, ResultEntry},
};
use crate::{
    decode::{
        context::Context,
        tool::{Tool, outcome::Outcome, shape::Shape},
    },
    json::{Json, Members},
};

/// A call, and the subagents within which it lies.
pub struct Batch<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub path: &'a [String],
}

impl Batch<'_> {
    /// The id under which a part is drawn.
    pub fn part(&self, at: usize) -> Call {
        Call::new(if at == 0 { self.id.to_owned() } else { format!("{}+{at}", self.id) })
    }
}

struct OpenBatch {
    name: String,
    arguments: String,
    parts: Vec<Tool>,
}

#[derive(Default)]
pub struct ClineCalls {
    open: Recent<OpenBatch>,
    edits: ClineEdits,
}

impl ClineCalls {
    pub fn begin(&mut self, batch: &Batch, response: &str, arguments: Json, cx: &mut Context) {
        let mut parts = Vec::new();
        for (at, (mut tool, own)) in split(batch.name, arguments).into_iter().enumerate() {
            let call = tool.describe(batch.part(at).response(response), Json::new(&own), cx);
            cx.emit_in(batch.path, call.status(Status::Running));
            parts.push(tool);
        }
        let (name, arguments) = (batch.name.to_owned(), arguments.raw().to_owned());
        self.open.insert((batch.path, batch.id), OpenBatch { name, arguments, parts });
    }

    /// As JSON, if the call is open.
    pub fn arguments(&self, batch: &Batch) -> Json<'_> {
        Json::new(self.open.get((batch.path, batch.id)).map_or("", |open| &open.arguments))
    }

    pub fn end(
        &mut self,
        batch: &Batch,
        entries: &[ResultEntry],
        status: Status,
        cx: &mut Context,
    ) {
        let open = self.open.remove((batch.path, batch.id)).unwrap_or_else(|| {
            let tool = Tool::of(&Cline, batch.name);
            let call = tool.named(batch.part(0)).subject("(its start is not in the input)");
            cx.emit_in(batch.path, call);
            OpenBatch { name: String::new(), arguments: String::new(), parts: vec![tool] }
        });
        self.edits.directory.clone_from(&cx.setting.directory);
        let mut diffs = match status {
            Status::Succeeded => self.edits.follow(&open.name, Json::new(&open.arguments), entries),
            _ => Vec::new(),
        };
        for (at, tool) in open.parts.iter().enumerate() {
            // One error stands for all the parts of a batch that has not run.
            let own = if entries.len() == open.parts.len() { &entries[at..=at] } else { entries };
            let mut outcome = Outcome { diffs: std::mem::take(&mut diffs), ..Outcome::of(status) };
            results::read(&mut outcome, own, tool.shape, cx);
            cx.emit_in(batch.path, tool.end(batch.part(at), outcome));
        }
    }
}

/// The tool and the arguments of each part.
pub fn split(name: &str, arguments: Json) -> Vec<(Tool, String)> {
    let tool = Tool::of(&Cline, name);
    let (list, single) = match tool.shape {
        Shape::Shell => ("commands", "command"),
        Shape::Read => ("files", "path"),
        Shape::Search => ("queries", "pattern"),
        _ if name == "fetch_web_content" => ("requests", "url"),
        _ => {
            let whole = || (tool, arguments.raw().to_owned());
            return vec![edits::as_write(name, arguments).unwrap_or_else(whole)];
        }
    };
    let list = arguments.parse::<Members>().get(list).or(arguments);
    let items = if list.is_array() && !list.is_empty() { list.items() } else { vec![list] };
    let own = |item: Json| {
        let given: Members = item.parse();
        let words = given.get("args").items();
        if item.is_string() {
            format!(r#"{{"{single}":{}}}"#, item.raw())
        } else if given.has("command") && !words.is_empty() {
            let words: Vec<_> = words.into_iter().map(Json::raw).collect();
            format!(r#"{{"command":[{},{}]}}"#, given.get("command").raw(), words.join(","))
        } else {
            item.raw().to_owned()
        }
    };
    items.into_iter().map(|item| (tool.clone(), own(item))).collect()
}

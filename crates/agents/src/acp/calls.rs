//! Merges the sparse updates of ACP calls. Any of them may be the first to mention its call.

use base64::{Engine, prelude::BASE64_STANDARD};
use toolfold_core::{
    Call, Category, Status,
    internal::{CallDetails, MOST_SUBAGENT_DEPTH, Recent},
};

use super::{
    background::BackgroundCalls,
    call_update::{CallUpdate, Naming, TerminalText},
    content::{self, Quality},
    naming::{self, Dialect},
    tracked::{CallPhase, CallRole, Occasion, OutputSource, Tracked},
    wire::{Terminal, Update},
};
use crate::{
    decode::{
        context::Context,
        errors, markup,
        tool::{Tool, arguments::Arguments, patch, shape::Shape},
        user_message,
    },
    input::TextStream,
    json::Json,
};

#[derive(Default)]
pub(super) struct Calls {
    pub background: BackgroundCalls,
    tracked: Recent<Box<Tracked>>,
    /// The call that shows each terminal.
    owners: Recent<String>,
    compactions: Recent<()>,
    /// The ids that are drawn, since an id is unique only within its session, if that.
    drawn: Recent<()>,
    count: u64,
}

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// A new call that the agent knows nothing of.
    pub fn made_up(&mut self) -> Call {
        self.count += 1;
        Call::new(format!("#{}", self.count))
    }

    pub fn has(&self, session: &str, id: &str) -> bool {
        self.tracked.contains((session, id))
    }

    fn drawn_id(&self, session: &str, id: &str) -> String {
        self.tracked.get((session, id)).map_or_else(|| id.to_owned(), |call| call.id.clone())
    }

    /// The ids under which a call and the subagents around it are drawn, outermost first.
    pub fn path_into(&self, session: &str, id: &str) -> Vec<String> {
        let above = self.tracked.get((session, id)).into_iter().flat_map(|call| &call.path);
        above.take(MOST_SUBAGENT_DEPTH).cloned().chain([self.drawn_id(session, id)]).collect()
    }

    /// The user has answered the request for permission.
    pub fn answered(&mut self, session: &str, id: &str, status: Status, cx: &mut Context) {
        if let Some(call) = self.tracked.get_mut((session, id))
            && call.phase == CallPhase::Asking
        {
            call.phase =
                if status == Status::Running { CallPhase::Open } else { CallPhase::Refused };
            let mut update = call.update().status(status);
            // A request that names no call gets no result, so the approval is all there is of it.
            if id.is_empty() && status == Status::Running {
                call.phase = CallPhase::Ended;
                update =
                    update.name("Approved").category(Category::Other).status(Status::Succeeded);
            }
            cx.emit_in(&call.path, update);
        }
    }

    pub fn compaction(&mut self, id: &str, update: &Update, path: &[String], cx: &mut Context) {
        match &*update.status.text() {
            "completed" if self.compactions.insert(id, ()) => {
                cx.emit_in(path, user_message::compacted())
            }
            "failed" if self.compactions.insert(id, ()) => {
                cx.emit_in(path, user_message::compaction_failed(errors::message(update.error)))
            }
            _ => {}
        }
    }

    /// The id of the call that shows one of version 2's terminals, and the text in an update of it.
    pub fn terminal(
        &mut self,
        session: &str,
        update: &Update,
    ) -> Option<(String, Option<TerminalText<'static>>)> {
        let terminal = update.terminal_id.text();
        let id = self.owners.get((session, &*terminal)).map_or(&*terminal, String::as_str);
        let tracked = self.tracked.get_mut((session, id))?;
        let decoded = |data: Json| BASE64_STANDARD.decode(&*data.string()?).ok();
        let text = match decoded(update.output.parse::<Terminal>().data) {
            Some(whole) => Some(TerminalText::Whole(TextStream::default().push(&whole).into())),
            None => decoded(update.data).map(|more| {
                TerminalText::More(tracked.terminal.get_or_insert_default().push(&more).into())
            }),
        };
        Some((id.to_owned(), text))
    }

    /// Version 2 can add to a call's content, one item at a time.
    pub fn more_content(&mut self, session: &str, update: &CallUpdate, cx: &mut Context) {
        let Some(tracked) = self.tracked.get_mut((session, &*update.sent.tool_call_id.text()))
        else {
            return;
        };
        let mut call = tracked.update();
        let (changes, _) = content::changes(tracked.tool.agent, update, cx);
        if !changes.is_empty() {
            tracked.added_diffs.extend(changes.into_iter().map(|change| change.diff));
            call = tracked.added_diffs.iter().cloned().fold(call, Call::diff);
        }
        let text = markup::plain(update.sent.content);
        if !text.is_empty() {
            tracked.output = tracked.output.max(OutputSource::Content);
            call = call.more_output(text);
        }
        cx.emit_in(&tracked.path, call);
    }

    /// The shape of the call that this mention continues. An id that begins again after its end is
    /// another call.
    pub fn known_shape(&self, session: &str, sent: &Update, occasion: Occasion) -> Option<Shape> {
        let tracked = self.tracked.get((session, &*sent.tool_call_id.text()))?;
        let asks = occasion == Occasion::Permission;
        let begins = matches!(occasion, Occasion::Announcement | Occasion::Permission)
            && matches!(&*sent.status.text(), "" | "pending" | "in_progress");
        let is_same = match tracked.phase {
            CallPhase::Ended => !begins && !asks,
            CallPhase::Refused => !asks,
            CallPhase::Open | CallPhase::Asking => true,
        };
        is_same.then_some(tracked.tool.shape)
    }

    /// `path` holds the subagents within which a new call lies.
    pub fn mention(
        &mut self,
        session: &str,
        update: &CallUpdate,
        path: Vec<String>,
        dialect: &Dialect,
        cx: &mut Context,
    ) {
        let (sent, id) = (update.sent, update.sent.tool_call_id.text());
        let mut tracked = match self.tracked.remove((session, &*id)) {
            Some(earlier) if !update.is_first() => earlier,
            _ => {
                self.count += 1;
                let is_free = self.drawn.insert(&*id, ());
                let id = if is_free { id.to_string() } else { format!("{id}#{}", self.count) };
                let tool = Tool::new(dialect.agent, "", Shape::Other);
                Box::new(Tracked::new(id, path, update.role, tool))
            }
        };
        // What a request says is what is approved, whatever was said before.
        let asks = update.occasion == Occasion::Permission;
        if asks && !(sent.raw_input.is_empty() && sent.content.is_empty()) {
            tracked.diff = Quality::None;
        }
        if let Some((other, status)) = &update.ends_other {
            cx.emit_in(&tracked.path, Call::new(self.drawn_id(session, other)).status(*status));
        }
        match tracked.role {
            CallRole::Compaction => self.compaction(&tracked.id, sent, &tracked.path, cx),
            CallRole::Hidden => {}
            CallRole::Call => {
                let terminals = update.items.iter().filter_map(|item| item.terminal_id.string());
                for terminal in terminals.filter(|terminal| *terminal != id) {
                    self.owners.insert((session, &*terminal), id.to_string());
                }
                let is_retitled = tracked.is_named_by_title && sent.title.is_string();
                let named = naming::tool(dialect, update, update.is_first() || is_retitled);
                // Separate updates, since each may bring diffs that replace those before.
                let mut described = describe(&mut tracked, named, update, cx);
                if update.awaits_end {
                    // Before the status, with which its row may settle.
                    described = described.awaits_end();
                }
                let changed = changes(&mut tracked, update, cx);
                let progressed = update.progress(&mut tracked, cx);
                for call in [Some(described), changed, Some(progressed)].into_iter().flatten() {
                    cx.emit_in(&tracked.path, call);
                }
                self.background.follow(&id, &tracked, update, cx);
            }
        }
        self.tracked.insert((session, &*id), tracked);
    }
}

/// The call's name, subject and targets, as far as this update has news of them.
fn describe(tracked: &mut Tracked, named: Option<Tool>, update: &CallUpdate, cx: &Context) -> Call {
    let (mut call, arguments) = (tracked.update(), Json::new(&update.arguments));
    let is_unnamed = matches!(update.naming, Naming::Unsaid);
    // A replay can name a wrapper again, after its arguments have named the tool inside.
    // A `kind` alone is as vague: it makes an edit of a write.
    let is_by_kind = is_unnamed && arguments.is_empty() && tracked.tool.shape != Shape::Other;
    let is_news = |tool: &Tool| {
        let is_vaguer = tool.shape == Shape::Wrapper || is_by_kind;
        tool.name != tracked.tool.name && !(tracked.has_arguments && is_vaguer)
    };
    if let Some(tool) = named.filter(is_news) {
        let file = std::mem::take(&mut tracked.tool.file);
        tracked.is_named_by_title = is_unnamed
            && tool.shape == Shape::Other
            && markup::one_line(&update.title) == tool.name;
        tracked.tool = tool;
        (tracked.tool.file, tracked.tool.may_be_fenced) = (file, true);
        call = tracked.tool.named(call);
    }
    if !arguments.is_empty() && tracked.diff < Quality::Excerpt {
        tracked.has_arguments = tracked.has_arguments
            || Arguments::of(tracked.tool.agent, arguments).name_subject_of(tracked.tool.shape);
        call = tracked.tool.describe(call, arguments, cx);
    }
    if tracked.has_arguments {
        call
    } else {
        naming::describe(&tracked.tool, call, update, cx.setting)
    }
}

/// An update with the diffs in the content, if they are at least as good as those that are known.
fn changes(tracked: &mut Tracked, update: &CallUpdate, cx: &Context) -> Option<Call> {
    let (changes, quality) = content::changes(tracked.tool.agent, update, cx);
    if quality < tracked.diff {
        return None;
    }
    tracked.tool.file.clone_from(&changes.first()?.path);
    tracked.diff = quality;
    // Of a tool that makes every kind of change, only the diffs tell a write from an edit.
    Some(if tracked.tool.shape == Shape::Patch {
        patch::changing(tracked.update(), changes)
    } else {
        changes.into_iter().map(|change| change.diff).fold(tracked.update(), Call::diff)
    })
}

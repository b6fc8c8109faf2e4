//! Merges the sparse updates of ACP calls. Any of them may be the first to mention its call.

use toolfold_core::{
    Call, Category, Status,
    internal::{MOST_SUBAGENT_DEPTH, Recent},
};

use super::{
    content::{self, Content, Quality},
    naming::{self, Dialect},
    progress::Progress,
    quirks::{Extras, Naming, StandsFor},
    tracked::{Occasion, Phase, Role, Source, Tracked, Turn},
    wire::{Terminal, Update},
};
use crate::{
    decode::{
        context::Context,
        errors, markup,
        tool::{Tool, arguments::Arguments, outcome::Outcome, patch, shape::Shape},
        user_message,
    },
    input::TextStream,
    json::{Json, Members},
    shell::Reading,
};

/// One mention of a call.
pub(super) struct Mention<'a> {
    pub session: &'a str,
    pub update: &'a Update<'a>,
    pub occasion: Occasion,
    pub turn: Turn,
    /// The subagents within which it lies.
    pub path: Vec<String>,
}

/// News of one of version 2's terminals.
pub(super) struct TerminalNews<'a> {
    pub whole: Option<Vec<u8>>,
    pub more: Option<Vec<u8>>,
    pub exit: &'a Terminal<'a>,
}

#[derive(Default)]
pub(super) struct Calls {
    tracked: Recent<Box<Tracked>>,
    /// The call that shows each terminal, and the call that started each subagent's thread.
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
            && call.phase == Phase::Asking
        {
            call.phase = if status == Status::Running { Phase::Open } else { Phase::Refused };
            let mut update = call.update().status(status);
            // A request that names no call gets no result, so the approval is all there is of it.
            if id.is_empty() && status == Status::Running {
                call.phase = Phase::Ended;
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

    pub fn terminal(
        &mut self,
        session: &str,
        terminal: &str,
        news: TerminalNews,
        dialect: &Dialect,
        cx: &mut Context,
    ) {
        let id = self.owners.get((session, terminal)).map_or(terminal, String::as_str);
        let Some(tracked) = self.tracked.get_mut((session, id)) else { return };
        let mut call = tracked.update();
        if let Some(whole) = news.whole {
            call =
                tracked.with_terminal(call, &TextStream::default().push(&whole), &*dialect.quirks);
        }
        if let Some(more) = news.more {
            let text = tracked.terminal.get_or_insert_default().push(&more);
            call = tracked.with_more(call, text);
        }
        if tracked.note_exit(news.exit) && tracked.phase == Phase::Ended {
            call = tracked.end(call, Outcome::of(Status::Succeeded));
        }
        cx.emit_in(&tracked.path, call);
    }

    /// Version 2 can add to a call's content, one item at a time.
    pub fn more_content(
        &mut self,
        session: &str,
        update: &Update,
        dialect: &Dialect,
        cx: &mut Context,
    ) {
        let Some(tracked) = self.tracked.get_mut((session, &*update.tool_call_id.text())) else {
            return;
        };
        let mut call = tracked.update();
        let (changes, _) = content::changes(&*dialect.quirks, &update.content.list(), update, cx);
        if !changes.is_empty() {
            tracked.added_diffs.extend(changes.into_iter().map(|change| change.diff));
            call = tracked.added_diffs.iter().cloned().fold(call, Call::diff);
        }
        let text = markup::plain(update.content);
        if !text.is_empty() {
            tracked.output = tracked.output.max(Source::Content);
            call = call.more_output(text);
        }
        cx.emit_in(&tracked.path, call);
    }

    pub fn mention(&mut self, mention: Mention, dialect: &Dialect, cx: &mut Context) {
        let Mention { session, update, occasion, .. } = mention;
        let id = update.tool_call_id.text();
        let asks = occasion == Occasion::Permission;
        let begins = occasion != Occasion::Update
            && matches!(&*update.status.text(), "" | "pending" | "in_progress");
        // An id that begins again after its end is another call.
        let is_same = |tracked: &Tracked| match tracked.phase {
            Phase::Ended => !begins && !asks,
            Phase::Refused => !asks,
            Phase::Open | Phase::Asking => true,
        };
        let earlier = self.tracked.remove((session, &*id)).filter(|tracked| is_same(tracked));
        let is_first = earlier.is_none();
        let spelled = arguments_in_content(update, dialect);
        let mut extras = dialect.quirks.extras(update, is_first);
        if let Some(arguments) = &spelled {
            extras.arguments = extras.arguments.or(Json::new(arguments));
            extras.is_progress_note = true;
        }
        let mut tracked = earlier.unwrap_or_else(|| self.track(&mention, &extras, dialect, cx));
        // What a request says is what is approved, whatever was said before.
        if asks && !(update.raw_input.is_empty() && update.content.is_empty()) {
            tracked.diff = Quality::None;
        }
        match tracked.role {
            Role::Compaction => self.compaction(&tracked.id, update, &tracked.path, cx),
            Role::Hidden => {}
            Role::Spawn => {
                let status = match &*update.status.text() {
                    "completed" => Status::Background,
                    "failed" => Status::Failed,
                    _ => Status::Running,
                };
                cx.emit_in(&tracked.path, tracked.update().status(status));
            }
            Role::Call => {
                let items = update.content.list::<Content>();
                let terminals = items.iter().filter_map(|item| item.terminal_id.string());
                for terminal in terminals.filter(|terminal| *terminal != id) {
                    self.owners.insert((session, &*terminal), id.to_string());
                }
                if let Some(other) = &extras.refuses {
                    let refused = Call::new(self.drawn_id(session, other));
                    cx.emit_in(&tracked.path, refused.status(Status::Rejected));
                }
                let is_retitled = tracked.is_named_by_title && update.title.is_string();
                let named = naming::tool(dialect, update, &extras, is_first || is_retitled);
                let quirks = &*dialect.quirks;
                let progress =
                    Progress { update, extras: &extras, quirks, occasion, turn: mention.turn };
                // Separate updates, since each may bring diffs that replace those before.
                let described = describe(&mut tracked, named, &progress, dialect, cx);
                let changed = changes(&mut tracked, &items, &progress, cx);
                let progressed = progress.read(&mut tracked, cx);
                for call in [Some(described), changed, Some(progressed)].into_iter().flatten() {
                    cx.emit_in(&tracked.path, call);
                }
            }
        }
        self.tracked.insert((session, &*id), tracked);
    }

    fn track(
        &mut self,
        mention: &Mention,
        extras: &Extras,
        dialect: &Dialect,
        cx: &mut Context,
    ) -> Box<Tracked> {
        let (session, update) = (mention.session, mention.update);
        let mut id = update.tool_call_id.text().into_owned();
        self.count += 1;
        if !self.drawn.insert(&id, ()) {
            id = format!("{id}#{}", self.count);
        }
        let tool = Tool::new(dialect.agent, "", Shape::Other);
        let mut tracked = Box::new(Tracked::new(id, mention.path.clone(), tool));
        match &extras.stands_for {
            // Without the capability for it, adapters report a compaction as a call.
            _ if update.kind.is("think") && update.title.is("Compact conversation") => {
                tracked.role = Role::Compaction;
            }
            StandsFor::Itself => {}
            StandsFor::SubagentStart { thread, name } => {
                self.owners.insert((session, &**thread), tracked.id.clone());
                tracked.role = Role::Spawn;
                cx.emit_in(&tracked.path, tracked.update().name("Agent").subject(name));
            }
            StandsFor::SubagentEnd { thread, status } => {
                if let Some(spawn) = self.owners.get((session, &**thread)) {
                    tracked.role = Role::Hidden;
                    cx.emit_in(&tracked.path, Call::new(spawn).status(*status));
                }
            }
        }
        tracked
    }
}

fn arguments_in_content(update: &Update, dialect: &Dialect) -> Option<String> {
    let is_announced = update.status.is("pending")
        || (update.status.is("in_progress") && update.raw_input.exists());
    if !(is_announced && dialect.quirks.habits().streams_arguments) {
        return None;
    }
    let texts = markup::blocks(update.content).into_iter().filter_map(|block| block.text.string());
    let is_object = |text: &str| Json::new(text).parse::<Members>().keys().next().is_some();
    texts.filter(|text| is_object(text)).map(String::from).next()
}

/// The call's name, subject and targets, as far as this update has news of them.
fn describe(
    tracked: &mut Tracked,
    named: Option<Tool>,
    progress: &Progress,
    dialect: &Dialect,
    cx: &Context,
) -> Call {
    let mut call = tracked.update();
    // A replay can name a wrapper again, after its arguments have named the tool inside.
    // A `kind` alone is as vague: it makes an edit of a write.
    let is_vaguer = |tool: &Tool| {
        let is_by_kind = matches!(progress.extras.naming, Naming::Unsaid)
            && progress.extras.arguments.is_empty()
            && tracked.tool.shape != Shape::Other;
        tool.shape == Shape::Wrapper || is_by_kind
    };
    let is_news =
        |tool: &Tool| tool.name != tracked.tool.name && !(tracked.has_arguments && is_vaguer(tool));
    if let Some(tool) = named.filter(is_news) {
        let file = std::mem::take(&mut tracked.tool.file);
        tracked.is_named_by_title = tool.shape == Shape::Other
            && markup::one_line(&progress.update.title.text()) == tool.name
            && matches!(progress.extras.naming, Naming::Unsaid);
        tracked.tool = tool;
        (tracked.tool.file, tracked.tool.may_be_fenced) = (file, true);
        let category = tracked.tool.shape.category();
        if progress.quirks.habits().gathers_by_command
            && matches!(category, Category::Read | Category::Search | Category::List)
        {
            tracked.tool.reading = Some(Box::new(Reading::unseen(category)));
        }
        call = tracked.tool.named(call);
    }
    let arguments = progress.extras.arguments;
    if !arguments.is_empty() && tracked.diff < Quality::Excerpt {
        let fields: Arguments = arguments.parse();
        tracked.has_arguments |= match tracked.tool.shape {
            Shape::Shell => fields.has_command(),
            Shape::Search => fields.pattern.or(fields.queries).exists(),
            Shape::Read | Shape::List | Shape::Edit | Shape::Write => {
                fields.path().is_some() || fields.files.exists()
            }
            _ => true,
        };
        call = tracked.tool.describe(call, arguments, cx);
    }
    if !tracked.has_arguments {
        call = naming::describe(
            dialect,
            &mut tracked.tool,
            call,
            progress.update,
            progress.extras,
            cx.setting,
        );
    }
    call
}

/// An update with the diffs in `items`, if they are at least as good as those that are known.
fn changes(
    tracked: &mut Tracked,
    items: &[Content],
    progress: &Progress,
    cx: &Context,
) -> Option<Call> {
    let (changes, quality) = content::changes(progress.quirks, items, progress.update, cx);
    let first = changes.first().filter(|_| quality >= tracked.diff)?;
    tracked.diff = quality;
    tracked.tool.file.clone_from(&first.path);
    Some(if progress.quirks.habits().edits_by_patch {
        patch::changing(tracked.update(), changes)
    } else {
        changes.into_iter().map(|change| change.diff).fold(tracked.update(), Call::diff)
    })
}

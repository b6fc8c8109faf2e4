//! Merges the sparse updates of an ACP call. Any of them may be the first to mention it.

use toolfold_core::{Call, Event, Status};

use super::{
    Acp, Turn,
    content::{self, Content, Quality, RawOutput},
    naming::{self, CodexInput},
    wire::{Terminal, Update},
};
use crate::decode::{
    Agent, Context, claude, codex,
    gemini::display,
    markup, opencode,
    outcome::{self, Outcome, Reply},
    recent::Recent,
    tools::{Arguments, Shape, Tool},
    user,
};
use crate::input::TextStream;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    Announcement,
    Update,
    Permission,
}

/// What later updates of a call leave out.
#[derive(Default)]
struct Known {
    /// The id under which it is drawn.
    id: String,
    /// The subagents that it lies within.
    path: Vec<String>,
    role: Role,
    tool: Tool,
    file: String,
    has_arguments: bool,
    diff: Quality,
    output: Source,
    exit_code: Option<i64>,
    /// What the wording in its terminal says that a failure really was.
    stopped: Option<Status>,
    phase: Phase,
    terminal_text: TextStream,
}

impl Known {
    /// `call` with the whole of a terminal's text. Claude Code also writes there how the call ended,
    /// which in a replay is the only sign of a refusal.
    fn with_terminal(&mut self, call: Call, text: &str) -> Call {
        self.stopped = outcome::stopped(text, text).or(self.stopped);
        let code = text.strip_prefix("Exit code ").and_then(|rest| rest.trim().parse::<i64>().ok());
        if text.is_empty() || code.is_some() || self.stopped.is_some() {
            return call;
        }
        self.output = Source::Direct;
        call.output(outcome::cleaned(self.tool.traits, text))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
    #[default]
    Call,
    Compaction,
    /// Codex's note that a subagent has started, or ended.
    Spawn,
    Hidden,
}

/// Where the best output so far came from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Source {
    #[default]
    None,
    Content,
    /// A terminal or a structured result, which the text for the model does not improve on.
    Direct,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Open,
    Asking,
    /// The user has said no, and the agent has not ended the call yet.
    Refused,
    Ended,
}

#[derive(Default)]
pub(super) struct Calls {
    known: Recent<Known>,
    /// The call that shows each terminal, and the call that started each of Codex's threads.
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

    pub fn drawn_id(&self, session: &str, id: &str) -> String {
        self.known.get((session, id)).map_or_else(|| id.to_owned(), |known| known.id.clone())
    }

    /// The ids under which a call and the subagents around it are drawn, outermost first.
    pub fn path_into(&self, session: &str, parent: &str) -> Vec<String> {
        let above = self
            .known
            .get((session, parent))
            .into_iter()
            .flat_map(|known| known.path.iter().take(8).cloned());
        above.chain([self.drawn_id(session, parent)]).collect()
    }

    pub fn answered(&mut self, session: &str, id: &str, status: Status, cx: &mut Context) {
        if let Some(mut known) = self.known.remove((session, id)) {
            if known.phase == Phase::Asking {
                known.phase = if status == Status::Running { Phase::Open } else { Phase::Refused };
                cx.emit_in(&known.path, Call::new(&known.id).status(status));
            }
            self.known.insert((session, id), known);
        }
    }

    pub fn compaction(&mut self, id: &str, status: &str, path: &[String], cx: &mut Context) {
        match status {
            "completed" if self.compactions.insert(id, ()) => {
                cx.emit_in(path, Event::Notice(user::COMPACTED.to_owned()))
            }
            "failed" if self.compactions.insert(id, ()) => {
                cx.emit_in(path, Event::Error("Compacting the conversation failed".to_owned()))
            }
            _ => {}
        }
    }

    /// Version 2's terminals: all the output so far, or more of it, and the exit code.
    pub fn terminal(
        &mut self,
        session: &str,
        terminal: &str,
        whole: Option<Vec<u8>>,
        more: Option<Vec<u8>>,
        exit_code: Option<i64>,
        cx: &mut Context,
    ) {
        let id = self.owners.get((session, terminal)).map_or(terminal, String::as_str).to_owned();
        let Some(mut known) = self.known.remove((session, &*id)) else { return };
        let mut call = Call::new(&known.id);
        if let Some(whole) = whole {
            call = known.with_terminal(call, &String::from_utf8_lossy(&whole));
        }
        if let Some(more) = more {
            known.output = Source::Direct;
            call = call.more_output(known.terminal_text.push(&more));
        }
        known.exit_code = exit_code.or(known.exit_code);
        if let (Phase::Ended, Some(code)) = (known.phase, exit_code) {
            call = call.exit_code(code).status(Status::Succeeded);
        }
        cx.emit_in(&known.path, call);
        self.known.insert((session, &*id), known);
    }
}

impl Acp {
    pub(super) fn tool_call(
        &mut self,
        session: &str,
        update: &Update,
        occasion: Occasion,
        cx: &mut Context,
    ) {
        if self.agent == Agent::Unknown {
            self.agent = naming::agent_of(session, update);
        }
        let id = update.tool_call_id.text();
        let asks = occasion == Occasion::Permission;
        let begins = occasion != Occasion::Update
            && matches!(&*update.status.text(), "" | "pending" | "in_progress");
        // An id that begins again after its end is another call.
        let is_another = |known: &Known| match known.phase {
            Phase::Ended => begins || asks,
            Phase::Refused => asks,
            Phase::Open | Phase::Asking => false,
        };
        let earlier = self.calls.known.remove((session, &*id)).filter(|known| !is_another(known));
        let is_first = earlier.is_none();
        let mut known = earlier.unwrap_or_else(|| self.first_sight(session, &id, update, cx));
        // What a request says is what is approved, whatever was said before.
        if asks && !(update.raw_input.is_empty() && update.content.is_empty()) {
            known.diff = Quality::None;
        }
        match known.role {
            Role::Compaction => {
                self.calls.compaction(&known.id, &update.status.text(), &known.path, cx)
            }
            Role::Hidden => {}
            Role::Spawn => {
                let status = match &*update.status.text() {
                    "completed" => Status::Background,
                    "failed" => Status::Failed,
                    _ => Status::Running,
                };
                let call = Call::new(&known.id).name("Agent").status(status);
                cx.emit_in(&known.path, if is_first { call.subject(&known.file) } else { call });
            }
            Role::Call => {
                let items = update.content.list::<Content>();
                for terminal in items
                    .iter()
                    .filter_map(|item| item.terminal_id.string())
                    .filter(|terminal| *terminal != id)
                {
                    self.calls.owners.insert((session, &*terminal), id.to_string());
                }
                // Codex's automatic review is the only sign that a failed command was refused.
                if let (Agent::Codex, true) = (self.agent, update.status.is("failed"))
                    && let Some(target) =
                        update.raw_output.parse::<CodexInput>().target_item_id.string()
                {
                    let refused = Call::new(self.calls.drawn_id(session, &target));
                    cx.emit_in(&known.path, refused.status(Status::Rejected));
                }
                // Separate updates, since each may bring diffs that replace those before.
                let described = self.describe(&mut known, update, is_first, cx);
                let changed = self.changes(&mut known, &items, update, cx);
                let progress = self.progress(&mut known, update, occasion, cx);
                for call in [Some(described), changed, Some(progress)].into_iter().flatten() {
                    cx.emit_in(&known.path, call);
                }
            }
        }
        self.calls.known.insert((session, &*id), known);
    }

    fn first_sight(&mut self, session: &str, id: &str, update: &Update, cx: &mut Context) -> Known {
        self.calls.count += 1;
        let drawn = if self.calls.drawn.insert(id, ()) {
            id.to_owned()
        } else {
            format!("{id}#{}", self.calls.count)
        };
        let mut known =
            Known { id: drawn, path: self.conversation(session, update), ..Known::default() };
        if update.kind.is("think") && update.title.is("Compact conversation") {
            known.role = Role::Compaction;
        } else if self.agent == Agent::Codex
            && let input = update.raw_input.parse::<CodexInput>()
            && let Some(activity) = input.activity_kind.string()
        {
            let thread = input.agent_thread_id.text();
            if activity == "started" {
                self.calls.owners.insert((session, &*thread), known.id.clone());
                known.role = Role::Spawn;
                known.file =
                    input.agent_path.text().rsplit('/').next().unwrap_or_default().to_owned();
            } else if let (Some(status), Some(spawn)) =
                (codex::agent_status(&activity), self.calls.owners.get((session, &*thread)))
            {
                known.role = Role::Hidden;
                cx.emit_in(&known.path, Call::new(spawn).status(status));
            }
        }
        known
    }

    /// The call's name, subject and targets, as far as this update has news of them.
    fn describe(&self, known: &mut Known, update: &Update, is_first: bool, cx: &Context) -> Call {
        let mut call = Call::new(&known.id);
        // Qwen Code names its wrapper again in a replay, after the arguments have named the tool.
        let named =
            naming::tool(self.agent, update, is_first).filter(|tool| tool.name != known.tool.name);
        if let Some(tool) =
            named.filter(|tool| !(known.has_arguments && tool.traits.shape == Shape::Wrapper))
        {
            known.tool = tool;
            call = known.tool.named(call);
        }
        let arguments = naming::arguments(self.agent, update);
        if !arguments.is_empty() && known.diff < Quality::Excerpt {
            let fields: Arguments = arguments.parse();
            let tells = match known.tool.traits.shape {
                Shape::Shell => fields.has_command(),
                Shape::Search => fields.pattern.exists(),
                Shape::Read | Shape::List | Shape::Edit | Shape::Write => fields.path().is_some(),
                _ => true,
            };
            known.has_arguments |= tells;
            known.file =
                fields.path().map_or_else(|| std::mem::take(&mut known.file), String::from);
            call = known.tool.describe(call, arguments, cx);
        }
        if !known.has_arguments {
            call = naming::describe(&mut known.tool, call, update);
        }
        call
    }

    /// An update with the diffs in `items`, if they are at least as good as those that are known.
    fn changes(
        &self,
        known: &mut Known,
        items: &[Content],
        update: &Update,
        cx: &Context,
    ) -> Option<Call> {
        let (changes, quality) = content::changes(self.agent, items, update, cx);
        if changes.is_empty() || quality < known.diff {
            return None;
        }
        known.diff = quality;
        known.file.clone_from(&changes[0].path);
        let call = Call::new(&known.id);
        Some(match self.agent == Agent::Codex {
            true => codex::patch::changing(call, changes),
            false => changes.into_iter().fold(call, |call, change| call.diff(change.diff)),
        })
    }

    /// The call's status and output.
    fn progress(
        &self,
        known: &mut Known,
        update: &Update,
        occasion: Occasion,
        cx: &Context,
    ) -> Call {
        let mut call = Call::new(&known.id);
        let (traits, meta) = (known.tool.traits, &update.meta);
        let status = match &*update.status.text() {
            _ if occasion == Occasion::Permission => Some(Status::Waiting),
            "completed" => Some(Status::Succeeded),
            "failed" => Some(Status::Failed),
            "cancelled" | "canceled" => Some(Status::Cancelled),
            "rejected" | "declined" => Some(Status::Rejected),
            // Only the user's answer ends the wait.
            _ if known.phase != Phase::Open => None,
            "in_progress" => Some(Status::Running),
            _ => None,
        };
        let ends =
            status.is_some_and(|status| !matches!(status, Status::Waiting | Status::Running));
        let exit = meta.terminal_exit.parse::<Terminal>().exit_code;
        let raw: RawOutput = update.raw_output.parse();
        known.exit_code = exit.or(raw.exit_code).int().or(known.exit_code);

        if let Some(data) =
            meta.terminal_output.or(meta.terminal_output_delta).parse::<Terminal>().data.string()
        {
            call = match (self.agent, known.output) {
                // Claude Code sends all of it at the end, and may do so twice.
                (Agent::Claude, _) => known.with_terminal(call, &data),
                (_, Source::Direct) => call.more_output(data),
                _ => {
                    known.output = Source::Direct;
                    call.output(data.into_owned())
                }
            };
        }
        // Until a call ends, the content of these agents is a description of it, not its output.
        let describes =
            matches!(self.agent, Agent::Claude | Agent::Gemini | Agent::Qwen | Agent::Codex)
                && (traits.shape != Shape::Other || occasion != Occasion::Permission);
        let is_output = ends || known.phase == Phase::Ended || !describes;
        let has_text = !markup::blocks(update.content).is_empty();
        let text = if has_text { update.content } else { content::raw_text(update.raw_output) };
        let mut outcome = match is_output && !meta.subagent_progress.is_true() {
            true => {
                Outcome::read(traits, text, status.filter(|_| ends).unwrap_or(Status::Running), cx)
            }
            false => Outcome::default(),
        };
        if !ends {
            outcome.status = status;
        }
        if known.output == Source::Direct
            || (traits.shape == Shape::Read && update.name.is("view_image"))
        {
            outcome.reply = if update.name.is("view_image") {
                Reply::Image("image".to_owned())
            } else {
                Reply::Nothing
            };
        }
        self.improve(known, &mut outcome, update, &raw, cx);

        if ends || known.phase == Phase::Ended {
            outcome.exit_code = outcome.exit_code.or(known.exit_code);
            if !ends && exit.exists() {
                outcome.status = Some(Status::Succeeded);
            }
            outcome.status =
                known.stopped.filter(|_| outcome.status == Some(Status::Failed)).or(outcome.status);
            self.correct(&mut outcome, update);
        }
        if !matches!(outcome.reply, Reply::Nothing) && known.output == Source::None {
            known.output = Source::Content;
        }
        known.phase = match status {
            _ if ends => Phase::Ended,
            Some(Status::Waiting) => Phase::Asking,
            _ => known.phase,
        };
        let searches = traits.may_find_nothing
            || (self.agent == Agent::Codex && traits.shape == Shape::Search);
        outcome.apply(
            call,
            crate::decode::tools::Traits {
                may_find_nothing: searches && known.output == Source::None,
                ..traits
            },
        )
    }

    /// Adds what each agent's structured result knows.
    fn improve(
        &self,
        known: &mut Known,
        outcome: &mut Outcome,
        update: &Update,
        raw: &RawOutput,
        cx: &Context,
    ) {
        let traits = known.tool.traits;
        match self.agent {
            Agent::Claude if update.meta.claude.tool_response.exists() => {
                claude::details::read(
                    outcome,
                    &update.meta.claude.tool_response.parse(),
                    traits,
                    &known.file,
                    cx,
                );
                if !matches!(outcome.reply, Reply::Nothing) {
                    known.output = Source::Direct;
                }
            }
            Agent::Qwen | Agent::Gemini => {
                display::read(outcome, update.raw_output, traits, &known.file, cx)
            }
            Agent::Opencode if raw.metadata.exists() => {
                opencode::read_metadata(outcome, raw.metadata, traits, &known.file, cx)
            }
            _ => {}
        }
        if !outcome.diffs.is_empty() {
            known.diff = Quality::Numbered;
        }
    }

    /// Version 1 has only `failed` for a call that was refused or stopped.
    fn correct(&self, outcome: &mut Outcome, update: &Update) {
        let was_killed = outcome.exit_code.is_none_or(|code| !(1..128).contains(&code));
        let was_refused = update.meta.claude.non_execution_kind.exists();
        outcome.status = match outcome.status {
            Some(Status::Failed | Status::Rejected)
                if self.turn == Turn::Cancelling && was_killed =>
            {
                Some(Status::Cancelled)
            }
            Some(Status::Failed) if was_refused => Some(Status::Rejected),
            // Gemini CLI's replay of a call that never ran. A real failure has its words.
            Some(Status::Failed)
                if self.agent == Agent::Gemini
                    && self.turn == Turn::Idle
                    && update.content.is_empty() =>
            {
                Some(Status::Unfinished)
            }
            Some(Status::Failed | Status::Succeeded)
                if self.agent == Agent::Codex && outcome.exit_code == Some(-1) =>
            {
                Some(Status::Cancelled)
            }
            status => status,
        };
    }
}

//! What a document that is passed on may hold of a call's output: nothing that was only read from a
//! file, and in doubt nothing.

use crate::{
    Call, Category, Status,
    model::call::UNKNOWN_START,
    rules::fold,
    script::{
        complaints,
        flow::{self, Program},
        invocation::name_words,
        tools,
        verdicts::{self, Meaning},
    },
};

/// Words in the name of a tool that say that it reads.
const READING_WORDS: &str = "read, cat, view, open, show, get, fetch, load, download, retrieve, dump, \
    print, preview, peek, head, tail, grep, ripgrep, search, find, query, diff, blame, extract, parse";
/// So do these, unless one of the next stands beside them.
const FILE_WORDS: &str =
    "file, files, content, contents, readfile, getfile, resource, source, lines";
const ACTING_WORDS: &str = "write, edit, create, update, delete, remove, move, copy, rename, replace, \
    insert, append, upload, push, save, run, execute, test, format, lint, list";
/// The agents' own tools that have such a word, and read no file.
const HARMLESS_TOOLS: &str = "WebFetch, WebSearch, ToolSearch, TaskGet, read_agent, read_bash";

pub(crate) enum Sharing {
    Whole,
    /// Only the lines that the programs are known to say themselves.
    OwnWords(Speakers),
    Nothing,
}

/// The programs of a script whose output may hold a file.
pub(crate) struct Speakers {
    programs: Vec<Program>,
    names: Vec<String>,
    has_failed: bool,
}

impl Sharing {
    pub fn of(call: &Call) -> Self {
        let (state, subject) = (call.state(), call.request.subject.as_deref());
        let name = call.request.name.as_deref().unwrap_or_default();
        let has_failed = state == Status::Failed;
        let was_to_read = fold::was_to_read(call);
        let is_shell = call.kind() == Category::Command || Category::of(name) == Category::Command;
        // A tool that fails says why, and has read nothing.
        let unless_failed = if has_failed { Self::Whole } else { Self::Nothing };
        match call.kind() {
            _ if was_to_read && state.is_stopped() => Self::Nothing,
            _ if state == Status::Rejected => Self::Whole,
            _ if is_shell => match subject.filter(|script| *script != UNKNOWN_START) {
                Some(script) if was_to_read => {
                    Self::own_words(flow::programs(script, <_>::default()), has_failed)
                }
                Some(script) => Self::of_script(script, has_failed),
                None => Self::own_words(Vec::new(), has_failed),
            },
            Category::Read | Category::Search => unless_failed,
            Category::Other => match subject.unwrap_or_default() {
                UNKNOWN_START => Self::Nothing,
                keys if name == "ShellInput" => Self::of_script(keys, has_failed),
                subject if let Some(script) = command_argument(subject) => {
                    let is_cut = script.ends_with('…') || script.contains("...");
                    if is_cut { Self::Nothing } else { Self::of_script(script, has_failed) }
                }
                subject if subject.starts_with("file://") || is_reading_tool(name) => unless_failed,
                _ => Self::Whole,
            },
            _ => Self::Whole,
        }
    }

    pub fn of_script(script: &str, has_failed: bool) -> Self {
        let programs = flow::programs(script, <_>::default());
        if programs.iter().any(|program| program.prints_file) {
            Self::own_words(programs, has_failed)
        } else {
            Self::Whole
        }
    }

    fn own_words(programs: Vec<Program>, has_failed: bool) -> Self {
        let names = programs.iter().map(|program| program.invocation.program.clone());
        let mut names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        names.sort_unstable();
        names.dedup();
        let programs =
            programs.into_iter().filter(|program| program.invocation.matters()).collect();
        Self::OwnWords(Speakers { programs, names, has_failed })
    }

    pub fn allows(&self, line: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::OwnWords(speakers) => speakers.complain(line) || speakers.give_verdict(line),
            Self::Nothing => false,
        }
    }
}

impl Speakers {
    fn complain(&self, line: &str) -> bool {
        // Every complaint has a colon, and most lines of a file need no closer look.
        line.contains(':')
            && if self.has_failed {
                complaints::is_message(line, &self.names)
            } else {
                complaints::has_complaint(line, &self.names)
            }
    }

    /// Whether a check or a delivery says how it fared, in its own tool's words. Those for an error
    /// with its place are too like what a search prints.
    fn give_verdict(&self, line: &str) -> bool {
        let is_own = |verdict: &verdicts::Verdict| {
            verdict.tools.is_specific()
                && verdict.meaning != Meaning::Finding
                && self.programs.iter().any(|program| verdict.fit(&program.invocation).is_some())
        };
        !self.programs.is_empty() && verdicts::find(line).iter().any(is_own)
    }
}

/// Whether a command was blocked before it ran, so that an output of one line says why.
pub(crate) fn was_blocked(call: &Call) -> bool {
    let may_have_run = call.outcome.lacks_exit_code || call.outcome.is_failed_by_output;
    call.state() == Status::Failed
        && call.outcome.exit_code.is_none()
        && (fold::was_to_read(call) || !may_have_run)
}

/// The command that a tool is to run, from the list of its arguments.
fn command_argument(arguments: &str) -> Option<&str> {
    ["command: ", "cmd: "].into_iter().find_map(|key| {
        let (before, script) = arguments.split_once(key)?;
        (before.is_empty() || before.ends_with(", ")).then_some(script)
    })
}

fn is_reading_tool(name: &str) -> bool {
    // The name of its server says nothing of one tool.
    let words = name_words(name.rsplit('.').next().unwrap_or(name));
    let has = |list| words.iter().any(|word| tools::is_listed(list, word));
    !tools::is_listed(HARMLESS_TOOLS, name)
        && (has(READING_WORDS) || (has(FILE_WORDS) && !has(ACTING_WORDS)))
}

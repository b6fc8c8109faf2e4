//! Says what a program's words ask for, once its wrappers are taken off.

use std::sync::Arc;

use super::tools::{self, Delivery, FlagEffect, Purpose, ToolRole, Voice};

/// Further wrappers are taken for the program itself.
const MOST_WRAPPERS: usize = 8;

/// The kinds of command of `docs/summary.md`. Whether one changes files is a matter of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CommandKind {
    Check(Purpose),
    Delivery(Delivery),
    /// A task or a script whose name says nothing. Its output may still show it to be a check.
    Script,
    /// It prints files, or filters its input.
    Printer,
    /// Such as `cd` and `echo`.
    Preparation,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Flag {
    pub name: String,
    pub value: String,
    pub effect: FlagEffect,
}

/// Where a script runs, as far as that is known.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScriptPlace {
    pub directory: Option<String>,
    /// The conversation's directory, or nothing.
    pub project: Arc<str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Invocation {
    /// The program's file name, in lower case.
    pub program: String,
    /// Such as `go test`, `npm lint` or `scripts/test.sh`. There is one for each task that it runs.
    pub names: Vec<String>,
    pub kind: CommandKind,
    pub voice: Voice,
    pub changes_files: bool,
    pub operands: Vec<String>,
    pub(super) flags: Vec<Flag>,
    /// Where it runs, if the script says.
    pub directory: Option<String>,
    /// The conversation's directory, or nothing.
    pub(super) project: Arc<str>,
    /// The script that it has a shell run.
    pub(super) inner_script: Option<String>,
    /// Its directory and the paths of its operands, once they are [located](Self::locate).
    pub(super) home: String,
    pub(super) paths: Vec<String>,
}

impl Invocation {
    /// `input` is its here-document.
    pub(super) fn of(mut words: &[String], input: &str, place: ScriptPlace) -> Self {
        let mut this = Self {
            program: String::new(),
            names: Vec::new(),
            kind: CommandKind::Preparation,
            voice: Voice::Plain,
            changes_files: false,
            operands: Vec::new(),
            flags: Vec::new(),
            directory: place.directory,
            project: place.project,
            inner_script: None,
            home: String::new(),
            paths: Vec::new(),
        };
        for _ in 0..MOST_WRAPPERS {
            match this.take_program(words, input) {
                Some(wrapped) => words = wrapped,
                None => break,
            }
        }
        this.changes_files |= this.has(FlagEffect::Fixes);
        if this.has(FlagEffect::Disarms) && this.kind != CommandKind::Printer {
            (this.kind, this.changes_files) = (CommandKind::Other, false);
        }
        this
    }

    pub fn is(&self, name: &str) -> bool {
        self.names.iter().any(|own| own == name)
    }

    pub fn is_check(&self) -> bool {
        matches!(self.kind, CommandKind::Check(_))
    }

    /// Whether its failure needs a person.
    pub fn matters(&self) -> bool {
        matches!(self.kind, CommandKind::Check(_) | CommandKind::Delivery(_))
    }

    /// Whether it makes commits in passing, without being a delivery.
    pub fn makes_commits(&self) -> bool {
        self.is("git cherry-pick") || self.is("git revert")
    }

    /// Whether its output is that of other tools.
    pub fn relays(&self) -> bool {
        matches!(self.voice, Voice::Relaying | Voice::Announcing)
    }

    pub fn is_temporary(&self, path: &str) -> bool {
        super::is_temporary(path, &self.project)
    }

    /// The value of the first of these flags that it has.
    pub fn flag(&self, names: &[&str]) -> Option<&str> {
        self.flags.iter().find(|flag| names.contains(&&*flag.name)).map(|flag| &*flag.value)
    }

    pub(super) fn has(&self, effect: FlagEffect) -> bool {
        self.flags.iter().any(|flag| flag.effect == effect)
    }

    /// Takes in the first program of `words`. If that only runs another, returns the other's words.
    fn take_program<'a>(&mut self, words: &'a [String], input: &str) -> Option<&'a [String]> {
        let (path, rest) = self.take_variables(words).split_first()?;
        self.program = program_name(path);
        let (name, role, rest) = self.take_subcommands(rest);
        (self.kind, self.names) = (CommandKind::Other, vec![name]);
        match role {
            Some(ToolRole::Wraps(operands)) => {
                // What stands before `--` is the wrapper's own, as in `mise exec go@1 -- go test`.
                let own = rest.iter().take(2).position(|word| word == "--").map(|at| at + 1);
                let rest = self.take_flags(&rest[own.unwrap_or(0)..]);
                self.flags.retain(|flag| flag.effect != FlagEffect::Narrows);
                return rest.get(if own.is_some() { 0 } else { operands }..);
            }
            Some(role @ (ToolRole::Interprets | ToolRole::Shell)) => {
                return self.take_code(role, rest, input);
            }
            Some(ToolRole::RunsTask(runner, voice)) => {
                let rest = self.take_flags(rest);
                // `yarn jest` runs the program if there is no such task.
                let first = rest.first().and_then(|word| tools::tool(word));
                if first.is_some_and(|(_, role)| matches!(role, ToolRole::Checks(..))) {
                    return Some(rest);
                }
                self.take_arguments(rest);
                let task = Vec::from_iter(self.operands.drain(..self.operands.len().min(1)));
                self.name_tasks(runner, &task, voice);
            }
            Some(ToolRole::RunsTasks(runner, voice)) => {
                self.take_arguments(rest);
                let mut tasks =
                    Vec::from_iter(self.operands.extract_if(.., |word| !word.contains('=')));
                if tasks.is_empty() && runner == "make" {
                    tasks.push("all".to_owned());
                }
                self.name_tasks(runner, &tasks, voice);
            }
            Some(role) => {
                self.take_arguments(rest);
                self.take_role(role);
            }
            None => {
                self.take_arguments(rest);
                if path.contains(['/', '\\']) {
                    self.name_script(path);
                }
            }
        }
        None
    }

    fn take_variables<'a>(&mut self, words: &'a [String]) -> &'a [String] {
        let variables = words.iter().map_while(|word| assignment(word));
        for (name, value) in variables.clone() {
            if tools::is_listed(tools::DIFFERING_VARIABLES, name) {
                let (name, value) = (name.to_owned(), value.to_owned());
                self.flags.push(Flag { name, value, effect: FlagEffect::Differs });
            }
        }
        &words[variables.count()..]
    }

    /// The longest name in the table that the program and the first of `rest` make.
    fn take_subcommands<'a>(
        &mut self,
        mut rest: &'a [String],
    ) -> (String, Option<ToolRole>, &'a [String]) {
        let Some((mut name, mut role)) = tools::tool(&self.program) else {
            return (self.program.clone(), None, rest);
        };
        let longer = |name: &str, words: &'a [String]| {
            let (word, rest) = words.split_first()?;
            Some((tools::tool(&format!("{name} {word}"))?, rest))
        };
        let may_have_subcommands =
            |role| !matches!(role, ToolRole::Prepares | ToolRole::Prints | ToolRole::Wraps(_));
        while may_have_subcommands(role) {
            if let Some(found) = longer(name, rest) {
                ((name, role), rest) = found;
            } else if matches!(role, ToolRole::Other | ToolRole::RunsTask(..))
                && let after_flags = self.take_flags(rest)
                && after_flags.len() < rest.len()
            {
                rest = after_flags;
            } else {
                break;
            }
        }
        (name.to_owned(), Some(role), rest)
    }

    /// Returns what follows the flags with which `words` begin.
    fn take_flags<'a>(&mut self, mut words: &'a [String]) -> &'a [String] {
        while let Some((word, rest)) = words.split_first()
            && word.len() > 1
            && word.starts_with(['-', '+'])
        {
            words = rest;
            let (name, attached) = match word.split_once('=') {
                Some((name, value)) => (name, Some(value)),
                // The number of jobs may be attached, follow, or be left out.
                None if word == "-j" && rest.first().is_some_and(|next| is_number(next)) => {
                    ("-j", None)
                }
                None if word.starts_with("-j") => ("-j", Some(&word[2..])),
                None => (&**word, None),
            };
            let (effect, takes_value) = match tools::flag(&self.program, name) {
                (FlagEffect::Disarms, _) if attached == Some("false") => {
                    (FlagEffect::Neutral, false)
                }
                meaning => meaning,
            };
            let value = match (attached, rest.split_first()) {
                (None, Some((value, rest))) if takes_value => {
                    words = rest;
                    value
                }
                (attached, _) => attached.unwrap_or_default(),
            };
            if effect == FlagEffect::SetsDirectory && self.may_take_directory() {
                self.directory = Some(joined(self.directory.as_deref(), value));
            } else if word != "--" {
                self.flags.push(Flag { name: name.to_owned(), value: value.to_owned(), effect });
            }
        }
        words
    }

    /// To `grep` and `git diff`, `-C` is something else.
    fn may_take_directory(&self) -> bool {
        !self.names.iter().any(|name| matches!(tools::tool(name), Some((_, ToolRole::Prints))))
    }

    fn take_arguments(&mut self, mut words: &[String]) {
        while let Some((operand, rest)) = self.take_flags(words).split_first() {
            self.operands.push(operand.clone());
            words = rest;
        }
    }

    /// An interpreter runs a module, code that stands in the script, or a file.
    fn take_code<'a>(
        &mut self,
        role: ToolRole,
        words: &'a [String],
        input: &str,
    ) -> Option<&'a [String]> {
        let options = &words[..words.iter().take_while(|word| word.starts_with('-')).count()];
        let has = |flags: &[&str]| options.iter().position(|option| flags.contains(&&**option));
        if role == ToolRole::Interprets
            && let Some(at) = has(&["-m"])
        {
            return words.get(at + 1..);
        }
        let inline = match role {
            ToolRole::Shell => has(&["-c", "-lc", "-ec", "-ic", "-Command"]),
            _ => has(&["-c", "-e", "-p", "-r", "-pe", "--eval"]),
        };
        let (first, rest) =
            (words.get(options.len()), words.get(options.len() + 1..).unwrap_or_default());
        options.chunks(1).for_each(|option| _ = self.take_flags(option));
        self.flags.retain(|flag| flag.effect != FlagEffect::Narrows);
        let code = match first {
            Some(code) if inline.is_some() => code,
            Some(file) if has(&["-"]).is_none() => {
                if tools::tool(&program_name(file)).is_some() {
                    return words.get(options.len()..);
                }
                self.take_arguments(rest);
                self.name_script(file);
                return None;
            }
            _ => input,
        };
        self.operands = vec![code.to_owned()];
        if role == ToolRole::Shell {
            self.inner_script = Some(code.to_owned());
        } else {
            self.changes_files = tools::items(tools::WRITING_CODE).any(|mark| code.contains(mark));
        }
        None
    }

    fn take_role(&mut self, role: ToolRole) {
        match role {
            ToolRole::Checks(purpose, voice) => {
                (self.kind, self.voice) = (CommandKind::Check(purpose), voice)
            }
            ToolRole::Delivers(what, voice) => {
                (self.kind, self.voice) = (CommandKind::Delivery(what), voice)
            }
            ToolRole::Formats | ToolRole::Rewrites if self.has(FlagEffect::OnlyChecks) => {
                (self.kind, self.voice) = (CommandKind::Check(Purpose::Lint), Voice::Quiet);
            }
            // Without operands, these only install what the project already names.
            ToolRole::Changes
                if self.operands.is_empty() && (self.is("npm install") || self.is("npm i")) => {}
            ToolRole::Changes | ToolRole::Formats => self.changes_files = true,
            ToolRole::Rewrites if self.has(FlagEffect::Fixes) => {}
            ToolRole::Rewrites | ToolRole::Prints => self.kind = CommandKind::Printer,
            ToolRole::Prepares => self.kind = CommandKind::Preparation,
            _ => {}
        }
    }

    fn name_tasks(&mut self, runner: &str, tasks: &[String], voice: Voice) {
        let (mut telling, mut names) = (Vec::new(), Vec::new());
        for task in tasks {
            // Maven's `install` builds and tests, where that of others copies files.
            let words = if (runner, &**task) == ("mvn", "install") { "verify" } else { task };
            let name =
                format!("{runner} {}", task.trim_end_matches(":fix").trim_end_matches("-fix"));
            if self.take_name(words) { &mut telling } else { &mut names }.push(name);
        }
        if telling.is_empty() && !tasks.is_empty() && !self.changes_files {
            self.kind = CommandKind::Script;
        }
        (self.names, self.voice) = (if telling.is_empty() { names } else { telling }, voice);
    }

    fn name_script(&mut self, path: &str) {
        let path = path.replace('\\', "/");
        // Whatever its name, a program that was put there is none of the project's checks.
        if !self.is_temporary(&path) {
            let mut parts = path.rsplit('/');
            let (file, folder) =
                (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
            let is_general =
                tools::is_listed(tools::GENERAL_WORDS, file.split('.').next().unwrap_or(file));
            if !self.take_name(if is_general { folder } else { file }) && !self.changes_files {
                self.kind = CommandKind::Script;
            }
        }
        (self.names, self.voice) =
            (vec![path.trim_start_matches("./").to_owned()], Voice::Relaying);
    }

    /// Takes in what the name of a task or script says. Returns whether it is a check or a delivery.
    fn take_name(&mut self, name: &str) -> bool {
        let roles: Vec<ToolRole> =
            name_words(name).iter().filter_map(|word| tools::name_word(word)).collect();
        let checks = roles.iter().any(|role| matches!(role, ToolRole::Checks(..)));
        self.changes_files |= roles.contains(&ToolRole::Changes) || (roles == [ToolRole::Formats]);
        let kind = match roles[..] {
            _ if roles.contains(&ToolRole::Other) => return false,
            [ToolRole::Checks(purpose, _), ..] => CommandKind::Check(purpose),
            [ToolRole::Delivers(what, _), ..] => CommandKind::Delivery(what),
            [ToolRole::Formats, ..] if checks => CommandKind::Check(Purpose::Lint),
            _ => return false,
        };
        self.kind = match (self.kind, kind) {
            (CommandKind::Check(own), CommandKind::Check(more)) if own != more => {
                CommandKind::Check(Purpose::Mixed)
            }
            _ => kind,
        };
        true
    }
}

/// `test`, `debug` and `unit` in `testDebug:unit`.
pub(crate) fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, c) in " ".chars().chain(name.chars()).zip(name.chars()) {
        if before.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// `python` for `.venv/bin/python3.12`, and `eslint` for `eslint@9`.
pub(super) fn program_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let name = file.split('@').next().unwrap_or_default();
    let name =
        [".exe", ".cmd", ".bat"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "python" => "python".to_owned(),
        _ => name.to_owned(),
    }
}

fn is_number(word: &str) -> bool {
    word.starts_with("$(") || word.parse::<u32>().is_ok()
}

fn assignment(word: &str) -> Option<(&str, &str)> {
    let (name, value) = word.trim_start_matches("$env:").split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then_some((name, value))
}

/// Where `path` leads from `directory`.
pub(super) fn joined(directory: Option<&str>, path: &str) -> String {
    let is_absolute = path.starts_with(['/', '~', '$']) || path.get(1..2) == Some(":");
    match directory {
        Some(directory) if !is_absolute => format!("{directory}/{path}"),
        _ => path.to_owned(),
    }
}

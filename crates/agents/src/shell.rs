//! Recognises shell commands that provably only read, so that they can fold.
//!
//! Whatever is not understood stays a command. This decides drawing only, never approval.

mod git;
mod powershell;
mod programs;
mod words;
mod wrapper;

use toolfold_core::{Category, internal::has_complaint};

use self::programs::ProgramRole;
pub use self::{words::Syntax, wrapper::Script};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// That of the first program that reads, searches or lists. Git's commands count as commands.
    pub category: Category,
    pub targets: Vec<String>,
    /// Whether exit code 1 without output means that nothing was found.
    pub may_find_nothing: bool,
    /// The programs that can fail while the whole succeeds.
    programs: Vec<String>,
}

impl Reading {
    /// For a command that its agent has classed as reading, and whose text is not known.
    pub fn unseen(category: Category) -> Self {
        let programs = ["cat", "nl", "sed", "rg", "grep", "ls", "find"].map(str::to_owned).into();
        Self {
            category,
            targets: Vec::new(),
            may_find_nothing: category == Category::Search,
            programs,
        }
    }

    /// Whether one of its programs, or the shell, complains in `output`: text, or JSON as written.
    pub fn has_complaint(&self, output: &str) -> bool {
        !self.programs.is_empty() && has_complaint(output, &self.programs)
    }
}

pub fn recognise(command: &str, syntax: Syntax) -> Option<Reading> {
    let commands = words::split(command, syntax)?;
    let (mut category, mut targets, mut directory) = (None, Vec::new(), String::new());
    for (number, simple) in commands.iter().enumerate() {
        let (program, arguments) = simple.words.split_first()?;
        if let ("cd", [path], 0) = (program.as_str(), arguments, number) {
            directory = format!("{}/", path.trim_end_matches('/'));
            continue;
        }
        if simple.may_expand_to_flag && programs::has_flags_that_act(program) {
            return None;
        }
        let role = if syntax == Syntax::PowerShell { powershell::role } else { programs::role };
        if let ProgramRole::Gathers(own, found) = role(program, arguments, simple.is_piped_into)?
            && *category.get_or_insert(own) == own
        {
            let is_path = matches!(own, Category::Read | Category::List);
            targets.extend(found.into_iter().map(|target| match target.as_str() {
                _ if !is_path || target.starts_with(['/', '~']) => target,
                "." if !directory.is_empty() => directory.trim_end_matches('/').to_owned(),
                _ => format!("{directory}{target}"),
            }));
        }
    }
    let (last, earlier) = commands.split_last()?;
    // A program that fails says so, unless it has been silenced.
    let may_find_nothing = programs::exits_1_on_no_match(&last.words)
        && !earlier.iter().any(|simple| simple.hides_errors);
    // The last program's failure is in the exit code, but agents excuse that of `find`.
    let unchecked = earlier.iter().chain(Some(last).filter(|last| last.words[0] == "find"));
    let mut programs: Vec<String> = unchecked.map(|simple| simple.words[0].clone()).collect();
    programs.sort();
    programs.dedup();
    Some(Reading { category: category?, targets, may_find_nothing, programs })
}

#[cfg(test)]
mod tests;

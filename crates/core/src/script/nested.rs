//! The checks that a task or a commit's hook ran, from the commands that its runner echoes.

use super::{
    flow,
    invocation::{Invocation, ScriptPlace},
    tools::{self, FlagEffect},
    verdicts::shown,
};

/// Runners echo a command before its output, of which there can be any amount.
const MOST_LINES: usize = 2000;
const MOST_CHECKS: usize = 16;

/// Each check, with its words.
pub(crate) type NestedChecks = Vec<(String, Invocation)>;

/// What a runner says in one line of what it runs.
enum Echo {
    Commands(Vec<String>),
    /// The folder of the package in which the next commands run.
    Package(String),
}

/// Unless `task` is the only runner in its script, only the lines of `output` that name it count.
pub(crate) fn checks(task: &Invocation, output: &str, is_sole: bool) -> NestedChecks {
    let (mut checks, mut package) = (Vec::new(), None);
    let echoes_bare = tools::is_listed(tools::BARE_ECHOERS, &task.program);
    let may_echo = |line: &&str| {
        echoes_bare || line.starts_with(['[', '>', '$', '\x1b', 't']) || line.ends_with("Passed")
    };
    for line in output.lines().take(MOST_LINES).filter(may_echo).map(shown) {
        let commands = match echo(&line, echoes_bare) {
            Some(Echo::Commands(commands)) if is_sole || names(&line, task) => commands,
            Some(Echo::Package(folder)) => {
                package = Some(folder);
                continue;
            }
            _ => continue,
        };
        // What is cut off a long command may be what narrows it.
        for command in commands.iter().filter(|command| !command.ends_with('…')) {
            let directory = package.clone().or_else(|| task.directory.clone());
            let place = ScriptPlace { directory, project: task.project.clone() };
            let programs = flow::programs(command, place);
            for mut program in programs
                .into_iter()
                .filter(|program| program.decides_script && program.invocation.is_check())
            {
                if package.is_none() {
                    let selection =
                        task.flags.iter().filter(|flag| flag.effect == FlagEffect::SelectsPackage);
                    program.invocation.flags.extend(selection.cloned());
                }
                // A bare line that names a script is more likely a path in some output.
                let is_echo = !echoes_bare || !program.invocation.relays();
                if is_echo && program.invocation.names != task.names && checks.len() < MOST_CHECKS {
                    checks.push((program.text, program.invocation));
                }
            }
        }
    }
    checks
}

fn echo(line: &str, echoes_bare: bool) -> Option<Echo> {
    let commands = if let Some(command) = line.strip_prefix("> ") {
        // Before its command, npm names the package and the script, and pnpm the folder too.
        match command.splitn(3, ' ').collect::<Vec<_>>()[..] {
            [name, _, folder] if name.contains('@') => return Some(Echo::Package(folder.into())),
            [name, script] if name.contains('@') => vec![format!("npm run {script}")],
            _ => vec![command.to_owned()],
        }
    } else if let Some((label, rest)) = labelled(line) {
        match rest.strip_prefix("$ ") {
            Some(command) => vec![format!("mise run {label}"), command.to_owned()],
            // The second is lint-staged's.
            None if line.starts_with("task: ") || label == "COMPLETED" => vec![rest.to_owned()],
            None => return None,
        }
    } else if let Some(hook) = line.strip_suffix("...Passed") {
        // pre-commit names a hook, which is mostly called after its tool.
        let hook = hook.trim_end_matches('.');
        vec![tools::tool(&format!("{hook} check")).map_or(hook, |(name, _)| name).to_owned()]
    } else if line.starts_with("$ ") || echoes_bare {
        vec![line.trim_start_matches("$ ").to_owned()]
    } else {
        return None;
    };
    Some(Echo::Commands(commands))
}

/// The two parts of `[label] rest`, as mise and Task write it.
fn labelled(line: &str) -> Option<(&str, &str)> {
    line.trim_start_matches("task: ").strip_prefix('[')?.split_once("] ")
}

/// Whether the line's label is that of `task`, or of one of its parts, such as `lint:go` of `lint`.
fn names(line: &str, task: &Invocation) -> bool {
    let Some((label, _)) = labelled(line) else { return false };
    let mut rests =
        task.names.iter().filter_map(|name| label.strip_prefix(name.split_once(' ')?.1));
    rests.any(|rest| rest.is_empty() || rest.starts_with(':'))
}

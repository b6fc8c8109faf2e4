//! The checks that a task or a commit's hook ran, from the commands that its runner echoes.

use super::{
    flow,
    invocation::Invocation,
    tools::{self, FlagEffect},
    verdicts::shown,
};

/// Runners echo a command before its output, of which there can be any amount.
const MOST_LINES: usize = 2000;
const MOST_CHECKS: usize = 16;

/// Each check, with its words.
pub(crate) type NestedChecks = Vec<(String, Invocation)>;

/// Unless `task` is the only runner in its script, only the lines of
/// `output` that name it count.
pub(crate) fn checks(task: &Invocation, output: &str, is_sole: bool) -> NestedChecks {
    let (mut checks, mut package) = (Vec::new(), None);
    for line in output.lines().take(MOST_LINES) {
        let echoes_bare = matches!(&*task.program, "make" | "gmake" | "just");
        if !line.starts_with(['[', '>', '$', '\x1b', 't'])
            && !line.ends_with("Passed")
            && !echoes_bare
        {
            continue;
        }
        let line = shown(line);
        let mut commands = Vec::new();
        if let Some(command) = line.strip_prefix("> ") {
            // Before its command, npm names the package and the script, and pnpm the folder too.
            match command.splitn(3, ' ').collect::<Vec<_>>()[..] {
                [name, _, folder] if name.contains('@') => package = Some(folder.to_owned()),
                [name, script] if name.contains('@') => commands.push(format!("npm run {script}")),
                _ => commands.push(command.to_owned()),
            }
        } else if let Some((label, rest)) = line
            .trim_start_matches("task: ")
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "))
        {
            match rest.strip_prefix("$ ") {
                Some(command) => commands.extend([format!("mise run {label}"), command.to_owned()]),
                // The second is lint-staged's.
                None if line.starts_with("task: ") || label == "COMPLETED" => {
                    commands.push(rest.to_owned())
                }
                None => {}
            }
        } else if let Some(hook) = line.strip_suffix("...Passed") {
            // pre-commit names a hook, which is mostly called after its tool.
            let hook = hook.trim_end_matches('.');
            commands.push(
                tools::tool(&format!("{hook} check")).map_or(hook, |(name, _)| name).to_owned(),
            );
        } else if line.starts_with("$ ") || echoes_bare {
            commands.push(line.trim_start_matches("$ ").to_owned());
        }
        let label = line
            .trim_start_matches("task: ")
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'));
        let is_own = |name: &String| {
            let rest = label
                .zip(name.split_once(' '))
                .and_then(|((label, _), (_, task))| label.strip_prefix(task));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
        };
        if !is_sole && !task.names.iter().any(is_own) {
            continue;
        }
        // What is cut off a long command may be what narrows it.
        for command in commands.iter().filter(|command| !command.ends_with('…')) {
            let programs =
                flow::programs(command, package.as_deref().or(task.directory.as_deref()));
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

//! The examples in help texts and hints. They take their agents from the one list of agents.

use toolfold_agents::internal::{Profile, agents::ALL};

fn profiles() -> impl DoubleEndedIterator<Item = &'static Profile> {
    ALL.iter().map(|agent| agent.profile())
}

/// The agent that stands for all where there is room for one example: the last in the list that
/// can run headless.
fn featured() -> Option<&'static Profile> {
    profiles().rfind(|profile| profile.headless.is_some())
}

fn name_or_placeholder(profile: Option<&'static Profile>) -> &'static str {
    profile.map_or("AGENT", |profile| profile.name)
}

/// The agents' names on the command line, with the featured one first.
fn names() -> Vec<&'static str> {
    let mut names: Vec<&str> = profiles()
        .filter(|profile| !profile.launch.is_empty())
        .map(|profile| profile.name)
        .collect();
    let first = name_or_placeholder(featured());
    names.sort_by_key(|name| *name != first);
    names
}

/// A headless run that is piped into toolfold.
fn piped_run() -> String {
    format!("{} | toolfold", featured().and_then(|profile| profile.headless).unwrap_or("AGENT"))
}

/// Indented commands, each with its description in a second column.
fn described(examples: &[(&str, &str)]) -> String {
    let width = examples.iter().map(|(command, _)| command.len()).max().unwrap_or(0);
    let lines = examples.iter().map(|(command, what)| format!("  {command:<width$}   {what}"));
    lines.collect::<Vec<_>>().join("\n")
}

/// What follows the options in `toolfold --help`.
pub fn program() -> String {
    let examples = described(&[
        ("toolfold demo", "See it at work, with no agent"),
        ("toolfold", "Pick a saved conversation"),
        ("toolfold watch", "See which agent needs you"),
        ("toolfold summary", "Sum up the latest one here"),
        ("toolfold export -o run.html", "Share it as one page"),
        ("toolfold search 'exit 137'", "Find one by anything in it"),
        ("toolfold conversation.jsonl", "Print a saved conversation"),
        (&piped_run(), "Watch a headless run"),
        (&format!("toolfold chat {}", name_or_placeholder(featured())), "Work with an agent"),
    ]);
    format!(
        "Examples:\n{examples}\n\nExit status:\n  \
         0 if the input was drawn, 1 if it could not be read or recognised,\n  \
         2 for wrong usage; with --check, 3 if the run did not end well"
    )
}

pub fn print() -> String {
    let runs = profiles().filter_map(|profile| profile.headless).take(2);
    let piped: String = runs.map(|run| format!("  {run} | toolfold print\n")).collect();
    format!("Examples:\n{piped}  toolfold print --color always conversation.jsonl | less -R")
}

pub fn view() -> String {
    let examples = described(&[
        ("toolfold view", "Pick one of this directory's conversations"),
        ("toolfold view --follow", "Sit beside an agent's own interface"),
    ]);
    let export = profiles().find_map(|profile| profile.export);
    let piped = export.map(|export| format!("\n  {export} | toolfold view -")).unwrap_or_default();
    format!("Examples:\n{examples}{piped}")
}

pub fn summary() -> String {
    let examples = described(&[
        ("toolfold summary", "This directory's latest conversation"),
        ("toolfold summary --turn -1", "Its last turn"),
        ("toolfold summary --json run.jsonl", "For a script"),
    ]);
    format!("Examples:\n{examples}")
}

pub fn review() -> String {
    let examples = described(&[
        ("toolfold review", "Review the latest conversation's work"),
        ("toolfold review --against main", "Trace all that differs from main"),
        ("toolfold review --stat", "Count each file's hunks by origin"),
    ]);
    format!("Examples:\n{examples}")
}

pub fn diff() -> String {
    let examples = described(&[
        ("toolfold diff --stat", "What the latest conversation changed"),
        ("toolfold diff log.jsonl | git apply", "Make a log's changes here"),
        ("toolfold diff --path src --turn -1", "Its last turn's changes in one folder"),
    ]);
    format!(
        "Examples:\n{examples}\n\nExit status:\n  \
         3 if the log shows an edit that the patch lacks"
    )
}

pub fn export() -> String {
    let examples = described(&[
        ("toolfold export -o run.html", "The latest conversation, as one page"),
        ("toolfold export --turn -1 log.jsonl", "A last turn, as Markdown"),
        ("toolfold export --brief", "For a pull request"),
        ("toolfold export --format json | jq .", "For a script"),
    ]);
    format!(
        "Examples:\n{examples}\n\n\
         Masking knows only common kinds of secret. Read an export before you share it."
    )
}

pub fn list() -> String {
    let examples = described(&[
        ("toolfold list --all --since 7d", "Last week's, in every directory"),
        ("toolfold list --changed src/money.py", "Those that edited this file"),
    ]);
    format!("Examples:\n{examples}")
}

pub fn search() -> String {
    let examples = described(&[
        ("toolfold search round_cents", "In this directory's conversations"),
        ("toolfold search pool 'timed out'", "Both the word and the phrase"),
        ("toolfold search -a --in failures timeout", "In every directory's failures"),
        ("toolfold search --json -- --force", "For a script; text with a dash"),
    ]);
    format!("Examples:\n{examples}\n\nExit status:\n  1 if there is no hit, 2 for a wrong pattern")
}

pub fn watch() -> String {
    let examples = described(&[
        ("toolfold watch", "One live screen, for every project"),
        ("toolfold watch --json | jq .state", "For a script: each change of state"),
    ]);
    format!("Examples:\n{examples}")
}

pub const SKILL: &str = "Example:
  mkdir -p ~/.agents/skills/toolfold
  toolfold skill > ~/.agents/skills/toolfold/SKILL.md";

pub fn chat() -> String {
    let [first, second, third] =
        [profiles().next(), profiles().nth(1), featured()].map(name_or_placeholder);
    format!(
        "Examples:
  toolfold chat {first}
  toolfold chat {second} 'why does the build fail?'
  toolfold chat {third} --continue
  toolfold chat {second} --from conversation.jsonl
  toolfold chat -- my-agent --acp"
    )
}

/// The help for `chat`'s first argument.
pub fn agent_argument() -> String {
    format!(
        "{}, or one from your settings [default: default_agent, or a choice among those installed]",
        names().join(", ")
    )
}

/// A `chat` command that passes a flag on to the agent.
pub fn chat_with_flags() -> String {
    let launch = featured().map_or(&["AGENT"][..], |profile| profile.launch);
    format!("toolfold chat -- {} --model NAME", launch.join(" "))
}

/// First steps, for a user who has no saved conversation yet.
pub fn how_to_start() -> String {
    let names = names();
    let agents = match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => names.concat(),
    };
    let steps = described(&[
        ("toolfold demo", "see it at work, with no agent"),
        ("toolfold chat AGENT", "work with an agent"),
        (&piped_run(), "watch a headless run"),
        ("toolfold list --all", "list those of every directory"),
    ]);
    format!("{steps}\nAGENT is {agents}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_agent_that_chat_can_start_is_named_in_the_help_and_in_the_first_steps() {
        for profile in profiles().filter(|profile| !profile.launch.is_empty()) {
            assert!(agent_argument().contains(profile.name), "{}", profile.name);
            assert!(how_to_start().contains(profile.name), "{}", profile.name);
        }
    }
}

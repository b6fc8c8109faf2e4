//! The questions that are our own, in words: the connection's decisions, and the menus of options.

use std::collections::HashSet;

use super::{
    choice::{Choice, OnPick},
    question::Question,
};
use crate::chat::connection::{
    Decision, Goal, Named, PastSession, Planning, RewindPoint, SessionOption, SignIn, WantedBy,
};

/// Only the start of a history entry is searched: a long text would match any fuzzy query.
const SEARCHED_BYTES: usize = 1000;

/// `agent` is the agent's name.
pub fn decision(decision: Decision, agent: &str) -> Question {
    let restart = |label| Choice::new(label, OnPick::Restart).key('y');
    let quit = Choice::new("Quit", OnPick::Quit).key('n');
    match decision {
        Decision::Restart { can_rejoin } => {
            let label =
                if can_rejoin { "Restart it and resume the conversation" } else { "Restart it" };
            Question::decision(&format!("{agent} is not running."), vec![restart(label), quit])
        }
        Decision::KeepWaiting => {
            let wait = Choice::new("Keep waiting", OnPick::Dismiss);
            Question::decision(
                &format!("{agent} is silent."),
                vec![restart("Restart it"), wait, quit],
            )
        }
        Decision::StartAnew(problem) => {
            let start = Choice::new("Start a new one", OnPick::Open(Goal::New)).key('y');
            Question::decision(&problem, vec![start, quit])
        }
        Decision::ChooseValue { problem, category, option } => {
            let choice = |value: &Named| {
                let id = if value.id.eq_ignore_ascii_case(&value.name) { "" } else { &value.id };
                Choice::new(&label(value), OnPick::Prefer(category, Some(value.id.clone())))
                    .note(id)
            };
            let mut choices: Vec<Choice> =
                option.iter().flat_map(|option| &option.values).map(choice).collect();
            if choices.is_empty() {
                choices.push(Choice::new("Go on without", OnPick::Prefer(category, None)));
            }
            choices.push(quit);
            Question::decision(&format!("{problem} Nothing has been sent."), choices)
        }
        Decision::PickSession(sessions) => {
            let choice = |past: &PastSession| {
                Choice::new(&past.title, OnPick::Open(Goal::Load(past.id.clone())))
                    .note(&past.time())
            };
            Question::menu("Resume which conversation?", sessions.iter().map(choice).collect(), 0)
        }
        Decision::SignIn { ways, has_session, wanted_by } => {
            let text = if ways.is_empty() {
                format!("Sign in with {agent}'s own program, then restart it here.")
            } else {
                format!("Sign in to {agent}")
            };
            let choices = sign_in_choices(&ways, has_session);
            match wanted_by {
                WantedBy::Agent => Question::decision(&text, choices),
                WantedBy::User => Question::menu(&text, choices, 0),
            }
        }
    }
}

fn sign_in_choices(ways: &[SignIn], has_session: bool) -> Vec<Choice> {
    let choice = |way: &SignIn| {
        Choice::new(&way.method.name, OnPick::SignIn(way.clone())).note(&way.method.description)
    };
    let restart =
        Choice::new("Restart it", OnPick::Restart).note("if you have signed in elsewhere");
    let leave = if has_session {
        Choice::new("Not now", OnPick::Dismiss)
    } else {
        Choice::new("Quit", OnPick::Quit)
    };
    ways.iter().map(choice).chain([restart, leave]).collect()
}

/// All of a session's options.
pub fn options(options: &[SessionOption]) -> Question {
    let choice = |option: &SessionOption| {
        Choice::new(&option.name, OnPick::ShowOption(option.id.clone())).note(option.current_name())
    };
    Question::menu("Options", options.iter().map(choice).collect(), 0)
}

/// With its group, by which a menu can then be filtered too.
fn label(value: &Named) -> String {
    if value.group.is_empty() {
        value.name.clone()
    } else {
        format!("{}: {}", value.group, value.name)
    }
}

fn prompt_label(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
    start.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn rewind(points: Vec<RewindPoint>) -> Question {
    let choice =
        |point: RewindPoint| Choice::new(&prompt_label(&point.prompt), OnPick::Rewind(point));
    let text = "Go back to before which prompt?\nFiles are not restored.";
    Question::menu(text, points.into_iter().map(choice).collect(), 0)
}

/// What was typed before, newest first and each once.
pub fn history(entries: &[String]) -> Question {
    let mut seen = HashSet::new();
    let choice = |text: &String| Choice::new(&prompt_label(text), OnPick::Recall(text.clone()));
    let choices = entries.iter().rev().filter(|text| seen.insert(*text)).map(choice);
    Question::menu("Search the history", choices.collect(), 0)
}

/// The values of one option, with the current one picked. A switch for `planning` follows them.
pub fn values(option: &SessionOption, planning: Option<Planning>) -> Question {
    let current = option.values.iter().position(|value| value.id == option.current);
    let choices = option.values.iter().enumerate().map(|(at, value)| {
        let label =
            format!("{}{}", label(value), if Some(at) == current { " (current)" } else { "" });
        let action = OnPick::SetOption { option: option.id.clone(), value: value.id.clone() };
        Choice::new(&label, action).note(&value.description)
    });
    let switch = planning.map(|Planning { option, on, off, is_on }| {
        let set = |to: &Named| OnPick::SetOption { option: option.clone(), value: to.id.clone() };
        if is_on {
            Choice::new(&format!("Leave {}", on.name), set(off))
        } else {
            Choice::new(&on.name, set(on)).note(&on.description)
        }
    });
    Question::menu(&option.name, choices.chain(switch).collect(), current.unwrap_or(0))
}

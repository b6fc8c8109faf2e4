//! What a conversation is called, in every command.

use crate::{Event, model::event::is_slash_command};

/// A short prompt that led to this many updates of calls stays the title, so that a listing need
/// not read a long log to its end.
const MOST_CALL_UPDATES: usize = 200;
/// The words that an agent puts before a plan when it begins a conversation from it.
const BEFORE_A_PLAN: &str = "Implement the following plan:";

/// Chooses the title: the agent's own, or else the first prompt that says something.
#[derive(Clone, Debug, Default)]
pub struct TitleChoice {
    /// What the agent keeps apart from the conversation's events.
    given: Option<String>,
    own: Option<String>,
    prompt: Option<String>,
    /// A command such as `/model` counts only once the model goes to work on it.
    command: Option<String>,
    call_updates: usize,
}

impl TitleChoice {
    /// Sets a title that no event overrules.
    pub fn give(&mut self, title: String) {
        if !title.trim().is_empty() {
            self.given = Some(title);
        }
    }

    /// Takes in one event.
    pub fn follow(&mut self, event: &Event) {
        match event {
            Event::Title(title) if !title.trim().is_empty() => self.own = Some(title.clone()),
            Event::Prompt(_) | Event::Text(_) | Event::Call(_) if self.is_settled() => {}
            Event::Prompt(text) if is_slash_command(text) => self.command = Some(text.clone()),
            Event::Prompt(text) => {
                self.command = None;
                self.consider(text);
            }
            Event::Text(_) | Event::Call(_) => {
                if let Some(command) = self.command.take() {
                    self.consider(&command);
                }
                self.call_updates += usize::from(matches!(event, Event::Call(_)));
            }
            _ => {}
        }
    }

    fn consider(&mut self, prompt: &str) {
        if self.prompt.is_none() || says_something(prompt) {
            self.prompt = Some(prompt.to_owned());
        }
    }

    /// Whether there was a prompt, other than a command that the model never saw.
    pub fn has_prompt(&self) -> bool {
        self.prompt.is_some()
    }

    /// Whether no later prompt can become the title.
    pub fn is_settled(&self) -> bool {
        self.prompt.as_ref().is_some_and(|prompt| {
            self.given.is_some() || self.call_updates >= MOST_CALL_UPDATES || says_something(prompt)
        })
    }

    /// The title, which is not cut.
    pub fn finish(self) -> Option<String> {
        let prompt = self.prompt.or(self.command);
        self.given.or(self.own).or_else(|| Some(of_prompt(&prompt?).to_owned()))
    }
}

/// The prompt or, if it hands over a plan, that plan's heading.
pub(super) fn of_prompt(prompt: &str) -> &str {
    let Some(plan) = prompt.strip_prefix(BEFORE_A_PLAN).map(str::trim) else { return prompt };
    let lines = plan.lines().map(|line| line.trim_start_matches('#').trim());
    let is_a_label = |line: &str| ["", "Plan", "Context", "Summary", "Overview"].contains(&line);
    lines.into_iter().find(|line| !is_a_label(line)).unwrap_or(prompt)
}

/// More than `ls`, `go on` or `/init`. Some scripts have no spaces between their words.
fn says_something(prompt: &str) -> bool {
    prompt.split_whitespace().nth(2).is_some()
        || prompt.chars().filter(|c| !c.is_ascii()).nth(5).is_some()
}

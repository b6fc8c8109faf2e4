//! To-do lists and plans.

use toolfold_core::Step;

use crate::json::{Json, wire};

wire! {
    struct ListedStep {
        content: Json<'a>,
        description: Json<'a>,
        step: Json<'a>,
        text: Json<'a>,
        title: Json<'a>,
        status: Json<'a>,
        completed: Json<'a>,
    }
}

pub fn step(text: String, status: &str) -> Step {
    match status {
        "completed" | "done" => Step::done(text),
        "in_progress" => Step::active(text),
        "cancelled" | "deleted" => Step::dropped(text),
        _ => Step::pending(text),
    }
}

/// A to-do list or a plan, in any agent's spelling.
pub fn steps(list: Json) -> Vec<Step> {
    let convert = |entry: ListedStep| {
        let text = entry.content.or(entry.step).or(entry.text).or(entry.description);
        let text = text.or(entry.title).text();
        let status =
            if entry.completed.is_true() { "completed".into() } else { entry.status.text() };
        step(text.into_owned(), &status)
    };
    list.list().into_iter().map(convert).collect()
}

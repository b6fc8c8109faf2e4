//! `TaskCreate` and `TaskUpdate` change one entry at a time, so the list is kept here.

use toolfold_core::Step;

use crate::{
    decode::{markup, tool::steps},
    json::{Json, wire},
};

const MOST_TASKS: usize = 200;

wire! {
    struct TaskChange {
        #[serde(rename = "taskId")]
        id: Json<'a>,
        subject: Json<'a>,
        status: Json<'a>,
    }
}

struct TodoItem {
    /// The id of the call that made it, until the result tells its number.
    id: String,
    subject: String,
    status: String,
}

#[derive(Default)]
pub(super) struct Tasks(Vec<TodoItem>);

impl Tasks {
    /// Applies a call's arguments, and returns the whole list.
    pub fn change(&mut self, call: &str, arguments: Json) -> Vec<Step> {
        let change: TaskChange = arguments.parse();
        let id = if change.id.exists() { change.id.scalar() } else { call.into() };
        if !self.0.iter().any(|task| task.id == id) {
            if self.0.len() >= MOST_TASKS {
                self.0.remove(0);
            }
            self.0.push(TodoItem {
                id: id.to_string(),
                subject: format!("Task {id}"),
                status: String::new(),
            });
        }
        for task in self.0.iter_mut().filter(|task| task.id == id) {
            for (field, news) in
                [(&mut task.subject, change.subject), (&mut task.status, change.status)]
            {
                if let Some(news) = news.string() {
                    *field = news.into_owned();
                }
            }
        }
        self.0.iter().map(|task| steps::step(task.subject.clone(), &task.status)).collect()
    }

    pub fn created(&mut self, call: &str, result: &str) {
        if let Some(number) = result.strip_prefix("Task #").and_then(markup::number) {
            // Numbers begin again once a list is complete.
            self.0.retain(|task| task.id != number.to_string());
            for task in self.0.iter_mut().filter(|task| task.id == call) {
                task.id = number.to_string();
            }
        }
    }
}

//! Codex's subagents all run in the background, and their end and their answer come separately.

use std::path::PathBuf;

use toolfold_core::{Call, Status};

use crate::{
    agents::codex::item::{self, Item},
    decode::{
        context::Context,
        subagents::Search,
        tool::outcome::{Outcome, Reply},
    },
};

struct Subagent {
    call: String,
    thread: String,
    /// Its name among the agents, such as `/root/survey`.
    name: String,
    outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Agents(Vec<Subagent>);

impl Agents {
    pub fn started(&mut self, call: &str, thread: &str, name: &str) {
        if !self.0.iter().any(|agent| agent.call == call) {
            let (call, thread, name) = (call.to_owned(), thread.to_owned(), name.to_owned());
            self.0.push(Subagent { call, thread, name, outcome: Outcome::default() });
        }
    }

    pub fn item(&mut self, item: &Item) {
        let (thread, activity) = (item.agent_thread_id.text(), item.activity.text());
        if activity == "started" {
            return self.started(&item.id.text(), &thread, &item.agent_path.text());
        }
        let ended =
            item::agent_status(&activity).map(|status| (thread.into_owned(), Outcome::of(status)));
        for (thread, outcome) in ended.into_iter().chain(item.ended_agents()) {
            for agent in self.0.iter_mut().filter(|agent| agent.thread == thread) {
                agent.outcome = outcome.clone();
            }
        }
    }

    pub fn message(&mut self, author: &str, text: &str) {
        let answer =
            text.split_once("\nPayload:\n").filter(|(heading, _)| heading.contains("FINAL_ANSWER"));
        if let (Some(agent), Some((_, answer))) =
            (self.0.iter_mut().find(|agent| agent.name == author), answer)
        {
            let failed = answer.starts_with("Agent errored");
            let status = agent.outcome.status.unwrap_or(Status::Succeeded);
            agent.outcome.status = Some(if failed { Status::Failed } else { status });
            agent.outcome.reply = Reply::Answer(answer.into());
        }
    }

    /// Draws the subagents that have ended, or with `all`, the work of every one.
    pub fn report(&mut self, all: bool, cx: &mut Context) {
        for agent in self.0.extract_if(.., |agent| all || agent.outcome.status.is_some()) {
            // Logs are kept by day, and a subagent may begin on the next.
            let days = cx
                .logs
                .and_then(|logs| logs.log().parent()?.parent()?.read_dir().ok())
                .into_iter()
                .flatten()
                .flatten();
            let is_day = |name: &std::ffi::OsString| name.len() == 2;
            let days = days
                .map(|day| day.file_name())
                .filter(is_day)
                .map(|day| PathBuf::from("..").join(day));
            let directories = std::iter::once(PathBuf::new()).chain(days).collect();
            cx.attach(
                &[],
                &Search { directories, id: &agent.thread, call: &agent.call, session: "" },
            );
            let update: Call = item::end_agent(&agent.call, agent.outcome);
            cx.emit(update);
        }
    }
}

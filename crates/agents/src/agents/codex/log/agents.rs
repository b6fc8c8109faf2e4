//! Codex's subagents all run in the background. Their end and their answer come separately, and
//! in several records.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
};

use toolfold_core::{Status, internal::Recent};

use super::folders;
use crate::{
    agents::codex::item::{self, ThreadItem},
    decode::{
        context::Context,
        subagents::SubagentQuery,
        tool::outcome::{Outcome, Reply},
    },
    json::{Json, Members},
};

struct SubagentThread {
    /// The call that gave it its present task.
    call: String,
    thread: String,
    outcome: Outcome,
}

#[derive(Default)]
pub(super) struct Agents {
    /// Those that have not been drawn as ended, in the order of their start.
    working: BTreeMap<u64, SubagentThread>,
    /// Their numbers, by thread and by a name such as `/root/survey`.
    numbers: HashMap<String, u64>,
    ended: Vec<u64>,
    calls: Recent<()>,
    count: u64,
}

impl Agents {
    pub fn started(&mut self, call: &str, thread: &str, name: &str) {
        if self.calls.insert(call, ()) {
            self.count += 1;
            let names = [thread, name].into_iter().filter(|name| !name.is_empty());
            self.numbers.extend(names.map(|name| (name.to_owned(), self.count)));
            let (call, thread) = (call.to_owned(), thread.to_owned());
            self.working
                .insert(self.count, SubagentThread { call, thread, outcome: Outcome::default() });
        }
    }

    pub fn is_working(&self, name: &str) -> bool {
        self.numbers.get(name).is_some_and(|number| self.working.contains_key(number))
    }

    /// What is known already stays where `outcome` says less.
    fn end(&mut self, name: &str, outcome: Outcome) {
        let Some(&number) = self.numbers.get(name) else { return };
        let Some(agent) = self.working.get_mut(&number) else { return };
        if !agent.outcome.is(Status::Failed) {
            agent.outcome.status = outcome.status;
        }
        if !matches!(outcome.reply, Reply::Nothing) {
            agent.outcome.reply = outcome.reply;
        }
        self.ended.push(number);
    }

    pub fn item(&mut self, item: &ThreadItem) {
        let (thread, activity) = (item.agent_thread_id.text(), item.activity.text());
        if activity == "started" {
            return self.started(&item.id.text(), &thread, &item.agent_path.text());
        }
        if let Some(status) = item::agent_status(&activity) {
            self.end(&thread, Outcome::of(status));
        }
        self.states(item.agents_states);
    }

    /// Takes in a map from subagents to their states.
    pub fn states(&mut self, states: Json) {
        for (name, outcome) in item::ended_agents(states) {
            self.end(&name, outcome);
        }
    }

    /// The note to the model that a subagent has ended.
    pub fn notification(&mut self, json: &str) {
        let note: Members = Json::new(json.trim()).parse();
        if let Some(outcome) = item::agent_outcome(note.get("status")) {
            self.end(&note.get("agent_path").or(note.get("agent_id")).text(), outcome);
        }
    }

    /// A subagent has been closed in this state.
    pub fn closed(&mut self, name: &str, state: Json) {
        self.end(name, item::agent_outcome(state).unwrap_or(Outcome::of(Status::Cancelled)));
    }

    pub fn message(&mut self, author: &str, text: &str) {
        let answer =
            text.split_once("\nPayload:\n").filter(|(heading, _)| heading.contains("FINAL_ANSWER"));
        if let Some((_, answer)) = answer {
            let known = self
                .numbers
                .get(author)
                .and_then(|number| self.working.get(number)?.outcome.status);
            let status = if answer.starts_with("Agent errored") {
                Status::Failed
            } else {
                known.unwrap_or(Status::Succeeded)
            };
            self.end(
                author,
                Outcome { reply: Reply::Answer(answer.into()), ..Outcome::of(status) },
            );
        }
    }

    /// Draws the subagents that have ended.
    pub fn report(&mut self, cx: &mut Context) {
        self.ended.sort_unstable();
        for number in std::mem::take(&mut self.ended) {
            if let Some(agent) = self.working.remove(&number) {
                draw(agent, cx);
            }
        }
    }

    /// Draws the work of all that are left.
    pub fn finish(&mut self, cx: &mut Context) {
        std::mem::take(&mut self.working).into_values().for_each(|agent| draw(agent, cx));
    }
}

fn draw(agent: SubagentThread, cx: &mut Context) {
    let directories = vec![PathBuf::new()];
    let mut query =
        SubagentQuery { directories, id: &agent.thread, call: &agent.call, session: "" };
    if let Some(logs) = cx.logs.filter(|logs| !logs.has(&query)) {
        query.directories = folders::of_store(logs.log());
    }
    cx.attach(&[], &query);
    cx.emit(item::end_agent(&agent.call, agent.outcome));
}

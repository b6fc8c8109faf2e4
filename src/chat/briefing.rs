//! What `--from` has made of another conversation, until the agent has it.

use toolfold_agents::internal::attachments;
use toolfold_core::{Layout, Row, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Waiting,
    /// It went with a prompt whose turn has not ended yet.
    Sent,
    Received,
}

pub struct Briefing {
    /// The agent whose conversation it tells of.
    agent: Option<String>,
    text: String,
    stage: Stage,
}

impl Briefing {
    pub fn new(agent: Option<String>, text: String) -> Self {
        Self { agent, text, stage: Stage::Waiting }
    }

    /// Such as `Briefing from Codex, 3 KB`.
    pub fn title(&self) -> String {
        let agent = self.agent.as_deref().unwrap_or("another agent");
        format!("Briefing from {agent}, {} KB", self.text.len().div_ceil(1000))
    }

    pub fn is_waiting(&self) -> bool {
        self.stage == Stage::Waiting
    }

    /// The text for the agent, if it is still to go.
    pub fn send(&mut self) -> Option<String> {
        self.is_waiting().then(|| {
            self.stage = Stage::Sent;
            attachments::briefing(&self.text)
        })
    }

    /// A prompt that has failed, as for want of a sign-in, may never have reached the model.
    pub fn settle(&mut self, has_failed: bool) {
        if self.stage == Stage::Sent {
            self.stage = if has_failed { Stage::Waiting } else { Stage::Received };
        }
    }

    /// All of it, as the model reads it.
    pub fn rows(&self, layout: &Layout) -> Vec<Row> {
        let lines = self.text.lines().map(|line| Row::styled(line, Style::PLAIN));
        let title = [Row::new(), Row::styled(&self.title(), Style::BOLD)];
        title.into_iter().chain(lines).flat_map(|row| layout.wrap(&row)).collect()
    }
}

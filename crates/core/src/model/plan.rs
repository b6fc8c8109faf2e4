//! Plans and to-do lists.

/// One entry of a plan or a to-do list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) text: String,
    pub(crate) progress: Progress,
}

/// How far a [`Step`] has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Progress {
    /// It has not begun.
    Pending,
    /// The agent is working on it.
    Active,
    /// It is complete.
    Done,
    /// The agent gave it up.
    Dropped,
}

impl Step {
    /// A step that has not begun.
    pub fn pending(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Pending }
    }

    /// The step that the agent is working on.
    pub fn active(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Active }
    }

    /// A step that is complete.
    pub fn done(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Done }
    }

    /// A step that the agent gave up.
    pub fn dropped(text: impl Into<String>) -> Self {
        Self { text: text.into(), progress: Progress::Dropped }
    }

    /// What is to be done, in the agent's own words.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        self.progress
    }

    /// Whether it is still to do.
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.progress, Progress::Pending | Progress::Active)
    }

    pub(crate) fn checkbox(&self) -> &'static str {
        match self.progress {
            Progress::Pending => "[ ] ",
            Progress::Active => "[>] ",
            Progress::Done => "[x] ",
            Progress::Dropped => "[-] ",
        }
    }
}

/// A plan, and the one that it replaced.
#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub steps: Vec<Step>,
    pub before: Vec<Step>,
}

impl Plan {
    /// Agents send the whole list at every step. Only what changed is worth a row.
    pub fn changed_steps(&self) -> impl Iterator<Item = &Step> {
        let old = |at: usize, step| self.before.get(at) == Some(step);
        self.steps
            .iter()
            .enumerate()
            .filter(move |&(at, step)| !old(at, step))
            .map(|(_, step)| step)
    }

    /// Such as `1 of 3 done`.
    pub fn progress(&self) -> String {
        let done = self.steps.iter().filter(|step| step.progress == Progress::Done).count();
        format!("{done} of {} done", self.steps.len())
    }
}

//! Where a call stands.

/// Where a call stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// Announced, and not yet running.
    Pending,
    /// Waiting for the user's approval.
    Waiting,
    /// Running.
    Running,
    /// Started in the background. It holds nothing back, and its result may come as a new block.
    Background,
    /// Ended well.
    Succeeded,
    /// Ended badly.
    Failed,
    /// Refused by the user or by a policy.
    Rejected,
    /// Interrupted by the user.
    Cancelled,
    /// Had no result when its turn ended.
    Unfinished,
    /// Was made, in a log that does not record what came of it. It is neither a success nor a
    /// failure, and its edits are not taken to have happened.
    Unknown,
}

impl Status {
    pub(crate) fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Waiting | Self::Running)
    }

    /// Drawn as `⊘`.
    pub(crate) fn is_stopped(self) -> bool {
        matches!(self, Self::Rejected | Self::Cancelled | Self::Unfinished)
    }

    /// Pending or running, so that its row changes with time alone.
    pub(crate) fn is_active(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }

    /// Nothing says that it went wrong, or that it needs anyone.
    pub(crate) fn is_untroubled(self) -> bool {
        matches!(self, Self::Pending | Self::Running | Self::Succeeded | Self::Unknown)
    }

    pub(crate) fn is_final(self) -> bool {
        !self.is_open() && self != Self::Background
    }

    /// Agents misreport, so an update can only make a final status worse.
    pub(super) fn then(self, update: Self) -> Self {
        match (self, update) {
            (Self::Succeeded | Self::Unknown, Self::Failed) => update,
            (Self::Succeeded | Self::Failed | Self::Unknown, Self::Rejected | Self::Cancelled) => {
                update
            }
            _ if self.is_final() => self,
            (Self::Running | Self::Background, Self::Pending) => self,
            (Self::Background, Self::Running) => self,
            _ => update,
        }
    }
}

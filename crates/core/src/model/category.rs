//! R1: what a call does.

/// What a call does, which decides how it is drawn. Summaries count in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Category {
    /// Runs a shell command.
    Command,
    /// Looks for a pattern. Folds.
    Search,
    /// Reads files. Folds.
    Read,
    /// Lists a directory. Folds.
    List,
    /// Changes files.
    Edit,
    /// Writes a whole file.
    Write,
    /// Runs a subagent.
    Agent,
    /// Anything else, MCP tools included.
    Other,
}

impl Category {
    pub(crate) const ALL: [Self; 8] = [
        Self::Command,
        Self::Search,
        Self::Read,
        Self::List,
        Self::Edit,
        Self::Write,
        Self::Agent,
        Self::Other,
    ];

    /// The category of a display name such as `ReadFile` or `Shell`. What is unknown is `Other`,
    /// and so never folds.
    pub fn of(name: &str) -> Self {
        match name {
            "Shell" => Self::Command,
            "Grep" | "Glob" => Self::Search,
            "ReadFile" | "Read File" | "Read File(s)" => Self::Read,
            "ListFiles" | "Read Directory" => Self::List,
            "Edit" | "NotebookEdit" => Self::Edit,
            "WriteFile" => Self::Write,
            "Agent" | "Workflow" | "SendMessage" => Self::Agent,
            _ => Self::Other,
        }
    }

    pub(crate) fn folds(self) -> bool {
        matches!(self, Self::Search | Self::Read | Self::List)
    }

    pub(crate) fn edits(self) -> bool {
        matches!(self, Self::Edit | Self::Write)
    }

    /// Whether a count is of files, directories or patterns, and not of calls.
    pub(crate) fn counts_targets(self) -> bool {
        self.folds() || self.targets_are_paths()
    }

    pub(crate) fn targets_are_paths(self) -> bool {
        matches!(self, Self::Read | Self::List | Self::Edit | Self::Write)
    }
}

use toolfold_core::Category;

use super::arguments::Argument;

/// How a tool's arguments and result are to be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    Shell,
    Read,
    Search,
    List,
    Edit,
    Write,
    /// Changes files with a `*** Begin Patch` text.
    Patch,
    Agent,
    /// Sends a whole to-do list.
    Todo,
    /// Adds or changes one entry of a to-do list.
    Task,
    /// Puts a plan in Markdown to the user.
    Proposal,
    /// Fetches the output of a background command.
    Poll,
    /// Stops a background task.
    Stop,
    /// Asks the user.
    Question,
    WebSearch,
    /// Changes how the agent goes on, and answers with instructions for the model.
    Switch,
    Memory,
    /// Calls the tool that its arguments name.
    Wrapper,
    #[default]
    Other,
}

/// What an agent calls its tools and their arguments.
pub struct ToolTable {
    /// Native name, display name, shape.
    pub names: &'static [(&'static str, &'static str, Shape)],
    /// Its own names of arguments, beyond those that most agents share. Of two for the same
    /// argument, the first counts.
    pub arguments: &'static [(&'static str, Argument)],
    /// Titles in ACP that say nothing but which tool it is.
    pub placeholder_titles: &'static [&'static str],
}

impl ToolTable {
    /// The display name and shape of the tool with this native name.
    pub fn find(&self, native: &str) -> Option<(&'static str, Shape)> {
        self.names.iter().find(|tool| tool.0 == native).map(|tool| (tool.1, tool.2))
    }
}

impl Shape {
    pub fn category(self) -> Category {
        match self {
            Self::Shell => Category::Command,
            Self::Read => Category::Read,
            Self::Search => Category::Search,
            Self::List => Category::List,
            Self::Edit | Self::Patch => Category::Edit,
            Self::Write => Category::Write,
            Self::Agent => Category::Agent,
            _ => Category::Other,
        }
    }
}

//! What a chat asks of the world, since it touches no process, file or terminal itself.

/// What the host is to do.
#[derive(Debug, PartialEq, Eq)]
pub enum Effect {
    /// Ends the agent's process, if there is one, and starts another.
    Start,
    Stop,
    /// Writes a line to the agent.
    Send(String),
    /// Keeps a message of our own for the viewer.
    Note(String),
    /// Adds to the history file.
    Remember(String),
    /// Starts one of the user's own commands.
    RunCommand(String),
    /// Writes to that command's terminal.
    TypeIn(Vec<u8>),
    StopCommand,
    /// Lists the files that can be mentioned.
    ListFiles,
    /// Lists the agent's saved conversations from its logs, for an agent that cannot list them.
    ListSaved,
}

/// What the loop is to do with the terminal.
#[derive(Debug, PartialEq, Eq)]
pub enum Request {
    /// Opens this text in the user's editor.
    Edit(String),
    /// Lends the terminal to the agent's own sign-in.
    SignIn(Invocation),
    View,
    Suspend,
    Bell,
    Quit,
}

/// What to add to the agent's command line and environment, to make it sign the user in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

//! What a chat asks of the world, since it touches no process, file or terminal itself.

use super::connection::SessionId;
use crate::report::Page;

/// A file that a message may refer to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileMention {
    /// The paths that could be meant, of which the first that exists is.
    pub readings: Vec<String>,
    /// It was written without `@`, and so counts only if it is an image.
    pub is_bare: bool,
}

/// Tells one message that waits to be sent from the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OutgoingId(pub u64);

/// The chat's directory and branch, for the status row and the title.
#[derive(Default)]
pub struct ProjectLabel {
    /// With `~` for the home directory.
    pub path: String,
    /// The path's last component.
    pub name: String,
    pub branch: Option<String>,
}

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
    /// Looks up the directory's name and branch.
    FindProject,
    /// Reads the files that a message refers to.
    ReadFiles(OutgoingId, Vec<FileMention>),
    /// Saves the clipboard's image to a file, so that it can be mentioned.
    PasteImage,
    /// Lists the agent's saved conversations from its logs, for an agent that cannot list them.
    ListSaved,
    /// Finds and draws the log of the conversation whose id is this, or begins with it.
    ReadLog(SessionId),
    /// Reads the files that an edit which waits for approval would change.
    ReadEdited(Vec<String>),
    /// Reads from the open conversation's log why its last request to the model has failed.
    ReadFailure,
    /// Reads from a conversation's log which mode and model it last had.
    ReadLastUsed(SessionId),
}

/// What the loop is to do with the terminal.
#[derive(Debug, PartialEq, Eq)]
pub enum UiRequest {
    /// Opens this text in the user's editor.
    Edit(String),
    /// Lends the terminal to the agent's own sign-in.
    SignIn(AgentCommand),
    View,
    /// Opens Git's diff in the viewer.
    Review,
    /// Adds to the scrollback.
    Append(Printout),
    /// Offers this text as the draft, where that can be edited.
    Suggest(String),
    Suspend,
    /// The user is needed, and may be looking elsewhere.
    Bell,
    Quit,
}

/// What one of our `/commands` writes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Printout {
    /// The summary or the net change.
    Report(Page),
    Briefing,
    /// The commands that run in the background, with their latest output.
    Jobs,
}

/// How to change the agent's command line and environment, to make it sign the user in.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AgentCommand {
    /// Another program to run, which gets none of the agent's arguments.
    pub program: Option<String>,
    /// Without these it opens its own interface.
    pub dropped_flags: &'static [&'static str],
    pub arguments: Vec<String>,
    pub variables: Vec<(String, String)>,
}

//! Codex: `exec --json`, and its logs from the first format to the current one.

mod item;
mod log;
mod model_copy;
pub mod patch;
mod script;
mod stream;

pub use self::{item::agent_status, log::Log, stream::Stream};
use super::tools::{Shape, Table};

pub const TOOLS: Table = &[
    ("exec_command", "Shell", Shape::Shell),
    ("shell", "Shell", Shape::Shell),
    ("shell_command", "Shell", Shape::Shell),
    ("local_shell", "Shell", Shape::Shell),
    ("container.exec", "Shell", Shape::Shell),
    ("read_file", "ReadFile", Shape::Read),
    ("view_image", "ReadFile", Shape::Read),
    ("grep_files", "Grep", Shape::Search),
    ("list_dir", "ListFiles", Shape::List),
    ("apply_patch", "Edit", Shape::Patch),
    ("update_plan", "Todo", Shape::Todo),
    ("spawn_agent", "Agent", Shape::Agent),
    ("wait_agent", "WaitForAgent", Shape::Agent),
    ("send_input", "SendMessage", Shape::Agent),
    ("send_message", "SendMessage", Shape::Agent),
    ("followup_task", "SendMessage", Shape::Agent),
    ("write_stdin", "ShellInput", Shape::Other),
    ("web_search", "WebSearch", Shape::Other),
];

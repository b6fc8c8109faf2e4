//! What toolfold knows of one agent. Shared code names no vendor, and asks this trait.

use std::borrow::Cow;

use crate::{
    acp::{client::ClientNotes, quirks::Quirks, wire::Update},
    agents::unknown::Guesses,
    decode::{
        format::{Evidence, Format},
        tool::{
            outcome::{Outcome, Rest, ResultText},
            shape::{Shape, ToolTable},
        },
        user_message::UserMessage,
    },
    json::{Json, Members},
    saved::logs::SavedLogs,
    shell::Syntax,
};

/// An agent's names, and how a user gets and starts it.
pub struct Profile {
    /// The name on toolfold's command line.
    pub name: &'static str,
    /// The name that its vendor gives it.
    pub title: &'static str,
    /// The command line that speaks ACP, or nothing if it has none.
    pub launch: &'static [&'static str],
    /// The shell command that installs what `launch` runs.
    pub install: &'static str,
    /// A headless run that writes its stream, as an example for help texts.
    pub headless: Option<&'static str>,
    /// The command that prints a saved conversation, if the agent has no log files.
    pub export: Option<&'static str>,
}

/// The defaults describe an agent that speaks plain ACP and has no formats of its own.
///
/// Wording counts only for the agent that writes it, so no default looks for any.
pub trait Agent: Sync {
    fn profile(&self) -> &'static Profile;

    /// Its streams and logs.
    fn formats(&self) -> &'static [Format] {
        &[]
    }

    /// Where its logs lie.
    fn saved_logs(&self) -> Option<&'static dyn SavedLogs> {
        None
    }

    fn tools(&self) -> &'static ToolTable {
        &ToolTable { names: &[], arguments: &[], placeholder_titles: &[] }
    }

    /// Whether it lacks tools for gathering, so that its commands that only read fold.
    fn reads_through_shell(&self) -> bool {
        false
    }

    /// The syntax of the commands that this tool runs. `None` is that of the user's shell.
    fn shell_syntax(&self, _native: &str) -> Option<Syntax> {
        None
    }

    /// What names a subagent's task, if these arguments say so in a way of its own.
    fn task_name(&self, _arguments: Json) -> Option<String> {
        None
    }

    /// Whether it runs each command as `bash -lc COMMAND`, and applies patches with a command.
    fn wraps_commands(&self) -> bool {
        false
    }

    /// Whether a path whose last components are these lies in its own memory directory.
    fn is_memory(&self, _components: &[&str]) -> bool {
        false
    }

    /// Whether a path whose last components are these lies where it keeps plans or scratch files.
    fn is_plan(&self, _components: &[&str]) -> bool {
        false
    }

    /// The file that its tools take this argument for.
    fn meant_path<'a>(&self, written: Cow<'a, str>) -> Cow<'a, str> {
        written
    }

    /// Whether these arguments start a kind of subagent that has no tool to edit with.
    fn subagent_only_reads(&self, _arguments: &Members) -> bool {
        false
    }

    /// Its memory directory on this machine, if the user has moved it.
    fn moved_memory(&self) -> Option<&'static str> {
        None
    }

    /// Corrects `outcome` by the wording of a result, and says whether the rest is worth showing.
    fn read_result(&self, _outcome: &mut Outcome, _shape: Shape, _text: &ResultText) -> Rest {
        Rest::Output
    }

    /// A result without what the agent added to it for the model.
    fn clean_result<'a>(&self, _shape: Shape, text: &'a str) -> Cow<'a, str> {
        text.into()
    }

    /// Sorts what it stores as a message of the user.
    fn read_user_message(&self, text: &str) -> UserMessage {
        UserMessage::words(text)
    }

    /// A prompt without the last link that it appended for an `@file` mention, if there is one.
    fn without_mention_link<'a>(&self, _prompt: &'a str) -> Option<&'a str> {
        None
    }

    /// Whether this is the name that it gives in ACP's handshake, in lower case. Without a table of
    /// tools it is drawn better as an unknown agent, so it answers to no name.
    fn has_acp_name(&self, name: &str) -> bool {
        !self.tools().names.is_empty() && name.contains(self.profile().name)
    }

    /// How far a call gives it away, in a recording whose handshake does not.
    fn recognise_acp_call(&self, _session: &str, _call: &Update) -> Evidence {
        Evidence::None
    }

    /// What `chat` must know in order to drive it.
    fn client_notes(&self) -> &'static ClientNotes {
        &ClientNotes::NONE
    }

    /// How it departs from ACP, with fresh state for one connection.
    fn acp_quirks(&self) -> Box<dyn Quirks> {
        Box::new(Guesses::default())
    }
}

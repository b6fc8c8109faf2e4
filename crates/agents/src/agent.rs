//! What toolfold knows of one agent.

/// An agent's names, and how a user gets and starts it.
pub struct Profile {
    /// The name on toolfold's command line.
    pub name: &'static str,
    /// The name that its vendor gives it.
    pub title: &'static str,
    /// The command line that speaks ACP.
    pub launch: &'static [&'static str],
    /// The shell command that installs what `launch` runs.
    pub install: &'static str,
    /// A headless run that writes its stream, as an example for help texts.
    pub headless: Option<&'static str>,
    /// The command that prints a saved conversation, if the agent has no log files.
    pub export: Option<&'static str>,
}

pub trait Agent: Sync {
    fn profile(&self) -> &'static Profile;
}

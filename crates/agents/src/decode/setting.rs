//! What is known of where a conversation takes place.

use crate::shell::Syntax;

#[derive(Default)]
pub struct Setting {
    pub directory: String,
    /// The user's shell, if the agent has named it.
    pub shell: Option<Syntax>,
    /// Memory directories that the agent has named.
    pub memories: Vec<String>,
    /// Whether the agent's settings on this machine may be looked at.
    pub is_local: bool,
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split(['/', '\\']).filter(|part| !part.is_empty())
}

/// Whether `path` lies in `folder`, or is that folder. No folder holds nothing.
pub fn is_within(path: &str, folder: &str) -> bool {
    let mut parts = components(path);
    !folder.is_empty() && components(folder).all(|part| parts.next() == Some(part))
}

impl Setting {
    pub fn local() -> Self {
        Self { is_local: true, ..Self::default() }
    }

    /// The syntax of the user's shell, for an agent that runs its commands in that.
    pub fn users_shell(&self) -> Syntax {
        let is_windows =
            self.directory.get(1..2) == Some(":") || self.directory.starts_with("\\\\");
        self.shell.unwrap_or(if is_windows { Syntax::PowerShell } else { Syntax::Posix })
    }

    /// Whether the file is part of the project. A home directory is no project.
    pub fn is_in_project(&self, path: &str) -> bool {
        let parts: Vec<&str> =
            components(&self.directory).filter(|part| !part.ends_with(':')).collect();
        let is_home =
            matches!(parts[..], [] | ["root"] | ["home" | "Users", _] | ["var", "home", _]);
        let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
        !is_absolute || (!is_home && is_within(path, &self.directory))
    }
}

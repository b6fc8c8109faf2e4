//! The net change as a patch that `git apply` accepts.

use std::fmt::Write;

use crate::digest::report::{ChangeKind, ChangedFile};

impl ChangedFile {
    /// The file's part of a Git patch. `None` if it cannot be rebuilt, or may not be named.
    ///
    /// Its lines are the file's own, control characters included, so it is not for a terminal.
    pub fn patch(&self) -> Option<String> {
        let (Ok(hunks), false) = (&self.hunks, self.is_outside || self.is_aside) else {
            return None;
        };
        let (mut old, mut new) = (quoted("a/", self.first_path()), quoted("b/", &self.path));
        let mut patch = format!("diff --git {old} {new}\n");
        // No log tells a file's mode, and Git wants one here.
        match &self.kind {
            ChangeKind::Changed => {}
            ChangeKind::Created => {
                patch.push_str("new file mode 100644\n");
                old = "/dev/null".to_owned();
            }
            ChangeKind::Deleted => {
                patch.push_str("deleted file mode 100644\n");
                new = "/dev/null".to_owned();
            }
            ChangeKind::Moved(from) => {
                let (from, to) = (quoted("", from), quoted("", &self.path));
                let _ = writeln!(patch, "rename from {from}\nrename to {to}");
            }
        }
        if !hunks.is_empty() {
            // A tab ends a name that holds a space.
            let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
            let _ = write!(patch, "--- {old}{}\n+++ {new}{}\n{hunks}", end(&old), end(&new));
        }
        Some(patch)
    }
}

/// As Git quotes a path: in the manner of C, if it holds anything but printable ASCII.
fn quoted(prefix: &str, path: &str) -> String {
    let mut escaped = String::new();
    for byte in path.bytes() {
        let _ = match byte {
            b'"' | b'\\' => write!(escaped, "\\{}", char::from(byte)),
            b' '..=b'~' => write!(escaped, "{}", char::from(byte)),
            _ => write!(escaped, "\\{byte:03o}"),
        };
    }
    if escaped == path { format!("{prefix}{path}") } else { format!("\"{prefix}{escaped}\"") }
}

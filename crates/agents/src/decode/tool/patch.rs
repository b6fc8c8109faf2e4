//! The `*** Begin Patch` format, and what a change to several files is called.

use toolfold_core::{Call, Category, Diff};

/// One file of a patch.
pub struct ChangedPath {
    pub path: String,
    pub is_new: bool,
    pub diff: Diff,
}

/// `call` making these changes. One that only adds files is a write.
pub fn changing(mut call: Call, changes: Vec<ChangedPath>) -> Call {
    if !changes.is_empty() && changes.iter().all(|change| change.is_new) {
        call = call.name("WriteFile").category(Category::Write);
    }
    changes.into_iter().fold(call, |call, change| call.target(change.path).diff(change.diff))
}

/// The patch in `apply_patch <<EOF ... EOF`, if the command is nothing else.
pub fn in_command(command: &str) -> Option<&str> {
    let (first, rest) = command.trim().split_once('\n')?;
    let word = first.strip_prefix("apply_patch <<")?.trim();
    let quoted =
        ['\'', '"'].iter().find_map(|quote| word.strip_prefix(*quote)?.strip_suffix(*quote));
    let end = quoted.unwrap_or(word);
    let is_a_word = !end.is_empty() && end.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // Without quotes, the shell would run what the patch substitutes.
    let is_inert = |patch: &str| quoted.is_some() || !patch.contains(['$', '`']);
    rest.strip_suffix(end)
        .filter(|patch| is_a_word && is_inert(patch) && !patch.lines().any(|line| line == end))
}

pub fn describe(call: Call, patch: &str) -> Call {
    changing(call, changes(patch))
}

pub fn changes(patch: &str) -> Vec<ChangedPath> {
    let change = |file: PatchedFile| ChangedPath {
        path: file.path.to_owned(),
        is_new: file.action == "Add File",
        diff: file.diff(),
    };
    files(patch).into_iter().map(change).collect()
}

/// What a patch says of one file.
pub struct PatchedFile<'a> {
    action: &'a str,
    pub path: &'a str,
    pub moved_to: Option<&'a str>,
    /// As in a unified diff, but without line numbers.
    pub hunks: String,
}

impl PatchedFile<'_> {
    pub fn diff(self) -> Diff {
        let diff = Diff::patch(self.path, self.hunks);
        match (self.action, self.moved_to) {
            ("Add File", _) => diff.created(),
            ("Delete File", _) => diff.deleted(),
            (_, Some(to)) => diff.renamed(to),
            _ => diff,
        }
    }
}

pub fn files(patch: &str) -> Vec<PatchedFile<'_>> {
    let mut files: Vec<PatchedFile> = Vec::new();
    for line in patch.lines() {
        let directive = line.strip_prefix("*** ");
        match (directive.and_then(|rest| rest.split_once(": ")), files.last_mut()) {
            (Some(("Move to", path)), Some(file)) => file.moved_to = Some(path),
            (Some((action, path)), _) => {
                // A new file's lines can be numbered; the others' place is not known.
                let hunks =
                    if action == "Add File" { "@@ -0,0 +1 @@\n" } else { "@@\n" }.to_owned();
                files.push(PatchedFile { action, path: path.trim(), moved_to: None, hunks });
            }
            (None, Some(file)) if directive.is_none() => {
                file.hunks.push_str(if line.starts_with("@@") { "@@" } else { line });
                file.hunks.push('\n');
            }
            (None, _) => {}
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_does_more_than_patch_stays_a_command() {
        assert_eq!(in_command("apply_patch <<'EOF'\n+$a\nEOF"), Some("+$a\n"));
        for command in [
            "apply_patch <<EOF;rm a\n+a\nEOF;rm a",
            "apply_patch <<EOF\n+$(rm a)\nEOF",
            "apply_patch <<'EOF'\nEOF\nrm a\nEOF",
        ] {
            assert_eq!(in_command(command), None, "{command}");
        }
    }
}

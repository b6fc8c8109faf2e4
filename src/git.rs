//! Asks the user's `git` about the repository that toolfold is run in.
//!
//! Only plumbing is used, because `git diff` rewrites the index. Every setting that names a program
//! is turned off.

mod patches;
mod untracked;

use std::{
    io::{self, BufReader, Read},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    thread,
    time::{SystemTime, UNIX_EPOCH},
};

use toolfold_agents::internal::saved::work_tree_top;

use toolfold_core::internal::{ChangeKind, FilePatch};

use crate::{
    error::{Error, Result, ResultExt},
    platform,
};

/// The lines of a larger file, or of a larger patch of one, are only counted.
const MOST_FILE_BYTES: usize = 8 << 20;
/// The same, once so much has been kept of Git's diff or of the untracked files.
const MOST_BYTES: usize = 128 << 20;
const TOO_LARGE: &str = "too large to trace";
const BINARY: &str = "binary file";

pub struct Repository {
    pub top: PathBuf,
}

/// `None` if Git refuses without a word, as it does for what does not exist.
fn answer(command: &mut Command) -> Result<Option<String>> {
    let Output { status, stdout, stderr } = command.output().map_err(cannot_start)?;
    match (status.success(), stderr.is_empty()) {
        (true, _) => {
            let text = String::from_utf8_lossy(&stdout);
            Ok(Some(text.strip_suffix('\n').unwrap_or(&text).to_owned()))
        }
        (false, true) => Ok(None),
        (false, false) => Err(complaint(&stderr)),
    }
}

fn cannot_start(error: io::Error) -> Error {
    Error::new("cannot run git").caused_by(error).hint("a review needs Git on the PATH")
}

fn complaint(stderr: &[u8]) -> Error {
    let text = String::from_utf8_lossy(stderr);
    let cause = text.lines().find_map(|line| line.strip_prefix("fatal: "));
    Error::new(format!("git: {}", cause.or(text.lines().next()).unwrap_or("it failed")))
}

fn git() -> Command {
    let mut command = platform::command("git");
    command.args(["--no-optional-locks", "-c", "core.fsmonitor="]).stdin(Stdio::null());
    // A partial clone would fetch what it lacks. `GIT_DIFF_OPTS` would override the context.
    command.env("GIT_NO_LAZY_FETCH", "1").env_remove("GIT_DIFF_OPTS");
    command
}

impl Repository {
    /// The one around the present directory.
    pub fn here() -> Result<Self> {
        let output = git().args(["rev-parse", "--show-toplevel"]).output().map_err(cannot_start)?;
        let top = String::from_utf8_lossy(&output.stdout);
        let top = top.strip_suffix('\n').unwrap_or(&top);
        if !output.status.success() || top.is_empty() {
            let error = Error::new(format!(
                "a review needs a Git repository ({})",
                complaint(&output.stderr)
            ));
            return Err(
                error.hint("run it in the project, or see `toolfold diff`, which needs none")
            );
        }
        Ok(Self { top: top.into() })
    }

    fn git(&self) -> Command {
        let mut command = git();
        command.current_dir(&self.top);
        command
    }

    /// How many folders below the top a directory lies, if it is part of this working tree.
    pub fn depth_of(&self, directory: &Path) -> Option<usize> {
        let inside = directory.strip_prefix(&self.top).ok()?;
        let depth = inside.components().count();
        let is_another = |top: &Path| top != self.top && top.starts_with(&self.top);
        (!work_tree_top(directory).is_some_and(is_another)).then_some(depth)
    }

    /// The id of the commit that a revision names, if there is one.
    pub fn commit(&self, revision: &str) -> Result<Option<String>> {
        let verify = |name: &str| {
            answer(self.git().args(["rev-parse", "--verify", "--quiet", "--end-of-options", name]))
        };
        // In `:/words`, the suffix would be more words.
        if revision.starts_with(":/") {
            verify(revision)
        } else {
            verify(&format!("{revision}^{{commit}}"))
        }
    }

    /// The last commit before that time on the way to `head`, which is a commit's id.
    pub fn last_commit_before(&self, head: &str, time: SystemTime) -> Result<Option<String>> {
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let limit = format!("--min-age={seconds}");
        let found =
            answer(self.git().args(["rev-list", "-1", "--first-parent", &limit, head, "--"]))?;
        Ok(found.filter(|id| !id.is_empty()))
    }

    /// The diff from a commit, or from nothing, to the working tree with its untracked files, in
    /// the order of their paths. Each hunk has so many lines of `context`.
    pub fn diff(&self, commit: Option<&str>, context: usize) -> Result<Vec<FilePatch>> {
        let (tracked, untracked) = thread::scope(|scope| {
            let untracked = scope.spawn(|| self.untracked());
            (self.tracked(commit, context), untracked.join())
        });
        let mut files = tracked?;
        files.extend(untracked.map_err(|_| Error::new("cannot list the untracked files"))??);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // A file that became a link, or that left only the index, is deleted and then made anew.
        files.dedup_by(|new, old| {
            let is_same = new.path == old.path;
            if is_same {
                old.kind = ChangeKind::Changed;
                old.hunks.push_str(&new.hunks);
                old.notes.append(&mut new.notes);
                old.notes.dedup();
                old.counts = None;
            }
            is_same
        });
        Ok(files)
    }

    fn untracked(&self) -> Result<Vec<FilePatch>> {
        let names = answer(self.git().args(["ls-files", "-z", "--others", "--exclude-standard"]))?;
        Ok(untracked::read(&self.top, names.unwrap_or_default().split_terminator('\0')))
    }

    fn tracked(&self, commit: Option<&str>, context: usize) -> Result<Vec<FilePatch>> {
        let tree = match commit {
            Some(commit) => commit.to_owned(),
            None => answer(self.git().args(["hash-object", "-t", "tree", "--stdin"]))?
                .unwrap_or_default(),
        };
        let mut command = self.git();
        for filter in self.filters()? {
            for setting in ["clean=", "process=", "required=false"] {
                command.args(["-c", &format!("{filter}.{setting}")]);
            }
        }
        // To see whether a submodule is dirty, Git would run in it, under its own settings.
        command.args(["diff-index", "--patch", "--find-renames", "--no-ext-diff", "--no-textconv"]);
        command.args(["--ignore-submodules=dirty", &format!("--unified={context}"), &tree, "--"]);
        let mut child =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(cannot_start)?;
        let (stdout, stderr, mut said) = (child.stdout.take(), child.stderr.take(), Vec::new());
        let files = thread::scope(|scope| {
            scope.spawn(|| stderr.map(|mut stderr| stderr.read_to_end(&mut said)));
            stdout
                .map(|stdout| patches::read(BufReader::with_capacity(1 << 16, stdout)))
                .transpose()
        });
        if !child.wait()?.success() {
            return Err(complaint(&said));
        }
        Ok(files.context("cannot read Git's diff")?.unwrap_or_default())
    }

    /// The sections of the settings that name programs for files to pass through, as `filter.lfs`.
    fn filters(&self) -> Result<Vec<String>> {
        let keys =
            answer(self.git().args(["config", "-z", "--name-only", "--get-regexp", r"^filter\."]))?;
        let keys = keys.unwrap_or_default();
        let sections = keys.split_terminator('\0').filter_map(|key| key.rsplit_once('.'));
        let mut filters: Vec<String> = sections.map(|(section, _)| section.to_owned()).collect();
        filters.dedup();
        match filters.iter().find(|name| name.contains(['=', char::REPLACEMENT_CHARACTER])) {
            Some(name) => {
                Err(Error::new(format!("Git's setting {name} cannot be turned off for a review")))
            }
            None => Ok(filters),
        }
    }
}

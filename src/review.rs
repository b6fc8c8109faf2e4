//! Joins Git's diff to a conversation, for `review` and for `chat`.

pub mod json;

use std::path::Path;

use toolfold_core::{
    Layout,
    internal::{ChangePage, DiffBase, Digest, Report, Scope, TracedFile},
};

use crate::{
    error::{Error, Result},
    git::Repository,
    input::Rereadable,
    report,
};

/// Unchanged lines around each hunk: enough to trace it, and enough for a reader to open.
pub const TRACING_CONTEXT: usize = 3;
pub const READING_CONTEXT: usize = 1000;
/// As many as Git abbreviates an id to, at least.
const SHORT_ID: usize = 7;

/// A report that can trace a diff, and the input once more, for the viewer.
pub fn read(input: Rereadable) -> Result<(Report, Rereadable)> {
    let ([input, again], digest) = (input.twice()?, Digest::new(Scope::Whole).keeping_trail());
    Ok((report::read(input, "the conversation", digest, || true)?.0, again))
}

/// What the working tree is compared with.
pub struct Against {
    /// `None` for an empty tree.
    pub commit: Option<String>,
    /// Why it is that.
    reason: String,
}

impl Against {
    /// A revision that the user gave.
    pub fn named(repository: &Repository, revision: &str) -> Result<Self> {
        let Some(commit) = repository.commit(revision)? else {
            let error = Error::new(format!("`{revision}` names no commit of this repository"));
            return Err(error.hint("give another, or leave out --against"));
        };
        let reason =
            if commit.starts_with(revision) { String::new() } else { format!(" ({revision})") };
        Ok(Self { commit: Some(commit), reason })
    }

    /// Where the conversation began.
    pub fn start_of(repository: &Repository, report: &Report) -> Result<Self> {
        let is_id =
            |id: &&String| id.len() >= SHORT_ID && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        let named = report.first_commit.as_ref().filter(is_id);
        // A branch can have such a name too.
        if let Some(id) = named
            && let Ok(Some(commit)) = repository.commit(id)
            && commit.starts_with(id)
        {
            return Ok(Self {
                commit: Some(commit),
                reason: ", the commit that the log names".into(),
            });
        }
        let (commit, reason) = match (repository.commit("HEAD")?, report.started) {
            (None, _) => (None, "since the repository has no commit"),
            (head, None) => (head, "which is HEAD, since the log tells no time"),
            (Some(head), Some(time)) => match repository.last_commit_before(&head, time)? {
                None => (None, "since every commit is later than the conversation's start"),
                commit => (commit, "the last commit before the conversation began"),
            },
        };
        let lacking =
            if named.is_some() { "; the commit that the log names is not here" } else { "" };
        let directory = Path::new(&report.directory);
        let elsewhere = if directory.is_dir()
            && !repository.top.starts_with(directory)
            && repository.depth_of(directory).is_none()
        {
            format!("; the conversation ran in {}, not here", report.directory)
        } else {
            String::new()
        };
        Ok(Self { commit, reason: format!(", {reason}{lacking}{elsewhere}") })
    }

    /// What follows the word "against".
    pub fn words(&self) -> String {
        let name =
            self.commit.as_ref().map_or("an empty tree", |id| id.get(..SHORT_ID).unwrap_or(id));
        format!("{name}{}", self.reason)
    }

    /// The report's digest must have kept the trail.
    pub fn trace(
        &self,
        repository: &Repository,
        report: &Report,
        context: usize,
    ) -> Result<Vec<TracedFile>> {
        let patches = repository.diff(self.commit.as_deref(), context)?;
        let depth = repository.depth_of(Path::new(&report.directory));
        Ok(report.trace(patches, &repository.top.to_string_lossy(), depth))
    }

    pub fn page(&self, report: &Report, files: Vec<TracedFile>, layout: &Layout) -> ChangePage {
        ChangePage::new(report, files, DiffBase::Git(format!("Against {}", self.words())), layout)
    }
}

//! The commits, pushes and pull requests that a conversation made.

use super::run::Run;
use crate::{
    digest::report::{Commit, Delivered},
    rules::outcome::ScriptOutcome,
    script::{
        flow::Program, invocation::CommandKind, results::RunResult, tools::Delivery,
        verdicts::shown,
    },
};

/// Of each kind, later ones are left out.
const MOST_DELIVERIES: usize = 1000;

impl Delivered {
    pub(super) fn add(&mut self, run: &Run, outcome: &ScriptOutcome) {
        let what = match (run.invocation().kind, run.result) {
            (CommandKind::Delivery(what), RunResult::Passed) => what,
            (_, RunResult::Passed) if run.invocation().makes_commits() => {
                let commits =
                    outcome.output.lines().filter_map(|line| announced_commit(&shown(line)));
                return commits.for_each(|commit| self.add_commit(commit, false));
            }
            _ => return,
        };
        let mut lines = outcome.output.lines().map(shown);
        match what {
            Delivery::Commit => {
                // A script of several commits has a line for each, in order.
                let is_new =
                    |commit: &Commit| self.commits.iter().all(|known| known.hash != commit.hash);
                let announced = lines.filter_map(|line| announced_commit(&line)).find(is_new);
                let commit =
                    announced.unwrap_or_else(|| quiet_commit(&run.program, &outcome.output));
                self.add_commit(commit, run.invocation().flag(&["--amend"]).is_some());
            }
            Delivery::Push => {
                let updates = lines
                    .filter(|line| !line.starts_with(['!', '=']) && !line.starts_with("remote:"));
                let mut branches: Vec<_> =
                    updates.filter_map(|line| pushed_branch(&line)).collect();
                if branches.is_empty() && !outcome.output.contains("Everything up-to-date") {
                    branches.push(
                        run.invocation()
                            .operands
                            .get(1)
                            .cloned()
                            .unwrap_or_else(|| "HEAD".to_owned()),
                    );
                }
                branches.into_iter().for_each(|branch| add_new(&mut self.pushes, branch));
            }
            Delivery::PullRequest => {
                if let Some(address) = lines.find(|line| {
                    is_pull_request(line) && !self.pull_requests.iter().any(|known| known == line)
                }) {
                    add_new(&mut self.pull_requests, address.into_owned());
                }
            }
            Delivery::Release => add_new(&mut self.releases, run.text()),
        }
    }

    fn add_commit(&mut self, mut commit: Commit, is_amended: bool) {
        if is_amended
            && let Some(replaced) = self.commits.pop()
            && commit.subject.is_empty()
        {
            commit.subject = replaced.subject;
        }
        let is_known =
            commit.hash.is_some() && self.commits.iter().any(|known| known.hash == commit.hash);
        if !is_known && self.commits.len() < MOST_DELIVERIES {
            self.commits.push(commit);
        }
    }
}

fn add_new(list: &mut Vec<String>, text: String) {
    if list.len() < MOST_DELIVERIES && !list.contains(&text) {
        list.push(text);
    }
}

fn is_hash(word: &str) -> bool {
    (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `[main a1b2c3d] Round the tax`.
fn announced_commit(line: &str) -> Option<Commit> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ').filter(|(_, hash)| is_hash(hash))?;
    Some(Commit { hash: Some(hash.to_owned()), subject: subject.to_owned() })
}

/// The subject is in the command, and a `git log --oneline` after it may tell the hash.
fn quiet_commit(program: &Program, output: &str) -> Commit {
    let message = program
        .invocation
        .flag(&["-m", "-am", "-qm", "--message"])
        .unwrap_or(&program.here_document);
    let subject = message.lines().find(|line| !line.starts_with("$(")).unwrap_or_default().trim();
    let listed = output
        .lines()
        .filter_map(|line| line.split_once(' '))
        .find(|(hash, rest)| is_hash(hash) && !subject.is_empty() && rest.ends_with(subject));
    Commit { hash: listed.map(|(hash, _)| hash.to_owned()), subject: subject.to_owned() }
}

/// `a1b2c3d..4e5f6a7  tax -> tax`, or `* [new branch]  tax -> tax`. A fetch names `origin/tax`.
fn pushed_branch(line: &str) -> Option<String> {
    let (from, to) = line.split_once(" -> ")?;
    let (source, branch) = (from.rsplit(' ').next()?, to.split(' ').next()?);
    let is_update = from.contains("..") || from.starts_with("* [new ");
    let is_fetch = branch == "FETCH_HEAD"
        || branch.strip_suffix(source).is_some_and(|remote| remote.ends_with('/'));
    (is_update && !is_fetch).then(|| branch.to_owned())
}

fn is_pull_request(line: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let Some((list, _)) = line.rsplit_once('/').filter(|(_, number)| is_number(number)) else {
        return false;
    };
    line.starts_with("http")
        && !line.contains(' ')
        && (list.ends_with("/pull") || list.ends_with("/merge_requests"))
}

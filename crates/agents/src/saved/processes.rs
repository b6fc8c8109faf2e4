//! The processes of this machine, as far as they tell whether an agent is still there.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{area::comparable, tmux::Pane};
use crate::agents;

/// A process's start is known only to the second, and on Linux through a clock that is adjusted.
const SLACK: Duration = Duration::from_secs(5);
/// The least time between two searches through all processes.
const REST: Duration = Duration::from_millis(500);
/// Linux shows programs this many ticks a second, whatever it uses itself.
const TICKS: u64 = 100;

#[derive(Default)]
pub(super) struct Processes {
    system: Option<System>,
    /// The agents' processes, and when all were last gone through for them.
    scan: Option<(SystemTime, Vec<AgentProcess>)>,
}

#[derive(Clone)]
pub(super) struct AgentProcess {
    pub pid: u32,
    agent: &'static str,
    directory: PathBuf,
    pub is_daemon: bool,
}

fn basics() -> ProcessRefreshKind {
    ProcessRefreshKind::nothing().without_tasks()
}

impl Processes {
    /// When the process began, unless it has ended.
    fn started(&mut self, pid: u32) -> Option<SystemTime> {
        if self.system.is_none() {
            self.system = System::new().ok();
        }
        let (system, pid) = (self.system.as_mut()?, Pid::from_u32(pid));
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, basics());
        let process = system.process(pid)?;
        let has_ended = matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead);
        (!has_ended).then(|| UNIX_EPOCH + Duration::from_secs(process.start_time()))
    }

    /// Whether the process that wrote a file at this time still runs. Its id may have gone to another.
    pub fn has_writer(&mut self, pid: u32, start_ticks: Option<u64>, written: SystemTime) -> bool {
        let Some(started) = self.started(pid) else { return false };
        match (start_ticks, System::boot_time()) {
            (Some(ticks), Ok(boot)) if cfg!(target_os = "linux") => {
                let seconds = started.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
                seconds.abs_diff(boot.saturating_add(ticks / TICKS)) <= 2
            }
            _ => started - SLACK <= written,
        }
    }

    /// The agent's processes in this directory that can have written a log at this time.
    pub fn in_directory(
        &mut self,
        agent: &str,
        directory: &Path,
        written: SystemTime,
    ) -> Vec<AgentProcess> {
        let found = self.among_scanned(agent, directory, written);
        let now = SystemTime::now();
        let is_due = self.scan.as_ref().is_none_or(|(scanned, _)| {
            let may_have_begun_since = (*scanned - SLACK..=now + SLACK).contains(&written);
            may_have_begun_since && *scanned + REST <= now
        });
        if found.is_empty() && is_due {
            let all = scan();
            self.scan = Some((SystemTime::now(), all));
            return self.among_scanned(agent, directory, written);
        }
        found
    }

    /// Makes the next question go through all processes again.
    pub fn forget(&mut self) {
        self.scan = None;
    }

    fn among_scanned(
        &mut self,
        agent: &str,
        directory: &Path,
        written: SystemTime,
    ) -> Vec<AgentProcess> {
        let all = self.scan.iter().flat_map(|(_, all)| all);
        let mut own: Vec<AgentProcess> = all.filter(|it| it.agent == agent).cloned().collect();
        if !own.is_empty() {
            let directory = comparable(directory.canonicalize().as_deref().unwrap_or(directory));
            own.retain(|it| it.directory == directory && self.has_writer(it.pid, None, written));
        }
        own
    }
}

fn scan() -> Vec<AgentProcess> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let wanted = basics().with_cmd(UpdateKind::Always).with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let of_agent = |process: &sysinfo::Process| {
        let programs = programs(process.name().as_ref(), process.cmd());
        let agent = agents::ALL.iter().find(|agent| {
            let program = agent.saved_logs().and_then(|logs| logs.interface().program);
            programs.contains(&program.unwrap_or(agent.profile().name))
        })?;
        let daemon = agent.saved_logs()?.interface().daemon_argument;
        Some(AgentProcess {
            pid: process.pid().as_u32(),
            agent: agent.profile().name,
            directory: comparable(process.cwd()?),
            is_daemon: daemon.is_some_and(|word| process.cmd().iter().any(|it| it == word)),
        })
    };
    system.processes().values().filter_map(of_agent).collect()
}

/// The names that a process goes by: its own, and that of the script if it is an interpreter.
/// A name ends before a suffix such as `.js` or `-acp`.
fn programs<'a>(name: &'a Path, command: &'a [OsString]) -> Vec<&'a str> {
    let short = |path: &'a Path| {
        path.file_name()?.to_str()?.split(['.', '-', ' ']).find(|it| !it.is_empty())
    };
    let first = command.first().map(Path::new);
    let interprets = first
        .and_then(short)
        .is_some_and(|it| ["node", "bun", "deno"].contains(&it) || it.starts_with("python"));
    let is_flag = |word: &&OsString| word.as_encoded_bytes().starts_with(b"-");
    let script = if interprets { command.iter().skip(1).find(|word| !is_flag(word)) } else { None };
    [Some(name), first, script.map(Path::new)].into_iter().flatten().filter_map(short).collect()
}

/// The pane of tmux that a process was started in. Nothing else of its environment is kept.
pub(super) fn pane_of(pid: u32) -> Option<Pane> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    let wanted = basics().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    let environment = system.process(pid)?.environ();
    let value = |name| environment.iter().find_map(|entry| entry.to_str()?.strip_prefix(name));
    Pane::new(value("TMUX_PANE=")?, Some(value("TMUX=")?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_known_by_its_script_but_not_by_a_file_that_it_opens() {
        let is_pi = |line: &str| {
            let command: Vec<OsString> = line.split(' ').map(OsString::from).collect();
            programs(Path::new("MainThread"), &command).contains(&"pi")
        };
        for line in ["pi", "/opt/pi.exe -c", "node --no-warnings /usr/bin/pi", "node bin/pi-acp"] {
            assert!(is_pi(line), "{line}");
        }
        for line in ["vim pi", "pip install", "node server.js pi", "ping"] {
            assert!(!is_pi(line), "{line}");
        }
    }
}

//! Formats resemble each other, so every recording is weighed against all of them: whole, and as if
//! its start were missing. A new recording is found by its place, and its agent by its name.

use std::{
    fs,
    path::{Path, PathBuf},
};

use toolfold_agents::{Parser, internal::agents};
use toolfold_core::Event;

const STARTS: usize = 50;
/// Detection decides after so many records at the latest.
const MOST_WAITING: usize = 12;
/// How many lines are read from each start.
const WINDOW: usize = MOST_WAITING + 4;
/// Without its first record, a fork writes just what its original does.
const FORKS: [(&str, &str); 2] = [("kilo", "opencode"), ("omp", "pi")];
/// Agents that cannot be run offline have no recordings, so their cases stand in.
const ONLY_IN_CASES: [&str; 3] = ["antigravity", "cursor", "omp"];

struct Recording {
    path: PathBuf,
    agent: String,
}

fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn name(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

fn recordings() -> Vec<Recording> {
    let of = |agent: &str, path: &PathBuf| Recording { agent: agent.into(), path: path.clone() };
    let by_name = |path: &PathBuf| of(name(path).split(['.', '-']).next().unwrap(), path);
    let mut all: Vec<Recording> = files_in("tests/churn").iter().map(by_name).collect();
    for folder in files_in("tests/recordings") {
        all.extend(files_in(&folder).iter().map(|path| of(name(&folder), path)));
    }
    let cases = files_in("crates/agents/tests/cases");
    all.extend(cases.iter().map(by_name).filter(|case| ONLY_IN_CASES.contains(&&*case.agent)));
    all.retain(|Recording { path, .. }| {
        let is_input = ![".script.", ".truth."].iter().any(|other| name(path).contains(other));
        is_input && path.extension().is_some_and(|it| it == "jsonl" || it == "json")
    });
    all.extend(files_in("tests/homes").iter().flat_map(files_in).flat_map(logs_in_store));
    all
}

/// The logs under a folder such as `.kimi-code`. What no format claims is one of their side files.
fn logs_in_store(store: PathBuf) -> Vec<Recording> {
    let agent = name(&store).trim_start_matches('.').split('-').next().unwrap().to_owned();
    let (mut waiting, mut logs) = (vec![store], Vec::new());
    while let Some(path) = waiting.pop() {
        waiting.extend(files_in(&path));
        if fs::read_to_string(&path).is_ok_and(|text| !detect(&text).0.is_empty()) {
            logs.push(Recording { path, agent: agent.clone() });
        }
    }
    logs
}

/// The agents that the input is taken for, and the error if it is refused.
fn detect(input: &str) -> (Vec<String>, Option<String>) {
    let mut parser = Parser::new();
    let mut events = parser.push(input.as_bytes());
    let error = parser.finish().map(|last| events.extend(last)).err();
    let named = |event| match event {
        Event::Agent(title) => {
            let agent = agents::ALL.iter().find(|agent| agent.profile().title == title);
            Some(agent.map_or(title, |agent| agent.profile().name.to_owned()))
        }
        _ => None,
    };
    (events.into_iter().filter_map(named).collect(), error.map(|error| error.to_string()))
}

impl Recording {
    /// ACP need not tell its agent.
    fn may_be_nameless(&self) -> bool {
        name(&self.path).contains(".acp")
    }

    fn may_pass_for(&self, agent: &str) -> bool {
        agent == self.agent || FORKS.contains(&(&self.agent, agent))
    }
}

#[test]
fn every_agent_with_a_format_has_a_recording() {
    let all = recordings();
    for agent in agents::ALL.iter().filter(|agent| !agent.formats().is_empty()) {
        let name = agent.profile().name;
        assert!(all.iter().any(|recording| recording.agent == name), "{name}");
    }
}

#[test]
fn a_whole_recording_is_taken_for_its_own_agent_and_no_other() {
    let mut wrong = Vec::new();
    for recording in recordings() {
        let (found, error) = detect(&fs::read_to_string(&recording.path).unwrap());
        let is_named = !found.is_empty() || recording.may_be_nameless();
        if error.is_some() || !is_named || !found.iter().all(|it| recording.may_pass_for(it)) {
            wrong.push(format!("{}: {found:?} {error:?}", recording.path.display()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_recording_without_its_start_is_never_taken_for_another_agent() {
    let mut wrong = Vec::new();
    for recording in recordings().iter().filter(|it| name(&it.path).ends_with(".jsonl")) {
        let text = fs::read_to_string(&recording.path).unwrap();
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        for start in 1..lines.len().min(STARTS) {
            let window = &lines[start..lines.len().min(start + WINDOW)];
            let (found, error) = detect(&window.concat());
            // The last few lines may be bookkeeping alone.
            let is_named =
                !found.is_empty() || recording.may_be_nameless() || window.len() < WINDOW;
            let is_right = found.iter().all(|it| recording.may_pass_for(it));
            if !is_named || !is_right {
                let path = recording.path.display();
                wrong.push(format!("{path} from line {}: {found:?} {error:?}", start + 1));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

//! Finds the conversations that agents have saved: `toolfold list`, and the picker's entries.

mod places;
mod skim;

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
    time::SystemTime,
};

use anyhow::{Context, Result};
use toolfold_core::{Layout, Row, Style};

use crate::{cli::Drawing, look::Look, settings::Settings, terminal};

pub const HOW_TO_START: &str = "\
  toolfold demo                                see it at work, with no agent or key
  toolfold chat AGENT                          work with qwen, claude, codex, gemini or opencode
  qwen -o stream-json -p 'fix it' | toolfold   watch a headless run
  toolfold list --all                          list the conversations of every directory";

#[derive(Clone, Debug)]
pub struct Saved {
    /// The name by which `chat` knows the agent.
    pub agent: &'static str,
    pub path: PathBuf,
    pub modified: SystemTime,
    /// The id with which the agent resumes it.
    pub id: String,
    pub title: String,
    pub directory: Option<PathBuf>,
}

/// The conversations of `directory`, or of all directories, newest first.
pub fn find(directory: Option<&Path>) -> Vec<Saved> {
    let logs = places::logs(directory);
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut found: Vec<Saved> = std::thread::scope(|scope| {
        let skim = |logs: &[places::Log]| {
            logs.iter().filter_map(|log| skim::skim(log, directory)).collect::<Vec<_>>()
        };
        let workers: Vec<_> = logs
            .chunks(logs.len().div_ceil(threads).max(1))
            .map(|logs| scope.spawn(move || skim(logs)))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_default()).collect()
    });
    found.sort_by(|a, b| b.modified.cmp(&a.modified).then_with(|| a.path.cmp(&b.path)));
    found
}

pub fn here() -> Result<PathBuf> {
    std::env::current_dir().context("cannot tell the current directory")
}

pub fn nothing_found(all: bool) -> String {
    format!(
        "no saved conversations{}. To start:\n  {HOW_TO_START}",
        if all { "" } else { " for this directory" }
    )
}

impl Saved {
    pub fn age(&self) -> String {
        const UNITS: [(u64, &str); 5] =
            [(31_536_000, "y"), (2_592_000, "mo"), (86_400, "d"), (3600, "h"), (60, "m")];
        let seconds = self.modified.elapsed().unwrap_or_default().as_secs();
        let unit = UNITS.iter().find(|unit| seconds >= unit.0);
        unit.map_or_else(
            || "now".to_owned(),
            |(length, name)| format!("{}{name} ago", seconds / length),
        )
    }

    /// The age, the agent, and the title in exactly `title_width` cells.
    pub fn row(&self, layout: &Layout, title_width: usize) -> Row {
        let mut row = Row::styled(&format!("{:>8}  {:<6}  ", self.age(), self.agent), Style::DIM);
        let title = layout.clone().width(title_width).fit(Row::styled(&self.title, Style::PLAIN));
        row.append(&title);
        row.push(&" ".repeat(title_width.saturating_sub(title.width())), Style::PLAIN);
        row
    }
}

pub fn list(all: bool) -> Result<ExitCode> {
    let directory = if all { None } else { Some(here()?) };
    let found = find(directory.as_deref());
    if found.is_empty() {
        terminal::warn(&nothing_found(all));
    }
    let look = Look::new(&Drawing::default(), &Settings::default());
    let home = etcetera::home_dir().ok().filter(|_| io::stdout().is_terminal());
    let widest = found.iter().map(|saved| Row::styled(&saved.title, Style::PLAIN).width()).max();
    let mut out = String::new();
    for saved in &found {
        // A path is never cut, since it is there to be copied.
        let short = home
            .as_ref()
            .and_then(|home| Some(Path::new("~").join(saved.path.strip_prefix(home).ok()?)));
        let mut row = saved.row(&look.layout, widest.unwrap_or(0).min(60));
        row.push(&format!("  {}", short.as_ref().unwrap_or(&saved.path).display()), Style::DIM);
        look.write(&row, &mut out);
        out.push('\n');
    }
    terminal::write(&out)?;
    Ok(ExitCode::SUCCESS)
}

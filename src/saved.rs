//! `toolfold list`, and the picker's entries.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};
pub use toolfold_agents::internal::saved::{Saved, find};
use toolfold_core::{Layout, Row, Style};

use crate::{cli::Drawing, look::Look, settings::Settings, terminal};

pub const HOW_TO_START: &str = "\
  toolfold demo                                see it at work, with no agent or key
  toolfold chat AGENT                          work with qwen, claude, codex, gemini or opencode
  qwen -o stream-json -p 'fix it' | toolfold   watch a headless run
  toolfold list --all                          list the conversations of every directory";

pub fn here() -> Result<PathBuf> {
    std::env::current_dir().context("cannot tell the current directory")
}

pub fn nothing_found(all: bool) -> String {
    format!(
        "no saved conversations{}. To start:\n  {HOW_TO_START}",
        if all { "" } else { " for this directory" }
    )
}

pub fn age(saved: &Saved) -> String {
    const UNITS: [(u64, &str); 5] =
        [(31_536_000, "y"), (2_592_000, "mo"), (86_400, "d"), (3600, "h"), (60, "m")];
    let seconds = saved.modified.elapsed().unwrap_or_default().as_secs();
    let unit = UNITS.iter().find(|unit| seconds >= unit.0);
    unit.map_or_else(
        || "now".to_owned(),
        |(length, name)| format!("{}{name} ago", seconds / length),
    )
}

/// The age, the agent, and the title in exactly `title_width` cells.
pub fn row(saved: &Saved, layout: &Layout, title_width: usize) -> Row {
    let mut row = Row::styled(&format!("{:>8}  {:<6}  ", age(saved), saved.agent), Style::DIM);
    let title = layout.clone().width(title_width).fit(Row::styled(&saved.title, Style::PLAIN));
    row.append(&title);
    row.push(&" ".repeat(title_width.saturating_sub(title.width())), Style::PLAIN);
    row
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
        let mut row = row(saved, &look.layout, widest.unwrap_or(0).min(60));
        row.push(&format!("  {}", short.as_ref().unwrap_or(&saved.path).display()), Style::DIM);
        look.write(&row, &mut out);
        out.push('\n');
    }
    terminal::write(&out)?;
    Ok(ExitCode::SUCCESS)
}

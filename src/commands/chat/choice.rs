//! Offers the installed agents to a user who has named none.

use std::io::{self, IsTerminal};

use toolfold_agents::internal::agents;
use toolfold_core::{Row, Style};

use crate::{
    error::{Error, Result},
    output::look::Look,
    settings::{Launch, Settings},
    terminal::{self, rows::RowWriter},
};

/// The default agent, or the one that the user picks.
pub fn default_or_chosen(settings: &Settings, look: &Look) -> Result<Launch> {
    if let Some(name) = settings.default_agent() {
        return settings.agent(name);
    }
    let (mut installed, missing): (Vec<Launch>, _) =
        settings.agents().partition(|launch| which::which(&launch.program).is_ok());
    if installed.is_empty() {
        let lines = missing.iter().filter_map(|launch| {
            Some(format!(
                "  {:<width$}  {}",
                launch.name,
                launch.install?,
                width = widest(&missing)
            ))
        });
        let error = Error::new("no agent is on the PATH. To install one:");
        return Err(error.hint_below(lines.collect::<Vec<_>>().join("\n")));
    }
    let names: Vec<&str> = installed.iter().map(|launch| &*launch.name).collect();
    let unnamed = Error::new(format!("name an agent: {}", names.join(", ")));
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Err(unnamed);
    }
    let mut out = RowWriter::new(look.color);
    out.push(&menu(&installed, look));
    out.flush()?;
    loop {
        terminal::write("Number or name [1]: ")?;
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer)? == 0 {
            terminal::write("\n")?;
            return Err(unnamed);
        }
        if let Some(at) = picked(answer.trim(), &names) {
            terminal::write("\n")?;
            return Ok(installed.swap_remove(at));
        }
    }
}

fn widest(launches: &[Launch]) -> usize {
    launches.iter().map(|launch| launch.name.chars().count()).max().unwrap_or(0)
}

fn menu(installed: &[Launch], look: &Look) -> Vec<Row> {
    let width = widest(installed);
    let entry = |(at, launch): (usize, &Launch)| {
        let mut row = Row::styled(&format!("{:>3}  ", at + 1), Style::BOLD);
        row.push(&format!("{:<width$}  ", launch.name), Style::PLAIN);
        let title = agents::named(&launch.name).map(|agent| agent.profile().title);
        row.push(title.unwrap_or(&launch.program), Style::DIM);
        row
    };
    let mut rows = vec![Row::styled("Which agent?", Style::BOLD)];
    rows.extend(installed.iter().enumerate().map(entry));
    rows.push(look.dotted(["The setting default_agent skips this."]));
    rows
}

fn picked(answer: &str, names: &[&str]) -> Option<usize> {
    let number = if answer.is_empty() { Some(1) } else { answer.parse::<usize>().ok() };
    let by_number = number.and_then(|number| number.checked_sub(1)).filter(|at| *at < names.len());
    names.iter().position(|name| name.eq_ignore_ascii_case(answer)).or(by_number)
}

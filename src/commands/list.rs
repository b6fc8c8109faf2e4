//! `toolfold list`: the saved conversations, one a row.

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

use toolfold_core::Style;

use crate::{
    cli::{Drawing, find::ListArgs},
    conversations::{self, Columns, Saved},
    error::Result,
    output::{json, look::Look},
    report,
    search::changed::{self, Changes},
    settings::Settings,
    terminal::{self, rows::RowWriter},
};

const MOST_TITLE_CELLS: usize = 60;

pub fn run(arguments: &ListArgs) -> Result<ExitCode> {
    let among = &arguments.among;
    let found = conversations::look_for(&mut conversations::filter(among)?, |filter, unread| {
        let found: Vec<(Saved, Option<Changes>)> = match &arguments.changed {
            Some(file) => {
                let found = changed::find(filter, &conversations::here()?.join(file), unread)?;
                found.into_iter().map(|(saved, changes)| (saved, Some(changes))).collect()
            }
            None => conversations::find(filter, unread).into_iter().map(|it| (it, None)).collect(),
        };
        Ok((!found.is_empty()).then_some(found))
    })?;
    let found = found.unwrap_or_default();
    let is_narrowed = arguments.changed.is_some() || among.agent.is_some() || among.since.is_some();
    match (found.is_empty(), is_narrowed, among.all) {
        (false, ..) => {}
        (true, false, all) => terminal::warn(&conversations::nothing_found(all)),
        (true, true, true) => terminal::warn("no such conversation"),
        (true, true, false) => {
            terminal::warn("no such conversation here; add --all to look in every directory");
        }
    }
    if arguments.json {
        let lines = found.iter().map(|(saved, changes)| {
            let mut object = conversations::object(saved);
            if let Some(changes) = changes {
                object["files"] = changes.files.iter().map(report::json::file).collect();
            }
            json::inert(&json::without_nulls(object))
        });
        terminal::write(&lines.collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let look = Look::new(&Drawing::default(), &Settings::default());
    let home = if io::stdout().is_terminal() { etcetera::home_dir().ok() } else { None };
    let columns = Columns::fitting(found.iter().map(|(saved, _)| saved), MOST_TITLE_CELLS);
    let all_changes = found.iter().filter_map(|(_, changes)| changes.as_ref());
    let changes_cells = all_changes.map(|changes| changes.words().len()).max().unwrap_or(0);
    let mut out = RowWriter::new(look.color);
    for (saved, changes) in &found {
        // A path is never cut, since it is there to be copied.
        let short = home
            .as_ref()
            .and_then(|home| Some(Path::new("~").join(saved.path.strip_prefix(home).ok()?)));
        let mut row = columns.row(saved, &look.layout);
        if let Some(changes) = changes {
            row.push(&format!("  {:<changes_cells$}", changes.words()), Style::PLAIN);
        }
        row.push(&format!("  {}", short.as_ref().unwrap_or(&saved.path).display()), Style::DIM);
        out.push(&[row]);
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

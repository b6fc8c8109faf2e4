//! `toolfold list`: the saved conversations, one a row.

use std::{
    io::{self, IsTerminal},
    process::ExitCode,
    time::Duration,
};

use toolfold_agents::internal::saved::Machine;
use toolfold_core::{Layout, Row, Style};

use crate::{
    cli::{Drawing, find::ListArgs},
    conversations::{self, Column, Columns, Saved, Standing, Table, Unread},
    error::Result,
    output::{json, look::Look},
    report,
    search::changed::{self, FileChanges},
    settings::Settings,
    terminal::{self, rows::RowWriter},
};

const MOST_TITLE_CELLS: usize = 60;

/// A conversation, and what it did to the files that were asked about.
type Listed = (Saved, Option<FileChanges>);

pub fn run(arguments: &ListArgs) -> Result<ExitCode> {
    let among = &arguments.among;
    let found = conversations::look_for(&mut conversations::filter(among)?, |filter, unread| {
        let found: Vec<Listed> = match &arguments.changed {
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
        let lines = found.iter().zip(standings(&found)).map(|((saved, changes), standing)| {
            let mut object = match &standing {
                Some(standing) => conversations::object_with_state(standing),
                None => conversations::object(saved),
            };
            if let Some(changes) = changes {
                object["files"] = changes.files.iter().map(report::json::file).collect();
            }
            json::inert(&json::without_nulls(object))
        });
        terminal::write(&lines.collect::<String>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let look = Look::new(&Drawing::default(), &Settings::default());
    let mut out = RowWriter::new(look.color);
    out.push(&if io::stdout().is_terminal() {
        rows_with_states(&found, &look.layout, terminal::size().0)
    } else {
        rows_with_paths(&found, &look.layout)
    });
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

/// One for each, unless its log can no longer be read.
fn standings(found: &[Listed]) -> Vec<Option<Standing>> {
    let all: Vec<Saved> = found.iter().map(|(saved, _)| saved.clone()).collect();
    let unread = Unread::default();
    let mut read =
        Standing::read_all(&all, &mut Machine::default(), &unread).into_iter().peekable();
    conversations::warn_of(&unread);
    all.iter().map(|saved| read.next_if(|it| it.saved.path == saved.path)).collect()
}

fn rows_with_states(found: &[Listed], layout: &Layout, width: usize) -> Vec<Row> {
    let standings = standings(found);
    let remarks = |width| {
        found.iter().zip(&standings).map(move |((_, changes), standing)| {
            match (changes, standing) {
                (Some(changes), _) => Row::styled(&changes.words(), Style::PLAIN),
                (None, Some(standing)) => conversations::open_call(standing, layout, width),
                (None, None) => Row::new(),
            }
        })
    };
    let widest = remarks(width).map(|remark| remark.width()).max().unwrap_or(0);
    let table = Table::fitting(
        found.iter().map(|(saved, _)| saved),
        layout,
        width,
        widest,
        &[Column::Agent, Column::Project],
    );
    let rows = found.iter().zip(&standings).zip(remarks(table.remark_cells()));
    rows.map(|(((saved, _), standing), remark)| {
        table.row(saved, standing.as_ref().map(|it| it.state), &remark, Duration::ZERO)
    })
    .collect()
}

/// A path is never cut, since it is there to be copied.
fn rows_with_paths(found: &[Listed], layout: &Layout) -> Vec<Row> {
    let columns = Columns::fitting(found.iter().map(|(saved, _)| saved), MOST_TITLE_CELLS);
    let all_changes = found.iter().filter_map(|(_, changes)| changes.as_ref());
    let changes_cells = all_changes.map(|changes| changes.words().len()).max().unwrap_or(0);
    let row = |(saved, changes): &Listed| {
        let mut row = columns.row(saved, layout);
        if let Some(changes) = changes {
            row.push(&format!("  {:<changes_cells$}", changes.words()), Style::PLAIN);
        }
        row.push(&format!("  {}", saved.path.display()), Style::DIM);
        row
    };
    found.iter().map(row).collect()
}

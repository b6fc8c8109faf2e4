//! `toolfold list`: the saved conversations, one a row.

use std::{
    io::{self, IsTerminal},
    path::Path,
    process::ExitCode,
};

use toolfold_core::Style;

use crate::{
    cli::Drawing,
    error::Result,
    look::Look,
    saved::{self, Columns},
    settings::Settings,
    terminal::{self, rows::RowWriter},
};

const MOST_TITLE_CELLS: usize = 60;

pub fn run(all: bool) -> Result<ExitCode> {
    let directory = if all { None } else { Some(saved::here()?) };
    let found = saved::find(directory.as_deref());
    if found.is_empty() {
        terminal::warn(&saved::nothing_found(all));
    }
    let look = Look::new(&Drawing::default(), &Settings::default());
    let home = etcetera::home_dir().ok().filter(|_| io::stdout().is_terminal());
    let columns = Columns::fitting(found.iter(), MOST_TITLE_CELLS);
    let mut out = RowWriter::new(look.color);
    for saved in &found {
        // A path is never cut, since it is there to be copied.
        let short = home
            .as_ref()
            .and_then(|home| Some(Path::new("~").join(saved.path.strip_prefix(home).ok()?)));
        let mut row = columns.row(saved, &look.layout);
        row.push(&format!("  {}", short.as_ref().unwrap_or(&saved.path).display()), Style::DIM);
        out.push(&[row]);
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

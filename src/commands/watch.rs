//! `toolfold watch`: the live picker on a terminal, and otherwise a line for each change of state.

use std::{
    collections::{HashMap, HashSet},
    io::{self, IsTerminal},
    process::ExitCode,
    sync::Arc,
    time::Duration,
};

use toolfold_core::{Row, Style};

use super::view::show;
use crate::{
    cli::find::WatchArgs,
    conversations::{self, Filter, Standing},
    error::Result,
    output::{
        json,
        look::{self, DEFAULT_WIDTH, Look},
    },
    settings::Settings,
    terminal::{self, rows::RowWriter},
    view::{Picker, Start},
    watch::{monitor::Monitor, shared_edits::SharedEdits},
};

pub fn run(arguments: WatchArgs) -> Result<ExitCode> {
    let look = Look::new(&arguments.drawing, &Settings::load()?);
    let agent = conversations::agent_named(arguments.agent.as_deref());
    let filter = Filter { area: None, agent, since: Some(arguments.since) };
    let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if is_terminal && !arguments.json && !look::is_dumb_terminal() {
        let picker = Picker::watching(conversations::here()?, filter, look.clone());
        return show(Start::Picker(Box::new(picker)), look, arguments.drawing);
    }

    let (mut states, mut edits, mut warned) =
        (HashMap::new(), SharedEdits::default(), HashSet::new());
    let mut out = RowWriter::new(look.color);
    for news in Monitor::start(filter, Arc::new(|| ())).news {
        for standing in &news.standings {
            edits.follow(standing);
            if states.insert(standing.saved.path.clone(), standing.state) == Some(standing.state) {
                continue;
            }
            if arguments.json {
                let object = conversations::object_with_state(standing);
                terminal::write(&json::inert(&json::without_nulls(object)))?;
            } else {
                out.push(&[line(standing, &look)]);
                out.flush()?;
            }
        }
        for log in &news.gone {
            edits.forget(log);
            states.remove(log);
        }
        let warnings = news.warnings.into_iter().chain(edits.warnings(|_| None));
        warnings.filter(|it| warned.insert(it.clone())).for_each(|it| terminal::warn(&it));
    }
    Ok(ExitCode::SUCCESS)
}

/// Later lines are not known, so nothing is cut to a column.
fn line(standing: &Standing, look: &Look) -> Row {
    let saved = &standing.saved;
    let mut row =
        Row::styled(&jiff::ZonedDateTime::now().strftime("%H:%M:%S  ").to_string(), Style::DIM);
    let label = standing.state.label(&look.layout, Duration::ZERO);
    row.append(&label);
    row.push(&" ".repeat("? waiting".len().saturating_sub(label.width())), Style::PLAIN);

    let call = conversations::open_call(standing, &look.layout, DEFAULT_WIDTH);
    for text in [conversations::project(saved), saved.agent, &saved.id, &saved.title, call.text()] {
        if !text.is_empty() {
            row.push(&format!("  {text}"), Style::PLAIN);
        }
    }
    row
}
